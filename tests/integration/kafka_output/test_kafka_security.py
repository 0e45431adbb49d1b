"""TLS, SASL and ACLs, on one node with a listener for each."""

import base64
import ctypes
import subprocess
from contextlib import closing

import pytest

from harness import Broker, wait_for
from harness.delivery import MODES, await_delivery, await_ready, await_trouble, journal
from harness.distance import Distance
from harness.frames import beat, house, padded

USER = "sidecar"
PASSWORD = "Vas-Flam-7c41e9"
MODULE = "org.apache.kafka.common.security"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """One self-signed certificate serves as authority, broker and client."""
    folder = tmp_path_factory.mktemp("keys")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        f"-subj /CN={USER} -addext subjectAltName=IP:127.0.0.1,DNS:localhost "
        "-keyout key.pem -out cert.pem"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    both = (folder / "key.pem").read_text() + (folder / "cert.pem").read_text()
    (folder / "both.pem").write_text(both)
    return folder


@pytest.fixture(scope="module")
def distance():
    with closing(Distance(round_trip=0.16)) as relay:
        yield relay


@pytest.fixture(scope="module")
def node(tmp_path_factory, keys, distance):
    """Its plain listener, which the test reads through, may do anything."""
    node = Broker(
        tmp_path_factory.mktemp("secured"),
        "auto.create.topics.enable=false",
        "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users=User:ANONYMOUS",
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={keys}/both.pem",
        "ssl.truststore.type=PEM",
        f"ssl.truststore.location={keys}/cert.pem",
        "listener.name.ssl.ssl.client.auth=required",
        "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config="
        f'{MODULE}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";',
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config="
        f"{MODULE}.scram.ScramLoginModule required;",
        flags=[
            *("--advertise", f"SSL={distance.port}"),
            *("--listener", "SSL", "--listener", "SASL_SSL"),
            *("--scram", f"SCRAM-SHA-512=[name={USER},password={PASSWORD}]"),
        ],
    )
    distance.target = int(node.listener("SSL").rsplit(":", 1)[1])
    yield node
    node.stop()


@pytest.fixture
def connect(start, node, keys, prefix):
    def start_secured(protocol, properties, mode="at-least-once", env=None):
        base = {"security.protocol": protocol, "ssl.ca.location": keys / "cert.pem"}
        settings = {f"kafka.properties.{key}": value for key, value in (base | properties).items()}
        settings |= {"kafka.delivery": mode, "kafka.topic_prefix": prefix}
        if "debug" in properties:
            settings["log.level"] = "debug"
        sidecar = start("--brokers", node.listener(protocol), settings=settings, env=env)
        sidecar.deliver(beat(1), beat(2))
        return sidecar

    return start_secured


def login(mechanism="PLAIN", password=PASSWORD):
    return {"sasl.mechanism": mechanism, "sasl.username": USER, "sasl.password": password}


def assert_delivers(node, prefix, sidecar, mode="at-least-once"):
    await_delivery(node, mode, journal(sidecar), f"{prefix}.server")
    await_ready(sidecar)


def assert_keeps_secret(sidecar, password):
    shown = [sidecar.get(path).body.decode() for path in ("/readyz", "/v1/status", "/metrics")]
    assert sidecar.stop() == 0
    assert "librdkafka: " in sidecar.log
    on_the_wire = base64.b64encode(f"\0{USER}\0{password}".encode()).decode()
    for text in [*shown, sidecar.log]:
        assert password not in text
        assert on_the_wire not in text


def test_tls_with_a_client_certificate(connect, node, keys, prefix):
    node.grant(f"CN={USER}", "TOPIC", prefix, "CREATE", "WRITE")
    key = keys / "key.pem"
    properties = {"ssl.certificate.location": keys / "cert.pem", "debug": "all"}
    sidecar = connect("SSL", properties | {"ssl.key.pem": f"${{file:{key}}}"})
    assert_delivers(node, prefix, sidecar)
    assert_keeps_secret(sidecar, key.read_text().splitlines()[1])


def test_exactly_once_starts_over_tls_from_far_away(start, node, keys, prefix, distance):
    for kind, operations in [
        ("TOPIC", "CREATE WRITE READ"),
        ("GROUP", "READ"),
        ("TRANSACTIONAL_ID", "WRITE"),
    ]:
        node.grant(f"CN={USER}", kind, prefix, *operations.split())
    files = {"ca": "cert.pem", "certificate": "cert.pem", "key": "key.pem"}
    settings = {
        f"kafka.properties.ssl.{name}.location": keys / file for name, file in files.items()
    }
    settings |= {"kafka.properties.security.protocol": "SSL", "kafka.delivery": "exactly-once"}
    sidecar = start(
        "--brokers", f"127.0.0.1:{distance.port}", "--topic-prefix", prefix, settings=settings
    )
    sidecar.deliver(beat(1), beat(2))
    assert_delivers(node, prefix, sidecar, "exactly-once")


def test_a_denied_topic_repeats_nothing_on_the_others(connect, node, prefix):
    node.grant(USER, "TOPIC", prefix, "CREATE", "DESCRIBE")
    node.grant(USER, "TOPIC", f"{prefix}.server", "WRITE")
    sidecar = connect("SASL_SSL", login())
    sidecar.deliver(padded(200), beat(3))
    await_trouble(sidecar, f"{prefix}.other", "grant this client Write")

    def tries():
        sidecar.deliver(beat(4), padded(200))
        return sidecar.get("/v1/status").json()["counters"]["kafkaRestarts"] >= 3

    wait_for(tries, "two more tries")
    node.grant(USER, "TOPIC", prefix, "WRITE")
    await_delivery(node, "exactly-once", journal(sidecar), f"{prefix}.server", f"{prefix}.other")


