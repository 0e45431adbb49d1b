"""How long the emitter holds the game thread in a large world: scripts/test-shard --measure."""

import json
import os
import time
from contextlib import closing
from pathlib import Path

import pytest
from rig.shard import Shard
from test_items import write_cliloc

from harness import wait_for

PLAYERS = 5000
ITEMS_EACH = 25
FULL_VENDORS = 100  # Of the players' vendors, these hold as many magic weapons as a vendor can.
MOST_ITEMS = 125
SWEEPS = 2
BOATS = 5000
IDLE_HEARTBEATS = 15


def sweep(shard, **counts):
    """Reads the relay and not the events, so that this process takes little of the machine."""
    start = len(shard.relay.lines)
    shard.call("SweepNow")
    ends = wait_for(lambda: found(shard, start, b'"sweep.end"', 3), "the sweeps", 400)
    assert {end["of"]: end["count"] for end in map(json.loads, ends) if end["count"]} == counts


def found(shard, start, kind, count):
    lines = [line for line in shard.relay.lines[start:] if kind in line[:40]]
    return lines if len(lines) >= count else None


def stolen_seconds():
    """What a virtual machine's host has taken from its cores. It lengthens the slices it hits."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def report(shard, phase):
    p50, p99, longest = (float(shard.call("SlicePercentile", p)) for p in (50, 99, 100))
    print(
        f"\n{phase}: {shard.call('SliceCount')} slices, median {p50:.2f} ms, p99 {p99:.2f} ms,"
        f" longest {longest:.2f} ms; load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"
    )
    shard.call("ResetSlices")
    return p99


@pytest.mark.timeout(900)
def test_slices_are_short_in_a_large_world(tmp_path):
    with closing(Shard(tmp_path, "EJ")) as shard:
        write_cliloc(shard)
        shard.boot()
        shard.call("Populate", FULL_VENDORS, 0)
        shard.call("ArmVendors", MOST_ITEMS)
        shard.call("Populate", PLAYERS - FULL_VENDORS, ITEMS_EACH)
        shard.call("ResetSlices")
        started = time.monotonic()
        sweep(shard, houses=PLAYERS, vendors=PLAYERS)
        first = report(shard, f"the first sweep, of new items ({time.monotonic() - started:.0f} s)")

        stolen = stolen_seconds()
        started, collections = time.monotonic(), int(shard.call("Collections"))
        for _ in range(SWEEPS):
            sweep(shard, houses=PLAYERS, vendors=PLAYERS)
        seconds = time.monotonic() - started
        collections = int(shard.call("Collections")) - collections
        whole = report(shard, f"{SWEEPS} whole sweeps ({seconds:.0f} s, {collections} collections)")

        start = len(shard.relay.lines)
        wait_for(lambda: found(shard, start, b"heartbeat", IDLE_HEARTBEATS), "heartbeats", 60)
        idle = report(shard, "polls of an idle world")
        print(
            f"\nthe host took {stolen_seconds() - stolen:.1f} s of the cores after the first sweep"
        )
        assert max(first, whole, idle) <= 2


@pytest.mark.timeout(600)
def test_slices_are_short_with_many_boats(tmp_path):
    with closing(Shard(tmp_path, "EJ")) as shard:
        shard.boot()
        shard.call("Fleet", BOATS)
        sweep(shard, boats=BOATS)
        shard.call("ResetSlices")
        started = time.monotonic()
        for _ in range(SWEEPS):
            sweep(shard, boats=BOATS)
        whole = report(shard, f"{SWEEPS} sweeps of boats ({time.monotonic() - started:.0f} s)")

        start = len(shard.relay.lines)
        wait_for(lambda: found(shard, start, b"heartbeat", IDLE_HEARTBEATS), "heartbeats", 60)
        idle = report(shard, f"polls of idle boats, one a second for {IDLE_HEARTBEATS} s")
        assert max(whole, idle) <= 2
