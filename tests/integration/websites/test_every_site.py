"""What every example website must do."""

import json
import re
from datetime import datetime, timezone

import pytest

from harness import ROOT, shardwire, wait_for
from harness.frames import HOUR, beat, instant
from harness.safes import with_safes
from harness.weekend import PLAYERS, break_in, idoc, now
from websites.sites import (
    BOM,
    CREATED,
    FIRST,
    NODE,
    PHP,
    PORTAL,
    SECOND,
    SECRET,
    WRONG_SECRET,
    Node,
    event_of,
    item,
    notice,
)


def test_the_examples_pin_what_is_tested():
    tested = (ROOT / "scripts/lib/requirements.txt").read_text().splitlines()
    assert set((PORTAL / "requirements.txt").read_text().splitlines()) <= set(tested)
    tools, own = (json.loads((folder / "package.json").read_text()) for folder in (ROOT, NODE))
    assert (own["dependencies"] | own["devDependencies"]).items() <= tools[
        "devDependencies"
    ].items()


def webhook_test(url, secret=SECRET):
    table = {"url": url, "secret": secret}
    flags = [f"--set=webhooks.site.{key}={value}" for key, value in table.items()]
    return shardwire("webhook", "test", "site", *flags)


def test_the_webhook_test_passes_only_a_receiver_that_works(sidecar, portal, php):
    portal.serve(sidecar)
    for url in portal.hook, php.hook:
        assert webhook_test(url).returncode == 0
        assert webhook_test(url, WRONG_SECRET).returncode == 1
    (php.site / "config.php").write_text(php.config.replace("site.db", "other.db"))
    assert webhook_test(php.hook).returncode == 1
    (php.site / "config.php").write_text(php.config)
    (php.site / "receiver.php").write_bytes(BOM.encode() + (PHP / "receiver.php").read_bytes())
    result = webhook_test(php.hook)
    assert result.returncode == 1 and "not even a BOM" in result.stdout


def webhooks_to(*receivers, **fields):
    return {
        f"webhooks.site{number}.{key}": value
        for number, receiver in enumerate(receivers)
        for key, value in ({"url": receiver.hook, "secret": SECRET} | fields).items()
    }


def test_the_receivers_take_the_json_format(start, portal, php, inbox):
    sidecar = start(settings=webhooks_to(portal, php, format="json"))
    portal.serve(sidecar)
    portal.add_link("aldric", now())
    php.add_link("brenna", now())
    sidecar.deliver(*break_in("Aldric", now()), *break_in("Brenna", now()))
    assert all("203.0.113.7" in mail.get_content() for mail in inbox.take("aldric", "brenna"))


LINKED = CREATED - 12 + 24 * HOUR
NONE = "0001-01-01T00:00:00"
# The link's acctCreated, the notice's, and what must come of it.
NOTICES = [
    (CREATED, instant(CREATED), "mail"),
    (CREATED, instant(CREATED + 1), "unlink"),
    (CREATED, instant(CREATED - 1), "ignore"),
    (CREATED, None, "mail"),
    (None, instant(LINKED + 1), "unlink"),
    (None, instant(LINKED), "mail"),
    (None, instant(CREATED), "mail"),
    (None, None, "mail"),
]
# The link's acctCreated, the removal's as a shard may write it, its time, and what must come of it.
REMOVALS = [
    (CREATED, instant(CREATED), LINKED - 1, "unlink"),
    (CREATED, instant(CREATED + 1), LINKED - 1, "unlink"),
    (CREATED, instant(CREATED - 1), LINKED + 1, "ignore"),
    (CREATED, "2024-03-01T05:00:00.012-05:00", LINKED - 1, "unlink"),
    (CREATED, "2024-03-01T12:00:00.011+02:00", LINKED + 1, "ignore"),
    (CREATED, "2024-03-01t10:00:00.0119999999999z", LINKED + 1, "ignore"),
    (CREATED, "2024-03-01 10:00:00.02Z", LINKED - 1, "unlink"),
    (CREATED, "2024-03-01T10:00:00Z", LINKED + 1, "ignore"),
    *((CREATED, none, LINKED, "unlink") for none in (None, NONE, f"{NONE}Z", "yesterday", 7)),
    *((CREATED, none, LINKED - 1, "ignore") for none in (None, NONE, "tomorrow")),
    (None, instant(CREATED), LINKED + 1, "unlink"),
    (None, instant(CREATED), LINKED - 1, "ignore"),
]


