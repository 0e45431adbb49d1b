"""Input past every limit: a quick refusal, bounded memory, and no harm to another shard."""

import json
import resource
import socket
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import pytest
import zmq

from harness import shardwire, wait_for
from harness.frames import beat, beats, data_of, encode, hello, lines, online
from harness.memory import is_sanitized, peak_rss_mb

MIB = 1024 * 1024


@contextmanager
def unharmed(sidecar, transport):
    """Meanwhile another shard must get each ack within 3 s, and memory stay under 100 MB."""
    link = sidecar.connect(transport)
    link.hello("bystander")
    done = threading.Event()

    def keep_sending():
        waits, last_round = [], False
        while not last_round:
            last_round = done.wait(0.02)
            began = time.monotonic()
            link.deliver({"kind": "test.bystander", "seq": len(waits) + 1})
            waits.append(time.monotonic() - began)
        return max(waits)

    with ThreadPoolExecutor() as pool:
        slowest = pool.submit(keep_sending)
        try:
            yield
        finally:
            done.set()
    wait, memory = slowest.result(), peak_rss_mb(sidecar.process.pid)
    print(f"slowest ack {wait:.2f} s, peak RSS {memory:.0f} MB")
    if not is_sanitized(sidecar.process.pid):
        assert wait < 3
        assert memory < 100


def rejections(sidecar, count):
    return data_of("frame.rejected", sidecar.await_events(count, topic="rejected"))


def await_log(sidecar, text):
    wait_for(lambda: text in sidecar.log, f"the log to say {text!r}")


def dial(sidecar, transport):
    """A bare TCP connection to either port."""
    address = sidecar.address("zmq" if transport == "zmq" else "link")
    host, port = address.removeprefix("tcp://").rsplit(":", 1)
    return socket.create_connection((host, int(port)), timeout=20)


def zmtp_header(size):
    return struct.pack(">BQ", 2, size)


