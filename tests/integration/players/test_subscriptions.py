"""`[notify`: codes, addresses, and every way in which a subscription ends or survives."""

import json
import sqlite3
from contextlib import closing

import pytest

from harness import shardwire, wait_for
from harness.accounts import FIRST, SECOND, falling, removed, tick
from harness.clock import FakeClock
from harness.folder import holds
from harness.game_window import GameWindow, code_in, output, subscription

ADDRESS = "aldric@example.org"


@pytest.fixture
def game(start_with_mail):
    return GameWindow(start_with_mail())


def store(sidecar, *arguments):
    result = shardwire("store", *arguments, "--data-dir", sidecar.data_dir)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_only_brenna_is_told(game, mail):
    game.subscribe(mail, "Brenna")
    game.play(falling(7), falling(8, "Brenna"))
    assert [one.to for one in mail.take()] == ["brenna@example.org"]
    output(game.sidecar, "mail", backlog=0)
    assert mail.mails == []


def test_two_commands_subscribe_and_what_stands_is_sent(game, mail):
    game.play(falling(1, name="Old Keep"))
    assert game.type().endswith("To be warned while you are away, type [notify mail ADDRESS.")
    assert "a…@example.org" in game.type(f"mail {ADDRESS}")
    (code,) = mail.take()
    assert not subscription(game.sidecar)["subscribed"]
    assert "No code is waiting" in game.type(code_in(code.text), acct="Brenna")
    assert game.type(code_in(code.text)).startswith("Done.")
    assert "No code is waiting" in game.type(code_in(code.text))
    (warning,) = mail.take()
    assert (warning.to, '"Old Keep" is in danger' in warning.text) == (ADDRESS, True)
    assert "Your warnings are sent by mail to a…@example.org." in game.type()
    assert "now sent by mail to a…@example.org" in game.enter()

    sidecar = game.sidecar
    wait_for(lambda: "toldAt" in subscription(sidecar), "the mail to be noted")
    shown = sidecar.command("account", "show", "ALDRIC").stdout
    assert "aldric on britannia is subscribed by mail to a…@example.org" in shown
    assert "britannia: Your house is in danger of collapsing" in shown
    routes = "/v1/events", "/v1/status", "/v1/notices", "/metrics"
    seen = b"".join(sidecar.get(route).body for route in routes).decode()
    seen += sidecar.log + shown + json.dumps(subscription(sidecar)) + store(sidecar, "export")
    assert ADDRESS not in seen and code_in(code.text) not in seen
    assert 'shardwire_subscriptions{way="mail"} 1' in seen


def test_a_code_has_five_tries(game, mail):
    for wrong_tries, answer in (4, "Done."), (5, "No code is waiting"):
        game.type(f"mail {ADDRESS}")
        code = code_in(mail.take()[0].text)
        for _ in range(wrong_tries):
            assert "That is not the code" in game.type(f"{(int(code) + 1) % 10**8:08}")
        assert game.type(f"{code[:4]} {code[4:]}").startswith(answer)


def test_a_code_lasts_thirty_minutes_and_three_come_in_a_day(start_with_mail, mail, tmp_path):
    clock = FakeClock(tmp_path)
    game = GameWindow(start_with_mail(env=clock.env))
    for to, minutes, answer in (("a@x.org", 29, "Done."), ("b@x.org", 31, "No code is waiting")):
        game.type(f"mail {to}")
        code = code_in(mail.take()[0].text)
        clock.advance(minutes=minutes)
        assert game.type(code).startswith(answer)
    assert "on its way" in game.type("mail c@x.org")
    assert "three codes a day" in game.type("mail d@x.org")
    for acct, to in ("Brenna", "C@x.org"), ("Cedric", "c+2@X.org"):
        assert "on its way" in game.type(f"mail {to}", acct=acct)
    assert "three codes a day" in game.type("mail c@x.org", acct="Dara")
    mail.take(3)
    clock.advance(hours=24)
    wait_for(lambda: "on its way" in game.type("mail d@x.org"), "the next day")


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "aldric",
        "root@localhost",
        "a@b.org,c@d.org",
        "a@b.org\r\nRCPT",
        "a%b.org@c.org",
        "þ@b.org",
    ],
)
def test_what_is_no_plain_mailbox_is_refused(game, typed):
    (answer,) = game.ask_all({"words": ["mail", typed]})
    assert answer.startswith("That is not a mail address")


def test_a_new_address_counts_only_once_confirmed_and_the_old_one_is_told(game, mail):
    game.subscribe(mail)
    game.type("mail thief@example.net")
    code = code_in(mail.take()[0].text)
    game.play(falling(1))
    assert mail.take()[0].to == ADDRESS
    game.type(code)
    warning, last = mail.take(2)
    assert (warning.to, last.to) == ("thief@example.net", ADDRESS)
    assert "another address" in last.text and "thief" not in last.text
    assert all("now sent by mail to t…@example.net" in game.enter() for _ in range(2))


def test_off_sends_one_last_mail_and_deletes_the_address(game, mail):
    game.subscribe(mail)
    assert game.type("OFF", command="[warn").startswith("Done.")
    (last,) = mail.take()
    assert "[warn off" in last.text and "last message" in last.text
    assert "No warnings are sent" in game.type("off")
    assert_only_brenna_is_told(game, mail)
    game.sidecar.stop()
    assert not holds(game.sidecar.data_dir, ADDRESS)


def test_an_answer_that_confirms_or_ends_survives_a_kill(start_with_mail, mail):
    game = GameWindow(start_with_mail())
    game.subscribe(mail)
    game.sidecar.kill()
    game = GameWindow(start_with_mail())
    assert subscription(game.sidecar)["subscribed"]
    game.type("off")
    game.sidecar.kill()
    assert not subscription(start_with_mail())["subscribed"]


