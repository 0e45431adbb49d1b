"""Warnings by mail, through a real server, as their reader and an independent parser see them."""

import random
import re
from collections import defaultdict
from datetime import datetime, timezone
from itertools import groupby

import pytest

from harness import shardwire, wait_for
from harness.accounts import MINUTE, falling, tick
from harness.clock import FakeClock
from harness.frames import HOUR, T, house, sweep, vendor_due
from harness.game_window import GameWindow, as_flags, output, subscription
from harness.mail_server import PASSWORD, SENDER, MailServer, make_certificate
from harness.weekend import PLAYERS, break_in, idoc, now, weekend


def day(milliseconds):
    moment = datetime.fromtimestamp(milliseconds / 1000, timezone.utc)
    return f"{moment:%A}, {moment.day} {moment:%B %Y, %H:%M} UTC"


def send_sample(server, env=None, **more):
    flags = as_flags(server.settings(**more))
    return shardwire("notify", "test", "mail", "op@example.org", *flags, env=env or server.env)


def await_all_told(sidecar):
    for notice in sidecar.get("/v1/notices").json()["items"]:
        acct, news_at = notice["subject"], notice["data"].get("newsAt", "")
        wait_for(
            lambda acct=acct, news_at=news_at: (
                subscription(sidecar, acct).get("newsAt", "") >= news_at
            ),
            f"the mail to {acct}",
        )


