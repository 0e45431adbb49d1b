"""Our validator and Ajv judge the same mutated frames."""

import json
from random import Random

from harness import ROOT
from harness.differential import STATED, differences
from harness.mutations import mutate
from harness.schemas import SCHEMAS

SEED = 5
MUTATIONS_OF_A_KIND = 1000


def fixture_frames():
    for path in sorted((ROOT / "tests/fixtures").rglob("*")):
        if path.suffix in (".ndjson", ".jsonl"):
            for record in map(json.loads, path.read_text().splitlines()):
                yield record.get("frame") or record.get("data") or record


def test_we_agree_with_ajv_but_for_the_stated_differences():
    fixtures = list(fixture_frames())
    jobs = []
    for kind, path in sorted(SCHEMAS.items()):
        schema = json.loads(path.read_text())
        frames = schema["examples"] + [frame for frame in fixtures if frame.get("kind") == kind]
        dice = Random(f"{SEED} {kind}")
        mutants = [mutate(dice, dice.choice(frames)) for _ in range(MUTATIONS_OF_A_KIND)]
        jobs.append({"path": str(path), "schema": schema, "mutants": mutants})
    assert differences(jobs) == (set(STATED), [])
