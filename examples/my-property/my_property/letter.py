"""Makes a mail of a notice. The sidecar's `text` says what is wrong, and this adds the dates."""

import unicodedata

from .dates import date, when
from .links import Json


def plain(text: str) -> str:
    """A player's text on one line, with no control characters."""
    kept = (" " if unicodedata.category(letter) in ("Cc", "Cf") else letter for letter in text)
    return " ".join("".join(kept).split())


def paragraph(item: Json) -> str:
    # What an earlier release of the sidecar published has no text.
    keys = ["text"] if "text" in item else ["rule", "level", "outcome", "name"]
    parts = [str(item.get(key, "")) for key in keys]
    if "dueAt" in item:
        ahead = when(item["dueAt"])
        parts.append(f"Act before {ahead}." if ahead else "Act now.")
    if "reclaimBy" in item:
        ahead = when(item["reclaimBy"])
        passed = "The time to claim the goods has passed."
        parts.append(f"Claim the goods by {ahead}." if ahead else passed)
    if "ip" in item:
        parts.append(f"That was on {date(item['at'])}, from {item['ip']}.")
    return plain(" ".join(parts))


def subject(shard: str, notice: Json) -> str:
    """It has none of the text, which holds names that players typed."""
    dates = [item.get("dueAt") or item.get("reclaimBy", "") for item in notice["items"]]
    first = min(filter(when, dates), default=None)
    return f"[{shard}] " + (f"Act before {date(first)}" if first else "News of your account")


def body(shard: str, notice: Json, last_mailed: str) -> str:
    paragraphs = [f'This is about your account "{plain(notice["acct"])}" on {shard}.']
    for item in notice["items"]:
        mark = "New: " if last_mailed and item["newsAt"] > last_mailed else ""
        paragraphs.append(mark + paragraph(item))
    if "more" in notice:
        paragraphs.append(f"This mail has no room for {notice['more']} more.")
    return "\n\n".join(paragraphs)
