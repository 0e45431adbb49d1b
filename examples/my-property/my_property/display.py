"""Dates, places and players' text, as the page and the mails print them."""

import unicodedata
from datetime import datetime, timezone

from .owners import Json, created


def parse(instant: str) -> datetime:
    return datetime.fromisoformat(instant.replace("Z", "+00:00"))


def date(instant: str) -> str:
    moment = parse(instant)
    return f"{moment:%A} {moment.day} {moment:%B, %H:%M} UTC"


def when(instant: str | None) -> str:
    """A date that is still to come, or nothing. The time left is rounded down."""
    minutes = (parse(instant) - datetime.now(timezone.utc)).total_seconds() / 60 if instant else 0
    if not instant or minutes <= 0:
        return ""
    size, unit = (
        (1, "minute") if minutes < 120 else (60, "hour") if minutes < 2880 else (1440, "day")
    )
    count = int(minutes / size)
    return f"{date(instant)} (in {count} {unit}{'' if count == 1 else 's'})"


def sinks_at(thing: Json) -> str | None:
    """The other dates are the sidecar's, in `derived`. This one is as the shard wrote it."""
    moment = created(thing, "sinksAt")
    return datetime.fromtimestamp(moment / 1000, timezone.utc).isoformat() if moment else None


def due(thing: Json) -> str:
    """Sorts things by their first date."""
    dates = map(thing.get("derived", {}).get, ("collapseAt", "condemnAt", "dismissalAt"))
    return min(filter(None, [*dates, sinks_at(thing)]), default="never")


def plain(text: str) -> str:
    """A player's text on one line, with no control characters."""
    kept = (" " if unicodedata.category(letter) in ("Cc", "Cf") else letter for letter in text)
    return " ".join("".join(kept).split())


def place(item: Json) -> str:
    """Such as "Britain, Trammel (1420, 1690)"."""
    names = ", ".join(plain(item[key]) for key in ("region", "map") if item.get(key))
    x, y = item.get("x"), item.get("y")
    return names if x is None or y is None else f"{names} ({x}, {y})".strip()
