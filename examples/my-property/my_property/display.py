"""Dates, places and players' text, as the page and the mails print them."""

import unicodedata
from datetime import datetime, timezone

from .owners import Json


def parse(instant: str) -> datetime:
    return datetime.fromisoformat(instant.replace("Z", "+00:00"))


def date(instant: str) -> str:
    moment = parse(instant)
    return f"{moment:%A} {moment.day} {moment:%B, %H:%M} UTC"


def when(instant: str | None) -> str:
    """A date that is still to come, or nothing."""
    hours = (parse(instant) - datetime.now(timezone.utc)).total_seconds() / 3600 if instant else 0
    if not instant or hours <= 0:
        return ""
    if hours < 2:
        return f"{date(instant)} (in under 2 hours)"
    left = f"{int(hours)} hours" if hours < 48 else f"{int(hours / 24)} days"
    return f"{date(instant)} (in {left})"


def plain(text: str) -> str:
    """A player's text on one line, with no control characters."""
    kept = (" " if unicodedata.category(letter) in ("Cc", "Cf") else letter for letter in text)
    return " ".join("".join(kept).split())


def place(item: Json) -> str:
    """Such as "Britain, Trammel (1420, 1690)"."""
    names = ", ".join(plain(item[key]) for key in ("region", "map") if item.get(key))
    x, y = item.get("x"), item.get("y")
    return names if x is None or y is None else f"{names} ({x}, {y})".strip()
