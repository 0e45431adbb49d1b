"""shard list, shard forget and account erase, with the sidecar running and stopped."""

import json
import sqlite3
from contextlib import closing

import pytest

from harness import wait_for
from harness.delivery import await_ready, journal
from harness.folder import stored_texts
from harness.frames import (
    HOUR,
    T,
    beat,
    data_of,
    encode,
    house,
    login,
    online,
    padded,
    sweep,
    types,
    vendor_due,
)

NAME = "Zoë-Quixotic"
WAYS = pytest.mark.parametrize("running", [True, False], ids=["running", "stopped"])


def owned_by(acct, serial):
    guess = login(acct, accepted=False, reason="BadPass", ip="203.0.113.7")
    return [
        house(serial, stage="IDOC", ownerAcct=acct),
        *sweep("vendors", vendor_due(T + HOUR, serial, ownerAcct=acct))[:-1],
        *5 * [guess],
        login(acct),
        {"kind": "account.login.attempt", "t": T, "acct": acct.upper()},
        {"kind": "guild.join", "t": T, "members": [acct]},
        house(serial, stage="Wrong", ownerAcct=acct),
    ]


def shard_names(sidecar):
    return [shard["name"] for shard in sidecar.get("/v1/status").json()["shards"]]


@WAYS
def test_a_forgotten_shard_leaves_nothing(start_with_kafka, broker, prefix, running):
    sidecar = start_with_kafka()
    sidecar.deliver(house(9))
    trial = sidecar.tcp()
    trial.hello("trial")
    trial.deliver(*(frame | {"seq": seq} for seq, frame in enumerate(owned_by("Brina", 1), 1)))
    assert "is connected" in sidecar.command("shard", "forget", "trial", "--yes").stderr
    trial.finish()
    cursor = sidecar.page()["next"]
    if not running:
        sidecar.stop()

    assert "trial: disconnected" in sidecar.command("shard", "list").stdout
    declined = sidecar.command("shard", "forget", "trial")
    assert (declined.returncode, "1 house and 1 vendor" in declined.stdout) == (1, True)
    assert "shard list" in sidecar.command("shard", "forget", "trail", "--yes").stderr
    assert sidecar.command("shard", "forget", "trial", "--yes").returncode == 0

    sidecar.kill()
    sidecar = start_with_kafka()
    news = types(sidecar.events(after=cursor))
    assert [news.count(kind) for kind in ("house.removed", "vendor.removed", "alert.cleared")] == [
        1,
        1,
        4,
    ]
    assert shard_names(sidecar) == ["britannia"]
    assert b"trial" not in sidecar.request("/metrics").body
    assert sidecar.get("/v1/alerts").json()["items"] == []
    await_ready(sidecar)
    wait_for(
        lambda: [key for _, key in broker.live(f"{prefix}.houses")] == ["britannia/0x00000009"],
        "the tombstone",
    )
    assert sidecar.tcp().hello("trial")["ack"] == 0


@WAYS
def test_only_account_erased_still_holds_an_erased_name(start, running):
    settings = {"alerts.login_new_address.enabled": "true"}
    old = start(settings=settings | {"journal.max_age": "1ms"})
    old.deliver(*owned_by(NAME, 1), login(NAME, ip="203.0.113.8"))
    wait_for(lambda: not old.page()["events"], "events to be set aside")
    old.stop()
    sidecar = start(settings=settings)
    for shard in ("britannia", "siege"):
        sidecar.deliver(*owned_by(NAME, 2), *owned_by("Brina", 3), shard=shard)
    plain = sidecar.tcp()
    plain.send(json.dumps(house(stage="Wrong", ownerAcct=NAME)).encode(), encode(login(NAME))[:-1])
    plain.finish()
    before = sidecar.events()
    if not running:
        sidecar.stop()

    assert sidecar.command("account", "erase", NAME).returncode == 1
    result = sidecar.command("account", "erase", NAME.upper(), "--yes")
    assert result.returncode == 0, result.stderr
    assert all(word in result.stdout for word in ("3 houses", "Kafka", "backups", "send"))
    sidecar.kill()

    mentions = sum(text.lower().count(b"quixotic") for text in stored_texts(sidecar.data_dir))
    sidecar = start(settings=settings)
    events = sidecar.events()
    erased = data_of("account.erased", events)
    assert erased == 3 * [{"kind": "account.erased", "acct": NAME.lower()}]
    assert mentions == 3 * len(erased)  # Its key, its subject and its data.
    theirs = [event for event in before if "quixotic" not in json.dumps(event).lower()]
    assert [event for event in events if event in theirs] == theirs
    assert all(sidecar.get("/v1/events", after=event["id"]).status == 200 for event in before)
    for route in ("/v1/houses", "/v1/vendors", "/v1/alerts"):
        items = sidecar.get(route).json()["items"]
        assert {item["data"].get("derived", item["data"])["acct"] for item in items} == {"brina"}
    sidecar.deliver(beat(1, t=T + 50 * HOUR))
    assert "quixotic" not in json.dumps(sidecar.events(after=events[-1]["id"]))


