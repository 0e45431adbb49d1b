"""A real Kafka node, read by clients that share no code with the sidecar's own."""

import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ConfigResource,
    ConfigResourceType,
    KafkaAdminClient,
    NewPartitions,
    NewTopic,
    ResourcePattern,
    ResourceType,
)

from harness.frames import Json
from harness.program import ROOT
from harness.schemas import validated
from harness.waiting import PATIENCE_SECONDS, wait_for


@dataclass(frozen=True)
class Record:
    partition: int
    timestamp_ms: int
    key: str
    headers: list[str]  # Names and values, in turn.
    value: bytes | None  # None in a tombstone.

    @property
    def event(self) -> Json:
        if self.value is None:
            raise AssertionError(f"the record for {self.key} is a tombstone")
        return validated(json.loads(self.value))


class Broker:
    """Starts at once on a free port, and keeps that port when it is started again."""

    def __init__(
        self, folder: Path, *properties: str, flags: Sequence[str] = (), port: int = 0
    ) -> None:
        self._folder = folder
        self._flags = [*flags, *(word for pair in properties for word in ("--set", pair))]
        self.address = f"127.0.0.1:{port}"
        self.start()

    def _script(self, *arguments: str) -> str:
        command: list[str | Path] = [ROOT / "scripts/kafka", *arguments, "--dir", self._folder]
        return subprocess.check_output(command, text=True).strip()

    def start(self) -> None:
        port = self.address.rsplit(":", 1)[1]
        self.address = self._script("start", "--port", port, *self._flags)

    def stop(self) -> None:
        self._script("stop")

    def _signal(self, number: int) -> None:
        os.kill(int((self._folder / "pid").read_text()), number)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        self.stop()

    def wipe(self) -> None:
        """Makes a stopped node come back as a new, empty cluster."""
        shutil.rmtree(self._folder / "records")

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Connections stay open, and nothing is answered."""
        self._signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(signal.SIGCONT)

    def listener(self, kind: str) -> str:
        """The address of one that `--listener` added."""
        properties = (self._folder / "server.properties").read_text()
        found: list[str] = re.findall(rf",{kind}://([\d.:]+)", properties)
        return found[0]

    def grant(self, user: str, kind: str, prefix: str, *operations: str) -> None:
        """Allows operations on each TOPIC, GROUP or TRANSACTIONAL_ID whose name starts so."""
        names = ResourcePattern(ResourceType[kind], prefix, ACLResourcePatternType.PREFIXED)
        rules = [
            ACL(f"User:{user}", "*", ACLOperation[operation], ACLPermissionType.ALLOW, names)
            for operation in operations
        ]
        with closing(KafkaAdminClient(bootstrap_servers=self.address)) as admin:
            if failed := admin.create_acls(rules)["failed"]:
                raise AssertionError(f"the broker refused {failed}")

    def _kcat(self, *arguments: str) -> bytes:
        command = ["kcat", "-q", "-J", "-b", self.address, *arguments]
        return subprocess.check_output(command, timeout=3 * PATIENCE_SECONDS)

    def topics(self) -> dict[str, int]:
        """Each topic's number of partitions."""
        listing = json.loads(self._kcat("-L"))
        return {topic["topic"]: len(topic["partitions"]) for topic in listing["topics"]}

    def records(self, topic: str) -> list[Record]:
        """All that a read_committed consumer gets, in order within each partition."""
        if not self.topics().get(topic):
            return []
        settings = ["-X", "fetch.wait.max.ms=10", "-X", "isolation.level=read_committed"]
        output = self._kcat("-C", "-e", "-t", topic, *settings)
        return [
            Record(
                partition=row["partition"],
                timestamp_ms=row["ts"],
                key=row["key"],
                headers=row.get("headers", []),
                value=None if row["payload"] is None else row["payload"].encode(),
            )
            for row in map(json.loads, output.splitlines())
        ]

    def await_records(self, topic: str, count: int) -> list[Record]:
        return wait_for(
            lambda: records if len(records := self.records(topic)) >= count else None,
            f"{count} records in {topic}",
            seconds=3 * PATIENCE_SECONDS,
        )

    def create_topic(self, topic: str, partitions: int, settings: dict[str, str]) -> None:
        with closing(KafkaAdminClient(bootstrap_servers=self.address)) as admin:
            admin.create_topics([NewTopic(topic, partitions, 1, topic_configs=settings)])

    def add_partitions(self, topic: str, total: int) -> None:
        with closing(KafkaAdminClient(bootstrap_servers=self.address)) as admin:
            admin.create_partitions({topic: NewPartitions(total)})

    def delete_topic(self, topic: str) -> None:
        with closing(KafkaAdminClient(bootstrap_servers=self.address)) as admin:
            admin.delete_topics([topic])
        wait_for(lambda: topic not in self.topics(), f"{topic} to go")

    def live(self, topic: str) -> dict[tuple[int, str], Json]:
        """What compaction will leave, by partition and key."""
        last = {(record.partition, record.key): record for record in self.records(topic)}
        return {place: record.event for place, record in last.items() if record.value}

    def topic_settings(self, topic: str) -> dict[str, str]:
        with closing(KafkaAdminClient(bootstrap_servers=self.address)) as admin:
            (response,) = admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
        return {name: value for name, value, *_ in response.resources[0][4]}
