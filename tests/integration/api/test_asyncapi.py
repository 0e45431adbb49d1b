"""`shardwire asyncapi`, judged by the official parser, and the same documents over HTTP."""

import json
import re
import runpy
import shlex
import shutil
import subprocess

import pytest

from harness import ROOT, shardwire
from harness.frames import lines, vendor
from harness.node import node
from harness.schemas import SCHEMAS

TOPICS = {
    "house": "houses",
    "vendor": "vendors",
    "account": "logins",
    "alert": "alerts",
    "server": "server",
    "sweep": "server",
    "frame": "rejected",
}

OVERLAY = """
inherit = true
schemas = "v5"
protocols.6.schemas = "v6"
topics.guilds.compacted = true
kinds."guild.war" = { schema = "guild.war.json", topic = "guilds", key = "guild" }
"""

GO_READER = """package main
import ("encoding/json"; "os")
func read[Event any](text string) {
    var event Event
    if err := json.Unmarshal([]byte(text), &event); err != nil { panic(err) }
    json.NewEncoder(os.Stdout).Encode(event)
}
"""

# Every way to refer within a schema, and a field and a value that only look like keywords.
WAR = {
    "$id": "https://shard.example/war.json",
    "type": "object",
    "properties": {
        "guild": {"$ref": "#/definitions/short%20name", "maxLength": 1},
        "kills": {"$ref": "#count"},
        "banner": {"$ref": "banner.json"},
        "ally": {"$ref": "#"},
        "const": {"$ref": "war.json#/definitions/count"},
        "seal": {"const": {"$id": "wax"}},
        "spy": False,
        "motto": True,
    },
    "definitions": {
        "short name": {"type": "string", "maxLength": 8},
        "count": {"$id": "#count", "type": "integer"},
        "banner": {
            "$id": "banner.json",
            "properties": {"hue": {"$ref": "#/definitions/count"}},
            "definitions": {"count": {"enum": ["red"]}},
        },
    },
}


@pytest.fixture
def overlay(write, tmp_path):
    for folder in ("v5", "v6"):
        shutil.copytree(ROOT / "schemas/v5", tmp_path / folder)
    write("v5/guild.war.json", json.dumps(WAR))
    write("v6/guild.war.json", "\ufeff" + json.dumps(WAR | {"required": ["kind"]}))
    return write("overlay.toml", OVERLAY)


def asyncapi(*arguments):
    result = shardwire("asyncapi", *arguments)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def replayed(text, *arguments):
    result = shardwire("replay", *arguments, "-", stdin=text)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def matches(document, events):
    answer = node("asyncapi.js", {"document": document, "events": events})
    assert answer["errors"] == []
    return answer["matches"]


def topic_of(kind):
    return "notices" if kind == "account.notice" else TOPICS[kind.split(".")[0]]


def test_each_real_event_fits_its_own_message_and_no_other():
    capture = (ROOT / "tests/fixtures/shard-capture.ndjson").read_text()
    *events, unknown = replayed(capture + '{"kind":"house.decay"}\n{"kind":"boat.sunk"}\n')
    kinds = [event["type"] for event in events]
    assert {kind.split(".")[0] for kind in kinds} == set(TOPICS)
    spoiled = events[0] | {"data": {}}

    assert matches(asyncapi("--brokers", "127.0.0.1:9092"), [*events, unknown, spoiled, None]) == [
        *([f"shardwire.{topic_of(kind)} v5.{kind}"] for kind in kinds),
        ["shardwire.other unknown"],
        [],
        [f"shardwire.{topic} tombstone" for topic in ("boats", "houses", "vendors")],
    ]


def test_an_own_kind_keeps_its_references_in_each_protocol(overlay):
    good = {"guild": "Yew", "kills": 3, "banner": {"hue": "red"}, "const": 1}
    good |= {"kind": "guild.war", "ally": {"kind": "guild.war"}, "seal": {"$id": "wax"}}
    hello = {"kind": "server.hello", "protocol": 6, "shard": "britannia", "bootId": "b1"}
    old, _, new = replayed(lines(good, hello, good).decode(), "--overlay", overlay)
    faults = [
        {"guild": "Far too long"},
        {"kills": "3"},
        {"banner": {"hue": 3}},
        {"ally": {}},
        {"const": "1"},
        {"spy": "Bob"},
        {"seal": {"x-id": "wax"}},
    ]
    spoiled = [new | {"data": good | fault} for fault in faults]

    assert matches(asyncapi("--overlay", overlay), [old, new, *spoiled]) == [
        ["shardwire.guilds v5.guild.war"],
        ["shardwire.guilds v6.guild.war"],
        *([] for _ in faults),
    ]


def test_the_copy_in_the_docs_is_up_to_date():
    is_current = json.loads((ROOT / "docs/asyncapi.json").read_text()) == asyncapi()
    assert is_current, "run: build/release/shardwire asyncapi > docs/asyncapi.json"


