"""Times each command and route that users call, on a small world and on a large one."""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlencode

import corpus
from gauges import PATIENCE_SECONDS, Figures, cpu_seconds
from harness import BINARY, ROOT, Broker, Sidecar, wait_for
from harness.frames import Json, lines
from harness.receiver import Receiver
from harness.safes import with_safes
from harness.stream import Stream
from throughput import deliver
from wide_stock import Stock

WORLDS = {"small": 100, "large": 20_000}  # So many vendors, houses and safes, each.
SETTINGS = {"alerts.shard_down.enabled": "false", "notices.gather": "0s"}


def milliseconds(act: Callable[[], object]) -> float:
    started = time.monotonic()
    act()
    return (time.monotonic() - started) * 1000


def command(*arguments: str | Path) -> float:
    line = [BINARY, *arguments]
    return milliseconds(lambda: subprocess.run(line, stdout=subprocess.DEVNULL, check=True))


def numbered(frames: list[Json]) -> corpus.Corpus:
    stamped = (one | {"seq": n + 1, "t": corpus.START_MS + n} for n, one in enumerate(frames))
    return corpus.Corpus(lines(*stamped), len(frames), 0)


def make_world(size: int) -> tuple[corpus.Corpus, corpus.Corpus]:
    """Its vendors and houses, and its safes. About one in three has an alert."""
    stock = Stock(size)
    vendors = [stock.vendor(n) for n in range(size)]
    houses = [corpus.house(n) for n in range(size)]
    states = ("Sound", "Sound", "Worn")
    safes = [
        {
            "kind": "safe.listing",
            "box": f"b{n}",
            "holder": corpus.account(n),
            "state": states[n % 3],
        }
        for n in range(size)
    ]
    return numbered(vendors + houses), numbered(safes)


def read_pages(sidecar: Sidecar, route: str, **query: object) -> None:
    """To the end. It parses little, so that the time is the sidecar's."""
    while True:
        page = sidecar.request(f"{route}?{urlencode(query)}", sidecar.token())
        if page.status != 200:
            raise SystemExit(f"{route} gave {page.status}: {page.body!r}")
        ending = page.body[page.body.rindex(b'"next":') :]
        query["after"] = json.loads(re.findall(rb'null|"[^"]*"', ending)[1])
        if query["after"] is None or b'"more":false' in ending:
            return


def read_stream(sidecar: Sidecar) -> None:
    last = f"id: {sidecar.page(after='now')['next']}\n".encode()
    with closing(Stream(sidecar)) as stream:
        seen = b""
        while last not in seen:
            seen = seen[-len(last) :] + stream.response.read1(1 << 20)


def backlog_is_gone(sidecar: Sidecar) -> bool:
    status = sidecar.get("/v1/status").json()
    return all(not one.get("backlog") for one in (status["kafka"], *status["webhooks"]))


def of_files(folder: Path, world: corpus.Corpus) -> Figures:
    frames, events = folder / "frames.ndjson", folder / "events.ndjson"
    frames.write_bytes(world.data)
    events.write_bytes(subprocess.check_output([BINARY, "replay", frames]))
    yield "`check`", command("check", frames)
    yield "`check --events`", command("check", "--events", events)
    yield "`replay`", command("replay", frames)
    overlay = ROOT / "overlay.toml"
    yield "`compat`, of the built-in overlay", command("compat", overlay, overlay)


def of_routes(sidecar: Sidecar) -> Figures:
    reads: dict[str, Callable[[], object]] = {
        "All of `/v1/events`": lambda: read_pages(sidecar, "/v1/events"),
        "All of `/v1/stream`": lambda: read_stream(sidecar),
        "All of `/v1/vendors`": lambda: read_pages(sidecar, "/v1/vendors"),
        "The same, with `items=false`": lambda: read_pages(sidecar, "/v1/vendors", items="false"),
        "All of `/v1/houses`": lambda: read_pages(sidecar, "/v1/houses"),
        "All of `/v1/notices`": lambda: read_pages(sidecar, "/v1/notices"),
        "All of `/v1/alerts`, by urgency": lambda: read_pages(
            sidecar, "/v1/alerts", order="urgency"
        ),
        "One account's vendors": lambda: read_pages(sidecar, "/v1/vendors", acct=corpus.account(9)),
        "Vendors by name, with `q`": lambda: read_pages(sidecar, "/v1/vendors", q="wares 77"),
        "`/v1/summary`": lambda: sidecar.get("/v1/summary"),
    }
    for name, read in reads.items():
        yield name, milliseconds(read)


def of_a_sidecar(
    folder: Path, broker: Broker, world: corpus.Corpus, safes: corpus.Corpus
) -> Figures:
    def write(name: str, text: str) -> Path:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
        return folder / name

    overlay = with_safes(write)
    kafka = ("--brokers", broker.address, "--topic-prefix", folder.name)
    with ExitStack() as stack:
        receiver = stack.enter_context(closing(Receiver()))

        def start() -> Sidecar:
            settings = SETTINGS | receiver.settings()
            started = Sidecar(folder, *overlay, *kafka, settings=settings, zmq=False)
            stack.callback(started.kill)
            return started

        sidecar = start()
        yield "Taking the frames in", milliseconds(lambda: deliver(sidecar.tcp(), "a", world, 1))
        yield "Taking the safes in", milliseconds(lambda: deliver(sidecar.tcp(), "b", safes, 1))
        wait_for(lambda: not sidecar.get("/v1/status").json()["kafka"]["backlog"], "Kafka", 60)
        yield from of_routes(sidecar)
        sidecar.stop()
        receiver.listen()
        began = time.monotonic()
        sidecar = start()
        yield "Starting", (time.monotonic() - began) * 1000
        wait_for(lambda: backlog_is_gone(sidecar), "the webhook", PATIENCE_SECONDS)
        yield "A webhook's backlog", (time.monotonic() - began) * 1000
        yield "The same, our CPU alone", cpu_seconds(sidecar.process.pid) * 1000
        yield "Its posts (a count)", len(receiver.posts)
        there: tuple[str | Path, ...] = ("--http", sidecar.address("http"))
        there += ("--data-dir", sidecar.data_dir)
        yield "`status`", command("status", *there)
        yield "`store backup`", command("store", "backup", folder / "backup", *there)
        yield "`store export`", command("store", "export", *there)
        yield "`republish`", command("republish", *there, *kafka, *overlay)
        yield "`account erase`", command("account", "erase", corpus.account(9), "--yes", *there)


def measure(scratch: Path, broker: Broker, runs: int) -> Iterator[tuple[str, str, float]]:
    for name, size in WORLDS.items():
        world, safes = make_world(size)
        yield "The frames, in MB", name, len(world.data) / 1e6
        for _ in range(runs):
            with tempfile.TemporaryDirectory(prefix="run", dir=scratch) as path:
                folder = Path(path)
                for figures in (
                    of_files(folder, world),
                    of_a_sidecar(folder, broker, world, safes),
                ):
                    yield from ((figure, name, value) for figure, value in figures)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run commands", description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        # Beside the build, since a temporary folder in memory would make every sync free.
        scratch = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build")
        )
        broker = Broker(Path(scratch) / "kafka")
        stack.callback(broker.stop)
        for figure, world, value in measure(Path(scratch), broker, runs):
            samples[figure][world].append(value)
    print("| Milliseconds | Small | Large |\n|---|---|---|")
    for figure, by_world in samples.items():
        medians = (f"{statistics.median(values):,.0f}" for values in by_world.values())
        print(f"| {figure} | {' | '.join(medians)} |")


if __name__ == "__main__":
    main()
