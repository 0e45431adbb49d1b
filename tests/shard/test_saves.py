"""A save stops the game's thread, and with it the heartbeats."""

from rig.vendors import place


def test_a_long_save_is_no_outage_but_a_stall_is(shard):
    shard.call("SlowSave", 40)
    begin, end = (shard.expect("server.save", state=state) for state in ("begin", "end"))
    assert end["seq"] == begin["seq"] + 1
    assert end["t"] - begin["t"] >= 40_000
    assert [data for data in shard.events("alert.raised") if data["rule"] == "shard-down"] == []

    # Six heartbeats are missed after six seconds.
    shard.call("PayFeeThenStall", place(shard)[0], 10)
    shard.expect("alert.cleared", rule="shard-down")