class TestGeneratedTypes:
    """By the manual's commands, for a shard with a kind and a protocol of its own."""

    @pytest.fixture
    def generate(self, overlay, write, tmp_path):
        fields = {"guild": {"type": "string"}, "kills": {"$ref": "#/definitions/count"}}
        war = {
            "type": "object",
            "properties": fields,
            "definitions": {"count": {"type": "integer"}},
        }
        for folder in ("v5", "v6"):
            write(f"{folder}/guild.war.json", json.dumps(war))
        (tmp_path / "asyncapi.json").write_text(json.dumps(asyncapi("--overlay", overlay)))
        shutil.copy(ROOT / "docs/openapi.yaml", tmp_path)
        page = (ROOT / "docs/websites.md").read_text()

        def run_commands(ending):
            for tool, version, flags in re.findall(
                rf"^npx ([\w-]+)@(\S+) (.*{ending})$", page, re.M
            ):
                assert f'"{tool}": "{version}"' in (ROOT / "package.json").read_text()
                command = [ROOT / "node_modules/.bin" / tool, *shlex.split(flags)]
                subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

        return run_commands

    @pytest.fixture
    def events(self):
        """Real ones, and then the same with a field and words of a later release."""
        never = vendor(fees={"nextPayAt": "0001-01-01T00:00:00", "funds": 1}, name=None)
        capture = (ROOT / "tests/fixtures/shard-capture.ndjson").read_text()
        real = replayed(capture) + replayed(lines(never).decode())
        later = json.loads(json.dumps(real))
        for event in later:
            event["data"]["later"] = 1
            for holder in event["data"], event["data"].get("derived", {}):
                words = {"cause", "stage", "verdict", "dismissalCause", "reason", "code"}
                holder |= dict.fromkeys(words & holder.keys(), "later")
            if "derived" in event["data"]:
                event["data"]["derived"]["warnings"] = ["later"]
        return real + later

    @staticmethod
    def type_of(event):
        return "EventV5" + event["type"].title().replace(".", "")

    def test_typescript(self, generate, tmp_path):
        generate(r"\.ts")
        assert node("types.js", {"folder": str(tmp_path)}) == []

    def test_python(self, generate, events, tmp_path):
        generate(r"\.py")
        types = runpy.run_path(str(tmp_path / "events.py"))
        read = [types[self.type_of(event)].from_dict(event) for event in events]
        assert [each.id for each in read] == [event["id"] for event in events]
        assert read[-1].data.derived.warnings == ["later"]

    def test_go(self, generate, events, tmp_path):
        generate(r"\.go")
        reads = "".join(
            f"read[{self.type_of(event)}]({json.dumps(json.dumps(event))})\n" for event in events
        )
        (tmp_path / "main.go").write_text(GO_READER + f"func main() {{\n{reads}}}\n")
        printed = subprocess.check_output(["go", "run", "main.go", "events.go"], cwd=tmp_path)
        again = [json.loads(line) for line in printed.splitlines()]
        assert [each["id"] for each in again] == [event["id"] for event in events]
        assert again[-1]["data"]["derived"]["warnings"] == ["later"]


def test_the_parser_refuses_a_broken_document():
    document = asyncapi()
    del document["components"]["schemas"]["v5.house.decay"]
    assert node("asyncapi.js", {"document": document, "events": []})["errors"]


def test_the_bindings_follow_the_settings():
    document = asyncapi(
        *("--topic-prefix", "uo", "--brokers", "127.0.0.1:1,127.0.0.1:2"),
        *("--set", "kafka.partitions=7"),
    )
    assert [each["host"] for each in document["servers"].values()] == ["127.0.0.1:1", "127.0.0.1:2"]
    assert set(document["channels"]) == {*TOPICS.values(), "boats", "other", "notices"}
    for topic, channel in document["channels"].items():
        kafka = channel["bindings"]["kafka"]
        policy = "compact" if topic in ("houses", "vendors", "boats", "notices") else "delete"
        assert (kafka["topic"], kafka["partitions"]) == (f"uo.{topic}", 7)
        assert kafka["topicConfiguration"]["cleanup.policy"] == [policy]
    messages = document["components"]["messages"]
    assert (
        "<shard>/<subject>" in messages["v5.house.decay"]["bindings"]["kafka"]["key"]["description"]
    )
    assert "headers" in messages["v5.house.decay"]
    assert "headers" not in messages["tombstone"]


def test_http_serves_the_document_and_every_schema(start, overlay):
    sidecar = start("--overlay", overlay)
    assert sidecar.get("/v1/asyncapi").json() == asyncapi("--overlay", overlay)
    index = sidecar.get("/v1/schemas").json()
    served = {each["dataschema"]: sidecar.get(each["path"]).json() for each in index["schemas"]}
    for kind, path in SCHEMAS.items():
        assert served[f"urn:shardwire:v5:{kind}"] == json.loads(path.read_text())
    assert sidecar.get("/v1/schemas/v5/guild.war.json").json() == WAR
    assert served["urn:shardwire:v6:guild.war"]["required"] == ["kind"]
    assert sidecar.get(index["envelope"]).json()["$id"] == "urn:shardwire:envelope:event"


def test_the_documents_need_a_token_and_are_only_read(sidecar):
    for path in ("/v1/asyncapi", "/v1/schemas", "/v1/schemas/v5/house.decay.json"):
        assert sidecar.request(path).status == 401
        assert sidecar.request(path, sidecar.token(), "HEAD").status == 200
        assert sidecar.request(path, sidecar.token(), "POST").status == 405
    missing = sidecar.get("/v1/schemas/v5/house.decay")
    assert missing.status == 404
    assert missing.json()["message"].endswith("/v1/schemas/v5/house.decay.json")
