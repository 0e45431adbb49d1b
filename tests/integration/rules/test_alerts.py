"""Alerts from a live sidecar: through Kafka, across restarts, and past retention."""

import time

import pytest

from harness import Sidecar, replay, wait_for
from harness.frames import (
    HOUR,
    T,
    beat,
    data_of,
    hello,
    house,
    instant,
    login,
    padded,
    sweep,
    types,
    vendor_due,
)

DUE = T + 100 * HOUR
GUESS = login(accepted=False, reason="BadPass", ip="203.0.113.7")
ATTEMPT = {"kind": "account.login.attempt", "t": T, "acct": "Brenna", "ip": "203.0.113.9"}
QUICK_DOWN = {"alerts.shard_down.heartbeat": "100ms"}

# Each part leaves a timer, a count or a sweep open for a later part to finish.
STORY = [
    [*sweep("vendors", vendor_due(DUE)), house(stage="Greatly", ownerAcct="Aldric"), *[GUESS] * 4],
    [GUESS, ATTEMPT, house(stage="Greatly", ownerAcct="Aldric")],
    [GUESS, login(ip="203.0.113.7")],
    [beat(1, t=DUE - 71 * HOUR)],
    [vendor_due(DUE - 2 * HOUR, t=DUE - 70 * HOUR)],
    [beat(2, t=DUE - 25 * HOUR)],
    [beat(3, t=DUE - 24 * HOUR), *sweep("houses", t=DUE - 24 * HOUR)],
    [vendor_due(DUE + 500 * HOUR, t=DUE - 23 * HOUR)],
]
TOLD = {
    "house-decay": [("raised", "Greatly"), ("cleared", "removed")],
    "login-failures": [("raised", None), ("cleared", "expired")],
    "login-after-failures": [("raised", None), ("cleared", "expired")],
    "vendor-dismissal": [
        ("raised", "72h"),
        ("updated", "72h"),
        ("raised", "24h"),
        ("cleared", "resolved"),
    ],
}


def told(events):
    """For each rule, what befell its alerts, with the cause or else the level."""
    by_rule = {}
    for event in events:
        family, _, verb = event["type"].partition(".")
        if family == "alert":
            data = event["data"]
            detail = data.get("cause", data.get("level"))
            by_rule.setdefault(data["rule"], []).append((verb, detail))
    return by_rule


def test_an_alert_comes_through_kafka_with_all_that_a_mail_needs(start_with_kafka, broker, prefix):
    listing = vendor_due(DUE, shopName="Ingots", ownerName="Sir Aldric", map="Felucca")
    start_with_kafka().deliver(
        *sweep("vendors", listing),
        beat(1, t=DUE - 71 * HOUR),
        {"kind": "vendor.removed", "t": DUE - 70 * HOUR, "serial": "0x1a2b3"},
    )
    records = broker.await_records(f"{prefix}.alerts", 2)
    assert [record.key for record in records] == ["britannia/aldric"] * 2
    raised, cleared = (record.event["data"] for record in records)
    facts = {
        "alertId": raised["alertId"],
        "rule": "vendor-dismissal",
        "level": "72h",
        "acct": "aldric",
        "serial": "0x0001A2B3",
        "name": "Ingots",
        "ownerName": "Sir Aldric",
        "map": "Felucca",
        "funds": listing["fees"]["funds"],
        "chargePerPeriod": listing["fees"]["chargePerPeriod"],
        "dueAt": instant(DUE),
        "dismissalCause": "fees",
        "text": 'Your vendor of the shop "Ingots" on Felucca is running out of gold, and will be '
        "dismissed. Give it more gold, or collect your goods.",
    }
    assert raised == facts | {"kind": "alert.raised", "expiresAt": instant(DUE)}
    assert cleared == facts | {"kind": "alert.cleared", "cause": "removed"}
    _, removal, tombstone = broker.await_records(f"{prefix}.vendors", 3)
    assert removal.event["data"]["derived"] == {"acct": "aldric"}
    assert tombstone.value is None


