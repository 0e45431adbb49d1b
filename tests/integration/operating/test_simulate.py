"""The simulated shard as a website's developer uses it: live dates and link codes."""

import json
import re
import subprocess
import time
from datetime import UTC, datetime
from hashlib import sha256

import pytest

from harness import BINARY, environment, shardwire, wait_for
from harness.frames import data_of

DAY = 86_400


def has_not_passed(instant):
    return datetime.fromisoformat(instant) > datetime.now(UTC)


@pytest.mark.parametrize(("start", "ago"), [("now", 0), ("3d", 3 * DAY)])
def test_a_printed_story_runs_from_its_start_to_the_present(start, ago):
    before = time.time() - 0.001
    printed = shardwire("simulate", "--print", "--start", start).stdout
    times = [json.loads(line)["t"] / 1000 for line in printed.splitlines()]
    assert before - ago <= times[0] <= time.time() - ago
    assert before <= times[-1] <= time.time()


def test_a_seed_prints_the_same_bytes_again():
    first, second = (shardwire("simulate", "--print", "--seed", "7").stdout for _ in range(2))
    assert "vendor.listing" in first
    assert first == second


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--print", "--start", "today"], "it also takes now"),
        (["--print", "--start", "99999d"], "from 2000 to the present"),
        (["--print", "--link", "aldric"], "needs --connect"),
    ],
)
def test_wrong_usage_is_explained(flags, advice):
    result = shardwire("simulate", *flags)
    assert result.returncode == 2
    assert advice in result.stderr


def test_an_unknown_account_is_answered_with_the_known_ones(sidecar):
    result = shardwire("simulate", "--connect", sidecar.address("link"), "--link", "nobody")
    assert result.returncode == 2
    assert "aldric, brenna" in result.stderr


@pytest.mark.parametrize("when", ["now", "10d"])
def test_in_the_present_notices_have_live_dates(start, simulate, when):
    sidecar = start(settings={"notices.gather": "0s"})
    simulate(sidecar, "--start", when, "--rate", "0")

    def has_a_live_date():
        notices = data_of("account.notice", sidecar.events())
        items = [item for notice in notices for item in notice["items"]]
        return any(has_not_passed(item["dueAt"]) for item in items if "dueAt" in item)

    wait_for(has_a_live_date, "a notice whose date has not passed")
    assert "clock-ahead" not in json.dumps(sidecar.events())


@pytest.mark.parametrize("when", ["now", "180d"])
def test_the_code_that_is_shown_links_the_account_once(sidecar, when):
    command = [BINARY, "simulate", "--connect", sidecar.address("link"), "--link", "Brenna"]
    log = sidecar.data_dir.parent / "simulate.log"
    with log.open("wb") as sink:
        shard = subprocess.Popen([*command, "--start", when], stderr=sink, env=environment())
    try:
        shown = r"link code for brenna: (\w{4}-\w{4}-\w{4}) "
        code = wait_for(lambda: re.search(shown, log.read_text()), "a code")[1]
        body = json.dumps({"code": code}).encode()
        first, second = (
            sidecar.request("/v1/links", sidecar.token(), "POST", body) for _ in range(2)
        )
    finally:
        shard.kill()
        shard.wait()

    assert first.json().items() >= {"shard": "simulated", "acct": "brenna"}.items()
    assert second.status == 404
    (frame,) = wait_for(lambda: data_of("account.link.code", sidecar.events()), "the frame")
    assert frame["codeSha256"] == sha256(code.replace("-", "").encode()).hexdigest()
    assert has_not_passed(frame["expiresAt"])
