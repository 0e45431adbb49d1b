"""A new consumer of the compacted topics ends with the state, and nobody runs a command."""

import random
import shutil
from contextlib import suppress

import pytest
from kafka.errors import TopicAlreadyExistsError

from harness import Sidecar, wait_for
from harness.delivery import MODES, SECONDS_TO_RECOVER, await_ready
from harness.frames import HOUR, T, beat, house, vendor, vendor_due

OVERLAY = """inherit = true
topics.guilds.compacted = true
kinds."guild.seat" = { schema = "any.json", topic = "guilds", key = "guild" }
"""
ROUTES = {topic: f"/v1/state/{topic}" for topic in ("houses", "vendors", "guilds")}
ROUTES["notices"] = "/v1/notices"


@pytest.fixture
def begin(start, broker, prefix, write):
    write("any.json", "{}")
    flags = "--overlay", write("overlay.toml", OVERLAY), "--topic-prefix", prefix

    def start_sidecar(kafka=True, **settings):
        brokers = ["--brokers", broker.address] if kafka else []
        return start(*flags, *brokers, settings={"notices.gather": "0s"} | settings)

    return start_sidecar


@pytest.fixture
def await_equal(broker, prefix):
    dice = random.Random(7)

    def consumed(topic):
        order = [dice.random() for _ in range(20)]
        records = sorted(broker.records(f"{prefix}.{topic}"), key=lambda one: order[one.partition])
        assert len({(one.key, one.partition) for one in records}) == len(
            {one.key for one in records}
        )
        last = {record.key: record for record in records}
        return sorted((one.event for one in last.values() if one.value), key=lambda one: one["id"])

    def await_topics(sidecar):
        for topic, route in ROUTES.items():

            def is_equal(topic=topic, route=route):
                items = sidecar.get(route, limit=1000).json()["items"]
                return consumed(topic) == sorted(items, key=lambda one: one["id"])

            wait_for(is_equal, f"{topic} to equal the state", SECONDS_TO_RECOVER)

    return await_topics


def world(serials, **fields):
    for serial in serials:
        owner = {"ownerAcct": f"player{serial % 12}"} | fields
        yield house(serial, stage="IDOC", **owner)
        yield vendor_due(T + HOUR, serial, house={"ownerAcct": f"player{serial % 5}"}, **owner)
        yield {"kind": "guild.seat", "t": T, "guild": f"g{serial}", "rival": "player3"} | owner


def succeeds(sidecar, *words):
    result = sidecar.command(*words)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("mode", MODES)
def test_through_partitions_erasures_forgetting_and_a_restore(
    begin, broker, prefix, await_equal, tmp_path, mode
):
    first = begin(**{"kafka.delivery": mode})
    first.deliver(*world(range(1, 31)))
    first.deliver(*world(range(1, 4)), shard="trial")
    await_equal(first)
    succeeds(first, "store", "backup", tmp_path / "backup")
    for topic in ROUTES:
        broker.add_partitions(f"{prefix}.{topic}", 6)
    first.kill()

    second = begin(**{"kafka.delivery": mode})
    second.deliver(*world(range(20, 41), name="new"), {"kind": "house.removed", "serial": "0x2"})
    second.deliver(*world(range(1, 4)), shard="later")
    succeeds(second, "account", "erase", "player3", "--yes")
    succeeds(second, "shard", "forget", "trial", "--yes")
    await_equal(second)
    examined = second.command("doctor", "--brokers", broker.address, "--topic-prefix", prefix)
    assert "houses keeps its keys in 3 of its 6 partitions; to use all, stop" in examined.stdout
    second.stop()

    succeeds(second, "store", "restore", tmp_path / "backup", "--yes")
    await_equal(begin(**{"kafka.delivery": mode}))


