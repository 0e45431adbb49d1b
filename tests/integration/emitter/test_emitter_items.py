"""A vendor's items, from the emitter in the stand-in game to the real sidecar."""

import json

import pytest


def test_items_read_as_their_tooltips(game):
    vendor = game.vendor()
    game.call(game.scroll, "AddLine", 1043304, "9,000")
    game.call(game.scroll, "AddLine", 1042971, "<BASEFONT COLOR=red>Cursed<br>I <3 é ~1_x~")
    game.call(vendor, "Offer", game.scroll, 9000, "<b>cheap</b>")
    bag, book = game.new("Item", Name="a kit"), game.new("BulkOrderBook")
    game.call(bag, "Hold", game.new("Item", Name="pearls", Amount=7))
    game.call(bag, "Hold", game.new("Item", Name="a secret", Visible=False))
    game.call(vendor, "Offer", bag, 50, "")
    for price in (700, 0):
        deed = game.new("BOBSmallEntry", Price=price, Number=1025100, AmountCur=3, AmountMax=20)
        game.call(book, "File", deed)
    game.call(vendor, "Offer", book, -1, "")
    game.start()

    scroll, bag, deed = game.expect("vendor.listing")["items"]
    assert scroll == {
        "serial": game.scroll,
        "name": "PowerScroll",
        "amount": 1,
        "price": 9000,
        "title": "a legendary scroll of Magery (120 Skill)",
        "itemId": 0x14F0,
        "hue": 0x481,
        "description": "<b>cheap</b>",
        "properties": ["Cursed", "I <3 é ~1_x~"],
    }
    assert bag["contents"] == [{"title": "pearls", "amount": 7}]
    assert (deed["title"], deed["price"]) == ("a bulk order deed", 700)
    assert deed["properties"] == ["small bulk order", "amount to make: 20", "ringmail tunic: 3"]


def test_an_item_is_described_again_only_when_it_has_changed(game):
    game.vendor()
    game.start()
    game.sweep()
    assert game.call(game.scroll, "TooltipReads") == "1"
    game.call(game.scroll, "AddLine", 1042971, "Blessed")
    game.sweep()
    assert game.expect("vendor.listing")["items"][0]["properties"] == ["Blessed"]
    assert game.call(game.scroll, "TooltipReads") == "2"


def test_a_broken_tooltip_costs_only_its_own_details(game):
    vendor = game.vendor()
    game.call(vendor, "Offer", game.new("CommodityDeed", TooltipThrows=True), 1, "")
    game.start()
    titles = [item["title"] for item in game.expect("vendor.listing")["items"]]
    assert titles == ["a legendary scroll of Magery (120 Skill)", "Commodity Deed"]


def test_the_worst_text_leaves_every_item_in_the_frame(game):
    vendor = game.vendor()
    for _ in range(124):
        item = game.new("Item", Name="\1" * 300)
        game.call(vendor, "Offer", item, 2**31 - 1, "\1" * 300)
    game.start()
    items = game.expect("vendor.listing")["items"]
    assert len(items) == 125
    assert items[1]["description"] == "\1" * 256
    assert "description" not in items[-1]


def test_a_stack_has_its_material_in_its_title_and_contents_keep_their_properties(game):
    vendor, bag, scroll = game.vendor(), game.new("Item"), game.scroll
    loose, packed = (game.new("Item", Stackable=True, Amount=50) for _ in range(2))
    for ingots in (loose, packed):
        for line in ((1042971, "50 ingots"), (1072789, "5"), (1053102, "")):
            game.call(ingots, "AddLine", *line)
    game.call(scroll, "AddLine", 1042971, "Cursed")
    game.call(bag, "Hold", packed)
    game.call(bag, "Hold", scroll)
    game.call(vendor, "Offer", loose, 500, "")
    game.call(vendor, "Offer", bag, 500, "")
    game.start()
    stack, bag = game.expect("vendor.listing")["items"]
    assert (stack["title"], stack["properties"]) == ("50 verite ingots", ["Weight: 5 stones"])
    assert bag["contents"] == [
        {"title": "50 verite ingots", "amount": 50},
        {"title": "a legendary scroll of Magery (120 Skill) (Cursed)", "amount": 1},
    ]


@pytest.mark.parametrize("game", ["OLD_RULES"], indirect=True)
def test_without_tooltips_a_wand_keeps_its_secret_until_it_is_identified(game):
    vendor, wand = game.vendor(), game.new("LightningWand")
    game.call(wand, "AddLine", 3002040, "")
    game.call(vendor, "Offer", wand, 500, "")
    game.start()
    hidden = game.expect("vendor.listing")["items"][1]
    assert (hidden["title"], hidden["properties"]) == ("magic wand", ["Unidentified"])
    assert "Lightning" not in json.dumps(hidden)
    game.set(wand, Identified=True)
    game.sweep()
    known = game.expect("vendor.listing")["items"][1]
    assert (known["name"], known["properties"]) == ("LightningWand", ["Lightning: 12"])


def test_a_vendor_that_is_off_the_map_is_not_searchable(game):
    vendor = game.vendor()
    game.start()
    game.expect("vendor.listing", searchable=True)
    game.call(vendor, "Internalize")
    game.expect("vendor.listing", searchable=False)


def test_an_option_turns_the_details_off_at_once_and_is_kept(game):
    game.vendor()
    game.start()
    assert game.sidecar.command("options", "set", "vendors.details=false").returncode == 0
    game.expect(
        "vendor.listing",
        items=[{"serial": game.scroll, "name": "PowerScroll", "amount": 1, "price": 9000}],
    )
    assert "VendorDetails=false" in (game.folder / "Config/Shardwire.cfg").read_text()
