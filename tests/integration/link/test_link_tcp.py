"""What only a byte stream has: lines, and ends."""

import pytest

from harness.frames import THINGS, beat, beats, encode, hello, lines, online, types, vendor

BOM = b"\xef\xbb\xbf"


def test_a_plain_link_hears_nothing_and_needs_no_last_newline(sidecar):
    link = sidecar.tcp()
    link.write(lines(beat(1)) + encode(beat(2)))
    assert link.finish() == []
    assert online(sidecar.await_events(2)) == [1, 2]


def test_bom_crlf_and_blank_lines_are_ordinary(sidecar):
    link = sidecar.tcp()
    link.write(BOM + lines(hello(), b"", *beats(1), b"  ", *beats(2)).replace(b"\n", b"\r\n"))
    assert link.receive()["kind"] == "link.welcome"
    link.await_ack(2)
    assert types(sidecar.events()) == ["server.hello", "server.heartbeat", "server.heartbeat"]


def test_a_line_may_come_a_byte_at_a_time(sidecar):
    link = sidecar.tcp()
    for byte in BOM + lines(vendor(shopName="Þórr's 店")):
        link.write(bytes([byte]))
        sidecar.request("/healthz")  # Gives the sidecar a turn to read the byte alone.
    (event,) = sidecar.await_events(1)
    assert event["data"]["shopName"] == "Þórr's 店"


def test_a_half_closed_link_still_gets_its_acks(sidecar):
    link = sidecar.tcp()
    link.send(hello(), *beats(1, 2, 3))
    replies = link.finish()
    assert replies[0]["kind"] == "link.welcome"
    assert replies[-1] == {"kind": "link.ack", "seq": 3}


@pytest.mark.parametrize("missing", [1, 10], ids=["newline", "tail"])
def test_a_line_cut_off_on_a_reliable_link_is_discarded(sidecar, missing):
    link = sidecar.tcp()
    link.write(lines(hello(), *beats(1, 2))[:-missing])
    link.finish()

    again = sidecar.tcp()
    assert again.hello()["ack"] == 1
    again.deliver(*beats(2))
    events = sidecar.events()
    assert online(events) == [1, 2]
    assert "frame.rejected" not in types(events)


def test_a_hello_that_is_cut_off_is_discarded(sidecar):
    link = sidecar.tcp()
    link.write(lines(hello())[:-5])
    assert link.finish() == []
    sidecar.deliver(beat(1))
    assert types(sidecar.events()) == ["server.hello", "server.heartbeat"]


@pytest.mark.parametrize(
    "sent",
    [lines(beat(1))[:-5], lines(hello())[:-5] + b"\n", lines(beat(1), hello())[:-5]],
    ids=["no hello", "terminated", "not first"],
)
def test_any_other_broken_line_of_a_plain_link_is_rejected(sidecar, sent):
    link = sidecar.tcp()
    link.write(sent)
    link.finish()
    assert sidecar.await_events(1, topic="rejected")[0]["data"]["code"] == "not-json"


def test_a_refusal_closes_the_link_and_drops_what_follows(sidecar):
    link = sidecar.tcp()
    link.send(hello(protocol=4), *beats(1))
    assert [reply["kind"] for reply in link.read_to_end()] == ["link.refused"]
    sidecar.tcp().send(beat(42))
    assert online(sidecar.await_events(1, topic="server")) == [42]


def test_a_replaced_connection_is_closed(sidecar):
    old = sidecar.tcp()
    old.hello()
    sidecar.tcp().hello()
    assert "link.welcome" not in [reply["kind"] for reply in old.read_to_end()]


def test_a_new_boot_is_welcome_once_the_old_has_gone(sidecar):
    old = sidecar.tcp()
    old.send(hello(boot="old"), *beats(1))
    old.finish()
    assert sidecar.tcp().hello(boot="new") == {
        "kind": "link.welcome",
        "protocol": 5,
        "ack": 0,
        "things": THINGS,
        "asks": True,
    }


def test_a_stalled_line_holds_up_no_other_shard(sidecar):
    sidecar.tcp().write(b'{"kind":"server.heart')
    link = sidecar.tcp()
    link.hello()
    link.deliver(*beats(1))
    assert online(sidecar.events()) == [1]
