"""`shardwire check` on a capture as a whole."""

import json

import pytest

from harness import ROOT, shardwire
from harness.frames import TIME, T, beat, beats, hello, house, lines, login, sweep, vendor

ATTEMPT = {"kind": "account.login.attempt", "t": T, "acct": "ALDRIC", "ip": "10.0.0.1"}
RESULT = login(ip="10.0.0.1")
LATER = beat(1, t=T + 6000)
BEGIN = sweep("houses")[0]
FEES = {"funds": 70, "chargePerPeriod": 60, "nextPayAt": TIME, "payIntervalSec": 86_400}
DYNAMIC, REFRESHED = {"dynamicDecay": True}, {"lastRefreshed": TIME}


def paying(without="", **more):
    return vendor(fees={name: FEES[name] for name in FEES if name != without} | more)


def warnings(text):
    result = shardwire("check", "--strict", "--format", "json", "-", stdin=text)
    problems = json.loads(result.stdout)["problems"]
    assert result.returncode == (1 if problems else 0)
    assert all(problem["severity"] == "warning" for problem in problems)
    return [(problem["line"], problem["code"]) for problem in problems]


FAULTY = {
    "gap": ([hello(), *beats(1, 4)], 3, "seq-gap"),
    "repeat": ([hello(), *beats(1, 2, 2, 3)], 4, "seq-order"),
    "step back": ([hello(), *beats(1, 2, 1, 3)], 4, "seq-order"),
    "no seq": ([hello(), *beats(1), beat(2)], 3, "seq-missing"),
    "serial twice": (sweep("houses", house(1), house(1)), 4, "sweep-count"),
    "sweep begun again": ([BEGIN, *sweep("houses")], 1, "sweep-open"),
    "sweep open at the end": ([hello(), BEGIN, {"kind": "server.shutdown"}], 2, "sweep-open"),
    "sweep never begun": (sweep("houses")[1:], 1, "sweep-count"),
    **{f"no {name}": ([paying(name)], 1, "no-warning-possible") for name in FEES},
    "unset interval": ([paying(payIntervalSec=0)], 1, "no-warning-possible"),
    "no period": ([house(schedule={"dynamicDecay": False}, **REFRESHED)], 1, "no-warning-possible"),
    "no next stage": ([house(stage="IDOC", schedule=DYNAMIC)], 1, "no-warning-possible"),
    "no result in time": ([ATTEMPT, LATER], 1, "attempt-unsettled"),
    "no result by the end": ([hello(), ATTEMPT], 2, "attempt-unsettled"),
    "one result for two": ([ATTEMPT, ATTEMPT, RESULT, LATER], 2, "attempt-unsettled"),
    "other address": ([ATTEMPT, login(ip="10.0.0.2"), LATER], 1, "attempt-unsettled"),
}

SOUND = {
    "resend": [hello(), *beats(1, 2), hello(), *beats(2, 3)],
    "new boot": [hello(), *beats(1, 2), hello(boot="boot2"), *beats(1)],
    "unnumbered": [hello(), beat(1), beat(2)],
    "sweep": sweep("houses", house(1), house(2)),
    "sweep cut by a new connection": [hello(), BEGIN, hello(), *sweep("houses")],
    "sweep cut by a crash": [hello(), BEGIN, {"kind": "server.shutdown", "crashed": True}],
    "two sweeps at once": [BEGIN, *sweep("vendors"), sweep("houses")[-1]],
    "every operand": [paying()],
    "the date itself": [paying("payIntervalSec", dismissalAt=TIME)],
    "no fees": [vendor(), vendor(fees={}), vendor(fees={"exempt": True})],
    "no charge": [paying("payIntervalSec", chargePerPeriod=0)],
    "a date that nobody knows": [house(stage="Greatly", schedule=DYNAMIC)],
    "settled": [hello(), ATTEMPT, RESULT, LATER],
    "rejected": [login(accepted=False, reason="BadPass")],
    "lone attempt": [ATTEMPT],
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_placed_on_its_line_and_can_be_allowed(name):
    frames, line, code = FAULTY[name]
    text = lines(*frames).decode()
    assert warnings(text) == [(line, code)]
    assert shardwire("check", "--strict", "--allow", code, "-", stdin=text).returncode == 0


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_conversation_is_clean(name):
    assert warnings(lines(*SOUND[name]).decode()) == []


@pytest.mark.parametrize(("reason", "early"), [("BadPass", True), ("Invalid", False)])
def test_an_accept_with_a_failures_reason_was_read_too_early(reason, early):
    assert ((1, "verdict-early") in warnings(lines(login(reason=reason)).decode())) == early


def test_a_real_shards_capture_is_clean():
    assert warnings((ROOT / "tests/fixtures/shard-capture.ndjson").read_text()) == []


@pytest.mark.parametrize(("seed", "count"), [("1", "2000"), ("2", "500"), ("3", "101")])
def test_the_simulator_is_clean(seed, count):
    printed = shardwire("simulate", "--print", "--seed", seed, "--frames", count).stdout
    assert "account.login.attempt" in printed
    assert warnings(printed) == []

    # The hello is line 0, so this count would end between an attempt and its result.
    cut = next(n for n, line in enumerate(printed.splitlines()) if "account.login.attempt" in line)
    printed = shardwire("simulate", "--print", "--seed", seed, "--frames", str(cut)).stdout
    assert len(printed.splitlines()) == 1 + cut
    assert warnings(printed) == []


def test_each_file_is_a_link_of_its_own(write):
    files = [write(name, lines(hello(), *beats(1, 2))) for name in ("a.ndjson", "b.ndjson")]
    assert shardwire("check", "--strict", *files).returncode == 0
