"""A shard's own thing, for the tests of what reads alerts and notices."""

from collections.abc import Callable
from pathlib import Path

OVERLAY = """inherit = true
schemas = "schemas"
[topics]
vaults = { compacted = true }
[kinds]
"safe.listing" = { schema = "safe.json", topic = "vaults", key = "box" }
"safe.removed" = { schema = "safe.json", topic = "vaults", key = "box", tombstone = true }
[things.safes]
listed = "safe.listing"
removed = "safe.removed"
owner = "/holder"
show = ["/name"]
[things.safes.alerts.safe-rust]
stage = "/state"
stages = ["Sound", "Worn", "Broken"]
levels = ["Worn", "Broken"]
say = "{name} is {level}."
[things.safes.alerts.safe-claim]
due = "/claimBy"
levels = ["72h", "24h"]
say = "Claim {name} before it is lost."
"""
SCHEMA = """{"type": "object", "properties": {
  "box": {"type": "string"}, "holder": {"type": "string"}, "name": {"type": "string"},
  "gold": {"type": "integer"},
  "state": {"type": "string"}, "claimBy": {"type": "string", "format": "date-time"}}}"""


def with_safes(write: Callable[[str, str], Path]) -> tuple[str, Path]:
    """The arguments of a sidecar that watches safes."""
    write("schemas/safe.json", SCHEMA)
    return "--overlay", write("overlay.toml", OVERLAY)
