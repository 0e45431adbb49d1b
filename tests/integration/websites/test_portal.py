"""The Flask portal, as a player uses it."""

import re
import socket
import subprocess
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from harness import wait_for
from harness.frames import HOUR, beat, house, instant, sweep, vendor_due
from harness.mail_server import PASSWORD, SENDER, MailServer
from harness.weekend import ODD_NAME, PLAYERS, break_in, idoc, now, weekend
from websites.sites import (
    FIRST,
    SECOND,
    SECRET,
    address_in,
    check_receiver,
    check_weekend_mails,
    day,
    fetch,
    give_code,
    item,
    notice,
    post_event,
    published,
)


def test_a_player_links_confirms_and_unsubscribes_in_a_browser(sidecar, portal, inbox, page):
    t = now() - HOUR
    shop = vendor_due(t + 20 * HOUR, t=t, shopName="Ingots", map="Trammel")
    homes = [idoc(1, "Aldric", t, t + 9 * HOUR, name=ODD_NAME), house(2, t=t, ownerAcct="Brenna")]
    sidecar.deliver(*homes, *sweep("vendors", shop, t=t), beat(1, t=now()))
    portal.serve(sidecar)
    code = give_code(sidecar, "Aldric", now())

    # None of these spends the code.
    assert fetch(f"{portal.url}/link", {"code": code, "email": "x@example.org"})[0] == 400
    for address in "a@example.org\r\nBcc: x@example.org", "a@example.org,b@example.org", "":
        assert portal.submit(code, address)[0] == 400
    assert portal.submit("WRONG", "x@example.org")[0] == 404

    page.goto(portal.url)
    page.get_by_label("Code").fill(f"{code[:4]}-{code[4:]}".lower())
    page.get_by_label("Mail address").fill("aldric@example.org")
    page.get_by_role("button").click()
    page.get_by_text("Ingots", exact=True).wait_for()
    assert page.locator(".thing b").all_inner_texts() == [
        " ".join(ODD_NAME.split()),
        "Ingots",
    ]
    assert portal.submit(code, "x@example.org")[0] == 404

    (confirmation,) = inbox.take("aldric")
    page.goto(address_in(confirmation, "confirm"))
    assert post_event(portal.hook, sidecar.events(topic="notices")[-1]) == 204
    inbox.take()
    page.get_by_role("button", name="Confirm").click()
    (mail,) = inbox.take("aldric")
    assert mail["Subject"] == f"[britannia] Act before {day(t + 9 * HOUR)}"

    unsubscribe = address_in(mail, "unsubscribe")
    assert dict(mail.raw_items())["List-Unsubscribe"] == f"<{unsubscribe}>"
    assert (fetch(unsubscribe)[0], portal.linked()) == (200, ["aldric"])
    assert fetch(unsubscribe, {"List-Unsubscribe": "One-Click"})[0] == 200
    page.goto(portal.url)
    assert (page.get_by_label("Code").count(), portal.linked()) == (1, [])


