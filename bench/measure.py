"""Measures the sidecar from socket to broker: CPU a frame, and memory when idle and at its peak.

CPU is the user and system time of all the sidecar's threads, from before the first frame is sent
until the broker holds the last. A run counts only if every frame is then read back from Kafka.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from kafka import KafkaConsumer, TopicPartition

from corpus import Corpus, generate
from harness import Broker, Sidecar, wait_for

TOPICS = ("houses", "vendors", "logins", "rejected")
PARTITIONS = 3
PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Figures:
    cpu_us: float
    frames_a_second: float
    idle_mb: float
    peak_mb: float


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system = fields[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, field: str) -> float:
    (kib,) = re.findall(rf"{field}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(kib) * 1024 / 1e6


def await_delivery(broker: Broker, topics: list[str], count: int) -> None:
    """Watches the offsets alone, so as to take little CPU from what is measured."""
    partitions = [TopicPartition(topic, index) for topic in topics for index in range(PARTITIONS)]
    with closing(KafkaConsumer(bootstrap_servers=broker.address)) as consumer:
        wait_for(
            lambda: sum(consumer.end_offsets(partitions).values()) >= count,
            "the broker to hold every frame",
            PATIENCE_SECONDS,
        )


def verify(broker: Broker, topics: list[str], corpus: Corpus) -> None:
    seen: Counter[int] = Counter()
    rejected = 0
    for topic in topics:
        command = ["kcat", "-C", "-q", "-e", "-b", broker.address, "-t", topic]
        for line in subprocess.check_output(command).splitlines():
            event = json.loads(line)
            if event["type"] == "frame.rejected":
                rejected += 1
                seen[json.loads(event["data"]["raw"])["seq"]] += 1
            else:
                seen[event["data"]["seq"]] += 1
    if seen != Counter(range(1, corpus.frames + 1)) or rejected != corpus.invalid:
        raise SystemExit(
            f"Kafka holds {seen.total()} events for {len(seen)} frames, {rejected} rejected; "
            f"{corpus.frames} frames were sent, {corpus.invalid} invalid"
        )


def measure(folder: Path, broker: Broker, corpus: Corpus) -> Figures:
    prefix = folder.name
    topics = [f"{prefix}.{topic}" for topic in TOPICS]
    with ExitStack() as stack:
        sender = stack.enter_context(ThreadPoolExecutor())
        sidecar = Sidecar(folder, "--brokers", broker.address, "--topic-prefix", prefix, zmq=False)
        stack.callback(sidecar.stop)
        pid = sidecar.process.pid
        link = sidecar.tcp()
        link.socket.settimeout(PATIENCE_SECONDS)
        link.hello()
        broker.await_records(f"{prefix}.server", 1)
        idle_mb = megabytes(pid, "VmRSS")

        cpu_before, started = cpu_seconds(pid), time.monotonic()
        sending = sender.submit(link.write, corpus.data)
        link.await_ack(corpus.frames)
        sending.result()
        await_delivery(broker, topics, corpus.frames)
        figures = Figures(
            cpu_us=(cpu_seconds(pid) - cpu_before) / corpus.frames * 1e6,
            frames_a_second=corpus.frames / (time.monotonic() - started),
            idle_mb=idle_mb,
            peak_mb=megabytes(pid, "VmHWM"),
        )
    verify(broker, topics, corpus)
    return figures


def print_row(name: str, values: list[float], digits: int) -> None:
    cells = (statistics.median(values), min(values), max(values))
    print(f"| {name} | " + " | ".join(f"{cell:,.{digits}f}" for cell in cells) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--frames", type=int, default=500_000)
    parser.add_argument("--entities", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if min(arguments.frames, arguments.entities, arguments.runs) < 1:
        parser.error("--frames, --entities and --runs must be at least 1")

    corpus = generate(arguments.frames, arguments.entities, arguments.seed)
    print(
        f"{corpus.frames:,} frames of {len(corpus.data) / corpus.frames:.0f} bytes on average, "
        f"{arguments.entities:,} entities, {corpus.invalid:,} invalid; {os.cpu_count()} cores",
        flush=True,
    )
    with ExitStack() as stack:
        # Beside the build, since a temporary folder in memory would make every sync free.
        build = Path(__file__).resolve().parents[1] / "build"
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-", dir=build)))
        broker = Broker(scratch / "kafka")
        stack.callback(broker.stop)
        runs = [measure(scratch / f"run{n}", broker, corpus) for n in range(arguments.runs)]

    print(f"Every frame was read back from Kafka once, in each of {len(runs)} runs.\n")
    print("| Figure | Median | Least | Most |\n|---|---|---|---|")
    print_row("CPU a frame, µs", [run.cpu_us for run in runs], 1)
    print_row("Frames a second", [run.frames_a_second for run in runs], 0)
    print_row("Resident when idle, MB", [run.idle_mb for run in runs], 1)
    print_row("Resident at the peak, MB", [run.peak_mb for run in runs], 1)


if __name__ == "__main__":
    main()
