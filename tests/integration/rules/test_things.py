"""Things to watch are data: boats, a shard's own, and the words of every alert."""

import json

import pytest

from harness import ROOT, replay, shardwire, wait_for
from harness.accounts import FIRST, MINUTE, SECOND, falling, tick
from harness.frames import HOUR, T, data_of, hello, instant, lines, sweep, types, vendor, vendor_due
from harness.safes import OVERLAY, with_safes


def safe(box="a1", hours=20, **fields):
    frame = {"kind": "safe.listing", "t": T, "box": box, "holder": "Aldric", "name": "Vault"}
    return frame | {"state": "Sound", "claimBy": instant(T + hours * HOUR)} | fields


def boat(**fields):
    frame = {"kind": "boat.decay", "t": T, "serial": "0x40000005", "ownerAcct": "Aldric"}
    return frame | {"name": "Gull", "map": "Trammel", "sinksAt": instant(T + 80 * HOUR)} | fields


@pytest.fixture
def play(write):
    def with_overlay(*frames, overlay=OVERLAY):
        with_safes(write)
        path = write("overlay.toml", overlay)
        result = shardwire("replay", "--overlay", path, "-", stdin=lines(*frames).decode())
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return with_overlay


def last_items(events):
    return data_of("account.notice", events)[-1]["items"]


def test_a_boat_is_warned_of_at_each_level():
    events = replay(boat(), tick(8 * 60 - 1), tick(8 * 60), tick(56 * 60))
    raised = [event for event in events if event["type"] == "alert.raised"]
    assert [(event["data"]["level"], event["time"]) for event in raised] == [
        ("72h", instant(T + 8 * HOUR)),
        ("24h", instant(T + 56 * HOUR)),
    ]
    assert raised[0]["data"]["text"].startswith('Your boat "Gull" on Trammel ')


@pytest.mark.parametrize(
    ("cause", "hour", "outcomes"),
    [
        ("sunk", 81, ["sunk"]),
        ("missing", 81, ["gone"]),
        ("missing", 70, []),
        ("docked", 81, []),
        ("deleted", 81, []),
    ],
)
def test_what_became_of_a_boat(cause, hour, outcomes):
    gone = {"kind": "boat.removed", "t": T + hour * HOUR, "serial": "0x40000005", "cause": cause}
    events = replay(boat(), tick(3600), tick(3620), gone, tick(hour * 60 + 1))
    assert [item["outcome"] for item in last_items(events)] == outcomes


def test_an_own_thing_gets_both_sorts_of_rule_and_a_notice(play):
    events = play(safe(state="Worn", name="{level} {acct}"), tick(11))
    assert [(item["box"], item["level"], item["text"]) for item in last_items(events)] == [
        ("a1", "24h", "Claim {level} {acct} before it is lost."),
        ("a1", "Worn", "{level} {acct} is Worn."),
    ]


def test_a_sweep_removes_an_own_thing_that_it_lacks(play):
    later = T + 21 * HOUR
    events = play(safe(), safe("b2", 900), tick(11), *sweep("safes", t=later), tick(21 * 60 + 11))
    assert [(data["box"], data["cause"]) for data in data_of("safe.removed", events)] == [
        ("a1", "missing"),
        ("b2", "missing"),
    ]
    assert [(item["outcome"], item["text"]) for item in last_items(events)] == [
        ("gone", "This is gone: Vault.")
    ]


def test_an_own_thing_follows_transfers_new_owners_and_new_boots(play):
    moved = play(safe(), safe(holder="Brina"))
    assert [(data["acct"], data["cause"]) for data in data_of("alert.cleared", moved)] == [
        ("aldric", "transferred")
    ]
    assert [data["acct"] for data in data_of("alert.raised", moved)] == ["aldric", "brina"]

    retaken = play(safe(acctCreated=FIRST), safe("b2", acctCreated=SECOND), tick(11))
    assert data_of("account.removed", retaken)[0]["cause"] == "replaced"
    assert [item["box"] for item in last_items(retaken)] == ["b2"]

    booted = [hello(), safe(hours=80) | {"seq": 1}, hello(boot="2"), tick(600) | {"seq": 1}]
    assert "alert.raised" not in types(play(*booted))
    assert "alert.raised" in types(play(*booted, safe(hours=80, seq=2, t=T + 10 * HOUR)))


def test_an_overlay_rewords_built_in_alerts_outcomes_and_logins(play):
    overlay = """inherit = true
    [things.houses]
    label = "Haus {name}"
    outcome = "{label}: eingestürzt."
    [things.houses.alerts.house-decay]
    say = "{label}: {level=IDOC?Gefahr|alt}."
    [say]
    login-failures = "Falsches Passwort für {acct}."
    """
    wrong = {"kind": "account.login.result", "t": T, "acct": "Aldric", "accepted": False}
    fell = {"kind": "house.removed", "t": T, "serial": "0x2", "cause": "collapsed"}
    houses = [falling(1, name="A"), falling(2, name="B")]
    events = play(*houses, fell, *5 * [wrong | {"reason": "BadPass"}], overlay=overlay)
    assert [item["text"] for item in last_items(events)] == [
        "Falsches Passwort für aldric.",
        "Haus A: Gefahr.",
        "Haus B: eingestürzt.",
    ]


