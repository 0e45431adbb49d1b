"""A name is not a person: who has it across saves, crashes, outages and a wipe."""

import shutil

from rig.shard import PASSWORD


def linked_player(shard):
    """The sidecar remembers an account that has had a link code."""
    player, account = shard.player()
    code = shard.link_code(player)
    shard.expect("account.link.code", acct=account)
    return player, account, code


def removals(shard, account):
    events = shard.events("account.removed", account.lower())
    return [(data["acctCreated"], data.get("cause")) for data in events]


def test_an_account_is_the_same_after_a_restart_in_another_time_zone(shard):
    owner, account, code = linked_player(shard)
    created = shard.created(account)
    house = shard.call("House", owner)
    vendor = shard.call("Vendor", owner, house)
    for zone in ("America/St_Johns", shard.servuo.zone):
        shard.expect("house.decay", house, acctCreated=created)
        shard.call("Save")
        shard.servuo.zone = zone
        shard.crash_and_reboot()
        shard.expect("vendor.listing", vendor, acctCreated=created)
        assert removals(shard, account) == []
    assert shard.redeem(code).json()["acctCreated"] == created


def test_a_deletion_is_reported_once_it_is_saved_and_not_if_it_is_rolled_back(shard):
    owner, account, code = linked_player(shard)
    created = shard.created(account)
    house = shard.call("House", owner)
    shard.expect("house.decay", house)
    shard.call("Save")
    shard.call("DeleteAccount", account)
    shard.expect("house.removed", house, ownerAcct=account, acctCreated=created)
    shard.await_heartbeats(12)
    assert removals(shard, account) == []

    shard.crash_and_reboot()
    shard.expect("house.decay", house, acctCreated=created)
    shard.call("Save")
    shard.call("DeleteAccount", account)
    shard.expect("house.removed", house)
    assert removals(shard, account) == []
    assert shard.redeem(code).status == 200

    for _ in range(2):
        shard.call("Save")
    shard.expect("server.save", where=lambda _: len(shard.events("server.save")) == 6)
    assert removals(shard, account) == [(created, None)]


def test_a_name_is_retaken_while_the_sidecar_is_down(shard):
    owner, account, code = linked_player(shard)
    old, house = shard.created(account), shard.call("House", owner)
    shard.expect("house.decay", house)
    shard.sidecar.stop()
    try:
        strangers = shard.call("House", shard.call("ReplaceAccount", account, PASSWORD))
    finally:
        shard.start_sidecar()

    new = shard.expect("house.decay", strangers, acctCreated=shard.created(account))
    shard.expect("house.removed", house, ownerAcct=account, acctCreated=old)
    assert removals(shard, account) == [(old, None)]
    assert shard.expect("account.removed", account.lower())["seq"] < new["seq"]
    assert shard.redeem(code).status == 404


def test_a_removal_that_died_in_the_queue_is_made_up_for(shard):
    _, account, code = linked_player(shard)
    old = shard.created(account)
    shard.sidecar.stop()
    try:
        house = shard.call("House", shard.call("ReplaceAccount", account, PASSWORD))
        shard.call("Save")
        shard.servuo.kill()
    finally:
        shard.start_sidecar()
    shard.boot()
    shard.expect("house.decay", house, acctCreated=shard.created(account))
    assert removals(shard, account) == [(old, "replaced")]
    assert shard.redeem(code).status == 404


def test_after_a_wipe_the_names_next_owner_voids_the_unused_code(shard, client):
    _, account, code = linked_player(shard)
    old = shard.created(account)
    shard.call("Save")
    shard.servuo.kill()
    shutil.rmtree(shard.servuo.folder / "Saves")
    shard.boot()

    shard.call("Player", account, PASSWORD, "Stranger")
    assert client.login(account, PASSWORD)
    shard.expect("account.login.result", account.lower(), acctCreated=shard.created(account))
    assert removals(shard, account) == [(old, "replaced")]
    assert shard.redeem(code).status == 404
