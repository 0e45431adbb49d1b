"""Houses, vendors and boats, from the emitter in the stand-in game to the real sidecar."""

import json
import socket
from datetime import timedelta

import pytest

from emitter.stand_in import CREATED, DAY, from_now, spelled
from harness import wait_for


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
