"""Puts a notice into words: what, where, by when, and what to do."""

import unicodedata
from datetime import datetime, timezone
from typing import Any, NamedTuple

Json = dict[str, Any]

STAGES = {
    "Ageless": "does not decay",
    "LikeNew": "is like new",
    "Slightly": "is slightly worn",
    "Somewhat": "is somewhat worn",
    "Fairly": "is fairly worn",
    "Greatly": "is greatly worn",
    "IDOC": "is in danger of collapsing",
    "Collapsed": "has decayed fully",
    "DemolitionPending": "is waiting to be demolished",
}
GOODS = {
    "crate": "Its goods went to the house's moving crate.",
    "inventory": "Its goods were kept for you at the house's sign.",
    "ground": "Its goods were left in a backpack on the ground.",
    "owner": "Its goods were returned to you.",
}
LOGINS = {
    "login-failures": ("Failed logins to your account", "Several logins to your account failed"),
    "login-after-failures": (
        "A login to your account after failed tries",
        "Somebody logged in to your account after several failed tries",
    ),
    "login-new-address": (
        "A login to your account from a new address",
        "Somebody logged in to your account from a new address",
    ),
}


class Told(NamedTuple):
    """Items with the same heading and advice share a section of the mail."""

    heading: str
    line: str
    advice: str = ""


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


def thing(item: Json) -> str:
    """Such as `Your vendor Mara of "Ingots" in Trammel (1420, 1690)`."""
    words = ["Your house" if item["rule"].startswith("house") else "Your vendor"]
    if vendor := plain(item.get("vendorName", "")):
        words.append(vendor)
    if name := plain(item.get("name", "")):
        words.append(f'of "{name}"' if vendor else f'"{name}"')
    if where := place(item):
        words.append(f"in {where}")
    return " ".join(words)


def deadline(item: Json, verb: str) -> str:
    if "dueAt" not in item:
        return ""
    ahead = when(item["dueAt"])
    return f"It can {verb} from {ahead}." if ahead else f"It can {verb} at any moment."


def tell_login(item: Json) -> Told:
    heading, what = LOGINS[item["rule"]]
    origin = f" The address was {item['ip']}." if "ip" in item else ""
    advice = "If that was not you, change your password and tell the shard's staff."
    return Told(heading, f"{what} on {date(item['at'])}.{origin}", advice)


def tell_loss(item: Json) -> Told:
    house = item["rule"].startswith("house")
    what = {
        "collapsed": "has collapsed" if house else "was lost when the house around it collapsed",
        "dismissed": "was dismissed",
    }.get(item["outcome"], "is gone")
    goods = GOODS.get(item.get("goods", ""), "")
    if "reclaimBy" in item:
        ahead = when(item["reclaimBy"])
        goods += f" Claim them by {ahead}." if ahead else " The time to claim them has passed."
    heading = "You have lost a house" if house else "You have lost a vendor"
    return Told(heading, f"{thing(item)} {what}. {goods.strip()}")


def tell_decay(item: Json) -> Told:
    stage = STAGES.get(item.get("level", ""), "is decaying")
    line = f"{thing(item)} {stage}. {deadline(item, 'collapse')}"
    heading = (
        "Your house is wearing out" if item.get("level") == "Greatly" else "Your house may collapse"
    )
    if item.get("level") in ("Collapsed", "DemolitionPending"):
        return Told(heading, line, "Take out your belongings now.")
    if item.get("decayType") == "Condemned":
        advice = (
            "The house is condemned, so refreshing it does not help. Enter the game with this "
            "account. If the house stays condemned, take out your belongings."
        )
        return Told(heading, line, advice)
    return Told(heading, line, "Go there as the owner and double-click the sign to refresh it.")


def tell_condemned(item: Json) -> Told:
    advice = "Enter the game with any character of this account."
    if item.get("level") == "Condemned":
        line = f"{thing(item)} is condemned because you have been away, and it is decaying."
        return Told("Your house is condemned", line, advice)
    line = f"{thing(item)} will start to decay if you stay away. {deadline(item, 'be condemned')}"
    return Told("Your house may be condemned", line, advice)


def tell_dismissal(item: Json) -> Told:
    # `funds` is left out: it is the gold at the time `at`, and not today's.
    line = f"{thing(item)}. {deadline(item, 'be dismissed')}"
    if item.get("dismissalCause") == "rental":
        advice = "Renew the lease and give the vendor gold for the rent, or collect your goods."
        return Told("A vendor's lease is ending", line, advice)
    if "chargePerPeriod" in item:
        line += f" It costs {item['chargePerPeriod']:,} gold each pay period."
    return Told("A vendor is running out of gold", line, "Give each vendor more gold.")


def tell_landlord(item: Json) -> Told:
    stage = STAGES.get(item.get("level", ""), "is decaying")
    return Told(
        "The house around your vendor is decaying",
        f"{thing(item)} stands in a house that {stage}.",
        "Ask the house's owner to refresh it, or collect your goods and gold.",
    )


WARNINGS = {
    "house-decay": tell_decay,
    "house-condemned": tell_condemned,
    "vendor-dismissal": tell_dismissal,
    "vendor-house-decay": tell_landlord,
}


def tell(item: Json) -> Told:
    if item["rule"] in LOGINS:
        return tell_login(item)
    if item["rule"] in WARNINGS:
        return tell_loss(item) if "outcome" in item else WARNINGS[item["rule"]](item)
    return Told("Something needs your attention", f"The shard reports {plain(item['rule'])}.")


def letter(shard: str, notice: Json, last_mailed: str) -> tuple[str, str]:
    """The subject and the text. The subject is the most urgent of what is new."""
    sections: dict[tuple[str, str], list[str]] = {}
    news = []
    for item in notice["items"]:
        heading, line, advice = tell(item)
        is_new = item["newsAt"] > last_mailed
        if is_new:
            news.append(heading)
        mark = "New: " if is_new and last_mailed else ""
        sections.setdefault((heading, advice), []).append(f"- {mark}{line.strip()}")

    paragraphs = [f'This is about your account "{plain(notice["acct"])}" on {shard}.']
    for (heading, advice), lines in sections.items():
        paragraphs.append("\n".join([heading.upper(), *lines]))
        if advice:
            paragraphs.append(f"What to do: {advice}")
    if "more" in notice:
        paragraphs.append(f"This mail has no room for {notice['more']} more.")
    others = len(notice["items"]) + notice.get("more", 0) - 1
    subject = news[0] if news else "News of your account"
    return f"[{shard}] {subject}" + (f" (and {others} more)" if others else ""), "\n\n".join(
        paragraphs
    )
