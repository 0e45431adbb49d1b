"""The whole emitter, compiled against the stand-in for ServUO in tests/emitter/game."""

import json
import struct
import subprocess
from datetime import datetime, timedelta, timezone

from harness import ROOT, environment, wait_for

TEXTS = {
    1017085: "magic wand",
    1025100: "ringmail tunic",
    1038000: "Unidentified",
    1042971: "~1_NOTHING~",
    1043304: "Price: ~1_COST~",
    1044085: "Magery",
    1045151: "a bulk order deed",
    1049642: "a legendary scroll of ~1_type~ (120 Skill)",
    1053102: "verite",
    1060654: "small bulk order",
    1060656: "amount to make: ~1_val~",
    1060658: "~1_val~: ~2_val~",
    1072789: "Weight: ~1_WEIGHT~ stones",
    3002040: "Lightning",
}
DAY = timedelta(days=1)
CREATED = "2024-03-01T23:59:59.999Z"
CLILOC = struct.pack("<ih", 2, 1) + b"".join(
    struct.pack("<iBH", number, 0, len(text)) + text.encode() for number, text in TEXTS.items()
)


class Game:
    """A test builds its world, and then starts the emitter in it."""

    def __init__(self, program, folder, sidecar):
        self.folder = folder
        self.sidecar = sidecar
        for name in ("Config", "Data", "client"):
            (folder / name).mkdir()
        port = sidecar.address("link").rsplit(":", 1)[1]
        (folder / "Config/Shardwire.cfg").write_text(
            f"Port={port}\nHouseSweepSec=1\nVendorSweepSec=1\n"
        )
        (folder / "client/cliloc.enu").write_bytes(CLILOC)
        with (folder / "console.log").open("w") as console:
            self.process = subprocess.Popen(
                ["mono", program],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=console,
                text=True,
                env=environment({"TZ": "Asia/Tokyo"}),
            )
        self.account = self.new("Account", "aldric", Created="2024-03-01T23:59:59.9999999Z")
        self.owner = self.new("Mobile", self.account, "Aldric")
        self.house = self.new("BaseHouse", self.owner)

    @property
    def console(self):
        return (self.folder / "console.log").read_text()

    def begin(self, *words):
        line = "\t".join(json.dumps(str(word))[1:-1] for word in words)
        print(line, file=self.process.stdin, flush=True)

    def call(self, *words):
        self.begin(*words)
        reply = self.process.stdout.readline()
        assert reply, self.console
        return reply.rstrip("\n")

    def set(self, target, **properties):
        for name, value in properties.items():
            self.call(target, name, value)
        return target

    def new(self, kind, *arguments, **properties):
        return self.set(self.call(kind, "new", *arguments), **properties)

    def vendor(self, kind="PlayerVendor", **properties):
        """It sells one power scroll, which is then `self.scroll`."""
        vendor = self.new(kind, self.owner, self.house, **properties)
        self.scroll = self.new("PowerScroll", ItemID=0x14F0, Hue=0x481)
        self.call(self.scroll, "AddLine", 1049642, "#1044085")
        self.call(vendor, "Offer", self.scroll, 9000, "")
        return vendor

    def staff(self):
        return self.new("Mobile", self.new("Account", "warden"), "Warden", AccessLevel="GameMaster")

    def type(self, command, character=None):
        return self.call("CommandSystem", "Type", character or self.owner, command)

    def configure(self, **settings):
        with (self.folder / "Config/Shardwire.cfg").open("a") as config:
            config.writelines(f"{key}={value}\n" for key, value in settings.items())

    def start(self):
        self.call("Emitter", "Initialize")
        self.expect("sweep.end", of="houses")
        self.expect("sweep.end", of="vendors")

    def sweep(self, of="vendors"):
        before = len(self.events("sweep.end", of=of))
        self.call("Emitter", "SweepNow")
        wait_for(lambda: len(self.events("sweep.end", of=of)) > before, "a sweep")

    def stop(self):
        """Returns every frame that the emitter has sent, but for the hello."""
        self.call("EventSink", "Stop")
        self.expect("server.shutdown", crashed=False)
        return [event["data"] for event in self.sidecar.events() if "seq" in event["data"]]

    def events(self, kind, **fields):
        found = [event["data"] for event in self.sidecar.events() if event["type"] == kind]
        return [data for data in found if fields.items() <= data.items()]

    def expect(self, kind, **fields):
        return wait_for(lambda: self.events(kind, **fields), f"{kind} with {fields}")[-1]

    def close(self):
        try:
            self.process.communicate(timeout=10)
        finally:
            self.process.kill()
        assert self.process.returncode == 0, self.console
        assert self.events("frame.rejected") == []
        derived = [event["data"].get("derived", {}) for event in self.sidecar.events()]
        assert not any(each.get("warnings") for each in derived)


def compile_game(program, *more):
    sources = [*ROOT.glob("overlay/Shardwire/**/*.cs"), *ROOT.glob("tests/emitter/game/*.cs")]
    flags = ["-langversion:6", "-warnaserror", "-noconfig", "-r:System", "-r:System.Core"]
    subprocess.run(["mcs", *flags, f"-out:{program}", *sources, *more], check=True)
    return program


def from_now(span):
    return datetime.now(timezone.utc).replace(microsecond=0) + span


def spelled(instant):
    return instant.strftime("%Y-%m-%dT%H:%M:%S.000Z")
