"""The market's search: sections 12 and 17 of the contract."""

import json
import random
import unicodedata

import pytest

from harness import ROOT, wait_for
from harness.frames import T, beat, instant, sweep, vendor

KATANA = {"serial": "0x40000001", "name": "Katana", "title": "Valorite Katana", "price": 900}
STOCK = [
    KATANA | {"amount": 1, "properties": ["Silver Slayer", "Damage Increase 35%"]},
    {"name": "Katana", "price": 100, "description": "Café crème, Ærlig STRAßE"},
    {"title": "Bag", "price": 500, "contents": [{"title": "Black Pearl", "amount": 50}]},
    {"title": "100 Iron Ingots", "amount": 100, "price": 800},
    {"title": "Display Only", "price": -1},
]
SHOP = vendor(1, name="Odo", shopName="Arms", ownerAcct="al", map="Felucca", items=STOCK)


def search(sidecar, **query):
    response = sidecar.get("/v1/public/market", **query)
    assert response.status == 200, response.body
    return response.json()


def prices(sidecar, **query):
    return [item["price"] for item in search(sidecar, **query)["items"]]


def await_prices(sidecar, expected, **query):
    wait_for(lambda: prices(sidecar, **query) == expected, f"the prices {expected}", seconds=2)


@pytest.fixture
def stocked(sidecar):
    sidecar.deliver(SHOP)
    await_prices(sidecar, [100, 500, 800, 900])
    return sidecar


def test_each_word_must_begin_a_word_of_the_item(stocked):
    for q, found in {
        "kat": [100, 900],
        "tana": [],
        "SLAYER  val": [900],
        "slayer pearl": [],
        "cafe CRÈME ærlig strasse": [100],
        "pearl": [500],
        "35%": [900],
        "arms": [],
        "display": [],
        # None of these is a query language.
        "katana OR bag": [],
        "-katana": [100, 900],
        '"katana* (': [100, 900],
        "text:bag": [],
        "bag\0' --": [500],
    }.items():
        assert prices(stocked, q=q) == found, q


def test_filters_and_sorts(stocked):
    stocked.deliver(vendor(1, map="Trammel", items=[KATANA | {"price": 7}]), shard="siege")
    await_prices(stocked, [7], shard="siege")
    assert prices(stocked, map="trammel") == [7]
    assert prices(stocked, minPrice=100, maxPrice=800, sort="-price") == [800, 500, 100]
    assert prices(stocked, sort="unitPrice", q="", map="", min="") == [7, 800, 500, 100, 900]


@pytest.mark.parametrize(
    "query",
    [
        {"q": "x" * 201},
        {"q": " ".join("abcdefghijklm")},
        {"minPrice": "1,000"},
        {"sort": "name"},
        {"after": "page2"},
        {"limit": 0},
        {"acct": "al"},
        {"in": "shop"},
        {"min": "luck"},
        {"max": "luck:nan"},
        {"min": ":5"},
    ],
)
def test_a_bad_question_is_refused_by_name(sidecar, query):
    response = sidecar.get("/v1/public/market", **query)
    assert (response.status, next(iter(query)) in response.json()["message"]) == (400, True)


def test_nothing_private_is_shown_or_found(sidecar):
    fees = {"funds": 7770001, "chargePerPeriod": 7770002, "nextPayAt": "2077-07-07T00:00:00Z"}
    item = KATANA | {"later": "SECRET", "contents": [{"title": "Gem", "later": "SECRET"}]}
    around = {"serial": "0x47770003", "stage": "IDOC", "ownerAcct": "SECRET"}
    sidecar.deliver(
        vendor(2, shopName="SECRET", searchable=False, items=[{"title": "SECRET", "price": 1}]),
        vendor(3, map="Internal", items=[{"title": "SECRET", "price": 1}]),
        SHOP | {"ownerAcct": "SECRET", "fees": fees, "house": around, "later": "SECRET"},
        SHOP | {"ownerName": "SECRET", "fees": fees, "items": [item], "x": 5, "region": "Yew"},
    )
    await_prices(sidecar, [900])
    place = {"map": "Felucca", "region": "Yew", "x": 5}
    assert search(sidecar) == {
        "total": 1,
        "next": None,
        "items": [
            {"serial": "0x40000001", "title": "Valorite Katana", "amount": 1, "price": 900}
            | {"unitPrice": 900, "contents": [{"title": "Gem"}], "shard": "britannia"}
            | {"vendor": {"serial": "0x00000001", "name": "Odo", "shopName": "Arms"} | place}
        ],
    }
    assert prices(sidecar, q="secret") == []


