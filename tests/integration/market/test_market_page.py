"""The market's page, in Chromium."""

import re

import pytest
from playwright.sync_api import Locator, expect

from harness import wait_for
from harness.frames import vendor

MARKUP = "<img src=x onerror=alert(1)>"
SEARCHES = "**/v1/public/market*"
ARMS = [
    {"title": "Valorite Katana", "price": 9000, "properties": ["Silver Slayer"]},
    {"title": "Katana", "price": 100, "description": "Café prices"},
    {"title": "Bag", "price": 500, "contents": [{"title": "Black Pearl", "amount": 50}]},
]
INGOTS = [{"title": "100 Iron Ingots", "amount": 100, "price": 850}]
ALL = ["Katana", "Bag", "100 Iron Ingots", "Valorite Katana"]
WEAPONS = [
    {"title": "Axe", "price": 1, "properties": ["Damage Increase 10%", "Luck 30"]},
    {"title": "Bow", "price": 2, "properties": ["Damage Increase 35%", "Luck -100"]},
    {"title": "Club", "price": 3, "properties": ["Damage Increase 50%", "Weight: 9 Stones"]},
    {"title": "Stone Axe", "price": 4, "properties": ["Weapon Speed 2.5s"]},
]
ADD_FILTER = "Filter by a property's number"
expect.set_options(timeout=20_000)


def stock(sidecar):
    place = {"map": "Felucca", "region": "Yew", "x": 612, "y": 0}
    sidecar.deliver(
        vendor(1, name="Nell", shopName="Arms", ownerName="Aldric", items=ARMS, **place),
        vendor(2, map="Trammel", items=INGOTS),
    )
    await_total(sidecar, len(ALL))
    return sidecar


def await_total(sidecar, total):
    wait_for(lambda: sidecar.get("/v1/public/market").json().get("total") == total, "the goods")


def address_of(sidecar):
    return "http://" + re.search(r"public listening on (\S+)", sidecar.log)[1] + "/market"


def titles(page):
    return page.locator("#results h2")


def fill_in(page, first, *others):
    """Types each text, with Tab between them."""
    page.keyboard.type(first)
    for text in others:
        page.keyboard.press("Tab")
        page.keyboard.type(text)


@pytest.fixture
def public(start):
    return start(settings={"http.public_listen": "127.0.0.1:0"})


@pytest.fixture
def market(public):
    return address_of(stock(public))


@pytest.fixture
def armoury(public):
    public.deliver(vendor(1, items=WEAPONS))
    await_total(public, len(WEAPONS))
    return address_of(public)


