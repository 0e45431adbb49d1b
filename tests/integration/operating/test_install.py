"""The main job, done by a copy that is installed outside the checkout."""

import re
import shlex
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from harness import ROOT, TcpLink, environment, wait_for
from harness.frames import vendor
from harness.sidecar import FREE_PORTS

BUILD = ROOT / "build/release"
DATA = Path("/var/lib/shardwire")
SETTINGS = "etc/shardwire/shardwire.toml"
UNIT = "lib/systemd/system/shardwire.service"


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def unit_value(unit, key):
    return re.search(rf"^{key}=(.*)$", unit.read_text(), re.MULTILINE)[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


@pytest.fixture
def do_main_job(broker, prefix, tmp_path):
    def check(*command, **options):
        log = tmp_path / "sidecar.log"
        command = [*command, *FREE_PORTS, "--brokers", broker.address, "--topic-prefix", prefix]
        with log.open("wb") as stderr:
            process = subprocess.Popen(
                command, stderr=stderr, cwd="/", env=environment(), **options
            )
        try:
            wait_for(lambda: "ready\n" in log.read_text(), "the installed sidecar to start")
            fees = {
                "funds": 150,
                "chargePerPeriod": 60,
                "payIntervalSec": 86_400,
                "nextPayAt": "2023-11-15T08:00:00Z",
            }
            with closing(
                TcpLink(re.search(r"link listening on (\S+)", log.read_text())[1])
            ) as link:
                link.hello()
                link.deliver(vendor(ownerAcct="Aldric", fees=fees, seq=1))
            (record,) = broker.await_records(f"{prefix}.vendors", 1)
            # 150 gold pays on the 15th and the 16th.
            derived = record.event["data"]["derived"]
            assert derived["periodsRemaining"] == 2
            assert derived["dismissalAt"] == "2023-11-17T08:00:00.000Z"
            process.terminate()
            assert process.wait(10) == 0
        finally:
            process.kill()
            process.wait()
            print(log.read_text())

    return check


def test_it_holds_the_manual_and_settings_with_a_data_folder(installed):
    assert (installed / "share/doc/shardwire/docs/operating.md").is_file()
    assert (installed / "share/shardwire/schemas/v5/house.decay.json").is_file()
    lines = (installed / SETTINGS).read_text().splitlines()
    assert [line for line in lines if re.match(r"\w", line)] == [f'data_dir = "{DATA}"']


def test_the_man_page_has_an_entry_for_every_command(installed):
    listing = run(installed / "bin/shardwire", "--help").split("Subcommands:")[1]
    commands = set(re.findall(r"^  (\S+)", listing, re.MULTILINE))
    page = (installed / "share/man/man1/shardwire.1").read_text().replace("\\-", "-")
    section = page.split(".SH COMMANDS")[1].split(".SH")[0]
    entries = set(re.findall(r'^\.TP\n\.BI? "?([\w-]+)', section, re.MULTILINE))
    assert "run" in commands
    assert commands - entries == set()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="this system has no systemd")
def test_systemd_accepts_the_unit_and_rates_it_hardened(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path)
    complaints = run(
        "systemd-analyze", "verify", "--man=no", tmp_path / UNIT, stderr=subprocess.STDOUT
    )
    assert "shardwire" not in complaints
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", tmp_path / UNIT)


def test_installing_again_keeps_the_settings(tmp_path, write):
    settings = write(SETTINGS, "# edited\n")
    run("cmake", "--install", BUILD, "--prefix", tmp_path)
    assert settings.read_text() == "# edited\n"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_clone_installs_and_does_the_main_job(do_main_job, tmp_path):
    clone, installed = tmp_path / "clone", tmp_path / "installed"
    run("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), clone)
    # The flags of scripts/test, so that ccache has every object.
    run("cmake", "--preset", "release", "-DSHARDWIRE_WERROR=ON", cwd=clone)
    run("cmake", "--build", "--preset", "release", "--parallel", "2", cwd=clone)
    run("cmake", "--install", clone / "build/release", "--prefix", installed)
    shutil.rmtree(clone)
    command = shlex.split(unit_value(installed / UNIT, "ExecStart"))
    assert command[0] == str(installed / "bin/shardwire")
    do_main_job(*command, "--data-dir", tmp_path / "data")
