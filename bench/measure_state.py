"""Measures what the state costs: memory, time to ready after a kill, and CPU a frame.

No broker runs, and the search index is off. Half of the entities are vendors, each with a timer,
and half are houses.
"""

import argparse
import os
import random
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import corpus
from corpus import DAY_MS, START_MS, Frame
from gauges import PATIENCE_SECONDS, Figures, cpu_seconds, megabytes, print_table
from harness import ROOT, Sidecar
from harness.frames import encode

SETTINGS = {
    "alerts.login_new_address.enabled": "true",
    "alerts.shard_down.enabled": "false",
    "market.enabled": "false",
}
BATCH = 5000
HOUR_MS = DAY_MS // 24
HEARTBEAT = encode({"kind": "server.heartbeat"})


class Shard:
    """A sidecar, and a reliable link to it on which the clock gains `tick` ms a frame."""

    def __init__(self, folder: Path, tick: float = 1) -> None:
        started = time.monotonic()
        self.sidecar = Sidecar(folder, settings=SETTINGS, zmq=False)
        self.link = self.sidecar.tcp()
        self.link.socket.settimeout(PATIENCE_SECONDS)
        self.seq: int = self.link.hello()["ack"]
        self.ready_seconds = time.monotonic() - started
        self.pid = self.sidecar.process.pid
        self.tick = tick
        self.start_ms = START_MS

    def close(self) -> None:
        self.sidecar.kill()

    def send(self, frames: Iterable[bytes]) -> None:
        lines = [
            b'{"seq":%d,"t":%d,%s\n' % (seq, self.start_ms + int(seq * self.tick), frame[1:])
            for seq, frame in enumerate(frames, self.seq + 1)
        ]
        self.seq += len(lines)
        with ThreadPoolExecutor() as sender:
            sending = sender.submit(self.link.write, b"".join(lines))
            self.link.await_ack(self.seq)
            sending.result()

    def sweep(self, world: list[bytes]) -> None:
        for of, listed in (("vendors", world[0::2]), ("houses", world[1::2])):
            end = encode({"kind": "sweep.end", "of": of, "count": len(listed)})
            self.send([encode({"kind": "sweep.begin", "of": of}), *listed, end])

    def while_another_shard_waits(self, frames: list[bytes]) -> float:
        """Sends them, and gives the longest that another shard waited for an ack, in ms."""
        other = self.sidecar.tcp()
        seq, longest = other.hello(shard="other")["ack"], 0.0
        with ThreadPoolExecutor() as sender:
            # The last ack comes only when all that the frames set off is done.
            sending = sender.submit(self.send, [*frames, HEARTBEAT])
            while not sending.done():
                seq, started = seq + 1, time.monotonic()
                other.write(b'{"seq":%d,%s\n' % (seq, HEARTBEAT[1:]))
                other.await_ack(seq)
                longest = max(longest, time.monotonic() - started)
            sending.result()
        return longest * 1000

    def expect(self, topic: str, kind: str, expected: int) -> None:
        count, page = 0, {"more": True}
        while page["more"]:
            after = {"after": page["next"]} if "next" in page else {}
            response = self.sidecar.get("/v1/events", topic=topic, limit=10_000, **after)
            count += response.body.count(b'"type":"%s"' % kind.encode())
            page = response.json()
        if count != expected:
            raise SystemExit(f"there are {count} events {kind}, not {expected}")

    def query(self, sql: str) -> int:
        journal = self.sidecar.data_dir / "journal.db"
        with closing(sqlite3.connect(f"file:{journal}?mode=ro", uri=True)) as database:
            return int(database.execute(sql).fetchone()[0])

    def checkpoint(self) -> int:
        """The position of the last whole checkpoint."""
        return self.query("SELECT total(position) FROM positions WHERE name = 'checkpoint'")