def test_searches_filters_and_sorts_by_keyboard(page, market):
    page.goto(market)
    expect(titles(page)).to_have_text(ALL)
    expect(page.locator("#results")).to_contain_text("850 gp8.5 each")
    page.keyboard.type("slay KAT")
    expect(page.get_by_role("status")).to_have_text("1 item")
    expect(page.locator("mark")).to_have_text(["Katana", "Slayer"])
    expect(page.locator(".vendor p")).to_have_text(["Nell at Arms", "Yew · Felucca · 612, 0"])
    page.get_by_role("searchbox").fill("pearl")
    expect(page.locator(".contents")).to_have_text("Black Pearl × 50")  # noqa: RUF001
    page.get_by_role("searchbox").fill("dragon")
    expect(page.get_by_role("alert")).to_contain_text("Nothing found")

    page.get_by_role("button", name="Clear the search").press("Enter")
    for key in ("Tab", "ArrowDown", "Tab", "ArrowDown", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("0.5k")
    expect(titles(page)).to_have_text(["Valorite Katana", "Bag"])
    expect(page).to_have_url(f"{market}?map=Felucca&minPrice=500&sort=-price")
    for typed, said in (
        ("cheap", "A price is a number"),
        ("499", "The lowest price is above"),
    ):
        page.get_by_label("Highest price").fill(typed)
        expect(page.get_by_role("alert")).to_contain_text(said)
    page.get_by_label("Highest price").fill("8,999")
    expect(titles(page)).to_have_text(["Bag"])


def test_the_address_holds_the_search(page, market):
    page.goto(f"{market}?q=cafe&map=felucca&sort=nonsense&utm_source=forum")
    expect(titles(page)).to_have_text(["Katana"])
    expect(page.get_by_label("Map")).to_have_value("Felucca")
    page.get_by_role("searchbox").fill("b")
    expect(titles(page)).to_have_text(["Bag"])
    page.go_back()
    expect(titles(page)).to_have_text(["Katana"])
    expect(page.get_by_role("searchbox")).to_have_value("cafe")
    page.go_forward()
    expect(titles(page)).to_have_text(["Bag"])


def test_filters_by_number_by_keyboard(page, armoury):
    page.goto(armoury)
    page.get_by_role("button", name=ADD_FILTER).press("Enter")
    offered = page.get_by_label("Property").evaluate_handle("field => field.list")
    expect(page.locator("datalist option").first).to_have_text("damage increase (10 to 50)")
    assert "luck" in offered.evaluate("list => [...list.options].map(option => option.value)")
    fill_in(page, "Damage Increase", "30")
    expect(titles(page)).to_have_text(["Bow", "Club"])
    expect(page.locator("mark")).to_have_text(["Damage Increase 35%", "Damage Increase 50%"])
    fill_in(page, "", "29")
    expect(page.get_by_role("alert")).to_contain_text("is above its")
    page.get_by_label("At most").fill("50")
    fill_in(page, "", "", "\nluck", "", "-0.5")
    expect(titles(page)).to_have_text(["Bow"])
    damage = "min=Damage+Increase%3A30&max=Damage+Increase%3A50"
    expect(page).to_have_url(f"{armoury}?{damage}&max=luck%3A-0.5")

    page.reload()
    expect(titles(page)).to_have_text(["Bow"])
    expect(page.get_by_label("Property")).to_have_count(2)
    page.get_by_label("Property").last.fill("luc")
    expect(page.get_by_role("alert")).to_contain_text("is called “luc”")
    page.get_by_role("button", name="Remove").last.press("Enter")
    expect(titles(page)).to_have_text(["Bow", "Club"])
    expect(page.get_by_role("button", name=ADD_FILTER)).to_be_focused()
    page.get_by_role("button", name="Clear the search").click()
    expect(titles(page)).to_have_count(len(WEAPONS))
    expect(page.get_by_label("Property")).to_have_count(0)


def test_an_address_with_odd_or_too_many_numbers(page, armoury):
    page.goto(f"{armoury}?min=luck&max=:3&min=luck:much&max=weapon+speed+s:2.5")
    expect(titles(page)).to_have_text(["Stone Axe"])
    page.goto(f"{armoury}?{'&'.join(['min=luck:1'] * 9)}")
    expect(page.get_by_role("alert")).to_contain_text("at most 8 numbers")
    expect(page.get_by_role("button", name=ADD_FILTER)).to_be_hidden()
    page.get_by_role("button", name="Remove").first.click()
    expect(titles(page)).to_have_text(["Axe"])


def test_titles_come_first_and_the_others_are_offered(page, armoury):
    page.goto(f"{armoury}?q=stones")
    expect(titles(page)).to_have_text(["Stone Axe"])
    expect(page.locator("mark")).to_have_text(["Stone"])
    page.get_by_role("button", name="Include 1 more found by a property").press("Enter")
    expect(titles(page)).to_have_text(["Club", "Stone Axe"])
    expect(page).to_have_url(f"{armoury}?q=stones&in=all")
    page.reload()
    expect(page.get_by_role("button", name="Leave out the 1")).to_be_visible()
    page.get_by_role("searchbox").fill("stone")
    expect(titles(page)).to_have_text(["Stone Axe"])
    page.get_by_role("searchbox").fill("luck")
    expect(titles(page)).to_have_text(["Axe", "Bow"])
    expect(page.locator("#others")).to_be_hidden()


def test_a_deed_shows_the_price_of_a_piece(page, public):
    deed = {"title": "Deed", "price": 50_000, "contents": [{"title": "Ingot", "amount": 5000}]}
    public.deliver(vendor(1, items=[deed, {"title": "Ingot", "price": 100}]))
    await_total(public, 2)
    page.goto(f"{address_of(public)}?q=ingot&sort=unitPrice")
    expect(page.locator(".price")).to_have_text(["50,000 gp10 each", "100 gp"])


def test_old_results_say_so_and_a_refresh_keeps_the_place(page, public):
    lines = [f"Facet {n}" for n in range(12)]
    gems = [{"title": f"Gem {n}", "price": n, "properties": lines} for n in range(1, 101)]
    public.deliver(vendor(1, items=gems[:5]), vendor(2, items=gems[5:]))
    await_total(public, 100)
    page.set_viewport_size({"width": 375, "height": 700})
    page.clock.install()
    page.goto(address_of(public))
    page.get_by_role("button", name="Show more").click()
    card = page.locator(".item", has_text="Gem 70")
    card.locator("summary").click()
    expect(page.locator("#age")).to_be_hidden()
    place = card.bounding_box()

    public.deliver(vendor(1, items=[]))
    await_total(public, 95)
    searches = []
    page.on("request", lambda request: searches.extend(re.findall(r"market\?.*", request.url)))
    page.clock.fast_forward("05:00")
    expect(page.get_by_text("Results from 5 min ago")).to_be_in_viewport()
    refresh = page.get_by_role("button", name="Refresh")
    page.context.set_offline(True)
    refresh.press("Enter")
    expect(page.locator("#age")).to_contain_text("The refresh failed")
    expect(titles(page)).to_have_count(96)
    page.context.set_offline(False)
    refresh.press("Enter")
    expect(page.get_by_role("status")).to_have_text("95 items")
    expect(page.locator("#age")).to_be_hidden()
    expect(page.locator(".item:focus")).to_be_in_viewport()
    assert card.bounding_box() == pytest.approx(place, abs=1)
    assert searches == ["market?limit=96"] * 2


def test_a_late_answer_does_not_replace_a_newer_one(page, market):
    held = []
    page.route(re.compile(r"/v1/public/market\?q=bag"), lambda route: held.append(route), times=1)
    page.goto(market)
    with page.expect_request(re.compile("q=bag")):
        page.get_by_role("searchbox").fill("bag")
    expect(page.get_by_role("status")).to_have_text("Searching…")
    page.get_by_role("searchbox").fill("iron")
    expect(titles(page)).to_have_text(["100 Iron Ingots"])
    # The timer fires only once the page has done all that it does with that answer.
    page.evaluate("""() => {
        const read = Response.prototype.text;
        Response.prototype.text = function () {
            return read.call(this).finally(() => setTimeout(() => console.log(this.url)));
        };
    }""")
    with page.expect_console_message(lambda m: "market?" in m.text and "in=title" not in m.text):
        held[0].continue_()
    assert titles(page).all_inner_texts() == ["100 Iron Ingots"]


def test_shows_more_and_tells_shards_apart(page, public, market):
    gems = [{"title": f"Gem {n}", "price": 10_000 + n} for n in range(60)]
    public.deliver(vendor(1, map="Felucca", items=gems), shard="siege")
    await_total(public, 64)
    page.goto(market)
    page.get_by_label("Shard", exact=True).select_option("siege")
    expect(page.get_by_role("status")).to_have_text("48 of 60 items")
    page.get_by_role("button", name="Show more").press("Enter")
    expect(titles(page)).to_have_text([gem["title"] for gem in gems])
    expect(page.locator(".item").nth(48)).to_be_focused()
    expect(page.locator(".vendor").first).to_contain_text("Felucca · siege")
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()


def test_players_text_stays_text_and_fits_a_phone(page, public):
    odd = [MARKUP, "W" * 400, "\u202eevil\0", "Z" + "\u0301" * 200]
    items = [
        {"title": text, "price": 2**53 - 1, "description": text, "properties": [f"{text} 5"] * 12}
        | {"amount": 60_000, "contents": [{"title": text}, {}]}
        for text in odd
    ]
    public.deliver(vendor(1, shopName=odd[1], name=MARKUP, map=odd[1], items=items))
    await_total(public, len(odd))
    complaints = []
    for trouble in ("console", "pageerror", "dialog"):
        page.on(trouble, lambda complaint: complaints.append(str(complaint)))
    page.goto(address_of(public))
    expect(titles(page).filter(has_text=MARKUP)).to_have_count(1)
    page.get_by_role("button", name=ADD_FILTER).click()
    expect(page.locator("datalist option")).not_to_have_count(0)
    for width in (1280, 320):
        page.set_viewport_size({"width": width, "height": 700})
        boxes = page.locator("html, .card")
        assert boxes.evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")
    targets = page.locator("input, select, button, summary").locator("visible=true").all()
    assert min(min(box["width"], box["height"]) for box in map(Locator.bounding_box, targets)) >= 44
    assert (page.locator("img").count(), complaints) == (0, [])


def test_on_the_usual_port_it_takes_the_token_and_keeps_it_out_of_the_address(page, sidecar):
    address = f"http://{stock(sidecar).address('http')}/market?q=bag"
    page.goto(address)
    page.get_by_label("Read token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not this sidecar's token.")
    page.get_by_label("Read token").fill(sidecar.token())
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["Bag"])
    assert page.url == address

    other = page.context.new_page()
    other.goto(f"{address}#token={sidecar.token()}")
    expect(titles(other)).to_have_text(["Bag"])
    expect(other).to_have_url(address)