def test_the_portal_sends_five_mails_after_a_weekend_away_from_kafka(
    start_with_kafka, broker, prefix, portal, inbox, spawn
):
    sidecar = start_with_kafka(settings={"kafka.delivery": "exactly-once"})
    friday = now() - 72 * HOUR
    portal.serve(sidecar)
    for player in PLAYERS:
        portal.link(player, friday)
    sidecar.deliver(*weekend(friday))
    published(sidecar, broker, prefix)

    def catch_up():
        return subprocess.call([*portal.follow(broker, prefix), "--once"], env=portal.env)

    inbox.answer = "451 Try later"
    assert catch_up() == 1
    inbox.answer = "250 OK"
    assert catch_up() == 0
    check_weekend_mails(inbox, friday)
    assert portal.linked() == PLAYERS[:-1]

    # A restart reads everything again, Hale's removal too.
    (removal,) = (event for event in sidecar.events() if event["type"] == "account.removed")
    wait_for(lambda: instant(now()) > removal["time"], "the time of the removal to pass")
    portal.link("hale", now(), "stranger")
    inbox.take("stranger")
    spawn(*portal.follow(broker, prefix), env=portal.env)
    sidecar.deliver(*break_in("Finn", now()))
    inbox.take("finn")
    assert portal.linked() == PLAYERS
    sidecar.deliver(beat(1, t=now()))
    assert sidecar.command("account", "erase", "Dara", "--yes").returncode == 0
    wait_for(lambda: "dara" not in portal.linked(), "the erased account to be unlinked")
    inbox.take()


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
def test_the_portal_logs_in_only_to_a_mail_server_that_it_trusts(sidecar, portal, certificate, tls):
    server = MailServer(certificate, tls)
    if tls == "implicit":
        server.port = 465
        try:
            socket.create_server(("127.0.0.1", 465)).close()
        except OSError:
            pytest.skip("port 465 is taken, or needs root")
    portal.env |= {
        "PORTAL_SMTP": f"127.0.0.1:{server.port}",
        "PORTAL_SMTP_USER": SENDER,
        "PORTAL_SMTP_PASSWORD": PASSWORD,
    }
    server.start()
    try:
        website = portal.serve(sidecar)
        assert portal.submit(give_code(sidecar, "aldric", now()), "aldric@example.org")[0] == 503
        website.kill()
        website.wait()
        portal.env |= server.env
        portal.serve(sidecar)
        assert portal.submit(give_code(sidecar, "aldric", now()), "aldric@example.org")[0] == 200
        assert server.take()[0].to == "aldric@example.org"
    finally:
        server.stop()


def test_the_portal_keeps_the_confirmed_address_until_another_is_confirmed(sidecar, portal, inbox):
    portal.serve(sidecar)
    portal.link("aldric", now())
    ((_, first),) = portal.take(notice("aldric", item("Oak", now())))
    page = portal.submit(give_code(sidecar, "aldric", now()), "aldrik@example.org")[1]
    assert "Warnings go to aldric@" in page and "sent a mail to aldrik@" in page
    (mistyped,) = inbox.take("aldrik")
    assert [to for to, _ in portal.take(notice("aldric", item("Elm", now() + 1)))] == ["aldric"]

    assert portal.submit(give_code(sidecar, "aldric", now()), "aldric@example.org")[0] == 200
    assert fetch(address_in(mistyped, "confirm"), {})[0] == 404
    portal.link("aldric", now(), "moved")
    old = re.search(r"http\S+/unsubscribe/\S+", first)[0]
    for link in old, old[:-5]:
        status, text = fetch(link, {})
        assert status == 404 and "nothing changed" in text and 'href="/">Go to' in text
    assert [to for to, _ in portal.take(notice("aldric", item("Ash", now() + 2)))] == ["moved"]


def test_the_portal_confirms_only_with_the_warning_that_stands(sidecar, portal, inbox):
    t = now() - HOUR
    sidecar.deliver(idoc(1, "Aldric", t, t + 9 * HOUR, name="Oak"), beat(1, t=now()))
    portal.serve(sidecar)
    portal.submit(give_code(sidecar, "aldric", now()), "aldric@example.org")
    confirm = address_in(inbox.take("aldric")[0], "confirm")
    for inbox.answer in "451 Try later", "550 5.7.1 Spam":
        status, text = fetch(confirm, {})
        assert status == 503 and "<button>Try again" in text
    inbox.answer = "250 OK"
    assert [fetch(confirm, {})[0] for _ in range(2)] == [200, 200]
    assert "Oak" in inbox.take("aldric")[0].get_content()


