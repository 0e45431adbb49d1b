"""Measures the delay of acks and of /healthz, quiet and while a client pages through the state.

Half of the entities are vendors and half are houses, sent in a shuffled order, so that the events
of one page lie all over the journal. Exits 1 where a delay is over twice its quiet figure.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from multiprocessing.connection import Connection
from pathlib import Path
from urllib.parse import urlencode

import corpus
from gauges import PATIENCE_SECONDS, cpu_seconds
from harness import ROOT, Broker, Sidecar
from harness.frames import encode
from rig import Rig

TARGET = 2
# Back to back, the quick samples between two stalls would be so many as to hide the stalls.
PAUSE_SECONDS = (0.001, 0.003)
SETTINGS = {"alerts.login_new_address.enabled": "true", "alerts.shard_down.enabled": "false"}
NEXT = re.compile(rb'"next":(null|"[^"]*")')

Delays = Mapping[tuple[str, bool], list[float]]  # By probe, and by whether the pager ran.


class Client:
    """One keep-alive connection."""

    def __init__(self, address: str, token: str | None = None) -> None:
        self._connection = HTTPConnection(address, timeout=PATIENCE_SECONDS)
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def get(self, path: str) -> bytes:
        self._connection.request("GET", path, headers=self._headers)
        response = self._connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise SystemExit(f"{path} gave {response.status}: {body!r}")
        return body

    def pages(self, route: str, **filters: str) -> Iterator[bytes]:
        """Page after page, and then from the start again. It parses nothing but `next`."""
        after = None
        while True:
            query = urlencode(filters | ({"after": after} if after else {}))
            body = self.get(f"{route}?{query}")
            after = json.loads(NEXT.findall(body, body.rindex(b'"next":'))[0])
            yield body


def page_on_demand(address: str, token: str, orders: Connection) -> None:
    """Pages from one order to the next, and answers the second with a count once it is idle."""
    client = Client(address, token)
    routes = cycle(
        (
            client.pages("/v1/houses"),
            client.pages("/v1/vendors"),
            client.pages("/v1/houses", acct=corpus.account(1)),
        )
    )
    while orders.recv():
        orders.send(0)
        pages = 0
        while not orders.poll():
            next(next(routes))
            pages += 1
        orders.recv()
        orders.send(pages)


class Pager:
    """In a process of its own, so that it never holds the probes' interpreter."""

    def __init__(self, sidecar: Sidecar) -> None:
        self._orders, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("spawn").Process(
            target=page_on_demand, args=(sidecar.address("http"), sidecar.token(), theirs)
        )
        self._process.start()
        theirs.close()
        self.pages = 0
        self.seconds = 0.0
        self.cpu_seconds = 0.0

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _order(self) -> None:
        self._orders.send(True)
        self.pages += self._orders.recv()

    @contextmanager
    def running(self) -> Iterator[None]:
        assert self._process.pid
        self._order()
        started, cpu = time.monotonic(), cpu_seconds(self._process.pid)
        yield
        self._order()
        self.seconds += time.monotonic() - started
        self.cpu_seconds += cpu_seconds(self._process.pid) - cpu


class Shard:
    """States its houses and vendors in a shuffled order, again and again."""

    def __init__(self, sidecar: Sidecar, entities: int) -> None:
        dice = random.Random(1)
        world = [
            encode(corpus.house(entity) if entity % 2 else corpus.vendor(entity, dice))
            for entity in dice.sample(range(entities), entities)
        ]
        self._frames = cycle(world)
        self._seq = 0
        self._link = sidecar.tcp()
        self._link.socket.settimeout(PATIENCE_SECONDS)
        self._link.hello()
        with ThreadPoolExecutor() as sender:
            sending = sender.submit(self._link.write, b"".join(self._line() for _ in world))
            self._link.await_ack(self._seq)
            sending.result()

    def _line(self) -> bytes:
        self._seq += 1
        rest = next(self._frames)[1:]
        return b'{"seq":%d,"t":%d,%s\n' % (self._seq, corpus.START_MS + self._seq, rest)

    def send_one(self) -> None:
        self._link.write(self._line())
        self._link.await_ack(self._seq)


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def sample(probe: Callable[[], object], seconds: float) -> Iterator[float]:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(random.uniform(*PAUSE_SECONDS))
        yield milliseconds(probe)


