"""The status page, in Chromium."""

import time

import pytest
from playwright.sync_api import expect

from harness.frames import HOUR, house, sweep, vendor_due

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
    expect(page.locator("#alert-count")).to_have_text("0")

    now = int(time.time() * 1000)
    marked_up = vendor_due(now + HOUR, 1, t=now, name=MARKUP, shopName=MARKUP)
    wide = vendor_due(now + HOUR, 2, t=now, shopName="W" * 64)
    sidecar.deliver(
        *sweep("vendors", marked_up, wide, t=now),
        house(3, t=now, stage="Fairly"),
        house(4, t=now, stage=7),
    )
    expect(page.get_by_role("status")).to_have_text("Ready")
    expect(page.locator("#health")).to_contain_text("Shard britanniaConnected")
    expect(page.locator("#houses")).to_contain_text("Fairly1")
    expect(page.locator("#vendors")).to_contain_text("under a day2")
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


def test_hides_no_loss_and_no_pressing_alert(page, sidecar, origin):
    page.goto(origin)
    log_in(page, sidecar.token())
    expect(page.locator("#alert-count")).to_have_text("0")
    now = int(time.time() * 1000)
    vendors = [vendor_due(now + 70 * HOUR, serial, t=now) for serial in range(1, 60)]
    vendors.append(vendor_due(now + HOUR, 60, t=now, shopName="Soonest"))
    link = sidecar.tcp()
    link.hello(t=now)
    frames = sweep("vendors", *vendors, t=now)
    link.deliver(*(frame | {"seq": seq} for seq, frame in enumerate(frames, 8)))
    expect(page.get_by_role("status")).to_have_text("Ready, but 7 frames never came")
    expect(page.locator("#alerts li").first).to_contain_text("Soonest")
    expect(page.locator("#alerts li").last).to_have_text("and 10 more")
    expect(page.locator("#events")).to_contain_text("sweep.end")


def test_says_when_the_sidecar_is_gone(page, sidecar, origin):
    page.goto(origin)
    log_in(page, sidecar.token())
    expect(page.locator("#board")).to_be_visible()
    assert sidecar.stop() == 0
    expect(page.get_by_role("status")).to_contain_text("what is shown is old")