def test_the_weekend_as_it_happens(start_with_mail, mail, tmp_path):
    clock, friday = FakeClock(tmp_path), now() // MINUTE * MINUTE
    game = GameWindow(start_with_mail(env=clock.env, settings={"notices.gather": "10m"}))
    game.subscribe(mail, *PLAYERS[:7])
    frames = [one for one in weekend(friday) if one.get("acct") != "Hale"]
    inboxes = defaultdict(list)
    for quarter, some in groupby(frames, lambda frame: (frame["t"] - friday) // (15 * MINUTE)):
        game.play(*some)
        await_all_told(game.sidecar)
        for one in mail.take(len(mail.mails)):
            inboxes[one.to.split("@")[0]].append((quarter / 4, one))
            print(quarter / 4, one.to, one.subject, one.text, sep="\n")
        clock.advance(minutes=15)

    # Each level is news 10 minutes on, at the next heartbeat. A login alert is news at once.
    hours = {acct: [hour for hour, _ in mails] for acct, mails in inboxes.items()}
    assert hours == {
        "aldric": [18.25, 66.25],
        "brenna": [0.25],
        "cedric": [21],
        "dara": [0.25, 12.25, 30.25],
        "edda": [8.25, 56.25],
        "finn": [0.25, 36.25],
        "gwen": [2.25],
    }
    first = inboxes["aldric"][0][1]
    subject = "britannia: Your vendor is running out of gold, and will be dismissed (and 14 more)"
    assert first.subject == subject
    assert re.findall(r'"Shop (\d+)" in Yew on Felucca', first.text) == [
        str(n) for n in range(1, 16)
    ]
    assert (
        first.text.count(f"Act before {day(friday + 90 * HOUR)}. Time left: 2 days and 23 hours.")
        == 15
    )
    assert "Give it more gold" in first.text
    assert all(
        part in inboxes["cedric"][0][1].text for part in ("203.0.113.7", "change your password")
    )
    lost = inboxes["dara"][2][1].text
    assert "was dismissed" in lost and "moving crate" in lost and "Act before" not in lost


def test_the_weekend_with_the_server_down_gives_one_true_mail_each(start_with_mail, mail):
    game, friday = GameWindow(start_with_mail()), now() - 72 * HOUR
    game.subscribe(mail, *PLAYERS)
    mail.stop()
    game.play(*weekend(friday))
    game.sidecar.stop()
    mail.start()
    sidecar = start_with_mail()
    mails = mail.take(5)
    # A break-in, then by date, and last what has happened.
    assert [one.to.split("@")[0] for one in mails] == ["cedric", "brenna", "aldric", "edda", "dara"]
    assert (
        day(friday + 104 * HOUR) in mails[3].text and day(friday + 80 * HOUR) not in mails[3].text
    )
    output(sidecar, "mail", backlog=0)
    assert mail.mails == []


def test_a_mail_is_well_formed_and_a_players_text_stays_text(start_with_mail, mail, write):
    overlay = write(
        "overlay.toml",
        "inherit = true\n[things.houses.alerts.house-decay]\n"
        f'say = "Ваш дом {{name}} {12 * "скоро рухнет "}. See https://shard.example/help"\n',
    )
    sender = f'"Die Höhle, {40 * "ü"}" <{SENDER}>'
    game = GameWindow(start_with_mail(settings={"overlay": overlay, "mail.from": sender}))
    name = (
        "\r\nBcc: x@evil.example\r\n.\r\nhttp://evil.example/a www.evil。example =?x?= " + 60 * "é"
    )
    game.subscribe(mail, "Aldric")
    game.play(falling(1, name=name, region="Yew"))
    (one,) = mail.take()
    message = one.message
    assert message.defects == [] and all(message[header].defects == () for header in message)
    assert one.raw.isascii() and max(map(len, one.raw.split(b"\r\n"))) <= 78
    assert b"\n" not in one.raw.replace(b"\r\n", b"")
    assert one.sender == SENDER == message["From"].addresses[0].addr_spec
    assert message["From"].addresses[0].display_name.replace(" ü", "ü") == f"Die Höhle,{40 * 'ü'}"
    assert [address.addr_spec for address in message["To"].addresses] == ["aldric@example.org"]
    assert one.subject.startswith("britannia: Ваш дом скоро рухнет скоро рухнет")
    assert abs(message["Date"].datetime.timestamp() * 1000 - now()) < MINUTE
    assert re.fullmatch(r"<\S+@example\.com>", message["Message-ID"])
    assert message["List-Unsubscribe"] == f"<mailto:{SENDER}?subject=unsubscribe>"
    assert "evil" not in "".join(map(str, message.values())) and "Bcc" not in message
    assert re.findall(r"\w+://\S+|\w+[.。@]\w+\S*", one.text) == ["https://shard.example/help"]
    assert one.text.endswith("type [notify off in the game, or reply to this mail.\n")


def test_under_two_hours_a_mail_counts_minutes_and_prints_no_past_date(start_with_mail, mail):
    game, t = GameWindow(start_with_mail()), now()
    game.subscribe(mail, "Aldric", "Brenna")
    game.play(
        idoc(1, "Brenna", t - HOUR, t - MINUTE), idoc(2, "Aldric", t, t + 100 * MINUTE + 50_000)
    )
    passed, near = mail.take(2)
    assert "Time left: 100 minutes." in near.text
    assert "at any moment" in passed.text and "UTC" not in passed.text


def test_news_in_doubt_waits_for_the_shard_while_other_news_goes(start_with_mail, mail):
    game = GameWindow(start_with_mail())
    game.subscribe(mail)
    mail.stop()
    game.play(falling(1, name="Stays"), falling(2, name="Rolled back"))
    game.link.finish()
    game = GameWindow(game.sidecar, boot="boot2")
    game.play(*break_in("Aldric", T + MINUTE))
    (first,) = mail.start().take()
    assert "password" in first.text and "house" not in first.text
    game.play(
        falling(1, minute=2, name="Stays"), house(2, ownerAcct="Aldric", t=T + 2 * MINUTE), tick(4)
    )
    (second,) = mail.take()
    assert "Stays" in second.text and "Rolled back" not in second.text
    output(game.sidecar, "mail", backlog=0)


def test_the_most_urgent_go_first_within_the_quota_across_a_kill(start_with_mail, mail, tmp_path):
    clock, t = FakeClock(tmp_path), now()
    accounts = [f"user{n}" for n in range(30)]
    game = GameWindow(start_with_mail())
    game.subscribe(mail, *accounts)
    game.sidecar.stop()
    clock.advance(minutes=61)
    game = GameWindow(start_with_mail(env=clock.env, per_hour=12))
    dues = [
        vendor_due(t + (30 + n) * HOUR, n + 1, t=t, ownerAcct=a) for n, a in enumerate(accounts)
    ]
    random.Random(1).shuffle(dues)
    game.play(*sweep("vendors", *dues, t=t))
    got = mail.take(12)
    status = output(game.sidecar, "mail", up=False, backlog=18)
    assert "quota of 12" in status["trouble"] and "mail.per_hour" in status["cure"]
    game.sidecar.kill()
    game = GameWindow(start_with_mail(env=clock.env, per_hour=12))
    output(game.sidecar, "mail", up=False, backlog=18)
    clock.advance(minutes=61)
    got += mail.take(12)
    game.ask_all(*({"acct": f"new{n}", "words": ["mail", f"new{n}@example.org"]} for n in range(9)))
    clock.advance(minutes=61)
    assert [one.to for one in got + mail.take(6)] == [f"{acct}@example.org" for acct in accounts]
    output(game.sidecar, "mail", up=True, backlog=0)  # The codes have expired.


def test_codes_use_at_most_half_of_the_quota(start_with_mail, mail):
    game = GameWindow(start_with_mail(per_hour=8))
    game.subscribe(mail)
    game.ask_all(*({"acct": f"new{n}", "words": ["mail", f"new{n}@example.org"]} for n in range(9)))
    mail.take(3)
    assert "codes" in output(game.sidecar, "mail", up=False, backlog=6)["trouble"]
    assert "waiting to go" in game.type(acct="new8")
    game.play(falling(1))
    assert mail.take()[0].to == "aldric@example.org"


@pytest.mark.parametrize("tls", ["implicit", "starttls"])
@pytest.mark.parametrize(
    ("issued_for", "trusted", "works"),
    [("IP:127.0.0.1", True, True), ("IP:127.0.0.1", False, False), ("DNS:a.test", True, False)],
)
def test_tls_is_verified(tmp_path, tls, issued_for, trusted, works):
    server = MailServer(make_certificate(tmp_path / "both.pem", issued_for), tls).start()
    try:
        result = send_sample(server, None if trusted else {"SSL_CERT_FILE": ""})
    finally:
        server.stop()
    assert (result.returncode, len(server.mails), server.logins) == (not works, works, works)
    assert ("mail works" if works else "certificate") in result.stdout


def test_beyond_loopback_starttls_is_demanded(certificate):
    server = MailServer(certificate, "none").start()
    try:
        assert send_sample(server).returncode == 0
        # It leads to this machine, but is not written so.
        result = send_sample(server, url=f"smtp://[::ffff:127.0.0.1]:{server.port}")
    finally:
        server.stop()
    assert "does not offer STARTTLS" in result.stdout and server.logins == 1


def test_a_test_mail_explains_its_failure(mail):
    wrong = send_sample(mail, password="wrong")
    assert (
        wrong.returncode == 1
        and "refused our login" in wrong.stdout
        and "app password" in wrong.stdout
    )
    assert (
        "port 465 needs smtps://" in send_sample(mail, url=f"smtps://127.0.0.1:{mail.port}").stdout
    )
    mail.refusals["RCPT op@example.org"] = "554 5.7.1 Relay \x1b[1mdenied"
    refused = send_sample(mail).stdout
    assert "Relay" in refused and "\x1b" not in refused and PASSWORD not in refused


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("url", "mail.example.org"),
        ("url", "smtp://me:secret@127.0.0.1"),
        ("from", "nobody"),
        ("from", "A\r\nBcc: b <a@example.org>"),
        ("password", ""),
        ("password", "${env:MISSING}"),
        ("per_hour", "0"),
    ],
)
def test_a_bad_setting_is_named(mail, key, value):
    result = send_sample(mail, **{key: value})
    assert (result.returncode, f"mail.{key}" in result.stderr) == (2, True)
    assert "secret" not in result.stderr
