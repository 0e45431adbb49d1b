"""Receivers that fail. Nothing is lost, and nothing else waits for them."""

import time

import pytest

from harness import wait_for
from harness.frames import login
from harness.receiver import SECRET, URL_TOKEN, Answer, await_webhook

LOGINS = "account.login.result"
ACCOUNTS = ["aldric", "brenna", "cedric"]
FAULTS = {
    "500": Answer(500),
    "401": Answer(401),
    "redirect": Answer(307, {"Location": "/elsewhere"}),
    "dies in mid-reply": Answer(200, body=b"half", breaks_off=True),
    "slow": Answer(hangs=True),
}


def subjects(events):
    return [event["subject"] for event in events]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_and_a_kill_lose_nothing(start, receiver, fault):
    settings = receiver.listen().settings(types=LOGINS)
    receiver.answer = lambda _: FAULTS[fault]
    sidecar = start(settings=settings)
    sidecar.deliver(*map(login, ACCOUNTS))
    first = receiver.await_posts(1)[0]
    sidecar.kill()
    receiver.answer = lambda _: Answer()
    start(settings=settings)
    posted = receiver.await_accepted(3)
    assert subjects(posted) == ACCOUNTS
    assert posted[0]["id"] == first.headers["webhook-id"]
    assert {post.path for post in receiver.posts} == {first.path}


def test_500_for_everything_is_tried_at_growing_intervals_and_sets_nothing_aside(start, receiver):
    receiver.listen().answer = lambda _: Answer(500)
    sidecar = start(settings=receiver.settings(types=LOGINS))
    sidecar.deliver(*map(login, ACCOUNTS))
    first, second, third, *_ = receiver.await_posts(5)
    assert first.body == second.body == third.body
    assert 0.9 < second.at - first.at < 5
    assert third.at - second.at > 1.9
    await_webhook(sidecar, up=False, backlog=3, setAside=0)
    receiver.answer = lambda _: Answer()
    assert sorted(subjects(receiver.await_accepted(3))) == ACCOUNTS
    await_webhook(sidecar, up=True, backlog=0, setAside=0, posted=3)


@pytest.mark.parametrize(("status", "accounts"), [(500, ACCOUNTS), (422, ACCOUNTS[:1])])
def test_an_event_that_is_always_refused_is_set_aside(start, receiver, status, accounts):
    settings = receiver.listen().settings(types=LOGINS)
    receiver.answer = lambda post: Answer(status if post.json["subject"] == "aldric" else 204)
    sidecar = start(settings=settings)
    sidecar.deliver(*map(login, accounts))
    await_webhook(sidecar, setAside=1, backlog=0, up=True)
    assert subjects(receiver.accepted()) == accounts[1:]
    refused = receiver.posts[0].json["id"]
    assert refused in sidecar.log
    sidecar.stop()
    sidecar = start(settings=settings)
    sidecar.deliver(login("dara"))
    await_webhook(sidecar, posted=len(accounts), stillAside=1)
    assert f"{LOGINS} {refused}" in sidecar.command("status").stdout
    assert b'webhook_set_aside_total{webhook="site"} 1' in sidecar.request("/metrics").body


def test_retry_after_is_obeyed_across_a_restart(start, receiver):
    settings = receiver.listen().settings(types=LOGINS)
    receiver.answer = lambda _: Answer() if receiver.posts else Answer(429, {"Retry-After": "3"})
    sidecar = start(settings=settings)
    sidecar.deliver(login())
    await_webhook(sidecar, up=False)
    sidecar.stop()
    start(settings=settings)
    first, second = receiver.await_posts(2)
    assert second.at - first.at > 2.9


def test_discords_rate_limits_are_obeyed(start, receiver):
    answers = [
        Answer(429, body=b'{"retry_after": 2.5, "global": false}'),
        Answer(200, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": "0.5"}),
        Answer(404),
    ]
    receiver.listen().answer = lambda _: answers.pop(0)
    sidecar = start(settings=receiver.settings(types=LOGINS, format="discord", private="true"))
    sidecar.deliver(*map(login, ACCOUNTS))
    first, second, third = receiver.await_posts(3)
    assert second.at - first.at > 2.49
    assert third.at - second.at > 0.49
    await_webhook(sidecar, off=True, backlog=2)


def test_410_turns_it_off_until_its_url_changes(start, receiver):
    receiver.listen().answer = lambda _: Answer() if receiver.posts else Answer(410)
    settings = receiver.settings(types=LOGINS)
    sidecar = start(settings=settings)
    sidecar.deliver(login("aldric"))
    await_webhook(sidecar, off=True)
    sidecar.stop()
    sidecar = start(settings=settings)
    sidecar.deliver(login("brenna"))
    await_webhook(sidecar, off=True, backlog=2)
    doctor = sidecar.command("doctor")
    assert (doctor.returncode, "change its url" in doctor.stdout) == (1, True)
    assert b'shardwire_webhook_off{webhook="site"} 1' in sidecar.request("/metrics").body
    sidecar.stop()
    assert len(receiver.posts) == 1
    start(settings=receiver.settings(types=LOGINS, url=f"{settings['webhooks.site.url']}?again"))
    assert subjects(receiver.await_accepted(2)) == ["aldric", "brenna"]


def test_a_receiver_that_is_down_is_shown_with_no_secret(start, receiver):
    sidecar = start(settings=receiver.settings(types=LOGINS) | {"log.level": "debug"})
    sidecar.deliver(*map(login, ACCOUNTS))
    error = await_webhook(sidecar, up=False, backlog=3)["lastError"]
    status, doctor = sidecar.command("status").stdout, sidecar.command("doctor").stdout
    metrics = sidecar.request("/metrics").body.decode()
    assert "site: FAILING, 0 posted, a backlog of 3 events" in status
    assert all(error in text for text in (status, doctor))
    assert 'shardwire_webhook_backlog_events{webhook="site"} 3' in metrics
    assert sidecar.request("/readyz").status == 200
    shown = status + doctor + metrics + sidecar.log + sidecar.get("/v1/status").body.decode()
    assert URL_TOKEN not in shown
    assert SECRET.removeprefix("whsec_") not in shown
    receiver.listen()
    assert subjects(receiver.await_accepted(3)) == ACCOUNTS


def test_a_huge_reply_is_cut_short_and_its_status_counts(start, receiver):
    receiver.listen().answer = lambda _: Answer(body=bytes(20_000_000))
    sidecar = start(settings=receiver.settings(types=LOGINS))
    sidecar.deliver(login())
    assert "lastError" not in await_webhook(sidecar, posted=1)


def test_a_slow_receiver_delays_no_ack_output_or_stop(start_with_kafka, receiver):
    receiver.listen().answer = lambda post: Answer(hangs=post.path == "/slow")
    slow = receiver.settings("slow", types=LOGINS, url=f"{receiver.origin}/slow")
    sidecar = start_with_kafka(settings=slow | receiver.settings("well", types=LOGINS))
    for acct in ACCOUNTS:
        sidecar.deliver(login(acct))
    assert subjects(receiver.await_accepted(3)) == ACCOUNTS
    wait_for(lambda: sidecar.get("/v1/status").json()["kafka"]["backlog"] == 0, "Kafka")
    await_webhook(sidecar, name="slow", backlog=3)
    began = time.monotonic()
    assert sidecar.stop() == 0
    assert time.monotonic() - began < 5
