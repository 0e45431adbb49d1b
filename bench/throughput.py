"""CPU and memory from socket to broker, for the sidecar, its peers and the floor.

CPU runs from before the first frame is sent until the broker holds the last. A run counts only if
every frame is then read back from Kafka, once.
"""

import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from corpus import Corpus
from gauges import PATIENCE_SECONDS, Figures, cpu_seconds, megabytes, written_bytes
from harness import ROOT, TcpLink, wait_for
from rig import FLOOR, Rig

NODE_SERVICE = ROOT / "bench/peers/node-service.mjs"
RSYSLOG = ROOT / "build/rsyslog"
TOPICS = ("houses", "vendors", "logins", "server", "alerts", "notices", "rejected")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as held:
        return int(held.getsockname()[1])


def dial(port: int) -> socket.socket | None:
    with suppress(ConnectionRefusedError):
        return socket.create_connection(("127.0.0.1", port))
    return None


def deliver(link: TcpLink, shard: str, corpus: Corpus, boots: int) -> None:
    link.socket.settimeout(PATIENCE_SECONDS)
    for boot in range(boots):
        link.hello(shard, f"boot{boot}")
        with ThreadPoolExecutor(1) as sender:
            sending = sender.submit(link.write, corpus.data)
            link.await_ack(corpus.frames)
            sending.result()


def is_at_rest(pid: int) -> bool:
    before = cpu_seconds(pid)
    time.sleep(0.5)
    return cpu_seconds(pid) == before


def sidecar_run(
    rig: Rig,
    name: str,
    corpus: Corpus,
    shards: int = 1,
    boots: int = 1,
    settings: Mapping[str, str] | None = None,
) -> Figures:
    """Each of `shards` sends the corpus, `boots` times over."""
    with ExitStack() as stack:
        sidecar, prefix = rig.start_sidecar(stack, settings)
        pid = sidecar.process.pid
        frames = corpus.frames * shards * boots
        before, written, started = cpu_seconds(pid), written_bytes(pid), time.monotonic()
        with ThreadPoolExecutor(shards) as pool:
            links = {f"shard{n}": sidecar.tcp() for n in range(shards)}
            list(pool.map(lambda shard: deliver(links[shard], shard, corpus, boots), links))
        wait_for(
            lambda: sidecar.get("/v1/status").json()["kafka"]["backlog"] == 0,
            "the broker to hold every event",
            PATIENCE_SECONDS,
        )
        if settings and settings.get("market.enabled") == "true":
            wait_for(lambda: is_at_rest(pid), "the index", PATIENCE_SECONDS)
        yield f"{name}: CPU a frame, µs", (cpu_seconds(pid) - before) / frames * 1e6
        yield f"{name}: thousand frames a second", frames / (time.monotonic() - started) / 1000
        yield f"{name}: peak memory, MB", megabytes(pid, "VmHWM")
        yield f"{name}: MB to disk", (written_bytes(pid) - written) / 1e6
        rejected = sidecar.get("/v1/status").json()["counters"]["framesRejected"]
        if rejected != corpus.invalid * shards * boots:
            raise SystemExit(f"{rejected} frames were rejected, of {corpus.invalid} invalid")
    raised = list(rig.find(f"{prefix}.alerts", rb'"kind":"alert.raised".*?"rule":"([a-z-]+)"'))
    yield f"{name}: alerts raised", len(raised)
    yield f"{name}: rules that raised one", len(set(raised))
    topics = [f"{prefix}.{topic}" for topic in TOPICS]
    yield f"{name}: MB from the shard", len(corpus.data) * shards * boots / 1e6
    if corpus.frames * boots < 100_000 and shards == 1:
        yield f"{name}: MB to Kafka", rig.stored_bytes(topics) / 1e6
    rig.verify_events(topics, corpus.frames, shards * boots)


def rsyslog_command(rig: Rig, port: int, topic: str) -> list[str | Path]:
    text = (ROOT / "bench/peers/rsyslog.conf").read_text()
    blanks = {"FOLDER": rig.folder, "BROKERS": rig.broker.address, "TOPIC": topic, "PORT": port}
    for name, value in blanks.items():
        text = text.replace(f"${name}", str(value))
    conf = rig.folder / "rsyslog.conf"
    conf.write_text(text)
    (modules,) = RSYSLOG.glob("usr/lib/*/rsyslog/imtcp.so")
    return [RSYSLOG / "usr/sbin/rsyslogd", "-n", "-iNONE", "-M", modules.parent, "-f", conf]


def peer_run(rig: Rig, peer: str, corpus: Corpus, load: str = "") -> Figures:
    port, topic, name = free_port(), rig.new_topic(), peer + load
    node: list[str | Path] = ["node", NODE_SERVICE, peer, str(port), rig.broker.address, topic]
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=rig.folder))
        command = rsyslog_command(rig, port, topic) if peer == "rsyslog" else node
        process = subprocess.Popen([*command, f"{folder}/db"] if peer == "same-work" else command)
        stack.callback(process.wait)
        stack.callback(process.kill)
        link = stack.enter_context(wait_for(lambda: dial(port), name, PATIENCE_SECONDS))
        before, started = cpu_seconds(process.pid), time.monotonic()
        link.sendall(corpus.data)
        rig.await_count([topic], corpus.frames)
        yield f"{name}: CPU a frame, µs", (cpu_seconds(process.pid) - before) / corpus.frames * 1e6
        yield (
            f"{name}: thousand frames a second",
            corpus.frames / (time.monotonic() - started) / 1000,
        )
        yield f"{name}: peak memory, MB", megabytes(process.pid, "VmHWM")
    rejected = len(list(rig.find(topic, rb'{"rejected":')))
    if peer != "rsyslog" and rejected != corpus.invalid:
        raise SystemExit(f"{name} rejected {rejected} frames, of {corpus.invalid} invalid")
    rig.verify_frames(topic, corpus.frames)


def step_runs(rig: Rig, corpus: Corpus) -> Figures:
    """Each step alone, on a corpus that is in memory already."""
    file, topic = rig.folder / "corpus.ndjson", rig.new_topic()
    file.write_bytes(corpus.data)
    steps: dict[str, list[str | Path]] = {
        "simdjson parse": [FLOOR, "parse", file],
        "shardwire parse and validate": [FLOOR, "validate", file],
        "Ajv parse and validate": ["node", NODE_SERVICE, "validate", file],
        "raw synced append": [FLOOR, "append", file, rig.folder / "appended"],
        "bare produce": [FLOOR, "produce", file, rig.broker.address, topic],
    }
    for name, command in steps.items():
        *invalid, cpu = subprocess.check_output(command).split()
        if invalid and int(invalid[0]) != corpus.invalid:
            raise SystemExit(f"{name} found {int(invalid[0])} invalid, not {corpus.invalid}")
        yield f"{name}: CPU a frame, µs", float(cpu)
    rig.verify_frames(topic, corpus.frames)
