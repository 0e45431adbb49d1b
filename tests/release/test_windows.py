"""The Windows program, under Wine."""

import hashlib
import os
import re
import shutil
import socket
import ssl
import struct
import subprocess

import pytest

from harness import ROOT, Sidecar, environment, wait_for
from harness.frames import house, vendor
from harness.program import BINARY

FOLDERS = sorted({path.parent.name for path in (ROOT / "tests/unit").glob("*/*.cc")})
FIXTURES = ROOT / "tests/fixtures"


def wine(*arguments, **options):
    return subprocess.run(["wine", *arguments], capture_output=True, env=environment(), **options)


@pytest.fixture(scope="module", autouse=True)
def windows(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("wine")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WINEPREFIX", str(prefix))
        patch.setenv("WINEDEBUG", "-all")
        patch.setenv("WINEDLLOVERRIDES", "mscoree=;mshtml=;winemenubuilder.exe=")
        patch.setenv("LC_ALL", "C.UTF-8")
        subprocess.run(["wineserver", "--persistent"], check=True)
        # Wine's own services would keep a captured stream open.
        for command in (["wineboot", "--init"], ["winecfg", "-v", "win10"]):
            subprocess.run(["wine", *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        # In the run that made the folder, Wine's service manager starts nothing.
        for flag in ("--kill", "--wait", "--persistent"):
            subprocess.run(["wineserver", flag], check=True)
        subprocess.run(["wine", "wineboot"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        yield prefix
        subprocess.run(["wineserver", "--kill"], check=True)


@pytest.fixture(scope="module")
def exe(unpack):
    return unpack("shardwire-*-windows-x86_64.zip") / "shardwire.exe"


@pytest.fixture(scope="module")
def program(exe):
    script = exe.with_name("shardwire-under-wine")
    script.write_text(f'#!/bin/sh\nexec wine "{exe}" "$@"\n')
    script.chmod(0o755)
    return script


def test_it_needs_only_what_windows_has(exe):
    headers = subprocess.check_output(["objdump", "-p", exe], text=True)
    windows = """advapi32 bcrypt crypt32 dbghelp iphlpapi kernel32 msvcrt mswsock secur32 user32
        ws2_32"""
    assert set(re.findall(r"dll name: (\w+)", headers.lower())) <= set(windows.split())
    assert (exe.parent / "licences/openssl").is_file()
    assert (exe.parent / "licences/common-licenses/Apache-2.0").is_file()


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_unit_tests_pass(folder):
    result = wine(ROOT / f"build/windows/{folder}_test.exe", "--gtest_brief=1")
    assert result.returncode == 0, result.stdout.decode(errors="replace")


@pytest.mark.parametrize(
    "name", ["link", "kafka_kills", "kafka", "http", "market", "webhooks", "discord_bot"]
)
def test_the_main_integration_tests_pass(program, integration, name):
    assert integration(program, name) == 0


def test_it_sends_mail(program, integration):
    chosen = "tls_is_verified or server_down or well_formed or explains"
    assert integration(program, "mail", "-k", chosen) == 0


def test_replay_gives_the_bytes_that_linux_gives(exe):
    files = [FIXTURES / "shard-capture.ndjson", *FIXTURES.glob("stories/*.ndjson")]
    # A story with no believable time takes that of the clock.
    for path in (path for path in files if path.stem != "seconds"):
        expected = subprocess.run([BINARY, "replay", path], capture_output=True).stdout
        assert wine(exe, "replay", "-", input=path.read_bytes()).stdout == expected != b""


def test_a_data_folder_moves_between_the_two(exe, tmp_path):
    folder = tmp_path / "Bjørn's 数据🏰"
    first = Sidecar(folder)
    first.deliver(house(), vendor())
    written = first.events()
    first.kill()
    data = ["--data-dir", first.data_dir]
    assert b"britannia" in wine(exe, "shard", "list", *data).stdout
    backup = folder / "cöpy.db"
    for command in (["backup", backup], ["backup", backup], ["restore", backup, "--yes"]):
        assert wine(exe, "store", *command, *data).returncode == 0
    second = Sidecar(folder)
    try:
        assert second.events()[: len(written)] == written
        assert second.tcp().hello()["ack"] == 2
    finally:
        second.stop()


def test_it_names_a_port_that_another_program_holds(exe, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as held:
        taken = f"127.0.0.1:{held.getsockname()[1]}"
        result = wine(exe, "run", "--data-dir", tmp_path, "--listen", taken, timeout=30)
    assert (result.returncode, taken.encode() in result.stderr) == (1, True)


def test_it_trusts_the_certificate_store(exe, certificate, tls_receiver, scram_doctor):
    receiver, webhook_test = tls_receiver
    assert wine(exe, *webhook_test).returncode == 1
    assert receiver.posts == []

    pem = re.search(r"-----BEGIN CERTIFICATE.*", certificate.read_text(), re.DOTALL)[0]
    der = ssl.PEM_cert_to_DER_cert(pem)
    key = r"HKLM\Software\Microsoft\SystemCertificates\Root\Certificates"
    blob = struct.pack("<III", 32, 1, len(der)) + der
    name = rf"{key}\{hashlib.sha1(der).hexdigest().upper()}"
    wine("reg", "add", name, "/v", "Blob", "/t", "REG_BINARY", "/d", blob.hex(), check=True)
    assert wine(exe, *webhook_test).returncode == 0
    examined = wine(exe, *scram_doctor)
    assert examined.returncode == 0, examined.stdout


def test_setup_and_the_service(exe, windows, tmp_path):
    shard = tmp_path / "Mein Shärd"
    for name in ("Scripts", "Config"):
        (shard / name).mkdir(parents=True)
    (shard / "Config/Server.cfg").write_text("Name=Yew")
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        link, http = (f"127.0.0.1:{held.getsockname()[1]}" for held in (a, b))
    assert wine(exe, "setup", shard, "--listen", link, "--http", http).returncode == 0
    assert (shard / "Config/Shardwire.cfg").read_text().count("Shard=yew") == 1

    for _ in range(2):
        result = wine(exe, "service", "install")
        assert result.returncode == 0, result.stderr
    assert wine(exe, "simulate", "--connect", link, "--frames", "50", "--rate", "0").returncode == 0
    assert b"simulated" in wine(exe, "status", cwd=tmp_path).stdout
    second = wine(exe, "run", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", timeout=30)
    assert b"in use by another shardwire" in second.stderr

    (log,) = windows.glob("drive_c/users/*/AppData/Local/shardwire/data/shardwire.log")
    assert wine("sc", "stop", "shardwire").returncode == 0
    wait_for(lambda: log.read_text().count("stopping") == 2, "a clean stop")
    os.truncate(log, 5 * 2**20)
    assert wine(exe, "service", "install").returncode == 0
    assert log.stat().st_size < 2**20 < log.with_name("shardwire.1.log").stat().st_size

    assert wine(exe, "service", "remove").returncode == 0
    assert b"no answer" in wine(exe, "status").stderr
    assert wine("sc", "query", "shardwire").returncode != 0
    shutil.rmtree(log.parents[1])
