"""kill -9 under load. SHARDWIRE_TEST_KILLS=200 makes a long run of it."""

import os
import random
import time

import pytest

from harness.delivery import MODES, await_delivery, await_ready, consumed, journal
from harness.frames import beat, vendor

KILLS = int(os.environ.get("SHARDWIRE_TEST_KILLS", "8"))
BURST = 20


def burst(after):
    """Frames for two topics and several partitions."""
    seqs = range(after + 1, after + BURST + 1)
    return [beat(seq, seq=seq) if seq % 2 else vendor(seq % 14 + 1, seq=seq) for seq in seqs]


@pytest.mark.timeout(120 + 5 * KILLS)
@pytest.mark.parametrize("mode", MODES)
def test_kills_under_load_lose_no_acked_frame(start_with_kafka, broker, prefix, mode):
    chance = random.Random(KILLS)
    settings = {"kafka.delivery": mode}
    acked = 0
    for kill in range(KILLS):
        sidecar = start_with_kafka(settings=settings, zmq=False)
        # Every other kill falls while it joins the cluster or works off a backlog.
        if kill % 2 == 0:
            await_ready(sidecar)
        link = sidecar.tcp()
        stored = link.hello()["ack"]
        assert stored >= acked
        acked = stored
        kill_at = time.monotonic() + chance.uniform(0.01, 0.2)
        while time.monotonic() < kill_at:
            link.deliver(*burst(acked))
            acked += BURST
            time.sleep(chance.uniform(0, 0.01))
        link.send(*burst(acked))
        time.sleep(chance.uniform(0, 0.003))
        sidecar.kill()

    sidecar = start_with_kafka(settings=settings)
    events = [e for e in journal(sidecar) if e["type"] in ("server.heartbeat", "vendor.listing")]
    assert len(events) >= acked > 0
    assert [event["data"]["seq"] for event in events] == list(range(1, len(events) + 1))
    topics = f"{prefix}.server", f"{prefix}.vendors"
    await_delivery(broker, mode, events, *topics)
    assert sidecar.stop() == 0
    ids = [event["id"] for event in consumed(broker, *topics)]
    repeats = len(ids) - len(set(ids))
    print(f"{mode}: {KILLS} kills, {len(events)} frames, {repeats} repeats")
    assert mode == "at-least-once" or repeats == 0
