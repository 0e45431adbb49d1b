"""The example websites, run as their READMEs say, and what their tests share."""

import email
import email.policy
import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timezone
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener

from kafka import KafkaProducer
from standardwebhooks import Webhook

from harness import EXAMPLES, ROOT, wait_for
from harness.frames import HOUR, instant
from harness.mail_server import free_port
from harness.weekend import PLAYERS, now, weekend

NODE = EXAMPLES / "node-notices"
PHP = EXAMPLES / "php-receiver"
PORTAL = EXAMPLES / "my-property"
SECRET = "whsec_" + "c2VjcmV0" * 4
WRONG_SECRET = "whsec_" + "b3RoZXJz" * 4


class Inbox:
    def __init__(self):
        self.port, self.mails, self.answer = free_port(), [], "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer == "250 OK":
            mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
            self.mails.append((*envelope.rcpt_tos, mail))
        return self.answer

    def take(self, *players):
        """Exactly one mail has come for each of these, and no other."""
        wait_for(lambda: len(self.mails) >= len(players), f"mail for {players}", 40)
        taken, self.mails = sorted(self.mails, key=lambda pair: pair[0]), []
        assert [to for to, _ in taken] == [f"{player}@example.org" for player in players]
        return [mail for _, mail in taken]


def fetch(request, form=None, visitor=None):
    body = None if form is None else urlencode(form).encode()
    try:
        with (visitor or build_opener()).open(request, body, 30) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def signed(url, event, secret=SECRET):
    body, moment = json.dumps(event), datetime.now(timezone.utc)
    headers = {
        "webhook-id": event["id"],
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": Webhook(secret).sign(event["id"], moment, body),
        "content-type": "application/cloudevents+json",
    }
    return Request(url, body.encode(), headers)


def post_event(url, event, secret=SECRET):
    return fetch(signed(url, event, secret))[0]


def give_code(sidecar, acct, t, **fields):
    code = os.urandom(6).hex().upper()
    frame = {
        "kind": "account.link.code",
        "t": t,
        "acct": acct,
        "expiresAt": instant(now() + 600_000),
    }
    sidecar.deliver(frame | {"codeSha256": hashlib.sha256(code.encode()).hexdigest()} | fields)
    return code


def address_in(mail, path):
    return re.search(rf"http\S+/{path}/\S+", mail.get_content())[0]


def new_visitor():
    return build_opener(HTTPCookieProcessor(CookieJar()))


def linked_in(database):
    with closing(sqlite3.connect(database)) as db:
        return sorted(acct for (acct,) in db.execute("SELECT acct FROM links"))


def insert_link(database, **row):
    """Names no column whose value is None, so that it fits the table of release 0.2.0 too."""
    row = {"shard": "britannia", "email": f"{row['acct']}@example.org"} | row
    row = {name: value for name, value in row.items() if value is not None}
    with closing(sqlite3.connect(database)) as db, db:
        marks = ", ".join("?" * len(row))
        db.execute(f"REPLACE INTO links ({', '.join(row)}) VALUES ({marks})", [*row.values()])


class Receiver:
    """An example that takes posts at `hook`, and keeps its links in `database`."""

    def linked(self):
        return linked_in(self.database)

    def take(self, *events):
        """Each account that these events cause a mail to, and its text."""
        assert {post_event(self.hook, event) for event in events} == {204}
        mails, self.inbox.mails = self.inbox.mails, []
        return sorted((to.split("@")[0], mail.get_content()) for to, mail in mails)

    def use_released_table(self):
        with closing(sqlite3.connect(self.database)) as db:
            db.executescript(f"DROP TABLE IF EXISTS links; {self.RELEASED_TABLE}")


