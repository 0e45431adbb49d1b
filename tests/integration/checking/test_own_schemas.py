"""What loading a shard's own schemas and overlay says, and refuses."""

import json

import pytest

from harness import shardwire
from harness.frames import lines
from harness.node import node

DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"
OVERLAY = """inherit = true
[topics]
guilds = { compacted = true }
[kinds]
war = { schema = "war.json", topic = "guilds", key = "guild" }
"""
WAR = {"properties": {"guild": {"type": "string"}}}
FRAME = {"kind": "war", "seq": 1, "t": 1788221005000, "guild": "Yew"}


@pytest.fixture
def overlay(write):
    def write_overlay(schema, text=OVERLAY):
        write("war.json", json.dumps(schema))
        return write("overlay.toml", text)

    return write_overlay


def check(overlay, *frames):
    flags = ("--strict", "--format", "json", "--overlay", overlay)
    result = shardwire("check", *flags, "-", stdin=lines(*frames).decode())
    assert result.stdout, result.stderr
    problems = json.loads(result.stdout)["problems"]
    assert result.returncode == bool(problems)
    return problems, result.stderr


@pytest.mark.parametrize(
    "closing", ["description", "additionalProperties", "unevaluatedProperties"]
)
def test_the_fields_of_every_frame_need_no_schema(overlay, closing):
    path = overlay({"allOf": [WAR]} | WAR | {closing: False})
    assert check(path, FRAME)[0] == []
    assert [p["pointer"] for p in check(path, FRAME | {"spy": 1})[0]] == ["/spy"]


def test_a_bound_beside_a_reference_is_named_where_it_has_no_effect(overlay):
    schema = {"properties": {"guild": {"$ref": "#/$defs/a", "maxLength": 2}}, "$defs": {"a": {}}}
    path = overlay(schema)
    (warning,), _ = check(path, FRAME)
    assert (warning["code"], warning["pointer"]) == ("ref-siblings", "/properties/guild")
    assert warning["file"].endswith("war.json")
    assert "maxLength" in shardwire("replay", "--overlay", path, "-").stderr
    assert [p["code"] for p in check(overlay(schema | {"$schema": DRAFT_2020}), FRAME)[0]] == [
        "schema"
    ]


def test_another_format_is_named_once_and_fails_nothing(overlay):
    path = overlay({"properties": {"guild": {"format": "guid"}, "ally": {"format": "guid"}}})
    problems, notes = check(path, FRAME, FRAME | {"seq": 2})
    assert (problems, notes.count("guid")) == ([], 1)


def test_a_misspelt_key_fails_a_strict_check_with_the_nearest_name(overlay):
    (warning,), _ = check(overlay(WAR, OVERLAY.replace('"guild"', '"gild"')))
    assert warning["code"] == "key-unknown"
    assert warning["message"].endswith('did you mean "guild"?')


def test_frames_that_lack_their_key_replace_no_other(start, overlay, broker, prefix):
    path = overlay(WAR, OVERLAY.replace('"guild" }', '"guild", tombstone = true }'))
    sidecar = start("--overlay", path, "--brokers", broker.address, "--topic-prefix", prefix)
    sidecar.tcp().send({"kind": "war"}, {"kind": "war", "guild": ""}, FRAME)
    records = broker.await_records(f"{prefix}.guilds", 4)
    first, second, keyed, tombstone = sorted(records, key=lambda record: record.key)
    assert len({first.key, second.key, keyed.key}) == 3
    assert tombstone.key == keyed.key == "shard/Yew"
    assert "subject" not in first.event
    assert first.event["data"]["derived"]["warnings"] == ["key-missing"]


def test_a_reference_finds_a_file_beside_the_schema_and_so_do_websites(start, overlay, write):
    parts = {"$id": "https://example.org/p", "$defs": {"a": {"$ref": "short name.json"}}}
    write("parts/names.json", "\ufeff" + json.dumps(parts))
    write("parts/short name.json", json.dumps({"maxLength": 3}))
    place = {"prefixItems": [{"type": "integer"}], "items": False}
    guild = {"$ref": "parts/names.json#/$defs/a", "minLength": 2}
    path = overlay({"$schema": DRAFT_2020, "properties": {"guild": guild, "place": place}})
    good = FRAME | {"place": [1]}
    faults = [{"guild": "Britain"}, {"guild": "Y"}, {"place": [1, 2]}, {"place": ["1"]}]
    assert check(path, good)[0] == []
    assert [len(check(path, good | fault)[0]) for fault in faults] == [1] * 4

    sidecar = start("--overlay", path)
    assert sidecar.get("/v1/schemas/v5/parts/names.json").json() == parts
    sidecar.tcp().send(good)
    (event,) = sidecar.await_events(1)
    events = [event, *(event | {"data": good | fault} for fault in faults)]
    judged = node("asyncapi.js", {"document": sidecar.get("/v1/asyncapi").json(), "events": events})
    assert judged == {"errors": [], "matches": [["shardwire.guilds v5.war"], [], [], [], []]}


@pytest.mark.parametrize(
    ("text", "words"),
    [(None, "cannot be read"), ("{\n,}", "at line 2"), ('{"typ":1}', "part.json#/typ")],
)
def test_a_fault_in_such_a_file_is_named(overlay, write, text, words):
    if text:
        write("part.json", text)
    result = shardwire("check", "--overlay", overlay({"$ref": "part.json"}), "-")
    assert (result.returncode, words in result.stderr) == (2, True), result.stderr


def test_indented_frames_give_one_error_with_a_hint(write):
    path = write("frames.ndjson", f"{json.dumps(FRAME, indent=2)}\n" * 3)
    (problem,) = json.loads(shardwire("check", "--format", "json", path).stdout)["problems"]
    assert "put each frame on one line" in problem["message"]


@pytest.mark.parametrize("half", ["\ud83c", "\udff0"])
def test_half_a_surrogate_pair_is_explained(half):
    result = shardwire("check", "-", stdin=json.dumps(FRAME | {"guild": half}))
    assert "cut inside an emoji" in result.stdout
