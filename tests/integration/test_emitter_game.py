"""The whole emitter, compiled against the stand-in in tests/emitter/game, and the real sidecar."""

import hashlib
import json
import os
import re
import signal
import socket
from datetime import datetime, timedelta, timezone

import pytest

from harness import wait_for

DAY = timedelta(days=1)
CREATED, RETAKEN = "2024-03-01T23:59:59.999Z", "2025-07-01T00:00:00.000Z"
LINK_URL = "https://example.org/link?from={game}"


def from_now(span):
    return datetime.now(timezone.utc).replace(microsecond=0) + span


def spelled(instant):
    return instant.strftime("%Y-%m-%dT%H:%M:%S.000Z")


def test_a_house_is_followed_from_its_owners_absence_to_its_collapse(game):
    last_login, collapse = from_now(-100 * DAY), from_now(DAY / 2)
    game.set(game.account, LastLogin=last_login)
    game.start()
    house = game.expect("house.decay", serial=game.house, stage="Ageless")
    assert house["condemnAt"] == spelled(last_login + 180 * DAY)
    assert (house["ownerAcct"], house["name"], house["region"]) == ("aldric", "The Keep", "Britain")

    game.set(game.house, DecayType="Condemned", NextDecayStage=collapse, DecayLevel="IDOC")
    assert game.expect("house.decay", stage="IDOC")["schedule"]["estimatedCollapse"] == spelled(
        collapse
    )

    game.set(game.house, DecayLevel="Collapsed")
    game.call(game.house, "Delete")
    game.expect("house.removed", serial=game.house, cause="collapsed", ownerAcct="aldric")


@pytest.mark.parametrize("game", ["OLD_RULES"], indirect=True)
def test_the_old_rules_have_static_decay_and_two_purses(game):
    refreshed, next_pay = from_now(-4 * DAY), from_now(DAY / 24)
    game.set("DynamicDecay", Enabled=False)
    game.set(game.house, DecayType="ManualRefresh", DecayLevel="Greatly", LastRefreshed=refreshed)
    game.vendor(HoldGold=30, BankAccount=1000, NextPayTime=next_pay)
    game.start()
    house = game.expect("house.decay")
    assert house["schedule"]["nextStage"] == spelled(refreshed + 0.95 * 5 * DAY)
    assert house["schedule"]["estimatedCollapse"] == spelled(refreshed + 5 * DAY)
    assert "condemnAt" not in house
    fees = game.expect("vendor.listing")["fees"]
    assert (fees["funds"], fees["payIntervalSec"], fees["periodsRemaining"]) == (1030, 7200, 51)
    assert fees["dismissalAt"] == spelled(next_pay + timedelta(hours=2 * 51))


def test_rent_brings_the_dismissal_forward(game):
    """With 5,500 gold, 60 a day and a weekly rent of 5,000, a vendor goes on day 9."""
    placed = from_now(timedelta())
    lease = {"RentalExpireTime": placed + 7 * DAY, "RenewalPrice": 5000, "Renew": True}
    vendor = game.vendor("RentedVendor", HoldGold=5500, NextPayTime=placed + DAY, **lease)
    game.start()
    listing = game.expect("vendor.listing", serial=vendor, name="Tobias")
    assert listing["house"] == {"serial": game.house, "stage": "Ageless", "ownerAcct": "aldric"}
    assert listing["fees"]["rent"] == {
        "price": 5000,
        "nextAt": spelled(placed + 7 * DAY),
        "intervalSec": 604800,
    }
    assert listing["fees"]["dismissalAt"] == spelled(placed + 9 * DAY)
    assert listing["derived"]["dismissalAt"] == spelled(placed + 9 * DAY)


def test_a_removal_says_why_and_where_the_goods_went(game):
    poor, deleted, housed = game.vendor(HoldGold=59), game.vendor(), game.vendor()
    game.house, falling = game.new("BaseHouse", game.owner), game.house
    renter = game.vendor("RentedVendor", HoldGold=5000)
    game.start()

    game.call(poor, "PayFee")
    game.expect("vendor.removed", serial=poor, cause="dismissed", goods="crate", ownerAcct="aldric")
    game.call(deleted, "Delete")
    assert "goods" not in game.expect("vendor.removed", serial=deleted, cause="deleted")
    game.call(renter, "EndLease")
    leased = game.expect("vendor.removed", serial=renter, cause="dismissed", goods="inventory")
    assert spelled(from_now(6 * DAY)) < leased["reclaimBy"] < spelled(from_now(8 * DAY))
    game.set(falling, DecayLevel="Collapsed")
    game.call(falling, "Delete")
    game.expect("vendor.removed", serial=housed, cause="collapsed", goods="ground")


def test_a_vendor_with_no_owner_takes_the_account_of_its_house(game):
    vendor = game.vendor(Owner=None)
    game.start()
    assert game.expect("vendor.listing", serial=vendor)["ownerAcct"] == "aldric"


