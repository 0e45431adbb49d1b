"""The status page, in Chromium."""

import re
import time

import pytest
from playwright.sync_api import expect

from harness.browser import open_page, search
from harness.frames import HOUR, beat, house, instant, login, padded, sweep, vendor, vendor_due
from harness.safes import with_safes

MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=20_000)


def log_in(page, token):
    page.get_by_label("Read token").fill(token)
    page.get_by_role("button", name="Open").click()


@pytest.fixture
def origin(sidecar):
    return f"http://{sidecar.address('http')}/"


def test_asks_for_the_token(page, sidecar, origin):
    page.goto(origin)
    expect(page.locator("#board")).to_be_hidden()
    expect(page.get_by_label("Read token")).to_be_focused()
    log_in(page, "wrong")
    expect(page.get_by_role("alert")).to_have_text("That is not this sidecar's token.")
    expect(page.locator("#board")).to_be_hidden()

    log_in(page, sidecar.token())
    expect(page.get_by_role("status")).to_have_text("No shard is connected")
    page.reload()
    page.get_by_role("button", name="Forget token").click()
    expect(page.get_by_label("Read token")).to_be_visible()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_shows_every_section_and_players_text_as_text(page, sidecar, origin):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    for trouble in ("console", "pageerror", "dialog"):
        page.on(trouble, lambda complaint: complaints.append(str(complaint)))
    page.goto(origin)
    log_in(page, sidecar.token())
    expect(page.locator("#events")).to_contain_text("as they come")

    now = int(time.time() * 1000)
    marked_up = vendor_due(now + HOUR, 1, t=now, name=MARKUP, shopName=MARKUP)
    wide = vendor_due(now + HOUR, 2, t=now, shopName="W" * 64)
    sidecar.deliver(
        *sweep("vendors", marked_up, wide, t=now),
        house(3, t=now, stage="Fairly"),
        house(4, t=now, stage=7),
    )
    rejected = "Shard britannia has had house.decay frames rejected"
    expect(page.get_by_role("status")).to_have_text(rejected)
    expect(page.locator("#health")).to_contain_text("Shard britanniaConnected")
    expect(page.locator("#things [data-key=houses]")).to_contain_text("Fairly1")
    expect(page.locator("#things [data-key=vendors]")).to_contain_text("under a day2")
    expect(page.locator("#events")).to_contain_text(MARKUP)
    expect(page.locator("#alerts")).to_contain_text(MARKUP)
    expect(page.locator("#rejections")).to_contain_text("/stage")
    heights = {point.split(",")[1] for point in page.get_attribute("#plot-area", "points").split()}
    assert len(heights) > 1

    for width in (1280, 820, 375):
        page.set_viewport_size({"width": width, "height": 700})
        boxes = page.locator("html, ul")
        assert boxes.evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")
    assert page.locator("img").count() == 0
    assert complaints == []
    assert [url for url in requests if not url.startswith(origin) or sidecar.token() in url] == []


def test_a_token_that_is_far_too_long_leaves_the_form(page, sidecar, origin):
    page.goto(origin)
    log_in(page, "x" * 20_000)
    expect(page.get_by_role("alert")).to_contain_text("That cannot be a token.")
    log_in(page, sidecar.token())
    expect(page.get_by_role("status")).to_have_text("No shard is connected")


def test_takes_the_token_out_of_the_address(page, sidecar, origin):
    open_page(page, sidecar)
    assert page.url == origin


def test_a_link_with_the_token_opens_a_tab_that_shows_the_form(page, sidecar, origin):
    page.goto(origin)
    expect(page.get_by_label("Read token")).to_be_visible()
    open_page(page, sidecar)
    assert page.url == origin


def test_the_script_at_its_old_address_still_runs(page, sidecar, origin):
    def with_old_address(route):
        reply = route.fetch()
        route.fulfill(response=reply, body=reply.text().replace("assets/page.", "page."))

    page.route(origin, with_old_address)
    page.goto(origin)
    expect(page.get_by_label("Read token")).to_be_visible()
    assert sidecar.get("/page.css").status == 200


