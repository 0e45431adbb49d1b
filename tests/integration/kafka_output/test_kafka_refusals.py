"""A broker that answers no: to a topic, to one record, or to the producer itself."""

import shutil
from contextlib import closing

import pytest
from kafka import KafkaProducer

from harness import Sidecar, wait_for
from harness.delivery import MODES, await_delivery, await_ready, await_trouble, consumed, journal
from harness.frames import beat, data_of, online, padded

EXACTLY_ONCE = {"kafka.delivery": "exactly-once"}


@pytest.mark.parametrize("mode", MODES)
def test_events_wait_for_a_missing_topic(start_with_kafka, broker, prefix, mode):
    broker.create_topic(f"{prefix}.server", 1, {})
    settings = {
        "kafka.delivery": mode,
        "kafka.create_topics": "false",
        "kafka.properties.topic.metadata.propagation.max.ms": 500,
    }
    sidecar = start_with_kafka(settings=settings)
    sidecar.deliver(beat(1), padded(200), beat(2))
    await_trouble(sidecar, f"{prefix}.other", "create it")
    broker.create_topic(f"{prefix}.other", 1, {})
    await_delivery(broker, mode, journal(sidecar), f"{prefix}.server", f"{prefix}.other")
    await_ready(sidecar)
    assert 1 <= sidecar.log.count(f"{prefix}.other does not exist") <= 2


def test_events_wait_for_enough_brokers(start_with_kafka):
    shows_requests = {"kafka.properties.debug": "protocol", "log.level": "debug"}
    sidecar = start_with_kafka(settings={"kafka.replicas": 3} | shows_requests)
    sidecar.deliver(beat(1))
    await_trouble(sidecar, "cannot create", "kafka.replicas")
    wait_for(
        lambda: sidecar.log.count("Sent CreateTopicsRequest") > 3,
        "more tries than a passing fault gets",
        60,
    )
    await_trouble(sidecar, "cannot create", "kafka.replicas")
    assert "carrying on" not in sidecar.log


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("refuser", ["broker", "client"])
def test_a_record_that_is_too_large_becomes_a_rejection(
    start_with_kafka, broker, prefix, mode, refuser
):
    settings = {"kafka.delivery": mode}
    if refuser == "broker":
        broker.create_topic(f"{prefix}.other", 1, {"max.message.bytes": "20000"})
    else:
        settings["kafka.properties.message.max.bytes"] = 20000
    sidecar = start_with_kafka(settings=settings)
    # The small ones on either side are over the limit too, when they share a batch.
    small = 60 * [padded(400)]
    sidecar.deliver(*small, padded(50_000, large=True), *small, beat(1))

    rest = [e for e in journal(sidecar) if "large" not in e["data"] and "seq" in e["data"]]
    assert len(rest) == 121
    await_delivery(broker, mode, rest, f"{prefix}.other", f"{prefix}.server")
    broker.await_records(f"{prefix}.rejected", 1)
    await_ready(sidecar)
    (rejection,) = data_of("frame.rejected", sidecar.events())
    assert rejection["code"] == "too-large"
    assert f"{prefix}.other" in rejection["message"]
    assert data_of("frame.rejected", sidecar.get("/v1/rejections").json()["items"]) == [rejection]
    assert not any("large" in event["data"] for event in consumed(broker, f"{prefix}.other"))


def test_a_producer_fenced_by_no_sidecar_is_made_anew(start_with_kafka, broker, prefix):
    sidecar = start_with_kafka(
        settings=EXACTLY_ONCE | {"kafka.properties.transactional.id": prefix}
    )
    sidecar.deliver(beat(1))
    broker.await_records(f"{prefix}.server", 2)
    with closing(KafkaProducer(bootstrap_servers=broker.address, transactional_id=prefix)) as other:
        other.init_transactions()
    sidecar.deliver(beat(2), beat(3))
    await_delivery(broker, "exactly-once", journal(sidecar), f"{prefix}.server")
    await_ready(sidecar)


def test_a_sidecar_stops_when_a_copy_takes_over(start_with_kafka, broker, prefix, tmp_path):
    first = start_with_kafka(settings=EXACTLY_ONCE)
    first.stop()
    shutil.copytree(first.data_dir, tmp_path / "copy/data")
    first = start_with_kafka(settings=EXACTLY_ONCE)
    first.deliver(beat(0))
    broker.await_records(f"{prefix}.server", 2)

    flags = "--brokers", broker.address, "--topic-prefix", prefix
    copy = Sidecar(tmp_path / "copy", *flags, settings=EXACTLY_ONCE)
    try:
        copy.deliver(beat(1))
        broker.await_records(f"{prefix}.server", 4)
        first.deliver(beat(99))
        wait_for(lambda: first.process.poll() is not None, "the first sidecar to stop", 40)
        assert first.process.returncode > 0
        assert "a second sidecar" in first.log
        copy.deliver(beat(2))
        await_delivery(broker, "exactly-once", journal(copy), f"{prefix}.server")
        assert online(consumed(broker, f"{prefix}.server")) == [0, 1, 2]
    finally:
        copy.kill()
        first.kill()
