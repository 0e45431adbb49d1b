"""Every version must open fixtures/format-1, a data folder of format 1. Never make it anew.

Shard britannia, boot boot1, sent ten frames. The first seven are in the checkpoint, and retention
has dropped their events but for three that it set aside: Aldric's vendor, its 72-hour alert, and
Brenna's house 0x1. The rest follow the checkpoint: Cedric's house 0x2, Greatly worn and so with an
alert, a login, and a rejected frame. events.ndjson holds all those events.
"""

import json
import shutil

import pytest

from harness import ROOT, shardwire
from harness.frames import HOUR, T, beat, data_of, sweep, vendor_due

FIXTURE = ROOT / "tests/fixtures/format-1"
EVENTS = [json.loads(line) for line in (FIXTURE / "events.ndjson").read_text().splitlines()]
SET_ASIDE = 3
DUE = T + 100 * HOUR


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURE / "data", tmp_path / "sidecar/data")


@pytest.fixture
def sidecar(folder, start):
    return start(settings={"journal.max_age": "36500d"})


def test_it_is_sound_and_exports_whole(folder):
    assert shardwire("store", "verify", "--data-dir", folder).returncode == 0
    export = shardwire("store", "export", "--data-dir", folder)
    assert [json.loads(line) for line in export.stdout.splitlines()] == EVENTS


def test_its_events_cursors_and_marks_hold(sidecar):
    assert sidecar.events() == EVENTS[SET_ASIDE:]
    assert sidecar.events(after=EVENTS[-2]["id"]) == EVENTS[-1:]
    assert sidecar.tcp().hello()["ack"] == 10


def test_its_state_and_alerts_stand(sidecar):
    now = sidecar.page()["next"]
    t = DUE - 69 * HOUR
    sidecar.deliver(vendor_due(DUE, t=t), beat(2, t=t), *sweep("houses", t=t))
    sidecar.deliver({"kind": "vendor.removed", "t": t, "serial": "0x1A2B3"})
    events = sidecar.events(after=now)
    owners = {data["serial"]: data["derived"]["acct"] for data in data_of("house.removed", events)}
    assert owners == {"0x00000001": "brenna", "0x00000002": "cedric"}
    assert not data_of("alert.raised", events)
    standing = {data["rule"]: data["alertId"] for data in data_of("alert.raised", EVENTS)}
    assert standing.keys() == {"vendor-dismissal", "house-decay"}
    assert {data["rule"]: data["alertId"] for data in data_of("alert.cleared", events)} == standing