@pytest.mark.parametrize(
    "end",
    [
        lambda game: game.play(removed()),
        lambda game: game.play(falling(1, acctCreated=SECOND, stage="LikeNew")),
        lambda game: game.enter(acctCreated=SECOND),
        lambda game: game.sidecar.command("account", "unsubscribe", "Aldric").check_returncode(),
        lambda game: game.sidecar.command("account", "unsubscribe", ADDRESS).check_returncode(),
        lambda game: game.sidecar.command("account", "erase", "Aldric", "--yes").check_returncode(),
    ],
    ids=["removed", "frame of a new owner", "ask of one", "by name", "by address", "erased"],
)
def test_these_delete_it_with_no_last_mail(game, mail, end):
    game.subscribe(mail)
    end(game)
    assert not subscription(game.sidecar)["subscribed"]
    assert_only_brenna_is_told(game, mail)
    game.sidecar.stop()
    assert not holds(game.sidecar.data_dir, ADDRESS)


def test_the_removal_of_an_earlier_owner_ends_nothing(game, mail):
    game.subscribe(mail, acctCreated=SECOND)
    game.play(removed(acctCreated=FIRST))
    assert subscription(game.sidecar)["subscribed"]


@pytest.mark.parametrize(
    "command", [("shard", "forget", "britannia", "--yes"), ("account", "unsubscribe", "aldric")]
)
def test_a_stopped_sidecars_folder_can_be_changed(game, start_with_mail, mail, command):
    game.subscribe(mail)
    game.sidecar.stop()
    assert game.sidecar.command(*command).returncode == 0
    assert not holds(game.sidecar.data_dir, ADDRESS)
    assert not subscription(start_with_mail())["subscribed"]


def test_an_erasure_leaves_no_byte_of_an_address_among_many(start_with_mail, mail):
    game = GameWindow(start_with_mail(per_hour=10_000))
    accounts = [f"user{n:03}x" for n in range(150)]
    game.subscribe(mail, *accounts)
    game.play(*(falling(n + 1, acct) for n, acct in enumerate(accounts)))
    mail.take(len(accounts))
    for acct in accounts[::30]:
        assert holds(game.sidecar.data_dir, f"{acct}@example.org")
        assert game.sidecar.command("account", "erase", acct, "--yes").returncode == 0
        assert not holds(game.sidecar.data_dir, f"{acct}@")
    assert output(game.sidecar, "mail")["subscribers"] == 145


def test_a_restore_keeps_the_subscriptions_as_they_stand(start_with_mail, mail, tmp_path):
    game = GameWindow(start_with_mail())
    game.subscribe(mail, "Aldric", "Brenna", "Cedric", "Dara")
    mail.stop()
    game.play(falling(1))
    store(game.sidecar, "backup", tmp_path / "backup")
    mail.start().take()
    game.type("off", acct="Brenna")
    mail.take()
    game.sidecar.command("account", "erase", "Cedric", "--yes").check_returncode()
    game.play(removed("Dara"))
    game.subscribe(mail, "Edda")
    game.subscribe(mail, "Dara", acctCreated=SECOND)
    game.sidecar.stop()
    store(game.sidecar, "restore", tmp_path / "backup", "--yes")
    assert not any(holds(game.sidecar.data_dir, f"{name}@") for name in ("brenna", "cedric"))

    game = GameWindow(start_with_mail())
    names = "Aldric", "Brenna", "Cedric", "Dara", "Edda"
    game.play(*(falling(n, acct, 20) for n, acct in enumerate(names, 1)), tick(40))
    assert sorted(one.to for one in mail.take(2)) == ["dara@example.org", "edda@example.org"]
    output(game.sidecar, "mail", backlog=0, subscribers=3)
    assert mail.mails == []


@pytest.mark.parametrize("began_anew", [False, True])
def test_a_backup_alone_brings_them_back(game, start_with_mail, mail, tmp_path, began_anew):
    game.subscribe(mail)
    store(game.sidecar, "backup", tmp_path / "backup")
    game.sidecar.stop()
    for path in game.sidecar.data_dir.glob("journal.db*"):
        path.unlink()
    if began_anew:
        start_with_mail().stop()
    store(game.sidecar, "restore", tmp_path / "backup", "--yes")
    GameWindow(start_with_mail()).play(falling(1))
    assert mail.take()[0].to == ADDRESS


def test_a_repair_keeps_the_sound_ones_and_names_the_loss(game, start_with_mail, mail):
    game.subscribe(mail, "Aldric", "Brenna")
    game.play(falling(1))
    mail.take()
    game.sidecar.stop()
    journal = game.sidecar.data_dir / "journal.db"
    journal.write_bytes(journal.read_bytes().replace(b"brenna@example", b"brenno@example"))
    with pytest.raises(RuntimeError, match="store repair"):
        start_with_mail()
    assert "any subscription beyond the 1 that can be read" in store(game.sidecar, "repair")
    with closing(sqlite3.connect(journal)) as database:
        assert database.execute("SELECT account FROM subscribers").fetchall() == [
            ("britannia/aldric",)
        ]
    game = GameWindow(start_with_mail())
    game.play(falling(1, minute=20), tick(40))
    assert "toldAt" in subscription(game.sidecar)
    game.type("off")
    assert "no more warnings" in mail.take()[0].subject


def test_a_way_that_is_turned_off_is_no_secret(game, start, mail):
    game.subscribe(mail)
    game.sidecar.stop()
    game = GameWindow(start())
    assert "no longer offers that" in game.type()
    for command in "status", "doctor":
        assert "nothing goes to its 1 subscriber" in game.sidecar.command(command).stdout
