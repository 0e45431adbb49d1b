"""The time from writing a frame to a consumer's reading it, at 1,000 frames a second."""

import random
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import IO

import corpus
from gauges import Figures
from harness.frames import lines
from rig import FLOOR, Rig

RATE = 1000
WARM_UP = 2 * RATE
FRAMES = WARM_UP + 5 * RATE


def arrivals(consumer: IO[bytes]) -> dict[int, float]:
    heard: dict[int, float] = {}
    while len(heard) < FRAMES and (line := consumer.readline()):
        now = time.monotonic()
        heard[int(re.findall(rb'"seq":(\d+)', line)[0])] = now
    return heard


def p99_ms(rig: Rig, topic: str, write: Callable[[bytes], object]) -> float:
    dice = random.Random(1)
    frames = [
        lines(corpus.vendor(2 * n, dice) | {"seq": n + 1, "t": corpus.START_MS + n})
        for n in range(FRAMES)
    ]
    command = ["timeout", "60", "kcat", "-C", "-q", "-u", "-b", rig.broker.address, "-t", topic]
    command += ["-o", "beginning", "-X", "socket.nagle.disable=true", "-X", "fetch.wait.max.ms=100"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as kcat, ThreadPoolExecutor(1) as pool:
        assert kcat.stdout
        hearing = pool.submit(arrivals, kcat.stdout)
        sent, started = [], time.monotonic()
        for n, frame in enumerate(frames):
            time.sleep(max(0, started + n / RATE - time.monotonic()))
            sent.append(time.monotonic())
            write(frame)
        heard = hearing.result()
        kcat.terminate()
    delays = [heard[n + 1] - sent[n] for n in range(WARM_UP, FRAMES)]
    return statistics.quantiles(delays, n=100)[-1] * 1000


def latency_runs(rig: Rig) -> Figures:
    with ExitStack() as stack:
        sidecar, prefix = rig.start_sidecar(stack)
        link = sidecar.tcp()
        link.hello()
        yield "shardwire: p99 to a consumer, ms", p99_ms(rig, f"{prefix}.vendors", link.write)

    topic = rig.new_topic()
    command = [str(FLOOR), "relay", str(rig.folder / "relayed"), rig.broker.address, topic]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as relay:
        assert relay.stdin
        yield "sync and bare produce: p99 to a consumer, ms", p99_ms(rig, topic, relay.stdin.write)
