"""The Linux bundle, in roots that hold little or nothing."""

import shutil
import subprocess

import pytest

from harness import ROOT, environment, shardwire

DIST = ROOT / "build/dist"
CAPTURE = ROOT / "tests/fixtures/shard-capture.ndjson"


@pytest.fixture(scope="module")
def bundle(unpack):
    return unpack("shardwire-*-linux-x86_64.tar.gz")


@pytest.fixture
def empty_root(bundle, tmp_path):
    shutil.copy(bundle / "bin/shardwire", tmp_path)
    return tmp_path


def inside(root, *arguments, **options):
    command = ["chroot", root, "/shardwire", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment(), **options)


def test_the_sums_cover_the_three_files():
    checked = subprocess.check_output(["sha256sum", "--check", "SHA256SUMS"], cwd=DIST, text=True)
    assert checked.count(": OK") == 3


def test_it_ships_the_licences(bundle):
    folder = bundle / "share/doc/shardwire/licences"
    licences = {path.name for path in folder.iterdir()}
    assert licences >= {"librdkafka", "curl", "zeromq3", "openssl", "libc6", "libabsl", "simdjson"}
    assert "TERMS AND CONDITIONS" in (folder / "common-licenses/Apache-2.0").read_text()


def test_it_replays_in_an_empty_root(empty_root):
    result = inside(empty_root, "replay", "-", input=CAPTURE.read_text())
    assert result.stdout == shardwire("replay", CAPTURE).stdout != ""


@pytest.mark.parametrize(
    "store", ["ssl/certs/ca-certificates.crt", "pki/ca-trust/extracted/pem/tls-ca-bundle.pem"]
)
def test_it_finds_names_and_certificates(
    empty_root, certificate, tls_receiver, scram_doctor, store
):
    receiver, webhook_test = tls_receiver
    path = empty_root / "etc" / store
    path.parent.mkdir(parents=True)
    (empty_root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    (empty_root / "etc/nsswitch.conf").write_text("hosts: myhostname [UNAVAIL=return] resolve\n")
    assert "certificate" in inside(empty_root, *webhook_test).stdout
    assert receiver.posts == []

    shutil.copy(certificate, path)
    assert inside(empty_root, *webhook_test).returncode == 0
    examined = inside(empty_root, *scram_doctor)
    assert (examined.returncode, "2.6.1" in examined.stdout) == (0, False), examined.stdout


def test_the_main_integration_tests_pass(bundle, integration):
    files = "link kafka kafka_kills kafka_outages kafka_state market webhooks setup"
    files += " conformance_job mail_faults discord_bot"
    # No library can be preloaded into a static program, so its clock cannot be moved.
    assert integration(bundle / "bin/shardwire", files, "-k", "not a_code_that_never_went") == 0


def test_each_example_runs_from_the_bundle(bundle, integration):
    (bundle / "node_modules").symlink_to(ROOT / "node_modules")
    assert integration(bundle / "bin/shardwire", "portal php node every_site example_safes") == 0
