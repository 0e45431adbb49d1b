"""What a notice holds, and when its news goes out: section 11 of the contract, rule by rule."""

import pytest

from harness import Sidecar, replay, wait_for
from harness.frames import HOUR, T, beat, data_of, hello, house, instant, login, sweep, vendor_due

MINUTE = HOUR // 60
DAY = 24 * HOUR
SOON = vendor_due(T + 70 * HOUR)
FAILURES = [login(accepted=False, reason="BadPass", ip="203.0.113.7")] * 5


def ticks(*times):
    return [beat(1, t=T + time) for time in times]


def at(time, *frames):
    return [frame | {"t": T + time} for frame in frames]


def notices(*frames):
    return data_of("account.notice", replay(hello(), *frames))


def news(*frames):
    return sorted({notice["newsAt"] for notice in notices(*frames) if "newsAt" in notice})


def removed(cause, **more):
    return {"kind": "vendor.removed", "serial": SOON["serial"], "cause": cause} | more


def decaying(stage, **more):
    return house(stage=stage, ownerAcct="Aldric", **more)


TOLD = [*sweep("vendors", SOON), *ticks(10 * MINUTE)]


def test_fifteen_vendors_are_one_piece_of_news_with_the_nearest_date_first():
    vendors = [vendor_due(T + (70 - n) * HOUR, n) for n in range(1, 16)]
    waiting, told = notices(*sweep("vendors", *vendors), *ticks(*range(0, HOUR, MINUTE)))
    assert "newsAt" not in waiting
    assert not any("newsAt" in item for item in waiting["items"])
    assert told["newsAt"] == instant(T + 10 * MINUTE)
    assert [(item["serial"], item["dueAt"], item["newsAt"]) for item in told["items"]] == [
        (f"0x{n:08X}", instant(T + (70 - n) * HOUR), told["newsAt"]) for n in range(15, 0, -1)
    ]


def test_an_update_and_a_clear_change_the_items_and_are_no_news():
    *_, updated, last = notices(
        *TOLD,
        *at(HOUR, vendor_due(T + 60 * HOUR)),
        *at(2 * HOUR, vendor_due(T + 900 * HOUR)),
    )
    assert updated["newsAt"] == instant(T + 10 * MINUTE)
    assert updated["items"][0]["dueAt"] == instant(T + 60 * HOUR)
    assert last == {"kind": "account.notice", "acct": "aldric", "items": []}


@pytest.mark.parametrize(
    ("more", "after"),
    [
        ([decaying("Greatly")], 12 * HOUR + 10 * MINUTE),
        (sweep("vendors", SOON, vendor_due(T + 25 * HOUR + MINUTE, 2)), 12 * HOUR + 10 * MINUTE),
        (sweep("vendors", SOON, vendor_due(T + 24 * HOUR, 2)), HOUR + 10 * MINUTE),
        (sweep("vendors", SOON, vendor_due(T + HOUR + 5 * MINUTE, 2)), HOUR),
        ([decaying("IDOC")], HOUR + 10 * MINUTE),
        ([removed("collapsed", reclaimBy=instant(T + 2 * HOUR))], HOUR + 10 * MINUTE),
        ([removed("dismissed", reclaimBy=instant(T + 7 * DAY))], 12 * HOUR + 10 * MINUTE),
        (FAILURES, HOUR),
        ([decaying("Greatly"), {"kind": "server.shutdown"}], HOUR),
    ],
    ids=[
        "waits",
        "due later",
        "due soon",
        "due at once",
        "IDOC",
        "goods decay",
        "goods keep",
        "login",
        "shutdown",
    ],
)
def test_more_news_waits_for_the_quiet_unless_it_is_urgent(more, after):
    later = ticks(*range(HOUR + 5 * MINUTE, 13 * HOUR, 5 * MINUTE))
    assert news(*TOLD, *at(HOUR, *more), *later) == [instant(T + 10 * MINUTE), instant(T + after)]


