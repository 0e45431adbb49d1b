"""The programs in examples/, behind a real sidecar and broker. The webhook is a stand-in."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from kafka import KafkaProducer

from harness import ROOT, wait_for
from harness.frames import HOUR, T, house, instant, login, sweep, vendor, vendor_due

DISCORD = ROOT / "examples/discord-alerts"
PROPERTY = ROOT / "examples/my-property"


def now():
    return int(time.time() * 1000)


def resend(broker, topic, records):
    """As the sidecar does after a crash: the same records again, in order."""
    with closing(KafkaProducer(bootstrap_servers=broker.address)) as producer:
        for record in records:
            producer.send(topic, record.value, record.key.encode()).get(30)


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        status, retry_after = self.server.answer(body["content"])
        self.server.calls.append((time.monotonic(), status))
        if status == 200:
            self.server.posts.append(body)
        self.send_response(status)
        self.send_header("retry-after", str(retry_after))
        self.end_headers()


@pytest.fixture
def webhook():
    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        server.calls, server.posts, server.answer = [], [], lambda _: (200, 0)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def compiled():
    subprocess.run([ROOT / "node_modules/.bin/tsc", "-p", DISCORD], check=True)
    return ROOT / "build/discord-alerts/main.js"


@pytest.fixture
def discord(compiled, broker, prefix, webhook, tmp_path):
    """Starts the example. Its `handled(n)` waits for n alerts, and gives the fate of each."""
    started = []

    def launch(*flags):
        log = tmp_path / f"discord-{len(started)}.log"
        where = ["--brokers", broker.address, "--topic-prefix", prefix, "--group", prefix]
        env = os.environ | {"DISCORD_WEBHOOK_URL": f"http://127.0.0.1:{webhook.server_port}/hook"}
        with log.open("w") as output:
            command = ["node", compiled, *where, *flags]
            process = subprocess.Popen(command, cwd=tmp_path, env=env, stdout=output)

        def fates():
            lines = log.read_text().splitlines()
            return sorted(line.split(": ")[1] for line in lines if not line.startswith("{"))

        def handled(count):
            wait_for(lambda: len(fates()) >= count, f"{count} alerts to be handled", 60)
            return fates()

        process.handled = handled
        started.append(process)
        return process

    yield launch
    for process in started:
        process.kill()
        process.wait()


def stop(process):
    process.terminate()
    assert process.wait(20) == 0


def decayed(serial, owner, **fields):
    return house(serial, t=now(), stage="IDOC", ownerName=owner, ownerAcct="Secret") | fields


def collapsing(at):
    return {"dynamicDecay": True, "nextStage": instant(at)}


def test_the_generated_types_are_current():
    fresh = subprocess.check_output(["node", DISCORD / "generate-types.js"], text=True)
    assert (DISCORD / "alert-raised.ts").read_text() == fresh


def test_each_alert_is_posted_once_with_nothing_private(
    start_with_kafka, broker, prefix, webhook, discord
):
    sidecar = start_with_kafka()
    t = now()
    sidecar.deliver(
        *sweep("houses", decayed(1, "Early"), t=t),
        *sweep("vendors", t=t),
        decayed(2, "@everyone `**x**\n# <@1>", name="Keep", schedule=collapsing(t + HOUR)),
        decayed(3, "Late", schedule=collapsing(t - 1)),
        *sweep("vendors", vendor_due(t + HOUR, t=t, ownerName="Brenna", shopName="Hidden"), t=t),
        *[login("Secret", t=t, accepted=False, reason="BadPass", ip="203.0.113.7")] * 5,
        {"kind": "house.removed", "t": t, "serial": "0x3"},
    )
    records = broker.await_records(f"{prefix}.alerts", 6)
    first = discord()
    assert first.handled(5) == ["expired", "initial", "posted", "posted", "posted"]
    stop(first)
    assert sorted(webhook.posts, key=str) == sorted(
        (
            {"content": f"`britannia`: {text}", "allowed_mentions": {"parse": []}}
            for text in [
                "a house of `@everyone '**x** # <@1>` needs attention.",
                "a vendor of `Brenna` needs attention.",
                "an account had unusual logins.",
            ]
        ),
        key=str,
    )

    resend(broker, f"{prefix}.alerts", records)
    second = discord("--initial")
    assert second.handled(5) == ["expired", "posted", "repeated", "repeated", "repeated"]
    assert [post["content"] for post in webhook.posts[3:]] == [
        "`britannia`: a house of `Early` needs attention."
    ]


def test_an_alert_outlasts_a_failing_webhook_until_it_expires(
    start_with_kafka, broker, prefix, webhook, discord
):
    sidecar = start_with_kafka(settings={"kafka.delivery": "exactly-once"})
    sidecar.deliver(decayed(1, "Aldric"))
    broker.await_records(f"{prefix}.alerts", 1)

    webhook.answer = lambda _: (404, 0)
    assert discord("--initial").wait(60) == 1

    webhook.answer = lambda _: (503, 600)
    waiting = discord("--initial")
    wait_for(lambda: len(webhook.calls) == 2, "a second try", 60)
    stop(waiting)

    answers = iter([(429, 1), (500, 0), (200, 0)])
    webhook.answer = lambda content: next(answers) if "Aldric" in content else (429, 600)
    last = discord("--initial")
    assert last.handled(1) == ["posted"]
    times, statuses = zip(*webhook.calls, strict=True)
    assert statuses == (404, 503, 429, 500, 200)
    assert times[3] - times[2] >= 0.99

    sidecar.deliver(decayed(2, "Late", schedule=collapsing(now() + 2000)))
    assert last.handled(2) == ["expired", "posted"]
    assert len(webhook.posts) == 1


def test_my_property_pins_the_client_that_is_tested():
    tested = (ROOT / "scripts/lib/requirements.txt").read_text().splitlines()
    (pin,) = (PROPERTY / "requirements.txt").read_text().splitlines()
    assert pin in tested


@pytest.mark.parametrize("mode", ["at-least-once", "exactly-once"])
def test_my_property_follows_removals_transfers_and_redelivery(
    start_with_kafka, broker, prefix, tmp_path, mode
):
    def run(*arguments):
        command = [sys.executable, PROPERTY / "my_property.py", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True, timeout=60)

    def catch_up():
        run("follow", "--once", "--brokers", broker.address, "--topic-prefix", prefix)

    def owned(account, shard="britannia"):
        rows = map(json.loads, run("show", shard, account).splitlines())
        return [(row["serial"], row["name"], row["due_at"]) for row in rows]

    name = "Þórr's'); DROP TABLE property; --"
    sidecar = start_with_kafka(settings={"kafka.delivery": mode})
    sidecar.deliver(
        house(1, ownerAcct="Aldric", name="old"),
        house(2, ownerAcct="Aldric"),
        vendor_due(T + HOUR, 3, shopName=name),
    )
    other = sidecar.tcp()
    other.hello(shard="sosaria")
    other.deliver(vendor(3, seq=1, ownerAcct="İΟΔΟΣ", shopName="elsewhere"))
    broker.await_records(f"{prefix}.houses", 2)
    broker.await_records(f"{prefix}.vendors", 2)
    catch_up()
    shop = ("0x00000003", name, "2023-11-14T23:13:20.000Z")
    assert owned("ALDRIC") == [("0x00000001", "old", None), ("0x00000002", None, None), shop]
    assert owned("İΟΔΟΣ", "sosaria") == [("0x00000003", "elsewhere", None)]

    sidecar.deliver(
        {"kind": "house.removed", "t": T, "serial": "0x1"},
        house(1, ownerAcct="Brenna", name="new"),
        {"kind": "house.removed", "t": T, "serial": "0x2"},
    )
    records = broker.await_records(f"{prefix}.houses", 7)
    settled = [shop], [("0x00000001", "new", None)]
    catch_up()
    assert (owned("Aldric"), owned("Brenna")) == settled

    # The consumer restarts in the middle of a redelivery.
    records.sort(key=lambda record: record.key)
    for part in records[:1], records[1:]:
        resend(broker, f"{prefix}.houses", part)
        catch_up()
    assert (owned("Aldric"), owned("Brenna")) == settled
