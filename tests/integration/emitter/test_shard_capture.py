"""Frames that the emitter sent from a running ServUO, as tests/shard/record_capture.py played."""

import json
from datetime import datetime, timedelta

import pytest

from harness import ROOT, replay, shardwire
from harness.frames import data_of

CAPTURE = ROOT / "tests/fixtures/shard-capture.ndjson"


@pytest.fixture(scope="module")
def events():
    return replay(CAPTURE.read_bytes())


def instant(text):
    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%S.%fZ")


def test_every_frame_passes_a_strict_check():
    checked = shardwire("check", "--strict", "--format", "json", CAPTURE)
    frames = len(CAPTURE.read_text().splitlines())
    assert json.loads(checked.stdout) == {"frames": frames, "problems": []}
    assert checked.returncode == 0


def test_the_house_has_a_collapse_time_at_idoc_only(events):
    (removed,) = data_of("house.removed", events)
    walk = [data for data in data_of("house.decay", events) if data["serial"] == removed["serial"]]
    assert [(data["stage"], data["derived"].get("collapseAt")) for data in walk[-3:]] == [
        ("Fairly", None),
        ("Greatly", None),
        ("IDOC", walk[-1]["schedule"]["nextStage"]),
    ]
    assert (removed["cause"], removed["derived"]["acct"]) == ("collapsed", "aldric")


def test_the_vendor_pays_twice_and_is_dismissed(events):
    for data, periods in zip(data_of("vendor.listing", events)[-2:], (2, 0), strict=True):
        assert data["derived"]["periodsRemaining"] == periods
        left = instant(data["derived"]["dismissalAt"]) - instant(data["fees"]["nextPayAt"])
        assert left == timedelta(days=periods)
    assert [data["cause"] for data in data_of("vendor.removed", events)] == ["dismissed"]


def test_the_account_keeps_its_identity_and_the_save_has_both_ends(events):
    named = [event["data"] for event in events if "ownerAcct" in event["data"]]
    named += [data for data in data_of("account.login.result", events) if data["accepted"]]
    (created,) = {data["acctCreated"] for data in named}
    assert instant(created) < instant(data_of("house.decay", events)[0]["lastRefreshed"])
    assert data_of("account.removed", events) == []
    assert [data["state"] for data in data_of("server.save", events)] == ["begin", "end"]


def test_each_login_has_its_verdict(events):
    assert [
        (data["via"], data["derived"]["verdict"], data.get("reason"))
        for data in data_of("account.login.result", events)
    ] == [("login", "rejected", "BadPass"), ("login", "accepted", None), ("game", "accepted", None)]
    assert data_of("account.login.unconfirmed", events) == []
