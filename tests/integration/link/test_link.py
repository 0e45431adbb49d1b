"""The link's protocol, which is the same over TCP and ZeroMQ."""

import pytest

from harness.frames import THINGS, beat, beats, data_of, hello, online, types


def welcome(ack):
    return {"kind": "link.welcome", "protocol": 5, "ack": ack, "things": THINGS, "asks": True}


def refusal_code(reply):
    assert reply["kind"] == "link.refused"
    assert reply["message"]
    return reply["code"]


@pytest.mark.parametrize(
    ("flags", "source"), [((), "/shards/shard"), (("--shard", "trammel"), "/shards/trammel")]
)
def test_a_plain_link_is_named_by_the_settings(start, transport, flags, source):
    sidecar = start(*flags)
    sidecar.connect(transport).send(beat(1), beat(2))
    events = sidecar.await_events(2)
    assert online(events) == [1, 2]
    assert {event["source"] for event in events} == {source}


def test_a_hello_with_no_protocol_leaves_the_link_plain(sidecar, transport):
    sidecar.connect(transport).send({"kind": "server.hello", "version": "other"}, beat(1))
    events = sidecar.await_events(2)
    assert types(events) == ["server.hello", "server.heartbeat"]
    assert {event["source"] for event in events} == {"/shards/shard"}


def test_an_acked_frame_can_be_read_at_once(sidecar, transport):
    link = sidecar.connect(transport)
    assert link.hello() == welcome(0)
    link.deliver(*beats(1, 2, 3))
    events = sidecar.events()
    assert types(events) == ["server.hello"] + 3 * ["server.heartbeat"]
    assert [event["data"]["seq"] for event in events[1:]] == [1, 2, 3]
    assert {event["source"] for event in events} == {"/shards/britannia"}


def test_a_burst_keeps_its_order(sidecar, transport):
    link = sidecar.connect(transport)
    link.hello()
    link.deliver(*beats(*range(1, 20_001)))
    assert online(sidecar.events(limit=10_000)) == list(range(1, 20_001))


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_shard_resumes_after_a_restart(start, transport, end):
    first = start()
    link = first.connect(transport)
    link.hello()
    link.deliver(*beats(1, 2, 3))
    before = first.events()
    getattr(first, end)()

    second = start()
    link = second.connect(transport)
    assert link.hello() == welcome(3)
    link.deliver(*beats(3, 4))
    after = second.events()
    assert after[: len(before)] == before
    assert online(after) == [1, 2, 3, 4]
    assert len({event["id"] for event in after}) == len(after)


def test_a_kill_in_mid_burst_loses_and_repeats_nothing(start):
    sent = beats(*range(1, 20_001))
    first = start()
    link = first.tcp()
    link.hello()
    link.send(*sent[:-1])
    acked = link.receive()["seq"]
    first.kill()

    second = start()
    link = second.tcp()
    stored = link.hello()["ack"]
    assert stored >= acked
    link.deliver(*sent[stored:])
    assert online(second.events(limit=10_000)) == list(range(1, 20_001))


def test_a_duplicate_is_acked_and_dropped(sidecar, transport):
    link = sidecar.connect(transport)
    link.hello()
    link.deliver(*beats(1, 2))
    link.deliver(beat(99, seq=2))
    link.deliver(*beats(1, 3, 3, 4))
    assert online(sidecar.events()) == [1, 2, 3, 4]


@pytest.mark.parametrize(("seqs", "gap"), [((1, 5, 6), (2, 4)), ((2, 3), (1, 1))])
def test_a_skipped_range_is_one_gap(sidecar, transport, seqs, gap):
    link = sidecar.connect(transport)
    link.hello()
    link.deliver(*beats(*seqs))
    events = sidecar.events()
    assert [(data["from"], data["to"]) for data in data_of("server.gap", events)] == [gap]
    assert online(events) == list(seqs)


def test_a_rejected_frame_with_a_seq_is_acked(sidecar, transport):
    link = sidecar.connect(transport)
    link.hello()
    link.deliver({"kind": "house.decay", "seq": 1})
    link.deliver(*beats(2))
    assert types(sidecar.events()) == ["server.hello", "frame.rejected", "server.heartbeat"]