@pytest.mark.parametrize(
    ("game", "runs_it"), [("NEW_RULES", "brenna"), ("OLD_RULES", "aldric")], indirect=["game"]
)
def test_a_vendor_belongs_to_whoever_can_run_it_after_its_house_is_given_away(game, runs_it):
    vendor, rented = game.vendor(), game.vendor("RentedVendor")
    game.start()
    game.set(game.house, Owner=game.new("Mobile", game.new("Account", "brenna"), "Brenna"))
    game.sweep()
    assert game.expect("vendor.listing", serial=vendor)["ownerAcct"] == runs_it
    assert game.expect("vendor.listing", serial=rented)["ownerAcct"] == "aldric"
    game.call(game.house, "Delete")
    assert game.expect("vendor.removed", serial=vendor)["ownerAcct"] == runs_it


def test_a_boat_is_followed_until_it_sinks(game):
    sinks = from_now(2 * DAY)
    boat = game.new("BaseBoat", game.owner, ShipName="The Gull", TimeOfDecay=sinks)
    game.start()
    listed = game.expect("boat.decay", serial=boat, name="The Gull", sinksAt=spelled(sinks))
    assert (listed["ownerAcct"], listed["acctCreated"]) == ("aldric", CREATED)
    assert game.expect("sweep.end", of="boats", count=1)["derived"]["complete"]
    game.expect("alert.raised", rule="boat-decay", level="72h", serial=boat)

    game.call(boat, "Settle", 2)
    game.expect("boat.decay", z=listed["z"] - 2)
    game.call(boat, "Settle", 3)
    game.call(boat, "Sink")
    game.expect("boat.removed", serial=boat, cause="sunk", ownerAcct="aldric", acctCreated=CREATED)


def test_a_boat_that_did_not_sink_is_not_said_to(game):
    overdue, sinking, moved = (
        game.new("BaseBoat", game.owner, TimeOfDecay=from_now(-DAY)) for _ in range(3)
    )
    game.start()
    game.call(overdue, "Delete")
    game.expect("boat.removed", serial=overdue, cause="deleted")
    game.call(sinking, "Settle", 5)
    game.call(sinking, "Delete")
    game.expect("boat.removed", serial=sinking, cause="deleted")
    game.call(moved, "LowerAndDelete", 20)
    assert "cause" not in game.expect("boat.removed", serial=moved)


def test_a_boat_in_dry_dock_is_removed_once_and_comes_back(game):
    boat = game.new("BaseBoat", game.owner)
    game.start()
    game.expect("boat.decay")
    game.call(boat, "Dock")
    game.expect("boat.removed", cause="docked")
    game.sweep("boats")
    assert game.expect("sweep.end", of="boats")["count"] == 0
    game.call(boat, "Launch")
    wait_for(lambda: len(game.events("boat.decay")) > 1, "the boat")
    assert len(game.events("boat.removed")) == 1


def test_only_a_boat_that_decays_has_a_date_and_some_are_not_listed(game):
    kept, ownerless = game.new("BaseBoat", game.owner, DoesDecay=False), game.new("BaseBoat", None)
    game.new("BaseBoat", game.owner, IsRowBoat=True)
    game.new("BaseBoat", game.new("Mobile", None, "a pirate", Player=False))
    game.start()
    game.expect("sweep.end", of="boats", count=2)
    assert "sinksAt" not in game.expect("boat.decay", serial=kept)
    assert "ownerAcct" not in game.expect("boat.decay", serial=ownerless)


def test_an_option_turns_boats_on_at_once(game):
    game.configure(Boats=False)
    game.new("BaseBoat", game.owner)
    game.start()
    assert game.events("boat.decay") == game.events("sweep.begin", of="boats") == []
    assert game.sidecar.command("options", "set", "boats.enabled=true").returncode == 0
    game.expect("sweep.end", of="boats", count=1)


def welcome(listener, heartbeats, **more):
    """Plays a sidecar that acks nothing, and returns the frames up to that heartbeat."""
    connection, _ = listener.accept()
    connection.settimeout(30)
    with connection, connection.makefile("rw") as stream:
        stream.readline()
        print(json.dumps({"kind": "link.welcome", "ack": 0} | more), file=stream, flush=True)
        frames = []
        while sum(frame["kind"] == "server.heartbeat" for frame in frames) < heartbeats:
            frames.append(json.loads(stream.readline()))
        return frames


