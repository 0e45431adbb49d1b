"""Holds events to their `dataschema`, with a validator that shares no code with the sidecar's."""

import json
from functools import cache, lru_cache

from jsonschema import Draft7Validator, FormatChecker

from harness.frames import Json
from harness.program import ROOT

URN = "urn:shardwire:v5:"
SCHEMAS = {path.stem: path for path in (ROOT / "schemas/v5").glob("*.json")}


@cache
def _validator(kind: str, closed: bool) -> Draft7Validator:
    schema = json.loads(SCHEMAS[kind].read_text())
    # Consumers must allow new fields, but the sidecar may write none that is not described.
    for part in (schema, *schema["properties"].values()):
        if closed and part.get("readOnly"):
            part["additionalProperties"] = False
    return Draft7Validator(schema, format_checker=FormatChecker(["date-time", "ipv4", "ipv6"]))


@lru_cache(maxsize=10_000)  # A test that polls reads the same events many times.
def _validate(kind: str, data: str) -> None:
    # The alerts of a shard's own thing carry its own fields.
    _validator(kind, '"rule": "safe-' not in data).validate(json.loads(data))


def validated(event: Json) -> Json:
    """Passes over kinds outside the protocol, and another emitter's greeting."""
    kind = event["type"]
    if kind in SCHEMAS and (kind != "server.hello" or "protocol" in event["data"]):
        if event.get("dataschema") != URN + kind:
            raise AssertionError(f"the wrong dataschema: {event}")
        _validate(kind, json.dumps(event["data"]))
    return event
