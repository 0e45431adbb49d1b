"""A reader of /v1/stream, on Python's own HTTP client."""

import json
from http.client import HTTPConnection
from urllib.parse import urlencode

from harness.frames import Json
from harness.sidecar import Sidecar
from harness.waiting import PATIENCE_SECONDS


class Stream:
    def __init__(self, sidecar: Sidecar, last_id: str | None = None, **query: str) -> None:
        self._connection = HTTPConnection(sidecar.address("http"), timeout=PATIENCE_SECONDS)
        headers = {"Authorization": f"Bearer {sidecar.token()}"}
        if last_id:
            headers["Last-Event-ID"] = last_id
        self._connection.request("GET", f"/v1/stream?{urlencode(query)}", headers=headers)
        self.response = self._connection.getresponse()
        self.last_id = last_id

    def message(self) -> Json | None:
        """The next message's event, or None where it has only an id."""
        event = None
        while (line := self.response.readline()) != b"\n":
            if not line:
                raise ConnectionError("the sidecar closed the stream")
            name, _, value = line.decode().rstrip("\n").partition(": ")
            if name == "id":
                self.last_id = value
            elif name == "data":
                event = json.loads(value)
        return event

    def take(self, count: int) -> list[Json]:
        events: list[Json] = []
        while len(events) < count:
            if event := self.message():
                events.append(event)
        return events

    def close(self) -> None:
        self.response.close()
        self._connection.close()
