"""`shardwire check --listen`."""

import json
import re
import signal
import subprocess
import time
from contextlib import closing

import pytest

from harness import BINARY, TcpLink, environment, shardwire, wait_for
from harness.frames import T, beat, beats, house

TOKEN = "a-link-token-for-this-test"
WITH_TOKEN = {"SHARDWIRE_LINK_TOKEN": TOKEN}


@pytest.fixture
def listen(tmp_path):
    started = []

    def start_check(*arguments, env=None):
        log = tmp_path / "check.log"
        command = [BINARY, "check", "--listen", "127.0.0.1:0", "--format", "json", *arguments]
        with log.open("wb") as stderr:
            started.append(
                subprocess.Popen(
                    command, stdout=subprocess.PIPE, stderr=stderr, env=environment(env)
                )
            )
        found = wait_for(lambda: re.search(r"listening on (\S+)\n", log.read_text()), "a port")
        return started[-1], found[1]

    yield start_check
    for check in started:
        check.kill()
        check.wait()


def interrupt(check):
    check.send_signal(signal.SIGINT)
    problems = json.loads(check.communicate(timeout=10)[0])["problems"]
    return check.returncode, [(problem["line"], problem["code"]) for problem in problems]


def test_the_simulator_passes_and_is_recorded_without_its_token(listen, tmp_path):
    recording = tmp_path / "capture.ndjson"
    required = ["--strict", "--require", "house.decay", "vendor.listing"]
    check, address = listen("--record", recording, *required, env=WITH_TOKEN)
    played = shardwire(
        "simulate", "--connect", address, "--rate", "0", "--frames", "101", env=WITH_TOKEN
    )
    assert played.returncode == 0
    assert interrupt(check) == (0, [])
    assert TOKEN not in recording.read_text()
    greeting, *frames = map(json.loads, recording.read_text().splitlines())
    assert greeting["kind"] == "server.hello"
    assert [frame["seq"] for frame in frames] == list(range(1, 102))
    assert shardwire("check", recording, *required).returncode == 0


def test_problems_name_the_lines_of_a_recording_that_holds_no_secret(listen, tmp_path):
    recording = tmp_path / "capture.ndjson"
    check, address = listen("--record", recording, env=WITH_TOKEN)
    with closing(TcpLink(address)) as old:
        assert old.hello(protocol=4, token=TOKEN)["code"] == "protocol-mismatch"
    with closing(TcpLink(address)) as link:
        link.hello(token=TOKEN)
        link.deliver(house(seq=1, password="hunter2"), *beats(3), beat(4), *beats(4))
    assert interrupt(check) == (
        1,
        [(1, "protocol-mismatch"), (3, "forbidden-field"), (4, "seq-gap"), (5, "schema")],
    )
    text = recording.read_text()
    assert TOKEN not in text
    assert "hunter2" not in text
    assert json.loads(text.splitlines()[3]) == beat(3, seq=3)
    later = json.loads(shardwire("check", "--format", "json", recording).stdout)["problems"]
    assert [each["code"] for each in later if each["line"] == 3] == ["forbidden-field"]


def test_listening_ends_on_time_and_silence_fails():
    result = shardwire("check", "--listen", "127.0.0.1:0", "--for", "1s")
    assert result.returncode == 1
    assert "[no-frames]" in result.stdout


def test_an_attempt_is_unsettled_after_5_s_of_silence_but_not_when_just_sent(listen):
    attempt = {"kind": "account.login.attempt", "t": T, "acct": "Aldric"}
    check, address = listen("--strict")
    with closing(TcpLink(address)) as link:
        link.hello()
        link.deliver(attempt | {"seq": 1})
        time.sleep(5.1)  # The silence is the input.
        link.deliver(attempt | {"seq": 2})
    assert interrupt(check) == (1, [(2, "attempt-unsettled")])