def make_world(entities: int, alerting: bool) -> list[bytes]:
    dice = random.Random(1)

    def frame(entity: int) -> Frame:
        if entity % 2:
            return corpus.house(entity) | {"stage": "IDOC" if alerting else "Fairly"}
        fees = {
            "funds": 60 * (2 if alerting else 10 + entity % 30),
            "chargePerPeriod": 60,
            "payIntervalSec": 86_400,
            "nextPayAt": corpus.instant(START_MS + entity * 1777 % (DAY_MS // 2)),
        }
        return corpus.vendor(entity, dice) | {"fees": fees}

    return [encode(frame(entity)) for entity in range(entities)]


def measure_cpu(folder: Path, world: list[bytes], frames: int) -> Figures:
    with closing(Shard(folder)) as shard:
        shard.sweep(world)
        before = cpu_seconds(shard.pid)
        shard.send(islice(cycle(world), frames))
        spent = cpu_seconds(shard.pid) - before
        yield f"CPU a frame with {len(world):,}, µs", spent / frames * 1e6
        yield f"Peak with {len(world):,}, MB", megabytes(shard.pid, "VmHWM")


def measure_restart(folder: Path, world: list[bytes]) -> Figures:
    """Finds how many batches lie between two checkpoints, and kills one batch short of a third."""
    frames = cycle(world)
    with closing(Shard(folder)) as shard:
        shard.sweep(world)
        shard.start_ms += HOUR_MS
        yield "Another shard's ack as notices fall due, ms", shard.while_another_shard_waits([])

        def send_to_checkpoint() -> int:
            last, batches = shard.checkpoint(), 0
            while shard.checkpoint() == last:
                shard.send(islice(frames, BATCH))
                batches += 1
            return batches

        send_to_checkpoint()
        send_to_checkpoint()  # The first may have begun before the state was whole.
        batches = send_to_checkpoint()
        if not shard.sidecar.get("/v1/notices", limit=1).json()["items"]:
            raise SystemExit("no notice was released")
        last = shard.checkpoint()
        shard.send(islice(frames, BATCH * max(0, batches - 3)))
        yield "Peak with every one alerting, MB", megabytes(shard.pid, "VmHWM")
        shard.close()
        if shard.checkpoint() != last:
            raise SystemExit("a checkpoint came before the kill, so the tail is not the longest")
        yield "Tail at the kill, events", shard.query("SELECT max(last) FROM batches") - last
    with closing(Shard(folder)) as shard:
        shard.start_ms += HOUR_MS
        yield "Ready after the kill, s", shard.ready_seconds
        yield "CPU until ready, s", cpu_seconds(shard.pid)
        yield "Peak in that restart, MB", megabytes(shard.pid, "VmHWM")
        shard.sweep(world)
        empty = [
            encode({"kind": f"sweep.{at}", "of": "houses", "count": 0}) for at in ("begin", "end")
        ]
        yield "Another shard's ack in an empty sweep, ms", shard.while_another_shard_waits(empty)
        yield "Peak after that sweep, MB", megabytes(shard.pid, "VmHWM")
        shard.expect("alerts", "alert.raised", len(world))
        shard.expect("alerts", "alert.cleared", len(world) // 2)


def measure_names(folder: Path, names: int) -> Figures:
    """Each name has the 64 bytes that are the most to be tracked. No count has time to expire."""
    start = b'{"kind":"account.login.%s","acct":"%064d","ip":"2001:db8::%x"%s}'
    steps = (
        (b"attempt", b',"via":"game"'),
        (b"result", b',"accepted":false,"reason":"BadPass"'),
        (b"result", b',"accepted":true'),
    )
    with closing(Shard(folder, tick=0.01)) as shard:
        for first in range(0, names, BATCH):
            # An address of its own for each step, so that no result settles the attempt.
            shard.send(
                start % (kind, name, address, rest)
                for name in range(first, min(names, first + BATCH))
                for address, (kind, rest) in enumerate(steps, 1)
            )
        yield f"Peak under {names:,} invented names, MB", megabytes(shard.pid, "VmHWM")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run state", description=__doc__)
    parser.add_argument("--entities", type=int, default=100_000)
    parser.add_argument("--frames", type=int, default=500_000)
    parser.add_argument("--names", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if min(arguments.entities // 10, arguments.frames, arguments.names, arguments.runs) < 1:
        parser.error("--entities must be at least 10, and the others at least 1")

    quiet, alerting = (make_world(arguments.entities, alerts) for alerts in (False, True))
    rows: dict[str, list[float]] = defaultdict(list)
    for _ in range(arguments.runs):
        # Beside the build, since a temporary folder in memory would make every sync free.
        with tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build") as scratch:
            for figures in (
                measure_cpu(Path(scratch, "tenth"), quiet[: len(quiet) // 10], arguments.frames),
                measure_cpu(Path(scratch, "whole"), quiet, arguments.frames),
                measure_restart(Path(scratch, "restart"), alerting),
                measure_names(Path(scratch, "names"), arguments.names),
            ):
                for name, value in figures:
                    rows[name].append(value)

    print(f"{arguments.runs} runs; {os.cpu_count()} cores\n")
    print_table(rows)


if __name__ == "__main__":
    main()
