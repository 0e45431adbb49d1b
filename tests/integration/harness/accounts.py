"""Frames about the owners of an account's name."""

import hashlib
import json
import time

from harness.frames import HOUR, Json, T, beat, house, instant
from harness.sidecar import Response, Sidecar

MINUTE = HOUR // 60
FIRST, SECOND = "2020-03-01T10:00:00.000Z", "2023-11-01T09:00:00.000Z"
CODE = "7KQM-X3HD-94WF"


def falling(serial: int, acct: str = "Aldric", minute: int = 0, **fields: object) -> Json:
    """An IDOC house, whose news goes out 10 minutes later."""
    return house(serial, stage="IDOC", ownerAcct=acct, t=T + minute * MINUTE) | fields


def tick(minute: int) -> Json:
    return beat(0, t=T + minute * MINUTE)


def removed(acct: str = "Aldric", minute: int = 0, **fields: object) -> Json:
    return {"kind": "account.removed", "acct": acct, "t": T + minute * MINUTE} | fields


def code_frame(code: str = CODE, acct: str = "Aldric", after: int = 0) -> Json:
    t = int(time.time() * 1000) + after
    digest = hashlib.sha256(code.replace("-", "").encode()).hexdigest()
    fields = {"acct": acct, "codeSha256": digest, "expiresAt": instant(t + 600_000)}
    return {"kind": "account.link.code", "t": t} | fields


def redeem(sidecar: Sidecar, code: str = CODE, **more: object) -> Response:
    body = json.dumps({"code": code} | more).encode()
    return sidecar.request("/v1/links", sidecar.token(), "POST", body)


def serials(notice: Json) -> list[int]:
    return [int(item["serial"], 16) for item in notice["items"]]
