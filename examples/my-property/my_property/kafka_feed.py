"""Takes events from Kafka.

It keeps no offsets. Each start reads the topics from the beginning, which mails nothing twice.
"""

import json
import logging
import time
from contextlib import closing

import click
from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError

from . import events
from .links import Json

RETRY_SECONDS = 10


def assign(consumer: KafkaConsumer, topics: list[str]) -> None:
    partitions = []
    for topic in topics:
        if not (numbers := consumer.partitions_for_topic(topic)):
            raise click.ClickException(
                f"there is no topic {topic}; start the sidecar, or check --topic-prefix"
            )
        partitions += [TopicPartition(topic, number) for number in numbers]
    consumer.assign(partitions)


def read(consumer: KafkaConsumer, latest: dict[bytes, Json]) -> None:
    """Unlinks at once. A notice only waits in `latest`, since a newer one may follow."""
    for records in consumer.poll(timeout_ms=500).values():
        for record in records:
            if record.value is None:
                latest.pop(record.key, None)
            elif (event := json.loads(record.value))["type"] == "account.notice":
                latest[record.key] = event
            else:
                events.handle(event)


def read_to_end(consumer: KafkaConsumer, latest: dict[bytes, Json]) -> None:
    """Of both topics: a notice may be for a stranger who took the name of a removed account."""
    ends = consumer.end_offsets(list(consumer.assignment()))
    while any(consumer.position(partition) < end for partition, end in ends.items()):
        read(consumer, latest)


def mail(latest: dict[bytes, Json]) -> None:
    """Leaves in `latest` what the mail server could not take."""
    for key, event in list(latest.items()):
        try:
            events.handle(event)
            del latest[key]
        except OSError as error:
            logging.warning("a mail must wait: %s", error)


@click.command()
@click.option("--brokers", default="127.0.0.1:9092", show_default=True)
@click.option("--topic-prefix", default="shardwire", show_default=True)
@click.option("--once", is_flag=True, help="Exit after catching up, with 1 if a mail must wait.")
def follow(brokers: str, topic_prefix: str, once: bool) -> None:
    """Mail the notices in Kafka."""
    latest: dict[bytes, Json] = {}
    try:
        consumer = KafkaConsumer(
            bootstrap_servers=brokers.split(","),
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
        )
        with closing(consumer):
            assign(consumer, [f"{topic_prefix}.notices", f"{topic_prefix}.logins"])
            while True:
                read_to_end(consumer, latest)
                mail(latest)
                if once:
                    raise SystemExit(1 if latest else 0)
                if latest:
                    time.sleep(RETRY_SECONDS)
                while not latest:
                    read(consumer, latest)
    except KafkaError as error:
        raise click.ClickException(f"cannot read from {brokers}: {error}") from error
