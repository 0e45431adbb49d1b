"""A name is not a person: `acctCreated` in section 14 of the contract, rule by rule."""

import pytest

from harness import replay
from harness.accounts import FIRST, SECOND, code_frame, falling, redeem, removed, serials, tick
from harness.frames import data_of, hello, login, types

TOLD = [hello(), falling(1, acctCreated=FIRST), tick(10)]
GUESSES = [login(accepted=False, reason="BadPass", ip="203.0.113.7")] * 5


def after(known, *frames):
    return replay(*known, *frames)[len(replay(*known)) :]


@pytest.mark.parametrize(
    "frame",
    [falling(2, "ALDRIC", 20), login(), code_frame()],
    ids=lambda frame: frame["kind"],
)
def test_another_owner_ends_the_account_before_the_frames_own_event(frame):
    removal, last, own, *_ = after(TOLD, frame | {"acctCreated": SECOND})
    assert (removal["subject"], removal["data"]) == (
        "aldric",
        {"kind": "account.removed", "acct": "aldric", "acctCreated": FIRST, "cause": "replaced"},
    )
    assert (last["data"]["items"], last["data"]["acctCreated"]) == ([], FIRST)
    assert own["type"] == frame["kind"]


def test_nothing_of_one_owner_enters_the_others_notice():
    fallen = {"kind": "house.removed", "serial": "0x1", "cause": "collapsed", "ownerAcct": "Aldric"}
    events = after(
        [*TOLD, *GUESSES],
        falling(2, minute=11, acctCreated=SECOND),
        fallen | {"acctCreated": FIRST},
        tick(30),
    )
    assert types(events).count("account.removed") == 1
    notice = data_of("account.notice", events)[-1]
    assert (notice["acctCreated"], serials(notice), "newsAt" in notice) == (SECOND, [2], True)


@pytest.mark.parametrize(
    "frame",
    [
        falling(2),
        falling(2, acctCreated=None),
        falling(2, acctCreated="0001-01-01T00:00:00"),
        falling(2, acctCreated="2020-03-01T12:00:00.0004+02:00"),
        login(accepted=False, reason="BadPass", acctCreated=SECOND),
        {"kind": "account.login.attempt", "acct": "Aldric", "acctCreated": SECOND},
        {"kind": "vendor.removed", "serial": "0x9", "ownerAcct": "Aldric", "acctCreated": SECOND},
        {"kind": "guild.unknown", "acct": "Aldric", "acctCreated": SECOND},
    ],
)
def test_these_replace_nobody(frame):
    events = after(TOLD, frame, falling(3, minute=11, acctCreated=FIRST), tick(30))
    assert "account.removed" not in types(events)
    assert 1 in serials(data_of("account.notice", events)[-1])


def test_a_millisecond_is_another_owner():
    events = after(TOLD, falling(2, acctCreated="2020-03-01T10:00:00.001Z"))
    assert types(events)[0] == "account.removed"


def test_a_shards_own_removal_is_not_repeated_and_names_the_owner():
    events = after(TOLD, removed(minute=11, acctCreated=None), falling(2, acctCreated=SECOND))
    assert [data["acctCreated"] for data in data_of("account.removed", events)] == [FIRST]


def test_the_removal_of_another_owner_ends_no_notice_or_code(sidecar):
    sidecar.deliver(
        falling(1, acctCreated=SECOND),
        code_frame() | {"acctCreated": SECOND},
        removed(acctCreated=FIRST),
    )
    assert serials(sidecar.events(topic="notices")[-1]["data"]) == [1]
    assert redeem(sidecar).json() == {"shard": "britannia", "acct": "aldric", "acctCreated": SECOND}


def test_a_new_owner_voids_the_code_and_sees_nothing_of_the_old_one(start):
    sidecar = start()
    sidecar.deliver(falling(1, acctCreated=FIRST), code_frame() | {"acctCreated": FIRST})
    sidecar.kill()
    sidecar = start()
    sidecar.deliver(falling(2, acctCreated=SECOND))
    assert redeem(sidecar).status == 404
    for route in ("houses", "alerts"):
        items = sidecar.get(f"/v1/{route}", acct="aldric").json()["items"]
        assert [int(item["data"]["serial"], 16) for item in items] == [2]


def test_a_forgotten_shard_keeps_its_owners_and_its_latest_news(start):
    ahead = 100_000
    sidecar = start()
    sidecar.deliver(falling(1, minute=ahead, acctCreated=FIRST), tick(ahead + 10))
    told_at = sidecar.events(topic="notices")[-1]["data"]["newsAt"]
    sidecar.stop()
    assert sidecar.command("shard", "forget", "britannia", "--yes").returncode == 0
    sidecar = start()
    sidecar.deliver(falling(2, acctCreated=SECOND), tick(10))
    assert data_of("account.removed", sidecar.events())[0]["acctCreated"] == FIRST
    assert sidecar.events(topic="notices")[-1]["data"]["newsAt"] > told_at
