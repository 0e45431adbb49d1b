"""`shardwire check --events`."""

import json

import pytest

from harness import ROOT, shardwire
from harness.frames import (
    HOUR,
    T,
    beat,
    hello,
    house,
    lines,
    login,
    servuo_cases,
    sweep,
    vendor_due,
)


def listing():
    fees = {
        "funds": 82504,
        "chargePerPeriod": 10548,
        "payIntervalSec": 86400,
        "nextPayAt": "2026-09-01T06:00:00Z",
    }
    derived = {
        "exempt": False,
        "periodsRemaining": 7,
        "dismissalAt": "2026-09-08T06:00:00.000Z",
        "dismissalCause": "fees",
    }
    return {
        "specversion": "1.0",
        "id": "1",
        "source": "/shards/britannia",
        "type": "vendor.listing",
        "subject": "0x0001A2B3",
        "time": "2026-09-01T00:03:25.000Z",
        "dataschema": "urn:shardwire:v5:vendor.listing",
        "data": {"kind": "vendor.listing", "serial": "0x1a2b3", "fees": fees, "derived": derived},
    }


def faults(text):
    result = shardwire("check", "--events", "--strict", "--format", "json", "-", stdin=text)
    problems = json.loads(result.stdout)["problems"]
    assert result.returncode == (1 if problems else 0)
    return [(problem["code"], problem["pointer"]) for problem in problems]


def replayed(text):
    result = shardwire("replay", "-", stdin=text)
    assert result.returncode == 0
    assert result.stdout
    return result.stdout


def test_what_is_published_for_real_and_simulated_shards_passes():
    for frames in (
        (ROOT / "tests/fixtures/shard-capture.ndjson").read_text(),
        lines(*(case["frame"] for case in servuo_cases())).decode(),
        shardwire("simulate", "--print", "--frames", "2000").stdout,
    ):
        assert faults(replayed(frames)) == []


def test_the_sidecars_own_events_pass():
    frames = lines(
        hello(),
        beat(1, seq=3),
        *sweep("vendors", vendor_due(T + HOUR)),
        *sweep("vendors"),
        b"{",
        house(password="hunter2"),
        login(acct="", reason="BadPass"),
        {"kind": "account.login.attempt", "t": T, "acct": "Aldric", "accepted": True},
        beat(2, t=T + 6000),
    )
    events = replayed(frames.decode())
    assert {json.loads(line)["type"] for line in events.splitlines()} >= {
        "server.gap",
        "alert.raised",
        "alert.cleared",
        "vendor.removed",
        "frame.rejected",
        "account.login.unconfirmed",
    }
    assert faults(events) == []


def test_a_hand_written_event_passes():
    assert faults(json.dumps(listing())) == []


@pytest.mark.parametrize(
    ("pointer", "value", "code"),
    [
        ("/id", None, "schema"),
        ("/source", "britannia", "schema"),
        ("/time", "2026-09-01T00:03:25", "schema"),
        ("/subject", "0x1a2b3", "schema"),
        ("/dataschema", None, "schema"),
        ("/dataschema", "urn:shardwire:v5:house.decay", "schema"),
        ("/data/serial", 7, "schema"),
        ("/data/hue", 3, "unknown-field"),
        ("/data/derived/periodsRemaining", 8, "derived-disagrees"),
        ("/data/derived/dismissalAt", "2026-09-09T06:00:00.000Z", "derived-disagrees"),
        ("/data/derived/dismissalCause", None, "derived-disagrees"),
        ("/data/derived/exempt", True, "derived-disagrees"),
    ],
)
def test_a_fault_is_named_by_pointer(pointer, value, code):
    event = parent = listing()
    *steps, last = pointer.split("/")[1:]
    for step in steps:
        parent = parent[step]
    if value is None:
        del parent[last]
    else:
        parent[last] = value
    assert faults(json.dumps(event)) == [(code, pointer)]


def test_a_dataschema_of_an_unknown_version_fails():
    for event in (json.dumps(listing()), replayed("{\n")):
        assert ("schema", "/dataschema") in faults(event.replace("shardwire:v5", "shardwire:v9"))


def test_a_frame_is_told_from_an_event():
    result = shardwire("check", "--events", "-", stdin=lines(house()).decode())
    assert result.returncode == 1
    assert "leave out --events" in result.stdout


def test_require_looks_at_types(write):
    path = write("events.json", json.dumps([listing()], indent=2))
    assert shardwire("check", "--events", path, "--require", "vendor.listing").returncode == 0
    assert shardwire("check", "--events", path, "--require", "alert.raised").returncode == 1
