"""examples/safes as it is, in the stand-in game and with the real sidecar."""

from contextlib import closing

import pytest

from emitter.stand_in import CREATED, DAY, Game, compile_game, from_now, spelled
from harness import EXAMPLES, ROOT, wait_for

EXAMPLE = EXAMPLES / "safes"
SAFE = 'safe "Old Iron" on Felucca at 1434, 1699'


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    sources = [*EXAMPLE.glob("*.cs"), ROOT / "tests/emitter/FaultySafes.cs"]
    return compile_game(tmp_path_factory.mktemp("game") / "safes", *sources)


@pytest.fixture
def game(program, tmp_path, start):
    hasty = {"notices.gather": "1s", "notices.quiet": "1s"}
    sidecar = start("--overlay", EXAMPLE / "overlay.toml", settings=hasty)
    with closing(Game(program, tmp_path, sidecar)) as game:
        game.configure(HeartbeatSec=1)
        yield game


def notice_with(game, text):
    def items():
        notices = game.events("account.notice", acct="aldric")
        return [item for notice in notices for item in notice["items"] if item["text"] == text]

    return wait_for(items, f"a notice that says: {text}")[-1]


@pytest.mark.parametrize("order", [("Safes", "Emitter"), ("Emitter", "Safes")], ids="-".join)
def test_a_safe_warns_its_owner_until_it_is_gone(game, order):
    claim_by = from_now(2 * DAY)
    safe = game.new("Safe", Name="Old Iron", Owner=game.owner, ClaimBy=claim_by)
    for script in order:
        game.call(script, "Initialize")
    game.expect("safe.listing", serial=safe, ownerAcct="aldric", acctCreated=CREATED)
    assert game.expect("sweep.end", of="safes", count=1)["derived"]["complete"]

    text = f"Claim your {SAFE} before it is lost."
    game.expect("alert.raised", rule="safe-claim", level="72h", dueAt=spelled(claim_by), text=text)
    assert notice_with(game, text)["serial"] == safe

    game.set(safe, State="Worn")
    text = f"Your {SAFE} is rusting. Have it repaired."
    game.expect("alert.raised", rule="safe-rust", level="Worn", text=text)

    game.set(safe, ClaimBy=from_now(-DAY))
    game.expect("alert.raised", rule="safe-claim", level="24h")
    game.call(safe, "Delete")
    game.expect("safe.removed", serial=safe, ownerAcct="aldric", acctCreated=CREATED)
    assert notice_with(game, f"Your {SAFE} is gone.")["outcome"] == "gone"
    assert "fault" not in game.console


def test_a_safe_in_a_bag_is_where_the_bag_is(game):
    game.call(game.new("Item", X=900), "Hold", game.new("Safe", X=44))
    game.call("Safes", "Initialize")
    game.start()
    assert game.expect("safe.listing")["x"] == 900


def test_a_sidecar_without_the_overlay_gets_no_safes_and_staff_hear_why(program, tmp_path, sidecar):
    with closing(Game(program, tmp_path, sidecar)) as game:
        safe = game.new("Safe", Owner=game.owner)
        game.call("Safes", "Initialize")
        game.start()
        game.call(safe, "Delete")
        game.sweep()
        assert "No safes are sent" in game.type("Shardwire", game.staff())
        assert "safe" not in str(game.stop())


@pytest.mark.parametrize(
    "mistake", ["list throws", "list has null", "describe throws", "object left open"]
)
def test_an_authors_mistake_is_logged_and_removes_nothing(game, mistake):
    safe = game.new("Safe", Owner=game.owner)
    game.call("FaultySafes", "Add")
    game.start()
    game.expect("sweep.end", of="safes")
    game.set("FaultySafes", Mistake=mistake)
    game.sweep()
    wait_for(lambda: "safes; the game is not affected" in game.console, "the fault")
    assert game.expect("sweep.end", of="vendors")["derived"]["complete"]

    game.set("FaultySafes", Mistake="none")
    game.set(safe, Name="mended")
    game.expect("safe.listing", name="mended")
    assert game.events("safe.removed") == game.events("server.gap") == []


def test_a_second_thing_of_one_name_is_refused(game):
    game.call("Safes", "Initialize")
    game.call("Safes", "Initialize")
    game.start()
    assert "Two things are named safes." in game.console
    assert game.type("Shardwire", game.staff()).count("0 safes") == 1