OFF = {"kind": "server.options", "t": T, "options": {"vendors.enabled": False}}


@pytest.mark.parametrize(
    "ending",
    [
        [{"kind": "vendor.removed", "t": T, "serial": "0x1"}],
        sweep("vendors"),
        [SHOP | {"searchable": False}],
        [SHOP | {"searchable": False, "x": "west"}],
        [OFF],
        [OFF, SHOP],
        [vendor(1)],
    ],
)
def test_what_is_gone_is_not_found_until_it_is_listed_again(start, stocked, ending):
    stocked.deliver(*ending)
    await_prices(stocked, [])
    stocked.kill()
    again = start()
    assert prices(again) == []
    again.deliver(OFF | {"options": {"vendors.enabled": True}}, SHOP)
    await_prices(again, [100, 500, 800, 900])
    again.kill()
    assert prices(start()) == [100, 500, 800, 900]


@pytest.mark.parametrize("name", [b"\xff", rb"\ud83d", b"x" * 600_000], ids=len)
def test_a_listing_that_cannot_be_parsed_hides_its_vendor(stocked, name):
    link = stocked.tcp()
    frame = SHOP | {"searchable": False, "seq": link.hello()["ack"] + 1}
    link.write(json.dumps(frame).encode().replace(b"Odo", name) + b"\n")
    await_prices(stocked, [])


def test_a_moved_shop_keeps_its_items(stocked):
    stocked.deliver(SHOP | {"map": "Malas"})
    await_prices(stocked, [100, 900], map="Malas", q="katana")


def test_erasing_and_forgetting_reach_the_index(start):
    sidecar = start()
    sidecar.deliver(SHOP, vendor(2, items=[{"title": "Bow", "price": 5}]))
    await_prices(sidecar, [5, 100, 500, 800, 900])
    assert sidecar.command("account", "erase", "al", "--yes").returncode == 0
    await_prices(sidecar, [5])
    sidecar.stop()
    again = start()
    assert again.command("shard", "forget", "britannia", "--yes").returncode == 0
    await_prices(again, [])


def test_items_outlive_the_journals_retention(start, stocked):
    stocked.stop()
    trimmer = start(settings={"journal.max_age": "1ms"})
    trimmer.deliver(beat(1))
    wait_for(lambda: not trimmer.page()["events"], "an empty journal")
    assert prices(trimmer, q="valorite") == [900]
    trimmer.kill()
    assert prices(start(), q="valorite") == [900]


@pytest.mark.parametrize("enabled", [True, False])
def test_the_files_of_an_older_index_go(start, stocked, enabled):
    stocked.stop()
    for name in ("market.db", "market.seal"):
        (stocked.data_dir / name).write_text("old")
    again = start(settings={"market.enabled": str(enabled).lower()})
    assert not list(again.data_dir.glob("market.*"))
    for route in ("market", "properties"):
        assert again.get(f"/v1/public/{route}").status == (200 if enabled else 404)


def titles(sidecar, **query):
    return [item["title"] for item in search(sidecar, **query)["items"]]


@pytest.fixture
def goods(sidecar):
    sidecar.deliver(json.loads((ROOT / "tests/fixtures/goods.ndjson").read_text()))
    wait_for(lambda: search(sidecar)["total"] == 11, "the goods")
    return sidecar


