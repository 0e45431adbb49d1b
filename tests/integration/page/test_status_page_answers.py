"""The status page, asked an operator's questions."""

import re

from playwright.sync_api import expect

from harness.browser import open_page, search
from harness.frames import HOUR, beat, house, instant, sweep, vendor, vendor_due
from harness.game_window import GameWindow
from harness.receiver import Answer, await_webhook
from harness.weekend import break_in, idoc, now

expect.set_options(timeout=20_000)
MINUTE = 60_000


def row_of(page, acct, name):
    search(page, acct)
    return page.locator("#found ul").first.locator("li", has_text=name)


def test_says_of_each_item_whether_it_is_news_and_who_has_delivered_it(
    page, start_with_kafka, receiver
):
    sidecar, t = start_with_kafka(settings=receiver.listen().settings()), now() - 2 * HOUR
    receiver.answer = lambda _: Answer(500)
    open_page(page, sidecar)
    sidecar.deliver(idoc(1, "Aldric", t, t + 9 * HOUR, name="Oak"))
    expect(row_of(page, "aldric", "Oak")).to_contain_text("not news yet, so nobody mails it. News")

    later = t + 11 * MINUTE
    worn = house(2, t=later, ownerAcct="Aldric", stage="Greatly", name="Elm")
    sidecar.deliver(beat(1, t=later), worn, beat(1, t=t + HOUR))
    await_webhook(sidecar, accountsRefused=1)
    expect(page.get_by_role("status")).to_contain_text("Webhook site is failing")
    expect(page.locator(".tile[data-key=Kafka]")).to_contain_text("DeliveringNo backlog")
    oak = row_of(page, "aldric", "Oak")
    expect(oak).to_contain_text("Kafka has delivered it.")
    expect(oak).to_contain_text(re.compile("Webhook site has not delivered .*500"))
    elm = row_of(page, "aldric", "Elm")
    expect(elm).to_contain_text("The quiet hours after the last news hold it back until")
    expect(elm).not_to_contain_text("deliver")
    (waiting,) = sidecar.get("/v1/deliveries", acct="Aldric").json()["items"][0]["waiting"]
    assert waiting["until"] == instant(later + 12 * HOUR)

    receiver.answer = lambda _: Answer()
    await_webhook(sidecar, backlog=0)
    expect(row_of(page, "aldric", "Oak")).to_contain_text("Webhook site has delivered it.")
    link = sidecar.tcp()
    link.hello()
    link.deliver(beat(1, t=t + HOUR, seq=99))
    expect(row_of(page, "aldric", "Elm")).to_contain_text("because frames were lost")
    expect(page.get_by_role("status")).to_contain_text("The news of 1 alert on britannia is held")


def test_a_webhook_has_not_delivered_a_notice_from_before_it_took_notices(page, start, receiver):
    settings, t = receiver.listen().settings(), now() - HOUR
    sidecar = start(settings=settings | {"webhooks.site.types": "alert.raised"})
    sidecar.deliver(idoc(1, "Aldric", t, t + 9 * HOUR, name="Oak"), beat(1, t=now()))
    await_webhook(sidecar, backlog=0, posted=1)
    sidecar.stop()
    open_page(page, start(settings=settings))
    expect(row_of(page, "aldric", "Oak")).to_contain_text("its types left out notices")


def test_a_notice_stays_delivered_while_a_webhooks_types_change(start, receiver):
    settings, t = receiver.listen().settings(), now() - HOUR
    sidecar = start(settings=settings)
    sidecar.deliver(idoc(1, "Aldric", t, t + 9 * HOUR), beat(1, t=now()))
    await_webhook(sidecar, backlog=0, reached=True)
    sidecar.stop()
    start(settings=settings | {"webhooks.site.types": "alert.raised"}).stop()
    (found,) = start(settings=settings).get("/v1/deliveries", acct="aldric").json()["items"]
    assert [output["delivered"] for output in found["outputs"]] == [True]


def test_is_not_ready_while_the_shard_drops_frames(page, sidecar):
    link = sidecar.tcp()
    link.hello(options={"heartbeatSec": 600})
    link.deliver(beat(1, t=now(), seq=1, dropped=7))
    open_page(page, sidecar)
    expect(page.get_by_role("status")).to_have_text("Shard britannia has dropped 7 frames")


