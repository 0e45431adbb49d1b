"""Events out of a real broker, read by kcat and parsed by the CloudEvents SDK."""

import time

import pytest
from cloudevents.kafka import KafkaMessage, from_structured
from kafka.partitioner.default import murmur2

from harness import Broker, shardwire, wait_for
from harness.frames import beat, beats, house, login, online, padded, servuo_cases, vendor
from harness.sidecar import FREE_PORTS

TOPICS = ["houses", "vendors", "logins", "alerts", "server", "other", "rejected", "notices"]
DAY_MS = 86_400_000


def await_ready(sidecar, status=200):
    wait_for(lambda: sidecar.request("/readyz").status == status, f"/readyz to give {status}", 60)


def test_servuo_cases_come_out_with_their_facts(start_with_kafka, broker, prefix, transport):
    cases = dict(enumerate(servuo_cases(), 1))
    link = start_with_kafka().connect(transport)
    link.hello()
    link.deliver(*(case["frame"] | {"seq": seq} for seq, case in cases.items()))

    derived = {}
    for topic, family in [("houses", "house."), ("vendors", "vendor."), ("logins", "account.")]:
        count = sum(case["frame"]["kind"].startswith(family) for case in cases.values())
        for record in broker.await_records(f"{prefix}.{topic}", count):
            event = from_structured(KafkaMessage({}, None, record.value))
            assert event["source"] == "/shards/britannia"
            assert event["type"] == cases[event.data["seq"]]["frame"]["kind"]
            derived[event.data["seq"]] = event.data.get("derived", {})

    assert derived.keys() == cases.keys()
    for seq, case in cases.items():
        facts = {name: derived[seq].get(name) for name in case["expect"]}
        assert facts == case["expect"], case["case"]
    assert broker.records(f"{prefix}.rejected") == []


def test_records_have_their_topic_key_header_and_the_bytes_of_http(
    start_with_kafka, broker, prefix
):
    sidecar = start_with_kafka()
    sent_ms = time.time() * 1000
    sidecar.deliver(
        house(0x4000000A, name='Þórr\'s "keep" 店'),
        vendor(0x1A2B3),
        login("Aldric"),
        login(""),
        {"kind": "guild.war"},
        {"kind": "house.decay"},
    )
    keys = {
        "houses": ["britannia/0x4000000A"],
        "vendors": ["britannia/0x0001A2B3"],
        "logins": ["britannia", "britannia/aldric"],
        "server": ["britannia"],
        "other": ["britannia"],
        "rejected": ["britannia"],
    }
    page = sidecar.get("/v1/events").body
    for topic, expected in keys.items():
        records = broker.await_records(f"{prefix}.{topic}", len(expected))
        assert sorted(record.key for record in records) == expected
        for record in records:
            assert record.headers == ["content-type", "application/cloudevents+json; charset=UTF-8"]
            assert record.value in page
            assert record.timestamp_ms >= sent_ms - 1000


@pytest.mark.parametrize(("settings", "partitions"), [({}, 3), ({"kafka.partitions": 5}, 5)])
def test_a_key_is_placed_as_java_places_it_and_keeps_its_order(
    start_with_kafka, broker, prefix, settings, partitions
):
    sent = [vendor(serial, x=turn) for turn in range(20) for serial in range(1, 51)]
    start_with_kafka(settings=settings).deliver(*sent)
    turns = {}
    for record in broker.await_records(f"{prefix}.vendors", len(sent)):
        assert record.partition == (murmur2(record.key.encode()) & 0x7FFFFFFF) % partitions
        turns.setdefault(record.key, []).append(record.event["data"]["x"])
    assert list(turns.values()) == 50 * [list(range(20))]


@pytest.mark.parametrize(
    ("topic", "frame", "kind"),
    [("houses", house(7), "house.removed"), ("vendors", vendor(7), "vendor.removed")],
)
def test_a_removal_is_followed_by_a_tombstone(start_with_kafka, broker, prefix, topic, frame, kind):
    start_with_kafka().deliver(frame, {"kind": kind, "serial": "0x7", "cause": "deleted"})
    state, removal, tombstone = broker.await_records(f"{prefix}.{topic}", 3)
    assert (state.event["type"], removal.event["type"]) == (frame["kind"], kind)
    assert (tombstone.value, tombstone.headers) == (None, [])
    assert {state.key, removal.key, tombstone.key} == {"britannia/0x00000007"}


