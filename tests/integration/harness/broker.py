"""A real Kafka node, read by clients that share no code with the sidecar's own."""

import json
import subprocess
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from kafka.admin import ConfigResource, ConfigResourceType, KafkaAdminClient, NewTopic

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

    def __init__(self, folder: Path, *properties: str) -> None:
        self._folder = folder
        self._properties = [word for pair in properties for word in ("--set", pair)]
        self.address = "127.0.0.1:0"
        self.start()

    def _script(self, *arguments: str) -> str:
        command: list[str | Path] = [ROOT / "scripts/kafka", *arguments, "--dir", self._folder]
        return subprocess.check_output(command, text=True).strip()

    def start(self) -> None:
        port = self.address.rsplit(":", 1)[1]
        self.address = self._script("start", "--port", port, *self._properties)

    def stop(self) -> None:
        self._script("stop")

    def _kcat(self, *arguments: str) -> bytes:
        command = ["kcat", "-q", "-J", "-b", self.address, *arguments]
        return subprocess.check_output(command, timeout=3 * PATIENCE_SECONDS)

    def topics(self) -> dict[str, int]:
        """Each topic's number of partitions."""
        listing = json.loads(self._kcat("-L"))
        return {topic["topic"]: len(topic["partitions"]) for topic in listing["topics"]}

    def records(self, topic: str) -> list[Record]:
        """All that the topic holds, in order within each partition."""
        if not self.topics().get(topic):
            return []
        output = self._kcat("-C", "-e", "-t", topic, "-X", "fetch.wait.max.ms=10")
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

    def topic_settings(self, topic: str) -> dict[str, str]:
        with closing(KafkaAdminClient(bootstrap_servers=self.address)) as admin:
            (response,) = admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
        return {name: value for name, value, *_ in response.resources[0][4]}