def test_an_erasure_reaches_kafka_and_can_keep_to_one_shard(start_with_kafka, broker, prefix):
    sidecar = start_with_kafka()
    for shard in ("britannia", "siege"):
        sidecar.deliver(house(1, stage="IDOC", ownerAcct="Brina"), shard=shard)
    broker.await_records(f"{prefix}.houses", 2)
    assert sidecar.command("account", "erase", "brina", "--shard", "siege", "--yes").returncode == 0

    *_, erased, tombstone = broker.await_records(f"{prefix}.notices", 2)
    assert (erased.event["type"], erased.key, tombstone.value) == (
        "account.erased",
        "siege/brina",
        None,
    )
    broker.await_records(f"{prefix}.houses", 3)
    assert [key for _, key in broker.live(f"{prefix}.houses")] == ["britannia/0x00000001"]
    assert data_of("alert.cleared", sidecar.events()) == []


def test_an_erasure_tells_of_a_forgotten_shard_and_does_not_bring_it_back(start):
    sidecar = start()
    sidecar.deliver(house(ownerAcct="Brina"))
    sidecar.stop()
    assert sidecar.command("shard", "forget", "britannia", "--yes").returncode == 0
    assert sidecar.command("account", "erase", "brina", "--yes").returncode == 0
    sidecar = start()
    assert [e["type"] for e in sidecar.events() if "brina" in str(e).lower()] == ["account.erased"]
    assert shard_names(sidecar) == []


def test_an_erasure_takes_frames_meanwhile_and_leaves_the_journal_sound(start):
    sidecar = start()
    sidecar.deliver(login("Brina"), *(padded(100_000, n=n) for n in range(150)))
    admin, link, sent = sidecar.token("admin"), sidecar.tcp(), 0
    link.hello("siege")
    sidecar.request("/v1/erase?acct=brina", admin, "POST")
    while not sidecar.request("/v1/cleanup", admin).json()["done"]:
        sent += 1
        link.deliver(beat(sent, seq=sent))
    assert online(journal(sidecar)) == list(range(1, sent + 1))
    assert sent > 3
    assert "is sound" in sidecar.command("store", "verify").stdout


def test_a_backup_inside_the_data_folder_is_named(sidecar):
    sidecar.deliver(login("Brina"))
    backup = sidecar.data_dir / "copy"
    assert "inside the data folder" in sidecar.command("store", "backup", str(backup)).stderr
    assert f"{backup}, a backup" in sidecar.command("account", "erase", "brina", "--yes").stdout


def test_other_players_events_lose_only_the_field(sidecar):
    theirs = house(ownerAcct="Brina", friendAcct="Al", coOwners=["al"])
    sidecar.deliver(theirs, {"kind": "guild.rank", "acct": "Brina", "by": "AL"}, house(stage="?"))
    rejection = sidecar.events()[-1]
    assert sidecar.command("account", "erase", "al", "--yes").returncode == 0

    _, listed, ranked, rejected, again, _ = sidecar.events()
    assert sidecar.get("/v1/houses").json()["items"] == [again] == [listed | {"id": again["id"]}]
    assert theirs.keys() - listed["data"].keys() == {"friendAcct", "coOwners"}
    assert ranked["data"] == {"kind": "guild.rank", "acct": "Brina", "seq": 2}
    assert rejected == rejection


def test_an_erasure_says_what_it_waits_for_and_that_it_was_interrupted(start):
    first = start()
    first.deliver(login("Brina"))
    admin = first.token("admin")
    with closing(sqlite3.connect(first.data_dir / "journal.db")) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM batches").fetchall()
        assert first.request("/v1/erase?acct=brina", admin, "POST").status == 200
        wait_for(lambda: b"store export" in first.request("/v1/cleanup", admin).body, "the cause")
        first.kill()
    second = start()
    assert "account erase` again" in second.command("doctor").stdout
    assert second.command("account", "erase", "brina", "--yes").returncode == 0
    assert "again" not in second.command("status").stdout
