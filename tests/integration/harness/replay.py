"""The events that `shardwire replay` gives."""

import json

from harness.frames import Json, lines
from harness.program import shardwire
from harness.schemas import validated


def replay(*frames: Json | bytes) -> list[Json]:
    result = shardwire("replay", "-", stdin=lines(*frames).decode())
    if result.returncode != 0:
        raise AssertionError(result.stderr)
    return [validated(json.loads(line)) for line in result.stdout.splitlines()]
