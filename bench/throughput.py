"""CPU and memory from socket to broker, for the sidecar, its peers and the floor.

CPU runs from before the first frame is sent until the broker holds the last. A run counts only if
every frame is then read back from Kafka, once.
"""

import re
import socket
import subprocess
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from kafka import KafkaConsumer, TopicPartition
from kafka.admin import KafkaAdminClient

from corpus import Corpus
from gauges import PATIENCE_SECONDS, cpu_seconds, fine_cpu_seconds, megabytes
from harness import BINARY, ROOT, Broker, Sidecar, TcpLink, wait_for
from harness.frames import encode

FLOOR = BINARY.parent / "bench_floor"
NODE_SERVICE = ROOT / "bench/peers/node-service.mjs"
RSYSLOG = ROOT / "build/rsyslog"
FRAME_TOPICS = ("houses", "vendors", "logins", "rejected")
PARTITIONS = 3

Figures = Iterator[tuple[str, float]]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as held:
        return int(held.getsockname()[1])


def dial(port: int) -> socket.socket | None:
    with suppress(ConnectionRefusedError):
        return socket.create_connection(("127.0.0.1", port))
    return None


@dataclass(frozen=True)
class Rig:
    folder: Path
    broker: Broker

    def new_topic(self) -> str:
        topic = uuid.uuid4().hex[:8]
        self.broker.create_topic(topic, PARTITIONS, {})
        return topic

    def start_sidecar(self, stack: ExitStack) -> tuple[Sidecar, str]:
        """With every rule on. Returns it and its topic prefix."""
        prefix = uuid.uuid4().hex[:8]
        settings = {
            "kafka.brokers": self.broker.address,
            "kafka.topic_prefix": prefix,
            "alerts.login_new_address.enabled": "true",
        }
        sidecar = Sidecar(self.folder / prefix, settings=settings, zmq=False)
        stack.callback(subprocess.check_call, ["rm", "-r", self.folder / prefix])
        stack.callback(sidecar.stop)
        wait_for(lambda: sidecar.request("/readyz").status == 200, "Kafka", PATIENCE_SECONDS)
        return sidecar, prefix

    def await_count(self, topics: Sequence[str], count: int) -> None:
        """Watches the offsets alone, so as to take little CPU from what is measured."""
        partitions = [TopicPartition(topic, n) for topic in topics for n in range(PARTITIONS)]
        with closing(KafkaConsumer(bootstrap_servers=self.broker.address)) as consumer:
            wait_for(
                lambda: sum(consumer.end_offsets(partitions).values()) >= count,
                "the broker to hold every frame",
                PATIENCE_SECONDS,
            )

    def verify(self, topics: Sequence[str], frames: int, times: int = 1) -> None:
        """Each `seq` up to `frames` must be there `times` times. The topics are then deleted."""
        seen = [0] * frames
        for topic in topics:
            command = ["kcat", "-C", "-q", "-e", "-b", self.broker.address, "-t", topic]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as kcat:
                while kcat.stdout and (lines := kcat.stdout.readlines(1 << 24)):
                    for seq in re.findall(rb'"seq":(\d+)', b"".join(lines)):
                        seen[int(seq) - 1] += 1
        if seen != [times] * frames:
            raise SystemExit(f"{topics} hold {sum(seen)} frames, not each of {frames} x {times}")
        with closing(KafkaAdminClient(bootstrap_servers=self.broker.address)) as admin:
            admin.delete_topics(list(topics))


def deliver(link: TcpLink, shard: str, corpus: Corpus, boots: int) -> None:
    link.socket.settimeout(PATIENCE_SECONDS)
    for boot in range(boots):
        link.hello(shard, f"boot{boot}")
        with ThreadPoolExecutor(1) as sender:
            sending = sender.submit(link.write, corpus.data)
            link.await_ack(corpus.frames)
            sending.result()


