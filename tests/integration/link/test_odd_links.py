"""Wild numbers, wrong clocks and plain links that stray under a live shard's name."""

import socket

import pytest

from harness import ROOT, replay, shardwire, wait_for
from harness.frames import (
    HOUR,
    T,
    beat,
    beats,
    data_of,
    hello,
    house,
    instant,
    login,
    online,
    sweep,
    types,
    vendor_due,
)
from harness.replay import story


def alerts(events, start):
    """Each as its verb, its level and its hour."""
    hours = {instant(start + hour * HOUR): hour for hour in range(400)}
    return [
        (event["type"].removeprefix("alert."), event["data"].get("level"), hours.get(event["time"]))
        for event in events
        if event["type"].startswith("alert.")
    ]


def test_frames_after_a_wild_seq_are_stored_even_across_a_kill(start, transport):
    first = start()
    link = first.connect(transport)
    link.hello()
    for frame in beats(1, 2, 70_000, 3):
        link.deliver(frame)
    first.kill()

    second = start()
    link = second.connect(transport)
    assert link.hello()["ack"] == 3
    link.deliver(*beats(3, 4))
    assert online(second.events()) == [1, 2, 70_000, 3, 4]


def test_a_plain_link_cannot_speak_for_a_live_shards_property(start):
    sidecar = start("--shard", "britannia")
    begin, listed, end = sweep("vendors", vendor_due(T + 100 * HOUR))
    live = sidecar.tcp()
    live.hello()
    live.deliver(begin | {"seq": 1}, listed | {"seq": 2})

    plain = sidecar.tcp()
    plain.send(*sweep("vendors"), vendor_due(T, 9), beat(7, t=T + 99 * HOUR), login())
    plain.finish()
    live.deliver(end | {"seq": 3})

    events = sidecar.events()
    assert [data["code"] for data in data_of("frame.rejected", events)] == 3 * ["shard-in-use"]
    assert types(events)[-3:] == ["server.heartbeat", "account.login.result", "sweep.end"]
    assert events[-1]["data"]["derived"] == {"complete": True}
    assert len(sidecar.get("/v1/vendors").json()["items"]) == 1
    assert sidecar.events(topic="alerts") == []


def test_plain_links_cannot_lock_a_shard_out(sidecar):
    early = sidecar.tcp()
    early.hello("siege")
    for _ in range(2100):
        sidecar.tcp().send(beat(0))
    wait_for(lambda: "the limit is 2048" in sidecar.log, "a plain link to be closed")

    sidecar.deliver(beat(1))
    early.deliver(*beats(1))


def test_a_zmtp_2_peer_is_told_of_in_the_log(sidecar):
    host, port = sidecar.address("zmq").removeprefix("tcp://").rsplit(":", 1)
    with socket.create_connection((host, int(port))) as peer:
        peer.sendall(b"\xff" + bytes(7) + b"\x01\x7f\x01\x05\x00\x00")
        wait_for(lambda: "ZMTP 2.0" in sidecar.log, "the cause")
    assert "limit for a frame" not in sidecar.log


def test_a_clock_that_jumped_ahead_comes_back():
    frames = story("clock-jump")
    assert alerts(replay(*frames), frames[0]["t"]) == [
        ("raised", "24h", 110),
        ("cleared", "24h", 2),
        ("raised", "72h", 49),
        ("raised", "24h", 97),
    ]


def test_one_stray_old_frame_clears_nothing():
    listed = sweep("vendors", vendor_due(T + 20 * HOUR))
    events = replay(hello(), *listed, beat(1, t=T - 90 * HOUR), beat(2, t=T + HOUR))
    assert alerts(events, T) == [("raised", "24h", 0)]


def test_a_time_in_seconds_fails_a_strict_check():
    result = shardwire("check", "--strict", ROOT / "tests/fixtures/stories/seconds.ndjson")
    assert result.returncode == 1
    assert "clock-implausible" in result.stdout


@pytest.mark.parametrize("t", [0, T // 1000])
def test_an_implausible_time_counts_as_absent(t):
    listed = sweep("vendors", vendor_due(T + 20 * HOUR))
    events = replay(hello(), *listed, hello(boot="boot2"), beat(1, t=t), *listed)
    (odd,) = (event for event in events if event["type"] == "server.heartbeat")
    assert (odd["time"], odd["data"]["derived"]) == (
        instant(T),
        {"warnings": ["clock-implausible"]},
    )
    assert alerts(events, T) == [("raised", "24h", 0)]


def test_a_top_up_that_is_rolled_back_is_raised_again_at_once():
    frames = story("rollback")
    told = alerts(replay(*frames), frames[0]["t"])
    assert told == [("raised", "24h", 0), ("cleared", "24h", None), ("raised", "24h", 1)]


def test_a_raise_that_is_held_back_comes_half_way_to_the_date():
    poor = vendor_due(T + 22 * HOUR)
    changes = vendor_due(T + 999 * HOUR, t=T + HOUR), poor | {"t": T + 2 * HOUR}
    ticks = (beat(hour, t=T + hour * HOUR) for hour in range(3, 22))
    events = replay(hello(), *sweep("vendors", poor), *changes, *ticks)
    assert alerts(events, T) == [("raised", "24h", 0), ("cleared", "24h", 1), ("raised", "24h", 12)]


@pytest.mark.parametrize(
    ("boot", "hours", "verb"),
    [("new", 12, "raised"), ("boot1", 12, "updated"), ("new", 23, "updated")],
)
def test_a_date_that_a_new_boot_brings_forward_is_raised_again(boot, hours, verb):
    def idoc(due, t):
        return house(stage="IDOC", t=t, schedule={"dynamicDecay": True, "nextStage": instant(due)})

    again = idoc(T + hours * HOUR, T + HOUR)
    events = replay(hello(), idoc(T + 20 * HOUR, T), hello(boot=boot), again, again)
    assert alerts(events, T) == [("raised", "IDOC", 0), (verb, "IDOC", 1)]


@pytest.mark.parametrize(("crashed", "told"), [(True, "crashed"), (False, "clean"), (None, None)])
def test_shard_down_says_how_the_shard_stopped(start, crashed, told):
    sidecar = start(settings={"alerts.shard_down.heartbeat": "50ms"})
    sidecar.deliver(beat(1) if crashed is None else {"kind": "server.shutdown", "crashed": crashed})
    (raised,) = sidecar.await_events(1, topic="alerts")
    assert raised["data"].get("shutdown") == told
