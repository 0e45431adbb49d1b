"""As much of a game client as it takes to log in, over real sockets."""

import itertools
import socket
import struct

from harness.waiting import PATIENCE_SECONDS

SERVER_LIST, REDIRECT = b"\xa8", b"\x8c"
CLIENT_VERSION = (7, 0, 90, 0)

_hosts = itertools.count(2)


class Client:
    """Each has a loopback address of its own, since ServUO throttles one that has failed."""

    def __init__(self, port):
        self.ip = f"127.0.0.{next(_hosts)}"
        self._port = port
        self._stream = None

    def login(self, account, password):
        """Sends packet 0x80, and says whether the shard let it in."""
        self._dial(_seed(b"seed") + b"\x80" + _credentials(account, password) + b"\xff")
        if self._reply() != SERVER_LIST:
            return False
        (length,) = struct.unpack(">H", self._stream.read(2))
        self._stream.read(length - 3)
        return True

    def enter_game(self, account, password):
        """After a login, picks the server and sends packet 0x91. Says whether it was let in."""
        self._send(b"\xa0\x00\x00")
        assert self._reply() == REDIRECT
        key = self._stream.read(10)[6:]
        self._dial(_seed(key) + b"\x91" + key + _credentials(account, password))
        return self._reply() != b""

    def close(self):
        if self._stream is not None:
            self._stream.close()

    def _dial(self, data):
        self.close()
        address = ("127.0.0.1", self._port)
        with socket.create_connection(address, PATIENCE_SECONDS, (self.ip, 0)) as connection:
            self._stream = connection.makefile("rwb")
        self._send(data)

    def _send(self, data):
        self._stream.write(data)
        self._stream.flush()

    def _reply(self):
        """The first byte of the next packet; a rejection often just closes the socket."""
        try:
            return self._stream.read(1)
        except ConnectionResetError:
            return b""


def _seed(key):
    """The packet form: ServUO misreads a bare seed whose first byte happens to be 0xEF."""
    return struct.pack(">B4s4I", 0xEF, key, *CLIENT_VERSION)


def _credentials(account, password):
    return struct.pack("30s30s", account.encode("latin-1"), password.encode("latin-1"))
