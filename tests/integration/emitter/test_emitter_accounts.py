"""Logins, removals, saves and `[link`, from the emitter in the stand-in game to the sidecar."""

import hashlib
import json
import os
import re
import signal
from datetime import datetime

import pytest

from emitter.stand_in import CREATED
from harness import wait_for

RETAKEN = "2025-07-01T00:00:00.000Z"
LINK_URL = "https://example.org/link?from={game}"


def test_a_login_has_the_final_verdict_and_the_address(game):
    game.start()
    game.call("EventSink", "LogIn", "aldric", "::ffff:203.0.113.9", False)
    game.call("EventSink", "LogIn", "aldric", "203.0.113.9", True)
    game.expect("account.login.result", via="game")
    results = game.events("account.login.result", acct="aldric", ip="203.0.113.9")
    assert [(data["via"], data["accepted"], data.get("reason")) for data in results] == [
        ("login", False, "BadPass"),
        ("login", True, None),
        ("game", True, None),
    ]


def test_a_frame_says_when_its_account_was_made_unless_a_login_is_unproven(game):
    game.configure(LinkUrl=LINK_URL)
    game.vendor()
    game.start()
    game.type("link")
    for right_password in (False, True):
        game.call("EventSink", "LogIn", "ALDRIC", "203.0.113.9", right_password)
    game.call(game.house, "Delete")
    game.expect("house.removed")
    named = [frame for frame in game.stop() if "acct" in frame or "ownerAcct" in frame]
    assert {(each["kind"], each.get("accepted"), each.get("acctCreated")) for each in named} == {
        ("house.decay", None, CREATED),
        ("house.removed", None, CREATED),
        ("vendor.listing", None, CREATED),
        ("vendor.removed", None, CREATED),
        ("account.link.code", None, CREATED),
        ("account.login.attempt", None, None),
        ("account.login.result", False, None),
        ("account.login.result", True, CREATED),
    }


def saves_and_removals(frames):
    wanted = ("server.save", "account.removed")
    return [frame.get("state") or frame["acct"] for frame in frames if frame["kind"] in wanted]


def test_a_deleted_account_is_reported_once_after_a_save_that_lacks_it(game):
    late, _ = game.new("Account", "late"), game.new("Account", "bystander")
    game.start()
    newcomer = game.new("Account", "Newcomer")
    game.call(game.account, "Delete")
    game.call("EventSink", "LogIn", "aldric", "203.0.113.9", False)
    game.call("World", "SaveAndDelete", late)
    game.call("World", "Save")
    game.call(newcomer, "Delete")
    game.call("World", "Save")
    assert saves_and_removals(game.stop()) == [
        *("begin", "end", "aldric"),
        *("begin", "end", "late"),
        *("begin", "end", "Newcomer"),
    ]
    assert game.expect("account.removed", acct="aldric")["acctCreated"] == CREATED


@pytest.mark.parametrize("first", ["house", "vendor", "tenant", "code", "login", "bad login"])
def test_a_removal_comes_before_anything_about_the_names_next_owner(game, first):
    game.configure(LinkUrl=LINK_URL, Houses=first == "house")
    game.call("Emitter", "Initialize")
    game.expect("sweep.end", of="vendors")
    game.call(game.account, "Delete")
    stranger = game.new("Mobile", game.new("Account", "ALDRIC", Created=RETAKEN), "Stranger")
    if first == "code":
        game.type("link", stranger)
    elif first.endswith("login"):
        game.call("EventSink", "LogIn", "ALDRIC", "203.0.113.9", first == "login")
    else:
        house = game.new("BaseHouse", stranger)
        if first != "house":
            game.new("RentedVendor", stranger if first == "vendor" else game.staff(), house)
    wait_for(lambda: "ALDRIC" in json.dumps(game.sidecar.events()), "the stranger")
    game.call("World", "Save")

    frames = game.stop()
    (removed,) = game.events("account.removed")
    assert (removed["acct"], removed["acctCreated"]) == ("aldric", CREATED)
    assert removed["seq"] < min(each["seq"] for each in frames if "ALDRIC" in json.dumps(each))


def test_what_goes_with_an_account_is_not_laid_to_the_names_next_owner(game):
    game.vendor()
    game.start()
    game.call(game.account, "GiveNameToStranger")
    for kind in ("house.removed", "vendor.removed"):
        game.expect(kind, ownerAcct="aldric", acctCreated=CREATED)
    assert saves_and_removals(game.stop()) == []


def test_a_house_has_no_account_that_has_lost_its_name(game):
    game.start()
    game.new("Account", "aldric")
    game.sweep()
    assert game.expect("house.decay").keys().isdisjoint({"ownerAcct", "acctCreated"})


