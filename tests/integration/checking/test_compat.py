"""`shardwire compat`."""

import json

import pytest

from harness import ROOT, shardwire

E, C, BOTH, NOBODY = "emitters", "consumers", "both", "nobody"
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
NULL = {"type": "null"}
REF = {"$ref": "#/definitions/d"}


def fields(**properties):
    return {"type": "object", "properties": properties}


def tree(leaf):
    return {**REF, "definitions": {"d": fields(leaf=leaf, next=REF)}}


def tagged(tag, **properties):
    return fields(tag={"const": tag}, **properties) | {"required": ["tag"]}


def joined(*parts):
    return {"allOf": parts, "unevaluatedProperties": False}


def derived(**properties):
    return {"$id": "urn:shardwire:v5:own", "readOnly": True, **fields(**properties)}


def compare(old, new):
    result = shardwire("compat", "--format", "json", old, new)
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    assert result.returncode == (0 if report["compatible"] else 1)
    return result.returncode, report["changes"]


SAME = [
    ({"title": "a", "x-note": 1}, True),
    ({"enum": ["a", 1]}, {"enum": [1.0, "a"]}),
    ({"const": "a"}, {"enum": ["a"], **TEXT}),
    ({"type": "boolean"}, {"enum": [True, False]}),
    ({**WHOLE, "minimum": 1}, {**WHOLE, "exclusiveMinimum": 0}),
    ({"minLength": 0, "uniqueItems": False}, {}),
    (fields(a=TEXT), {**fields(a={"$ref": "#t"}), "$defs": {"t": {"$id": "#t", **TEXT}}}),
    (tree(TEXT), fields(leaf=TEXT, next={"$ref": "#"})),
    ({"not": {"enum": [1, 2], "title": "a"}}, {"not": {"enum": [2, 1]}}),
    ({"anyOf": [TEXT, {"items": {"$ref": "#"}}]},) * 2,
    ({"type": ["string", "null"], "maxLength": 3}, {"anyOf": [NULL, TEXT | {"maxLength": 3}]}),
    ({"oneOf": [NULL, fields(a=TEXT)]}, {"anyOf": [fields(a=TEXT), NULL]}),
    ({"allOf": [fields(a=TEXT), fields(b=WHOLE)]}, fields(a=TEXT, b=WHOLE)),
    ({}, {"propertyNames": TEXT}),
    (
        joined(fields(a=TEXT), fields(b=TEXT)),
        fields(a=TEXT, b=TEXT) | {"additionalProperties": False},
    ),
    ({"anyOf": [{"const": 1}, {"const": 2}]}, {"enum": [2, 1]}),
    ({"items": [TEXT], "additionalItems": False}, {"prefixItems": [TEXT], "items": False}),
]
# The second is the narrower. Each is also tried the other way round.
NARROWED = [
    ({"type": "number"}, WHOLE, "/type", "type"),
    ({"type": ["string", "null"]}, TEXT, "/type", "type"),
    ({"enum": [1, 2]}, {"enum": [1]}, "/enum", "enum"),
    (TEXT, {"const": "a"}, "/const", "enum"),
    ({"minimum": 1}, {"minimum": 1.5}, "/minimum", "bound"),
    ({}, {"exclusiveMaximum": 5}, "/exclusiveMaximum", "bound"),
    ({"maximum": 2**53 + 1}, {"maximum": 2**53}, "/maximum", "bound"),
    ({"maxLength": 5}, {"maxLength": 4}, "/maxLength", "bound"),
    ({}, {"minItems": 1}, "/minItems", "bound"),
    ({}, {"items": TEXT}, "/items/type", "type"),
    ({"items": [TEXT, {}]}, {"items": [TEXT, WHOLE]}, "/items/1/type", "type"),
    ({}, {"additionalProperties": TEXT}, "/additionalProperties/type", "type"),
    (fields(title={}), fields(title=TEXT), "/properties/title/type", "type"),
    (fields(**{"a/b": {}}), fields(**{"a/b": TEXT}), "/properties/a~1b/type", "type"),
    (tree({}), tree(TEXT), "/definitions/d/properties/leaf/type", "type"),
]
CLOSED = {"additionalProperties": False}
CHANGED = [
    (TEXT, WHOLE, "/type", "type-changed", BOTH),
    (TEXT, False, "", "forbidden", BOTH),
    (fields(), {**fields(a=TEXT), "required": ["a"]}, "/required", "required-added", E),
    ({"required": ["a"]}, {}, "/required", "required-removed", C),
    (fields(), fields(a=TEXT), "/properties/a", "field-added", NOBODY),
    (fields(a=TEXT), fields(), "/properties/a", "field-removed", C),
    (fields(a=TEXT) | CLOSED, fields() | CLOSED, "/properties/a", "field-removed", BOTH),
    (
        {**fields(), "additionalProperties": TEXT},
        {**fields(a=WHOLE), "additionalProperties": TEXT},
        "/properties/a/type",
        "type-changed",
        BOTH,
    ),
    ({}, CLOSED, "/additionalProperties", "object-closed", E),
    (CLOSED, {}, "/additionalProperties", "object-opened", C),
    ({}, {"pattern": "a"}, "/pattern", "pattern-added", E),
    ({"pattern": "a"}, {"pattern": "b"}, "/pattern", "pattern-changed", BOTH),
    ({"format": "ipv4"}, {}, "/format", "format-removed", C),
    (fields() | CLOSED, fields(a=TEXT) | CLOSED, "/properties/a", "field-added", C),
    (
        {"anyOf": [fields(), NULL]},
        {"anyOf": [fields(a=TEXT), NULL]},
        "/anyOf/0/properties/a",
        "field-added",
        NOBODY,
    ),
    ({"oneOf": [tagged(1), tagged(2)]}, {"oneOf": [tagged(2)]}, "/oneOf/0", "branch-removed", E),
    ({"oneOf": [tagged(2)]}, {"oneOf": [tagged(1), tagged(2)]}, "/oneOf/0", "branch-added", C),
    (
        {"oneOf": [tagged(1, a={}), tagged(2)]},
        {"oneOf": [tagged(2), tagged(1, a=TEXT)]},
        "/oneOf/1/properties/a/type",
        "type-narrowed",
        E,
    ),
    (
        {"if": TEXT, "then": {}},
        {"if": TEXT, "then": {"maxLength": 1}},
        "/then/maxLength",
        "bound-narrowed",
        E,
    ),
    ({"not": TEXT}, {"not": WHOLE}, "/not", "rule-changed", BOTH),
    ({"not": {"enum": [1, 2]}}, {"not": {"enum": [1]}}, "/not", "rule-changed", C),
    ({"not": {"enum": [1]}}, {"not": {"enum": [1, 2]}}, "/not", "rule-changed", E),
    ({"multipleOf": 10}, {"multipleOf": 2}, "/multipleOf", "multiple-changed", C),
    ({"multipleOf": 0.5}, {"multipleOf": 2}, "/multipleOf", "multiple-changed", E),
    ({"multipleOf": 2}, {"multipleOf": 3}, "/multipleOf", "multiple-changed", BOTH),
    ({"not": {"pattern": "a+"}}, {"not": {"pattern": "a"}}, "/not", "undecided", BOTH),
    (
        fields(a={"readOnly": True}),
        fields(a={"readOnly": True} | TEXT),
        "/properties/a/type",
        "type-narrowed",
        E,
    ),
    ({"readOnly": True}, {"readOnly": True} | TEXT, "/type", "type-narrowed", E),
    (
        joined(fields(a=TEXT)),
        joined(fields(a=TEXT, b=TEXT)),
        "/allOf/0/properties/b",
        "field-added",
        C,
    ),
    (derived(a={}), derived(a=TEXT), "/properties/a/type", "type-narrowed", NOBODY),
    (derived(a=WHOLE), derived(a=TEXT), "/properties/a/type", "type-changed", C),
    (fields(a={}), derived(a=TEXT), "/properties/a/type", "type-narrowed", E),
]
PAIRS = [
    *[(old, new, []) for old, new in SAME],
    *[(old, new, [(at, f"{what}-narrowed", E)]) for old, new, at, what in NARROWED],
    *[(new, old, [(at, f"{what}-widened", C)]) for old, new, at, what in NARROWED],
    *[(old, new, [tuple(change)]) for old, new, *change in CHANGED],
]


