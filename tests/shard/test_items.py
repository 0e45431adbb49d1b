"""Items that a buyer can tell apart, on the real shard."""

import json
import struct
from contextlib import closing

import pytest
from rig.servuo import expansions, is_pub57
from rig.shard import Shard

# The numbers are those in ServUO's scripts. The words stand in for the client's.
TEXTS = {
    1017085: "magic wand",
    1017323: "Durability",
    1017384: "Silver",
    1018303: "Exceptional",
    1023702: "bag",
    1025100: "ringmail tunic",
    1025119: "katana",
    1027127: "board",
    1027154: "ingots",
    1038000: "Unidentified",
    1038010: "Invulnerability",
    1038016: "Ruin",
    1038020: "Vanquishing",
    1041362: "(blessed)",
    1042690: "verite ingots",
    1042971: "~1_NOTHING~",
    1043304: "Price: ~1_COST~",
    1043305: '<br>Seller\'s Description:<br>"~1_DESC~"',
    1044080: "Herding",
    1044085: "Magery",
    1045141: "All items must be exceptional.",
    1045149: "All items must be made with valorite ingots.",
    1045151: "a bulk order deed",
    1049639: "a wondrous scroll of ~1_type~ (105 Skill)",
    1049642: "a legendary scroll of ~1_type~ (120 Skill)",
    1050039: "~1_NUMBER~ ~2_ITEMNAME~",
    1050043: "crafted by ~1_NAME~",
    1053099: "~1_oretype~ ~2_armortype~",
    1053101: "valorite",
    1053102: "verite",
    1060401: "damage increase ~1_val~%",
    1060479: "undead slayer",
    1060639: "<BASEFONT COLOR=#FFCC00>durability</BASEFONT><br>~1_val~ / ~2_val~",
    1060654: "small bulk order",
    1060655: "large bulk order",
    1060656: "amount to make: ~1_val~",
    1060658: "~1_val~: ~2_val~",
    1070722: "~1_NOTHING~",
    1072533: "oak",
    1072789: "Weight: ~1_WEIGHT~ stones",
    1075052: "oak board",
    1115599: "a commodity deed worth ~1_QUANTITY~ ~2_ITEM~",
    3002040: "Lightning",
}
SMALL_ORDER = [
    "small bulk order",
    "All items must be exceptional.",
    "All items must be made with valorite ingots.",
    "amount to make: 20",
    "ringmail tunic: 3",
]
NOT_FOR_SALE = -1


def write_cliloc(shard):
    entries = [
        struct.pack("<iBH", number, 0, len(text.encode())) + text.encode()
        for number, text in TEXTS.items()
    ]
    path = shard.servuo.folder / "Data/Cliloc.enu"
    path.write_bytes(struct.pack("<ih", 2, 1) + b"".join(entries))


@pytest.fixture(scope="module", params=expansions())
def installed(request, tmp_path_factory):
    """The game tracks tooltips in EJ, and not in UOR."""
    with closing(Shard(tmp_path_factory.mktemp(request.param), request.param)) as shard:
        write_cliloc(shard)
        yield shard


@pytest.fixture
def vendor(shard):
    owner, _ = shard.player()
    return shard.call("Vendor", owner, shard.call("House", owner))


@pytest.fixture
def _tooltips(shard):
    if not shard.modern:
        pytest.skip("there are no tooltips before Age of Shadows")


@pytest.fixture
def _clicks(shard):
    if shard.modern:
        pytest.skip("a click shows the tooltip from Age of Shadows on")


def make(shard, name, **properties):
    item = shard.call("MakeItem", name if "." in name else f"Server.Items.{name}")
    shard.set(item, **properties)
    return item


def sell(shard, vendor, item, price=100, description=""):
    shard.call("Offer", vendor, item, price, description)
    return item


def items_of(shard, vendor):
    """From a sweep that began after all that the test has done."""
    shard.forget()
    shard.call("SweepNow")
    shard.expect("sweep.end", of="vendors")
    return shard.expect("vendor.listing", vendor)["items"]


def test_power_scrolls_name_their_skill(shard, vendor):
    sell(shard, vendor, shard.call("MakeScroll", "Magery", 120), 9000, "<b>cheap</b> ~1_x~")
    sell(shard, vendor, shard.call("MakeScroll", "Herding", 105))
    magery, herding = items_of(shard, vendor)
    assert magery["name"] == herding["name"] == "PowerScroll"
    assert magery["title"] == "a legendary scroll of Magery (120 Skill)"
    assert herding["title"] == "a wondrous scroll of Herding (105 Skill)"
    assert (magery["itemId"], magery["hue"], magery["price"]) == (0x14F0, 0x481, 9000)
    assert magery["description"] == "<b>cheap</b> ~1_x~"
    assert "description" not in herding
    assert "properties" not in magery  # Of its other lines, TEXTS has only price and description.


