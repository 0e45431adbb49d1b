"""The files of scripts/release, unpacked. `scripts/test release` builds them first."""

import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from harness import ROOT, Broker
from harness.mail_server import make_certificate, server_context
from harness.receiver import Receiver, check_signature

DIST = ROOT / "build/dist"


def pytest_collection_modifyitems(items):
    """The first run makes Debian roots, and builds the first release."""
    for item in items:
        item.add_marker(pytest.mark.timeout(1800))


@pytest.fixture(scope="session")
def unpack(tmp_path_factory):
    def unpack_file(pattern):
        (packed,) = DIST.glob(pattern)
        folder = tmp_path_factory.mktemp("unpacked") / "Prögram 目录"
        shutil.unpack_archive(packed, folder)
        (only,) = folder.iterdir()
        return only

    return unpack_file


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """For localhost. The file holds its key too."""
    return make_certificate(tmp_path_factory.mktemp("keys") / "both.pem")


@pytest.fixture
def tls_receiver(certificate):
    """With the flags of a `webhook test` that names it by its host's name."""
    with closing(Receiver()) as receiver:
        receiver.listen(server_context(certificate)).answer = check_signature
        receiver.origin = receiver.origin.replace("127.0.0.1", "localhost")
        flags = [f"--set={key}={value}" for key, value in receiver.settings().items()]
        yield receiver, ["webhook", "test", "site", *flags]


@pytest.fixture(scope="session")
def scram_doctor(tmp_path_factory, certificate):
    """The flags of a `doctor` that logs in with SCRAM over TLS, and names no authority."""
    node = Broker(
        tmp_path_factory.mktemp("kafka"),
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={certificate}",
        "sasl.enabled.mechanisms=SCRAM-SHA-512",
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config="
        "org.apache.kafka.common.security.scram.ScramLoginModule required;",
        flags=["--listener", "SASL_SSL", "--scram", "SCRAM-SHA-512=[name=sidecar,password=word]"],
    )
    properties = {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "SCRAM-SHA-512",
        "sasl.username": "sidecar",
        "sasl.password": "word",
        "compression.type": "zstd",
    }
    yield [
        *("doctor", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"),
        *("--brokers", node.listener("SASL_SSL").replace("127.0.0.1", "localhost")),
        *(f"--set=kafka.properties.{key}={value}" for key, value in properties.items()),
    ]
    node.stop()


@pytest.fixture(scope="session")
def integration():
    """Runs files of tests/integration on another program. "mail" names test_mail.py."""

    def run_tests(program, names, *flags):
        folder = ROOT / "tests/integration"
        files = [next(folder.glob(f"*/test_{name}.py")) for name in names.split()]
        command = [sys.executable, "-m", "pytest", "-q", "--tb=short", *files, *flags]
        env = os.environ | {"SHARDWIRE_BINARY": str(program)}
        return subprocess.run(command, cwd=folder, env=env).returncode

    return run_tests
