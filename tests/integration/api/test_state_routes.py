"""/v1/houses, /v1/vendors, /v1/alerts, /v1/rejections and /v1/summary."""

import pytest

from harness import Sidecar, wait_for
from harness.frames import HOUR, T, house, instant, login, sweep, vendor, vendor_due

IDOC = {"stage": "IDOC", "schedule": {"dynamicDecay": True, "nextStage": instant(T + 5 * HOUR)}}
WORLD = [
    house(1, ownerAcct="Aldric", map="Felucca", **IDOC),
    house(2, ownerAcct="Ælf Wine", map="Trammel", stage="Greatly"),
    house(3, ownerAcct="aldric", map="Trammel"),
    house(4),
    {"kind": "house.removed", "t": T, "serial": "0x4"},
    *sweep(
        "vendors",
        vendor_due(T + 10 * HOUR, 5, map="Felucca"),
        vendor_due(T + 100 * HOUR, 6, map="Trammel", ownerAcct="Brenna"),
        vendor(7),
    ),
    *[login("Brenna", accepted=False, reason="BadPass")] * 5,
]
ROUTES = ["houses", "vendors", "alerts"]


def populate(sidecar):
    sidecar.deliver(*WORLD)
    other = sidecar.tcp()
    other.hello("sosaria")
    other.deliver(house(0, seq=1), house(0xFFFFFFFF, seq=2))


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    sidecar = Sidecar(tmp_path_factory.mktemp("world"))
    try:
        populate(sidecar)
        yield sidecar
    finally:
        assert sidecar.stop() == 0


def items(sidecar, route, **query):
    return sidecar.get(f"/v1/{route}", **query).json()["items"]


def named(event):
    return int(event["data"]["serial"], 16) if "serial" in event["data"] else event["subject"]


@pytest.mark.parametrize(
    ("route", "query", "expected"),
    [
        ("houses", {}, {1, 2, 3, 0, 0xFFFFFFFF}),
        ("houses", {"shard": "sosaria"}, {0, 0xFFFFFFFF}),
        ("houses", {"shard": "nowhere"}, set()),
        ("houses", {"acct": "ALDRIC"}, {1, 3}),
        ("houses", {"acct": "æLF wine"}, {2}),
        ("houses", {"map": "trammel"}, {2, 3}),
        ("houses", {"map": "Trammel", "acct": "Aldric"}, {3}),
        ("houses", {"serial": "0xffffffff"}, {0xFFFFFFFF}),
        ("houses", {"serial": "0x0"}, {0}),
        ("houses", {"stage": "idoc"}, {1}),
        ("houses", {"dueBefore": instant(T + 5 * HOUR)}, set()),
        ("houses", {"dueBefore": instant(T + 5 * HOUR + 1)}, {1}),
        ("vendors", {}, {5, 6, 7}),
        ("vendors", {"shard": "sosaria"}, set()),
        ("vendors", {"acct": "brenna"}, {6}),
        ("vendors", {"map": "Felucca"}, {5}),
        ("vendors", {"serial": "0x00000007"}, {7}),
        ("vendors", {"dueBefore": "2023-11-16T00:00:00+02:00"}, {5}),
        ("alerts", {}, {1, 2, 5, "brenna"}),
        ("alerts", {"shard": "sosaria"}, set()),
        ("alerts", {"acct": "Aldric"}, {1, 5}),
        ("alerts", {"map": "Trammel"}, {2}),
        ("alerts", {"serial": "0x5"}, {5}),
        ("alerts", {"rule": "login-failures"}, {"brenna"}),
        ("alerts", {"dueBefore": instant(T + 6 * HOUR)}, {1}),
    ],
)
def test_filters(world, route, query, expected):
    assert {named(event) for event in items(world, route, **query)} == expected


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("limit", [1, 2, 3])
def test_pages_add_up_to_the_whole(world, route, limit):
    whole = items(world, route)
    query = {"limit": limit}
    for first in range(0, len(whole), limit):
        page = world.get(f"/v1/{route}", **query).json()
        assert page["items"] == whole[first : first + limit]
        query["after"] = page["next"]
    assert query["after"] is None
    journal = world.events()
    assert all(event in journal for event in whole)


@pytest.mark.parametrize(
    ("route", "name", "value"),
    [
        ("houses", "stage", "IDOK"),
        ("houses", "serial", "12"),
        ("houses", "dueBefore", "2026-09-01T00:00:00"),
        ("houses", "limit", "10001"),
        ("houses", "after", "now"),
        ("houses", "rule", "house-decay"),
        ("vendors", "stage", "IDOC"),
        ("alerts", "rule", "decay"),
        ("alerts", "after", "now"),
    ],
)
def test_a_bad_parameter_is_named(world, route, name, value):
    response = world.get(f"/v1/{route}", **{name: value})
    assert response.status == 400
    assert name in response.json()["message"]


@pytest.mark.parametrize("route", ROUTES)
def test_the_cursor_is_not_taken_for_next(world, route):
    cursor = world.get(f"/v1/{route}").json()["cursor"]
    assert world.get(f"/v1/{route}", after=cursor).status == 400


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", ["acct", "shard"])
def test_an_empty_filter_does_not_give_everyone(world, route, name):
    assert world.get(f"/v1/{route}", **{name: ""}).status == 400


def test_summary(world):
    counted = {
        title: {name: count for name, count in counts.items() if count}
        for title, counts in world.get("/v1/summary").json().items()
    }
    assert counted == {
        "housesByStage": {"LikeNew": 3, "Greatly": 1, "IDOC": 1},
        "vendorsByTimeLeft": {"24h": 1, "7d": 1, "none": 1},
        "boatsByTimeLeft": {},
        "alertsByRule": {"house-decay": 2, "vendor-dismissal": 1, "login-failures": 1},
    }


def test_the_latest_rejections_come_newest_first(sidecar):
    sidecar.deliver(*(house(n, stage="Ruined") for n in range(25)))
    assert items(sidecar, "rejections") == sidecar.events(topic="rejected")[:4:-1]


def test_the_state_outlasts_retention_and_a_kill(start):
    first = start(settings={"journal.max_age": "200ms"})
    populate(first)
    before = [items(first, route) for route in ROUTES]
    assert [len(listed) for listed in before] == [5, 3, 4]
    wait_for(lambda: not first.events(), "an empty journal")
    assert [items(first, route) for route in ROUTES] == before
    first.kill()

    second = start()
    assert [items(second, route) for route in ROUTES] == before
    cursor = second.get("/v1/houses").json()["cursor"]
    second.deliver(house(9))
    assert [named(event) for event in second.events(after=cursor, topic="houses")] == [9]
