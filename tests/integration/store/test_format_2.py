"""Every version must open fixtures/format-2, a data folder of release 0.2.0. Never make it anew.

write.py, beside it, tells what the shard sent and what the receivers refused.
"""

import json
import shutil

import pytest

from harness import ROOT, shardwire, wait_for
from harness.accounts import SECOND, redeem, removed
from harness.delivery import await_delivery
from harness.frames import HOUR, T, beat, data_of, instant

FIXTURE = ROOT / "tests/fixtures/format-2"
LINES = (FIXTURE / "events.ndjson").read_text(encoding="utf-8").splitlines()
EVENTS = [json.loads(line) for line in LINES]
TRIMMED, KAFKA = 28, 35
NOW = T + 5 * HOUR
SETTINGS = {"journal.max_age": "36500d", "alerts.shard_down.missed": 600}


def at(*positions):
    return [EVENTS[position - 1] for position in positions]


@pytest.fixture(params=["first start", "second start"])
def begin(request, start, receiver, tmp_path):
    shutil.copytree(FIXTURE / "data", tmp_path / "sidecar/data")
    webhooks = receiver.settings("logins", types="account.login.result") | receiver.settings("site")

    def run(*flags):
        return start("--overlay", FIXTURE / "overlay.toml", *flags, settings=SETTINGS | webhooks)

    if request.param == "second start":
        assert run().stop() == 0
    return run


def test_it_has_its_events_and_its_state(begin):
    def state(route):
        return sidecar.get(f"/v1/{route}").json()["items"]

    sidecar = begin()
    assert sidecar.events() == EVENTS[TRIMMED:]
    assert state("houses") == at(3, 30, 5, 38, 52, 55)
    assert state("vendors") == at(12, 40, 16)
    assert state("notices") == at(35, 43, 28, 44, 50, 22, 23)
    assert redeem(sidecar, "ACDEFHJKMNPQ").json() == {"shard": "britannia", "acct": "gwen"}
    assert shardwire("store", "verify", "--data-dir", sidecar.data_dir).returncode == 0


def test_each_webhook_gets_what_was_set_aside_and_what_waited(begin, receiver):
    def webhooks():
        return sidecar.get("/v1/status").json()["webhooks"]

    receiver.listen()
    sidecar = begin()
    owed = at(32, 33, 35, 37, 42, 43, 44, 45, 46, 47, 48, 50)
    receiver.await_accepted(len(owed))
    wait_for(lambda: all(one["backlog"] + one["stillAside"] == 0 for one in webhooks()), "the rest")
    assert sorted(receiver.accepted(), key=EVENTS.index) == owed
    assert [one["setAside"] for one in webhooks()] == [1, 2]


def test_waiting_news_goes_out_once_and_in_its_time(begin):
    sidecar = begin()
    sidecar.deliver(beat(1, t=NOW + HOUR), beat(2, t=NOW + 8 * HOUR))
    notices = data_of("account.notice", sidecar.events(after=EVENTS[-1]["id"]))
    news = {(one["acct"], one["newsAt"]) for one in notices if one.get("newsAt", "") > instant(NOW)}
    assert news == {
        ("lark", instant(NOW + HOUR)),
        ("wren", instant(NOW + HOUR)),
        ("brenna", instant(NOW + 8 * HOUR)),
    }


def test_the_next_owner_of_a_name_sees_nothing_that_it_held(begin):
    sidecar = begin()
    sidecar.deliver(removed("Tam", 300, acctCreated=SECOND))
    assert sidecar.get("/v1/vendors", acct="tam").json()["items"] == []


def test_kafka_goes_on_from_its_cursor(begin, broker, prefix):
    sidecar = begin("--brokers", broker.address, "--topic-prefix", prefix)
    owed = [event for event in EVENTS[KAFKA:] if event["type"] == "account.notice"]
    await_delivery(broker, "at-least-once", owed, f"{prefix}.notices")
    # The topic is new, so it is also filled with the notices that stand.
    may_come = {event["id"] for event in owed + sidecar.get("/v1/notices").json()["items"]}
    assert may_come < {event["id"] for event in EVENTS if event["type"] == "account.notice"}
    assert {record.event["id"] for record in broker.records(f"{prefix}.notices")} <= may_come
