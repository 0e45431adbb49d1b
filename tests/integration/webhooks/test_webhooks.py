"""What a webhook posts: signed events, only while they are true, and text for Discord."""

import itertools
import re
import time

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from harness import shardwire, wait_for
from harness.accounts import removed
from harness.frames import HOUR, T, beat, data_of, house, login, padded, types, vendor_due
from harness.mail_server import make_certificate, server_context
from harness.receiver import SECRET, URL_TOKEN, Answer, await_webhook, check_signature
from harness.sidecar import FREE_PORTS

AT_ONCE = {"notices.gather": "0s", "notices.quiet": "0s"}
QUICK_TO_MISS = {"alerts.shard_down.heartbeat": "100ms"}
ALERTS = "alert.raised,alert.cleared"


def flags(settings):
    return itertools.chain(*(("--set", f"{key}={value}") for key, value in settings.items()))


def decay(serial, acct, stage, minute, **fields):
    """With a later frame, so that the shard's clock passes any notice that is due."""
    t = T + minute * 60_000
    return house(serial, ownerAcct=acct, stage=stage, t=t, **fields), beat(0, t=t + 90_000)


def latest_notice(sidecar, acct):
    return [event for event in sidecar.events(topic="notices") if event["subject"] == acct][-1]


def test_the_official_library_verifies_a_post(start, receiver, write):
    secret = write("secret.txt", f"\ufeff{SECRET}\r\n")
    config = write(
        "shardwire.toml",
        '[webhooks.my-site]\r\nurl = "${env:SITE}"\r\n'
        f"secret = '${{file:{secret}}}'\r\ntypes = ['account.login.result']\r\n",
    )
    sidecar = start("--config", config, env={"SITE": receiver.listen().origin + "/in?a=b"})
    sidecar.deliver(beat(1), login("Ælfric"))
    (post,) = receiver.await_posts(1)
    (event,) = sidecar.events(topic="logins")
    assert Webhook(SECRET).verify(post.body, post.headers) == event
    assert post.body in sidecar.get("/v1/events").body
    assert (post.path, post.headers["webhook-id"]) == ("/in?a=b", event["id"])
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(post.body.replace(b"true", b"false"), post.headers)


def test_after_an_outage_only_each_accounts_latest_notice_is_posted(start, receiver):
    sidecar = start(settings=receiver.settings() | AT_ONCE)
    sidecar.deliver(
        *decay(1, "Aldric", "Greatly", 0),
        *decay(2, "Brenna", "Greatly", 2),
        *decay(3, "Cedric", "IDOC", 4),
        *decay(1, "Aldric", "IDOC", 6),
        removed("CEDRIC", 8),
        beat(0, t=T + HOUR),
    )
    expected = [latest_notice(sidecar, acct) for acct in ("brenna", "aldric")]
    sidecar.kill()
    receiver.listen()
    sidecar = start(settings=receiver.settings() | AT_ONCE)
    receiver.await_accepted(3)
    await_webhook(sidecar, backlog=0)
    posted = receiver.accepted()
    assert posted[:2] == expected
    assert posted[2]["type"] == "account.removed"
    assert all(event["data"]["items"] == [] for event in posted[3:])


def test_no_raise_is_posted_after_its_clear_or_its_expiry(start, receiver):
    now = int(time.time() * 1000)
    sidecar = start(settings=receiver.settings(types=ALERTS))
    sidecar.deliver(
        house(1, ownerAcct="Expired", stage="IDOC"),
        house(2, ownerAcct="Cleared", stage="IDOC", t=now),
        house(3, ownerAcct="Standing", stage="IDOC", t=now),
        *(beat(n, t=now) for n in range(6000)),
        house(2, ownerAcct="Cleared", t=now),
    )
    assert len(data_of("alert.raised", sidecar.events(topic="alerts"))) == 3
    sidecar.kill()
    receiver.listen()
    start(settings=receiver.settings(types=ALERTS))
    posted = [(event["type"], event["subject"]) for event in receiver.await_accepted(2)]
    assert posted == [("alert.raised", "standing"), ("alert.cleared", "cleared")]


