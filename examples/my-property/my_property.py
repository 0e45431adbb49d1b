"""Keeps every house and vendor in SQLite, and shows those of one account."""

import argparse
import json
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError, OffsetOutOfRangeError

TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS property (
    shard TEXT, serial TEXT, kind TEXT, acct TEXT, name TEXT, map TEXT, stage TEXT, due_at TEXT,
    PRIMARY KEY (shard, serial, kind));
CREATE INDEX IF NOT EXISTS property_by_account ON property (acct, shard);
CREATE TABLE IF NOT EXISTS progress (
    topic TEXT, part INTEGER, next_offset INTEGER, PRIMARY KEY (topic, part));
"""


def apply(db: sqlite3.Connection, kind: str, key: bytes, value: bytes | None) -> None:
    """The last record of a key wins.

    The sidecar resends in order, so an older event that comes again is followed by the newer
    ones again. Skipping known ids would break that: a tombstone has none, and would win for good.
    """
    shard, _, serial = key.decode().partition("/")
    event = None if value is None else json.loads(value)
    if event is None or event["type"] == f"{kind}.removed":
        db.execute(
            "DELETE FROM property WHERE (shard, serial, kind) = (?, ?, ?)", (shard, serial, kind)
        )
    elif event["type"] in ("house.decay", "vendor.listing"):
        data = event["data"]
        facts = data.get("derived", {})
        house = kind == "house"
        row = (
            *(shard, serial, kind, facts.get("acct")),
            data.get("name" if house else "shopName"),
            data.get("map"),
            data["stage"] if house else None,
            facts.get("collapseAt" if house else "dismissalAt"),
        )
        db.execute("REPLACE INTO property VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def resume(db: sqlite3.Connection, consumer: KafkaConsumer, topics: list[str]) -> None:
    partitions = []
    for topic in topics:
        if not (numbers := consumer.partitions_for_topic(topic)):
            sys.exit(f"there is no topic {topic}; start the sidecar, or check --topic-prefix")
        partitions += [TopicPartition(topic, number) for number in numbers]
    consumer.assign(partitions)
    stored = {TopicPartition(t, p): at for t, p, at in db.execute("SELECT * FROM progress")}
    for partition, first in consumer.beginning_offsets(partitions).items():
        consumer.seek(partition, stored.get(partition, first))


def follow(db: sqlite3.Connection, consumer: KafkaConsumer, prefix: str, once: bool) -> None:
    kinds = {f"{prefix}.houses": "house", f"{prefix}.vendors": "vendor"}
    db.executescript(TABLES)
    resume(db, consumer, list(kinds))
    ends = consumer.end_offsets(list(consumer.assignment()))
    while True:
        for (topic, part), records in consumer.poll(timeout_ms=500).items():
            # Rows and offset share a transaction, so a restart carries on where the table is.
            with db:
                for record in records:
                    apply(db, kinds[topic], record.key, record.value)
                progress = (topic, part, records[-1].offset + 1)
                db.execute("REPLACE INTO progress VALUES (?, ?, ?)", progress)
        if once and all(consumer.position(at) >= end for at, end in ends.items()):
            return


def show(db: sqlite3.Connection, shard: str, account: str) -> None:
    db.row_factory = sqlite3.Row
    query = "SELECT * FROM property WHERE acct = ? AND shard = ? ORDER BY kind, serial"
    # Letter by letter, as the sidecar does: str.lower() treats İ and a final Σ otherwise.
    lowered = "".join(letter.lower()[0] for letter in account)
    for row in db.execute(query, (lowered, shard)):
        print(json.dumps(dict(row)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path, default="my-property.db")
    commands = parser.add_subparsers(dest="command", required=True)
    follower = commands.add_parser("follow", help="keep the table up to date")
    follower.add_argument("--brokers", default="127.0.0.1:9092")
    follower.add_argument("--topic-prefix", default="shardwire")
    follower.add_argument("--once", action="store_true", help="exit on catching up")
    viewer = commands.add_parser("show", help="print an account's houses and vendors")
    viewer.add_argument("shard")
    viewer.add_argument("account")
    options = parser.parse_args()

    if options.command == "show" and not options.db.exists():
        sys.exit(f"there is no {options.db}; run follow first")
    with closing(sqlite3.connect(options.db)) as db, suppress(KeyboardInterrupt):
        if options.command == "show":
            show(db, options.shard, options.account)
            return
        try:
            consumer = KafkaConsumer(
                bootstrap_servers=options.brokers.split(","),
                isolation_level="read_committed",
                auto_offset_reset="none",
                allow_auto_create_topics=False,
            )
            with closing(consumer):
                follow(db, consumer, options.topic_prefix, options.once)
        except OffsetOutOfRangeError:
            sys.exit(f"the topics no longer match {options.db}; delete it and start again")
        except KafkaError as error:
            sys.exit(f"cannot read from {options.brokers}: {error}")


if __name__ == "__main__":
    main()
