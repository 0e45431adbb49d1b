"""`shardwire tail`: filters, colour, and players' text."""

import json
import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from harness import BINARY, environment, replay, shardwire, wait_for
from harness.frames import hello, house, lines, login, vendor

CONTROLS = "\x1b[2J\x1b]0;x\x07\r\n\x9b\u202e"


@pytest.fixture
def events(write):
    shop = vendor(ownerAcct="Brenna", shopName=f"Ingots{CONTROLS}")
    frames = hello(), house(ownerAcct="Aldric"), shop, login("Aldric")
    return write("events.ndjson", lines(*replay(*frames)))


def on_terminal(*arguments, **env):
    ours, theirs = pty.openpty()
    env = environment({"TERM": "xterm", "NO_COLOR": ""} | env)
    with subprocess.Popen([BINARY, "tail", *arguments], stdout=theirs, env=env) as process:
        os.close(theirs)
        output = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:  # It ends with EIO.
            while chunk := terminal.read(4096):
                output += chunk
    assert process.returncode == 0
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        (["--kind", "house"], ["house.decay"]),
        (["--kind", "House.*", "--kind", "vendor.listing"], ["house.decay", "vendor.listing"]),
        (["--kind", "hous"], []),
        (["--acct", "ALDRIC"], ["house.decay", "account.login.result"]),
        (["--acct", "aldric", "--kind", "account"], ["account.login.result"]),
    ],
)
def test_filters(events, flags, kinds):
    result = shardwire("tail", "--input", events, *flags)
    assert result.returncode == 0
    assert [line.split()[2] for line in result.stdout.splitlines()] == kinds
    assert ("matches no known kind" in result.stderr) == (kinds == [])


def test_an_empty_account_is_not_everyone(events):
    result = shardwire("tail", "--input", events, "--acct", "")
    assert (result.returncode, result.stdout) == (2, "")


def test_colours_a_terminal_only(events):
    piped = shardwire("tail", "--input", events).stdout
    coloured = on_terminal("--input", events)
    assert "\x1b" not in piped
    assert coloured != piped
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == piped
    assert on_terminal("--input", events, NO_COLOR="1") == piped


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_players_cannot_drive_the_terminal(events, flags):
    shown = on_terminal("--input", events, "--kind", "vendor", *flags, NO_COLOR="1")
    assert "Ingots" in shown
    assert shown.removesuffix("\n").isprintable()


def test_follows_a_running_sidecar(sidecar, tmp_path):
    sidecar.deliver(house(1), vendor())
    path = tmp_path / "output"
    command = [BINARY, "tail", "--http", sidecar.address("http"), "--data-dir", sidecar.data_dir]
    command += ["--from-start", "--json", "--kind", "house"]
    with path.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, env=environment())
    try:
        wait_for(lambda: path.read_text().count("\n") == 1, "the stored house")
        sidecar.deliver(house(2))
        wait_for(lambda: path.read_text().count("\n") == 2, "the new house")
    finally:
        process.terminate()
        assert process.wait(10) == 0
    shown = [json.loads(line) for line in path.read_text().splitlines()]
    assert shown == [event for event in sidecar.events() if event["type"] == "house.decay"]
