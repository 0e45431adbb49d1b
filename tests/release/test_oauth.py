"""The manual's settings for OAuth. Only a release's librdkafka can fetch a token."""

import base64
import json
import re
import subprocess
import time

import pytest
import tomllib

from harness import ROOT, Broker, environment, wait_for
from harness.frames import house, lines
from harness.link import TcpLink
from harness.receiver import Answer

SECRET = "Kal-Ort-Por-41"
MODULE = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"


def issue_token(post):
    """An unsigned one, which a broker with no keys takes. It lasts three seconds."""
    if (
        post.headers["authorization"]
        != f"Basic {base64.b64encode(f'shardwire:{SECRET}'.encode()).decode()}"
    ):
        return Answer(401, body=b'{"error":"invalid_client"}')
    claims = {"sub": "shardwire", "iat": int(time.time()) - 1, "exp": int(time.time()) + 3}
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims))
    token = "".join(base64.urlsafe_b64encode(part).decode().rstrip("=") + "." for part in parts)
    body = json.dumps({"access_token": token}).encode()
    return Answer(headers={"Content-Type": "application/json"}, body=body)


@pytest.fixture(scope="module")
def node(tmp_path_factory, certificate):
    node = Broker(
        tmp_path_factory.mktemp("kafka"),
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={certificate}",
        "sasl.enabled.mechanisms=OAUTHBEARER",
        "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config="
        f'{MODULE} required unsecuredLoginStringClaim_sub="broker";',
        flags=["--listener", "SASL_SSL"],
    )
    yield node
    node.stop()


@pytest.fixture
def run(unpack, node, tls_receiver, certificate, tmp_path):
    issuer, _ = tls_receiver
    issuer.answer = issue_token
    page = (ROOT / "docs/kafka.md").read_text()
    (block,) = (text for text in re.findall(r"```toml\n(.*?)```", page, re.S) if "OAUTH" in text)
    properties = tomllib.loads(block)["kafka"]["properties"]
    properties["sasl.oauthbearer.token.endpoint.url"] = f"{issuer.origin}/token"
    properties["ssl.ca.location"] = certificate
    flags = [f"--set=kafka.properties.{key}={value}" for key, value in properties.items()]
    flags += ["--brokers", node.listener("SASL_SSL"), "--data-dir", tmp_path / "data"]
    flags += ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    program = unpack("shardwire-*-linux-x86_64.tar.gz") / "bin/shardwire"
    started, log = [], tmp_path / "log"

    def start_command(name, secret=SECRET):
        env = environment({"SSL_CERT_FILE": str(certificate), "KAFKA_CLIENT_SECRET": secret})
        with log.open("w") as file:
            started.append(
                subprocess.Popen([program, name, *flags], env=env, stdout=file, stderr=file)
            )
        return started[-1], log, issuer

    yield start_command
    for process in started:
        process.kill()
        process.wait()


def test_it_logs_in_and_renews_its_token(run, node):
    _, log, issuer = run("run")
    address = wait_for(lambda: re.search(r"link listening on (\S+)", log.read_text()), "the link")[
        1
    ]
    issuer.await_posts(3)
    TcpLink(address).write(lines(house()))
    assert node.await_records("shardwire.houses", 1)[0].event["type"] == "house.decay"
    assert SECRET not in log.read_text()


@pytest.mark.parametrize(("secret", "status"), [(SECRET, 0), ("In-Lor-55d0", 1)])
def test_doctor_tries_the_login(run, secret, status):
    process, log, _ = run("doctor", secret)
    assert process.wait() == status, log.read_text()
    assert ("token" in log.read_text().partition("broker")[2]) == bool(status)
    assert secret not in log.read_text()