def test_a_sidecar_that_names_no_things_gets_no_boats_not_even_queued_ones(game):
    game.new("BaseBoat", game.owner)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        game.configure(Port=listener.getsockname()[1], HeartbeatSec=1)
        game.call("Emitter", "Initialize")
        unacked = welcome(listener, 2, things=["houses", "vendors", "boats"])
        later = welcome(listener, 6)
    assert "boat.decay" in json.dumps(unacked)
    assert "boat" not in json.dumps(later)
    # Those three leave a gap, so they are counted, and a whole sweep follows.
    assert later[-1]["dropped"] == 3
    assert "house.decay" in json.dumps([each for each in later if each["seq"] > len(unacked)])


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


def test_a_login_has_the_final_verdict_and_the_address(game):
    game.start()
    game.call("EventSink", "LogIn", "aldric", "::ffff:203.0.113.9", False)
    game.call("EventSink", "LogIn", "aldric", "203.0.113.9", True)
    game.expect("account.login.result", via="game")
    results = game.events("account.login.result", acct="aldric", ip="203.0.113.9")
    assert [(data["via"], data["accepted"], data.get("reason")) for data in results] == [
        ("login", False, "BadPass"),
        ("login", True, None),
        ("game", True, None),
    ]


def test_a_frame_says_when_its_account_was_made_unless_a_login_is_unproven(game):
    game.configure(LinkUrl=LINK_URL)
    game.vendor()
    game.start()
    game.type("link")
    for right_password in (False, True):
        game.call("EventSink", "LogIn", "ALDRIC", "203.0.113.9", right_password)
    game.call(game.house, "Delete")
    game.expect("house.removed")
    named = [frame for frame in game.stop() if "acct" in frame or "ownerAcct" in frame]
    assert {(each["kind"], each.get("accepted"), each.get("acctCreated")) for each in named} == {
        ("house.decay", None, CREATED),
        ("house.removed", None, CREATED),
        ("vendor.listing", None, CREATED),
        ("vendor.removed", None, CREATED),
        ("account.link.code", None, CREATED),
        ("account.login.attempt", None, None),
        ("account.login.result", False, None),
        ("account.login.result", True, CREATED),
    }


def saves_and_removals(frames):
    wanted = ("server.save", "account.removed")
    return [frame.get("state") or frame["acct"] for frame in frames if frame["kind"] in wanted]


def test_a_deleted_account_is_reported_once_after_a_save_that_lacks_it(game):
    late, _ = game.new("Account", "late"), game.new("Account", "bystander")
    game.start()
    newcomer = game.new("Account", "Newcomer")
    game.call(game.account, "Delete")
    game.call("EventSink", "LogIn", "aldric", "203.0.113.9", False)
    game.call("World", "SaveAndDelete", late)
    game.call("World", "Save")
    game.call(newcomer, "Delete")
    game.call("World", "Save")
    assert saves_and_removals(game.stop()) == [
        *("begin", "end", "aldric"),
        *("begin", "end", "late"),
        *("begin", "end", "Newcomer"),
    ]
    assert game.expect("account.removed", acct="aldric")["acctCreated"] == CREATED


@pytest.mark.parametrize("first", ["house", "vendor", "tenant", "code", "login", "bad login"])
def test_a_removal_comes_before_anything_about_the_names_next_owner(game, first):
    game.configure(LinkUrl=LINK_URL, Houses=first == "house")
    game.call("Emitter", "Initialize")
    game.expect("sweep.end", of="vendors")
    game.call(game.account, "Delete")
    stranger = game.new("Mobile", game.new("Account", "ALDRIC", Created=RETAKEN), "Stranger")
    if first == "code":
        game.type("link", stranger)
    elif first.endswith("login"):
        game.call("EventSink", "LogIn", "ALDRIC", "203.0.113.9", first == "login")
    else:
        house = game.new("BaseHouse", stranger)
        if first != "house":
            game.new("RentedVendor", stranger if first == "vendor" else game.staff(), house)
    wait_for(lambda: "ALDRIC" in json.dumps(game.sidecar.events()), "the stranger")
    game.call("World", "Save")

    frames = game.stop()
    (removed,) = game.events("account.removed")
    assert (removed["acct"], removed["acctCreated"]) == ("aldric", CREATED)
    assert removed["seq"] < min(each["seq"] for each in frames if "ALDRIC" in json.dumps(each))


def test_what_goes_with_an_account_is_not_laid_to_the_names_next_owner(game):
    game.vendor()
    game.start()
    game.call(game.account, "GiveNameToStranger")
    for kind in ("house.removed", "vendor.removed"):
        game.expect(kind, ownerAcct="aldric", acctCreated=CREATED)
    assert saves_and_removals(game.stop()) == []


def test_a_house_has_no_account_that_has_lost_its_name(game):
    game.start()
    game.new("Account", "aldric")
    game.sweep()
    assert game.expect("house.decay").keys().isdisjoint({"ownerAcct", "acctCreated"})


