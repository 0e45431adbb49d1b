"""The routes behind the status page: search, urgency, recent logins and causes of rejections."""

import pytest

from harness.frames import HOUR, TIME, T, beat, house, login, sweep, vendor, vendor_due


def items(sidecar, route, **query):
    return sidecar.get(f"/v1/{route}", **query).json()["items"]


def test_pages_of_alerts_have_the_order_of_a_notice(sidecar):
    hours_left = {1: 60, 2: 2, 3: 30, 4: 2}
    vendors = [vendor_due(T + hours * HOUR, serial) for serial, hours in hours_left.items()]
    sidecar.deliver(house(5, stage="Greatly"), house(6, stage="IDOC"), *sweep("vendors", *vendors))
    serials, after = [], ""
    while after is not None:
        page = sidecar.get("/v1/alerts", order="urgency", limit=1, after=after).json()
        serials += [int(event["data"]["serial"], 16) for event in page["items"]]
        after = page["next"]
    assert serials in ([6, 2, 4, 3, 1, 5], [6, 4, 2, 3, 1, 5])
    by_id = sidecar.get("/v1/alerts", limit=1).json()["next"]
    assert sidecar.get("/v1/alerts", order="urgency", after=by_id).status == 400


@pytest.mark.parametrize(
    ("text", "serials"),
    [("ÅKE", [1]), ('"best"', [2]), ("mir", [2]), ("jo", [3]), ("0X3", [3]), ("name", [])],
)
def test_finds_a_part_of_any_name(sidecar, text, serials):
    sidecar.deliver(
        vendor(1, ownerName="Sir åke"),
        vendor(2, ownerAcct="Mira", shopName='The "Best" Shop'),
        vendor(3, name="Joan"),
    )
    assert [int(event["subject"], 16) for event in items(sidecar, "vendors", q=text)] == serials


@pytest.mark.parametrize(
    "target", ["houses?q=", "houses?q=" + "a" * 1025, "alerts?order=date", "logins", "logins?acct="]
)
def test_refuses_what_it_cannot_answer(sidecar, target):
    assert sidecar.get(f"/v1/{target}").status == 400


def test_keeps_ten_logins_for_a_week_and_through_a_restart(start):
    sidecar = start()
    sidecar.deliver(*(login(ip=f"203.0.113.{n}") for n in range(12)), login("Mira"))
    assert sidecar.stop() == 0
    sidecar = start()
    addresses = [event["data"]["ip"] for event in items(sidecar, "logins", acct="ALDRIC")]
    assert addresses == [f"203.0.113.{n}" for n in range(11, 1, -1)]
    sidecar.deliver({"kind": "account.removed", "t": T, "acct": "Mira"})
    assert items(sidecar, "logins", acct="mira") == []
    sidecar.deliver(beat(1, t=T + 7 * 24 * HOUR))
    assert items(sidecar, "logins", acct="aldric") == []


def test_counts_rejections_by_shard_and_cause_through_a_restart(start):
    sidecar = start()
    sidecar.deliver(house(stage=7), shard="quiet")
    sidecar.deliver(*(vendor(items=[{}] * n + [{"price": "low"}]) for n in range(30)))
    assert sidecar.stop() == 0
    causes = items(start(), "rejections/causes")
    assert [(one["count"], one["since"], one["latest"]["data"]["pointer"]) for one in causes] == [
        (30, TIME, "/items/29/price"),
        (1, TIME, "/stage"),
    ]


def test_rare_causes_of_rejection_do_not_push_out_a_common_one(sidecar):
    rare = ({"kind": f"odd.kind{n}", "derived": {}} for n in range(15))
    sidecar.deliver(*[house(stage=7)] * 200, *rare)
    causes = items(sidecar, "rejections/causes")
    assert sorted(one["count"] for one in causes) == [1] * 9 + [200]
    assert causes[0]["latest"]["data"]["frameKind"] == "odd.kind14"


def test_events_can_leave_the_items_out(sidecar):
    sidecar.deliver(vendor(shopName="Ingots", items=[{"price": 5}]))
    (event,) = sidecar.get("/v1/events", topic="vendors", items="false").json()["events"]
    assert event["data"]["shopName"] == "Ingots"
    assert "items" not in event["data"]