@pytest.mark.parametrize(("old", "new", "expected"), PAIRS)
def test_schema_pairs(write, old, new, expected):
    status, changes = compare(write("a.json", json.dumps(old)), write("b.json", json.dumps(new)))
    assert [(c["pointer"], c["reason"], c["breaks"]) for c in changes] == expected
    assert status == any(breaks != NOBODY for _, _, breaks in expected)


def test_text_names_the_place_and_whom_it_breaks(write):
    old = write("a.json", "\ufeff" + json.dumps(fields(a=TEXT)) + "\r\n")
    result = shardwire("compat", old, write("b.json", json.dumps(fields(b=TEXT))))
    assert result.stdout.splitlines() == [
        "error: /properties/a: is gone [field-removed; breaks consumers]",
        '  only the new schema accepts {"a":0}',
        "note: /properties/b: is a new optional field; an emitter may already use the name"
        " [field-added; breaks nobody]",
        "not compatible: 2 changes, 1 failing",
    ]


@pytest.mark.parametrize("bad", ['{"maxLenght": 1}', "{", '{"$ref": "#"}'])
def test_a_schema_that_does_not_compile_is_wrong_usage(write, bad):
    paths = write("good.json", "{}"), write("bad.json", bad)
    for result in shardwire("compat", *paths), shardwire("compat", *reversed(paths)):
        assert result.returncode == 2
        assert "bad.json" in result.stderr


