import time
from datetime import datetime, timedelta, timezone

import pytest
from rig.shard import ago, instant, same_second

SINKING_SECONDS = 26


def moored(shard, **properties):
    """A small boat, once the sidecar has it with these properties."""
    owner, account = shard.player()
    boat = shard.call("Boat", "SmallBoat", owner)
    shard.set(boat, **properties, ShipName="The Gull")
    shard.expect("boat.decay", boat, name="The Gull")
    return boat, account


def days_left(data):
    return round((instant(data["sinksAt"]) - ago()) / timedelta(days=1))


@pytest.mark.parametrize(
    ("kind", "days"), [("SmallBoat", 13), ("TokunoGalleon", 13), ("BritannianShip", 30)]
)
def test_a_placed_boat_has_the_games_date(shard, kind, days):
    owner, account = shard.player("Aldric")
    boat = shard.call("Boat", kind, owner)
    data = shard.expect("boat.decay", boat, ownerName="Aldric", ownerAcct=account, map="Felucca")
    assert data["acctCreated"] == shard.created(account)
    assert same_second(data["sinksAt"], shard.call("Get", boat, "TimeOfDecay"))
    assert days_left(data) == days
    shard.call("Delete", boat)
    shard.expect("boat.removed", boat, cause="deleted", ownerAcct=account)


@pytest.mark.parametrize("deed", ["UsePlank", "TakeTheHelm"])
def test_a_refresh_ends_the_warning(shard, deed):
    boat, account = moored(shard, TimeOfDecay=ago(days=-2))
    shard.expect("alert.raised", account.lower(), rule="boat-decay", level="72h")
    shard.call(deed, boat)
    shard.expect("alert.cleared", account.lower(), rule="boat-decay", cause="resolved")
    assert days_left(shard.expect("boat.decay", boat)) == 13


def test_an_overdue_boat_floats_until_a_save_and_then_sinks_with_its_cargo(shard):
    (boat, account), (too_late, _), (removed, _) = (
        moored(shard, TimeOfDecay=ago(hours=1)) for _ in range(3)
    )
    kept, _ = moored(shard, DoesDecay=False, TimeOfDecay=ago(hours=1))
    cargo = shard.call("Stow", boat)
    assert "sinksAt" not in shard.expect("boat.decay", kept)
    shard.expect("alert.raised", account.lower(), rule="boat-decay", level="24h")
    shard.await_heartbeats(4)
    assert shard.call("Get", boat, "Z") == "-5"  # So the emitter's looks start nothing.

    shard.call("Save")
    shard.expect("boat.decay", removed, z=-6)
    shard.call("UsePlank", too_late)
    shard.call("Delete", removed)
    shard.expect("boat.removed", removed, cause="deleted")
    shard.await_heartbeats(SINKING_SECONDS - 8)
    shard.expect("boat.removed", boat, cause="sunk", ownerAcct=account)
    shard.expect("boat.removed", too_late, cause="sunk")
    shard.expect("account.notice", account.lower(), lambda data: "has sunk" in str(data))
    assert (shard.call("Exists", cargo), shard.call("Exists", kept)) == ("False", "True")


def test_an_overdue_boat_that_staff_delete_did_not_sink(shard):
    boat, _ = moored(shard, TimeOfDecay=ago(hours=1))
    shard.call("Delete", boat)
    shard.expect("boat.removed", boat, cause="deleted")


def test_a_boat_is_dry_docked_and_placed_again(shard):
    boat, account = moored(shard, TimeOfDecay=ago(days=-2))
    shard.call("DryDock", boat)
    shard.expect("boat.removed", boat, cause="docked", ownerAcct=account)
    shard.expect("alert.cleared", account.lower(), rule="boat-decay")
    shard.forget()
    shard.call("Launch", boat)
    assert days_left(shard.expect("boat.decay", boat)) == 13


def test_the_warning_follows_the_owner(shard):
    boat, old = moored(shard, TimeOfDecay=ago(days=-2))
    owner, new = shard.player("Brenna")
    shard.set(boat, Owner=owner)
    shard.expect("alert.cleared", old.lower(), rule="boat-decay")
    shard.expect("alert.raised", new.lower(), rule="boat-decay")
    shard.forget()
    shard.call("DeleteAccount", new)
    shard.expect("boat.decay", boat, lambda data: "ownerAcct" not in data)


def test_rowboats_and_the_games_own_ships_are_not_listed(shard):
    unlisted = {shard.call("Boat", "RowBoat", shard.player()[0]), shard.call("PirateShip")}
    ownerless = shard.call("Boat", "SmallBoat", "0xFFFFFFFF")
    assert "ownerAcct" not in shard.expect("boat.decay", ownerless)
    assert unlisted.isdisjoint(data["serial"] for data in shard.events("boat.decay"))


def test_downtime_pauses_decay(shard):
    sinks = ago(days=-2)
    boat, _ = moored(shard, TimeOfDecay=sinks)
    docked, _ = moored(shard)
    shard.call("DryDock", docked)
    shard.expect("boat.removed", docked)
    saved = ago()
    shard.call("Save")
    shard.servuo.kill()
    time.sleep(3)  # The downtime. A shard that compiles nothing boots in a second.
    shard.boot()
    assert shard.expect("sweep.end", of="boats")["derived"]["complete"]
    data = shard.expect("boat.decay", boat)
    assert same_second(data["sinksAt"], shard.call("Get", boat, "TimeOfDecay"))
    since_save = datetime.now(timezone.utc) - saved
    assert timedelta(seconds=2) < instant(data["sinksAt"]) - sinks <= since_save
    assert shard.events(subject=docked) == []
