"""Every version must open fixtures/format-1, a data folder of format 1. Never make it anew.

write.py, beside it, tells what the shards sent. The tests that take `begin` or `sidecar` run twice:
on the first start, which may migrate the folder, and on the second, which reads what that left.
"""

import json
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from harness import ROOT, shardwire, wait_for
from harness.delivery import await_delivery, consumed
from harness.frames import HOUR, T, beat, data_of, house, instant, login, sweep, vendor_due

FIXTURE = ROOT / "tests/fixtures/format-1"
# Every event that was ever stored, and how many of them each position covers.
LINES = (FIXTURE / "events.ndjson").read_text(encoding="utf-8").splitlines()
EVENTS = [json.loads(line) for line in LINES]
TRIMMED, KAFKA, CHECKPOINT = 25, 35, 56

SETTINGS = {
    "journal.max_age": "36500d",
    "alerts.login_new_address.enabled": "true",
    "alerts.shard_down.missed": 600,
}
TOPICS = ["houses", "vendors", "logins", "alerts", "server", "other", "rejected"]
MINUTE = 60_000
NOW = T + 10 * HOUR  # Britannia's clock.
HOME, AWAY = "192.0.2.1", "198.51.100.2"
STANDING, WAITING, LEASED, HELD_BACK, IN_GRACE, DOUBTED = (f"0x{n:08X}" for n in range(1, 7))
IDOC, WORN, UNSEEN, RAZED, LATE = (f"0x4000000{n}" for n in range(1, 6))


def latest(kind, subject, shard="britannia", **fields):
    return [
        event
        for event in EVENTS
        if (event["type"], event.get("subject")) == (kind, subject)
        and event["source"] == f"/shards/{shard}"
        and fields.items() <= event["data"].items()
    ][-1]


VENDORS = [
    latest("vendor.listing", serial)
    for serial in (STANDING, WAITING, LEASED, HELD_BACK, IN_GRACE, DOUBTED)
]
HOUSES = [
    *(latest("house.decay", serial) for serial in (IDOC, WORN, UNSEEN, LATE)),
    latest("house.decay", IDOC, "sosaria"),
]
ALERTS = [
    latest("alert.raised", "aldric", rule="vendor-dismissal", level="72h"),
    latest("alert.raised", "brenna", rule="house-decay", level="IDOC"),
    latest("alert.raised", "lark", rule="house-decay", level="Greatly"),
    latest("alert.raised", "edwin", rule="login-failures"),
    latest("alert.raised", "edwin", rule="login-after-failures"),
    latest("alert.raised", "cedric", rule="login-new-address"),
    latest("alert.raised", "sable", "sosaria", rule="house-decay", level="Greatly"),
    latest("alert.raised", None, "sosaria", rule="shard-down"),
]
EXPORT = [
    line
    for position, (line, event) in enumerate(zip(LINES, EVENTS, strict=True), 1)
    if position > TRIMMED or event in VENDORS + HOUSES + ALERTS
]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURE / "data", tmp_path / "sidecar/data")


@pytest.fixture(params=["first start", "second start"])
def begin(request, folder, start):
    if request.param == "second start":
        assert start(settings=SETTINGS).stop() == 0
    return lambda *flags, settings=None: start(*flags, settings=SETTINGS | (settings or {}))


@pytest.fixture
def sidecar(begin):
    return begin()


def news(sidecar, **query):
    events = sidecar.events(after=EVENTS[-1]["id"], **query)
    return [event for event in events if event["type"] != "account.notice"]


def alerts(sidecar, *names):
    """The named fields of each new alert event."""
    return [tuple(map(event["data"].get, names)) for event in news(sidecar, topic="alerts")]


def items(sidecar, route, **query):
    return sidecar.get(f"/v1/{route}", **query).json()["items"]


def by_id(events):
    return sorted(events, key=lambda event: event["id"])


def restated(event, t):
    return {k: v for k, v in event["data"].items() if k != "derived"} | {"t": t}


def clear_of(raised, cause):
    """A clear repeats what was last announced."""
    data = {k: v for k, v in raised["data"].items() if k not in ("expiresAt", "initial")}
    return data | {"kind": "alert.cleared", "cause": cause}


def assert_sound_and_whole(folder):
    assert shardwire("store", "verify", "--data-dir", folder).returncode == 0
    export = shardwire("store", "export", "--data-dir", folder)
    assert (export.returncode, export.stdout.splitlines()) == (0, EXPORT)


