"""/v1/stream."""

import resource
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random
from threading import Event

import pytest

from harness import wait_for
from harness.frames import T, beat, house, login, online, padded
from harness.memory import is_sanitized, peak_rss_mb
from harness.stream import Stream


@pytest.fixture
def follow():
    streams = []

    def open_stream(*arguments, **query):
        streams.append(Stream(*arguments, **query))
        return streams[-1]

    yield open_stream
    for stream in streams:
        stream.close()


def test_the_stream_is_the_journal_and_then_what_comes(sidecar, follow):
    sidecar.deliver(*(beat(n) for n in range(300)), house(name="a\n\ndata: b\r"))
    stream = follow(sidecar)
    assert stream.response.headers["Content-Type"] == "text/event-stream"
    received = stream.take(302)
    sidecar.deliver(login())
    journal = sidecar.page()["events"]
    assert received + stream.take(len(journal) - 302) == journal


def test_last_event_id_overrides_after_and_outlasts_a_restart(start, follow):
    first = start()
    first.deliver(beat(1), beat(2), beat(3))
    stream = follow(first)
    assert online(stream.take(2)) == [1]
    assert first.stop() == 0
    assert online(follow(start(), stream.last_id, after="now").take(2)) == [2, 3]


def test_a_reader_that_got_no_event_still_has_a_place(sidecar, follow):
    sidecar.deliver(login("Before"))
    stream = follow(sidecar, after="now", topic="logins")
    assert stream.message() is None
    stream.close()
    sidecar.deliver(login("Between"))
    assert follow(sidecar, stream.last_id, topic="logins").take(1)[0]["subject"] == "between"


def test_a_rare_topic_is_found_behind_much_else(sidecar, follow):
    sidecar.deliver(*[padded(100_000)] * 20, login())
    assert follow(sidecar, topic="logins").take(1) == sidecar.events(topic="logins")
    assert follow(sidecar, topic="login").response.status == 400


def test_a_cursor_that_is_gone_or_foreign_gets_410(start, follow):
    sidecar = start(settings={"journal.max_age": "200ms"})
    cursor = sidecar.page()["next"]
    sidecar.deliver(beat(1))
    wait_for(lambda: not sidecar.events(), "an empty journal")
    for stale in (cursor, "nonsense"):
        assert follow(sidecar, stale).response.status == 410
        assert follow(sidecar, after=stale).response.status == 410


def test_load_then_follow_misses_nothing_while_frames_flow(sidecar, follow):
    truth, seqs, loaded, dice = {}, count(1), Event(), Random(7)
    link = sidecar.tcp()
    link.hello()

    def change(serial):
        seq = next(seqs)
        if dice.random() < 0.2:
            truth.pop(hex(serial), None)
            return {"kind": "house.removed", "t": T, "seq": seq, "serial": hex(serial)}
        truth[hex(serial)] = seq
        return house(serial, seq=seq)

    def churn():
        while not loaded.is_set():
            link.deliver(*(change(dice.randrange(2000)) for _ in range(3)))

    link.deliver(*map(change, range(2000)))
    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn)
        try:
            pages = [sidecar.get("/v1/houses", limit=20).json()]
            while after := pages[-1]["next"]:
                pages.append(sidecar.get("/v1/houses", limit=20, after=after).json())
            stream = follow(sidecar, after=pages[0]["cursor"], topic="houses")
        finally:
            loaded.set()
        churning.result()
    assert pages[0]["cursor"] != pages[-1]["cursor"]
    last = change(0)
    link.deliver(last)

    copy = {item["data"]["serial"]: item["data"]["seq"] for page in pages for item in page["items"]}
    data = {}
    while data.get("seq") != last["seq"]:
        data = stream.take(1)[0]["data"]
        if data["kind"] == "house.removed":
            copy.pop(data["serial"], None)
        else:
            copy[data["serial"]] = data["seq"]
    assert copy == truth


def test_a_thousand_streams_and_slow_readers(sidecar, follow):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    link, seqs, pid = sidecar.tcp(), count(1), sidecar.process.pid
    link.hello()

    def flood():
        """Sends 16 MB, more than a socket's buffers take, and gives the slowest ack."""
        waits = []
        for _ in range(80):
            batch = [padded(20_000, seq=next(seqs)) for _ in range(10)]
            began = time.monotonic()
            link.deliver(*batch)
            waits.append(time.monotonic() - began)
        return max(waits)

    ack_alone, rss_alone = flood(), peak_rss_mb(pid)
    stalled = [follow(sidecar, after="now") for _ in range(50)]
    readers = [follow(sidecar, after="now", topic="logins") for _ in range(950)]
    began = time.monotonic()
    link.deliver(login("First", seq=next(seqs)))
    assert {stream.take(1)[0]["subject"] for stream in stalled + readers} == {"first"}
    fan_out = time.monotonic() - began

    ack_held, rss_held = flood(), peak_rss_mb(pid)
    began = time.monotonic()
    link.deliver(login("Last", seq=next(seqs)))
    assert {stream.take(1)[0]["subject"] for stream in readers} == {"last"}
    catch_up = time.monotonic() - began
    assert stalled[0].take(801)[-1]["subject"] == "last"
    print(f"{fan_out=:.3f} {catch_up=:.3f} {ack_alone=:.3f} {ack_held=:.3f} (s)")
    print(f"{rss_alone=:.1f} {rss_held=:.1f} (MB)")
    if not is_sanitized(pid):
        assert ack_held < ack_alone + 1
        assert rss_held < rss_alone + 30  # Queues for the stalled readers would take 800 MB.
