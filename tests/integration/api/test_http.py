"""The health routes, the tokens and /v1/events."""

import re
import shutil
import stat

import pytest

from harness.frames import beat, beats, house, login, online, types, vendor
from harness.program import UNDER_WINE


def fill(sidecar, *seqs):
    link = sidecar.tcp()
    link.hello()
    link.deliver(*beats(*seqs))


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_health_needs_no_token(sidecar, path):
    assert sidecar.request(path).status == 200


def test_an_unreachable_broker_is_not_ready_but_frames_are_acked(start, dead_broker):
    sidecar = start("--brokers", dead_broker)
    fill(sidecar, 1)
    response = sidecar.request("/readyz")
    assert response.status == 503
    assert re.search(b"(?i)kafka|broker", response.body)
    assert sidecar.request("/healthz").status == 200


def test_events_need_a_token(sidecar):
    read, admin = sidecar.token("read"), sidecar.token("admin")
    assert read != admin
    for token in (None, "", "wrong", read[:-1], read + "x"):
        assert sidecar.request("/v1/events", token).status == 401
    for token in (read, admin):
        assert sidecar.request("/v1/events", token).status == 200


def test_made_tokens_are_private_and_last(start):
    first = start()
    token = first.token()
    for name in ("read.token", "admin.token"):
        # Wine shows the administrators' rights as those of the group.
        assert stat.S_IMODE((first.data_dir / name).stat().st_mode) == (
            0o750 if UNDER_WINE else 0o600
        )
    assert token not in first.log
    first.stop()
    assert start().request("/v1/events", token).status == 200


def test_a_token_in_the_environment_replaces_the_made_one(start):
    first = start()
    made = first.token()
    first.stop()
    second = start(env={"SHARDWIRE_READ_TOKEN": "chosen-by-the-operator"})
    assert second.request("/v1/events", "chosen-by-the-operator").status == 200
    assert second.request("/v1/events", made).status == 401


def test_an_empty_journal_gives_a_cursor(sidecar):
    page = sidecar.page()
    assert page["events"] == []
    assert re.fullmatch(r"[A-Za-z0-9._~-]+", page["next"])
    fill(sidecar, 1)
    assert online(sidecar.events(after=page["next"])) == [1]


def test_pages_join_up(sidecar):
    fill(sidecar, *range(1, 11))
    assert len(sidecar.page(limit=3)["events"]) == 3
    assert sidecar.events(limit=3) == sidecar.page(limit=10_000)["events"]
    assert online(sidecar.events(limit=1)) == list(range(1, 11))


def test_now_is_the_end(sidecar):
    fill(sidecar, 1, 2)
    page = sidecar.page(after="now")
    assert page["events"] == []
    fill(sidecar, 3)
    assert online(sidecar.events(after=page["next"])) == [3]


def test_a_topic_picks_its_events(sidecar):
    sidecar.tcp().send(house(), vendor(), login(), beat(1), {"kind": "guild.war"}, b"?")
    sidecar.await_events(6)
    expected = {
        "houses": ["house.decay"],
        "vendors": ["vendor.listing"],
        "logins": ["account.login.result"],
        "alerts": [],
        "server": ["server.heartbeat"],
        "other": ["guild.war"],
        "rejected": ["frame.rejected"],
    }
    assert {topic: types(sidecar.events(topic=topic)) for topic in expected} == expected


@pytest.mark.parametrize(
    "query", [{"limit": 10_001}, {"limit": -1}, {"limit": "many"}, {"topic": "dragons"}], ids=str
)
def test_a_bad_query_is_refused_by_name(sidecar, query):
    response = sidecar.get("/v1/events", **query)
    assert response.status == 400
    assert next(iter(query)).encode() in response.body


def test_an_unknown_route_is_404(sidecar):
    assert sidecar.get("/v1/dragons").status == 404


def test_a_cursor_outlives_a_restart(start):
    first = start()
    fill(first, 1)
    cursor = first.page()["next"]
    first.stop()
    second = start()
    fill(second, 2)
    assert online(second.events(after=cursor)) == [2]


def test_a_made_up_cursor_is_gone(sidecar):
    assert sidecar.get("/v1/events", after="made-up").status == 410


def test_a_cursor_from_before_a_wipe_is_gone(start):
    first = start()
    fill(first, 1)
    cursor = first.page()["next"]
    first.stop()
    shutil.rmtree(first.data_dir)
    second = start()
    fill(second, 1, 2, 3)
    assert second.get("/v1/events", after=cursor).status == 410


def test_a_cursor_past_a_restored_backup_is_gone(start, tmp_path):
    first = start()
    fill(first, 1)
    first.stop()
    shutil.copytree(first.data_dir, tmp_path / "backup")
    second = start()
    fill(second, 2)
    lost = second.page()
    second.stop()
    shutil.rmtree(second.data_dir)
    shutil.copytree(tmp_path / "backup", second.data_dir)

    third = start()
    fill(third, 2, 3, 4)
    assert third.get("/v1/events", after=lost["next"]).status == 410
    assert lost["events"][-1]["id"] not in [event["id"] for event in third.events()]
