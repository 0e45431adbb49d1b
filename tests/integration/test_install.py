"""The main job, done by a copy that is installed outside the checkout."""

import os
import pwd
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


def may_install():
    """Only as root, and only where no real installation could be harmed."""
    known = subprocess.run(["dpkg", "--status", "shardwire"], capture_output=True, check=False)
    has_user = any(user.pw_name == "shardwire" for user in pwd.getpwall())
    has_files = any(map(os.path.lexists, [DATA, "/etc/shardwire", "/usr/bin/shardwire"]))
    return os.geteuid() == 0 and known.returncode != 0 and not has_user and not has_files


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (made,) = folder.glob("shardwire_*.deb")
    return made


@pytest.fixture(scope="module")
def unpacked(package):
    run("dpkg-deb", "--extract", package, package.parent / "root")
    return package.parent / "root"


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


def test_the_package_does_the_main_job(package, unpacked, do_main_job, tmp_path):
    if not may_install():
        settings = ["--config", unpacked / SETTINGS, "--data-dir", tmp_path / "data"]
        do_main_job(unpacked / "usr/bin/shardwire", "run", *settings)
        return
    try:
        run("dpkg", "--install", package)
        unit = Path("/usr", UNIT)
        do_main_job(
            *shlex.split(unit_value(unit, "ExecStart")),
            user=unit_value(unit, "User"),
            group=unit_value(unit, "Group"),
            extra_groups=[],
        )
        with Path("/", SETTINGS).open("a") as settings:
            settings.write("# edited\n")
        run("dpkg", "--install", package)
        assert Path("/", SETTINGS).read_text().endswith("# edited\n")
        run("dpkg", "--purge", "shardwire")
        assert not Path("/", SETTINGS).exists()
        assert (DATA / "journal.db").owner() == "shardwire"
        assert DATA.stat().st_mode & 0o777 == 0o700
    finally:
        run("dpkg", "--purge", "shardwire", stderr=subprocess.DEVNULL)
        shutil.rmtree(DATA, ignore_errors=True)
        run("userdel", "shardwire")


def test_the_package_names_its_libraries_and_holds_the_manual(package, unpacked):
    assert "librdkafka1" in run("dpkg-deb", "--field", package, "Depends")
    assert (unpacked / "usr/share/doc/shardwire/docs/operating.md").is_file()
    assert (unpacked / "usr/share/shardwire/schemas/v5/house.decay.json").is_file()
    lines = (unpacked / SETTINGS).read_text().splitlines()
    assert [line for line in lines if re.match(r"\w", line)] == [f'data_dir = "{DATA}"']


def test_the_man_page_has_an_entry_for_every_command(unpacked):
    listing = run(unpacked / "usr/bin/shardwire", "--help").split("Subcommands:")[1]
    commands = set(re.findall(r"^  (\S+)", listing, re.MULTILINE))
    page = (unpacked / "usr/share/man/man1/shardwire.1").read_text().replace("\\-", "-")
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
