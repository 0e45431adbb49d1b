"""Our validator and Ajv judge the same mutated frames."""

import json
import re
from random import Random

from harness import ROOT, shardwire
from harness.mutations import mutate
from harness.node import node
from harness.schemas import SCHEMAS

SEED = 5
MUTATIONS_OF_A_KIND = 1000

# The differences that docs/schemas.md states: our code, and the value put in. Ajv accepts each.
STATED = {
    "an offset without its colon or minutes": ("schema", r".{19,}[+-]\d\d(\d\d)?"),
    "other white space before the time": ("schema", r"\d{4}-\d\d-\d\d\t.*"),
    "an integer beyond 64 bits": ("not-json", r"18446744073709551616|-9223372036854775809"),
    "a number beyond a double": ("not-json", r"1e999"),
    "half of a surrogate pair": ("not-json", "\ud800"),
}


def fixture_frames():
    for path in sorted((ROOT / "tests/fixtures").rglob("*")):
        if path.suffix in (".ndjson", ".jsonl"):
            for record in map(json.loads, path.read_text().splitlines()):
                yield record.get("frame") or record.get("data") or record


def our_errors(schema_path, lines):
    """The first error's code for each line, or None."""
    result = shardwire(
        "check", "--format", "json", "--schema", schema_path, "-", stdin="\n".join(lines)
    )
    report = json.loads(result.stdout)
    assert report["frames"] == len(lines)
    errors = [problem for problem in report["problems"] if problem["severity"] == "error"]
    codes = {problem["line"]: problem["code"] for problem in reversed(errors)}
    return [codes.get(number) for number in range(1, len(lines) + 1)]


def stated_difference(code, value):
    for name, (stated_code, pattern) in STATED.items():
        if code == stated_code and re.fullmatch(pattern, str(value)):
            return name
    return None


def test_we_agree_with_ajv_but_for_the_stated_differences():
    fixtures = list(fixture_frames())
    jobs, values = [], []
    for kind, path in sorted(SCHEMAS.items()):
        schema = json.loads(path.read_text())
        frames = schema["examples"] + [frame for frame in fixtures if frame.get("kind") == kind]
        dice = Random(f"{SEED} {kind}")
        mutants = [mutate(dice, dice.choice(frames)) for _ in range(MUTATIONS_OF_A_KIND)]
        jobs.append({"kind": kind, "schema": schema, "lines": [line for line, _ in mutants]})
        values.append([value for _, value in mutants])

    seen, unexplained = set(), []
    for job, put_in, verdicts in zip(jobs, values, node("judge.js", jobs), strict=True):
        assert 0.05 < sum(verdicts) / len(verdicts) < 0.95, f"{job['kind']} is judged one way"
        codes = our_errors(SCHEMAS[job["kind"]], job["lines"])
        for line, value, code, accepted in zip(job["lines"], put_in, codes, verdicts, strict=True):
            if accepted == (code is None):
                continue
            if name := stated_difference(code, value):
                seen.add(name)
            else:
                unexplained.append(f"{value!r}: we say {code or 'valid'} of {line}")
    assert not unexplained, "\n".join(unexplained[:20])
    assert seen == set(STATED)