def test_a_new_topic_that_may_not_be_created_gets_its_cure(connect, node, prefix):
    for topic in ("houses", "vendors", "logins", "alerts", "server", "other", "rejected"):
        node.create_topic(f"{prefix}.{topic}", 1, {})
    node.grant(USER, "TOPIC", prefix, "WRITE")
    sidecar = connect("SASL_SSL", login())
    assert_delivers(node, prefix, sidecar)
    for command in ("status", "doctor"):
        text = sidecar.command(command).stdout
        assert f"{prefix}.notices" in text
        assert "create it yourself with cleanup.policy=compact" in text


def test_a_broker_with_an_unknown_certificate_is_not_trusted(connect, tmp_path):
    await_trouble(connect("SASL_SSL", login() | {"ssl.ca.location": tmp_path}), "certificate")


@pytest.mark.parametrize(("source", "mode"), [("env", MODES[0]), ("file", MODES[1])])
def test_sasl_plain_logs_in_and_never_shows_the_password(
    connect, node, prefix, write, source, mode
):
    node.grant(USER, "TOPIC", prefix, "CREATE", "WRITE")
    if mode == "exactly-once":
        node.grant(USER, "TOPIC", f"{prefix}.server", "READ")
        node.grant(USER, "GROUP", prefix, "READ")
        node.grant(USER, "TRANSACTIONAL_ID", prefix, "WRITE")
    place = "KAFKA_PASSWORD" if source == "env" else write("password", f"\ufeff{PASSWORD}\r\n")
    properties = login(password=f"${{{source}:{place}}}") | {"debug": "all"}
    sidecar = connect("SASL_SSL", properties, mode, env={"KAFKA_PASSWORD": PASSWORD})
    assert_delivers(node, prefix, sidecar, mode)
    assert_keeps_secret(sidecar, PASSWORD)


def test_a_wrong_password_is_reported_and_not_shown(connect):
    sidecar = connect("SASL_SSL", login(password="In-Lor-55d0") | {"debug": "all"})
    await_trouble(sidecar, "Authentication failed")
    assert_keeps_secret(sidecar, "In-Lor-55d0")


def test_events_wait_while_access_is_denied(connect, node, prefix):
    node.grant(USER, "TOPIC", prefix, "CREATE")
    sidecar = connect("SASL_SSL", login())
    await_trouble(sidecar, f"{prefix}.server", "grant this client Write")
    node.grant(USER, "TOPIC", prefix, "WRITE")
    assert_delivers(node, prefix, sidecar)
    assert 1 <= sidecar.log.count("grant this client Write") <= 2


def test_exactly_once_names_each_right_that_it_lacks(connect, node, prefix):
    node.grant(USER, "TOPIC", prefix, "CREATE", "WRITE")
    sidecar = connect("SASL_SSL", login(), "exactly-once")
    await_trouble(sidecar, "cannot start transactions", f"Write on the transactional id {prefix}.")
    node.grant(USER, "TRANSACTIONAL_ID", prefix, "WRITE")
    await_trouble(sidecar, "cannot read the cursor", "Read on the group")
    node.grant(USER, "GROUP", prefix, "READ")
    await_trouble(sidecar, "cannot store the cursor", f"on the topic {prefix}.server")
    node.grant(USER, "TOPIC", f"{prefix}.server", "READ")
    assert_delivers(node, prefix, sidecar, "exactly-once")


def test_a_restore_names_the_right_that_its_clean_up_lacks(connect, node, prefix, tmp_path):
    node.grant(USER, "TOPIC", prefix, "CREATE", "WRITE")
    first = connect("SASL_SSL", login())
    assert first.command("store", "backup", tmp_path / "backup").returncode == 0
    first.deliver(house())
    node.await_records(f"{prefix}.houses", 1)
    first.stop()
    assert first.command("store", "restore", tmp_path / "backup", "--yes").returncode == 0
    second = connect("SASL_SSL", login())
    wait_for(lambda: "needs Read on it" in second.command("status").stdout, "the cure")
    assert_delivers(node, prefix, second)
    second.kill()
    node.grant(USER, "TOPIC", prefix, "READ")
    connect("SASL_SSL", login())
    wait_for(lambda: not node.live(f"{prefix}.houses"), "the tombstone")


def test_a_consumer_needs_only_the_documented_rights(start, node, keys, prefix):
    start("--brokers", node.address, "--topic-prefix", prefix).deliver(house())
    node.await_records(f"{prefix}.houses", 1)
    node.grant(USER, "TOPIC", f"{prefix}.houses", "READ")
    node.grant(USER, "GROUP", prefix, "READ")
    properties = login() | {"security.protocol": "SASL_SSL", "ssl.ca.location": keys / "cert.pem"}
    flags = [f"-X{name}={value}" for name, value in properties.items()]
    command = ["kcat", "-b", node.listener("SASL_SSL"), *flags, "-Xauto.offset.reset=earliest"]
    command += ["-c1", "-G", f"{prefix}-site", f"{prefix}.houses"]
    assert b"house.decay" in subprocess.check_output(command, timeout=30)


def test_scram_with_an_old_librdkafka_is_warned_of_at_start(connect):
    if ctypes.CDLL("librdkafka.so.1").rd_kafka_version() >= 0x020601FF:
        pytest.skip("this system's librdkafka can log in with SCRAM")
    sidecar = connect("SASL_SSL", login("SCRAM-SHA-512"))
    assert "use librdkafka 2.6.1 or later" in sidecar.log
    await_trouble(sidecar, "Authentication failed")
