"""The portal's database: which address belongs to which game account."""

import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, replace
from typing import Any, Literal

from . import settings
from .dates import millis

Json = dict[str, Any]

TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS links (
    shard TEXT NOT NULL,
    acct TEXT NOT NULL,
    email TEXT NOT NULL,
    linked_at REAL NOT NULL,
    session_token TEXT NOT NULL UNIQUE,
    confirm_token TEXT NOT NULL UNIQUE,
    unsubscribe_token TEXT NOT NULL UNIQUE,
    confirmed INTEGER NOT NULL,
    mailed_news_at TEXT NOT NULL,
    acct_created INTEGER,
    PRIMARY KEY (shard, acct));
CREATE TABLE IF NOT EXISTS handled_removals (id TEXT PRIMARY KEY);
"""


@dataclass(frozen=True)
class Link:
    shard: str
    acct: str
    email: str
    linked_at: float  # Unix seconds
    session_token: str
    confirm_token: str
    unsubscribe_token: str
    confirmed: bool = False
    mailed_news_at: str = ""
    acct_created: int | None = None  # Unix milliseconds

    def owner_of(self, data: Json) -> Literal["earlier", "same", "later"]:
        """A deleted account's name can be taken again. Whose is this notice, thing or code?"""
        created = millis(data.get("acctCreated"))
        if created is None or created == self.acct_created:
            return "same"
        if self.acct_created is None:
            return "later" if created / 1000 > self.linked_at else "same"
        return "later" if created > self.acct_created else "earlier"


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """Only one runs at a time, in all processes. An exception undoes it."""
    with closing(sqlite3.connect(settings.DATABASE, timeout=60)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        yield db


def create_tables() -> None:
    with closing(sqlite3.connect(settings.DATABASE, timeout=60)) as db:
        db.executescript(TABLES)
    with transaction() as db:
        # The table of release 0.2.0 lacks this column.
        if all(name != "acct_created" for _, name, *_ in db.execute("PRAGMA table_info(links)")):
            db.execute("ALTER TABLE links ADD COLUMN acct_created INTEGER")


def of_account(db: sqlite3.Connection, shard: str, acct: str) -> Link | None:
    row = db.execute("SELECT * FROM links WHERE (shard, acct) = (?, ?)", (shard, acct)).fetchone()
    return Link(*row) if row else None


def by_token(use: Literal["session", "confirm", "unsubscribe"], token: str) -> Link | None:
    with closing(sqlite3.connect(settings.DATABASE, timeout=60)) as db:
        row = db.execute(f"SELECT * FROM links WHERE {use}_token = ?", (token,)).fetchone()
    return Link(*row) if row else None


def new_token() -> str:
    return secrets.token_urlsafe(24)


def save(db: sqlite3.Connection, link: Link, **changes: Any) -> Link:
    link = replace(link, **changes)
    db.execute("REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(link))
    return link


def sign_in(account: Json, is_repeat: bool) -> Link:
    """The same owner keeps the confirmed address, whatever is typed, until another is confirmed."""
    shard, acct = account["shard"], account["acct"]
    with transaction() as db:
        link = of_account(db, shard, acct)
        if not link or link.owner_of(account) != "same":
            link = Link(shard, acct, "", 0, new_token(), new_token(), new_token())
        created = millis(account.get("acctCreated")) or link.acct_created
        # Whoever got an earlier confirmation, perhaps by a typing error, cannot use it any more.
        token = link.confirm_token if is_repeat else new_token()
        return save(db, link, linked_at=time.time(), acct_created=created, confirm_token=token)


def remove(db: sqlite3.Connection, link: Link) -> None:
    db.execute("DELETE FROM links WHERE (shard, acct) = (?, ?)", (link.shard, link.acct))
