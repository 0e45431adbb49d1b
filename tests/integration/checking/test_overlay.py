"""`--overlay`: a shard's own kinds, and another emitter's spelling, with no C++."""

import json
import shutil

import pytest

from harness import ROOT, shardwire
from harness.frames import lines, types, vendor

OWN_KINDS = """
protocol = 5
schemas = "own"

[topics]
boats = { compacted = true }

[kinds]
"boat.moored" = { schema = "boat.json", topic = "boats", key = "serial" }
"boat.sunk" = { schema = "boat.json", topic = "boats", key = "serial", tombstone = true }
"""

BOAT = {
    "type": "object",
    "required": ["serial"],
    "properties": {"kind": {}, "serial": {"type": "string"}, "masts": {"type": "integer"}},
}

RENAMES = """
[rename.kinds]
"vendor.update" = "vendor.listing"

[rename.fields."vendor.listing"]
"/account" = "/ownerAcct"
"/fees/gold" = "/fees/funds"
"""


def boat(kind="boat.moored", **fields):
    return {"kind": kind, "serial": "0xb0a7"} | fields


@pytest.fixture
def boats(write):
    write("shard/own/boat.json", json.dumps(BOAT))
    return write("shard/overlay.toml", OWN_KINDS)


def test_an_own_kind_is_validated(boats):
    text = lines(boat(masts=2), boat(masts="two")).decode()
    result = shardwire("check", "--overlay", boats, "--format", "json", "-", stdin=text)
    assert result.returncode == 1
    problems = json.loads(result.stdout)["problems"]
    assert [(p["line"], p["code"], p["pointer"]) for p in problems] == [(2, "schema", "/masts")]


def test_an_own_kind_gets_its_topic_key_and_tombstone(start, boats, broker, prefix):
    sidecar = start("--overlay", boats, "--brokers", broker.address, "--topic-prefix", prefix)
    sidecar.tcp().send(boat(), boat("boat.sunk"))
    moored, sunk, tombstone = broker.await_records(f"{prefix}.boats", 3)
    assert [moored.event, sunk.event] == sidecar.events(topic="boats")
    assert types([moored.event, sunk.event]) == ["boat.moored", "boat.sunk"]
    assert (tombstone.key, tombstone.value) == ("shard/0x0000B0A7", None)
    assert broker.topic_settings(f"{prefix}.boats")["cleanup.policy"] == "compact"


def test_renames_give_the_event_of_the_usual_spelling(write, tmp_path):
    shutil.copytree(ROOT / "schemas", tmp_path / "schemas")
    overlay = write("overlay.toml", (ROOT / "overlay.toml").read_text() + RENAMES)
    theirs = vendor(
        kind="vendor.update", account="Aldric", fees={"gold": 130, "chargePerPeriod": 60}
    )
    ours = vendor(ownerAcct="Aldric", fees={"funds": 130, "chargePerPeriod": 60})
    result = shardwire("replay", "--overlay", overlay, "-", stdin=lines(theirs).decode())
    event = json.loads(result.stdout)
    assert event["type"] == "vendor.listing"
    derived = {"acct": "aldric", "exempt": False, "periodsRemaining": 2}
    assert event["data"] == ours | {"derived": derived}


def test_a_frame_that_no_rename_matches_goes_out_byte_for_byte(write):
    renames = '"/account" = "/ownerAcct"\n"/items/*/cost" = "/items/*/price"'
    overlay = write("overlay.toml", f'inherit = true\n[rename.fields."vendor.listing"]\n{renames}')
    plain = '{"kind": "vendor.listing", "serial": "0x1", "items": [{"price": 1}, {"price": 2}]}'
    frames = plain + "\n" + plain.replace('"price": 2', '"cost": 2')
    first, second = shardwire("replay", "--overlay", overlay, "-", stdin=frames).stdout.splitlines()
    assert plain[:-1] in first
    assert json.loads(second)["data"]["items"] == [{"price": 1}, {"price": 2}]


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("boat.json", "raft.json", "raft.json"),
        ("protocol = 5", 'protocol = "five"', "overlay.toml:2"),
        ("tombstone", "tombstoen", "tombstoen"),
        ("[kinds]", "[kinds", "overlay.toml"),
    ],
)
def test_a_broken_overlay_exits_2_with_the_cause(boats, right, wrong, cause):
    boats.write_text(OWN_KINDS.replace(right, wrong))
    result = shardwire("check", "--overlay", boats, "-", stdin=lines(boat()).decode())
    assert result.returncode == 2
    assert cause in result.stderr