class Portal(Receiver):
    RELEASED_TABLE = """CREATE TABLE links (
        shard TEXT NOT NULL, acct TEXT NOT NULL, email TEXT NOT NULL, linked_at REAL NOT NULL,
        session_token TEXT NOT NULL UNIQUE, confirm_token TEXT NOT NULL UNIQUE,
        unsubscribe_token TEXT NOT NULL UNIQUE, confirmed INTEGER NOT NULL,
        mailed_news_at TEXT NOT NULL, PRIMARY KEY (shard, acct))"""

    def __init__(self, spawn, inbox, folder):
        self.spawn, self.inbox, self.port = spawn, inbox, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.hook, self.database = f"{self.url}/webhook", folder / "portal.db"
        self.env = os.environ | {
            "PYTHONPATH": str(PORTAL),
            "PORTAL_URL": self.url,
            "PORTAL_SECRET_KEY": "for tests",
            "PORTAL_MAIL_FROM": "Britannia <notices@example.org>",
            "PORTAL_DATABASE": str(self.database),
            "PORTAL_SMTP": f"127.0.0.1:{inbox.port}",
            "PORTAL_WEBHOOK_SECRET": SECRET,
        }

    def serve(self, sidecar):
        self.sidecar = sidecar
        self.env["PORTAL_SIDECAR"] = f"http://{sidecar.address('http')}"
        self.env["PORTAL_READ_TOKEN"] = sidecar.token()
        flags = [f"--listen=127.0.0.1:{self.port}", "--call", "my_property:create_app"]
        return self.spawn(sys.executable, "-m", "waitress", *flags, env=self.env, port=self.port)

    def follow(self, broker, prefix):
        command = [sys.executable, "-m", "flask", "--app", "my_property", "follow"]
        return [*command, "--brokers", broker.address, "--topic-prefix", prefix]

    def submit(self, code, address, visitor=None):
        visitor = visitor or new_visitor()
        csrf = re.search(r'name="csrf" value="(.+?)"', fetch(self.url, visitor=visitor)[1])[1]
        return fetch(f"{self.url}/link", {"csrf": csrf, "code": code, "email": address}, visitor)

    def link(self, acct, t, player=None, **fields):
        """Returns a visitor who is signed in."""
        player, visitor = player or acct, new_visitor()
        code = give_code(self.sidecar, acct, t, **fields)
        assert self.submit(code, f"{player}@example.org", visitor)[0] == 200
        (mail,) = self.inbox.take(player)
        assert fetch(address_in(mail, "confirm"), {})[0] == 200
        return visitor

    def add_link(self, acct, linked_at, created=None, mailed=""):
        tokens = {f"{use}_token": acct for use in ("session", "confirm", "unsubscribe")}
        row = {"linked_at": linked_at / 1000, "acct_created": created, "mailed_news_at": mailed}
        insert_link(self.database, acct=acct, confirmed=1, **row, **tokens)


def event_of(kind, acct, t, **data):
    return {
        "id": os.urandom(8).hex(),
        "source": "/shards/britannia",
        "type": kind,
        "subject": acct,
        "time": instant(t),
        "data": {"kind": kind, "acct": acct} | data,
    }


def item(name, news_at, **fields):
    news = {} if news_at is None else {"newsAt": instant(news_at)}
    alert = {"alertId": name, "rule": "house-decay", "level": "IDOC", "at": instant(now())}
    return alert | {"text": f"{name} is in danger."} | news | fields


def notice(acct, *items, **fields):
    news_at = max(one.get("newsAt", "") for one in items)
    return event_of("account.notice", acct, now(), **{"newsAt": news_at, "items": items} | fields)


def day(milliseconds):
    moment = datetime.fromtimestamp(milliseconds / 1000, timezone.utc)
    return f"{moment:%A} {moment.day} {moment:%B, %H:%M} UTC"


def published(sidecar, broker, prefix):
    for topic in "notices", "logins":
        last = {event["id"] for event in sidecar.events(topic=topic)}
        wait_for(
            lambda topic=topic, last=last: (
                last
                <= {
                    json.loads(r.value)["id"]
                    for r in broker.records(f"{prefix}.{topic}")
                    if r.value
                }
            ),
            f"{topic} to reach Kafka",
        )


def check_weekend_mails(inbox, friday):
    mails = inbox.take(*PLAYERS[:5])
    for mail in mails:
        print(mail["Subject"], mail.get_content(), sep="\n")
    aldric, brenna, cedric, dara, edda = (mail.get_content() for mail in mails)
    assert re.findall(r'"Shop (\d+)"', aldric) == [str(n) for n in range(1, 16)]
    assert day(friday + 90 * HOUR) in aldric
    for part in "<b>Þórr</b> Bcc: x", "Felucca (633, 858)", day(friday + 80 * HOUR), "sign":
        assert part in brenna
    assert "203.0.113.7" in cedric
    assert "was dismissed" in dara and "moving crate" in dara and "UTC" not in dara
    assert day(friday + 104 * HOUR) in edda and day(friday + 80 * HOUR) not in edda


def check_receiver(url, sidecar, inbox, friday):
    """Posts what a webhook owes after the weekend, with failures and repeats."""
    sidecar.deliver(*weekend(friday))
    (removed,) = (event for event in sidecar.events() if event["type"] == "account.removed")
    notices = sidecar.get("/v1/notices").json()["items"]
    assert post_event(url, notices[0], WRONG_SECRET) == 401
    inbox.answer = "451 Try later"
    assert post_event(url, notices[0]) >= 500
    inbox.answer = "250 OK"
    assert {post_event(url, event) for event in [removed, *notices] * 2} == {204}
    check_weekend_mails(inbox, friday)


