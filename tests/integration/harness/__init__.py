"""Drives the built sidecar from outside, as a shard, a website and an operator would."""

from harness.broker import Broker, Record
from harness.link import Link, TcpLink, ZmqLink
from harness.program import BINARY, EXAMPLES, ROOT, environment, shardwire
from harness.replay import replay
from harness.sidecar import Sidecar
from harness.waiting import wait_for

__all__ = [
    "BINARY",
    "EXAMPLES",
    "ROOT",
    "Broker",
    "Link",
    "Record",
    "Sidecar",
    "TcpLink",
    "ZmqLink",
    "environment",
    "replay",
    "shardwire",
    "wait_for",
]