def dial_as_dealer(sidecar):
    """Shakes hands by ZMTP 3.0, so that a test can stop in the middle of a message."""
    peer = dial(sidecar, "zmq")
    ready = b"\x05READY\x0bSocket-Type" + struct.pack(">I", 6) + b"DEALER"
    peer.sendall(b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0"))
    peer.sendall(bytes([4, len(ready)]) + ready)
    heard = b""
    while b"ROUTER" not in heard:
        more = peer.recv(256)
        assert more
        heard += more
    return peer


def test_a_300_mb_line_is_refused_before_its_end(sidecar):
    with unharmed(sidecar, "tcp"):
        link = sidecar.tcp()
        link.hello()
        link.write(b"x" * 9 * MIB)
        (rejection,) = rejections(sidecar, 1)
        for _ in range(291):
            link.write(b"x" * MIB)
        link.write(b"\n")
        link.deliver(*beats(1))
    assert rejection["code"] == "too-large"
    assert "512" in rejection["message"]
    assert rejections(sidecar, 1) == [rejection]


def test_a_300_mb_zeromq_message_is_refused_at_its_header(sidecar):
    with unharmed(sidecar, "zmq"), dial_as_dealer(sidecar) as peer:
        peer.sendall(zmtp_header(300 * MIB))
        with pytest.raises(ConnectionError):
            for _ in range(300):
                peer.sendall(b"x" * MIB)
        await_log(sidecar, "the limit for a frame is 512")


def test_100_mb_of_the_largest_lines_that_are_read(sidecar, transport):
    with unharmed(sidecar, transport):
        link = sidecar.connect(transport)
        if transport == "zmq":
            link.socket.set(zmq.SNDHWM, 2)
        link.hello()
        line = b"x" * 8 * MIB
        for _ in range(12):
            link.send(line)
        link.deliver(*beats(1))
    assert [data["code"] for data in rejections(sidecar, 12)] == ["too-large"] * 12


def test_unfinished_lines_share_one_limit(sidecar):
    with unharmed(sidecar, "tcp"):
        for _ in range(40):
            with suppress(ConnectionError):
                sidecar.tcp().write(b"x" * 7 * MIB)
        await_log(sidecar, "unfinished lines are past their limit of 24")


@pytest.mark.parametrize(
    ("line", "code", "named"),
    [
        (b'{"kind":"test.deep","v":' + b"[" * 250_000 + b"]" * 250_000 + b"}", "too-deep", "32"),
        (b'{"v":' * 80_000 + b"1" + b"}" * 80_000, "too-deep", "32"),
        (bytes(400_000), "not-json", ""),
        (b'{"kind":"test.nul","v":"a\0b"}', "not-json", ""),
        (encode(beat(9, seq=1)) + b"\0", "not-json", ""),
        (b'{"kind":"test.text","v":"\xc0\xaf"}', "not-utf8", "UTF-8"),
        (b'{"kind":"test.text","v":"\xed\xa0\x80"}', "not-utf8", "UTF-8"),
        (b"\xff" * 400_000, "not-utf8", "UTF-8"),
    ],
    ids=["arrays", "objects", "NULs", "NUL within", "NUL after", "overlong", "surrogate", "0xFF"],
)
def test_an_unreadable_line_is_refused_by_name(sidecar, transport, line, code, named):
    with unharmed(sidecar, transport):
        link = sidecar.connect(transport)
        link.hello()
        link.send(line)
        link.deliver(*beats(1))
    (rejection,) = rejections(sidecar, 1)
    assert rejection["code"] == code
    assert named in rejection["message"]
    assert online(sidecar.events()) == [1]
    assert "\0" not in sidecar.log


def test_a_zeromq_message_cut_by_a_disconnect_is_discarded(sidecar):
    greeting, whole, cut = (encode(frame) for frame in (hello(), *beats(1, 2)))
    with dial_as_dealer(sidecar) as peer:
        peer.sendall(zmtp_header(len(greeting)) + greeting + zmtp_header(len(whole)) + whole)
        peer.sendall(zmtp_header(len(cut) + 1) + cut)
        sidecar.await_events(2)
    await_log(sidecar, "shard britannia disconnected")
    assert sidecar.zmq().hello()["ack"] == 1
    assert online(sidecar.events()) == [1]
    assert not sidecar.events(topic="rejected")


def test_a_peer_that_never_reads_its_acks_loses_nothing(sidecar, transport):
    with unharmed(sidecar, transport):
        deaf = sidecar.connect(transport)
        deaf.send(hello(), *beats(*range(1, 20_001)), {"kind": "test.last", "seq": 20_001})
        wait_for(lambda: data_of("test.last", sidecar.events(topic="other")), "the last frame")
    assert sidecar.connect(transport).hello()["ack"] == 20_001


def test_a_tcp_peer_whose_replies_pile_up_is_closed(sidecar):
    with unharmed(sidecar, "tcp"), dial(sidecar, "tcp") as deaf:
        with suppress(ConnectionError):
            for _ in range(1000):  # Each hello earns a welcome, whereas acks merge.
                deaf.sendall(lines(hello()) * 1000)
        await_log(sidecar, "does not read its replies, and the limit is 16")


@pytest.fixture
def many_files():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_a_thousand_idle_connections_keep_nobody_out(sidecar, transport, many_files):
    with unharmed(sidecar, transport), ExitStack() as idle:
        for _ in range(1000):
            peer = dial_as_dealer(sidecar) if transport == "zmq" else dial(sidecar, "tcp")
            idle.enter_context(peer)
        link = sidecar.connect(transport)
        link.hello()
        link.deliver(*beats(1))
    assert online(sidecar.events()) == [1]


def test_past_the_connection_limit_the_oldest_idle_one_goes(sidecar, many_files):
    with unharmed(sidecar, "tcp"), ExitStack() as stack:
        idle = [stack.enter_context(dial(sidecar, "tcp")) for _ in range(2048)]
        assert idle[0].recv(1) == b""
        assert sidecar.tcp().hello()["kind"] == "link.welcome"
    assert "the limit is 2048 connections" in sidecar.log


def test_a_flood_of_rejections_is_stored_but_not_logged(sidecar, transport):
    count = 200_000 if transport == "tcp" else 30_000  # ZeroMQ takes few messages at a time.
    with unharmed(sidecar, transport):
        link = sidecar.connect(transport)
        link.hello()
        link.send(*[b"x"] * count)
        link.deliver(*beats(1))
    listed = shardwire("rejected", "list", "--json", "--data-dir", sidecar.data_dir)
    assert [cause["count"] for cause in json.loads(listed.stdout)["causes"]] == [count]
    assert len(sidecar.log.splitlines()) < 50