class Php(Receiver):
    RELEASED_TABLE = """CREATE TABLE links (
        shard VARCHAR(64) NOT NULL, acct VARCHAR(256) NOT NULL, email VARCHAR(254) NOT NULL,
        linked_at BIGINT NOT NULL, mailed_news_at VARCHAR(24) NOT NULL DEFAULT '',
        PRIMARY KEY (shard, acct))"""

    def __init__(self, spawn, inbox, folder):
        self.inbox, self.site, port = inbox, shutil.copytree(PHP, folder / "site"), free_port()
        self.hook, self.database = f"http://127.0.0.1:{port}/receiver.php", folder / "site.db"
        self.log, self.sendmail = folder / "php.log", folder / "sendmail.py"
        self.config = (
            f"<?php return [\n'secret' => '{SECRET}',\n'dsn' => 'sqlite:{self.database}',\n"
            "'from' => 'notices@example.org',\n'unsubscribe' => 'https://example.org/profile',\n];\n"
        )
        (self.site / "config.php").write_text(self.config)
        with closing(sqlite3.connect(self.database)) as db:
            db.executescript((PHP / "links.sql").read_text())
        self.sendmail.write_text(
            "import email, smtplib, sys\n"
            f"smtplib.SMTP('127.0.0.1', {inbox.port})"
            ".send_message(email.message_from_bytes(sys.stdin.buffer.read()))"
        )
        # As on a careless host, which shows every error and sends output at once.
        settings = [
            f'sendmail_path="{sys.executable} {self.sendmail}"',
            f"error_log={self.log}",
            "log_errors=1",
            "display_errors=1",
            "error_reporting=-1",
            "output_buffering=0",
            "zend.exception_ignore_args=0",
            "opcache.enable=0",
        ]
        self.log.touch()
        flags = [f"-d{setting}" for setting in settings]
        spawn("php", *flags, "-S", f"127.0.0.1:{port}", "-t", self.site, port=port)

    def add_link(self, acct, linked_at, created=None, mailed=None):
        row = {"linked_at": linked_at // 1000, "acct_created": created and instant(created)}
        insert_link(self.database, acct=acct, mailed_news_at=mailed, **row)


BOM = "\ufeff"


class Node:
    def __init__(self, spawn, broker, prefix, folder):
        self.spawn, self.broker, self.prefix, self.folder = spawn, broker, prefix, folder
        self.links, self.log = folder / "links.json", folder / "told.log"
        self.links.write_text("[]")
        self.process, self.seen = None, 0

    def launch(self):
        built = ROOT / "build/node-notices"
        subprocess.run([ROOT / "node_modules/.bin/tsc", "-p", NODE, "--outDir", built], check=True)
        flags = ["--brokers", self.broker.address, "--topic-prefix", self.prefix]
        with self.log.open("a") as output:
            self.process = self.spawn(
                "node", built / "main.js", *flags, cwd=self.folder, stdout=output
            )

    def add_link(self, acct, linked_at, created=None, mailed=None):
        link = {"shard": "britannia", "acct": acct, "linkedAt": instant(linked_at)}
        link |= {"acctCreated": instant(created)} if created else {}
        others = [one for one in json.loads(self.links.read_text()) if one["acct"] != acct]
        (self.folder / "next").write_text(json.dumps([*others, link]))
        (self.folder / "next").replace(self.links)
        if mailed:
            told = [*self.told().items(), (f"britannia/{acct}", mailed)]
            (self.folder / "told.json").write_text(json.dumps(told))

    def linked(self):
        return sorted({link["acct"] for link in json.loads(self.links.read_text())} - {"last"})

    def told(self):
        saved = self.folder / "told.json"
        return dict(json.loads(saved.read_text())) if saved.exists() else {}

    def printed(self):
        """The accounts and their items, since the last call."""
        rows = [row for row in map(json.loads, self.log.read_text().splitlines()) if "items" in row]
        new, self.seen = rows[self.seen :], len(rows)
        return [(row["account"].removeprefix("britannia/"), row["items"]) for row in new]

    def take(self, *events):
        """The news of one more account shows when the events before it have been handled."""
        marker = notice("last", item("Last", now()))
        if not self.process:
            for topic in "notices", "logins":
                self.broker.create_topic(f"{self.prefix}.{topic}", 1, {})
        with closing(KafkaProducer(bootstrap_servers=self.broker.address)) as producer:
            for event in *events, marker:
                topic = "logins" if event["type"] == "account.removed" else "notices"
                key, value = f"britannia/{event['subject']}".encode(), json.dumps(event).encode()
                producer.send(f"{self.prefix}.{topic}", value, key).get(20)
        if not self.process:
            self.add_link("last", now())
            self.launch()
        wait_for(lambda: self.told().get("britannia/last") == marker["data"]["newsAt"], "news", 60)
        return sorted((acct, "\n".join(items)) for acct, items in self.printed() if acct != "last")


CREATED = 1_709_287_200_012  # 2024-03-01T10:00:00.012Z


FIRST = {"acctCreated": "2024-03-01T10:00:00.0129999Z"}
SECOND = {"acctCreated": "2024-03-01T11:00:00.013+01:00"}
