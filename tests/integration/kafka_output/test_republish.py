"""`shardwire republish`, to a real broker."""

import pytest

from harness import shardwire, wait_for
from harness.frames import HOUR, T, house, sweep, vendor, vendor_due

FORGETFUL = {"journal.max_age": "1ms"}


def await_empty(sidecar):
    wait_for(lambda: not sidecar.page()["events"], "an empty journal")


def republish(sidecar, *arguments):
    where = ("--data-dir", sidecar.data_dir, "--http", sidecar.address("http"))
    return shardwire("republish", *where, *arguments)


@pytest.mark.parametrize("running", [True, False], ids=["running", "stopped"])
def test_the_latest_state_outlives_retention_and_no_alert_is_sent(
    start, start_with_kafka, broker, prefix, running
):
    first = start()
    first.deliver(
        house(1, name="old"),
        house(2),
        house(1, name="new", stage="IDOC", ownerAcct="Aldric"),
        {"kind": "house.removed", "t": T, "serial": "0x2"},
        *sweep("vendors", vendor_due(T + HOUR, 3), vendor(4)),
    )
    assert len(first.events(topic="alerts")) == 2
    latest = [first.events(topic="houses")[2], *first.events(topic="vendors")]
    first.stop()
    sidecar = start(settings=FORGETFUL)
    await_empty(sidecar)
    sidecar.stop()

    sidecar = start_with_kafka(settings=FORGETFUL)
    broker.await_records(f"{prefix}.houses", 1)  # New topics are filled with no command.
    broker.await_records(f"{prefix}.vendors", 2)
    if not running:
        sidecar.stop()
    # The second time, the copies that the first made have been dropped too.
    for times in (2, 3):
        result = republish(sidecar, "--brokers", broker.address, "--topic-prefix", prefix)
        assert result.returncode == 0, result.stderr
        assert "3 events" in result.stdout
        records = broker.records(f"{prefix}.houses") + broker.records(f"{prefix}.vendors")
        records.sort(key=lambda record: record.key)
        assert [record.event for record in records] == [e for e in latest for _ in range(times)]
        if running:
            await_empty(sidecar)
    assert broker.records(f"{prefix}.alerts") == []


def test_copies_change_no_state_even_after_a_restart(start_with_kafka, broker, prefix):
    first = start_with_kafka()
    first.deliver(house(stage="IDOC"), *sweep("houses", house(stage="IDOC"))[:-1])
    assert republish(first).returncode == 0
    first.kill()

    second = start_with_kafka()
    second.deliver(house(stage="IDOC"), house(stage="LikeNew"))
    assert [e["type"] for e in second.events(topic="alerts")] == ["alert.raised", "alert.cleared"]


def test_with_no_broker_it_says_so(sidecar):
    running = republish(sidecar)
    sidecar.stop()
    for result in (running, republish(sidecar)):
        assert result.returncode != 0
        assert "brokers" in result.stderr


def test_a_running_sidecar_does_not_pretend_to_publish_elsewhere(start_with_kafka, broker):
    result = republish(start_with_kafka(), "--brokers", broker.address, "--topic-prefix", "other")
    assert result.returncode != 0
    assert "stop it first" in result.stderr


def test_the_route_needs_the_admin_token(sidecar):
    assert sidecar.request("/v1/republish", method="POST").status == 401
    assert sidecar.request("/v1/republish", sidecar.token("read"), "POST").status == 403