def test_it_works_in_a_browser_that_blocks_cookies(page, sidecar):
    page.add_init_script(
        "Object.defineProperty(window, 'sessionStorage',"
        " { get() { throw new DOMException('Access is denied', 'SecurityError'); } })"
    )
    page.goto(f"http://{stock(sidecar).address('http')}/market#token={sidecar.token()}")
    expect(titles(page)).to_have_text(ALL)


def test_it_waits_out_a_limit_and_a_rebuild(page, market):
    # Neither lasts long enough in a real sidecar to be seen for certain.
    page.goto(market)
    for status, message, said in (
        (429, "too many requests; try again in 1 s", "Too many searches"),
        (503, "the market's index is being built; try again shortly", "being prepared"),
    ):
        answer = {"status": status, "json": {"message": message}}
        page.route(SEARCHES, lambda route, _, answer=answer: route.fulfill(**answer))
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text(said)
        page.unroute(SEARCHES)
        expect(titles(page)).to_have_text(ALL)


def test_it_says_why_there_is_nothing(page, public):
    page.goto(address_of(public))
    expect(page.get_by_role("alert")).to_contain_text("Nothing is for sale yet")
    page.get_by_role("searchbox").fill(" ".join("abcdefghijklm"))
    expect(page.get_by_role("alert")).to_contain_text("Use fewer or shorter words")

    stock(public)
    page.context.set_offline(True)
    page.get_by_role("searchbox").fill("bag")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(titles(page)).to_have_text(["Bag"])


def test_it_says_when_the_market_is_off(page, start):
    sidecar = start(settings={"http.public": "true", "market.enabled": "false"})
    page.goto(f"http://{sidecar.address('http')}/market")
    expect(page.get_by_role("alert")).to_contain_text("The market is turned off")
    expect(page.get_by_role("searchbox")).to_be_hidden()
