"""The greeting and `[notify` in the emitter, against a real sidecar and a stand-in for the game."""

import json
import signal
import socket
import time
from datetime import datetime, timedelta, timezone

import pytest

from harness import wait_for
from harness.game_window import code_in


@pytest.fixture
def sidecar(start_with_mail):
    return start_with_mail()


def told(game, character=None):
    return wait_for(lambda: game.call(character or game.owner, "TakeTold"), "an answer")


def ask(game, command, character=None):
    assert game.type(command, character) == ""
    return told(game, character)


def from_now(**span):
    return datetime.now(timezone.utc) + timedelta(**span)


def test_a_player_subscribes_and_the_games_log_keeps_no_address(game, mail):
    game.start()
    assert "You have no warnings now." in ask(game, "notify")
    assert "a…@example.org" in ask(game, "notify  mail aldric@example.org")
    code = code_in(mail.take()[0].text)
    assert ask(game, f"notify {code}").startswith("Done.")
    assert "w…@example.org" in ask(game, "Shardwire notify mail warden@example.org", game.staff())
    assert game.console.count("used command") == 4
    assert "example.org" not in game.console and code not in game.console


def test_the_greeting_knows_that_entering_the_world_has_saved_the_house(game):
    game.configure(HouseSweepSec=3600)
    game.set(game.account, LastLogin=from_now(days=-179))
    game.vendor(HoldGold=0, NextPayTime=from_now(hours=5.5))
    game.start()
    assert "will be condemned" in ask(game, "notify")
    game.call("EventSink", "EnterWorld", game.owner)
    greeting = told(game)
    assert "running out of gold" in greeting and "Time left: 5 hours." in greeting
    assert "condemned" not in greeting


def test_the_greeting_can_be_turned_off_and_the_command_renamed(game):
    game.configure(Greet="False", NotifyCommand="[Warn")
    game.start()
    assert game.call("EventSink", "Login") == ""
    assert game.type("notify") == ""
    assert "type [Warn mail ADDRESS" in ask(game, "warn")


def test_the_shards_own_command_stays(game):
    game.call("CommandSystem", "AddShardsOwn", "Notify", "Player")
    game.start()
    assert game.type("notify") == "the shard's own"
    assert "Set NotifyCommand" in game.console


def test_it_never_waits_and_says_when_no_answer_comes(game):
    game.start()
    game.sidecar.process.send_signal(signal.SIGSTOP)
    try:
        began = time.monotonic()
        assert [game.type("notify off") for _ in range(2)] == ["", ""]
        assert "Please wait" in game.type("notify off") and time.monotonic() - began < 2
        game.call(game.owner, "TakeTold")
        assert "does not answer" in told(game)
    finally:
        game.sidecar.process.send_signal(signal.SIGCONT)


def test_with_no_connection_a_player_is_told_so_at_once(game):
    game.configure(Shard="a name that is refused")
    game.call("Emitter", "Initialize")
    assert "nothing was changed" in wait_for(lambda: game.type("notify off"), "the command")
    game.call(game.owner, "TakeTold")
    game.call("EventSink", "EnterWorld", game.owner)
    assert "cannot be shown" in told(game)


def test_a_sidecar_that_offers_no_asks_is_asked_nothing(game):
    with socket.create_server(("127.0.0.1", 0)) as old:
        game.configure(Port=old.getsockname()[1], HeartbeatSec=1)
        game.call("Emitter", "Initialize")
        with old.accept()[0] as link, link.makefile("rb") as lines:
            link.sendall(b'{"kind":"link.welcome","protocol":5,"ack":0}\n')
            kinds = (json.loads(line)["kind"] for line in lines)
            assert "sweep.end" in kinds
            assert "too old" in game.type("notify mail aldric@example.org")
            game.call(game.owner, "TakeTold")
            game.call("EventSink", "EnterWorld", game.owner)
            seen = []
            while seen.count("server.heartbeat") < 3:
                seen.append(next(kinds))
            assert "link.ask" not in seen and game.call(game.owner, "TakeTold") == ""


def test_a_question_comes_after_the_removal_of_the_names_last_owner(game, mail):
    game.start()
    ask(game, "notify mail aldric@example.org")
    ask(game, f"notify {code_in(mail.take()[0].text)}")
    stranger = game.new("Mobile", game.new("Account", "aldric", Created="2025-07-01Z"), "Other")
    assert "example.org" not in ask(game, "notify", stranger)
    (removal,) = game.events("account.removed")
    assert "seq" in removal and "cause" not in removal
