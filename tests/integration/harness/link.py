"""The shard's end of the link, over TCP or ZeroMQ."""

import json
import socket
from abc import ABC, abstractmethod
from typing import Any

import zmq

from harness import frames
from harness.frames import Json
from harness.waiting import PATIENCE_SECONDS


class Link(ABC):
    @abstractmethod
    def send(self, *sent: Json | bytes) -> None: ...

    @abstractmethod
    def receive(self) -> Json: ...

    @abstractmethod
    def close(self) -> None: ...

    def hello(self, shard: str = "britannia", boot: str = "boot1", **fields: Any) -> Json:
        """Opens a reliable link, and returns the welcome or the refusal."""
        self.send(frames.hello(shard, boot, **fields))
        while (reply := self.receive())["kind"] == "link.ack":
            pass
        return reply

    def await_ack(self, seq: int) -> None:
        """Reads acks, which are cumulative, up to the one for `seq`."""
        while (reply := self.receive()) != {"kind": "link.ack", "seq": seq}:
            if reply["kind"] != "link.ack" or reply["seq"] > seq:
                raise AssertionError(f"expected an ack up to {seq}, and got {reply}")

    def deliver(self, *sent: Json) -> None:
        """Sends numbered frames, and waits until the last is on disk."""
        self.send(*sent)
        self.await_ack(sent[-1]["seq"])


class TcpLink(Link):
    def __init__(self, address: str) -> None:
        host, port = address.rsplit(":", 1)
        self.socket = socket.create_connection((host, int(port)), timeout=PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self.socket.makefile("rb")

    def send(self, *sent: Json | bytes) -> None:
        self.write(frames.lines(*sent))

    def write(self, data: bytes) -> None:
        self.socket.sendall(data)

    def receive(self) -> Json:
        line = self._replies.readline()
        if not line:
            raise ConnectionError("the sidecar closed the link")
        reply: Json = json.loads(line)
        return reply

    def receive_line(self) -> bytes:
        return self._replies.readline()

    def read_to_end(self) -> list[Json]:
        """Returns what the sidecar says before it closes the link."""
        return [json.loads(line) for line in self._replies]

    def finish(self) -> list[Json]:
        """Closes the sending half, as `nc -N` does, and reads to the end."""
        self.socket.shutdown(socket.SHUT_WR)
        return self.read_to_end()

    def close(self) -> None:
        self._replies.close()
        self.socket.close()


class ZmqLink(Link):
    def __init__(self, endpoint: str) -> None:
        self.socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        for timeout in (zmq.RCVTIMEO, zmq.SNDTIMEO):
            self.socket.set(timeout, int(PATIENCE_SECONDS * 1000))
        # A later sidecar may be given the same port, and must not hear from this link.
        self.socket.set(zmq.RECONNECT_IVL, -1)
        self.socket.set(zmq.LINGER, 1000)
        self.socket.connect(endpoint)

    def send(self, *sent: Json | bytes) -> None:
        for frame in sent:
            self.socket.send(frames.encode(frame))

    def receive(self) -> Json:
        reply: Json = json.loads(self.socket.recv())
        return reply

    def close(self) -> None:
        self.socket.close()
