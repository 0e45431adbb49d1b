"""Measures the sidecar beside its peers and the floor, in turns, against a real Kafka broker.

Exits 1 where a target is missed.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from corpus import generate
from gauges import print_table
from harness import ROOT, Broker
from idle import idle_run
from latency import latency_runs
from rig import Rig
from stock import sweep
from throughput import peer_run, sidecar_run, step_runs
from verdicts import STOCKED, plot, verdicts

SHARDS = 50
EXACTLY_ONCE = {"kafka.delivery": "exactly-once"}
RETENTION = {"journal.max_size": "1GiB"}  # So that the long run also drops old events.
PARTS = ("shardwire", "peers", "stocked", "steps", "latency", "idle", "scale", "shard")
INDEX = {"market.enabled": "true"}
PEERS = ("rsyslog", "kafkajs", "node-rdkafka", "same-work")
STOCKED_VENDORS = 30_000


def collect(rig: Rig, arguments: argparse.Namespace) -> dict[str, list[float]]:
    frames, entities, seed = arguments.frames, arguments.entities, arguments.seed
    base = generate(frames, entities, seed)
    print(
        f"{frames:,} frames of {len(base.data) / frames:.0f} bytes on average, "
        f"{entities:,} entities, {base.invalid:,} invalid; {os.cpu_count()} cores",
        flush=True,
    )
    stocked = sweep(STOCKED_VENDORS, seed)
    samples: dict[str, list[float]] = defaultdict(list)
    for turn in range(arguments.runs):
        runs = {
            "shardwire": [
                sidecar_run(rig, "shardwire", base),
                sidecar_run(rig, "exactly once", base, settings=EXACTLY_ONCE),
                sidecar_run(rig, "with the index", base, settings=INDEX),
            ],
            "peers": [peer_run(rig, name, base) for name in PEERS],
            "stocked": [
                sidecar_run(rig, "shardwire" + STOCKED, stocked),
                *(peer_run(rig, name, stocked, STOCKED) for name in PEERS[2:]),
            ],
            "steps": [step_runs(rig, base)],
            "latency": [latency_runs(rig)],
            "idle": [idle_run(rig)],
            "scale": [],
            "shard": [],
        }
        if turn < arguments.scale_runs and "scale" in arguments.only:
            share = generate(frames // SHARDS, entities // SHARDS, seed)
            runs["scale"] = [
                sidecar_run(rig, "ten times the frames", base, boots=10, settings=RETENTION),
                sidecar_run(rig, "ten times the entities", generate(frames, 10 * entities, seed)),
                sidecar_run(rig, f"{SHARDS} shards", share, shards=SHARDS),
            ]
        if turn < arguments.scale_runs and "shard" in arguments.only:
            world, name = sweep(5000, seed), "5,000 stocked vendors"
            runs["shard"] = [
                sidecar_run(rig, name, world),
                sidecar_run(rig, f"{name}, indexed", world, settings=INDEX),
            ]
        for name, value in (
            figure for part in arguments.only for run in runs[part] for figure in run
        ):
            print(f"{name}: {value:.2f}", file=sys.stderr)
            samples[name].append(value)
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run peers", description=__doc__)
    parser.add_argument("--frames", type=int, default=500_000)
    parser.add_argument("--entities", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale-runs", type=int, default=3, help="of `scale` and `shard`")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--out", type=Path, default=ROOT / "build/bench", help="for JSON and plot")
    arguments = parser.parse_args()
    if (
        min(arguments.frames, arguments.entities) < SHARDS
        or min(arguments.runs, arguments.scale_runs) < 1
    ):
        parser.error(f"--frames and --entities are at least {SHARDS}, and the runs at least 1")

    with ExitStack() as stack:
        # Beside the build, since a temporary folder in memory would make every sync free.
        scratch = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build")
        )
        broker = Broker(Path(scratch) / "kafka", "log.segment.delete.delay.ms=0")
        stack.callback(broker.stop)
        samples = collect(Rig(Path(scratch), broker), arguments)

    print("In each run under load, every frame was read back from Kafka once.\n")
    print_table(samples)
    medians = {name: statistics.median(values) for name, values in samples.items()}
    judged = list(verdicts(medians))
    arguments.out.mkdir(parents=True, exist_ok=True)
    if judged:
        print("\n| Measure | Target | Reached | |\n|---|---|---|---|")
        for one in judged:
            outcome = "met" if one.met else "MISSED"
            print(f"| {one.measure} | {one.target} | {one.reached} | {outcome} |")
    if {"shardwire", "peers", "steps"} <= set(arguments.only):
        (arguments.out / "cpu.svg").write_text(plot(medians))
    report = {"samples": samples, "medians": medians, "targets": [asdict(one) for one in judged]}
    (arguments.out / "figures.json").write_text(json.dumps(report, indent=1, ensure_ascii=False))
    print(f"\nAs JSON: {arguments.out / 'figures.json'}")
    sys.exit(any(not one.met for one in judged))


if __name__ == "__main__":
    main()
