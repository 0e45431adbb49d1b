"""A deleted account's name can be taken again. `acctCreated` tells its owners apart."""

import re
from datetime import datetime
from typing import Any

Json = dict[str, Any]

# A shard may use any offset and any number of digits. The year 0001 means none.
INSTANT = re.compile(r"(?!0001)(.{19})(?:\.(\d+))?(Z|[+-]\d\d:\d\d)")


def created(data: Json, field: str = "acctCreated") -> int | None:
    """That date of the shard's in Unix milliseconds, where there is a valid one."""
    if not (match := INSTANT.fullmatch(str(data.get(field)).upper())):
        return None
    second, fraction, offset = match.groups("")
    try:
        moment = datetime.fromisoformat(second + offset.replace("Z", "+00:00"))
    except ValueError:
        return None
    return int(moment.timestamp()) * 1000 + int(fraction[:3].ljust(3, "0"))
