"""A mail server in trouble loses nothing, ends nothing that it should not, and shows."""

import signal
import time

import pytest

from harness import wait_for
from harness.accounts import falling
from harness.clock import FakeClock
from harness.frames import beat
from harness.game_window import GameWindow, as_flags, output, subscription
from harness.mail_server import PASSWORD, SENDER

ALDRIC = "RCPT aldric@example.org"


@pytest.fixture
def game(start_with_mail, mail):
    window = GameWindow(start_with_mail())
    window.subscribe(mail, "Aldric", "Brenna")
    output(window.sidecar, "mail", posted=2)
    return window


def refuse(command, reply):
    return lambda mail: mail.refusals.update({command: reply})


def change_password(mail):
    mail.stop()
    mail.password = "another"
    mail.start()


@pytest.mark.parametrize(
    ("harm", "trouble", "cure"),
    [
        (lambda mail: mail.stop(), "no whole answer", "mail.url"),
        (change_password, "refused our login", "mail.password"),
        (refuse("MAIL", "550 5.1.1 No such sender"), "refused the sender", "mail.from"),
        (refuse("MAIL", "421 4.7.0 Try later"), "takes no mail now", "mail.per_hour"),
        (refuse("DATA", "550 5.4.5 Daily quota exceeded"), "quota", "mail.per_hour"),
        (refuse("DATA", "554 5.7.1 Spam"), "554 5.7.1", "notify test mail"),
        (refuse(ALDRIC, "550 <aldric@example.org> unknown"), "550", "notify test mail"),
        (refuse(ALDRIC, "554 5.7.1 Relay denied"), "554 5.7.1", "notify test mail"),
        (refuse(ALDRIC, "450 4.1.1 Later"), "450 4.1.1", "notify test mail"),
        (refuse(ALDRIC, "550 5.1.11 Other"), "5.1.11", "notify test mail"),
        (refuse(ALDRIC, "550 5.1.8 Bad sender's system"), "5.1.8", "notify test mail"),
        (refuse(ALDRIC, "550 5.1.1 Sender address rejected"), "5.1.1", "mail.from"),
        (refuse(ALDRIC, f"550 5.1.1 <{SENDER}>: unknown"), "5.1.1", "notify test mail"),
    ],
)
def test_trouble_shows_with_its_cure_and_the_mail_comes_later(game, mail, harm, trouble, cure):
    sidecar = game.sidecar
    harm(mail)
    game.play(falling(1))
    # The first try may use the connection that the server has just closed, and learn only that.
    wait_for(lambda: cure in output(sidecar, "mail", up=False)["cure"], "the cure")
    assert trouble in output(sidecar, "mail", up=False, accountsOwed=1)["trouble"]
    for command in "status", "doctor":
        shown = sidecar.command(command)
        assert trouble in shown.stdout and cure in shown.stdout
    assert shown.returncode == 1
    assert "shardwire_mail_up 0" in sidecar.request("/metrics").body.decode()
    assert sidecar.request("/readyz").status == 200
    assert trouble in wait_for(lambda: subscription(sidecar).get("refusal"), "the refusal")
    assert "delayed" in game.type()
    assert "aldric@" not in sidecar.log + shown.stdout

    mail.stop()
    mail.refusals, mail.password = {}, PASSWORD
    assert mail.start().take()[0].to == "aldric@example.org"
    output(sidecar, "mail", up=True, backlog=0, subscribers=2)


@pytest.mark.parametrize("status", ["5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10"])
def test_no_such_mailbox_ends_it_and_the_next_greeting_says_so(game, mail, status):
    mail.refusals[ALDRIC] = f"550-{status} <aldric@example.org>\r\n550 {status} is unknown"
    game.play(falling(1))
    output(game.sidecar, "mail", up=True, backlog=0, subscribers=1)
    assert "no longer sent to a…@example.org" in game.enter()
    assert "no such mailbox" in game.sidecar.command("account", "show", "aldric").stdout
    assert "aldric" not in game.sidecar.log


def test_a_code_that_bounces_says_so_and_leaves_the_subscription(game, mail):
    mail.refusals["RCPT typo@example.org"] = "550 5.1.1 No"
    game.type("mail typo@example.org")
    told = wait_for(lambda: "No code could" in (said := game.type()) and said, "the bounce")
    assert "no such mailbox" in told and "are sent by mail to a…" in told


def test_one_refused_address_delays_nobody_else(game, mail):
    mail.refusals[ALDRIC] = "452 4.2.2 Mailbox full"
    game.play(falling(1), falling(2, "Brenna", 1))
    assert mail.take()[0].to == "brenna@example.org"
    output(game.sidecar, "mail", accountsOwed=1, accountsRefused=1)
    waiting = game.sidecar.command("account", "show").stdout
    assert "aldric" in waiting and "452 4.2.2" in waiting and "brenna" not in waiting
    assert "is delayed" in game.enter()


