"""A crash takes the world back to its last save, and houses decay while the shard is down."""

import pytest
from rig.shard import ago, same_second
from rig.vendors import listing, place


def test_a_top_up_that_is_rolled_back_is_warned_of_again(shard):
    vendor, account = place(shard)
    shard.set(vendor, HoldGold=0, BankAccount=0)
    shard.call("Save")
    shard.expect("alert.raised", account.lower(), rule="vendor-dismissal", level="24h")
    listing(shard, vendor, HoldGold=100_000)
    shard.expect("alert.cleared", account.lower(), rule="vendor-dismissal")

    shard.crash_and_reboot()
    assert shard.expect("vendor.listing", vendor)["fees"]["funds"] == 0
    shard.expect("alert.raised", account.lower(), rule="vendor-dismissal", level="24h")


def test_an_idoc_that_is_redrawn_earlier_is_raised_again(shard):
    if not shard.modern:
        pytest.skip("only dynamic decay draws its dates")
    owner, account = shard.player()
    house = shard.decaying_house(owner)
    # The save holds the earlier draw, so that the test does not depend on the game's dice.
    earlier, later = ago(hours=-12), ago(hours=-20)
    shard.call("EnterIdoc", house, later)
    alert = shard.expect("alert.raised", account.lower(), rule="house-decay", level="IDOC")
    assert same_second(alert["dueAt"], later)
    shard.call("SaveWithDate", house, earlier)

    shard.crash_and_reboot()
    alert = shard.expect("alert.raised", account.lower(), rule="house-decay", level="IDOC")
    assert same_second(alert["dueAt"], earlier)


def test_a_collapse_during_downtime_is_a_collapse(shard):
    owner, account = shard.player()
    house = shard.decaying_house(owner)
    vendor = shard.call("Vendor", owner, house)
    shard.call("Stock", vendor, "ingots", 5, 10)
    shard.age(house, "IDOC")
    shard.expect("house.decay", house, stage="IDOC")
    listing(shard, vendor)
    shard.call("SaveOverdue", house)

    shard.crash_and_reboot()
    for kind, serial in (("house.removed", house), ("vendor.removed", vendor)):
        (removed,) = shard.events(kind, serial)
        assert (removed["cause"], removed["ownerAcct"]) == ("collapsed", account)
    assert removed["goods"] == "ground"