def test_says_whether_the_sidecar_has_mailed_it(page, start_with_mail, mail):
    game = GameWindow(start_with_mail())
    game.subscribe(mail, "aldric", "cedric")
    mail.refusals["RCPT cedric@example.org"] = "452 4.2.2 Mailbox full"
    accounts = "aldric", "brenna", "cedric"
    game.play(*(idoc(n, acct, now(), now() + HOUR) for n, acct in enumerate(accounts, 1)))
    mail.take()
    open_page(page, game.sidecar)
    expect(page.locator("#health")).to_contain_text(re.compile("3 sent.*1 refused"))
    expect(row_of(page, "aldric", "house")).to_contain_text("It was sent by mail to a…@")
    expect(row_of(page, "brenna", "house")).to_contain_text("the account is not subscribed")
    expect(row_of(page, "cedric", "house")).to_contain_text("It has not been sent by mail")


def test_finds_one_account_apart_from_longer_names(page, sidecar):
    sidecar.deliver(
        vendor(1, ownerAcct="Tom", shopName="Nails"), vendor(2, ownerAcct="tom13", shopName="Bows")
    )
    open_page(page, sidecar)
    found = page.locator("#found")
    search(page, "TOM")
    expect(found).to_contain_text("This account has no notice")
    expect(found).not_to_contain_text("Bows")
    page.get_by_role("button", name="Find every name with").click()
    expect(found.get_by_role("button")).to_have_text(["Account tom", "Account tom13"])


def test_finds_a_dismissed_vendor_by_a_long_name_with_its_goods(page, sidecar):
    t, name = now() - HOUR, "店" * 70
    gone = {"kind": "vendor.removed", "t": t + MINUTE, "serial": "0x1", "cause": "dismissed"}
    sidecar.deliver(
        *sweep("vendors", vendor_due(t + 1000, 1, t=t, shopName=name), t=t),
        gone | {"goods": "ground", "reclaimBy": instant(now() + 5 * HOUR + 10 * MINUTE)},
        beat(1, t=now()),
    )
    open_page(page, sidecar)
    search(page, name)
    expect(page.locator("#found")).to_contain_text("goods: ground last chance to claim in 5 h")


def test_is_ready_again_only_after_a_sweep_with_no_rejection(page, start, receiver):
    sidecar = start(settings=receiver.settings())
    link = sidecar.tcp()
    link.hello(options={"heartbeatSec": 600})
    frames = [*sweep("houses", house(stage=7)), vendor(), *sweep("houses", house())]
    numbered = [frame | {"seq": seq} for seq, frame in enumerate(frames, 1)]
    link.deliver(*numbered[:4])
    open_page(page, sidecar)
    expect(page.get_by_role("status")).to_have_class("warn")
    assert "house.decay frames REJECTED" in sidecar.command("status").stdout
    link.deliver(*numbered[4:])
    expect(page.get_by_role("status")).to_have_text("Ready")
    webhook = page.locator(".tile[data-key='Webhook site'] strong")
    expect(webhook).to_have_text("Nothing sent yet")
    expect(webhook).not_to_have_class("good")


def test_no_past_time_reads_as_a_future_one_once_the_shard_is_gone(page, start):
    sidecar, t = start(), now() - 3 * HOUR
    sidecar.deliver(*sweep("vendors", vendor_due(t + HOUR, t=t), t=t))
    sidecar.stop()
    open_page(page, start("--set", "alerts.shard_down.missed=1"))
    expect(page.locator("#alerts")).to_contain_text("shard-down noted on")
    expect(page.locator("#alerts")).to_contain_text("due 2 h ago")


def test_on_a_phone_the_break_in_is_first_and_next_goes_to_the_top(page, sidecar):
    t = now()
    sidecar.deliver(*(idoc(n, "Tom", t, t + HOUR) for n in range(1, 25)), *break_in("Aldric", t))
    page.set_viewport_size({"width": 375, "height": 600})
    open_page(page, sidecar)
    first = page.locator("#alerts li").first
    expect(first).to_contain_text("login-")
    for button in page.locator("button:visible").all():
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 44
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#alert-page")).to_have_text("Page 2")
    expect(first).to_be_in_viewport()


def test_a_right_to_left_name_leaves_what_follows_it_in_place(page, sidecar):
    sidecar.deliver(house(stage="IDOC", name="שלום", x=633, y=858))
    open_page(page, sidecar)
    expect(page.locator("#alerts")).to_contain_text("(633, 858)")
    name, x, y = page.evaluate(
        """() => ["שלום", "633", "858"].map((text) => {
          const walker = document.createTreeWalker(document.getElementById("alerts"), 4);
          while (!walker.nextNode().data.includes(text));
          const range = new Range(), at = walker.currentNode.data.indexOf(text);
          range.setStart(walker.currentNode, at);
          range.setEnd(walker.currentNode, at + 1);
          return range.getBoundingClientRect().left;
        })"""
    )
    assert name < x < y