def test_the_fixture_is_full(folder):
    with closing(sqlite3.connect(folder / "journal.db")) as database:
        for table in ("batches", "kept", "chunks", "epochs", "marks", "positions"):
            assert database.execute(f"SELECT * FROM {table}").fetchall(), table
        stored = dict(database.execute("SELECT name, position FROM positions"))
    assert (stored["trimmed"], stored["kafka"], stored["checkpoint"]) == (
        TRIMMED,
        KAFKA,
        CHECKPOINT,
    )
    assert 0 < TRIMMED < KAFKA < CHECKPOINT < len(EVENTS)


def test_verify_and_export_read_it_and_change_no_byte(folder):
    assert_sound_and_whole(folder)
    assert "format 1," in shardwire("store", "verify", "--data-dir", folder).stdout
    assert (folder / "journal.db").read_bytes() == (FIXTURE / "data/journal.db").read_bytes()
    assert not any(log.stat().st_size for log in folder.glob("*-wal"))


def test_a_run_leaves_it_sound_and_whole(sidecar):
    assert sidecar.stop() == 0
    assert_sound_and_whole(sidecar.data_dir)
    assert "format 3," in shardwire("store", "verify", "--data-dir", sidecar.data_dir).stdout


def test_events_and_cursors_hold(sidecar):
    assert sidecar.events() == EVENTS[TRIMMED:]
    for position in range(TRIMMED, len(EVENTS) + 1):
        page = sidecar.page(after=EVENTS[position - 1]["id"], limit=1)
        assert page["events"] == EVENTS[position : position + 1]
    assert sidecar.page(after="now")["next"] == EVENTS[-1]["id"]

    too_old = EVENTS[TRIMMED - 2]["id"]
    of_another_epoch = f"{EVENTS[TRIMMED]['id'].split('-')[0]}-{len(EVENTS)}"
    for cursor in (too_old, of_another_epoch):
        assert sidecar.get("/v1/events", after=cursor).status == 410


def test_new_ids_go_on_in_a_new_epoch(sidecar):
    sidecar.tcp().hello()
    (event,) = news(sidecar)
    epoch, position = event["id"].split("-")
    assert int(position) == len(EVENTS) + 1
    assert not any(old["id"].startswith(epoch) for old in EVENTS)


def test_each_boot_resumes_where_it_was_acked(sidecar):
    marks = {
        ("britannia", "boot0"): 9,
        ("sosaria", "first"): 3,
        ("sosaria", "second"): 0,
        ("britannia", "boot1"): 32,
    }
    link = sidecar.tcp()
    assert {boot: link.hello(*boot)["ack"] for boot in marks} == marks
    link.deliver(beat(32, seq=32), beat(33, seq=33))
    assert [data["seq"] for data in data_of("server.heartbeat", news(sidecar))] == [33]


def test_the_state_routes_give_the_latest_of_each(sidecar):
    assert items(sidecar, "vendors") == VENDORS
    assert items(sidecar, "houses") == HOUSES
    assert by_id(items(sidecar, "alerts")) == by_id(ALERTS)

    def serials(route, **query):
        return [event["subject"] for event in items(sidecar, route, **query)]

    assert serials("vendors", acct="Lysa", map="Felucca") == [LEASED]
    assert serials("vendors", dueBefore=instant(T + 61 * HOUR)) == [STANDING, IN_GRACE]
    assert serials("houses", stage="Fairly", map="Trammel") == [WORN, UNSEEN]
    assert serials("houses", dueBefore=instant(T + 21 * HOUR)) == [IDOC]
    assert items(sidecar, "houses", shard="sosaria") == HOUSES[-1:]
    assert items(sidecar, "alerts", serial=STANDING) == ALERTS[:1]


def test_the_alerts_that_stand_become_news_once_they_are_restated(sidecar):
    def told():
        return {
            (item["alertId"], item["acct"])
            for event in items(sidecar, "notices", shard="britannia", newsAfter=instant(NOW))
            for item in event["data"]["items"]
            if "newsAt" in item
        }

    standing = [(one["data"]["alertId"], one["subject"]) for one in ALERTS[:6]]
    sidecar.deliver(beat(1, t=NOW + 11 * MINUTE))
    assert told() & set(standing) == set(standing[3:])  # The login alerts.
    assert "because the sidecar was upgraded" in sidecar.command("status").stdout
    sidecar.deliver(*(restated(one, NOW + 12 * MINUTE) for one in VENDORS[:1] + HOUSES[:4]))
    sidecar.deliver(beat(2, t=NOW + 13 * MINUTE))  # The sweep of houses is still open.
    assert told() >= set(standing)


