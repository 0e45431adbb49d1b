"""What the portal does with an event, wherever it came from."""

import logging
from sqlite3 import Connection

from . import links, mail
from .dates import millis
from .links import Json, Link


def handle(event: Json) -> None:
    """An event may come twice. Raises OSError where it should be handled again later."""
    with links.transaction() as db:
        is_removal = event["type"] in ("account.removed", "account.erased")
        # Each counts once, since a rollback can bring the account back, and its owner links again.
        insert = "INSERT OR IGNORE INTO handled_removals VALUES (?)"
        if is_removal and not db.execute(insert, (event["id"],)).rowcount:
            return
        # The subject is in lower case. `data.acct` is as the shard spelled it.
        shard = event["source"].removeprefix("/shards/")
        link = links.of_account(db, shard, event.get("subject", ""))
        if link and is_removal and has_ended(link, event):
            links.remove(db, link)
        elif link and event["type"] == "account.notice":
            try:
                take_notice(db, link, event["data"])
            except OSError as error:
                if not mail.is_final(error):
                    raise
                logging.error("a mail is refused, so its news waits for the next one: %s", error)


def has_ended(link: Link, removal: Json) -> bool:
    """A removal may come late, when the link already belongs to the name's next owner."""
    created = millis(removal["data"].get("acctCreated"))
    if created is not None and link.acct_created is not None:
        return created >= link.acct_created
    return link.linked_at * 1000 <= (millis(removal["time"]) or 0)


def take_notice(db: Connection, link: Link, notice: Json) -> None:
    """Within a transaction, so that news counts as mailed only once it is."""
    if link.owner_of(notice) == "later":
        links.remove(db, link)
    if link.owner_of(notice) != "same" or not link.confirmed:
        return
    items = [item for item in notice["items"] if "newsAt" in item and not item.get("doubtful")]
    # What is left out must stay news. Only the notice's newsAt speaks for the `more` items.
    dated = [notice] if items and "more" in notice else items
    # The sidecar writes every newsAt in the same form, so they compare as text.
    news_at = max((one["newsAt"] for one in dated), default="")
    if news_at > link.mailed_news_at:
        mail.send_notice(link, notice | {"items": items})
        links.save(db, link, mailed_news_at=news_at)
