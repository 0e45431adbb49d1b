"""Every thread busy at once. scripts/test also runs this under ThreadSanitizer, where a race is an
exit status other than 0."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest

from harness import frames, wait_for
from harness.accounts import falling
from harness.delivery import MODES, await_ready
from harness.game_window import GameWindow, code_in, subscription
from harness.receiver import check_signature

FRAMES = 2000
SECONDS = 120  # ThreadSanitizer is slow.
READ_ROUTES = [
    "/v1/events?limit=100",
    "/v1/houses?limit=100",
    "/v1/vendors?q=a&limit=20",
    "/v1/state/boats",
    "/v1/alerts",
    "/v1/notices",
    "/v1/logins?acct=aldric",
    "/v1/summary",
    "/v1/subscriptions?acct=aldric",
    "/v1/status",
    "/metrics",
]
MARKET_ROUTES = ["/v1/public/market?q=s", "/v1/public/properties", "/v1/public/shards"]


@contextmanager
def meanwhile(*jobs):
    """Repeats each job on a thread of its own, until the block ends."""
    over = threading.Event()

    def repeat(job):
        job()
        while not over.wait(0.01):
            job()

    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(repeat, job) for job in jobs]
        try:
            yield
        finally:
            over.set()
            for one in running:
                one.result()


def ask(sidecar, routes, method="GET"):
    def is_answered(route):
        response = sidecar.request(route, sidecar.token("admin"), method)
        # 503 means "try again", such as while the market's index is built.
        assert response.status in (200, 503), (route, response.body)
        return response.status == 200

    for route in routes:
        wait_for(partial(is_answered, route), route, SECONDS)


def subscribe_by_discord(game, discord, acct):
    discord.join(1, "tom")
    game.type("discord tom", acct=acct)
    assert game.type(code_in(discord.take()["content"]), acct=acct).startswith("Done.")


def erase(sidecar, acct):
    admin = sidecar.token("admin")
    assert sidecar.request(f"/v1/erase?acct={acct}", admin, "POST").status == 200
    wait_for(lambda: sidecar.request("/v1/cleanup", admin).json().get("done"), "erasure", SECONDS)


@pytest.mark.parametrize("delivery", MODES)
def test_intake_every_output_and_http_run_together(
    start_with_kafka, simulate, broker, prefix, receiver, mail, discord, delivery
):
    receiver.listen().answer = check_signature
    settings = {"kafka.delivery": delivery, "kafka.properties.message.max.bytes": 20_000}
    settings |= receiver.settings() | mail.settings() | discord.settings()
    sidecar = start_with_kafka(settings=settings | {"notices.gather": "0s"}, env=mail.env)
    game = GameWindow(sidecar, transport="zmq")

    def play_another_shard():
        shard = simulate(sidecar, "--shard", "siege", "--rate", 0, "--frames", FRAMES)
        assert shard.wait(SECONDS) == 0

    def is_posted(kind, acct):
        wanted = {"source": "/shards/britannia", "type": kind, "subject": acct}
        return any(wanted.items() <= event.items() for event in receiver.accepted())

    def is_for_sale():
        found = sidecar.get("/v1/public/market", q="katana", shard="britannia")
        return found.json().get("total") == 1

    with meanwhile(
        play_another_shard,
        lambda: ask(sidecar, READ_ROUTES),
        lambda: ask(sidecar, MARKET_ROUTES),
        lambda: ask(sidecar, ["/readyz"]),
        lambda: ask(sidecar, ["/v1/republish"], "POST"),
    ):
        game.subscribe(mail, "Aldric")
        subscribe_by_discord(game, discord, "Brenna")
        shop = frames.vendor(items=[{"title": "Katana", "price": 900}])
        game.play(falling(1), falling(2, "Brenna"), shop, frames.padded(30_000))
        assert "in danger" in game.enter()
        assert "in danger" in mail.take()[0].text
        assert "in danger" in discord.take()["content"]
        wait_for(lambda: is_posted("account.notice", "aldric"), "a notice", SECONDS)
        erase(sidecar, "brenna")
        wait_for(is_for_sale, "the katana", SECONDS)

    wait_for(lambda: is_posted("account.erased", "brenna"), "the erasure's post", SECONDS)
    assert not subscription(sidecar, "Brenna")["subscribed"]
    (refused,) = broker.await_records(f"{prefix}.rejected", 1)
    assert refused.event["data"]["code"] == "too-large"
    await_ready(sidecar)
    assert sidecar.stop() == 0
