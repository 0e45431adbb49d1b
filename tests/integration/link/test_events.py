"""The shape of an event."""

import re
import shutil
import time
from datetime import datetime

import pytest

from harness.frames import TIME, beat, login, vendor


def event_for(sidecar, frame):
    sidecar.tcp().send(frame)
    return sidecar.await_events(1)[0]


def test_an_event_wraps_its_frame(sidecar):
    fees = {
        "funds": 82504,
        "chargePerPeriod": 10548,
        "payIntervalSec": 86400,
        "nextPayAt": "2026-09-01T08:00:00.0000000+02:00",
    }
    frame = vendor(0x1A2B3, ownerAcct="Aldric", fees=fees)
    event = event_for(sidecar, frame)
    assert event.pop("id")
    derived = {
        "acct": "aldric",
        "exempt": False,
        "periodsRemaining": 7,
        "dismissalAt": "2026-09-08T06:00:00.000Z",
        "dismissalCause": "fees",
    }
    assert event == {
        "specversion": "1.0",
        "source": "/shards/shard",
        "type": "vendor.listing",
        "subject": "0x0001A2B3",
        "time": TIME,
        "dataschema": "urn:shardwire:v5:vendor.listing",
        "data": frame | {"derived": derived},
    }


@pytest.mark.parametrize(
    ("acct", "subject"),
    [("ALDRIC", "aldric"), ('Ö"\\<b>', 'ö"\\<b>'), ("", None), ("bell\x07", None)],
)
def test_the_subject_of_a_login_is_its_account(sidecar, acct, subject):
    event = event_for(sidecar, login(acct))
    assert event["type"] == "account.login.result"
    assert event.get("subject") == subject
    assert event["data"]["acct"] == acct


def test_unknown_fields_and_kinds_are_kept(sidecar):
    sidecar.tcp().send(vendor(hue=1153), {"kind": "guild.war", "sides": ["a", "b"]})
    known, unknown = sidecar.await_events(2)
    assert known["data"]["hue"] == 1153
    assert (unknown["type"], unknown["data"]["sides"]) == ("guild.war", ["a", "b"])


def test_a_frame_with_no_time_gets_its_arrival(sidecar):
    before = time.time()
    stamp = event_for(sidecar, {"kind": "server.heartbeat"})["time"]
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}Z", stamp)
    arrival = datetime.strptime(stamp, "%Y-%m-%dT%H:%M:%S.%f%z").timestamp()
    assert before - 1 <= arrival <= time.time() + 1


def test_an_id_is_not_reused_after_a_wipe(start):
    first = start()
    old = event_for(first, beat(1))
    first.stop()
    shutil.rmtree(first.data_dir)
    assert event_for(start(), beat(1))["id"] != old["id"]