@pytest.mark.parametrize("end", [Sidecar.kill, Sidecar.stop], ids=["SIGKILL", "SIGTERM"])
@pytest.mark.parametrize("retention", [False, True], ids=["from the journal", "past retention"])
def test_a_restart_repeats_no_alert_and_misses_none(start, end, retention):
    events = {}
    for part in STORY:
        sidecar = start()
        sidecar.deliver(*part)
        events |= {event["id"]: event for event in sidecar.events()}
        end(sidecar)
        if retention:
            trimmer = start(settings={"journal.max_age": "1ms"})
            wait_for(lambda trimmer=trimmer: not trimmer.page()["events"], "an empty journal")
            end(trimmer)
    assert told(events.values()) == TOLD
    assert len({data["alertId"] for data in data_of("alert.raised", events.values())}) == 4
    assert types(events.values()).count("account.login.unconfirmed") == 1
    (removal,) = data_of("house.removed", events.values())
    assert (removal["cause"], removal["derived"]) == ("missing", {"acct": "aldric"})


def test_replay_gives_the_alerts_that_the_live_run_gave(sidecar):
    frames = [frame for part in STORY for frame in part]
    sidecar.deliver(*frames)
    replayed = replay(hello(), *(frame | {"seq": seq} for seq, frame in enumerate(frames, 1)))
    assert told(replayed) == TOLD
    assert [e | {"id": ""} for e in replayed] == [e | {"id": ""} for e in sidecar.events()]


def test_a_silent_shard_is_down_until_it_returns_even_across_a_restart(start):
    first = start(settings=QUICK_DOWN)
    before = time.monotonic()
    first.deliver(beat(1))
    (raised,) = first.await_events(1, topic="alerts")
    assert time.monotonic() - before >= 0.6
    assert (raised["type"], raised["source"]) == ("alert.raised", "/shards/britannia")
    first.kill()

    second = start()
    second.deliver(beat(2))
    alerts = second.events(topic="alerts")
    assert told(alerts) == {"shard-down": [("raised", None), ("cleared", "resolved")]}
    assert alerts[1]["data"]["alertId"] == raised["data"]["alertId"]


def test_a_shard_that_never_returns_after_a_restart_is_down(start):
    first = start()
    first.deliver(beat(1))
    first.kill()
    alerts = start(settings=QUICK_DOWN).await_events(1, topic="alerts")
    assert told(alerts) == {"shard-down": [("raised", None)]}


def test_a_shard_is_not_down_while_intake_is_paused(start, dead_broker):
    first = start("--brokers", dead_broker)
    first.deliver(*[padded(400_000)] * 4)
    first.stop()

    paused = start("--brokers", dead_broker, settings=QUICK_DOWN | {"journal.max_size": "1MiB"})
    wait_for(lambda: b"paused" in paused.request("/readyz").body, "intake to pause")
    time.sleep(1.5)  # Over twice the six heartbeats: no event marks that nothing happened.
    assert paused.events(topic="alerts") == []
    assert paused.stop() == 0
    assert start().events(topic="alerts") == []


def test_an_attempt_on_a_silent_plain_link_is_unconfirmed(start):
    sidecar = start(settings=QUICK_DOWN | {"logins.unconfirmed_after": "1s"})
    sidecar.tcp().send(ATTEMPT | {"acct": "Aldric"}, login(ip=ATTEMPT["ip"]), ATTEMPT)
    *_, event = sidecar.await_events(4, topic="logins")
    assert event["subject"] == "brenna"
    assert data_of("account.login.unconfirmed", sidecar.events()) == [
        {
            "kind": "account.login.unconfirmed",
            "acct": "Brenna",
            "ip": ATTEMPT["ip"],
            "attemptedAt": instant(T),
            "derived": {"verdict": "unconfirmed"},
        }
    ]
    assert sidecar.events(topic="alerts") == []


def test_a_frame_from_years_ahead_neither_sets_off_alerts_nor_stops_them(sidecar):
    now = time.time_ns() // 1_000_000
    listing = vendor_due(now + 72 * HOUR + 120_000, t=now)
    sidecar.deliver(*sweep("vendors", listing, t=now), beat(1, t=now + 50_000 * HOUR))
    ahead = sidecar.events()[-1]
    assert ahead["data"]["derived"] == {"warnings": ["clock-ahead"]}
    assert instant(now) <= ahead["time"] <= instant(now + 60_000)
    assert told(sidecar.events()) == {}

    sidecar.deliver(beat(2, t=now + 180_000))
    assert told(sidecar.events()) == {"vendor-dismissal": [("raised", "72h")]}
