"""Stands between the shard and the sidecar, and keeps every line that the shard sends."""

import json
import socket
import threading
from contextlib import suppress


class Relay:
    """Keeps its port while `target`, the sidecar's address, changes with each restart."""

    def __init__(self, target):
        self.target = target
        self.lines = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def frames(self, start=0):
        return [json.loads(line) for line in self.lines[start:]]

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                shard, _ = self._listener.accept()
                threading.Thread(target=self._join, args=(shard,), daemon=True).start()

    def _join(self, shard):
        host, port = self.target.rsplit(":", 1)
        with shard, suppress(OSError), socket.create_connection((host, int(port))) as sidecar:
            threading.Thread(target=self._answer, args=(sidecar, shard), daemon=True).start()
            try:
                for line in shard.makefile("rb"):
                    if line.endswith(b"\n"):
                        self.lines.append(line)
                    sidecar.sendall(line)
            finally:
                sidecar.shutdown(socket.SHUT_WR)

    @staticmethod
    def _answer(sidecar, shard):
        with suppress(OSError):
            while data := sidecar.recv(65536):
                shard.sendall(data)
        with suppress(OSError):
            shard.shutdown(socket.SHUT_RDWR)
