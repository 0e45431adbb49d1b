"""From a player's `[link` to the website's POST /v1/links."""

from rig.shard import CODE

from harness import wait_for


def test_a_player_links_once_however_often_the_command_is_typed(shard):
    player, account = shard.player()
    (code,) = {shard.link_code(player) for _ in range(20)}
    shard.expect("account.link.code", acct=account)
    linked = {"shard": "britannia", "acct": account.lower(), "acctCreated": shard.created(account)}
    assert shard.redeem(code.lower()).json() == linked
    assert shard.redeem(code).status == 404
    wire = b"".join(shard.relay.lines).decode()
    assert code.replace("-", "") not in wire.replace("-", "")
    assert len(shard.events("account.link.code")) == 1


def test_staff_still_link_doors_and_have_another_way_to_a_code(shard):
    staff, account = shard.player()
    shard.set(staff, AccessLevel="GameMaster")
    assert "door" in shard.call("Type", staff, "link")
    code = CODE.search(shard.call("Type", staff, "Shardwire link"))[1]
    shard.expect("account.link.code", acct=account)
    assert shard.redeem(code).json()["acct"] == account.lower()


def test_a_player_gets_no_link_code_while_the_sidecar_is_away(shard):
    staff, _ = shard.player()
    shard.set(staff, AccessLevel="GameMaster")
    player, _ = shard.player()
    shard.sidecar.stop()
    try:
        wait_for(lambda: "Not connected" in shard.call("Type", staff, "Shardwire"), "the hang-up")
        told = shard.call("Type", player, "link")
    finally:
        shard.start_sidecar()
        shard.forget()
        shard.await_sweeps()
    assert "try again later" in told
    assert not CODE.search(told)
    assert CODE.search(shard.call("Type", player, "link"))