@pytest.mark.parametrize(("url", "removed"), [("", []), (LINK_URL, ["aldric"])])
def test_no_removal_is_sent_where_no_name_is(game, url, removed):
    game.configure(Logins=False, Houses=False, Vendors=False, Boats=False, LinkUrl=url)
    game.call("Emitter", "Initialize")
    game.expect("server.heartbeat")
    game.call(game.account, "Delete")
    game.call("World", "Save")
    assert saves_and_removals(game.stop()) == ["begin", "end", *removed]


def test_a_save_is_announced_before_it_stops_every_thread(game):
    game.start()
    game.begin("World", "SaveFrozen")
    os.waitpid(game.process.pid, os.WUNTRACED)
    try:
        game.expect("server.save", state="begin")
        assert game.events("server.save", state="end") == []
    finally:
        game.process.send_signal(signal.SIGCONT)
    game.expect("server.save", state="end")


def test_a_logins_verdict_does_not_wait_for_a_save(game):
    game.start()
    game.call("World", "SaveAfterLogin", "aldric")
    kinds = [frame["kind"] for frame in game.stop()]
    assert kinds[: kinds.index("server.save")].count("account.login.result") == 2
    assert kinds.count("account.login.result") == 2


def code_in(told):
    assert LINK_URL in told
    return re.search(r"\b\w{4}-\w{4}-\w{4}\b", told)[0]


def redeem(sidecar, code):
    return sidecar.request(
        "/v1/links", sidecar.token(), "POST", json.dumps({"code": code}).encode()
    )


def test_a_link_code_names_the_account_once_and_only_its_hash_is_sent(game):
    game.configure(LinkUrl=LINK_URL)
    game.start()
    code = code_in(game.type("link"))
    bare = code.replace("-", "")
    frame = game.expect("account.link.code", acct="aldric")
    assert frame["codeSha256"] == hashlib.sha256(bare.encode()).hexdigest()
    expires = datetime.fromisoformat(frame["expiresAt"].replace("Z", "+00:00"))
    assert expires.timestamp() == pytest.approx(frame["t"] / 1000 + 600, abs=1)
    assert bare not in (json.dumps(game.sidecar.events()) + game.console).replace("-", "")
    linked = redeem(game.sidecar, code).json()
    assert linked == {"shard": "shard", "acct": "aldric", "acctCreated": CREATED}
    assert redeem(game.sidecar, code).status == 404


def test_an_account_gets_one_link_code_a_minute(game):
    game.configure(LinkUrl=LINK_URL)
    game.start()
    second = game.new("Mobile", game.account, "Second")
    (first,) = {code_in(game.type("link", character)) for character in [game.owner, second] * 50}
    game.call("Timer", "Hasten", 45)
    assert code_in(game.type("link")) == first
    codes = {first}
    for _ in range(100):
        game.call("Timer", "Hasten", 60)
        codes.add(code_in(game.type("link")))
    game.sweep()
    assert len(codes) == len(game.events("account.link.code")) == 101
    used = set("".join(codes)) - {"-"}
    assert len(used) > 24
    for alike in ("0O", "1IL", "2Z", "5S", "6G", "8B", "UV"):
        assert len(used & set(alike)) <= 1


def test_with_no_connection_a_player_is_told_so_and_gets_no_code(game):
    game.configure(LinkUrl=LINK_URL, Shard="a name that is refused")
    game.call("Emitter", "Initialize")
    told = game.type("link")
    assert "try again later" in told
    assert LINK_URL not in told
    assert "Queued: 0 frames" in game.type("Shardwire", game.staff())


def test_with_no_address_there_is_no_link_command(game):
    game.start()
    assert game.type("link") == ""
    assert "has no LinkUrl" in game.type("Shardwire link", game.staff())


@pytest.mark.parametrize("add", ["AddShardsOwn", "AddShardsOwnAfterEmitter"])
@pytest.mark.parametrize("level", ["Player", "GameMaster"])
def test_whoever_could_use_the_shards_own_command_keeps_it(game, add, level):
    game.configure(LinkUrl=LINK_URL)
    game.call("CommandSystem", add, "Link", level)
    if add == "AddShardsOwn":
        game.call("Emitter", "Initialize")
    game.expect("sweep.end")
    staff = game.staff()
    assert game.type("link", staff) == "the shard's own"
    assert code_in(game.type("Shardwire link", staff))
    if level == "Player":
        assert game.type("link") == "the shard's own"
        assert "Set LinkCommand" in game.console
    else:
        assert code_in(game.type("link"))


def test_the_link_command_can_be_renamed_and_yields_to_a_later_one(game):
    game.configure(LinkUrl=LINK_URL, LinkCommand="[Website")
    game.start()
    assert game.type("link") == ""
    assert code_in(game.type("website"))
    game.call("CommandSystem", "AddShardsOwn", "website", "Player")
    assert game.type("website") == "the shard's own"
    assert "Set LinkCommand" in game.type("Shardwire", game.staff())
