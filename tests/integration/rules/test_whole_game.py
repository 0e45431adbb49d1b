"""Leases, condemnation, a house that takes its vendors, and what an alert tells its player."""

import json
import random

import pytest

from harness import replay, shardwire
from harness.frames import (
    HOUR,
    T,
    beat,
    data_of,
    hello,
    house,
    instant,
    lines,
    login,
    sweep,
    vendor,
    vendor_due,
)
from harness.replay import story

DAY = 24 * HOUR


def told(*frames, rule):
    events = (event["data"] for event in replay(hello(), *frames))
    return [data for data in events if data.get("rule") == rule]


def steps(alerts):
    return [
        (data["kind"].removeprefix("alert."), data.get("cause", data.get("level")))
        for data in alerts
    ]


def leased(funds, charge, price, rent_at, rent_every=7 * DAY, **more):
    rent = {"price": price, "nextAt": instant(rent_at), "intervalSec": rent_every // 1000}
    fees = {"funds": funds, "chargePerPeriod": charge, "payIntervalSec": 86_400, "rent": rent}
    return vendor(fees=fees | {"nextPayAt": instant(T + DAY)} | more)


def ends(*listings):
    facts = (data["derived"] for data in data_of("vendor.listing", replay(*listings)))
    return [(derived.get("dismissalAt"), derived.get("dismissalCause")) for derived in facts]


def test_rent_brings_the_dismissal_forward():
    assert ends(*story("lease")) == [("2026-09-10T00:00:00.000Z", "fees")]


def test_the_end_of_a_lease_is_what_paying_one_by_one_gives():
    dice = random.Random(1)
    listings, expected = [], []
    for _ in range(300):
        funds, charge, price = dice.randint(-5, 9000), dice.randint(30, 400), dice.randint(0, 3000)
        rent_at = T + dice.randint(0, 6) * DAY + 12 * HOUR  # Never near a fee.
        listings.append(leased(funds, charge, price, rent_at))
        fees = [(T + day * DAY, charge, "fees") for day in range(1, 400)]
        for at, amount, cause in sorted(
            fees + [(rent_at + n * 7 * DAY, price, "rental") for n in range(60)]
        ):
            if (funds := funds - amount) < 0:
                expected.append((instant(at), cause))
                break
    assert ends(*listings) == expected


def test_where_the_order_is_too_close_to_call_the_earlier_end_stands():
    assert ends(leased(100, 60, 60, T + DAY + 30_000)) == [(instant(T + DAY), "fees")]


def test_any_funds_take_no_time_and_a_missing_operand_gives_no_date():
    rich = leased(2**53 - 1, 1, 1, T, rent_every=1000)
    assert ends(rich, leased(None, 60, 5, T, periodsRemaining=3)) == 2 * [(None, None)]


def test_a_sent_date_that_ignores_the_rent_stands_with_a_warning():
    sent = instant(T + 92 * DAY)
    (event,) = replay(leased(5500, 60, 5000, T + 7 * DAY, dismissalAt=sent))
    assert event["data"]["derived"]["dismissalAt"] == sent
    assert event["data"]["derived"]["warnings"] == ["fees-disagree"]


def test_an_absent_owner_is_warned_and_cleared_on_returning():
    due = T + 20 * DAY
    mine = house(stage="Ageless", decayType="AutoRefresh", ownerAcct="Aldric")
    alerts = told(
        mine | {"condemnAt": instant(due)},
        *(beat(1, t=due - hours * HOUR) for hours in (337, 336, 73, 72)),
        mine | {"t": due, "stage": "LikeNew", "decayType": "Condemned"},
        mine | {"t": due + HOUR, "condemnAt": instant(due + 180 * DAY)},
        rule="house-condemned",
    )
    assert steps(alerts) == [
        ("raised", "336h"),
        ("raised", "72h"),
        ("raised", "Condemned"),
        ("cleared", "resolved"),
    ]
    assert [data.get("dueAt") for data in alerts[:3]] == [instant(due), instant(due), None]
    assert len({data["alertId"] for data in alerts}) == 1


def test_a_house_that_never_had_a_date_gives_no_such_alert():
    assert told(house(decayType="Condemned", ownerAcct="Aldric"), rule="house-condemned") == []


def in_house(stage, owner="Brina", **fields):
    around = {"serial": "0x40000001", "stage": stage, "ownerAcct": owner}
    return vendor_due(T + 999 * DAY, house=around) | fields


def test_a_vendors_owner_hears_of_the_house_but_never_its_date():
    gone = {
        "kind": "vendor.removed",
        "serial": "0x1a2b3",
        "cause": "collapsed",
        "goods": "ground",
        "reclaimBy": instant(T + HOUR),
    }
    alerts = told(*map(in_house, ("Fairly", "Greatly", "IDOC")), gone, rule="vendor-house-decay")
    assert steps(alerts) == [("raised", "Greatly"), ("raised", "IDOC"), ("cleared", "removed")]
    assert not any({"dueAt", "dismissalCause"} & data.keys() for data in alerts)
    assert {data["acct"] for data in alerts} == {"aldric"}
    assert [alerts[-1][name] for name in ("removal", "goods", "reclaimBy")] == [
        "collapsed",
        "ground",
        instant(T + HOUR),
    ]


def test_ones_own_house_is_at_risk_with_no_second_alert():
    events = replay(in_house("Fairly", "ALDRIC"), in_house("Greatly", "ALDRIC"))
    assert [event["data"]["derived"].get("houseAtRisk") for event in events] == [None, True]


def test_a_transfer_clears_both_of_a_vendors_alerts():
    poor = vendor_due(T + HOUR, house={"stage": "IDOC", "ownerAcct": "Brina"})
    events = replay(hello(), *sweep("vendors", poor), vendor(ownerAcct="Brina"))
    assert [data["cause"] for data in data_of("alert.cleared", events)] == 2 * ["transferred"]


def test_an_alert_says_which_vendor_where_and_how_much():
    place = {"region": "Yew", "x": 633, "y": 858}
    (raised,) = told(
        *sweep("vendors", vendor_due(T + HOUR, name="Alys", **place)), rule="vendor-dismissal"
    )
    assert (
        raised.items()
        >= (place | {"vendorName": "Alys", "funds": 3, "chargePerPeriod": 60}).items()
    )


def test_an_alert_says_when_a_refresh_no_longer_helps():
    worn = house(stage="Greatly", decayType="ManualRefresh")
    alerts = told(worn, worn | {"decayType": "Condemned"}, rule="house-decay")
    assert [(data["kind"], data["decayType"]) for data in alerts] == [
        ("alert.raised", "ManualRefresh"),
        ("alert.updated", "Condemned"),
    ]


def test_a_removed_account_leaves_no_alert_for_the_next_owner_of_its_name():
    guess = login(accepted=False, reason="BadPass")
    frames = *5 * [guess], {"kind": "account.removed", "acct": "ALDRIC"}, guess, login()
    events = replay(hello(), *frames)
    assert steps(event["data"] for event in events if event["type"].startswith("alert.")) == [
        ("raised", None),
        ("cleared", "removed"),
    ]
    assert [event["subject"] for event in events if event["type"] == "account.removed"] == [
        "aldric"
    ]


@pytest.mark.parametrize(
    "frame",
    [
        house(condemnAt=1_700_000_000),
        vendor(name={"first": "Alys"}),
        vendor(house="The Old Mill"),
        vendor(ownerAcct="Aldric", house={"serial": 7, "stage": "IDOC"}),
        vendor(items=[{"properties": {"luck": 5}, "hue": "red"}]),
        vendor(fees={"rent": 5000}),
        {"kind": "vendor.removed", "t": T, "serial": "0x1", "goods": ["a katana"]},
        {"kind": "account.removed", "t": T, "account": "Aldric"},
    ],
    ids=json.dumps,
)
def test_a_known_name_in_another_shape_is_rejected(frame):
    result = shardwire("replay", "-", stdin=lines(frame).decode())
    (event,) = map(json.loads, result.stdout.splitlines())
    assert (event["type"], event["data"]["code"]) == ("frame.rejected", "schema")