@pytest.mark.usefixtures("_tooltips")
def test_katanas_differ_by_metal_and_slayer(shard, vendor):
    sell(shard, vendor, make(shard, "Katana", MaxHitPoints=40, HitPoints=30))
    sell(shard, vendor, make(shard, "Katana", Resource="Valorite"))
    sell(shard, vendor, make(shard, "Katana", Slayer="Silver"))
    plain, valorite, slayer = items = items_of(shard, vendor)
    assert [item["title"] for item in items] == ["katana", "valorite katana", "katana"]
    assert plain["properties"][-2:] == ["durability", "30 / 40"]
    assert "undead slayer" in slayer["properties"]
    assert "undead slayer" not in plain["properties"] + valorite["properties"]


def test_a_commodity_deed_says_what_it_is_worth(shard, vendor):
    sell(shard, vendor, shard.call("MakeDeed", make(shard, "OakBoard", Amount=5000)))
    [deed] = items_of(shard, vendor)
    if shard.modern:
        goods = "5000 board" if is_pub57() else "5000 oak board"  # Later branches name the wood.
        assert (deed["title"], deed["properties"]) == (f"a commodity deed worth {goods}", ["oak"])
    title = "5000 oak board" if shard.modern else "5000 board"  # A click does not name it.
    assert (deed["amount"], deed["contents"]) == (1, [{"title": title, "amount": 5000}])


def test_verite_ingots_are_called_so_loose_in_a_bag_and_in_a_deed(shard, vendor):
    loose, packed, deeded = (make(shard, "VeriteIngot", Amount=50) for _ in range(3))
    bag = make(shard, "Bag")
    shard.call("PutIn", bag, packed)
    for item in (loose, bag, shard.call("MakeDeed", deeded)):
        sell(shard, vendor, item)
    stack, bag, deed = items_of(shard, vendor)
    assert stack["title"] == "50 verite ingots"
    assert bag["contents"] == deed["contents"] == [{"title": "50 verite ingots", "amount": 50}]


def magic(shard):
    return [
        make(shard, "Katana", DamageLevel="Vanq", Slayer="Silver"),
        make(shard, "RingmailChest", ProtectionLevel="Invulnerability"),
        make(shard, "LightningWand", Charges=12),
    ]


@pytest.mark.usefixtures("_clicks")
def test_a_click_shows_magic_only_once_it_is_identified(shard, vendor):
    bag, loose, packed = make(shard, "Bag"), magic(shard), magic(shard)
    for item in packed:
        shard.call("PutIn", bag, item)
    for item in (*loose, bag):
        sell(shard, vendor, item)
    titles = ["katana", "ringmail tunic", "magic wand"]

    *items, bag = items_of(shard, vendor)
    assert [item["name"] for item in items] == ["Katana", "RingmailChest", "Wand"]
    assert [item["title"] for item in items] == titles
    assert [item["properties"] for item in items] == [["Unidentified"]] * 3
    assert [each["title"] for each in bag["contents"]] == [f"{t} (Unidentified)" for t in titles]
    assert "Lightning" not in json.dumps([items, bag])

    for item in loose + packed:
        shard.set(item, Identified=True)
    *items, bag = items_of(shard, vendor)
    words = [["Silver", "Vanquishing"], ["Invulnerability"], ["Lightning: 12"]]
    assert [item["properties"] for item in items] == words
    assert bag["contents"][0]["title"] == "katana (Silver; Vanquishing)"


@pytest.mark.usefixtures("_clicks")
def test_a_click_gives_the_name_as_the_title_and_the_rest_as_properties(shard, vendor):
    smith, _ = shard.player("Brenna")
    ruin = {"DamageLevel": "Ruin", "Identified": True}
    for item in (
        make(shard, "Katana", Name="Édge", Quality="Exceptional", Crafter=smith, **ruin),
        make(shard, "BlackPearl", Name="pearls", Amount=7, LootType="Blessed"),
        make(shard, "Tongs", Name="tongs", UsesRemaining=40),
    ):
        sell(shard, vendor, item)
    assert [(item["title"], item["properties"]) for item in items_of(shard, vendor)] == [
        ("Édge", ["crafted by Brenna", "Exceptional", "Ruin"]),
        ("7 pearls", ["(blessed)"]),
        ("tongs", ["Durability: 40"]),
    ]


@pytest.mark.usefixtures("_clicks")
def test_a_click_changes_nothing_in_the_game(shard, vendor):
    """A player's click deletes a staff robe on a vendor, and a piece that has no board."""
    touchy = [make(shard, "DeathShroud"), shard.call("MakeChessPiece")]
    for item in (*touchy, make(shard, "Katana")):
        sell(shard, vendor, item)
    assert len(items_of(shard, vendor)) == 3
    assert [shard.call("Get", item, "Deleted") for item in touchy] == ["False"] * 2
    assert shard.call("Population") == "0 False"
    assert "Onlooker" not in shard.servuo.log


