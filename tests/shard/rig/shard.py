"""The shard, the relay and the sidecar together, and the events that come out."""

import itertools
import json
import os
import re
from datetime import datetime, timedelta, timezone
from pathlib import Path

from harness import Sidecar, shardwire, wait_for
from rig.relay import Relay
from rig.servuo import ServUO, is_pub57

PASSWORD = "correct-horse"
LINK_URL = "https://example.org/link?from=game#code"
CODE = re.compile(rf"code (\w{{4}}-\w{{4}}-\w{{4}}) at {re.escape(LINK_URL)}$", re.MULTILINE)
QUICK = {"HeartbeatSec": 1, "HouseSweepSec": 1, "VendorSweepSec": 1}
WAITS = ("notices.gather", "notices.quiet", "alerts.vendor_dismissal.grace")
# A share of the static period inside each stage, and the share at which that stage ends.
STATIC_SHARES = {
    "Fairly": (0.6, 0.75),
    "Greatly": (0.8, 0.95),
    "IDOC": (0.96, 1),
    "Collapsed": (1.01, None),
}


def instant(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def ago(**span):
    return datetime.now(timezone.utc).replace(microsecond=0) - timedelta(**span)


def same_second(first, second):
    return abs(instant(str(first)) - instant(str(second))) <= timedelta(seconds=1)


class Shard:
    def __init__(self, folder: Path, expansion, *arguments):
        """The arguments are the sidecar's."""
        self.folder = folder
        self.arguments = (*arguments, *(f"--set={wait}=1s" for wait in WAITS))
        self.servuo = ServUO(Path(os.environ["SERVUO_DIR"]), folder / "servuo")
        self.modern = expansion == "EJ" or not is_pub57()
        self.call = self.servuo.call
        self.sidecar = Sidecar(folder / "sidecar", *self.arguments, zmq=False)
        self.relay = Relay(self.sidecar.address("link"))
        self.servuo.configure("Expansion", CurrentExpansion=expansion)
        self.servuo.configure("Shardwire", Port=self.relay.port, Shard="britannia", **QUICK)
        self.servuo.configure("Shardwire", LinkUrl=LINK_URL)
        self._numbers = itertools.count(1)
        self.forget()

    def boot(self):
        self.forget()
        self.servuo.boot()
        # A Buddhist calendar, or dots in times and commas in numbers.
        self.call("Culture", "th-TH" if self.modern else "fi-FI")
        self.await_sweeps()

    def crash_and_reboot(self):
        """The world goes back to its last save."""
        self.servuo.kill()
        self.boot()

    def close(self):
        self.servuo.kill()
        self.sidecar.stop()
        self.relay.close()

    def start_sidecar(self, settings=None, env=None):
        self.sidecar = Sidecar(
            self.folder / "sidecar", *self.arguments, settings=settings, env=env, zmq=False
        )
        self.relay.target = self.sidecar.address("link")

    def restart_sidecar(self, settings=None, env=None):
        self.sidecar.stop()
        self.start_sidecar(settings, env)
        self.forget()
        self.await_sweeps()

    def forget(self):
        """From here on, only newer events are seen."""
        self._events = []
        self._cursor = self.sidecar.page(after="now")["next"]

    def events(self, kind=None, subject=None):
        while (page := self.sidecar.page(after=self._cursor))["events"]:
            self._events += page["events"]
            self._cursor = page["next"]
        return [
            event["data"]
            for event in self._events
            if kind in (None, event["type"]) and subject in (None, event.get("subject"))
        ]

    def expect(self, kind, subject=None, where=lambda _: True, **fields):
        """Waits for an event with these fields, and returns the data of the latest such."""

        def matches():
            events = self.events(kind, subject)
            return [data for data in events if fields.items() <= data.items() and where(data)]

        try:
            return wait_for(matches, f"{kind} with {fields}")[-1]
        except TimeoutError as error:
            raise AssertionError(f"{error}; saw {self.events(kind, subject)[-5:]}") from None

    def await_sweeps(self):
        return [self.expect("sweep.end", of=of) for of in ("houses", "vendors")]

    def await_heartbeats(self, count):
        self.forget()
        wait_for(lambda: len(self.events("server.heartbeat")) >= count, f"{count} heartbeats", 30)

    def check_wire(self, start=0):
        """Saves the frames sent so far, and passes them through `check --strict`."""
        capture = self.folder / "wire.ndjson"
        capture.write_bytes(b"".join(self.relay.lines[start:]))
        return shardwire("check", "--strict", "--format", "json", capture)

    def set(self, serial, **properties):
        for name, value in properties.items():
            self.call("Set", serial, name, value)

    def player(self, name="Aldric"):
        """A character on a new account. Returns its serial and the account's name."""
        account = f"Player{next(self._numbers)}"
        return self.call("Player", account, PASSWORD, name), account

    def created(self, account):
        """When the game says that it made the account, spelled as in a frame."""
        seconds, ms = divmod(int(self.call("AccountCreatedMs", account)), 1000)
        return f"{datetime.fromtimestamp(seconds, timezone.utc):%Y-%m-%dT%H:%M:%S}.{ms:03}Z"

    def link_code(self, player):
        return CODE.search(self.call("Type", player, "link"))[1]

    def redeem(self, code):
        body = json.dumps({"code": code}).encode()
        return self.sidecar.request("/v1/links", self.sidecar.token(), "POST", body)

    def age(self, house, stage):
        if self.modern:
            self.call("EnterStage", house, stage)
        else:
            self.set(house, LastRefreshed=ago(days=5 * STATIC_SHARES[stage][0]))

    def decaying_house(self, owner):
        house = self.call("House", owner)
        if self.modern:  # A character's newest house refreshes itself.
            self.call("House", owner)
        return house
