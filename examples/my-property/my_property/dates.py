"""Reads the dates in events, and prints them for the page and the mails."""

import re
import time
from datetime import datetime, timezone

# A shard may use any offset and any number of digits. The year 0001 means none.
INSTANT = re.compile(r"(?!0001)(.{19})(?:\.(\d+))?(Z|[+-]\d\d:\d\d)")


def millis(instant: object) -> int | None:
    """In Unix milliseconds, where it is a valid date."""
    if not (match := INSTANT.fullmatch(str(instant).upper())):
        return None
    second, fraction, offset = match.groups("")
    try:
        moment = datetime.fromisoformat(second + offset.replace("Z", "+00:00"))
    except ValueError:
        return None
    return int(moment.timestamp()) * 1000 + int(fraction[:3].ljust(3, "0"))


def date(instant: str) -> str:
    moment = datetime.fromtimestamp((millis(instant) or 0) // 1000, timezone.utc)
    return f"{moment:%A} {moment.day} {moment:%B, %H:%M} UTC"


def when(instant: str) -> str:
    """A date that is still to come, or nothing. The time left is rounded down."""
    if (minutes := ((millis(instant) or 0) / 1000 - time.time()) / 60) <= 0:
        return ""
    size, unit = (
        (1, "minute") if minutes < 120 else (60, "hour") if minutes < 2880 else (1440, "day")
    )
    count = int(minutes / size)
    return f"{date(instant)} (in {count} {unit}{'' if count == 1 else 's'})"