def test_a_clear_counts_even_behind_a_huge_backlog(start, receiver):
    now = int(time.time() * 1000)
    settings = receiver.settings(types="alert.raised,server.heartbeat")
    sidecar = start(settings=settings)
    beats = (beat(n, t=now) for n in range(25_000))
    sidecar.deliver(house(stage="IDOC", t=now), *beats, house(t=now))
    await_webhook(sidecar, backlog=25_000)
    sidecar.kill()
    receiver.listen()
    (just_started,) = start(settings=settings).get("/v1/status").json()["webhooks"]
    assert just_started["backlog"] > 0
    assert [event["data"]["online"] for event in receiver.await_accepted(3)[:3]] == [0, 1, 2]


def test_a_new_webhook_gets_what_stands_and_no_history(start, receiver):
    sidecar = start(settings=AT_ONCE)
    sidecar.deliver(
        removed("Aldric", 0),
        *decay(1, "Aldric", "Greatly", 1),
        *decay(2, "Brenna", "Greatly", 3),
        *decay(2, "Brenna", "LikeNew", 5),
        *decay(1, "Aldric", "IDOC", 7),
    )
    standing = latest_notice(sidecar, "aldric")
    sidecar.stop()
    sidecar = start(settings=receiver.listen().settings() | AT_ONCE)
    await_webhook(sidecar, posted=1, backlog=0)
    assert receiver.accepted() == [standing]


def test_a_webhook_that_was_dead_past_retention_gets_the_standing_notices(start, receiver):
    settings = receiver.settings() | AT_ONCE | {"journal.max_size": "1MiB"}
    sidecar = start(settings=settings)
    sidecar.deliver(*decay(1, "Aldric", "Greatly", 0), *decay(1, "Aldric", "IDOC", 2))
    standing = latest_notice(sidecar, "aldric")
    sidecar.deliver(*(padded(100_000, n=n) for n in range(40)))
    wait_for(lambda: not sidecar.page(topic="notices")["events"], "retention to drop the notice")
    sidecar.stop()
    receiver.listen()
    await_webhook(start(settings=settings), posted=1, backlog=0)
    assert receiver.accepted() == [standing]


def test_a_command_on_a_stopped_folder_posts_nothing_and_keeps_the_cursor(start, receiver):
    settings = receiver.listen().settings(types="account.login.result,account.erased")
    sidecar = start(settings=settings)
    sidecar.deliver(login("Brenna"))
    await_webhook(sidecar, posted=1)
    receiver.answer = lambda _: Answer(503)
    sidecar.deliver(login("Aldric"), login("Cedric"))
    receiver.await_posts(2)
    sidecar.stop()
    before = len(receiver.posts)
    receiver.answer = lambda _: Answer()
    erased = shardwire(
        *("account", "erase", "aldric", "--yes", "--data-dir", sidecar.data_dir),
        *("--http", sidecar.address("http"), *flags(settings)),
    )
    assert (erased.returncode, len(receiver.posts)) == (0, before), erased.stderr
    start(settings=settings)
    posted = receiver.await_accepted(3)
    assert [event["subject"] for event in posted] == ["brenna", "cedric", "aldric"]
    assert types(posted)[2] == "account.erased"