def test_urgent_news_takes_the_waiting_news_along():
    last = notices(*TOLD, *at(HOUR, decaying("Greatly")), *at(2 * HOUR, *FAILURES))[-1]
    assert [(item["rule"], item["newsAt"]) for item in last["items"]] == [
        ("login-failures", instant(T + 2 * HOUR)),
        ("vendor-dismissal", instant(T + 10 * MINUTE)),
        ("house-decay", instant(T + 2 * HOUR)),
    ]


def test_news_is_always_later_than_the_last_news():
    break_in = login(ip="203.0.113.7")
    assert news(*FAILURES, break_in) == [instant(T), instant(T + 1)]
    # The clock goes back by a month, after the account's notice and its quiet have ended.
    *_, again = notices(*FAILURES, *ticks(HOUR, 8 * DAY), *at(-30 * DAY, *FAILURES))
    assert again["newsAt"] == instant(T + 1)


def test_a_login_alert_stays_for_a_week_and_is_news_once():
    first, over, last = notices(*FAILURES, *ticks(HOUR, 7 * DAY, 7 * DAY + HOUR))
    assert over["items"] == [first["items"][0] | {"outcome": "happened"}]
    assert over["newsAt"] == first["newsAt"]
    assert last["items"] == []


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        (at(71 * HOUR, removed("dismissed")), "dismissed"),
        (at(20 * HOUR, removed("collapsed")), "collapsed"),
        (sweep("vendors", t=T + 71 * HOUR), "gone"),
        (sweep("vendors", t=T + 20 * HOUR), None),
        (at(20 * HOUR, removed("deleted")), None),
    ],
)
def test_a_loss_is_news_where_it_is_known_to_be_one(ending, outcome):
    last = notices(*TOLD, *ending, *ticks(90 * HOUR))[-1]
    assert [item["outcome"] for item in last["items"]] == ([outcome] if outcome else [])
    assert last.get("newsAt") == (instant(T + 90 * HOUR) if outcome else None)
    assert not any("dueAt" in item for item in last["items"])


def test_a_vendor_under_two_alerts_has_one_outcome_that_says_where_the_goods_are():
    around = {"serial": "0x40000001", "stage": "IDOC", "ownerAcct": "Brenna"}
    fall = removed("collapsed", goods="ground", reclaimBy=instant(T + 2 * HOUR))
    (item,) = notices(*sweep("vendors", SOON | {"house": around}), *at(HOUR, fall))[-1]["items"]
    assert (item["rule"], item["goods"]) == ("vendor-house-decay", "ground")
    assert item["reclaimBy"] == fall["reclaimBy"]


@pytest.mark.parametrize(("owner", "outcomes"), [("Aldric", []), ("Brenna", ["dismissed"])])
def test_a_rollback_withdraws_an_outcome(owner, outcomes):
    back = vendor_due(T + 900 * HOUR, ownerAcct=owner)
    story = [*TOLD, *at(71 * HOUR, removed("dismissed")), *at(72 * HOUR, hello(boot="2"), back)]
    assert [item["outcome"] for item in notices(*story)[-1]["items"]] == outcomes


def test_a_removed_account_leaves_nothing_to_the_next_owner_of_its_name():
    removal = {"kind": "account.removed", "acct": "ALDRIC"}
    story = [*TOLD, *at(HOUR, *FAILURES, removal), *at(2 * HOUR, removed("dismissed"))]
    assert notices(*story, *ticks(DAY))[-1]["items"] == []


def test_a_thousand_vendors_cost_a_few_notices_of_a_hundred_items():
    vendors = [vendor_due(T + 30 * HOUR + n * MINUTE, n, t=T + n * 20) for n in range(1, 1001)]
    lost = at(MINUTE, removed("collapsed", serial=hex(1000)))
    sent = notices(*sweep("vendors", *vendors), *lost, *ticks(*range(MINUTE, HOUR, MINUTE)))
    assert len(sent) <= 3
    assert [item["serial"] for item in sent[-1]["items"]] == [
        f"0x{n:08X}" for n in (*range(1, 100), 1000)
    ]
    assert sent[-1]["more"] == 900