def test_an_unreadable_line_uses_up_no_seq(sidecar, transport):
    link = sidecar.connect(transport)
    link.hello()
    link.send(b'{"seq":1,')
    link.deliver(*beats(1))
    assert types(sidecar.events()) == ["server.hello", "frame.rejected", "server.heartbeat"]


def test_a_reliable_link_needs_a_seq(sidecar, transport):
    link = sidecar.connect(transport)
    link.hello()
    link.deliver(beat(7), *beats(1))
    events = sidecar.events()
    (rejection,) = data_of("frame.rejected", events)
    assert (rejection["code"], rejection["pointer"]) == ("schema", "/seq")
    assert online(events) == [1]


def test_another_protocol_is_refused_with_both_versions(sidecar, transport):
    reply = sidecar.connect(transport).hello(protocol=47)
    assert refusal_code(reply) == "protocol-mismatch"
    assert "47" in reply["message"]
    assert "5" in reply["message"]


@pytest.mark.parametrize(
    "fields",
    [
        {"shard": "two words"},
        {"shard": ""},
        {"shard": "a\n"},
        {"bootId": "b" * 65},
        {"bootId": None},
    ],
    ids=["space", "empty", "newline", "long", "absent"],
)
def test_a_bad_hello_is_refused(sidecar, transport, fields):
    link = sidecar.connect(transport)
    link.send(hello() | fields)
    assert refusal_code(link.receive()) == "bad-hello"


def test_a_test_copy_cannot_displace_the_live_shard(sidecar, transport):
    live = sidecar.connect(transport)
    live.hello(boot="live")
    assert refusal_code(sidecar.connect(transport).hello(boot="copy")) == "shard-in-use"
    live.deliver(*beats(1))
    assert [data["bootId"] for data in data_of("server.hello", sidecar.events())] == ["live"]


def test_the_same_boot_replaces_its_connection(sidecar, transport):
    old = sidecar.connect(transport)
    old.hello()
    old.deliver(*beats(1))
    new = sidecar.connect(transport)
    assert new.hello() == welcome(1)
    new.deliver(*beats(2))
    assert online(sidecar.events()) == [1, 2]


def test_a_hello_in_mid_socket_starts_a_connection(sidecar, transport):
    link = sidecar.connect(transport)
    link.hello(boot="first")
    link.deliver(*beats(1, 2))
    assert link.hello(boot="second") == welcome(0)
    link.deliver(*beats(1))
    assert online(sidecar.events()) == [1, 2, 1]


def test_shards_are_numbered_apart(sidecar):
    links = {"felucca": sidecar.tcp(), "trammel": sidecar.zmq(), "malas": sidecar.tcp()}
    for shard, link in links.items():
        assert link.hello(shard) == welcome(0)
    for seq in (1, 2, 3):
        for link in links.values():
            link.deliver(*beats(seq))
    events = sidecar.events()
    for shard in links:
        assert online(e for e in events if e["source"] == f"/shards/{shard}") == [1, 2, 3]


class TestLinkToken:
    SECRET = "virtue-of-honesty-4417"

    @pytest.fixture
    def sidecar(self, start):
        return start(env={"SHARDWIRE_LINK_TOKEN": self.SECRET})

    @pytest.mark.parametrize(
        "first",
        [hello(), hello(token="wrong"), hello(token=SECRET[:-1]), beat(1)],
        ids=["none", "wrong", "prefix", "plain"],
    )
    def test_is_required(self, sidecar, transport, first):
        link = sidecar.connect(transport)
        link.send(first, *beats(1))
        assert refusal_code(link.receive()) == "bad-token"
        good = sidecar.connect(transport)
        good.hello(token=self.SECRET)
        good.deliver(beat(42, seq=1))
        assert online(sidecar.events()) == [42]

    def test_is_never_stored_or_published(self, sidecar, transport):
        link = sidecar.connect(transport)
        assert link.hello(token=self.SECRET) == welcome(0)
        link.deliver(*beats(1))
        (greeting,) = data_of("server.hello", sidecar.events())
        assert "token" not in greeting
        assert self.SECRET not in sidecar.log + str(sidecar.events())
        for path in sidecar.data_dir.iterdir():
            assert self.SECRET.encode() not in path.read_bytes(), path.name
