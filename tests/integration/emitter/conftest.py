import pytest

from emitter.stand_in import Game, compile_game


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """One for the rules from before Age of Shadows, and one for a server that has lost them."""
    folder = tmp_path_factory.mktemp("game")
    for rules in ("NEW_RULES", "OLD_RULES"):
        compile_game(folder / rules, f"-d:{rules}")
    return folder


@pytest.fixture
def game(request, programs, tmp_path, sidecar):
    game = Game(programs / getattr(request, "param", "NEW_RULES"), tmp_path, sidecar)
    yield game
    game.close()
    assert "fault" not in game.console or "A test asked for this." in game.console