def test_a_priced_bag_has_contents_and_an_unpriced_one_is_a_shelf(shard, vendor):
    bag, katana = make(shard, "Bag"), make(shard, "Katana", MaxHitPoints=40, HitPoints=30)
    shard.call("PutIn", bag, katana)
    shard.call("PutIn", bag, make(shard, "BlackPearl", Amount=7))
    sell(shard, vendor, bag)
    [listed] = items_of(shard, vendor)
    assert listed["title"] == "bag"
    # TEXTS has no name for the pearls.
    sword, pearls = listed["contents"]
    assert pearls == {"title": "Black Pearl", "amount": 7}
    assert sword["title"] == ("katana (durability; 30 / 40)" if shard.modern else "katana")

    sell(shard, vendor, bag, NOT_FOR_SALE)
    sell(shard, vendor, katana, 250)
    [listed] = items_of(shard, vendor)
    assert (listed["title"], listed["price"], listed["itemId"]) == ("katana", 250, 0x13FF)


def test_priced_deeds_in_a_book_are_listed_unless_the_book_is_for_sale(shard, vendor):
    book = make(shard, "Server.Engines.BulkOrders.BulkOrderBook")
    shard.call("FileSmallOrder", book, 700)
    shard.call("FileSmallOrder", book, 0)
    shard.call("FileLargeOrder", book, 9000)
    sell(shard, vendor, book, NOT_FOR_SALE)
    deed = {"amount": 1, "title": "a bulk order deed"}
    large_order = ["large bulk order", "amount to make: 10", "ringmail tunic: 0"]
    assert items_of(shard, vendor) == [
        deed | {"name": "SmallBOD", "price": 700, "properties": SMALL_ORDER},
        deed | {"name": "LargeBOD", "price": 9000, "properties": large_order},
    ]

    sell(shard, vendor, book, 50_000)
    [listed] = items_of(shard, vendor)
    assert [content["title"] for content in listed["contents"]] == [
        f"a bulk order deed ({'; '.join(lines)})"
        for lines in (SMALL_ORDER, SMALL_ORDER, large_order)
    ]


def test_a_name_loses_its_markup_and_nothing_else(shard, vendor):
    typed = "<BASEFONT COLOR=red>I <3 é ~1_x~ >"
    sell(shard, vendor, make(shard, "Bag", Name=typed))
    [bag] = items_of(shard, vendor)
    assert (bag["name"], bag["title"]) == (typed, "I <3 é ~1_x~ >")


@pytest.mark.usefixtures("_tooltips")
def test_an_item_is_described_again_only_when_it_has_changed(shard, vendor):
    wordy = sell(shard, vendor, make(shard, "ShardwireTests.WordyItem"))
    katana = sell(shard, vendor, make(shard, "Katana"))
    items_of(shard, vendor)
    reads = shard.call("TooltipsRead", wordy)
    shard.set(katana, Resource="Valorite")
    assert items_of(shard, vendor)[1]["title"] == "valorite katana"
    shard.set(katana, Slayer="Silver")
    assert "undead slayer" in items_of(shard, vendor)[1]["properties"]
    assert shard.call("TooltipsRead", wordy) == reads


@pytest.mark.usefixtures("_tooltips")
def test_details_give_way_before_a_frame_grows_too_large(shard, vendor):
    shard.call("StockWordyItems", vendor, 125)
    items = items_of(shard, vendor)
    shard.call("Delete", vendor)
    assert len(items) == 125
    assert items[0]["properties"] == ["w" * 256] * 40
    assert set(items[-1]) == {"serial", "name", "amount", "price"}
    assert 400 * 1024 < max(map(len, shard.relay.lines)) <= 512 * 1024


def test_an_option_turns_the_details_off(shard, vendor):
    def item_after(setting):
        """The option begins a sweep, which one more would cut short."""
        shard.forget()
        assert shard.sidecar.command("options", "set", setting).returncode == 0
        shard.await_sweeps()
        return shard.expect("vendor.listing", vendor)["items"][0]

    sell(shard, vendor, make(shard, "Katana"))
    bare, detailed = item_after("vendors.details=false"), item_after("vendors.details=true")
    assert set(bare) == {"serial", "name", "amount", "price"}
    assert detailed["title"] == "katana"


def test_goods_are_not_searchable_while_their_house_is_customised(shard, vendor):
    house = shard.call("Get", vendor, "House")
    shard.call("PutFixturesAway", house, True)
    sell(shard, vendor, make(shard, "VeriteIngot", Amount=50))
    away = shard.expect("vendor.listing", vendor, lambda data: data["items"], searchable=False)
    assert away["items"][0]["title"] == "50 verite ingots"
    shard.forget()
    shard.call("PutFixturesAway", house, False)
    shard.expect("vendor.listing", vendor, searchable=True)


def test_staff_are_told_where_titles_come_from(shard):
    staff, _ = shard.player()
    shard.set(staff, AccessLevel="GameMaster")
    told = shard.call("Type", staff, "Shardwire")
    assert f"Item titles come from {shard.servuo.folder}/Data/Cliloc.enu." in told
    assert "; 0 faults" in told