def test_it_finds_what_players_type(goods):
    scroll = "a legendary scroll of Magery (120 Skill)"
    for q, title in {
        "sailors hat": "Sailor's Hat",
        "sailor\u2019s hats": "Sailor's Hat",
        "長剣": "古代の長剣",
        "代の": "古代の長剣",
        "古代の長剣": "古代の長剣",
        "solvring": "Sølvring",
        "1000000": "Bank Check 1,000,000",
        "1,000,000": "Bank Check 1,000,000",
        "bandages": "50 Bandage",
        "120 magery power scroll": scroll,
        "magery powerscrolls": scroll,
    }.items():
        assert titles(goods, q=q) == [title], q
    assert titles(goods, q="剣長") == []
    goods.deliver(vendor(2, items=[{"name": "BODCover", "title": "O'Brien", "price": 1}]))
    await_prices(goods, [1], q="obrien bod cover")
    assert titles(goods, q="stone", **{"in": "title"}) == ["Travel Stone"]
    assert titles(goods, q="stone") == ["Travel Stone", "Katana"]
    assert titles(goods, min="Damage Increase:30") == ["Katana"]
    cheapest = search(goods, q="ingots", sort="unitPrice")["items"]
    assert [(one["title"], one["unitPrice"]) for one in cheapest] == [
        ("Commodity Deed", 10),
        ("10 Ingots", 100),
    ]


@pytest.mark.parametrize(
    "pairs",
    [
        "Ruby Rubies, Knife Knives, Staff Staves, Box Boxes, Torch Torches, Potato Potatoes",
        "Ratman Ratmen, Łódź lodz, K\u0131l\u0131ç kilic, 고대의장검 장검, ﾅｲﾌ ナイフ",
    ],
)
def test_other_numbers_and_spellings_find_each_other(sidecar, pairs):
    words = [pair.split() for pair in pairs.split(",")]
    for sent, typed in (0, 1), (1, 0):
        items = [{"title": pair[sent], "price": n} for n, pair in enumerate(words)]
        sidecar.deliver(vendor(1, items=items))
        wait_for(lambda first=items[0]: titles(sidecar)[:1] == [first["title"]], "the stock")
        for n, pair in enumerate(words):
            assert prices(sidecar, q=pair[typed]) == ([] if pair[typed] == "고대의장검" else [n]), (
                pair
            )


def test_numbers_have_names_signs_and_bounds(sidecar):
    lines = [
        ["Mage Weapon -20 Skill", "Weapon Damage 11 - 13", "Luck 1,200"],
        ["Mage Weapon -5 Skill", "Weapon Speed 2.5s", "Luck +30", "Exceptional"],
    ]
    sidecar.deliver(vendor(1, items=[{"price": n, "properties": lines[n]} for n in (0, 1)]))
    await_prices(sidecar, [0, 1])
    assert sidecar.get("/v1/public/properties").json()["items"] == [
        {"name": "luck", "count": 2, "min": 30, "max": 1200},
        {"name": "mage weapon skill", "count": 2, "min": -20, "max": -5},
        {"name": "weapon damage", "count": 1, "min": 11, "max": 11},
        {"name": "weapon speed s", "count": 1, "min": 2.5, "max": 2.5},
    ]
    for query, found in {
        "min=LUCK:30": [0, 1],
        "min=luck:31": [0],
        "min=luck:1&max=luck:30": [1],
        "min=luck:1&min=mage+weapon+skill:-10": [1],
        "max=weapon+speed+s:2.5&q=excep": [1],
        "max=weapon+speed:3": [1],
        "min=mage+weapon+skills:-10": [1],
        "max=strength:100": [],
    }.items():
        items = sidecar.get(f"/v1/public/market?{query}").json()["items"]
        assert [item["price"] for item in items] == found, query
    assert sidecar.get("/v1/public/market?" + 9 * "min=luck:1&").status == 400


