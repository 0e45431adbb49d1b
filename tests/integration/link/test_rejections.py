"""Bad input becomes a `frame.rejected` event, and the frames around it are untouched."""

import json

import pytest

from harness.frames import beat, encode, house, login, padded, types, vendor

LIMIT = 512 * 1024


def nested(levels):
    inner = levels - 1
    return b'{"kind":"test.deep","v":' + b"[" * inner + b"]" * inner + b"}"


BAD = {
    "latin-1": (b'{"kind":"test.text","name":"Ren\xe9"}', "not-utf8", None),
    "prose": (b"Hail, traveller", "not-json", None),
    "two objects": (encode(beat(1)) * 2, "not-json", None),
    "one byte too large": (padded(LIMIT + 1), "too-large", None),
    "far too large": (padded(4 * LIMIT), "too-large", None),
    "one level too deep": (nested(33), "too-deep", None),
    "far too deep": (nested(100_000), "too-deep", None),
    "duplicate key": (b'{"kind":"test.twice","v":{"a":1,"a":2}}', "duplicate-key", None),
    "not an object": (b"[1,2]", "schema", None),
    "no kind": ({"online": 3}, "schema", "/kind"),
    "bad kind": ({"kind": "two words"}, "schema", "/kind"),
    "missing field": ({"kind": "house.decay", "serial": "0x1"}, "schema", "/stage"),
    "null in a required field": (house(stage=None), "schema", "/stage"),
    "unknown stage": (house(stage="Crumbling"), "schema", "/stage"),
    "long serial": (vendor(0x123456789), "schema", "/serial"),
    "wrong type": (login(accepted="yes"), "schema", "/accepted"),
    "no offset": (vendor(fees={"nextPayAt": "2026-09-01T06:00:00"}), "schema", "/fees/nextPayAt"),
    "derived": (vendor(derived={}), "forbidden-field", "/derived"),
    "password": (login(extra=[{"PassWord": "x"}]), "forbidden-field", "/extra/0/PassWord"),
    "alert": ({"kind": "alert.raised"}, "reserved-kind", None),
    "gap": ({"kind": "server.gap", "from": 1, "to": 2}, "reserved-kind", None),
    "rejection": ({"kind": "frame.rejected"}, "reserved-kind", None),
}


def event_for(sidecar, line, transport="tcp"):
    sidecar.connect(transport).send(beat(1), line, beat(2))
    events = sidecar.await_events(3)
    assert types(events[::2]) == ["server.heartbeat", "server.heartbeat"]
    assert [event["data"]["online"] for event in events[::2]] == [1, 2]
    return events[1]


@pytest.mark.parametrize("name", BAD)
def test_a_rejection_names_its_cause(sidecar, transport, name):
    line, code, pointer = BAD[name]
    event = event_for(sidecar, line, transport)
    assert event["type"] == "frame.rejected"
    assert event["data"]["code"] == code
    assert event["data"]["message"]
    assert pointer in (None, event["data"]["pointer"])
    assert sidecar.events(topic="rejected") == [event]


@pytest.mark.parametrize("line", [padded(LIMIT), nested(32)], ids=["size", "depth"])
def test_a_frame_at_the_limit_passes(sidecar, transport, line):
    sent = json.loads(encode(line))
    assert event_for(sidecar, line, transport)["data"].items() >= sent.items()


def test_raw_is_the_first_4_kib(sidecar):
    line = "0123456789" * 1000
    assert event_for(sidecar, line.encode())["data"]["raw"] == line[:4096]


def test_raw_stays_text_when_cut_inside_a_character(sidecar):
    line = "店" * 2000
    assert event_for(sidecar, line.encode())["data"]["raw"].startswith("店" * 1364)


@pytest.mark.parametrize(
    "line",
    [
        login(password="hunter2"),
        b'{"kind":"account.login.attempt","PASSWORD":"hunter2',
        house(stage="hunter2", Token="abc"),
        b"hunter2 " + b"x" * 5000 + b" token",
        b"hunter2 " + b"x" * 2 * LIMIT + b" password",
    ],
    ids=["field", "broken", "quoted value", "past the raw part", "past the size limit"],
)
def test_a_line_with_a_secret_is_not_quoted(sidecar, line):
    event = event_for(sidecar, line)
    assert event["type"] == "frame.rejected"
    assert "raw" not in event["data"]
    assert "hunter2" not in json.dumps(event) + sidecar.log