def test_the_goods_of_a_vendor_in_its_owners_fallen_house_are_told():
    home = {"serial": "0x1", "stage": "IDOC", "ownerAcct": "aldric"}
    at = {"t": T + 20 * MINUTE, "cause": "collapsed"}
    goods = {"goods": "ground", "reclaimBy": instant(T + 80 * MINUTE)}
    events = replay(
        falling(1),
        vendor(7, ownerAcct="Aldric", house=home),
        tick(11),
        {"kind": "vendor.removed", "serial": "0x7"} | at | goods,
        {"kind": "house.removed", "serial": "0x1"} | at,
        tick(31),
    )
    (item,) = (item for item in last_items(events) if item["serial"] == "0x00000007")
    assert item | goods | {"outcome": "collapsed", "newsAt": instant(T + 31 * MINUTE)} == item


@pytest.mark.parametrize(
    ("right", "wrong", "hint"),
    [
        ('due = "/claimBy"', 'due = "/claimby"', '"/claimBy"'),
        ('owner = "/holder"', 'owner = "/holdr"', '"/holder"'),
        ('"{name} is', '"{nmae} is', '"name"'),
        ('levels = ["Worn"', 'levels = ["Wron"', "Worn"),
        ('listed = "safe.listing"', 'listed = "safe.listng"', '"safe.listing"'),
        ('stage = "/state"', 'stag = "/state"', '"stage"'),
        ('due = "/claimBy"', 'due = "/gold"', "allows no text at /gold"),
        ('say = "{name} is {level}."', 'grace = "1h"', "only for a countdown"),
        ('"{name} is', '"{state} is', "in `show`"),
    ],
)
def test_a_mistake_names_its_line_and_the_nearest_name(write, right, wrong, hint):
    with_safes(write)
    path = write("overlay.toml", OVERLAY.replace(right, wrong))
    result = shardwire("replay", "--overlay", path, "-")
    line = OVERLAY[: OVERLAY.index(right)].count("\n") + 1
    assert result.returncode == 2
    assert f"overlay.toml:{line}" in result.stderr
    assert hint in result.stderr


def test_a_rule_cannot_take_the_name_of_another(write):
    with_safes(write)
    path = write("overlay.toml", OVERLAY.replace("safe-rust", "house-decay"))
    assert "used twice" in shardwire("replay", "--overlay", path, "-").stderr


def test_settings_reach_an_own_rule(start, write):
    settings = {"alerts.safe-claim.levels": "5d", "alerts.safe_rust.enabled": "false"}
    sidecar = start(*with_safes(write), settings=settings)
    sidecar.deliver(safe(hours=100, state="Broken"))
    assert [data["level"] for data in data_of("alert.raised", sidecar.events())] == ["120h"]


def test_the_routes_and_commands_know_an_own_thing(start, write):
    sidecar = start(*with_safes(write))
    assert sidecar.tcp().hello("other")["things"] == ["houses", "vendors", "boats", "safes"]
    sidecar.deliver(safe(), safe("b2", holder="Brina", state="Broken", name="Chest"))

    def found(**query):
        return [one["subject"] for one in sidecar.get("/v1/state/vaults", **query).json()["items"]]

    assert found() == ["a1", "b2"]
    assert (
        found(acct="BRINA") == found(stage="broken") == found(q="hes") == found(key="b2") == ["b2"]
    )
    assert sidecar.get("/v1/summary").json()["safesByStage"] == {"Sound": 1, "Worn": 0, "Broken": 1}
    assert sidecar.command("account", "erase", "brina", "--yes").returncode == 0
    assert found() == ["a1"]
    assert "brina" not in json.dumps(sidecar.events(topic="vaults")).lower()


@pytest.mark.parametrize("rest", [OVERLAY[: OVERLAY.index("[things.safes.alerts.safe-claim]")], ""])
def test_a_changed_overlay_clears_the_alerts_that_it_no_longer_has(start, write, rest):
    sidecar = start(*with_safes(write))
    sidecar.deliver(safe(), falling(1), tick(11))
    sidecar.kill()
    sidecar = start("--overlay", write("overlay.toml", rest or "inherit = true"))
    sidecar.deliver(tick(13))
    events = sidecar.events()
    cleared = data_of("alert.cleared", events)
    assert [(data["box"], data["cause"]) for data in cleared] == [("a1", "expired")]
    assert [item["rule"] for item in last_items(events)] == ["house-decay"]
    assert types(events).count("alert.raised") == 2


