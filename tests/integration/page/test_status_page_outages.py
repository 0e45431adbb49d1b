"""The status page while a shard, the broker, a webhook or the link to the browser fails."""

import re

from playwright.sync_api import expect

from harness import Broker
from harness.browser import open_page
from harness.frames import beat, house

expect.set_options(timeout=20_000)


def test_names_the_shard_that_hangs_or_goes(page, start):
    sidecar = start("--set", "alerts.shard_down.missed=1000")
    steady, hanging = sidecar.tcp(), sidecar.tcp()
    steady.hello("steady", options={"heartbeatSec": 600})
    open_page(page, sidecar)
    verdict = page.get_by_role("status")
    expect(verdict).to_have_text("Ready")
    hanging.hello("hanging", options={"heartbeatSec": 1})
    expect(verdict).to_have_text(re.compile(r"^Shard hanging has been silent for \d s$"))
    expect(verdict).to_have_class("warn")
    expect(page.locator("#health")).to_contain_text("Shard hangingSilent")
    assert "hanging: LATE, connected" in sidecar.command("status").stdout

    hanging.deliver({"kind": "server.options", "seq": 1, "options": {"heartbeatSec": 600}})
    expect(verdict).to_have_text("Ready")
    hanging.close()
    expect(verdict).to_have_text("Shard hanging is disconnected")


def test_shows_a_refused_hello_until_that_shard_is_welcomed(page, sidecar):
    open_page(page, sidecar)
    for _ in range(2):
        assert sidecar.tcp().hello(protocol=99)["code"] == "protocol-mismatch"
    expect(page.get_by_role("status")).to_have_text(
        "Shard britannia was refused (protocol-mismatch)"
    )
    expect(page.locator("#health")).to_contain_text("update the sidecar2 times")
    assert re.search("refused britannia 2 times, .* protocol 99", sidecar.command("status").stdout)
    sidecar.tcp().hello(options={"heartbeatSec": 600})
    expect(page.get_by_role("status")).to_have_text("Ready")
    sidecar.tcp().hello(boot="another")
    expect(page.get_by_role("status")).to_have_text("Shard britannia was refused (shard-in-use)")


def test_follows_a_restart_of_the_broker(page, start, tmp_path):
    broker = Broker(tmp_path / "kafka")
    try:
        sidecar = start("--brokers", broker.address)
        link = sidecar.tcp()
        link.hello(options={"heartbeatSec": 600})
        page.set_viewport_size({"width": 390, "height": 800})
        open_page(page, sidecar)
        verdict, tile = page.get_by_role("status"), page.locator(".tile[data-key=Kafka]")
        expect(verdict).to_have_text("Ready", timeout=60_000)
        broker.kill()
        link.deliver(beat(1, seq=1))
        expect(verdict).to_have_text("Kafka is not delivering", timeout=60_000)
        expect(tile).to_contain_text("1 waiting")
        assert tile.bounding_box()["width"] > 300
        broker.start()
        expect(verdict).to_have_text("Ready", timeout=60_000)
        expect(tile).to_contain_text("DeliveringNo backlog")
    finally:
        broker.stop()


def test_shows_a_webhook_that_fails(page, start, write, dead_broker):
    settings = f"""[webhooks.chat]
url = "http://{dead_broker}/"
format = "discord"
private = true
types = ["house.decay"]
"""
    sidecar = start("--config", str(write("shardwire.toml", settings)))
    open_page(page, sidecar)
    sidecar.deliver(house())
    expect(page.get_by_role("status")).to_contain_text("Webhook chat is failing")
    expect(page.locator("#health")).to_contain_text("Webhook chatFailing0 posted. 1 waiting")


def test_is_not_green_with_a_topic_in_trouble_or_an_erasure_left_undone(page, sidecar):
    def with_troubles(route):
        status = route.fetch().json()
        status["kafka"] = {"up": True, "backlog": 0, "warnings": ["A topic is not compacted"]}
        status["journal"]["erasureUnfinished"] = True
        route.fulfill(json=status)

    sidecar.tcp().hello(options={"heartbeatSec": 600})
    page.route("**/v1/status", with_troubles)
    open_page(page, sidecar)
    verdict = page.get_by_role("status")
    expect(verdict).to_have_text("Kafka has 1 warning · An erasure was interrupted")
    expect(page.locator("#health")).to_contain_text("shardwire account erase")
    page.unroute_all(behavior="wait")


def test_what_has_not_loaded_is_not_called_none(page, sidecar):
    held = []
    page.route("**/v1/alerts?*", lambda route: held.append(route))
    open_page(page, sidecar)
    alerts = page.locator("section", has=page.locator("#alerts"))
    expect(alerts).to_contain_text("Loading…")
    expect(alerts).not_to_contain_text("None")
    expect(page.get_by_role("status")).to_have_text("No shard is connected")

    held.pop().continue_()
    expect(alerts).to_contain_text("None.")
    expect(alerts).to_contain_text(re.compile(r"slow to answer; what is shown is \d+ s old"))
    expect(page.locator("#alerts")).to_have_class("stale")
    expect(page.locator("#health")).not_to_have_class("stale")


def test_says_when_the_sidecar_is_gone(page, sidecar):
    open_page(page, sidecar)
    expect(page.get_by_role("status")).to_have_text("No shard is connected")
    assert sidecar.stop() == 0
    expect(page.get_by_role("status")).to_have_text(
        re.compile(r"The sidecar does not answer; what is shown is \d+ s old")
    )
    expect(page.locator("#health")).to_have_class("stale")