def test_kafka_gets_the_backlog_once_and_of_earlier_events_the_live_ones(begin, broker, prefix):
    """The last run shows that the cursor has moved on, and was stored."""
    topics = [f"{prefix}.{topic}" for topic in TOPICS]
    for _ in range(2):
        sidecar = begin("--brokers", broker.address, "--topic-prefix", prefix)
        sidecar.tcp().hello()
        expected = EVENTS[KAFKA:] + news(sidecar)
        await_delivery(broker, "at-least-once", expected, *topics)
        live = [
            e for route in ("/v1/houses", "/v1/vendors") for e in sidecar.get(route).json()["items"]
        ]
        expected += [event for event in EVENTS[:KAFKA] if event in live]
        wait_for(lambda due=expected: len(consumed(broker, *topics)) >= len(due), "the live ones")
        assert sidecar.stop() == 0
    assert by_id(consumed(broker, *topics)) == by_id(expected)
    tombstones = [record.key for record in broker.records(topics[0]) if record.value is None]
    assert tombstones == [f"britannia/{RAZED}"]


def test_each_timer_fires_on_its_millisecond(sidecar):
    def dismissal(serial, owner, level, due_hour, cause="fees"):
        return {
            "kind": "alert.raised",
            "rule": "vendor-dismissal",
            "level": level,
            "acct": owner.lower(),
            "serial": serial,
            "name": f"{owner}'s wares",
            "ownerName": f"Sir {owner}",
            "map": "Felucca",
            "dueAt": instant(T + due_hour * HOUR),
            "dismissalCause": cause,
            "expiresAt": instant(T + due_hour * HOUR),
        }

    unconfirmed = {
        "kind": "account.login.unconfirmed",
        "acct": "Fenn",
        "ip": HOME,
        "via": "game",
        "attemptedAt": instant(NOW - 2000),
        "derived": {"verdict": "unconfirmed"},
    }
    aldrics = {"alertId": ALERTS[0]["data"]["alertId"]}
    timers = [
        (NOW - 2000 + 5000, unconfirmed),
        # Ten minutes after Edwin's last failure, which came after the raise.
        (NOW + 8 * MINUTE, clear_of(ALERTS[3], "expired")),
        (NOW + 8 * MINUTE, clear_of(ALERTS[4], "expired")),
        # Thirty minutes after it was first seen.
        (NOW + 20 * MINUTE, dismissal(IN_GRACE, "Grady", "72h", 40)),
        (T + (40 - 24) * HOUR, dismissal(IN_GRACE, "Grady", "24h", 40)),
        # A day after its last raise at that level.
        (T + (1 + 24) * HOUR, dismissal(HELD_BACK, "Hale", "72h", 70)),
        (T + (2 + 24) * HOUR, clear_of(ALERTS[5], "expired")),
        (T + (100 - 72) * HOUR, dismissal(WAITING, "Wynn", "72h", 100)),
        (T + (102 - 72) * HOUR, dismissal(LEASED, "Lysa", "72h", 102, "rental")),
        (T + (60 - 24) * HOUR, dismissal(STANDING, "Aldric", "24h", 60) | aldrics),
        (T + (70 - 24) * HOUR, dismissal(HELD_BACK, "Hale", "24h", 70)),
        (T + (100 - 24) * HOUR, dismissal(WAITING, "Wynn", "24h", 100)),
        (T + (102 - 24) * HOUR, dismissal(LEASED, "Lysa", "24h", 102, "rental")),
    ]
    # An event bears the time of the beat that set it off. `dropped` is what it was: no new doubt.
    moments = sorted({at - early for at, _ in timers for early in (1, 0)})
    sidecar.deliver(*(beat(1, t=at, dropped=3) for at in moments))
    fired = [event for event in news(sidecar) if not event["type"].startswith("server.")]
    assert [event["time"] for event in fired] == [instant(at) for at, _ in timers]
    for event, (_, data) in zip(fired, timers, strict=True):
        assert {name: event["data"].get(name) for name in data} == data


def test_a_doubted_date_raises_nothing_until_it_is_restated(sidecar):
    t = T + 80 * HOUR
    sidecar.deliver(beat(1, t=t))
    assert (DOUBTED,) not in alerts(sidecar, "serial")
    sidecar.deliver(restated(VENDORS[-1], t))
    assert alerts(sidecar, "serial", "level")[-1] == (DOUBTED, "24h")


def test_a_new_level_raises_only_for_the_house_that_is_not_doubted(begin):
    sidecar = begin(settings={"alerts.house_decay.levels": "Fairly,Greatly,IDOC"})
    sidecar.deliver(beat(1, t=NOW))
    assert alerts(sidecar, "serial", "level", "name", "ownerName") == [
        (WORN, "Fairly", "Wren's café", "Dame Wren")
    ]


