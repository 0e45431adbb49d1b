"""What a player reads in the game, with no settings at all, and how asks travel."""

import json

import pytest

from harness import replay, shardwire
from harness.accounts import FIRST, MINUTE, SECOND, falling, tick
from harness.frames import (
    HOUR,
    T,
    beat,
    hello,
    house,
    instant,
    lines,
    login,
    sweep,
    types,
    vendor_due,
)
from harness.game_window import GameWindow
from harness.weekend import break_in, idoc

ASK = {"kind": "link.ask", "id": 1, "acct": "Aldric", "words": ["mail", "secret@example.org"]}


def test_a_greeting_has_the_text_and_the_time_left_before_any_news_is_out(sidecar, transport):
    game = GameWindow(sidecar, transport=transport)
    assert game.welcome["asks"] is True
    assert game.enter() == ""
    dues = {1: 60 * HOUR + 30 * MINUTE, 2: 119 * MINUTE, 3: 2 * HOUR + 59 * MINUTE}
    shops = [vendor_due(T + due, n, shopName=f"Shop {n}") for n, due in dues.items()]
    game.play(*sweep("vendors", *shops), falling(9, "Brenna"))
    told = game.enter(acct="ALDRIC").splitlines()
    assert [line.split('"')[1] for line in told] == ["Shop 2", "Shop 3", "Shop 1"]
    assert all("is running out of gold" in line for line in told)
    left = [line.split("Time left: ")[1] for line in told]
    assert left == ["119 minutes.", "2 hours.", "2 days and 12 hours."]
    assert sidecar.get("/v1/notices").json()["items"] == []


def test_a_greeting_shows_five_and_no_address_and_the_command_shows_more(sidecar):
    game = GameWindow(sidecar)
    game.play(*(falling(n) for n in range(1, 8)), *break_in("Aldric", T))
    told = game.enter(command="[warn")
    assert "password" in told.splitlines()[0] and "203.0.113" not in told
    assert told.splitlines()[5:] == ["There are 3 more. Type [warn for a longer list."]
    listed = game.type()
    assert listed.count("in danger of collapsing") == 7 and "203.0.113" not in listed
    assert listed.endswith("This shard sends no warnings by mail or on Discord.")


def test_what_is_cured_or_in_doubt_is_not_shown_as_a_fact(sidecar):
    game = GameWindow(sidecar)
    game.play(idoc(1, "Aldric", T, T + HOUR), idoc(2, "Aldric", T, T + HOUR), tick(10))
    game.play(house(1, ownerAcct="Aldric", t=T + 11 * MINUTE))
    assert len(game.enter().splitlines()) == 1
    game.link.finish()
    game = GameWindow(sidecar, boot="boot2")
    assert "collapsing" not in game.enter() and "yet to confirm" in game.enter()
    game.play(idoc(2, "Aldric", T + 12 * MINUTE, T + HOUR))
    assert game.enter().endswith("Time left: 48 minutes.")


def test_the_next_owner_of_a_name_reads_nothing_of_the_last(sidecar):
    game = GameWindow(sidecar)
    game.play(falling(1, acctCreated=FIRST), tick(10))
    assert game.enter(acctCreated=SECOND) == ""
    (removal,) = (e["data"] for e in sidecar.events() if e["type"] == "account.removed")
    assert (removal["cause"], removal["acctCreated"]) == ("replaced", FIRST)


def test_a_players_text_stays_on_its_line(sidecar):
    game = GameWindow(sidecar)
    game.play(falling(1, name="a\r\nb\u202e{name}"))
    assert '"a b {name}"' in game.enter()


@pytest.mark.parametrize(
    "line",
    [
        json.dumps(ASK | {"id": "one"}).encode(),
        json.dumps(ASK | {"acct": ""}).encode(),
        json.dumps(ASK | {"acctCreated": "secret@example.org"}).encode(),
        json.dumps(ASK | {"words": "secret@example.org"}).encode(),
        json.dumps(ASK | {"seq": 1}).encode(),
        json.dumps(ASK).encode()[:-1],
        json.dumps(ASK).encode().replace(b"Aldric", b"\xff"),
    ],
)
def test_a_bad_ask_is_rejected_and_keeps_no_address(sidecar, line):
    link = sidecar.tcp()
    link.hello()
    link.send(line)
    assert all(reply["kind"] == "link.ack" for reply in link.finish())
    assert types(sidecar.events()) == ["server.hello", "frame.rejected"]
    assert "secret" not in json.dumps(sidecar.events()) + sidecar.log


def test_a_plain_link_gets_no_answer_and_publishes_no_address(sidecar):
    link = sidecar.tcp()
    link.send(ASK)
    assert link.finish() == []
    (event,) = sidecar.events()
    assert event["data"]["code"] == "reserved-kind" and "secret" not in json.dumps(event)


def test_an_ask_is_no_frame_and_uses_no_seq(sidecar, write):
    frames = [hello(), beat(1, seq=1), ASK, login(seq=2)]
    link = sidecar.tcp()
    link.send(*frames)
    link.finish()
    assert types(sidecar.events()) == ["server.hello", "server.heartbeat", "account.login.result"]
    assert types(replay(*frames)) == types(sidecar.events())
    checked = shardwire("check", "--strict", "--format", "json", write("f.ndjson", lines(*frames)))
    assert json.loads(checked.stdout) == {"frames": 3, "problems": []}


def test_a_date_that_has_passed_is_not_counted_down(sidecar):
    game = GameWindow(sidecar)
    game.play(
        falling(1, schedule={"dynamicDecay": True, "nextStage": instant(T + MINUTE)}), tick(2)
    )
    assert game.enter().endswith("It can happen at any moment.")