@pytest.mark.parametrize(("url", "removed"), [("", []), (LINK_URL, ["aldric"])])
def test_no_removal_is_sent_where_no_name_is(game, url, removed):
    game.configure(Logins=False, Houses=False, Vendors=False, Boats=False, LinkUrl=url)
    game.call("Emitter", "Initialize")
    game.expect("server.heartbeat")
    game.call(game.account, "Delete")
    game.call("World", "Save")
    assert saves_and_removals(game.stop()) == ["begin", "end", *removed]


def test_a_save_is_announced_before_it_stops_every_thread(game):
    game.start()
    game.begin("World", "SaveFrozen")
    os.waitpid(game.process.pid, os.WUNTRACED)
    try:
        game.expect("server.save", state="begin")
        assert game.events("server.save", state="end") == []
    finally:
        game.process.send_signal(signal.SIGCONT)
    game.expect("server.save", state="end")


def test_a_logins_verdict_does_not_wait_for_a_save(game):
    game.start()
    game.call("World", "SaveAfterLogin", "aldric")
    kinds = [frame["kind"] for frame in game.stop()]
    assert kinds[: kinds.index("server.save")].count("account.login.result") == 2
    assert kinds.count("account.login.result") == 2


def code_in(told):
    assert LINK_URL in told
    return re.search(r"\b\w{4}-\w{4}-\w{4}\b", told)[0]


def redeem(sidecar, code):
    return sidecar.request(
        "/v1/links", sidecar.token(), "POST", json.dumps({"code": code}).encode()
    )


def test_a_link_code_names_the_account_once_and_only_its_hash_is_sent(game):
    game.configure(LinkUrl=LINK_URL)
    game.start()
    code = code_in(game.type("link"))
    bare = code.replace("-", "")
    frame = game.expect("account.link.code", acct="aldric")
    assert frame["codeSha256"] == hashlib.sha256(bare.encode()).hexdigest()
    expires = datetime.fromisoformat(frame["expiresAt"].replace("Z", "+00:00"))
    assert expires.timestamp() == pytest.approx(frame["t"] / 1000 + 600, abs=1)
    assert bare not in (json.dumps(game.sidecar.events()) + game.console).replace("-", "")
    linked = redeem(game.sidecar, code).json()
    assert linked == {"shard": "shard", "acct": "aldric", "acctCreated": CREATED}
    assert redeem(game.sidecar, code).status == 404


def test_an_account_gets_one_link_code_a_minute(game):
    game.configure(LinkUrl=LINK_URL)
    game.start()
    second = game.new("Mobile", game.account, "Second")
    (first,) = {code_in(game.type("link", character)) for character in [game.owner, second] * 50}
    game.call("Timer", "Hasten", 45)
    assert code_in(game.type("link")) == first
    codes = {first}
    for _ in range(100):
        game.call("Timer", "Hasten", 60)
        codes.add(code_in(game.type("link")))
    game.sweep()
    assert len(codes) == len(game.events("account.link.code")) == 101
    used = set("".join(codes)) - {"-"}
    assert len(used) > 24
    for alike in ("0O", "1IL", "2Z", "5S", "6G", "8B", "UV"):
        assert len(used & set(alike)) <= 1


def test_with_no_connection_a_player_is_told_so_and_gets_no_code(game):
    game.configure(LinkUrl=LINK_URL, Shard="a name that is refused")
    game.call("Emitter", "Initialize")
    told = game.type("link")
    assert "try again later" in told
    assert LINK_URL not in told
    assert "Queued: 0 frames" in game.type("Shardwire", game.staff())


def test_with_no_address_there_is_no_link_command(game):
    game.start()
    assert game.type("link") == ""
    assert "has no LinkUrl" in game.type("Shardwire link", game.staff())


@pytest.mark.parametrize("add", ["AddShardsOwn", "AddShardsOwnAfterEmitter"])
@pytest.mark.parametrize("level", ["Player", "GameMaster"])
def test_whoever_could_use_the_shards_own_command_keeps_it(game, add, level):
    game.configure(LinkUrl=LINK_URL)
    game.call("CommandSystem", add, "Link", level)
    if add == "AddShardsOwn":
        game.call("Emitter", "Initialize")
    game.expect("sweep.end")
    staff = game.staff()
    assert game.type("link", staff) == "the shard's own"
    assert code_in(game.type("Shardwire link", staff))
    if level == "Player":
        assert game.type("link") == "the shard's own"
        assert "Set LinkCommand" in game.console
    else:
        assert code_in(game.type("link"))


def test_the_link_command_can_be_renamed_and_yields_to_a_later_one(game):
    game.configure(LinkUrl=LINK_URL, LinkCommand="[Website")
    game.start()
    assert game.type("link") == ""
    assert code_in(game.type("website"))
    game.call("CommandSystem", "AddShardsOwn", "website", "Player")
    assert game.type("website") == "the shard's own"
    assert "Set LinkCommand" in game.type("Shardwire", game.staff())
