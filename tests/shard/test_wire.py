"""The link as a whole. These run last, since they stop the shard."""

import json

from rig.shard import same_second


def furnish(shard):
    owner, _ = shard.player()
    house = shard.decaying_house(owner)
    vendor = shard.call("Vendor", owner, house)
    shard.call("Stock", vendor, "ingots", 5, 10)
    shard.expect("house.decay", house)
    shard.expect("vendor.listing", vendor, lambda data: data.get("items"))
    return house, vendor


def test_an_idle_world_sends_only_heartbeats(shard):
    furnish(shard)
    shard.await_heartbeats(2)
    start = len(shard.relay.lines)
    shard.await_heartbeats(4)
    assert {frame["kind"] for frame in shard.relay.frames(start)} == {"server.heartbeat"}


def test_a_restarted_sidecar_gets_what_it_missed_and_a_whole_sweep(shard, client):
    house, vendor = furnish(shard)
    shard.forget()
    shard.sidecar.kill()
    client.login("Nobody", "nothing")
    shard.start_sidecar()

    houses, vendors = shard.await_sweeps()
    for end, kind, serial in ((houses, "house.decay", house), (vendors, "vendor.listing", vendor)):
        begin = shard.expect("sweep.begin", of=end["of"])
        swept = {e["serial"] for e in shard.events(kind) if begin["seq"] < e["seq"] < end["seq"]}
        assert serial in swept
        assert end["count"] == len(swept) == int(shard.call("Census", end["of"]))
        assert end["derived"]["complete"] is True
    assert len(shard.events("account.login.result", "nobody")) == 1
    assert shard.events("server.gap") == []
    assert [data for data in shard.events() if data.get("cause") == "missing"] == []


def test_the_staff_command_shows_the_link(shard):
    character, _ = shard.player()
    assert shard.call("Type", character, "Shardwire") == ""

    shard.set(character, AccessLevel="Administrator")
    told = shard.call("Type", character, "Shardwire")
    assert f"127.0.0.1:{shard.relay.port}" in told
    assert "connected" in told.lower()


def test_a_stop_a_reboot_and_a_crash(shard):
    house, vendor = furnish(shard)
    before = shard.expect("house.decay", house)
    shard.call("Save")
    shard.call("Stop")
    assert not shard.expect("server.shutdown").get("crashed")
    shard.servuo.process.wait(20)

    # Dates loaded from a save do not say that they are UTC.
    shard.boot()
    after = shard.expect("house.decay", house)
    assert same_second(after["lastRefreshed"], before["lastRefreshed"])
    assert same_second(after["schedule"]["nextStage"], before["schedule"]["nextStage"])
    fees = shard.expect("vendor.listing", vendor)["fees"]
    assert same_second(fees["nextPayAt"], shard.call("Get", vendor, "NextPayTime"))

    shard.call("Crash")
    assert shard.expect("server.shutdown")["crashed"] is True
    shard.servuo.process.wait(20)
    report = json.loads(shard.check_wire().stdout)
    frames = [line for line in shard.relay.lines if b'"kind":"link.ask"' not in line]
    assert report == {"frames": len(frames), "problems": []}