KIND = '[kinds.war]\nschema = "war.json"\ntopic = "guilds"\nkey = "guild"\n'
V5 = 'protocol = 5\nschemas = "text"\n' + KIND
V6 = 'protocol = 6\nschemas = "whole"\n' + KIND
SIX = '[protocols.6]\nschemas = "whole"\n'
FIVE = '[protocols.5]\nschemas = "text"\n'
RENAME_KIND = '[rename.kinds]\nfight = "war"\n'
RENAME_FIELD = '[rename.fields.war]\n"/clan" = "/guild"\n'
BUMP = ["protocol-raised", "protocol-dropped", "protocol-added", "type-changed"]


@pytest.fixture
def overlays(write):
    write("text/war.json", json.dumps(fields(guild=TEXT)))
    write("whole/war.json", json.dumps(fields(guild=WHOLE)))
    return lambda old, new: (write("old.toml", old), write("new.toml", new))


@pytest.mark.parametrize(
    ("old", "new", "failing", "passing"),
    [
        (V5, V5, [], []),
        (V5, V5.replace("text", "whole"), ["type-changed"], []),
        (V5, V5 + SIX, [], ["protocol-added", "type-changed"]),
        (V5, V5.replace("text", "whole") + SIX, ["type-changed"], BUMP[2:]),
        (V5 + SIX, V5 + SIX.replace("whole", "text"), ["type-changed"], []),
        (V5, V6, [], BUMP),
        (V5 + SIX, V6 + FIVE, ["protocol-raised"], []),
        (V5 + SIX.replace("whole", "text"), V6.replace("whole", "text") + FIVE, [], BUMP[:1]),
        (V5, V5 + "lenient = true\n", ["lenient-changed"], []),
        (V5 + "lenient = true\n", V5, ["lenient-changed"], []),
        (V5, V6.replace("guilds", "wars"), [], [*BUMP, "topic-changed"]),
        (V5, V5.replace("guilds", "wars") + SIX, ["topic-changed"], BUMP[2:]),
        (V6, V5, ["protocol-lowered"] * 2, ["protocol-added"]),
        (V5 + SIX, V5, ["protocol-lowered"], []),
        (V6 + '[protocols.5]\nschemas = "text"\n', V6, ["protocol-dropped"], []),
        (V5, V5.replace('"guild"', '"name"'), ["key-changed"], []),
        (V5, V5 + "tombstone = true\n", ["tombstone-changed"], []),
        (V5, V5 + "[topics.guilds]\ncompacted = true\n", ["compacted-changed"], []),
        (V5, V5.replace("kinds.war", "kinds.feud"), ["kind-removed"], ["kind-added"]),
        (V5 + RENAME_KIND + RENAME_FIELD, V5, ["rename-removed"] * 2, []),
        (V5, V5 + RENAME_KIND + RENAME_FIELD, [], ["rename-added"] * 2),
        (V5, V5 + '[rename.fields.war]\n"/guild" = "/clan"\n', ["rename-added"], []),
        (V5, V5.replace("war.json", "lost.json"), ["schema-missing"], []),
        (V5, V6.replace('schema = "war.json"\n', ""), ["schema-missing"], []),
    ],
)
def test_overlay_pairs(overlays, old, new, failing, passing):
    status, changes = compare(*overlays(old, new))
    assert [c["reason"] for c in changes if c["fails"]] == failing
    assert [c["reason"] for c in changes if not c["fails"]] == passing
    assert status == bool(failing)