def test_one_more_dropped_frame_casts_doubt(sidecar):
    sidecar.deliver(beat(1, t=T + 80 * HOUR, dropped=4))
    assert not data_of("alert.raised", news(sidecar))


def test_standing_alerts_are_not_repeated_and_clear_as_they_were_raised(sidecar):
    sidecar.deliver(restated(VENDORS[0], NOW), restated(HOUSES[0], NOW))
    assert alerts(sidecar) == []
    sidecar.deliver(
        {"kind": "vendor.removed", "t": NOW, "serial": STANDING},
        *({"kind": "house.removed", "t": NOW, "serial": serial} for serial in (IDOC, LATE)),
    )
    cleared = data_of("alert.cleared", news(sidecar))
    assert [each.pop("text").split()[1] for each in cleared] == ["vendor", "house", "house"]
    assert cleared == [clear_of(raised, "removed") for raised in ALERTS[:3]]


def test_the_fifth_failure_raises_by_the_stored_clock_and_count(sidecar):
    sidecar.deliver(login("Dagmar", accepted=False, reason="BadPass", t=NOW - 1000))
    raises = data_of("alert.raised", [e for e in EVENTS if e["source"] == "/shards/britannia"])
    assert alerts(sidecar, "acct", "alertId") == [
        ("dagmar", f"britannia.login-failures.{NOW}.{len(raises) + 1}")
    ]


def test_each_failure_keeps_its_own_time(sidecar):
    """The first of Dagmar's four has left the window, so it takes two more."""
    late = login("Dagmar", accepted=False, reason="BadPass", t=NOW + 3 * MINUTE + 1)
    sidecar.deliver(late | {"ip": HOME}, late | {"ip": AWAY})
    assert alerts(sidecar, "rule", "ip") == [("login-failures", AWAY)]


def test_known_addresses_are_not_new(sidecar):
    t, other = T + 27 * HOUR, "203.0.113.3"  # By then the alert about AWAY has expired.
    known = [("Cedric", HOME), ("Cedric", AWAY), ("Gwen", HOME), ("Ivo", HOME)]
    new = [("cedric", other), ("gwen", AWAY), ("ivo", AWAY)]
    sidecar.deliver(*(login(acct, ip=ip, t=t) for acct, ip in known + new))
    raised = data_of("alert.raised", news(sidecar))
    assert [(d["acct"], d["ip"]) for d in raised if d["rule"] == "login-new-address"] == new


def test_the_open_sweep_completes(begin):
    """Over a plain link, since a hello would void it. It has three listed and one removed."""
    sidecar = begin("--shard", "britannia")
    link = sidecar.tcp()
    link.send({"kind": "sweep.end", "t": NOW, "of": "houses", "count": 4})
    link.finish()
    end, removal = (event["data"] for event in wait_for(lambda: news(sidecar), "the sweep's end"))
    assert end["derived"]["complete"]
    assert (removal["serial"], removal["cause"]) == (UNSEEN, "missing")
    assert removal["derived"]["acct"] == "una"


@pytest.mark.parametrize(
    ("shard", "boot", "initial"), [("britannia", "boot1", None), ("sosaria", "second", True)]
)
def test_only_a_shard_never_swept_has_initial_raises(sidecar, shard, boot, initial):
    frames = [
        *sweep("vendors", vendor_due(NOW + HOUR, 0x99, t=NOW), t=NOW),
        *sweep("houses", house(0x99, stage="IDOC", t=NOW), t=NOW),
    ]
    link = sidecar.tcp()
    stored = link.hello(shard, boot)["ack"]
    link.deliver(*(frame | {"seq": seq} for seq, frame in enumerate(frames, stored + 1)))
    assert [data.get("initial") for data in data_of("alert.raised", news(sidecar))] == [initial] * 2


def test_the_shard_that_was_down_returns_with_a_clock_of_its_new_boot(sidecar):
    t = T + 5 * HOUR - MINUTE  # Before the last frame of its earlier boot.
    link = sidecar.tcp()
    link.hello("sosaria", "second")
    link.deliver(house(0x99, stage="IDOC", t=t, seq=1))
    cleared, raised = news(sidecar, topic="alerts")
    assert cleared["data"] == clear_of(ALERTS[-1], "resolved") | {"text": "sosaria is back."}
    assert raised["time"] == instant(t)


def test_the_shards_own_heartbeat_tells_when_it_is_down(begin):
    before = time.monotonic()
    sidecar = begin(settings={"alerts.shard_down.missed": 1, "alerts.shard_down.heartbeat": "1h"})
    (event,) = wait_for(lambda: news(sidecar), "the alert")
    assert time.monotonic() - before >= 1
    assert (event["source"], event["data"]["rule"]) == ("/shards/britannia", "shard-down")
