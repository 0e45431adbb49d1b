"""The emitter's options, from the command line to the bytes on the link."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import frames, wait_for

SEED = {
    "logins.enabled": True,
    "logins.address": True,
    "houses.sweepSec": 90,
    "guilds.mode": "loud",
}
SAVE = (
    b'{"kind":"options.save","options":{"logins.enabled":true,"logins.address":true,'
    b'"houses.sweepSec":120,"guilds.mode":"loud"}}\n'
)


@pytest.fixture
def link(sidecar):
    link = sidecar.tcp()
    link.hello(options=SEED)
    return link


@pytest.fixture
def later():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


def answer(link, changes):
    link.deliver({"kind": "server.options", "seq": 1, "options": SEED | changes})


def test_a_switch_goes_at_once_and_waits_for_the_answer(sidecar, link, later):
    asking = later(sidecar.command, "options", "set", "logins.enabled=false")
    assert link.receive_line() == (
        b'{"kind":"options.set","options":{"logins.address":false,"logins.enabled":false}}\n'
    )
    assert not asking.done()
    answer(link, {"logins.enabled": False, "logins.address": False})
    assert asking.result().returncode == 0
    assert sidecar.get("/v1/options").json()["options"]["logins.address"] is False


def test_a_number_is_staged_until_the_save(sidecar, link, later):
    assert "staged: 120" in sidecar.command("options", "set", "houses.sweepSec=120").stdout
    asking = later(sidecar.command, "options", "save")
    assert link.receive_line() == SAVE
    answer(link, {"houses.sweepSec": 120})
    assert asking.result().returncode == 0
    assert json.loads(sidecar.command("options", "list", "--json").stdout)["staged"] == {}


def test_a_clean_stop_saves_first(sidecar, link, later):
    sidecar.command("options", "set", "houses.sweepSec=120")
    sidecar.process.terminate()
    assert link.receive_line() == SAVE
    answer(link, {"houses.sweepSec": 120})
    assert sidecar.process.wait(10) == 0
    assert "has not confirmed" not in sidecar.log


def test_silence_is_no_confirmation_and_holds_up_nobody(sidecar, link, later):
    asking = later(sidecar.command, "options", "set", "logins.address=false")
    link.receive_line()
    assert sidecar.request("/healthz").status == 200
    assert not asking.done()
    assert asking.result().returncode == 1
    assert "did not confirm" in asking.result().stderr


def test_nothing_is_sent_before_a_seed(sidecar):
    assert sidecar.command("options", "set", "logins.enabled=false").returncode == 1
    link = sidecar.tcp()
    link.hello()
    answer(link, {})
    assert sidecar.command("options", "set", "logins.enabled=false").returncode == 1
    assert link.finish() == []


@pytest.mark.parametrize(
    ("change", "status"),
    [("logins.enabled=true", 0), ("logins.enable=true", 2), ("heartbeatSec=soon", 2), ("x", 2)],
)
def test_what_is_unchanged_or_wrong_sends_nothing(sidecar, link, change, status):
    assert sidecar.command("options", "set", change).returncode == status
    assert link.finish() == []


def test_a_new_seed_drops_what_was_staged_and_says_so(sidecar, link):
    sidecar.command("options", "set", "houses.sweepSec=120")
    sidecar.tcp().hello(options=SEED)
    assert "dropped: houses.sweepSec=120" in sidecar.log
    assert "dropped the staged houses.sweepSec=120" in sidecar.command("options", "list").stdout


def test_among_several_shards_one_must_be_named(sidecar, link):
    sidecar.zmq().hello("second", options={"heartbeatSec": 3})
    assert sidecar.command("options", "list").returncode == 2
    listed = sidecar.command("options", "list", "--json", "--shard", "second")
    assert json.loads(listed.stdout)["options"] == {"heartbeatSec": 3}


def test_the_route_needs_the_admin_token_and_refuses_as_the_command_does(sidecar, link):
    def post(role, options):
        body = frames.encode({"options": options})
        return sidecar.request("/v1/options", sidecar.token(role), "POST", body)

    assert post("read", {"houses.sweepSec": 120}).status == 403
    assert post("admin", {"houses.sweepSec": 0}).status == 400
    assert post("admin", {"houses.sweepSec": 120}).json()["staged"] == {"houses.sweepSec": 120}


def test_the_simulated_shard_obeys(sidecar, simulate):
    simulate(sidecar, "--rate", "200")
    wait_for(lambda: sidecar.get("/v1/options").status == 200, "the seed")
    assert sidecar.command("options", "set", "vendors.items=false").returncode == 0
    after = sidecar.page(after="now")["next"]
    listings = wait_for(
        lambda: frames.data_of("vendor.listing", sidecar.page(after=after)["events"]), "a vendor"
    )
    assert not any("items" in listing for listing in listings)
