"""One topic's trouble stays with that topic."""

import pytest

from harness import Broker, wait_for
from harness.delivery import MODES, await_delivery, await_ready, await_trouble, journal
from harness.frames import T, beat, house, login, padded, vendor

OWN_KIND = """inherit = true
[kinds."guild.war"]
schema = "any.json"
topic = "guilds"
"""


@pytest.fixture
def start_by_hand(start_with_kafka, broker, prefix):
    """A sidecar that may create no topic, where only these exist."""

    def start_with(*topics, **settings):
        for topic in topics:
            broker.create_topic(f"{prefix}.{topic}", 1, {})
        quick = {"kafka.properties.topic.metadata.propagation.max.ms": 500}
        return start_with_kafka(settings={"kafka.create_topics": "false"} | quick | settings)

    return start_with


@pytest.mark.parametrize("mode", MODES)
def test_a_missing_topic_repeats_nothing_on_the_others(start_by_hand, broker, prefix, mode):
    settings = {"kafka.delivery": mode}
    first = start_by_hand("server", **settings)
    first.deliver(beat(1), login("a"), beat(2))
    await_trouble(first, f"{prefix}.logins")
    first.deliver(login("a", ip="192.0.2.1"), beat(3))
    broker.await_records(f"{prefix}.server", 5)
    # Only Kafka's own copy of the cursors is sure to outlive a kill.
    first.kill() if mode == "exactly-once" else first.stop()

    second = start_by_hand(**settings)
    second.deliver(beat(4))
    broker.await_records(f"{prefix}.server", 7)
    broker.create_topic(f"{prefix}.logins", 1, {})
    await_delivery(broker, "exactly-once", journal(second), f"{prefix}.server", f"{prefix}.logins")
    await_ready(second)


def test_a_missing_new_topic_holds_nothing_back(start_by_hand, broker, prefix):
    sidecar = start_by_hand("server", "other", **{"journal.max_size": "1MiB"})
    sidecar.deliver(beat(1))
    assert sidecar.command("account", "erase", "brina", "--yes").returncode == 0
    cure = f"{prefix}.notices does not exist; create it"
    wait_for(lambda: cure in sidecar.command("status").stdout, "the cure")
    assert cure in sidecar.command("doctor").stdout

    for _ in range(8):
        sidecar.deliver(padded(400_000))
    broker.await_records(f"{prefix}.other", 8)
    await_ready(sidecar)


def test_a_topic_that_the_overlay_dropped_holds_nothing_back(start, start_with_kafka, write):
    write("any.json", "{}")
    first = start("--overlay", write("overlay.toml", OWN_KIND))
    first.deliver({"kind": "guild.war"}, beat(1))
    first.stop()
    second = start_with_kafka(settings={"kafka.properties.topic.metadata.propagation.max.ms": 500})
    wait_for(lambda: second.get("/v1/status").json()["kafka"]["backlog"] == 0, "no backlog")
    await_ready(second)
    assert "its events are skipped" in second.log


def test_a_topic_whose_settings_are_refused_is_not_made_without_them(start, tmp_path, request):
    # This broker makes topics on first use, and its limit on lag contradicts ours.
    broker = Broker(tmp_path / "kafka", "log.cleaner.max.compaction.lag.ms=60000")
    request.addfinalizer(broker.stop)
    sidecar = start("--brokers", broker.address)
    sidecar.deliver(house(), beat(1))
    await_trouble(sidecar, "shardwire.houses", "max.compaction.lag.ms", "cleanup.policy=compact")
    broker.await_records("shardwire.server", 2)
    assert "shardwire.houses" not in broker.topics()


def test_a_backlog_keeps_its_order_in_a_topic_that_is_just_being_made(
    start, start_with_kafka, broker, prefix
):
    """A batch that meets a leader who is not ready can be overtaken by the next, and lost."""
    earlier = start()
    earlier.deliver(*(vendor(n % 50 + 1, t=T + n) for n in range(3000)))
    events = [event for event in journal(earlier) if event["type"] == "vendor.listing"]
    earlier.stop()
    eager = {"kafka.partitions": 12, "kafka.properties.batch.num.messages": 2}
    told = {"log.level": "debug", "kafka.properties.debug": "msg"}
    sidecar = start_with_kafka(settings=eager | told)
    await_delivery(broker, "at-least-once", events, f"{prefix}.vendors")
    assert "MessageSet" in sidecar.log and "Not leader" not in sidecar.log