def test_a_website_tells_the_owners_of_a_name_apart(website):
    events, wanted = [], {}
    for number, (ours, theirs, outcome) in enumerate(NOTICES):
        website.add_link(acct := f"notice{number}", LINKED, ours)
        stamp = {"acctCreated": theirs} if theirs else {}
        events.append(notice(acct, item("Oak", now()), **stamp))
        wanted[acct] = outcome
    for number, (ours, theirs, t, outcome) in enumerate(REMOVALS):
        website.add_link(acct := f"removal{number}", LINKED, ours)
        events.append(event_of("account.removed", acct, t, acctCreated=theirs))
        wanted[acct] = outcome
    # A notice with no news unlinks too, and an erasure never has an acctCreated.
    for acct in "empty", "erased":
        website.add_link(acct, LINKED, CREATED)
        wanted[acct] = "unlink"
    events += [
        event_of("account.notice", "empty", now(), items=[], acctCreated=instant(CREATED + 1)),
        event_of("account.erased", "erased", now()),
    ]

    mailed = [acct for acct, _ in website.take(*events)]
    assert mailed == sorted(acct for acct in wanted if wanted[acct] == "mail")
    assert website.linked() == sorted(acct for acct in wanted if wanted[acct] != "unlink")
    # The notice that was ignored has not used up its owner's news.
    own = notice("notice2", item("Elm", now() - HOUR), acctCreated=instant(CREATED))
    assert [acct for acct, _ in website.take(own)] == ["notice2"]


@pytest.mark.parametrize("website", ["portal", "node"], indirect=True)
def test_a_removal_that_is_read_again_spares_an_account_that_a_rollback_brought_back(website):
    removed = event_of("account.removed", "aldric", now(), acctCreated=instant(CREATED))
    website.add_link("aldric", LINKED, CREATED)
    assert (website.take(removed), website.linked()) == ([], [])
    website.add_link("aldric", now(), CREATED)
    if isinstance(website, Node):
        website.process.kill()
        website.launch()
    assert (website.take(removed), website.linked()) == ([], ["aldric"])


def minute(milliseconds):
    """A pattern for the day and time, as any of the examples writes them."""
    moment = datetime.fromtimestamp(milliseconds / 1000, timezone.utc)
    return rf"\w+,? 0?{moment.day} {moment:%b}[^:]+{moment:%H:%M}"


def test_a_mail_is_each_items_text_with_no_date_that_has_passed(website):
    past, ahead = now() - HOUR, now() + 50 * HOUR
    cases = [
        ({"dueAt": instant(past), "funds": 777}, r" Act now\."),
        ({"dueAt": instant(ahead), "rule": "a-later-rule"}, f" Act before {minute(ahead)}.*"),
        ({"reclaimBy": instant(ahead)}, f" Claim the goods by {minute(ahead)}.*"),
        ({"reclaimBy": instant(past)}, r" The time to claim the goods has passed\."),
        ({"ip": "203.0.113.7", "at": instant(past)}, f" That was on {minute(past)}.*203.0.113.7."),
        ({"outcome": "eaten", "rule": "a-later-rule"}, ""),
    ]
    items = [item(f"Oak{number}", past, **fields) for number, (fields, _) in enumerate(cases)]
    long = item("Long", past, text="Þ" * 600 + "\r\n\u202eend")
    released = item("Old", past) | {"name": "The Keep"}
    del released["text"]
    website.add_link("aldric", LINKED)
    ((_, text),) = website.take(notice("aldric", *items, long, released, more=12))
    lines = text.splitlines()
    for number, (_, ending) in enumerate(cases):
        assert any(re.fullmatch(rf"Oak{number} is in danger\.{ending}", one) for one in lines), text
    assert {"Þ" * 600 + " end", "house-decay IDOC The Keep"} <= set(lines)
    assert isinstance(website, Node) or "12 more" in text


@pytest.mark.parametrize("name", ["portal", "php", "node"])
def test_a_boat_and_a_shards_own_thing_are_mailed(request, start, write, name):
    sidecar, t = start(*with_safes(write)), now() - HOUR
    website = request.getfixturevalue(name)
    if name == "portal":
        website.serve(sidecar)
    boat = {"kind": "boat.decay", "t": t, "ownerAcct": "Aldric", "map": "Trammel"}
    safe = {"kind": "safe.listing", "t": t, "holder": "Aldric", "box": "B7", "name": "Old Iron"}
    sidecar.deliver(
        boat | {"serial": "0x1", "name": "Gull", "sinksAt": instant(t + 9 * HOUR)},
        boat | {"serial": "0x2", "name": "Tern", "sinksAt": instant(t + 1000)},
        safe | {"claimBy": instant(t + 30 * HOUR)},
        {"kind": "boat.removed", "t": t + 2000, "serial": "0x2", "cause": "sunk"},
        {"kind": "server.shutdown", "t": now()},
    )
    website.add_link("aldric", LINKED)
    ((_, text),) = website.take(*sidecar.get("/v1/notices").json()["items"])
    for pattern in (
        f'Your boat "Gull" on Trammel is decaying.* Act before {minute(t + 9 * HOUR)}',
        f"Claim Old Iron before it is lost. Act before {minute(t + 30 * HOUR)}",
        'Your boat "Tern" on Trammel has sunk.',
    ):
        assert re.search(pattern, text), text


