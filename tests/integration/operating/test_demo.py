"""scripts/run and `shardwire demo`, from its start to Ctrl-C."""

import json
import os
import re
import signal
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from harness import BINARY, ROOT, environment, wait_for


def processes_with(variable):
    """The ids of the processes that inherited this NAME=VALUE."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if variable.encode() in path.read_bytes().split(b"\0"):
                found.append(int(path.parent.name))
    return found


@pytest.mark.parametrize("flags", [[], ["--kafka"]], ids=["embedded", "kafka"])
def test_it_shows_events_and_ctrl_c_stops_everything(tmp_path, flags):
    scratch, output = tmp_path / "scratch", tmp_path / "output"
    scratch.mkdir()
    operators = {f"SHARDWIRE_{name}_TOKEN": "the-operators" for name in ("LINK", "READ", "ADMIN")}
    with output.open("wb") as sink:
        demo = subprocess.Popen(
            [ROOT / "scripts/run", *flags],
            cwd=tmp_path,
            env=environment({"SHARDWIRE_BINARY": str(BINARY), "TMPDIR": str(scratch), **operators}),
            stdout=sink,
            stderr=sink,
            start_new_session=True,
            # A test run in the background inherits an ignored SIGINT, which no shell can trap.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def shows_each_kind():
        text = output.read_text()
        assert demo.poll() is None, text
        return all(kind in text for kind in ("house.decay", "vendor.listing", "account.login"))

    def shows_a_live_date():
        dates = re.findall(r"alert\.raised .* due (\S+)", output.read_text())
        return any(datetime.fromisoformat(date) > datetime.now(UTC) for date in dates)

    try:
        wait_for(shows_each_kind, "houses, vendors and logins", 120)
        wait_for(
            lambda: all(kind in output.read_text() for kind in ("alert.raised", "alert.cleared")),
            "an alert to be raised and cleared",
            40,
        )
        wait_for(shows_a_live_date, "an alert whose date has not passed")
        wait_for(lambda: "account.notice" in output.read_text(), "a notice")
        wait_for(lambda: "| To stop these messages" in output.read_text(), "a player's mail", 40)
        assert re.search(r"enters the world, and reads:\n  \| Your ", output.read_text())
        assert "link code for aldric: " in output.read_text()
        site, token = re.search(r"status page: (\S+)/#token=(\w+)", output.read_text()).groups()
        assert f"{site}/market" in output.read_text()
        assert json.load(urlopen(f"{site}/v1/public/market"))["total"] > 0
        status_request = Request(f"{site}/v1/status", headers={"Authorization": f"Bearer {token}"})
        assert urlopen(status_request).status == 200
        assert "the-operators" not in output.read_text()
        assert processes_with(f"TMPDIR={scratch}")
    finally:
        if demo.poll() is None:
            os.killpg(demo.pid, signal.SIGINT)
        status = demo.wait(40)

    assert status == 0
    assert processes_with(f"TMPDIR={scratch}") == []
    assert list(scratch.iterdir()) == []
    assert not re.search(r":(7780|7788|9092)\b", output.read_text()), "a default port was taken"
    assert "frame.rejected" not in output.read_text()
