"""News is true when it goes out, and a save is no outage: section 14 of the contract."""

import pytest

from harness import replay
from harness.accounts import MINUTE, falling, serials, tick
from harness.frames import T, beat, data_of, hello, house, instant, login, sweep

WAITING = [hello(), falling(1) | {"seq": 1}]
DOUBTS = {
    "gap": [tick(1) | {"seq": 70}],
    "new boot": [hello(boot="boot2")],
    "dropped frames": [tick(1) | {"dropped": 3}],
}
EACH_DOUBT = pytest.mark.parametrize("doubt", DOUBTS.values(), ids=DOUBTS)
SHUTDOWN = {"kind": "server.shutdown", "t": T + 2 * MINUTE}
QUICK_TO_MISS = {"alerts.shard_down.heartbeat": "100ms"}


def told(*frames):
    return [notice for notice in data_of("account.notice", replay(*frames)) if "newsAt" in notice]


def save(state):
    return {"kind": "server.save", "t": T, "state": state}


@EACH_DOUBT
def test_doubtful_news_waits_for_the_restatement(doubt):
    (notice,) = told(*WAITING, *doubt, tick(120), falling(1, minute=121), tick(200))
    assert notice["newsAt"] == instant(T + 121 * MINUTE)
    assert "doubtful" not in notice["items"][0]


@EACH_DOUBT
def test_it_never_goes_out_where_the_house_was_refreshed(doubt):
    refreshed = house(1, ownerAcct="Aldric", t=T + 121 * MINUTE)
    assert told(*WAITING, *doubt, SHUTDOWN, tick(120), refreshed, tick(200)) == []


@EACH_DOUBT
def test_other_news_goes_out_without_it(doubt):
    guesses = [login(accepted=False, reason="BadPass", t=T + MINUTE)] * 5
    first, second = told(*WAITING, *doubt, *guesses, falling(1, minute=11))
    alert, doubtful = first["items"]
    assert (alert["rule"], alert["newsAt"]) == ("login-failures", first["newsAt"])
    assert (doubtful["doubtful"], "newsAt" in doubtful) == (True, False)
    assert second["items"][0]["newsAt"] == second["newsAt"] > first["newsAt"]


def test_a_sweep_that_restates_many_makes_one_piece_of_news():
    houses = [falling(n) for n in range(1, 6)]
    again = sweep("houses", *(one | {"t": T + 60 * MINUTE} for one in houses), t=T + 60 * MINUTE)
    (notice,) = told(hello(), *houses, hello(boot="boot2"), *again, tick(61))
    assert serials(notice) == [1, 2, 3, 4, 5]
    assert all(item["newsAt"] == notice["newsAt"] for item in notice["items"])


def test_a_shutdown_still_releases_what_is_not_doubtful():
    assert told(*WAITING, SHUTDOWN)[0]["newsAt"] == instant(T + 2 * MINUTE)


def test_status_and_doctor_count_what_is_held_and_name_the_cause(start):
    sidecar = start()
    sidecar.deliver(falling(1), falling(2, "Brenna"), tick(1) | {"dropped": 3}, tick(30))
    sidecar.kill()
    sidecar = start()
    for command in ("status", "doctor"):
        text = sidecar.command(command).stdout
        assert "the news of 2 alerts is held" in text
        assert "because frames were lost" in text
    assert b'shardwire_news_held{shard="britannia"} 2' in sidecar.request("/metrics").body
    sidecar.deliver(falling(1, minute=31))
    assert sidecar.get("/v1/status").json()["shards"][0]["heldNews"] == 1


@pytest.mark.parametrize("ending", ["end", "the connection closes"])
def test_shard_down_waits_for_a_save(start, ending):
    sidecar = start(settings=QUICK_TO_MISS)
    link = sidecar.tcp()
    link.hello()
    link.deliver(beat(1, seq=1), save("begin") | {"seq": 2})
    # This one falls silent later, so its alert shows that the other's time has passed.
    sidecar.deliver(beat(1), shard="siege")
    assert [e["source"] for e in sidecar.await_events(1, topic="alerts")] == ["/shards/siege"]
    shard, _ = sidecar.get("/v1/status").json()["shards"]
    assert (shard["saving"], shard["late"]) == (True, False)
    if ending == "end":
        link.deliver(save("end") | {"seq": 3})
    else:
        link.close()
    _, raised = sidecar.await_events(2, topic="alerts")
    assert (raised["source"], raised["data"]["rule"]) == ("/shards/britannia", "shard-down")
