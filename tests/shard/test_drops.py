from contextlib import closing

import pytest
from rig.shard import Shard

from harness import wait_for

# A queue of one megabyte holds about 5,400 of the flood's frames.
FLOOD = 8000


@pytest.fixture
def cramped(tmp_path):
    with closing(Shard(tmp_path, "UOR")) as shard:
        shard.servuo.configure("Shardwire", QueueMegabytes=1)
        shard.boot()
        yield shard


def test_a_whole_sweep_follows_the_heartbeat_that_reports_drops(cramped):
    shard = cramped
    house = shard.decaying_house(shard.player()[0])
    shard.expect("house.decay", house)
    shard.call("Flood", FLOOD)

    def last_rise():
        gaps = sum(gap["to"] - gap["from"] + 1 for gap in shard.events("server.gap"))
        beats = shard.events("server.heartbeat")
        return gaps and next((beat for beat in beats if beat["dropped"] == gaps), None)

    rise = wait_for(last_rise, "a heartbeat that counts every missing frame")["seq"]
    for of in ("houses", "vendors"):
        begin = shard.expect("sweep.begin", of=of, where=lambda data: data["seq"] > rise)["seq"]
        end = shard.expect("sweep.end", of=of, where=lambda data, at=begin: data["seq"] > at)
        assert end["derived"]["complete"] is True
    shard.expect("house.decay", house, lambda data: data["seq"] > rise)
