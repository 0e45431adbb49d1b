"""A restart with a backlog. SHARDWIRE_TEST_BACKLOG_MB=2000 makes it a large one."""

import os
import shutil
import time

import pytest

from harness.frames import beats, lines, vendor
from harness.memory import is_sanitized, peak_rss_mb

BACKLOG_MB = int(os.environ.get("SHARDWIRE_TEST_BACKLOG_MB", "50"))


@pytest.mark.timeout(180 + BACKLOG_MB)
def test_a_backlog_costs_a_restart_no_time_or_memory(start, dead_broker):
    items = [
        {"serial": hex(n), "name": "iron ingot", "amount": 5, "price": 9} for n in range(1, 40)
    ]
    sweep = lines(*(vendor(serial, items=items) for serial in range(1, 1001)))
    sweeps = BACKLOG_MB * 1_000_000 // len(sweep) + 1
    first = start("--brokers", dead_broker)
    link = first.tcp()
    for _ in range(sweeps):
        link.write(sweep)
    link.finish()
    first.deliver(*beats(1))
    oldest = first.page(limit=1)["events"]
    assert oldest[0]["type"] == "vendor.listing"
    first.kill()

    began = time.monotonic()
    second = start("--brokers", dead_broker)
    link = second.tcp()
    assert link.hello()["ack"] == 1
    link.deliver(*beats(2))
    wait = time.monotonic() - began
    assert second.page(limit=1)["events"] == oldest
    hellos_and_beats = 4
    assert second.page(after="now")["next"].endswith(f"-{sweeps * 1000 + hellos_and_beats}")
    memory = peak_rss_mb(second.process.pid)
    print(f"backlog {BACKLOG_MB} MB: first ack after {wait:.2f} s, peak RSS {memory:.0f} MB")
    if not is_sanitized(second.process.pid):
        assert wait < 3
        assert memory < 100
    assert second.stop() == 0
    shutil.rmtree(second.data_dir)
