"""A broker that is down, dies, freezes or comes back empty. Both modes share each restart."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import Broker, Sidecar
from harness.delivery import MODES, await_delivery, await_ready, await_trouble, journal
from harness.frames import beat, padded

MIB = 1024 * 1024


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    node = Broker(tmp_path_factory.mktemp("outages"))
    yield node
    node.stop()


@pytest.fixture
def start_both(tmp_path, node, prefix):
    started = []

    def start_in(mode):
        flags = "--brokers", node.address, "--topic-prefix", f"{prefix}-{mode}"
        started.append(Sidecar(tmp_path / mode, *flags, settings={"kafka.delivery": mode}))
        return started[-1]

    yield lambda: {mode: start_in(mode) for mode in MODES}
    for sidecar in started:
        sidecar.kill()
        print(sidecar.log)


def beats(count):
    return [beat(number) for number in range(count)]


def heartbeats(sidecar):
    return [event for event in journal(sidecar) if event["type"] == "server.heartbeat"]


def await_caught_up(node, prefix, sidecars, skip=0):
    for mode, sidecar in sidecars.items():
        await_delivery(node, mode, heartbeats(sidecar)[skip:], f"{prefix}-{mode}.server")
        await_ready(sidecar)


def stop_all(sidecars):
    """Sidecar.stop allows each 10 s."""
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(Sidecar.stop, sidecars.values())) == [0, 0]


def own_memory(sidecar):
    status = Path(f"/proc/{sidecar.process.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s+(\d+) kB", status)[1]) * 1024


def pile_up(sidecar, mebibytes):
    for _ in range(mebibytes // 2):
        sidecar.deliver(*32 * [padded(MIB // 16)])


def test_sigterm_with_the_broker_frozen_keeps_the_backlog(node, prefix, start_both):
    sidecars = start_both()
    for sidecar in sidecars.values():
        sidecar.deliver(*beats(10))
    await_caught_up(node, prefix, sidecars)
    # The freeze is to catch a transaction half done.
    for sidecar in sidecars.values():
        sidecar.deliver(beat(0))
    with node.frozen():
        for sidecar in sidecars.values():
            sidecar.deliver(*beats(500))
        stop_all(sidecars)
    sidecars = start_both()
    assert [len(heartbeats(sidecar)) for sidecar in sidecars.values()] == [511, 511]
    await_caught_up(node, prefix, sidecars)


@pytest.mark.timeout(240)
def test_a_broker_that_dies_in_mid_stream_gets_the_backlog_in_order(node, prefix, start_both):
    sidecars = start_both()
    for sidecar in sidecars.values():
        await_ready(sidecar)
    for sidecar in sidecars.values():
        sidecar.deliver(*beats(3000))
    node.kill()
    try:
        for sidecar in sidecars.values():
            await_trouble(sidecar, node.address)
            sidecar.deliver(*beats(1000))
    finally:
        node.start()
    await_caught_up(node, prefix, sidecars)


@pytest.mark.timeout(240)
def test_a_broker_that_comes_back_empty_gets_topics_and_the_backlog(node, prefix, start_both):
    sidecars = start_both()
    for sidecar in sidecars.values():
        sidecar.deliver(*beats(10))
    await_caught_up(node, prefix, sidecars)
    node.kill()
    for sidecar in sidecars.values():
        sidecar.deliver(*beats(1000))
    node.wipe()
    node.start()
    await_caught_up(node, prefix, sidecars, skip=10)
    for mode in sidecars:
        assert node.topic_settings(f"{prefix}-{mode}.houses")["cleanup.policy"] == "compact"


@pytest.mark.parametrize("mode", MODES)
def test_with_the_broker_down_at_start_memory_is_flat_and_sigterm_keeps_the_backlog(
    start, dead_broker, node, prefix, mode
):
    settings = {"kafka.delivery": mode, "kafka.topic_prefix": prefix}
    sidecar = start("--brokers", dead_broker, settings=settings)
    await_trouble(sidecar, dead_broker)
    sidecar.deliver(*beats(100))
    expected = heartbeats(sidecar)
    pile_up(sidecar, 16)
    before = own_memory(sidecar)
    pile_up(sidecar, 48)
    assert own_memory(sidecar) - before < 12 * MIB
    assert sidecar.stop() == 0

    start("--brokers", node.address, settings=settings)
    await_delivery(node, mode, expected, f"{prefix}.server")
