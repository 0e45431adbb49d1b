"""What the portal does with an event, wherever it came from."""

from . import display, links, mail, owners
from .owners import Json


def handle(event: Json) -> None:
    """An event may come twice. Raises OSError where it should be handled again later."""
    shard = event["source"].removeprefix("/shards/")
    if event["type"] == "account.notice":
        take_notice(shard, event["data"])
    elif event["type"] in ("account.removed", "account.erased"):
        take_removal(shard, event)


def take_removal(shard: str, event: Json) -> None:
    """A removal may come late, when the link already belongs to the name's next owner."""
    with links.transaction() as db:
        # Each counts once, since a rollback can bring the account back, and its owner links again.
        insert = "INSERT OR IGNORE INTO handled_removals VALUES (?)"
        if not db.execute(insert, (event["id"],)).rowcount:
            return
        # The subject is in lower case. `data.acct` is as the shard spelled it.
        if not (link := links.of_account(db, shard, event.get("subject", ""))):
            return
        created = owners.created(event["data"])
        if created is not None and link.acct_created is not None:
            ended = created >= link.acct_created
        else:
            ended = link.linked_at <= display.parse(event["time"]).timestamp()
        if ended:
            links.remove(db, link)


def take_notice(shard: str, notice: Json) -> None:
    with links.transaction() as db:
        if not (link := links.of_account(db, shard, notice["acct"])):
            return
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
            update = "UPDATE links SET mailed_news_at = ? WHERE (shard, acct) = (?, ?)"
            db.execute(update, (news_at, shard, link.acct))
