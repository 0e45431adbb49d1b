"""The overlay, the schemas and the C# emitter agree, and keep protocol 5 as it was released."""

import json
import re

import pytest
import tomllib

from harness import ROOT, shardwire

FROZEN = ROOT / "tests/fixtures/protocol-5"
OVERLAY = tomllib.loads((ROOT / "overlay.toml").read_text())
FOLDERS = {OVERLAY["protocol"]: OVERLAY["schemas"]} | {
    int(number): table["schemas"] for number, table in OVERLAY.get("protocols", {}).items()
}
EMITTER = ROOT / "overlay/Shardwire"
OWN_EVENTS = [
    "account.login.unconfirmed",
    "alert.cleared",
    "alert.raised",
    "alert.updated",
    "frame.rejected",
    "server.gap",
]
LATER_OWN_EVENTS = ["account.notice", "account.erased"]
SENT_TO_THE_SHARD = {"link.welcome", "link.ack", "link.refused", "options.set", "options.save"}


def kinds_in(protocol):
    return {
        name: kind
        for name, kind in OVERLAY["kinds"].items()
        if protocol in kind.get("protocols", FOLDERS)
    }


def changes_to(path):
    """Less new values in an enum, since consumers are told to ignore unknown ones."""
    result = shardwire("compat", "--format", "json", FROZEN / path, ROOT / path)
    assert result.stdout, result.stderr
    return [one for one in json.loads(result.stdout)["changes"] if one["reason"] != "enum-widened"]


def test_the_overlay_does_not_break_protocol_5():
    changes = changes_to("overlay.toml")
    assert [change for change in changes if change["fails"]] == []


@pytest.mark.parametrize("name", [*(f"v5/{kind}" for kind in OWN_EVENTS), "envelope/event"])
def test_the_sidecars_own_events_do_not_break_consumers(name):
    changes = changes_to(f"schemas/{name}.json")
    # No emitter sends these, so they may narrow.
    assert [change for change in changes if change["breaks"] in ("consumers", "both")] == []


def test_the_emitter_declares_the_overlays_protocol():
    source = (EMITTER / "Link/Protocol.cs").read_text()
    assert re.findall(r"const int Version = (\d+);", source) == [str(OVERLAY["protocol"])]


def test_each_kind_that_the_emitter_sends_is_in_the_overlay():
    names = set()
    for path in EMITTER.rglob("*.cs"):
        source = path.read_text()
        names.update(re.findall(r'(?:Begin\(|Kind\s*=>?)\s*"([a-z]+\.[\w.-]+)"', source))
    assert {"server.hello", "house.removed", "account.login.result"} <= names
    assert names - SENT_TO_THE_SHARD - {"link.ask"} <= kinds_in(OVERLAY["protocol"]).keys()


@pytest.mark.parametrize("protocol", FOLDERS)
def test_each_folder_holds_one_schema_for_each_kind(protocol):
    assert FOLDERS[protocol] == f"schemas/v{protocol}"
    files = {name: kind["schema"] for name, kind in kinds_in(protocol).items()}
    if protocol == 5:
        files |= {name: f"{name}.json" for name in OWN_EVENTS + LATER_OWN_EVENTS}
    folder = ROOT / FOLDERS[protocol]
    assert sorted(path.name for path in folder.iterdir()) == sorted(files.values())
    for name, file in files.items():
        schema = json.loads((folder / file).read_text())
        assert schema["$id"] == f"urn:shardwire:v{protocol}:{name}"
        assert schema["properties"]["kind"]["const"] == name


def test_no_schema_folder_is_left_out_of_the_overlay():
    folders = {f"schemas/{path.name}" for path in (ROOT / "schemas").glob("v*")}
    assert folders == {*FOLDERS.values(), "schemas/v5"}