def test_a_level_that_the_overlay_has_lost_is_cleared_as_expired(start, write):
    first = start(*with_safes(write))
    first.deliver(safe(state="Worn"))
    first.stop()
    fewer = OVERLAY.replace('levels = ["Worn", ', "levels = [").replace('"72h", "24h"', '"1h"')
    second = start("--overlay", write("overlay.toml", fewer))
    second.deliver(safe(state="Worn"))
    assert [one["cause"] for one in data_of("alert.cleared", second.events())] == ["expired"] * 2


def test_a_players_text_stays_on_one_line(play):
    (raised,) = data_of("alert.raised", play(safe(name="a\nb\u202ec")))
    assert raised["text"] == "Claim a b c before it is lost."


@pytest.mark.parametrize("lists_accounts", [True, False])
def test_an_erasure_spares_what_only_shares_the_name(start, write, lists_accounts):
    with_safes(write)
    listed = OVERLAY.replace('"box" }', '"box", accounts = ["/holder"] }')
    overlay = write("overlay.toml", listed if lists_accounts else OVERLAY)
    sidecar = start("--overlay", overlay, settings={"notices.gather": "0s"})
    sidecar.deliver(safe("Annika"), safe("b", name="Annika"), safe("c"))
    assert sidecar.command("account", "erase", "annika", "--yes").returncode == 0
    sidecar.deliver(tick(1))
    held = [one["data"] for one in sidecar.get("/v1/state/vaults").json()["items"]]
    (notice,) = sidecar.get("/v1/notices").json()["items"]
    kept = [("Annika", "Vault"), ("b", "Annika")] if lists_accounts else [("b", None)]
    for told in held, notice["data"]["items"]:
        assert sorted((one["box"], one.get("name")) for one in told) == [*kept, ("c", "Vault")]
    assert all("text" in item for item in notice["data"]["items"] if "name" in item)


def test_erasure_does_not_go_by_the_name_of_a_kind(start, write):
    write("sale.json", '{"properties": {"buyer": {"type": "string"}, "ware": {"type": "string"}}}')
    kind = '[kinds."%s"]\nschema = "sale.json"\ntopic = "sales"\n'
    text = "inherit = true\n" + kind % "vendor.sale" + kind % "gift" + 'accounts = ["/buyer"]'
    sidecar = start("--overlay", write("overlay.toml", text))
    sidecar.deliver(
        *({"kind": kind, "buyer": "ROSE", "ware": "rose"} for kind in ("vendor.sale", "gift"))
    )
    assert sidecar.command("account", "erase", "Rose", "--yes").returncode == 0
    left = [
        (data.get("buyer"), data.get("ware"))
        for data in (e["data"] for e in sidecar.events(topic="sales"))
    ]
    assert left == [(None, None), (None, "rose")]


@pytest.mark.parametrize("indent", [None, 8])
def test_the_layout_of_a_schema_does_not_change_what_it_accepts(write, indent):
    schema = json.loads((ROOT / "schemas/v5/vendor.listing.json").read_text())
    write("v6/vendor.listing.json", json.dumps(schema, indent=indent, separators=(",", ":")))
    overlay = write("overlay.toml", 'inherit = true\n[protocols.6]\nschemas = "v6"')
    frames = [vendor_due(T, seq=1, name="Odo"), vendor_due(T, seq=2, name=7)]
    result = shardwire(
        "check", "--overlay", overlay, "-", stdin=lines(hello(protocol=6), *frames).decode()
    )
    assert (result.returncode, result.stdout.count("error: /name")) == (1, 1)


def test_a_misspelt_schema_of_a_new_protocol_is_refused(write):
    write("v6/vendor.listng.json", "{}")
    overlay = write("overlay.toml", 'inherit = true\n[protocols.6]\nschemas = "v6"')
    result = shardwire("replay", "--overlay", overlay, "-")
    assert (result.returncode, '"vendor.listing.json"?' in result.stderr) == (2, True)


def test_another_shard_is_acked_while_a_large_duty_goes_out(start):
    sidecar = start(settings={"market.enabled": "false"})
    count = 20_000
    sidecar.deliver(*(falling(serial, f"owner{serial}") for serial in range(1, count + 1)))
    busy = sidecar.tcp()
    stored = busy.hello()["ack"]
    busy.send(
        *(frame | {"seq": seq} for seq, frame in enumerate([*sweep("houses"), tick(1)], stored + 1))
    )
    busy.await_ack(stored + 2)
    sidecar.deliver(tick(0), shard="other")

    def houses():
        return sidecar.get("/v1/status").json()["shards"][0]["things"]["houses"]

    assert houses() > 0
    busy.await_ack(stored + 3)
    wait_for(lambda: houses() == 0, "every removal")
