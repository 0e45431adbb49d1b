"""The sidecar's HTTP routes. Each call raises OSError where it fails."""

import json
import time
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from . import settings
from .links import Json, Link


def call(path: str, body: object = None) -> Any:
    request = Request(
        settings.SIDECAR + path,
        data=None if body is None else json.dumps(body).encode(),
        headers={
            "Authorization": f"Bearer {settings.READ_TOKEN}",
            "Content-Type": "application/json",
        },
    )
    with urlopen(request, timeout=10) as response:
        return json.load(response)


# What a visitor's code gave, with the time. A code works once, and a form may be sent twice.
redeemed: dict[tuple[str, str], tuple[float, Json]] = {}


def forget_codes(acct: str = "") -> None:
    """That account's, and all that are old."""
    for key, (at, account) in list(redeemed.items()):
        if account["acct"] == acct or time.time() > at + 600:
            redeemed.pop(key, None)


def redeem(code: str, client: str | None, visitor: str) -> Json:
    """Gives `shard`, `acct` and maybe `acctCreated`. Wrong guesses count against the `client`."""
    forget_codes()
    if (visitor, code) not in redeemed:
        redeemed[visitor, code] = time.time(), call("/v1/links", {"code": code, "client": client})
    return redeemed[visitor, code][1]


def state(topic: str, link: Link) -> list[Json]:
    """The data of the account's latest events there, such as `houses` or `notices`."""
    query = {"shard": link.shard, "acct": link.acct}
    found = []
    while True:
        page = call(f"/v1/state/{topic}?{urlencode(query)}")
        found += [event["data"] for event in page["items"]]
        if not page["next"]:
            return found
        query["after"] = page["next"]
