"""Measures the market's index, at one size and at ten times that. Exits 1 where a target is missed.

No broker runs. Every item has the word "weight", so the commonest word matches them all.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

from gauges import PATIENCE_SECONDS, fine_cpu_seconds, megabytes
from harness import Sidecar
from harness.frames import encode
from measure_readers import Client
from stock import ITEMS_A_VENDOR
from wide_stock import Stock

Figures = dict[str, float]

CPU = "CPU of a first sweep, with the index over without"
SEARCH = "The slowest kind of search at the 99th percentile, ms"
MEMORY = "Memory that the index adds, MB"
KILL = "Searchable after a kill, s"
TARGETS = {CPU: 2, SEARCH: 5, MEMORY: 20, KILL: 1}


def questions(stock: Stock, count: int) -> dict[str, list[str]]:
    """Most differ from each other, so most are asked for the first time."""
    dice = random.Random(2)
    floors = [f"minPrice={dice.randrange(900_000)}" for _ in range(count)]
    wares, powers = (
        [quote(one) for one in pool.draw(count)] for pool in (stock.wares, stock.powers)
    )
    return {
        "no word": floors,
        "a word in every item": [f"q=weight&{floor}" for floor in floors],
        "one letter": [f"q={dice.choice('bcdfghklmnprstvw')}&{floor}" for floor in floors],
        "an item's name": [f"q={ware}&sort=unitPrice" for ware in wares],
        "words and a map": [f"q=val+{power}&map=Felucca&sort=-price" for power in powers],
        "two numbers": [f"min={power}:30&max=weight+stones:9" for power in powers],
        "a number in every item": [f"min=weight+stones:2&{floor}" for floor in floors],
    }


def await_total(sidecar: Sidecar, total: int) -> None:
    end = time.monotonic() + PATIENCE_SECONDS
    while sidecar.get("/v1/public/market", limit=1).json().get("total") != total:
        if time.monotonic() > end:
            raise SystemExit("the index never became whole")
        time.sleep(0.05)


def sweep(sidecar: Sidecar, text: bytes, count: int) -> None:
    link = sidecar.tcp()
    link.socket.settimeout(PATIENCE_SECONDS)
    link.hello()
    with ThreadPoolExecutor() as sender:
        sending = sender.submit(link.write, text)
        link.await_ack(count)
        sending.result()


def run(folder: Path, text: bytes, vendors: int, asked: dict[str, list[str]]) -> Figures:
    bare = Sidecar(folder / "bare", settings={"market.enabled": "false"}, zmq=False)
    try:
        sweep(bare, text, vendors)
        cpu, memory = fine_cpu_seconds(bare.process.pid), megabytes(bare.process.pid, "VmRSS")
    finally:
        bare.kill()

    sidecar = Sidecar(folder / "indexed", zmq=False)
    try:
        sweep(sidecar, text, vendors)
        await_total(sidecar, vendors * ITEMS_A_VENDOR)
        figures = {"CPU with no index, s": cpu, "CPU, s": fine_cpu_seconds(sidecar.process.pid)}
        figures[CPU] = figures["CPU, s"] / cpu
        figures[MEMORY] = megabytes(sidecar.process.pid, "VmRSS") - memory
        client = Client(sidecar.address("http"), sidecar.token())
        for title, queries in asked.items():
            delays, found = [], 0
            for query in queries:
                began = time.perf_counter()
                body = client.get(f"/v1/public/market?{query}")
                delays.append(1000 * (time.perf_counter() - began))
                found += len(json.loads(body)["items"])
            if found < 20 * len(queries):
                raise SystemExit(f"{title}: the pages are nearly empty")
            figures[f"  {title}"] = statistics.quantiles(delays, n=100, method="inclusive")[98]
        figures[SEARCH] = max(figures[f"  {title}"] for title in asked)
    finally:
        sidecar.kill()

    began = time.perf_counter()
    sidecar = Sidecar(folder / "indexed", zmq=False)
    try:
        await_total(sidecar, vendors * ITEMS_A_VENDOR)
        return figures | {KILL: time.perf_counter() - began}
    finally:
        sidecar.kill()


def measure(vendors: int, searches: int, runs: int) -> Figures:
    stock = Stock(seed=1)
    text = b"".join(encode(stock.vendor(n) | {"seq": n}) + b"\n" for n in range(1, vendors + 1))
    asked, results = questions(stock, searches), []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as name:
            results.append(run(Path(name), text, vendors, asked))
    return {title: statistics.median(one[title] for one in results) for title in results[0]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vendors", type=int, default=5000)
    parser.add_argument("--searches", type=int, default=200, help="of each kind")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--times", type=int, default=10, help="how much larger the second size is")
    arguments = parser.parse_args()

    small, large = (
        measure(arguments.vendors * n, arguments.searches, arguments.runs)
        for n in (1, arguments.times)
    )
    missed = False
    for title, figure in small.items():
        ratio = large[title] / figure
        misses = title in TARGETS and (figure > TARGETS[title] or ratio > 10)
        missed |= misses
        verdict = "  MISSED" if misses else ""
        print(f"{title:56}{figure:8.2f}{large[title]:8.2f}{ratio:6.1f} times{verdict}")
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
