"""Schemas that zod, TypeBox and pydantic write: they load, agree with Ajv, and can be compared."""

import copy
import json
from datetime import date, datetime, timedelta
from random import Random
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import AnyUrl, BaseModel, Field

from harness import shardwire
from harness.differential import differences, our_errors
from harness.mutations import mutate
from harness.node import node

DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"
LORD = {"name": "Aldric", "town": "Yew"}
VALUES = {
    "war": {
        "id": "123e4567-e89b-42d3-a456-426614174000",
        "at": "2026-09-01T06:00:00Z",
        "day": "2026-09-01",
        "prize": 5,
        "odds": 2,
        "state": "open",
        "lord": LORD,
        "allies": [dict(LORD)],
    },
    "letter": {
        "to": "a@example.org",
        "link": "https://example.org/",
        "wait": "P1D",
        "tag": "lord",
        "read": True,
    },
    "loot": {
        "place": [1, 2],
        "counts": {"ore": 3},
        "note": "rare",
        "item": {"sort": "gold", "amount": 9},
    },
    "rank": {"title": "king", "below": [{"title": "earl", "below": []}]},
}


class Lord(BaseModel):
    name: str = Field(min_length=1, max_length=64)
    town: str | None = None


class War(BaseModel):
    id: UUID
    at: datetime
    day: date
    prize: int = Field(ge=0)
    odds: float = Field(gt=0, lt=100)
    state: Literal["open", "won"]
    lord: Lord | None
    allies: list[Lord] = Field(max_length=3)


class Letter(BaseModel, extra="forbid", regex_engine="python-re"):
    to: str
    link: AnyUrl
    wait: timedelta
    tag: str = Field(pattern="^(?!gm)[a-z]+$")
    read: bool = False


class Gold(BaseModel):
    sort: Literal["gold"]
    amount: int


class Deed(BaseModel):
    sort: Literal["deed"]
    town: str


class Loot(BaseModel):
    place: tuple[int, int]
    counts: dict[str, int]
    note: str | int | None = None
    item: Annotated[Gold | Deed, Field(discriminator="sort")]


class Rank(BaseModel):
    title: str
    below: list["Rank"]


@pytest.fixture(scope="module")
def generated():
    """Each has its type's name, its schema, and the dialect to tell Ajv where it names none."""
    models = [
        (m.__name__.lower(), m.model_json_schema(), DRAFT_2020) for m in (War, Letter, Loot, Rank)
    ]
    return [(name, schema, None) for name, schema in node("generate.js", None)] + models


def test_each_loads_and_agrees_with_ajv(generated, write):
    jobs = []
    for number, (name, schema, dialect) in enumerate(generated):
        dice = Random(number)
        path = write(f"{number}.json", json.dumps(schema))
        mutants = [mutate(dice, VALUES[name]) for _ in range(400)]
        jobs.append({"path": str(path), "schema": schema, "dialect": dialect, "mutants": mutants})
        assert our_errors(path, [json.dumps(VALUES[name])]) == [None]
    assert differences(jobs)[1] == []


def subschemas(schema):
    if isinstance(schema, dict):
        yield schema
        for key in ("properties", "patternProperties", "$defs", "definitions"):
            yield from subschemas(list(schema.get(key, {}).values()))
        for key in ("items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf"):
            yield from subschemas(schema.get(key))
    elif isinstance(schema, list):
        for part in schema:
            yield from subschemas(part)


def make_nullable(part):
    inner = dict(part)
    part.clear()
    part["anyOf"] = [inner, {"type": "null"}]


# Each has the keyword that a subschema needs for it.
EDITS = [
    ("properties", lambda part: part["properties"].update(fresh={"type": "string"})),
    ("properties", lambda part: part["properties"].popitem()),
    ("required", lambda part: part["required"].pop(0)),
    ("required", lambda part: part["required"].append("fresh")),
    ("type", lambda part: part.update(type="boolean")),
    ("type", lambda part: part.update(maximum=7, maxLength=7, maxItems=1)),
    ("format", make_nullable),
    ("format", lambda part: part.update(format="hostname")),
    ("pattern", lambda part: part.pop("pattern")),
    ("enum", lambda part: part["enum"].append("fresh")),
    ("const", lambda part: part.update(const="fresh")),
    ("anyOf", lambda part: part["anyOf"].pop()),
    ("anyOf", lambda part: part["anyOf"].reverse()),
    ("oneOf", lambda part: part["oneOf"].pop()),
]


def test_compat_decides_their_edits_soundly_and_with_evidence(generated, write):
    edits = undecided = breaks = backed = 0
    for number, (name, schema, _) in enumerate(generated):
        dice = Random(number)
        old = write("old.json", json.dumps(schema))
        lines = [mutate(dice, VALUES[name])[0] for _ in range(100)]
        valid = [line for line, code in zip(lines, our_errors(old, lines), strict=True) if not code]
        for keyword, edit in EDITS:
            edited = copy.deepcopy(schema)
            if not (parts := [part for part in subschemas(edited) if keyword in part]):
                continue
            edit(dice.choice(parts))
            new = write("new.json", json.dumps(edited))
            result = shardwire("compat", "--format", "json", old, new)
            if "names no $id" in result.stderr or "beside this schema" in result.stderr:
                continue  # The edit has removed what a $ref names.
            changes = json.loads(result.stdout)["changes"]
            edits += 1
            undecided += any(change["reason"] == "undecided" for change in changes)
            if not any(change["breaks"] in ("emitters", "both") for change in changes):
                assert not any(our_errors(new, valid)), edited
            evidence = [one for change in changes for one in change["evidence"]]
            breaks += result.returncode
            backed += bool(evidence)
            texts = [json.dumps(one["value"]) for one in evidence]
            for side, path in (("old", old), ("new", new)) if texts else ():
                assert [not code for code in our_errors(path, texts)] == [
                    one["acceptedBy"] == side for one in evidence
                ]
    print(f"{edits} edits, {undecided} undecided, {breaks} break, {backed} with evidence")
    assert undecided < edits / 10
    assert backed > breaks * 0.8