def test_the_portal_takes_a_form_that_is_sent_twice_and_signs_out_for_good(sidecar, portal, inbox):
    portal.serve(sidecar)
    jars = CookieJar(), CookieJar()
    first, second = (build_opener(HTTPCookieProcessor(jar)) for jar in jars)
    csrf = re.search(r'name="csrf" value="(.+?)"', fetch(portal.url, visitor=first)[1])[1]
    jars[1].set_cookie(*jars[0])
    form = {
        "csrf": csrf,
        "code": give_code(sidecar, "aldric", now()),
        "email": "aldric@example.org",
    }
    pages = [fetch(f"{portal.url}/link", form, visitor)[1] for visitor in (first, second, first)]
    assert all("This is the account" in page for page in pages)
    inbox.take("aldric")
    assert portal.submit(form["code"], "stranger@example.org")[0] == 404

    csrf = re.search(r'name="csrf" value="(.+?)"', pages[0])[1]
    jars[1].set_cookie(*jars[0])
    assert "Link my account" in fetch(f"{portal.url}/sign-out", {"csrf": csrf}, first)[1]
    assert "Link my account" in fetch(portal.url, visitor=second)[1]
    assert fetch(f"{portal.url}/link", form, second)[0] == 404


def test_the_portal_confirms_anew_after_a_mail_to_another_address_failed(sidecar, portal, inbox):
    portal.serve(sidecar)
    visitor = build_opener(HTTPCookieProcessor(CookieJar()))
    csrf = re.search(r'name="csrf" value="(.+?)"', fetch(portal.url, visitor=visitor)[1])[1]
    form = {"csrf": csrf, "code": give_code(sidecar, "aldric", now())}

    def submit(name):
        return fetch(f"{portal.url}/link", form | {"email": f"{name}@example.org"}, visitor)[0]

    assert submit("aldric") == 200
    inbox.take("aldric")
    inbox.answer = "554 5.7.1 Sender not verified"
    assert submit("other") == 503
    inbox.answer = "250 OK"
    assert submit("aldric") == 200
    assert fetch(address_in(inbox.take("aldric")[0], "confirm"), {})[0] == 200


@pytest.mark.parametrize(
    ("answer", "status"), [("550 5.7.1 Spam", 204), ("550 5.4.5 Quota", 503), ("451 Later", 503)]
)
def test_the_portal_gives_up_only_a_mail_that_is_refused_for_good(
    sidecar, portal, inbox, answer, status
):
    portal.serve(sidecar)
    portal.add_link("aldric", now())
    inbox.answer = answer
    oak = item("Oak", now())
    assert post_event(portal.hook, notice("aldric", oak)) == status
    inbox.answer = "250 OK"
    ((_, text),) = portal.take(notice("aldric", oak))
    assert "Oak" in text


def test_the_portal_does_not_blame_the_address_while_the_sidecar_is_down(sidecar, portal):
    portal.serve(sidecar)
    sidecar.stop()
    status, text = portal.submit("ABCDEFGH", "aldric@example.org")
    assert status == 503 and "does not work right now" in text