def sidecar_run(rig: Rig, name: str, corpus: Corpus, shards: int = 1, boots: int = 1) -> Figures:
    """Each of `shards` sends the corpus, `boots` times over."""
    with ExitStack() as stack:
        sidecar, prefix = rig.start_sidecar(stack)
        pid = sidecar.process.pid
        frames = corpus.frames * shards * boots
        before, started = cpu_seconds(pid), time.monotonic()
        with ThreadPoolExecutor(shards) as pool:
            links = {f"shard{n}": sidecar.tcp() for n in range(shards)}
            list(pool.map(lambda shard: deliver(links[shard], shard, corpus, boots), links))
        wait_for(
            lambda: sidecar.get("/v1/status").json()["kafka"]["backlog"] == 0,
            "the broker to hold every event",
            PATIENCE_SECONDS,
        )
        yield f"{name}: CPU a frame, µs", (cpu_seconds(pid) - before) / frames * 1e6
        yield f"{name}: thousand frames a second", frames / (time.monotonic() - started) / 1000
        yield f"{name}: peak memory, MB", megabytes(pid, "VmHWM")
        rejected = sidecar.get("/v1/status").json()["counters"]["framesRejected"]
        if rejected != corpus.invalid * shards * boots:
            raise SystemExit(f"{rejected} frames were rejected, of {corpus.invalid} invalid")
    rig.verify([f"{prefix}.{topic}" for topic in FRAME_TOPICS], corpus.frames, shards * boots)


def idle_run(rig: Rig, seconds: int = 10) -> Figures:
    """A shard is connected, and sends a heartbeat every 5 s."""
    with ExitStack() as stack:
        sidecar, _ = rig.start_sidecar(stack)
        link = sidecar.tcp()
        link.hello()
        time.sleep(2)
        pid = sidecar.process.pid
        before = fine_cpu_seconds(pid)
        for seq in range(1, seconds // 5 + 1):
            link.send(encode({"kind": "server.heartbeat", "seq": seq}))
            time.sleep(5)
        yield "idle: % of a core", (fine_cpu_seconds(pid) - before) / seconds * 100
        yield "idle: memory, MB", megabytes(pid, "VmRSS")


def rsyslog_command(rig: Rig, port: int, topic: str) -> list[str | Path]:
    text = (ROOT / "bench/peers/rsyslog.conf").read_text()
    blanks = {"FOLDER": rig.folder, "BROKERS": rig.broker.address, "TOPIC": topic, "PORT": port}
    for name, value in blanks.items():
        text = text.replace(f"${name}", str(value))
    conf = rig.folder / "rsyslog.conf"
    conf.write_text(text)
    (modules,) = RSYSLOG.glob("usr/lib/*/rsyslog/imtcp.so")
    return [RSYSLOG / "usr/sbin/rsyslogd", "-n", "-iNONE", "-M", modules.parent, "-f", conf]


def peer_run(rig: Rig, name: str, corpus: Corpus) -> Figures:
    port, topic = free_port(), rig.new_topic()
    command: list[str | Path] = [
        "node",
        NODE_SERVICE,
        "serve",
        str(port),
        rig.broker.address,
        topic,
    ]
    with ExitStack() as stack:
        peer = subprocess.Popen(rsyslog_command(rig, port, topic) if name == "rsyslog" else command)
        stack.callback(peer.wait)
        stack.callback(peer.kill)
        link = stack.enter_context(wait_for(lambda: dial(port), name, PATIENCE_SECONDS))
        before, started = cpu_seconds(peer.pid), time.monotonic()
        link.sendall(corpus.data)
        rig.await_count([topic], corpus.frames)
        yield f"{name}: CPU a frame, µs", (cpu_seconds(peer.pid) - before) / corpus.frames * 1e6
        yield (
            f"{name}: thousand frames a second",
            corpus.frames / (time.monotonic() - started) / 1000,
        )
        yield f"{name}: peak memory, MB", megabytes(peer.pid, "VmHWM")
    rig.verify([topic], corpus.frames)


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
    rig.verify([topic], corpus.frames)