def test_puts_the_house_that_falls_next_first_and_reaches_every_alert(browser, sidecar):
    now = int(time.time() * 1000)
    undated = [house(serial, t=now, stage="Greatly") for serial in range(1, 25)]
    falls_at = now + 6 * 60_000
    schedule = {"dynamicDecay": True, "nextStage": instant(falls_at)}
    keep = house(99, t=now, stage="IDOC", name="The Keep", schedule=schedule)
    sidecar.deliver(*undated, keep)
    page = browser.new_page(timezone_id="Asia/Tokyo")
    open_page(page, sidecar)
    rows = page.locator("#alerts li")
    in_tokyo = instant(falls_at + 9 * HOUR)[11:16]
    expect(rows.first).to_contain_text(re.compile(rf"IDOC due in 6 min, .* {in_tokyo} GMT\+9"))
    expect(rows.first).to_contain_text('Your house "The Keep" is in danger of collapsing.')
    expect(rows.first).to_contain_text("britannia · 0x00000063")
    seen = rows.all_inner_texts()
    for number in (2, 3):
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#alert-page")).to_have_text(f"Page {number}")
        seen += rows.all_inner_texts()
    assert len({re.search(r"0x\w{8}", row)[0] for row in seen}) == 25
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    page.get_by_label("Filter alerts by name").fill("keep")
    expect(rows).to_contain_text(["The Keep"])
    expect(rows).to_have_count(1)
    page.close()


def test_answers_when_a_vendor_goes(page, sidecar):
    now = int(time.time() * 1000)
    shop = vendor_due(now + 5 * HOUR, 0x1A2B3, t=now, shopName="Fine Ingots", ownerName="Sir Åke")
    sidecar.deliver(
        *sweep("vendors", shop, vendor(7, t=now, ownerAcct="Mira", shopName="Reagents"), t=now),
        house(t=now, ownerAcct="Aldric", name="The Keep"),
        login(t=now, ip="203.0.113.7", via="game"),
        {"kind": "server.shutdown", "t": now},
    )
    open_page(page, sidecar)
    found = page.locator("#found")

    for text in ("sir åke", "ingots", "0x1a2b3"):
        search(page, text)
        expect(found).to_contain_text("Fine Ingots dismissed in 5 h")
        expect(found).not_to_contain_text("Reagents")
    page.get_by_role("button", name="Account aldric").click()
    expect(found).to_contain_text("at the game server 203.0.113.7")
    expect(found.locator("h3")).to_have_text(
        ["Notice of aldric", "Recent logins of aldric", "Houses", "Vendors"]
    )
    search(page, MARKUP)
    expect(found).to_contain_text(f"Nothing matches {MARKUP}.")


def test_a_date_that_has_passed_is_not_told_as_what_happened(page, sidecar):
    now = int(time.time() * 1000)
    late = vendor_due(now - 2 * HOUR, t=now - 3 * HOUR, shopName="Fine Ingots")
    sidecar.deliver(*sweep("vendors", late, t=now))
    open_page(page, sidecar)
    search(page, "ingots")
    expect(page.locator("#found")).to_contain_text("Fine Ingots dismissal was due 2 h ago")