def test_a_record_that_loses_a_field_is_a_new_event(begin, broker, prefix, await_equal):
    sidecar = begin()
    sidecar.deliver(vendor(ownerAcct="Tenant", house={"ownerAcct": "Landlord", "stage": "LikeNew"}))
    await_equal(sidecar)
    succeeds(sidecar, "account", "erase", "landlord", "--yes")
    succeeds(sidecar, "republish")
    old, new, again = (record.event for record in broker.records(f"{prefix}.vendors"))
    assert new["id"] != old["id"]
    assert new["data"] == old["data"] | {"house": {"stage": "LikeNew"}}
    assert again == new


def test_an_erased_event_with_no_key_gets_a_tombstone(begin, broker, prefix):
    sidecar = begin()
    sidecar.deliver({"kind": "guild.seat", "t": T, "ownerAcct": "Brina"})
    broker.await_records(f"{prefix}.guilds", 1)
    succeeds(sidecar, "account", "erase", "brina", "--yes")
    wait_for(lambda: not broker.live(f"{prefix}.guilds"), "the tombstone")


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_topic_that_is_made_again_is_filled_and_uses_all_its_partitions(
    begin, broker, prefix, await_equal, by_hand
):
    first = begin()
    first.deliver(*world(range(1, 41)))
    await_equal(first)
    first.stop()
    broker.delete_topic(f"{prefix}.houses")
    if by_hand:
        broker.create_topic(f"{prefix}.houses", 5, {"cleanup.policy": "compact"})
    await_equal(begin(**{"kafka.partitions": 5}))
    assert {record.partition for record in broker.records(f"{prefix}.houses")} == set(range(5))
    assert len(broker.records(f"{prefix}.vendors")) == 40


def test_a_topic_that_is_made_again_under_the_running_sidecar_is_filled(
    begin, broker, prefix, await_equal
):
    sidecar = begin()
    sidecar.deliver(*world(range(1, 21)))
    await_equal(sidecar)
    broker.delete_topic(f"{prefix}.houses")
    with suppress(TopicAlreadyExistsError):
        broker.create_topic(f"{prefix}.houses", 3, {"cleanup.policy": "compact"})
    sidecar.deliver(house(51))
    await_equal(sidecar)


def test_an_older_copy_of_the_folder_is_found_out(begin, await_equal, tmp_path):
    first = begin()
    first.deliver(*world(range(1, 6)))
    await_equal(first)
    first.stop()
    shutil.copytree(first.data_dir, tmp_path / "snapshot")
    second = begin()
    second.deliver(*world(range(4, 9), name="new"), {"kind": "house.removed", "serial": "0x2"})
    await_equal(second)
    second.stop()
    shutil.rmtree(first.data_dir)
    shutil.copytree(tmp_path / "snapshot", first.data_dir)
    await_equal(begin())


def test_what_retention_dropped_while_kafka_was_off_is_made_good(begin, await_equal):
    first = begin()
    first.deliver(*world(range(1, 6)))
    await_equal(first)
    first.stop()
    second = begin(kafka=False, **{"journal.max_age": "1ms"})
    second.deliver(*world([9]), {"kind": "house.removed", "serial": "0x2"}, beat(1))
    wait_for(lambda: not second.page()["events"], "an empty journal")
    second.stop()
    await_equal(begin())


def test_a_new_data_folder_keeps_the_keys_in_place_and_prunes_on_request(
    begin, broker, prefix, await_equal
):
    first = begin()
    first.deliver(*world(range(1, 21)))
    await_equal(first)
    first.stop()
    shutil.rmtree(first.data_dir)
    broker.add_partitions(f"{prefix}.houses", 7)
    second = begin()
    await_ready(second)
    second.deliver(*world(range(1, 19)))
    assert "tombstones" in succeeds(second, "republish", "--prune")
    await_equal(second)


def test_the_keys_of_another_sidecar_are_spared(begin, broker, prefix, tmp_path, request):
    other = Sidecar(tmp_path / "other", "--brokers", broker.address, "--topic-prefix", prefix)
    request.addfinalizer(other.kill)
    other.deliver(house(), shard="elsewhere")
    broker.await_records(f"{prefix}.houses", 1)
    assert "0 tombstones" in succeeds(begin(), "republish", "--prune")
