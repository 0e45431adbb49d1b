"""What an account is owed is state, not a queue: section 14 of the contract."""

import itertools
import socketserver
import sqlite3
import threading
from contextlib import closing

import pytest
from standardwebhooks import Webhook

from harness import shardwire, wait_for
from harness.accounts import FIRST, SECOND, falling, removed, serials, tick
from harness.frames import padded, types
from harness.receiver import SECRET, Answer, await_webhook

RETAKEN = [falling(1, acctCreated=FIRST), falling(2, minute=1, acctCreated=SECOND), tick(20)]


def webhook_test(settings, **options):
    flags = itertools.chain(*(("--set", f"{key}={value}") for key, value in settings.items()))
    return shardwire("webhook", "test", "site", *flags, **options)


def test_no_number_of_refusals_drops_a_warning(start, receiver):
    accounts = {f"player{n}" for n in range(150)}
    receiver.listen().answer = lambda post: Answer(500 if "newsAt" in post.json["data"] else 204)
    sidecar = start(settings=receiver.settings())
    sidecar.deliver(*(falling(n, acct) for n, acct in enumerate(accounts, 1)), tick(10))
    status = await_webhook(sidecar, accountsOwed=150, accountsRefused=150, backlog=150, up=False)
    doctor = sidecar.command("doctor")
    assert doctor.returncode == 1
    assert f"150 accounts owed something since {status['owedSince']} (150 refused)" in doctor.stdout
    assert "the receiver answered 500" in doctor.stdout
    assert b'webhook_accounts_owed{webhook="site"} 150' in sidecar.request("/metrics").body
    sidecar.stop()

    sidecar = start(settings=receiver.settings())
    await_webhook(sidecar, accountsRefused=150, owedSince=status["owedSince"])
    receiver.answer = lambda _: Answer()
    await_webhook(sidecar, accountsOwed=0, up=True)
    assert {one["subject"] for one in receiver.accepted() if "newsAt" in one["data"]} == accounts


def test_a_notice_never_passes_a_removal_and_other_accounts_do(start, receiver):
    def refusals():
        return [post for post in receiver.posts if not post.accepted]

    receiver.listen().answer = lambda post: Answer(
        422 if post.json["type"] == "account.removed" else 204
    )
    sidecar = start(settings=receiver.settings())
    sidecar.deliver(falling(3, "Brenna"), *RETAKEN)
    wait_for(lambda: len(refusals()) >= 3, "three refusals")
    assert {event["subject"] for event in receiver.accepted()} == {"brenna"}
    receiver.answer = lambda _: Answer()
    sidecar.kill()
    await_webhook(start(settings=receiver.settings()), backlog=0, up=True)
    removal, notice = wait_for(
        lambda: (
            own
            if len(own := [e for e in receiver.accepted() if e["subject"] == "aldric"]) > 1
            else None
        ),
        "both posts",
    )
    assert (removal["data"]["cause"], serials(notice["data"])) == ("replaced", [2])


def test_retention_keeps_what_is_owed_until_it_is_delivered(start, receiver):
    def kept():
        with closing(sqlite3.connect(sidecar.data_dir / "journal.db")) as database:
            return database.execute("SELECT count(*) FROM kept").fetchone()[0]

    settings = receiver.settings() | {"journal.max_age": "1ms"}
    sidecar = start(settings=settings)
    sidecar.deliver(falling(3, "Brenna"), *RETAKEN, removed("Brenna", 21), padded(1000))
    wait_for(lambda: not sidecar.page()["events"], "an empty journal")
    assert sidecar.command("doctor").returncode == 1
    sidecar.kill()
    before = kept()
    receiver.listen()
    start(settings=settings)
    posted = sorted(receiver.await_accepted(4), key=lambda event: event["subject"])
    assert types(posted) == ["account.removed", "account.notice"] * 2
    assert [serials(event["data"]) for event in posted[1::2]] == [[2], []]
    wait_for(lambda: kept() == before - 3, "two removals and a last notice to be dropped")


def test_an_erasure_takes_the_place_of_a_removal_whatever_the_types(start, receiver):
    sidecar = start(settings=receiver.settings(types="account.notice,account.removed"))
    sidecar.deliver(removed())
    assert sidecar.command("account", "erase", "aldric", "--yes").returncode == 0
    sidecar.deliver(falling(2), tick(20))
    assert types(receiver.listen().await_accepted(2)) == ["account.erased", "account.notice"]


def test_a_failed_connection_pauses_everything_and_refuses_nobody(start, receiver):
    sidecar = start(settings=receiver.settings())
    sidecar.deliver(removed("Aldric"), removed("Brenna"), removed("Cedric"))
    await_webhook(sidecar, up=False, accountsOwed=3, accountsRefused=0)
    receiver.listen()
    assert [one["subject"] for one in receiver.await_accepted(3)] == ["aldric", "brenna", "cedric"]


def test_retries_are_spread(start, receiver):
    receiver.listen().answer = lambda _: Answer(500)
    start(settings=receiver.settings()).deliver(*(removed(f"player{n}") for n in range(20)))
    posts = receiver.await_posts(40)
    first, second = ([post.json["subject"] for post in half] for half in (posts[:20], posts[20:40]))
    assert sorted(first) == sorted(second)
    assert first != second


@pytest.mark.parametrize(
    "body", [b"<html>", b"\xef\xbb\xbf\r\n <br />\n<b>Warning</b>", " <p>".encode("utf-16")]
)
def test_a_page_with_a_2xx_is_a_refusal(start, receiver, body):
    receiver.listen().answer = lambda _: Answer(202, body=body)
    result = webhook_test(receiver.settings())
    assert (result.returncode, "202 with a web page" in result.stdout) == (1, True)
    sidecar = start(settings=receiver.settings())
    sidecar.deliver(removed())
    await_webhook(sidecar, posted=0, accountsRefused=1)
    receiver.answer = lambda _: Answer(body=b"ok <3")
    await_webhook(sidecar, posted=1, accountsOwed=0)


def test_webhook_test_fails_where_a_wrong_signature_is_accepted(receiver):
    result = webhook_test(receiver.listen().settings())
    assert (result.returncode, "accepted a wrongly signed post" in result.stdout) == (1, True)


def test_the_json_format_changes_only_the_content_type(start, receiver):
    sidecar = start(settings=receiver.listen().settings(format="json"))
    sidecar.deliver(removed())
    (post,) = receiver.await_posts(1)
    assert post.headers["content-type"] == "application/json"
    assert [Webhook(SECRET).verify(post.body, post.headers)] == sidecar.events(topic="logins")


def test_a_forum_channel_is_told_what_it_needs(receiver):
    receiver.listen().answer = lambda _: Answer(400, body=b'{"code": 220001}')
    assert "add ?thread_id=" in webhook_test(receiver.settings(format="discord")).stdout
    assert receiver.posts[0].headers["user-agent"].startswith("DiscordBot (https://")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password_is_named(receiver, scheme):
    class Proxy(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65536)
            self.request.sendall(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
            # To close with a part of the request unread would reset the connection.
            while self.request.recv(65536):
                pass

    with socketserver.TCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        env = {f"{scheme}_proxy": f"http://127.0.0.1:{proxy.server_address[1]}", "no_proxy": "-"}
        result = webhook_test(receiver.settings(url=f"{scheme}://site.invalid/"), env=env)
    assert "the proxy answered 407" in result.stdout