def test_a_shard_that_falls_silent_releases_its_news(start):
    sidecar = start(settings={"alerts.shard_down.heartbeat": "50ms"})
    sidecar.deliver(*sweep("vendors", SOON))
    (event,) = sidecar.await_events(1, topic="notices")
    assert event["data"]["newsAt"] == instant(T)


@pytest.mark.parametrize("end", [Sidecar.kill, Sidecar.stop], ids=["SIGKILL", "SIGTERM"])
def test_restarts_and_retention_change_no_notice(start, end):
    parts = [
        sweep("vendors", SOON),
        [*ticks(10 * MINUTE), *at(HOUR, decaying("Greatly"))],
        [*ticks(2 * HOUR, 13 * HOUR), *at(14 * HOUR, *FAILURES)],
        [*ticks(15 * HOUR), *at(71 * HOUR, removed("dismissed"))],
        ticks(90 * HOUR, 20 * DAY),
    ]
    events = {}
    for part in parts:
        sidecar = start()
        sidecar.deliver(*part)
        events |= {event["id"]: event for event in sidecar.events(topic="notices")}
        end(sidecar)
        trimmer = start(settings={"journal.max_age": "1ms"})
        wait_for(lambda trimmer=trimmer: not trimmer.page()["events"], "an empty journal")
        assert trimmer.get("/v1/notices").json()["items"] == list(events.values())[-1:]
        end(trimmer)
    whole = notices(*(frame for part in parts for frame in part))
    assert data_of("account.notice", events.values()) == whole


def test_the_route_filters_and_pages(sidecar):
    names = ["a.b&c", "brenna", "é"]
    for shard in ("one", "two"):
        tries = [f | {"acct": acct, "t": T + n} for n, acct in enumerate(names) for f in FAILURES]
        sidecar.deliver(*tries, shard=shard)

    def listed(**query):
        page = sidecar.get("/v1/notices", limit=2, **query).json()
        found = [(event["source"][-3:], event["subject"]) for event in page["items"]]
        return found + (listed(**query | {"after": page["next"]}) if page["next"] else [])

    assert listed() == [(shard, acct) for shard in ("one", "two") for acct in names]
    assert listed(acct="É") == [("one", "é"), ("two", "é")]
    assert listed(shard="two", newsAfter=instant(T + 1)) == [("two", "é")]
    assert listed(acct="b") == []
    assert sidecar.get("/v1/notices", newsAfter="soon").status == 400


def test_kafka_keeps_one_notice_for_each_account_until_nothing_is_left(
    start_with_kafka, broker, prefix
):
    sidecar = start_with_kafka()
    others = [failure | {"acct": "Brenna"} for failure in FAILURES]
    link = sidecar.tcp()
    link.hello("britannia")
    story = [*others, *TOLD, *at(HOUR, vendor_due(T + 900 * HOUR))]
    link.deliver(*(frame | {"seq": seq} for seq, frame in enumerate(story, 1)))
    link.close()
    topic = f"{prefix}.notices"
    broker.await_records(topic, 5)
    assert [key for _, key in broker.live(topic)] == ["britannia/brenna"]
    assert broker.topic_settings(topic)["cleanup.policy"] == "compact"

    wait_for(lambda: sidecar.command("shard", "forget", "britannia", "--yes").returncode == 0, "it")
    wait_for(lambda: not broker.live(topic), "the last tombstone")


def test_an_erased_account_has_no_notice(sidecar):
    sidecar.deliver(*TOLD)
    assert sidecar.command("account", "erase", "Aldric", "--yes").returncode == 0
    sidecar.deliver(*ticks(DAY))
    assert sidecar.get("/v1/notices").json()["items"] == []
    assert [event["type"] for event in sidecar.events(topic="notices")] == ["account.erased"]