@pytest.mark.parametrize(
    ("kind", "pointer"),
    [("vendor.listing", "/fees/funds"), ("house.decay", "/stage"), ("boat.decay", "/ownerAcct")],
)
def test_a_protocol_may_not_lose_what_warnings_need(overlays, write, kind, pointer):
    holder, _, name = pointer.rpartition("/")
    schema = (ROOT / f"schemas/v5/{kind}.json").read_text().replace(f'"{name}"', '"other"')
    write(f"v6/{kind}.json", schema)
    six = 'inherit = true\nprotocols.6.schemas = "v6"\n'
    old, new = overlays("inherit = true\n", six)
    (failing,) = (change for change in compare(old, new)[1] if change["fails"])
    assert failing["reason"] == "does-not-load"
    checked = shardwire("check", "--overlay", new, "-")
    assert checked.returncode == 2
    for message in failing["message"], checked.stderr:
        assert f"{kind} in protocol 6 does not describe {pointer}" in message

    renamed = f'{six}[rename.fields."{kind}"]\n"{holder}/other" = "{pointer}"\n'
    assert compare(*overlays("inherit = true\n", renamed))[0] == 0


@pytest.mark.parametrize(
    ("kind", "old", "new", "cause"),
    [
        ("vendor.listing", '"integer"', '"string"', "allows no value like 1 at /fees/funds"),
        ("house.decay", '"IDOC"', '"idoc"', 'allows no "IDOC" at /stage'),
    ],
)
def test_a_protocol_may_not_change_what_the_rules_read(overlays, write, kind, old, new, cause):
    write(f"v6/{kind}.json", (ROOT / f"schemas/v5/{kind}.json").read_text().replace(old, new))
    status, changes = compare(
        *overlays("inherit = true", 'inherit = true\nprotocols.6.schemas = "v6"')
    )
    assert (status, cause in changes[-1]["message"]) == (1, True)


def test_a_change_across_a_bump_names_its_kind_and_protocols(overlays):
    change = compare(*overlays(V5, V5 + SIX))[1][-1]
    assert (change["kind"], change["oldProtocol"], change["newProtocol"]) == ("war", 5, 6)
    assert (change["pointer"], change["breaks"]) == ("/properties/guild/type", BOTH)


def test_files_that_cannot_be_compared_are_wrong_usage(overlays, write, tmp_path):
    good, lacking = overlays(V5, V5.replace("war.json", "lost.json"))
    write("bad/war.json", '{"type": "text"}')
    bad = write("bad.toml", V6.replace("whole", "bad"))
    schema = tmp_path / "text/war.json"
    for pair in [
        (lacking, good),
        (good, bad),
        (good, schema),
        (good, tmp_path / "absent.toml"),
        (schema, tmp_path / "absent.json"),
    ]:
        assert shardwire("compat", *pair).returncode == 2, pair