def test_shows_boats_and_a_shards_own_things(page, start, write):
    sidecar, now = start(*with_safes(write)), int(time.time() * 1000)
    open_page(page, sidecar)
    boat = {"kind": "boat.decay", "t": now, "ownerAcct": "Aldric", "map": "Trammel"}
    safe = {"kind": "safe.listing", "t": now, "holder": "Aldric", "box": "B7", "state": "Worn"}
    sidecar.deliver(
        boat | {"serial": "0x1", "name": "Gull", "sinksAt": instant(now + 5 * HOUR)},
        boat | {"serial": "0x2", "name": "Tern", "sinksAt": instant(now + 240 * HOUR)},
        safe | {"name": MARKUP, "map": {"toString": 1}, "lock": {"pins": 5}},
        {"kind": "server.shutdown", "t": now},
    )
    for count in "boats: 2", "safes: 1":
        expect(page.locator("#health")).to_contain_text(count)
    expect(page.locator("#things [data-key=boats]")).to_contain_text(
        "time leftoverdue0under a day1"
    )
    expect(page.locator("#things [data-key=safes]")).to_have_text(
        "Safes by stageSound0Worn1Broken0"
    )
    for part in "#alerts", "#events":
        expect(page.locator(part)).to_contain_text('Your boat "Gull" on Trammel is decaying')
        expect(page.locator(part)).to_contain_text(f"{MARKUP} is Worn.")

    search(page, "aldric")
    found = page.locator("#found")
    expect(found.locator("h3")).to_have_text(["Notice of aldric", "Boats", "Safes"])
    notice, _, safes = found.locator("ul").all()
    expect(found).to_contain_text("Tern sinksAt: in 10 days")
    expect(safes).to_have_text(
        f"{MARKUP} holder: Aldric state: Worn lock.pins: 5 britannia · B7 · account aldric"
    )
    expect(notice).to_contain_text(f"{MARKUP} is Worn.")
    assert page.locator("img").count() == 0


def test_names_the_house_of_an_alert_that_has_no_text(page, sidecar):
    def as_released(route):
        alerts = route.fetch().json()
        del alerts["items"][0]["data"]["text"]
        route.fulfill(json=alerts)

    sidecar.deliver(house(stage="IDOC", name="The Keep", map="Felucca", x=0, y=7))
    page.route("**/v1/alerts?*", as_released)
    open_page(page, sidecar)
    expect(page.locator("#alerts")).to_contain_text("The Keep Felucca 0, 7")
    page.unroute_all(behavior="wait")


def test_groups_rejections_and_keeps_what_is_selected(page, sidecar):
    sidecar.deliver(house(1, stage=7), shard="quiet")
    sidecar.deliver(*[vendor(serial, x="east") for serial in range(1, 41)])
    open_page(page, sidecar)
    rows = page.locator("#rejections li")
    expect(rows).to_contain_text(["40 times", '"stage":7'])
    rows.last.locator("code").select_text()
    sidecar.deliver(vendor(41, x="east"))
    expect(rows.first).to_contain_text("41 times")
    assert '"stage":7' in page.evaluate("getSelection().toString()")


def test_tells_a_frame_that_was_too_large_from_one_that_never_came(page, sidecar):
    open_page(page, sidecar)
    link = sidecar.tcp()
    link.hello()
    link.deliver(padded(600_000, seq=1), beat(1, seq=2))
    unread = "Shard britannia has had unreadable frames rejected"
    expect(page.get_by_role("status")).to_have_text(unread)
    link.deliver(beat(1, seq=10))
    expect(page.get_by_role("status")).to_have_text(f"{unread} · 7 frames never came")


def test_says_while_a_shard_cannot_read_its_words(page, sidecar):
    open_page(page, sidecar)
    problem = f"Cliloc.enu is not in {MARKUP}"
    sidecar.deliver(beat(1, wordsProblem=problem))
    expect(page.locator("#health")).to_contain_text(f"Market: {problem}")
    sidecar.deliver(beat(2))
    expect(page.locator("#health")).not_to_contain_text("Market:")


def test_odd_values_stay_in_their_rows(page, sidecar):
    open_page(page, sidecar)
    sidecar.deliver(
        {"kind": "guild.made", "name": {"toString": 1}},
        {"kind": "guild.made", "name": "\u2069\u202eZ" + "\u0301" * 500},
        {"kind": "guild.last"},
    )
    events = page.locator("#events")
    expect(events).to_contain_text("guild.last")
    expect(events).to_contain_text('{"toString":1}')
    assert "guild.made Z\u0301\u0301\u0301 " in events.text_content()
