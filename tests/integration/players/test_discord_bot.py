"""Direct messages, against the routes, errors and limits of Discord's documentation."""

import re
from itertools import pairwise

import pytest

from harness import shardwire, wait_for
from harness.accounts import falling
from harness.discord_api import TOKEN, error
from harness.frames import HOUR
from harness.game_window import GameWindow, as_flags, code_in, output, subscription
from harness.weekend import idoc, now


@pytest.fixture
def game(start, discord):
    discord.join(1, "tom13")
    discord.join(2, "impostor", nick="tom")
    discord.join(3, "tom")
    return GameWindow(start(settings=discord.settings() | {"notices.gather": "0s"}))


def subscribe(game, discord, name="tom", **fields):
    game.type(f"discord {name}", **fields)
    message = discord.take()
    wait_for(lambda: "has gone" in game.type(**fields), "the code to be noted")
    assert game.type(code_in(message["content"]), **fields).startswith("Done.")
    return message["user"]


def on_messages(reply):
    return lambda route: reply if route.endswith("/messages") else None


def test_a_warning_follows_the_member_and_not_the_name(game, discord):
    assert game.type().endswith("type [notify discord NAME.")
    assert subscribe(game, discord, "@Tom") == 3
    discord.members[2]["user"]["username"] = "thomas"
    discord.join(4, "tom")
    due = now() + 5 * HOUR + HOUR // 2
    game.play(idoc(1, "Aldric", now(), due))
    message = discord.take()
    assert message["user"] == 3 and message["enforce_nonce"]
    assert f"Act before <t:{due // 1000}:f>. Time left: 5 hours." in message["content"]
    assert "notify off in the game" in message["content"]
    game.type("off")
    assert "last message" in discord.take()["content"]


def test_a_nickname_counts_where_exactly_one_member_has_it(game, discord):
    discord.join(5, "a1", nick="Sir Rób & Co")
    discord.join(6, "a2", nick="sir rób & co", bot=True)
    assert subscribe(game, discord, "sir rób & co") == 5
    discord.join(7, "a3", nick="Sir Rób & Co")
    for name, why in ("Sir Rób & Co", "more than one member"), ("to", "no member"):
        game.type(f"discord {name}", acct="Brenna")
        wait_for(lambda why=why: why in game.type(acct="Brenna"), why)
    assert discord.messages == []
    output(game.sidecar, "discord", up=True)


def test_a_players_text_is_no_link_or_mention_and_a_long_list_fits(game, discord):
    name = "@everyone <@1> [a](http://evil.example) discord.gg/x **b**"
    game.play(*(falling(n, name=name) for n in range(1, 40)))
    subscribe(game, discord)
    message = discord.take()
    content = message["content"]
    assert message["allowed_mentions"] == {"parse": []}
    assert not re.search(r"(?<!\\)[@*<\[]|://|\w\.\w", content)
    shown = content.count("\n- ")
    assert f"There are {39 - shown} more." in content and "To stop" in content


def test_closed_direct_messages_end_it_and_the_greeting_says_so(game, discord):
    subscribe(game, discord)
    discord.refusal = on_messages(error(403, 50007))
    game.play(falling(1))
    output(game.sidecar, "discord", up=True, subscribers=0)
    assert "takes no direct messages" in game.enter()


@pytest.mark.parametrize(
    ("refusal", "trouble"),
    [
        (lambda _: error(401, 0), "refused the bot's token"),
        (on_messages(error(403, 50278)), "50278"),
        (on_messages(error(502, 0)), "502"),
        (on_messages((200, "<html>", {})), "not Discord"),
        (lambda route: error(400, 40003) if "@me" in route else None, "slow down"),
    ],
)
def test_any_other_refusal_is_tried_again(game, discord, refusal, trouble):
    subscribe(game, discord)
    discord.refusal = refusal
    game.play(falling(1))
    assert trouble in output(game.sidecar, "discord", up=False)["trouble"]
    assert game.sidecar.command("doctor").returncode == 1
    discord.refusal = lambda _: None
    assert "collapsing" in discord.take()["content"]
    assert subscription(game.sidecar)["subscribed"] and TOKEN not in game.sidecar.log


@pytest.mark.parametrize(
    "reply",
    [
        (429, {"retry_after": 2.5, "global": True}, {}),
        (200, {"id": "7"}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": "2.5"}),
    ],
)
def test_a_rate_limit_is_obeyed(game, discord, reply):
    subscribe(game, discord)
    subscribe(game, discord, "tom13", acct="Brenna")
    replies = iter([reply])
    discord.refusal = lambda route: next(replies, None) if route.endswith("/messages") else None
    discord.requests.clear()
    game.play(falling(1), falling(2, "Brenna"))
    output(game.sidecar, "discord", posted=4)
    gaps = [later - earlier for (earlier, _), (later, _) in pairwise(discord.requests)]
    assert gaps[1] >= 2.5


def test_a_test_message_explains_its_failure(discord):
    def sample(name="tom", **more):
        return shardwire("notify", "test", "discord", name, *as_flags(discord.settings(**more)))

    discord.join(3, "tom")
    assert sample(token=f"Bot {TOKEN}").returncode == 0 and "test" in discord.take()["content"]
    assert "no member" in sample("ann").stdout
    assert "reset the token" in sample(token="old").stdout
    assert "invite the bot" in sample(server="42").stdout
    for key, value in ("server", "My Shard"), ("token", "two words"), ("api", "http://a.test"):
        result = sample(**{key: value})
        assert (result.returncode, f"discord.{key}" in result.stderr) == (2, True)