def test_a_mail_leaves_out_what_is_doubtful_or_not_yet_news(website):
    t = now() - HOUR
    website.add_link("aldric", LINKED)

    def mailed(*items, **fields):
        mails = website.take(notice("aldric", *items, **fields))
        return [re.findall("Oak|Elm|Ash|Yew", text) for _, text in mails]

    oak, elm, ash = item("Oak", t, doubtful=False), item("Elm", t + 1), item("Ash", None)
    doubted = elm | {"doubtful": True}
    assert mailed(doubted, ash) == []
    assert mailed(oak, doubted, ash, item("Yew", None, doubtful=True)) == [["Oak"]]
    assert mailed(oak, doubted, ash) == []
    assert mailed(oak, elm, ash) == [["Oak", "Elm"]]
    # The news is among the items that the notice had no room for.
    assert mailed(oak, elm, more=1, newsAt=instant(t + 2)) == [["Oak", "Elm"]]


@pytest.mark.parametrize("name", ["portal", "php", "node"])
def test_what_the_released_example_stored_still_works(request, name):
    website, t = request.getfixturevalue(name), now() - HOUR
    if name != "node":
        website.use_released_table()
    for acct in PLAYERS[:4]:
        website.add_link(acct, LINKED, mailed=instant(t))
    if name == "portal":
        website.serve(request.getfixturevalue("sidecar"))
    mails = website.take(
        notice("aldric", item("Oak", t), acctCreated=instant(CREATED)),
        notice("brenna", item("Oak", t + 1), acctCreated=instant(CREATED)),
        notice("cedric", item("Oak", t + 1), acctCreated=instant(LINKED + 1)),
        event_of("account.removed", "dara", t, acctCreated=instant(CREATED)),
    )
    assert [acct for acct, _ in mails] == ["brenna"]
    assert website.linked() == ["aldric", "brenna"]
    if name == "portal":
        website.link("edda", now(), acctCreated=instant(CREATED))
        assert website.linked() == ["aldric", "brenna", "edda"]


def test_a_retaken_name_is_unlinked_though_the_shard_sent_no_removal(start, portal, php, inbox):
    sidecar = start(settings=webhooks_to(portal, php) | {"notices.gather": "0s"})
    portal.serve(sidecar)
    portal.link("aldric", now(), **FIRST)
    php.add_link("aldric", now(), CREATED)
    sidecar.deliver(
        idoc(1, "Aldric", now(), now() + 9 * HOUR, name="Oak", **FIRST), beat(1, t=now())
    )
    assert all("Oak" in mail.get_content() for mail in inbox.take("aldric", "aldric"))

    sidecar.deliver(
        idoc(2, "Aldric", now(), now() + 9 * HOUR, name="Elm", **SECOND), beat(1, t=now())
    )
    wait_for(lambda: portal.linked() == php.linked() == [], "both to unlink")
    portal.link("aldric", now(), "stranger", **SECOND)
    text = inbox.take("stranger")[0].get_content()
    assert "Elm" in text and "Oak" not in text


def test_a_house_that_a_gap_put_in_doubt_is_mailed_once_it_is_restated(start, portal, php, inbox):
    sidecar, t = start(settings=webhooks_to(portal, php)), now() - HOUR
    portal.serve(sidecar)
    for website in portal, php:
        website.add_link("aldric", t)
    oak = idoc(1, "Aldric", t, t + 9 * HOUR, name="Oak")
    link = sidecar.tcp()
    link.hello(t=t)
    link.deliver(oak | {"seq": 1})
    link.deliver(*(frame | {"seq": seq} for seq, frame in enumerate(break_in("Aldric", t), 70)))
    for mail in inbox.take("aldric", "aldric"):
        assert "203.0.113.7" in mail.get_content() and "Oak" not in mail.get_content()
    link.deliver(oak | {"seq": 75}, beat(1, t=now(), seq=76))
    assert all("Oak" in mail.get_content() for mail in inbox.take("aldric", "aldric"))