def test_discord_hears_that_a_shard_is_down_and_back_and_nothing_else(start, receiver):
    sidecar = start(settings=QUICK_TO_MISS)
    sidecar.deliver(beat(1), shard="earlier")
    wait_for(lambda: sidecar.events(topic="alerts"), "an outage before the webhook")
    sidecar.stop()
    receiver.listen()
    sidecar = start(settings=receiver.settings(format="discord", types=ALERTS) | QUICK_TO_MISS)
    now = int(time.time() * 1000)
    sidecar.deliver(house(ownerAcct="Aldric", stage="IDOC", t=now), shard="my_shard")
    receiver.await_posts(1)
    sidecar.deliver(beat(1), shard="my_shard")
    down, back = receiver.await_posts(2)[:2]
    assert down.path == f"/api/v10/webhooks/1/{URL_TOKEN}?wait=true"
    assert re.fullmatch(r"<t:\d{10}:f>: my\\_shard is down\.", down.json["content"])
    assert back.json["content"].endswith(r"my\_shard is back.")


def test_a_staff_channel_gets_players_text_as_text_within_discords_limit(start, receiver):
    settings = receiver.listen().settings(format="discord", private="true")
    sidecar = start(settings=settings)
    name = "@everyone <@1> **x** [a](http://b)\n# c"
    vendors = (vendor_due(T + 2 * HOUR, serial, shopName=name) for serial in range(1, 121))
    sidecar.deliver(*vendors, beat(0, t=T + HOUR), beat(0, t=T + HOUR + 900_000))
    wait_for(lambda: receiver.accepted(), "a notice")
    await_webhook(sidecar, backlog=0)
    message = receiver.accepted()[-1]
    assert message["allowed_mentions"] == {"parse": []}
    assert len(message["content"]) <= 2000
    _, *items, last = message["content"].split("\n")
    assert last == f"There are {120 - len(items)} more."
    assert items
    assert all(r"\@everyone \<\@1\> \*\*x\*\* \[a\]\(http\:\/\/b\)" in item for item in items)


def test_webhook_test_shows_the_answer_and_no_secret(receiver):
    def test(name="site"):
        return shardwire("webhook", "test", name, *flags(receiver.settings()))

    assert (test().returncode, test("sight").returncode) == (1, 2)
    receiver.listen().answer = check_signature
    assert test().returncode == 0
    post, forged = receiver.posts
    assert not forged.accepted
    assert Webhook(SECRET).verify(post.body, post.headers)["type"] == "webhook.test"
    receiver.answer = lambda post: Answer(404, body=f"no {post.path} for {SECRET}\x1b".encode())
    result = test()
    assert result.returncode == 1
    assert "answered 404\nno /api/" in result.stdout
    assert not any(text in result.stdout for text in (URL_TOKEN, SECRET, "\x1b"))


@pytest.mark.parametrize(
    ("issued_for", "trusted", "works"),
    [("IP:127.0.0.1", True, True), ("IP:127.0.0.1", False, False), ("DNS:a.test", True, False)],
)
def test_tls_is_verified(receiver, tmp_path, issued_for, trusted, works):
    certificate = make_certificate(tmp_path / "both.pem", issued_for)
    env = {"SSL_CERT_FILE": str(certificate) if trusted else ""}
    receiver.answer = check_signature
    settings = receiver.listen(server_context(certificate)).settings()
    result = shardwire("webhook", "test", "site", *flags(settings), env=env)
    assert (result.returncode == 0, bool(receiver.posts)) == (works, works)
    assert works or "certificate" in result.stdout


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("url", ""),
        ("url", f"127.0.0.1/{URL_TOKEN}"),
        ("url", f"ftp://127.0.0.1/{URL_TOKEN}"),
        ("url", "${env:NO_SUCH_VARIABLE}"),
        ("secret", ""),
        ("secret", URL_TOKEN),
        ("secret", "whsec_c2hvcnQ="),
        ("secrte", URL_TOKEN),
        ("format", "slack"),
        ("types", "account.*"),
    ],
)
def test_a_bad_setting_is_named_and_its_secret_is_not(receiver, tmp_path, key, value):
    settings = receiver.settings(**{key: value})
    result = shardwire("run", "--data-dir", tmp_path, *FREE_PORTS, *flags(settings))
    assert result.returncode == 2
    assert f"webhooks.site.{key}" in result.stderr
    assert URL_TOKEN not in result.stderr