def test_topics_are_created_and_state_topics_compacted(start, broker):
    start("--brokers", broker.address)
    wanted = {f"shardwire.{topic}": 3 for topic in TOPICS}
    wait_for(lambda: broker.topics().items() >= wanted.items(), "the topics")
    for topic in TOPICS:
        settings = broker.topic_settings(f"shardwire.{topic}")
        if topic in ("houses", "vendors", "notices"):
            assert settings["cleanup.policy"] == "compact"
            assert int(settings["delete.retention.ms"]) == 30 * DAY_MS
            assert int(settings["min.compaction.lag.ms"]) == 7 * DAY_MS
        else:
            assert settings["cleanup.policy"] == "delete"


@pytest.mark.parametrize("create", ["true", "false"])
def test_an_operators_own_topic_is_used_as_it_is(start_with_kafka, broker, prefix, create):
    broker.create_topic(f"{prefix}.server", 1, {"retention.ms": "123456789"})
    start_with_kafka(settings={"kafka.create_topics": create}).deliver(beat(1))
    records = broker.await_records(f"{prefix}.server", 2)
    assert online(record.event for record in records) == [1]
    topics = broker.topics()
    assert topics[f"{prefix}.server"] == 1
    assert broker.topic_settings(f"{prefix}.server")["retention.ms"] == "123456789"
    if create == "false":
        assert f"{prefix}.houses" not in topics


def test_the_largest_frame_fits_a_default_broker(start_with_kafka, broker, prefix):
    frame = padded(512 * 1024, seq=1)
    start_with_kafka().deliver(frame)
    (record,) = broker.await_records(f"{prefix}.other", 1)
    assert record.event["data"]["pad"] == frame["pad"]


def test_a_broker_added_later_gets_the_journal(start, start_with_kafka, broker, prefix):
    alone = start()
    alone.deliver(beat(1), beat(2))
    held = alone.events()
    alone.stop()
    start_with_kafka()
    assert [record.event for record in broker.await_records(f"{prefix}.server", 3)] == held


def test_a_clean_restart_sends_nothing_twice(start_with_kafka, broker, prefix):
    first = start_with_kafka()
    first.deliver(beat(1))
    broker.await_records(f"{prefix}.server", 2)
    assert first.stop() == 0
    second = start_with_kafka()
    second.deliver(beat(2))
    records = broker.await_records(f"{prefix}.server", 4)
    assert [record.event for record in records] == second.events()


def await_all_beats(broker, topic, count):
    """The heartbeats' numbers as a consumer that drops repeated ids sees them."""

    def distinct():
        events = {record.event["id"]: record.event for record in broker.records(topic)}
        return seen if len(seen := online(events.values())) >= count else None

    return wait_for(distinct, f"{count} heartbeats", 60)


def test_acked_frames_reach_kafka_after_a_kill(start_with_kafka, broker, prefix):
    first = start_with_kafka()
    await_ready(first)
    first.deliver(*beats(*range(1, 5001)))
    first.kill()
    start_with_kafka()
    assert await_all_beats(broker, f"{prefix}.server", 5000) == list(range(1, 5001))


def test_an_outage_is_reported_and_loses_nothing(start, tmp_path, request):
    broker = Broker(tmp_path / "kafka")
    request.addfinalizer(broker.stop)
    sidecar = start("--brokers", broker.address)
    sidecar.deliver(beat(1))
    broker.await_records("shardwire.server", 2)
    await_ready(sidecar)

    broker.stop()
    await_ready(sidecar, 503)
    sidecar.deliver(beat(2), beat(3))
    broker.start()
    assert await_all_beats(broker, "shardwire.server", 3) == [1, 2, 3]
    await_ready(sidecar)


def test_a_property_reaches_librdkafka(start_with_kafka, broker, prefix):
    # The frame fits the topic's limit only when it is compressed.
    broker.create_topic(f"{prefix}.other", 1, {"max.message.bytes": "10000"})
    sidecar = start_with_kafka(settings={"kafka.properties.compression.type": "gzip"})
    sidecar.deliver({"kind": "test.padding", "pad": "x" * 100_000})
    (record,) = broker.await_records(f"{prefix}.other", 1)
    assert record.event["type"] == "test.padding"


def test_an_unknown_property_is_a_settings_error(tmp_path, dead_broker):
    flags = ["--brokers", dead_broker, "--set", "kafka.properties.lingr.ms=5"]
    result = shardwire("run", "--data-dir", tmp_path, *FREE_PORTS, *flags)
    assert result.returncode == 2
    assert "lingr.ms" in result.stderr
