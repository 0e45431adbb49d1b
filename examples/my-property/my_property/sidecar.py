"""The sidecar's HTTP routes. Each call raises OSError where it fails."""

import json
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from .links import Link
from .owners import Json
from .settings import settings


def call(path: str, body: object = None) -> Any:
    request = Request(
        settings().sidecar.rstrip("/") + path,
        data=None if body is None else json.dumps(body).encode(),
        headers={
            "Authorization": f"Bearer {settings().read_token}",
            "Content-Type": "application/json",
        },
    )
    with urlopen(request, timeout=10) as response:
        return json.load(response)


def redeem(code: str, client: str) -> Json:
    """Gives `shard`, `acct` and maybe `acctCreated`. Wrong guesses count against the `client`."""
    account: Json = call("/v1/links", {"code": code, "client": client})
    return account


def state(route: str, link: Link) -> list[Json]:
    """The data of the account's latest `houses`, `vendors` or `notices`."""
    query = {"shard": link.shard, "acct": link.acct}
    found = []
    while True:
        page = call(f"/v1/{route}?{urlencode(query)}")
        found += [event["data"] for event in page["items"]]
        if not page["next"]:
            return found
        query["after"] = page["next"]
