"""Frames to send, and ways to pick from the events that come back."""

import json
import random
from collections.abc import Iterable
from datetime import datetime, timezone
from typing import Any

from harness.program import ROOT

Json = dict[str, Any]

# In the past, so that the sidecar never takes it for a clock that runs ahead.
T = 1_700_000_000_000
TIME = "2023-11-14T22:13:20.000Z"
THINGS = ["houses", "vendors", "boats"]
HOUR = 3_600_000


def instant(milliseconds: int) -> str:
    """As the sidecar writes it."""
    moment = datetime.fromtimestamp(milliseconds / 1000, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def encode(frame: Json | bytes) -> bytes:
    if isinstance(frame, bytes):
        return frame
    return json.dumps(frame, ensure_ascii=False, separators=(",", ":")).encode()


def lines(*frames: Json | bytes) -> bytes:
    return b"".join(encode(frame) + b"\n" for frame in frames)


def hello(shard: str = "britannia", boot: str = "boot1", **fields: Any) -> Json:
    return {"kind": "server.hello", "protocol": 5, "shard": shard, "bootId": boot, "t": T} | fields


def beat(online: int, **fields: Any) -> Json:
    """A frame that sets off no rule. `online` tells one from another."""
    return {"kind": "server.heartbeat", "t": T, "online": online} | fields


def beats(*seqs: int) -> list[Json]:
    return [beat(seq, seq=seq) for seq in seqs]


def vendor(serial: int = 0x1A2B3, **fields: Any) -> Json:
    return {"kind": "vendor.listing", "t": T, "serial": hex(serial)} | fields


def vendor_due(at: int, serial: int = 0x1A2B3, **fields: Any) -> Json:
    """Aldric's vendor, which cannot pay the charge that falls due `at`."""
    fees = {"funds": 3, "chargePerPeriod": 60, "payIntervalSec": 86_400, "nextPayAt": instant(at)}
    return vendor(serial, ownerAcct="Aldric", fees=fees) | fields


def sweep(of: str, *listed: Json, t: int = T) -> list[Json]:
    end = {"kind": "sweep.end", "t": t, "of": of, "count": len(listed)}
    return [{"kind": "sweep.begin", "t": t, "of": of}, *listed, end]


def house(serial: int = 0x40000001, **fields: Any) -> Json:
    return {"kind": "house.decay", "t": T, "serial": hex(serial), "stage": "LikeNew"} | fields


def login(acct: str = "Aldric", **fields: Any) -> Json:
    return {"kind": "account.login.result", "t": T, "acct": acct, "accepted": True} | fields


def padded(size: int, **fields: Any) -> Json:
    """A frame of an unknown kind, `size` bytes long even once the journal has compressed it."""
    frame = {"kind": "test.padding", "t": T, "pad": ""} | fields
    room = size - len(encode(frame))
    return frame | {"pad": random.Random(encode(frame)).randbytes(room).hex()[:room]}


def servuo_cases() -> list[Json]:
    """Frames built from what a ServUO shard did, each with what `derived` must hold."""
    text = (ROOT / "tests/fixtures/servuo-cases.jsonl").read_text()
    return [json.loads(line) for line in text.splitlines()]


def types(events: Iterable[Json]) -> list[str]:
    return [event["type"] for event in events]


def data_of(kind: str, events: Iterable[Json]) -> list[Json]:
    return [event["data"] for event in events if event["type"] == kind]


def online(events: Iterable[Json]) -> list[int]:
    return [data["online"] for data in data_of("server.heartbeat", events)]
