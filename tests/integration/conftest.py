import socket
import subprocess
import uuid

import pytest

from harness import BINARY, Broker, Sidecar, environment
from harness.browser import chromium
from harness.discord_api import DiscordApi
from harness.mail_server import MailServer, make_certificate
from harness.receiver import Receiver


@pytest.fixture
def start(tmp_path):
    """Starts sidecars on one data folder. Each that is still up at the end must stop cleanly."""
    started = []

    def start_sidecar(*arguments, **options):
        started.append(Sidecar(tmp_path / "sidecar", *arguments, **options))
        return started[-1]

    yield start_sidecar
    statuses = [sidecar.stop() for sidecar in started if sidecar.process.returncode is None]
    if started:
        print(started[-1].log)
    assert not any(statuses)


@pytest.fixture
def sidecar(start):
    return start()


@pytest.fixture(params=["tcp", "zmq"])
def transport(request):
    return request.param


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """One node for the whole run. A test keeps to the topics under its `prefix`."""
    node = Broker(tmp_path_factory.mktemp("kafka"), "auto.create.topics.enable=false")
    yield node
    node.stop()


@pytest.fixture
def prefix():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def start_with_kafka(start, broker, prefix):
    return lambda **options: start("--brokers", broker.address, "--topic-prefix", prefix, **options)


@pytest.fixture
def dead_broker():
    """An address that refuses connections, held so that nothing else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def receiver():
    """For webhooks. It is down until its `listen` is called."""
    made = Receiver()
    yield made
    made.close()


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("keys") / "both.pem")


@pytest.fixture
def mail(certificate):
    server = MailServer(certificate).start()
    yield server
    server.hangs = False
    server.stop()


@pytest.fixture
def start_with_mail(start, mail):
    def start_sidecar(env=None, settings=None, **more):
        settings = {"notices.gather": "0s"} | mail.settings(**more) | (settings or {})
        return start(settings=settings, env=mail.env | (env or {}))

    return start_sidecar


@pytest.fixture
def discord():
    api = DiscordApi()
    yield api
    api.close()


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A browser tab that shares nothing with other tests."""
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def simulate():
    """Starts simulated shards, and stops them at the end."""
    started = []

    def start_shard(sidecar, *flags):
        command = [BINARY, "simulate", "--connect", sidecar.address("link"), *map(str, flags)]
        started.append(subprocess.Popen(command, env=environment()))
        return started[-1]

    yield start_shard
    for shard in started:
        shard.kill()
        shard.wait()
