"""Holds what Kafka has against what the journal has."""

import json
from collections import defaultdict

from harness.broker import Broker
from harness.frames import Json
from harness.sidecar import Sidecar
from harness.waiting import wait_for

MODES = ["at-least-once", "exactly-once"]
SECONDS_TO_RECOVER = 60


def await_ready(sidecar: Sidecar) -> None:
    wait_for(lambda: sidecar.request("/readyz").status == 200, "/readyz", SECONDS_TO_RECOVER)


def await_trouble(sidecar: Sidecar, *words: str) -> None:
    """Waits until /readyz is 503, and gives a reason with all these words."""

    def is_told() -> bool:
        response = sidecar.get("/readyz")
        return response.status == 503 and all(word.encode() in response.body for word in words)

    wait_for(is_told, f"/readyz to speak of {words}", 30)


def journal(sidecar: Sidecar) -> list[Json]:
    """As Sidecar.events, without the slow check against the schemas."""
    events: list[Json] = []
    query: Json = {"limit": 1000}
    while (page := sidecar.get("/v1/events", **query).json())["events"]:
        events += page["events"]
        query["after"] = page["next"]
    return events


def consumed(broker: Broker, *topics: str) -> list[Json]:
    records = (record for topic in topics for record in broker.records(topic))
    return [json.loads(record.value) for record in records if record.value]


def _by_key(events: list[Json]) -> dict[tuple[str, str], list[Json]]:
    keyed = defaultdict(list)
    for event in events:
        keyed[event["type"], event.get("subject", "")].append(event)
    return keyed


def await_delivery(broker: Broker, mode: str, expected: list[Json], *topics: str) -> None:
    """Demands each event, unchanged and in its key's order; and in exactly-once, no repeat."""
    ids = {event["id"] for event in expected}

    def all_of_them() -> list[Json] | None:
        events = [event for event in consumed(broker, *topics) if event["id"] in ids]
        return events if {event["id"] for event in events} == ids else None

    events = wait_for(all_of_them, f"{len(ids)} events in {topics}", SECONDS_TO_RECOVER)
    distinct = list({event["id"]: event for event in events}.values())
    found = _by_key(distinct)
    for key, wanted in _by_key(expected).items():
        for theirs, ours in zip(found[key], wanted, strict=True):
            if theirs != ours:
                raise AssertionError(f"Kafka has {theirs} where the journal has {ours}")
    if mode == "exactly-once" and len(events) != len(distinct):
        raise AssertionError(f"{len(events) - len(distinct)} events came twice")
