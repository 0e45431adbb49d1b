"""From a player's two commands to a mail, and what the game shows and logs on the way."""

import pytest
from rig.shard import ago

from harness import wait_for
from harness.game_window import code_in
from harness.mail_server import MailServer, make_certificate


def heard(shard, player, part):
    said = []
    wait_for(lambda: said.append(shard.call("Heard", player)) or part in said[-1], repr(part))
    return "\n".join(said)


def test_a_player_subscribes_is_mailed_and_greeted_and_no_log_has_the_address(shard, tmp_path):
    mail = MailServer(make_certificate(tmp_path / "both.pem")).start()
    shard.restart_sidecar(mail.settings(), mail.env)
    try:
        player, account = shard.player()
        house = shard.decaying_house(player)
        shard.call("Listen", player)
        shard.call("Type", player, "notify mail someone@example.org")
        heard(shard, player, "s…@example.org")
        code = code_in(mail.take()[0].text)
        shard.call("Type", player, f"notify {code}")
        heard(shard, player, "Done.")

        shard.age(house, "IDOC")
        (warning,) = mail.take()
        assert "is in danger of collapsing" in warning.subject and "Time left" in warning.text
        shard.call("EnterWorld", player)
        assert "is in danger of collapsing" in heard(shard, player, "s…@example.org")
    finally:
        shard.restart_sidecar()
        mail.stop()
    logs = [
        path.read_text() for path in (shard.folder / "servuo/Logs").rglob("*") if path.is_file()
    ]
    assert any(account in log and "used command 'notify" in log for log in logs)
    assert not any(
        secret in log for log in [*logs, shard.servuo.log] for secret in ("someone@", code)
    )


def test_a_greeting_does_not_tell_of_a_condemnation_that_entering_has_ended(shard):
    if not shard.modern:
        pytest.skip("no house is condemned before Age of Shadows")
    player, _ = shard.player()
    house = shard.call("House", player)
    shard.call("SetLastLogin", player, ago(days=179))
    shard.expect("alert.raised", rule="house-condemned", serial=house)
    shard.call("Listen", player)
    shard.call("Type", player, "notify")
    heard(shard, player, "will be condemned")
    shard.call("EnterWorld", player)
    shard.expect("alert.cleared", rule="house-condemned", serial=house)
    shard.await_heartbeats(2)
    assert "condemned" not in shard.call("Heard", player)
