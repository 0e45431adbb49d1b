"""Protocol 5 beside a made-up protocol 6, whose houses need a `storeys`."""

import json
import shutil

import pytest

from harness import ROOT, shardwire
from harness.frames import THINGS, hello, house, lines

BOTH = '\n[protocols.6]\nschemas = "schemas/v6"\n'


@pytest.fixture(params=["whole", "inherited"])
def overlay(request, tmp_path, write):
    for version in ("v5", "v6"):
        shutil.copytree(ROOT / "schemas/v5", tmp_path / "schemas" / version)
    path = tmp_path / "schemas/v6/house.decay.json"
    schema = json.loads(path.read_text())
    schema["properties"]["storeys"] = {"type": "integer"}
    schema["required"].append("storeys")
    path.write_text(json.dumps(schema))
    base = (ROOT / "overlay.toml").read_text() if request.param == "whole" else "inherit = true"
    return write("overlay.toml", base + BOTH)


def test_the_hello_picks_the_protocol_and_dataschema_names_it(start, overlay, transport):
    sidecar = start("--overlay", overlay)
    old, new = sidecar.connect(transport), sidecar.connect(transport)
    assert old.hello("old") == {
        "kind": "link.welcome",
        "protocol": 5,
        "ack": 0,
        "things": THINGS,
        "asks": True,
    }
    assert new.hello("new", protocol=6) == {
        "kind": "link.welcome",
        "protocol": 6,
        "ack": 0,
        "things": THINGS,
        "asks": True,
    }
    old.deliver(house(seq=1))
    new.deliver(house(seq=1), house(seq=2, storeys=3))
    events = sidecar.get("/v1/events").json()["events"]
    assert [(event["source"], event["dataschema"]) for event in events] == [
        ("/shards/old", "urn:shardwire:v5:server.hello"),
        ("/shards/new", "urn:shardwire:v6:server.hello"),
        ("/shards/old", "urn:shardwire:v5:house.decay"),
        ("/shards/new", "urn:shardwire:v5:frame.rejected"),
        ("/shards/new", "urn:shardwire:v6:house.decay"),
    ]
    assert events[3]["data"]["pointer"] == "/storeys"
    text = lines(*events).decode()
    checked = shardwire("check", "--events", "--strict", "--overlay", overlay, "-", stdin=text)
    assert checked.returncode == 0, checked.stdout


def test_a_plain_link_speaks_the_main_protocol(start, overlay):
    sidecar = start("--overlay", overlay)
    sidecar.tcp().send(house())
    assert sidecar.await_events(1)[0]["dataschema"] == "urn:shardwire:v5:house.decay"


def test_a_shard_upgrades_and_both_versions_survive_a_restart(start, overlay):
    sidecar = start("--overlay", overlay)
    sidecar.deliver(house(1))
    link = sidecar.tcp()
    assert link.hello(protocol=6)["ack"] == 1
    link.deliver(house(2, seq=2, storeys=1))
    assert sidecar.stop() == 0
    houses = start("--overlay", overlay).get("/v1/events", topic="houses").json()["events"]
    assert [event["dataschema"].split(":")[2] for event in houses] == ["v5", "v6"]


def test_a_mismatch_names_every_version(start, overlay):
    sidecar = start("--overlay", overlay)
    for theirs, older in ((4, "emitter"), (7, "sidecar"), (2**32 + 5, "sidecar")):
        refusal = sidecar.tcp().hello(protocol=theirs)
        assert refusal["code"] == "protocol-mismatch"
        for part in (f"protocol {theirs} ", "5 or 6", f"update the {older}"):
            assert part in refusal["message"]


def test_check_follows_each_hello(overlay):
    text = lines(hello(), house(), hello(protocol=6), house(), hello(), house()).decode()
    result = shardwire("check", "--overlay", overlay, "--format", "json", "-", stdin=text)
    problems = json.loads(result.stdout)["problems"]
    assert [(problem["line"], problem["pointer"]) for problem in problems] == [(4, "/storeys")]


def test_only_an_inherited_kind_may_lack_its_schema_in_a_protocols_folder(overlay):
    (overlay.parent / "schemas/v6/sweep.end.json").unlink()
    result = shardwire("check", "--overlay", overlay, "-", stdin="")
    inherits = overlay.read_text().startswith("inherit")
    assert result.returncode == (0 if inherits else 2)
    assert inherits or 'kind "sweep.end" has no schema in protocol 6' in result.stderr


@pytest.mark.parametrize(
    "bump", ['protocol = 6\nschemas = "six"', '[protocols.6]\nschemas = "six"']
)
def test_a_bump_needs_only_the_schemas_that_change(write, bump):
    schema = json.loads((ROOT / "schemas/v5/house.decay.json").read_text())
    write("six/house.decay.json", json.dumps(schema | {"required": ["storeys"]}))
    overlay = write("overlay.toml", f"inherit = true\n{bump}")
    text = lines(hello(protocol=6), house()).decode()
    assert "/storeys" in shardwire("check", "--overlay", overlay, "-", stdin=text).stdout
    assert shardwire("compat", write("old.toml", "inherit = true"), overlay).returncode == 0


def test_a_kind_may_belong_to_one_protocol(overlay, write):
    write("schemas/v6/war.json", '{"required":["guild"]}')
    spec = '[kinds."guild.war"]\nschema = "war.json"\ntopic = "guilds"\nprotocols = [6]\n'
    overlay.write_text(overlay.read_text() + spec)
    war = {"kind": "guild.war"}
    text = lines(hello(), war, hello(protocol=6), war).decode()
    result = shardwire("check", "--overlay", overlay, "--format", "json", "-", stdin=text)
    unknown, invalid = json.loads(result.stdout)["problems"]
    assert (unknown["code"], invalid["pointer"]) == ("unknown-kind", "/guild")


def test_inherited_kinds_follow_another_main_protocol(write):
    overlay = write("overlay.toml", "inherit = true\nprotocol = 6\n")
    text = lines(hello(protocol=6), house()).decode()
    assert shardwire("check", "--strict", "--overlay", overlay, "-", stdin=text).returncode == 0