def test_only_one_good_counts_as_pieces(sidecar):
    def bag(price, *stacks):
        contents = [{"title": f"{amount} {title}", "amount": amount} for amount, title in stacks]
        return {"title": "Bag", "price": price, "contents": contents}

    same, mixed = (
        bag(30, (40, "Ingots"), (19, "ingots"), (1, "Ingot")),
        bag(60, (40, "Ingots"), (20, "Boards")),
    )
    sidecar.deliver(vendor(1, items=[same, mixed]))
    await_prices(sidecar, [30, 60])
    assert [item["unitPrice"] for item in search(sidecar)["items"]] == [0.5, 60]


def test_lines_that_are_no_longer_used_are_dropped_and_the_rest_stay(stocked):
    for turn in range(12):
        items = [{"price": 1, "properties": [f"Charges{turn} {n}"]} for n in range(5000)]
        stocked.deliver(vendor(2, items=items))
    stocked.deliver(vendor(2, items=[{"title": "Wand", "price": 2, "properties": ["Charges 7"]}]))
    await_prices(stocked, [2, 100, 500, 800, 900])
    assert prices(stocked, q="slayer", min="damage increase:35") == [900]
    assert prices(stocked, q="wand", max="charges:7") == [2]


def test_status_and_doctor_say_when_the_words_cannot_be_read(sidecar):
    sidecar.deliver(beat(1, wordsProblem="Cliloc.enu is damaged."))
    for command in ("status", "doctor"):
        assert "britannia: Cliloc.enu is damaged." in sidecar.command(command).stdout
    sidecar.deliver(beat(1))
    assert "Cliloc" not in sidecar.command("status").stdout


def folded(text):
    plain = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in plain if not unicodedata.combining(c)).split()


@pytest.mark.parametrize("seed", range(2))
def test_pages_agree_with_a_plain_search_as_stock_comes_and_goes(sidecar, seed):
    dice = random.Random(seed)
    words = ["Élan", "elf", "iron", "Ingot", "bow", "Лук"]
    shops = {}
    for turn in range(4):
        for serial in dice.sample(range(1, 30), 20):
            fresh = [
                {"title": " ".join(dice.sample(words, 2)), "price": dice.randrange(4)}
                | {"amount": dice.randrange(1, 4)}
                for _ in range(dice.randrange(9))
            ]
            shops[serial] = shops.get(serial, [])[dice.randrange(5) :] + fresh
        marker = vendor(99, items=[{"title": "Marker", "price": turn}])
        sidecar.deliver(*(vendor(n, items=items) for n, items in shops.items()), marker)
        await_prices(sidecar, [turn], q="marker")

        q = " ".join(word[: dice.randrange(1, 4)] for word in dice.sample(words, turn % 2 + 1))
        expected = [
            (item["price"] / item["amount"], serial, item["title"])
            for serial, items in shops.items()
            for item in items
            if all(any(w.startswith(part) for w in folded(item["title"])) for part in folded(q))
        ]
        found, page = [], {"next": ""}
        while page["next"] is not None:
            page = search(sidecar, q=q, sort="unitPrice", limit=7, after=page["next"])
            assert page["total"] == len(expected)
            found += [
                (item["price"] / item["amount"], int(item["vendor"]["serial"], 16), item["title"])
                for item in page["items"]
            ]
        assert sorted(found) == sorted(expected)
        assert found == sorted(found, key=lambda one: one[0])


def test_shards_say_whether_they_are_up_and_no_more(sidecar):
    sidecar.deliver(beat(17, ip="192.0.2.1"))
    sidecar.deliver(beat(3), {"kind": "server.shutdown", "t": T}, shard="siege")
    body = sidecar.get("/v1/public/shards").body
    assert json.loads(body)["items"] == [
        {"shard": "britannia", "up": True, "online": 17},
        {"shard": "siege", "up": False, "online": None},
    ]
    assert instant(T)[:4].encode() not in body