def p99(values: list[float]) -> float:
    """By nearest rank, so that a few samples give their worst."""
    return sorted(values)[len(values) * 99 // 100]


def report(delays: Delays) -> bool:
    """Returns whether every target is met."""
    print("| Delay | Quiet, ms | Paged, ms | Ratio | Target | Samples |\n|---|---|---|---|---|---|")
    ratios = []
    for probe in dict.fromkeys(probe for probe, _ in delays):
        quiet, paged = delays[probe, False], delays[probe, True]
        figures = {
            "median": (statistics.median(quiet), statistics.median(paged)),
            "p99": (p99(quiet), p99(paged)),
        }
        for name, (without, under) in figures.items():
            ratios.append(ratio := under / without)
            print(
                f"| {probe}, {name} | {without:,.2f} | {under:,.2f} | {ratio:,.2f} "
                f"| at most {TARGET}: {'met' if ratio <= TARGET else 'missed'} "
                f"| {len(quiet):,} and {len(paged):,} |"
            )
    return max(ratios) <= TARGET


def start(stack: ExitStack, entities: int, with_broker: bool) -> tuple[Sidecar, Shard]:
    """Returns once the entities are stored, and delivered."""
    # Beside the build, since a temporary folder in memory would make every sync free.
    (ROOT / "build").mkdir(exist_ok=True)
    scratch = tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build")
    folder = Path(stack.enter_context(scratch))
    if not with_broker:
        sidecar = Sidecar(folder, settings=SETTINGS, zmq=False)
        stack.callback(sidecar.stop)
        return sidecar, Shard(sidecar, entities)
    rig = Rig(folder, Broker(folder / "kafka"))
    stack.callback(rig.broker.kill)
    sidecar, prefix = rig.start_sidecar(stack, SETTINGS)
    shard = Shard(sidecar, entities)
    rig.await_count([f"{prefix}.houses", f"{prefix}.vendors"], entities)
    return sidecar, shard


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run readers", description=__doc__)
    parser.add_argument("--entities", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=0.7, help="for each probe in a round")
    parser.add_argument("--no-broker", action="store_true", help="leave Kafka off the cores")
    arguments = parser.parse_args()
    if arguments.entities < 2 or arguments.rounds < 1 or arguments.seconds < 0.01:
        parser.error("--entities must be at least 2, --rounds 1, and --seconds 0.01")

    with ExitStack() as stack:
        sidecar, shard = start(stack, arguments.entities, not arguments.no_broker)
        pager = stack.enter_context(closing(Pager(sidecar)))
        client = Client(sidecar.address("http"), sidecar.token())
        probes = {"Ack": shard.send_one, "/healthz": lambda: client.get("/healthz")}

        pages = client.pages("/v1/vendors")
        items = len(json.loads(next(pages))["items"])
        page_ms = statistics.median(milliseconds(lambda: next(pages)) for _ in range(7))

        delays: Delays = defaultdict(list)
        for number in range(arguments.rounds):
            # Quiet comes first and last in turn, so that a drift in the host's speed cancels.
            for paged in (False, True) if number % 2 == 0 else (True, False):
                with pager.running() if paged else ExitStack():
                    # One after the other: a probe that waits for a page would time the other's.
                    for name, probe in probes.items():
                        delays[name, paged].extend(sample(probe, arguments.seconds))

    print(f"{arguments.entities:,} entities; {arguments.rounds} rounds; {os.cpu_count()} cores\n")
    met = report(delays)
    print(f"\nA default page of {items:,} vendors, with no other load: {page_ms:,.1f} ms.")
    print(
        f"The pager took {pager.pages / pager.seconds:,.1f} pages a second, "
        f"and {pager.cpu_seconds / pager.seconds:.0%} of a core itself."
    )
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
