"""`shardwire replay`."""

import json

from harness import replay, shardwire
from harness.frames import TIME, beat, beats, hello, house, lines, online, servuo_cases, types


def test_the_same_input_gives_the_same_bytes(write):
    frames = [case["frame"] for case in servuo_cases()]
    clean = lines(*frames)
    first = shardwire("replay", write("a.ndjson", clean)).stdout
    assert len(first.splitlines()) >= len(frames)
    saved_on_windows = b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n\r\n").rstrip()
    assert shardwire("replay", write("b.ndjson", saved_on_windows)).stdout == first


def test_it_gives_what_a_live_run_gave(sidecar):
    frames = [house(seq=1, ownerAcct="Aldric"), house(seq=2, stage="?"), *beats(2, 5)]
    link = sidecar.tcp()
    link.hello()
    link.deliver(*frames)

    def comparable(events):
        return [(e["type"], e["source"], e.get("subject"), e["data"]) for e in events]

    assert comparable(replay(hello(), *frames)) == comparable(sidecar.events())


def test_a_rejection_is_an_event():
    events = replay(beat(1), b"not json", beat(2))
    assert types(events) == ["server.heartbeat", "frame.rejected", "server.heartbeat"]


def test_each_hello_starts_a_connection_and_seq_is_optional():
    events = replay(
        beat(1), hello("felucca"), beat(2), hello("malas"), beat(3), hello("malas", "b2"), beat(4)
    )
    sources = [event["source"] for event in events if event["type"] == "server.heartbeat"]
    assert sources == [f"/shards/{name}" for name in ("shard", "felucca", "malas", "malas")]


def test_a_frame_with_no_time_takes_the_previous_frames():
    assert [event["time"] for event in replay(beat(1), {"kind": "guild.war"})] == [TIME, TIME]


def test_files_are_read_in_turn(write):
    first, second = (
        write("a.ndjson", lines(beat(1))),
        write("b.json", json.dumps([beat(2)], indent=1)),
    )
    events = [json.loads(line) for line in shardwire("replay", first, second).stdout.splitlines()]
    assert online(events) == [1, 2]
    assert events[0]["id"] != events[1]["id"]


def test_a_missing_file_is_not_a_success(tmp_path):
    result = shardwire("replay", tmp_path / "absent.ndjson")
    assert result.returncode in (1, 2)
    assert "absent.ndjson" in result.stderr
