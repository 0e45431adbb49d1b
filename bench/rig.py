"""The broker and scratch folder that every run shares, and the check of what Kafka was given."""

import re
import subprocess
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from kafka import KafkaConsumer, TopicPartition
from kafka.admin import KafkaAdminClient

from gauges import PATIENCE_SECONDS
from harness import BINARY, Broker, Sidecar, wait_for

FLOOR = BINARY.parent / "bench_floor"
PARTITIONS = 3


@dataclass(frozen=True)
class Rig:
    folder: Path
    broker: Broker

    def new_topic(self) -> str:
        topic = uuid.uuid4().hex[:8]
        self.broker.create_topic(topic, PARTITIONS, {})
        return topic

    def start_sidecar(
        self, stack: ExitStack, extra: Mapping[str, str] | None = None
    ) -> tuple[Sidecar, str]:
        """With every rule on. Returns it and its topic prefix."""
        prefix = uuid.uuid4().hex[:8]
        settings = {
            "kafka.brokers": self.broker.address,
            "kafka.topic_prefix": prefix,
            "alerts.login_new_address.enabled": "true",
            **(extra or {}),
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

    def find(self, topic: str, pattern: bytes) -> Iterator[bytes]:
        """Every match in the topic's messages."""
        command = ["kcat", "-C", "-q", "-e", "-b", self.broker.address, "-t", topic]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as kcat:
            while kcat.stdout and (lines := kcat.stdout.readlines(1 << 24)):
                yield from re.findall(pattern, b"".join(lines))

    def verify(self, topics: Sequence[str], frames: int, times: int = 1) -> None:
        """Each `seq` up to `frames` must be there `times` times. The topics are then deleted."""
        seen = [0] * frames
        for topic in topics:
            for seq in self.find(topic, rb'"seq":(\d+)'):
                seen[int(seq) - 1] += 1
        if seen != [times] * frames:
            raise SystemExit(f"{topics} hold {sum(seen)} frames, not each of {frames} x {times}")
        with closing(KafkaAdminClient(bootstrap_servers=self.broker.address)) as admin:
            admin.delete_topics(list(topics))