def test_the_portal_shows_the_notice_first_and_things_by_date_on_a_phone(sidecar, portal, page):
    t = now()
    absent = {"stage": "Ageless", "decayType": "AutoRefresh", "condemnAt": instant(t + 20 * HOUR)}
    soon = vendor_due(t + HOUR + 30_000, 2, t=t, shopName="Ore", name="Joan")
    boat = {"kind": "boat.decay", "t": t, "serial": "0x9", "ownerAcct": "Aldric", "name": "Gull"}
    sidecar.deliver(
        home(5, "W" * 64, **absent, region="Britain", map="Trammel", x=1420, y=0),
        *sweep("vendors", vendor_due(t + 200 * HOUR, 1, t=t, shopName="Wood"), soon, t=t),
        boat | {"sinksAt": "0001-01-01T00:00:00"},
        boat | {"serial": "0xA", "name": "Tern", "sinksAt": "2099-03-01T12:30:00.1234567+02:00"},
        {"kind": "server.shutdown", "t": t},
    )
    portal.serve(sidecar)
    page.set_viewport_size({"width": 320, "height": 600})
    page.goto(portal.url)
    page.get_by_label("Code").fill(give_code(sidecar, "aldric", now()))
    page.get_by_label("Mail address").fill("aldric@example.org")
    page.get_by_role("button").click()
    page.get_by_text("Gull").wait_for()
    house_text, ore, wood, tern, gull = page.locator(".thing").all_inner_texts()
    assert f"It can be condemned from {day(t + 20 * HOUR)} (in 19 hours)" in house_text
    assert re.search(r"Ore \(Joan\).*\(in (59|60) minutes\)", ore, re.S) and "Wood" in wood
    assert "Britain, Trammel (1420, 0)" in house_text
    assert "It can sink from Sunday 1 March, 10:30 UTC" in tern and "sink" not in gull
    text = page.inner_text("main")
    assert text.index("Act before") < text.index("Houses")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_portal_mails_a_repeated_post_once(sidecar, portal, inbox):
    friday = now() - 72 * HOUR
    portal.serve(sidecar)
    for player in PLAYERS:
        portal.link(player, friday)
    check_receiver(portal.hook, sidecar, inbox, friday)
    assert portal.linked() == PLAYERS[:-1]


def test_the_portal_sends_five_mails_after_a_weekend_away_from_its_webhook(
    start, write, portal, inbox
):
    table = f'[webhooks.portal]\nurl = "{portal.hook}"\nsecret = "{SECRET}"\n'
    sidecar = start("--config", write("shardwire.toml", table))
    friday = now() - 72 * HOUR
    website = portal.serve(sidecar)
    for player in PLAYERS:
        portal.link(player, friday)
    website.kill()
    website.wait()
    sidecar.deliver(*weekend(friday))
    portal.serve(sidecar)
    wait_for(lambda: portal.linked() == PLAYERS[:-1], "Hale to be unlinked", 40)
    check_weekend_mails(inbox, friday)
    sidecar.deliver(*break_in("Finn", now()))
    inbox.take("finn")


def home(serial, name, acct="Aldric", **fields):
    return house(serial, t=now(), ownerAcct=acct, name=name, **fields)


@pytest.mark.parametrize("stamp", [FIRST, {}], ids=["with acctCreated", "without"])
def test_the_portal_shows_nobody_the_things_of_another_owner(sidecar, portal, stamp):
    """No webhook is set, so the portal never hears of the removal."""
    portal.serve(sidecar)
    first = portal.link("aldric", now(), **stamp)
    sidecar.deliver(home(1, "Oak", **stamp))
    assert "Oak" in fetch(portal.url, visitor=first)[1]

    later = SECOND if stamp else {"acctCreated": instant(now() + 1)}
    sidecar.deliver(home(2, "Elm", **later))
    text = fetch(portal.url, visitor=first)[1]
    assert "Elm" not in text and "Link my account" in text and portal.linked() == []

    second = portal.link("aldric", now(), "stranger", **later)
    text = fetch(portal.url, visitor=second)[1]
    assert "Elm" in text and not (stamp and "Oak" in text)


def test_the_next_owner_does_not_inherit_a_link_by_typing_its_address(sidecar, portal, inbox):
    portal.serve(sidecar)
    first = portal.link("aldric", now(), **FIRST)
    assert (
        portal.submit(give_code(sidecar, "aldric", now(), **FIRST), "aldric@example.org")[0] == 200
    )
    inbox.take()
    assert "Warnings go to" in fetch(portal.url, visitor=first)[1]

    code = give_code(sidecar, "aldric", now(), **SECOND)
    assert "Open it to turn on the warnings" in portal.submit(code, "aldric@example.org")[1]
    assert "Confirm" in inbox.take("aldric")[0]["Subject"]
    assert "Link my account" in fetch(portal.url, visitor=first)[1]
