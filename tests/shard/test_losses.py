"""Who is warned of a loss, and what the removal says of it."""

from datetime import timedelta

import pytest
from rig.shard import ago, instant
from rig.vendors import listing, place

ABSENCE = timedelta(days=180)


def test_an_absent_owner_is_warned_of_condemnation(shard):
    owner, account = shard.player()
    house = shard.call("House", owner)
    if not shard.modern:
        assert "condemnAt" not in shard.expect("house.decay", house)
        return

    for days_away, level in ((170, "336h"), (178, "72h"), (181, "Condemned")):
        last_login = ago(days=days_away)
        shard.call("SetLastLogin", owner, last_login)
        alert = shard.expect("alert.raised", account.lower(), rule="house-condemned", level=level)
        data = shard.expect("house.decay", house)
        assert instant(data["condemnAt"]) == last_login + ABSENCE
        assert data["decayType"] == ("Condemned" if days_away > 180 else "AutoRefresh")
        assert level == "Condemned" or instant(alert["dueAt"]) == last_login + ABSENCE

    shard.call("SetLastLogin", owner, ago())
    shard.expect("alert.cleared", account.lower(), rule="house-condemned", cause="resolved")


def test_a_vendor_in_a_falling_house(shard):
    landlord, landlord_account = shard.player("Aldric")
    owner, account = shard.player("Brenna")
    house = shard.decaying_house(landlord)
    vendor = shard.call("Vendor", owner, house)
    shard.call("Stock", vendor, "ingots", 5, 10)
    # From Age of Shadows on, only a rented vendor can be another's than the house's owner.
    tenant = shard.call("RentedVendor", owner, house, 100) if shard.modern else vendor
    shard.age(house, "IDOC")
    data = listing(shard, tenant, HoldGold=100_000, Name="Odo")
    assert data["name"] == "Odo"
    assert data["house"] == {"serial": house, "stage": "IDOC", "ownerAcct": landlord_account}
    assert data["derived"]["houseAtRisk"] is True
    alert = shard.expect("alert.raised", account.lower(), rule="vendor-house-decay", level="IDOC")
    assert "dueAt" not in alert

    if shard.modern:  # It would hold the house up.
        shard.call("Delete", tenant)
        shard.expect("vendor.removed", tenant)
    listing(shard, vendor)
    shard.age(house, "Collapsed")
    shard.call("DecayTick")
    removed = shard.expect("vendor.removed", vendor)
    assert (removed["cause"], removed["goods"]) == ("collapsed", "ground")
    assert abs(instant(removed["reclaimBy"]) - ago(hours=-1)) < timedelta(minutes=1)


def test_a_vendor_in_a_demolished_house_did_not_collapse(shard):
    vendor, _ = place(shard)
    shard.call("Stock", vendor, "ingots", 5, 10)
    shard.call("Delete", listing(shard, vendor)["house"]["serial"])
    removed = shard.expect("vendor.removed", vendor)
    assert (removed["cause"], removed["goods"]) == ("deleted", "ground")


def test_the_heir_of_a_house_owns_the_vendors_that_the_game_lets_them_run(shard):
    owner, account = shard.player("Aldric")
    renter, _ = shard.player("Brenna")
    heir = shard.call("SecondCharacter", owner, "Heir")
    house = shard.call("House", owner)
    vendor = shard.call("Vendor", owner, house)
    rented = shard.call("RentedVendor", renter, house, 100)
    shard.call("Delete", owner)
    shard.call("Delete", renter)

    assert shard.call("CanRun", heir, vendor) == str(shard.modern)
    assert listing(shard, rented).get("ownerAcct") != account
    data = listing(shard, vendor)
    if not shard.modern:
        assert "ownerAcct" not in data
        return
    assert (data["ownerName"], data["ownerAcct"]) == ("Heir", account)
    shard.call("Delete", vendor)
    assert shard.expect("vendor.removed", vendor)["ownerAcct"] == account


def test_a_vendors_warnings_go_to_whoever_can_run_it_after_its_house_is_given_away(shard):
    accounts = dict(shard.player(name) for name in ("Aldric", "Brenna"))
    old, new = accounts
    house = shard.call("House", old)
    vendor, rented = shard.call("Vendor", old, house), shard.call("RentedVendor", old, house, 100)
    shard.call("Stock", vendor, "ingots", 5, 10)
    listing(shard, vendor, HoldGold=0, BankAccount=0)
    shard.expect("alert.raised", accounts[old].lower(), rule="vendor-dismissal", serial=vendor)
    shard.set(house, Owner=new)

    for each, runs_it in ((rented, old), (vendor, new if shard.modern else old)):
        assert [one for one in accounts if shard.call("CanRun", one, each) == "True"] == [runs_it]
        assert listing(shard, each)["ownerAcct"] == accounts[runs_it]
    shard.expect("alert.raised", accounts[runs_it].lower(), rule="vendor-dismissal", serial=vendor)
    if shard.modern:
        shard.expect("alert.cleared", accounts[old].lower(), serial=vendor)

    shard.call("PayFee", vendor)
    removed = shard.expect("vendor.removed", vendor, cause="dismissed", ownerAcct=accounts[runs_it])
    # The game keeps the goods for the old owner, so the new one is not sent to claim them.
    assert removed.get("goods") == (None if shard.modern else "ground")


@pytest.mark.parametrize("fees", [1, 50])
def test_a_vendor_deleted_just_after_paying_was_not_dismissed(shard, fees):
    vendor, _ = place(shard)
    listing(shard, vendor, HoldGold=fees * (60 if shard.modern else 20), BankAccount=0)
    shard.call("PayFeeThenDelete", vendor)
    removed = shard.expect("vendor.removed", vendor)
    assert removed["cause"] == "deleted"
    assert "goods" not in removed


def test_a_dismissal_just_before_a_long_save_is_one(shard):
    vendor, _ = place(shard)
    shard.call("Stock", vendor, "ingots", 5, 10)
    listing(shard, vendor, HoldGold=0, BankAccount=0)
    shard.call("PayFeeThenStall", vendor, 3)
    removed = shard.expect("vendor.removed", vendor)
    assert removed["cause"] == "dismissed"
    assert removed["goods"] == ("crate" if shard.modern else "ground")


def test_a_cause_that_was_not_seen_is_not_guessed(shard):
    vendor, _ = place(shard)
    listing(shard, vendor, HoldGold=5000)
    shard.call("WithdrawThenPayFee", vendor)
    assert "cause" not in shard.expect("vendor.removed", vendor)
