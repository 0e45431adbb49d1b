"""Plays a short story on a shard, and keeps all that it sent: scripts/test-shard --record."""

from contextlib import closing

from rig.client import Client
from rig.shard import PASSWORD, Shard, ago

from harness import ROOT


def test_record_the_capture(tmp_path):
    with closing(Shard(tmp_path, "EJ")) as shard:
        shard.servuo.configure("Shardwire", HeartbeatSec=10)
        shard.boot()

        aldric = shard.call("Player", "Aldric", PASSWORD, "Aldric the Bold")
        old_house, new_house = shard.call("House", aldric), shard.call("House", aldric)
        for stage in ("Fairly", "Greatly", "IDOC"):
            shard.call("EnterStage", old_house, stage)
            shard.expect("house.decay", old_house, stage=stage)
        shard.set(old_house, NextDecayStage=ago(seconds=1))
        shard.call("DecayTick")
        shard.expect("house.removed", old_house)

        vendor = shard.call("Vendor", aldric, new_house)
        shard.call("Stock", vendor, "valorite ingots", 50, 10_000)
        shard.set(vendor, ShopName="Aldric's Ingots", HoldGold=250)
        for funds, ticks in ((250, 2), (10, 1)):
            shard.expect("vendor.listing", vendor, lambda e, f=funds: e["fees"]["funds"] == f)
            for _ in range(ticks):
                shard.call("PayFee", vendor)
        shard.expect("vendor.removed", vendor)

        with closing(Client(shard.servuo.game_port)) as stranger:
            assert not stranger.login("aldric", "a guess")
        shard.expect("account.login.result", accepted=False)
        with closing(Client(shard.servuo.game_port)) as owner:
            assert owner.login("Aldric", PASSWORD)
            assert owner.enter_game("Aldric", PASSWORD)
        shard.expect("account.login.result", via="game")

        shard.call("Save")
        shard.call("Stop")
        shard.expect("server.shutdown")
        assert shard.check_wire().returncode == 0
        (ROOT / "tests/fixtures/shard-capture.ndjson").write_bytes(b"".join(shard.relay.lines))