def test_a_server_that_refuses_everybody_is_spared_and_the_order_is_kept(start_with_mail, mail):
    game = GameWindow(start_with_mail(per_hour=1000))
    accounts = [f"user{n}" for n in range(40)]
    game.subscribe(mail, *accounts)
    mail.refusals["DATA"] = "450 4.7.1 Too much mail"
    began = time.monotonic()
    game.play(*(falling(n + 1, acct, n) for n, acct in enumerate(accounts)))
    wait_for(lambda: mail.refused >= 10, "some refusals")
    assert time.monotonic() - began > 3
    mail.refusals.clear()
    first, *rest = (one.to.split("@")[0] for one in mail.take(40))
    assert rest == [acct for acct in accounts if acct != first]


def test_a_code_that_never_went_says_so_and_does_not_count(start_with_mail, mail, tmp_path):
    clock = FakeClock(tmp_path)
    mail.stop()
    game = GameWindow(start_with_mail(env=clock.env))
    output(game.sidecar, "mail", up=False)
    for _ in range(4):
        wait_for(lambda: "delayed now" in game.type("mail aldric@example.org"), "a new code")
        clock.advance(minutes=31)
        wait_for(lambda: "could not send it in time" in game.type(), "the code to expire")
        clock.advance(minutes=6)


def test_a_missing_login_shows_too(start, mail):
    sidecar = start(settings=mail.settings(user="", password="", **{"from": SENDER}), env=mail.env)
    assert "give it a login" in output(sidecar, "mail", up=False)["cure"]


def test_a_wrong_login_shows_before_any_warning_needs_it(start_with_mail, mail):
    sidecar = start_with_mail(password="wrong")
    assert "refused our login" in output(sidecar, "mail", up=False, backlog=0)["trouble"]
    sidecar.stop()
    examined = sidecar.command("doctor", *as_flags(mail.settings(password="wrong")))
    assert "FAIL  mail" in examined.stdout
    output(start_with_mail(), "mail", up=True)
    assert mail.mails == []


def test_a_kill_repeats_at_most_the_mail_in_flight(start_with_mail, mail):
    game = GameWindow(start_with_mail(per_hour=1000))
    accounts = [f"user{n}" for n in range(60)]
    game.subscribe(mail, *accounts)
    game.play(*(falling(n, acct) for n, acct in enumerate(accounts, 1)))
    sidecar = game.sidecar
    for count in 10, 30:
        wait_for(lambda count=count: len(mail.mails) >= count, "some mails")
        sidecar.kill()
        sidecar = start_with_mail(per_hour=1000)
    wait_for(lambda: len({one.to for one in mail.mails}) == 60, "every mail")
    output(sidecar, "mail", backlog=0)
    assert len(mail.mails) <= 62
    assert len({one.message["Message-ID"] for one in mail.mails}) == 60


def test_a_hung_server_delays_no_ack_webhook_or_stop(start_with_mail, mail, receiver):
    game = GameWindow(start_with_mail(settings=receiver.listen().settings()))
    game.subscribe(mail)
    output(game.sidecar, "mail", posted=1)
    mail.hangs = True
    game.play(falling(1))
    mail.take()
    began = time.monotonic()
    game.play(falling(2, "Brenna"), beat(1))
    assert len(receiver.await_accepted(2)) == 2 and time.monotonic() - began < 5
    assert "slow" in output(game.sidecar, "mail", up=False)["trouble"]
    assert game.sidecar.stop() == 0


def test_a_stop_waits_a_moment_for_the_mail_in_flight(game, start_with_mail, mail):
    mail.hangs = True
    game.play(falling(1))
    mail.take()
    game.sidecar.process.send_signal(signal.SIGTERM)
    wait_for(lambda: "stopping" in game.sidecar.log, "the stop")
    mail.hangs = False
    assert game.sidecar.process.wait(10) == 0
    assert "toldAt" in subscription(start_with_mail())


def test_the_page_shows_the_trouble_and_one_accounts_subscription(game, mail, page):
    game.play(falling(1))
    mail.take()
    mail.refusals["MAIL"] = "553 5.7.1 Not your address"
    game.play(falling(2, "Brenna"))
    page.goto(f"http://{game.sidecar.address('http')}/#token={game.sidecar.token()}")
    page.get_by_text("Mail is failing").wait_for()
    page.get_by_text("an address of that login as mail.from").wait_for()
    page.fill("#sought", "aldric")
    page.press("#sought", "Enter")
    page.locator("#found").get_by_text("warnings go by mail to a…@example.org").wait_for()
    assert "britannia: Your house is in danger" in page.inner_text("#found")
