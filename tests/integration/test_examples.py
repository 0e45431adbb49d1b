"""The programs in examples/, with a real sidecar, broker, mail server and browser."""

import email
import email.policy
import hashlib
import json
import os
import re
import shutil
import socket
import sqlite3
import ssl
import subprocess
import sys
import time
from contextlib import closing, suppress
from datetime import datetime, timezone
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from kafka import KafkaProducer
from standardwebhooks import Webhook

from harness import EXAMPLES, ROOT, shardwire, wait_for
from harness.frames import HOUR, beat, house, instant, sweep, vendor_due
from harness.mail_server import free_port
from harness.safes import with_safes
from harness.weekend import ODD_NAME, PLAYERS, break_in, idoc, now, weekend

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


@pytest.fixture
def inbox():
    handler = Inbox()
    server = Controller(handler, hostname="127.0.0.1", port=handler.port, ready_timeout=20)
    server.start()
    yield handler
    server.stop()


@pytest.fixture
def spawn():
    started = []

    def run(*command, port=None, **options):
        def listens():
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return True

        started.append(subprocess.Popen(command, **options))
        wait_for(lambda: port is None or listens(), "the website to listen")
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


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


@pytest.fixture
def portal(spawn, inbox, tmp_path):
    return Portal(spawn, inbox, tmp_path)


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


def test_the_examples_pin_what_is_tested():
    tested = (ROOT / "scripts/lib/requirements.txt").read_text().splitlines()
    assert set((PORTAL / "requirements.txt").read_text().splitlines()) <= set(tested)
    tools, own = (json.loads((folder / "package.json").read_text()) for folder in (ROOT, NODE))
    assert (own["dependencies"] | own["devDependencies"]).items() <= tools[
        "devDependencies"
    ].items()


def test_the_generated_types_are_current(tmp_path):
    copy = shutil.copytree(
        NODE, tmp_path / "examples/node-notices", ignore=lambda *_: ["node_modules"]
    )
    shutil.copytree(EXAMPLES.parent / "docs", tmp_path / "docs")
    (copy / "node_modules").symlink_to(ROOT / "node_modules")
    (copy / "account-notice.ts").unlink()
    subprocess.run(["npm", "run", "--offline", "types"], cwd=copy, check=True)
    assert (copy / "account-notice.ts").read_text() == (NODE / "account-notice.ts").read_text()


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
    page.get_by_text("Ingots").wait_for()
    assert page.locator("td:first-child").all_inner_texts() == [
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
    time.sleep(1)  # The removal is dated a second ahead.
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


def test_the_portal_logs_in_only_to_a_mail_server_that_it_trusts(sidecar, portal, inbox, tmp_path):
    certificate, key, port = tmp_path / "mail.crt", tmp_path / "mail.key", free_port()
    flags = "-x509 -newkey rsa:2048 -nodes -subj /CN=mail -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", "req", *flags.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    server = Controller(
        inbox,
        hostname="127.0.0.1",
        port=port,
        ready_timeout=20,
        tls_context=tls,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=given[-1] == (b"portal", b"123")),
    )
    portal.env |= {
        "PORTAL_SMTP": f"127.0.0.1:{port}",
        "PORTAL_SMTP_USER": "portal",
        "PORTAL_SMTP_PASSWORD": "123",
    }
    server.start()
    try:
        website = portal.serve(sidecar)
        assert portal.submit(give_code(sidecar, "aldric", now()), "aldric@example.org")[0] == 503
        website.kill()
        website.wait()
        portal.env["SSL_CERT_FILE"] = str(certificate)
        portal.serve(sidecar)
        portal.link("aldric", now())
    finally:
        server.stop()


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


@pytest.fixture
def php(inbox, spawn, tmp_path):
    return Php(spawn, inbox, tmp_path)


def test_the_php_receiver_mails_once(sidecar, inbox, php):
    for player in PLAYERS:
        php.add_link(player, now() - 60_000)
    check_receiver(php.hook, sidecar, inbox, now() - 72 * HOUR)


BOM = "\ufeff"
HARMLESS = {
    "clean": lambda text: text,
    "bom": lambda text: BOM + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom and crlf": lambda text: BOM + text.replace("\n", "\r\n"),
    "stray output": lambda text: f"\n<p>{SECRET}</p>{' ' * 100_000}{text}?>\n\n",
    "a warning": lambda text: text.replace("return", "echo $nothing; return"),
}
BROKEN = {
    "empty": lambda _: "",
    "no tag": lambda text: text.replace("<?php", ""),
    "no return": lambda text: text.replace("return", "$config ="),
    "no arrow": lambda text: text.replace("'secret' =>", "'secret'"),
    "no arrow after a bom": lambda text: BOM + text.replace("'secret' =>", "'secret'"),
    "no quotes": lambda text: text.replace(f"'{SECRET}'", SECRET),
    "exit": lambda text: text.replace("return", f"exit('{SECRET}'); return"),
    "flush and exit": lambda text: text.replace("return", "ob_flush(); flush(); exit; return"),
    "fatal": lambda text: text.replace("return", "function time() {} return"),
    "placeholder": lambda text: text.replace(SECRET, "whsec_..."),
    "empty key": lambda text: text.replace(SECRET, "whsec_"),
    "wrong database": lambda text: text.replace("site.db", "other.db"),
    "wrong driver": lambda text: text.replace("sqlite:", "sqllite:"),
    **{
        f"misspelled {key}": lambda text, key=key: text.replace(f"'{key}'", f"'{key}s'")
        for key in ("secret", "dsn", "from", "unsubscribe")
    },
}


@pytest.mark.parametrize("change", HARMLESS)
def test_the_php_receiver_overlooks_what_its_config_prints(php, inbox, change):
    (php.site / "config.php").write_bytes(HARMLESS[change](php.config).encode())
    php.add_link("aldric", now())
    event = notice("aldric", item("Oak", now()))
    refusal = fetch(signed(php.hook, event, WRONG_SECRET))
    assert refusal == (401, "The signature is wrong or too old.")
    inbox.answer = "451 Try later"
    assert post_event(php.hook, event) == 500
    inbox.answer = "250 OK"
    assert fetch(signed(php.hook, event)) == (204, "")
    assert inbox.take("aldric")[0]["From"] == "notices@example.org"


def test_the_php_receiver_refuses_until_it_is_repaired_and_keeps_its_secret(php, inbox):
    php.add_link("aldric", now())
    event, config = notice("aldric", item("Oak", now())), php.site / "config.php"
    faults = [
        *((config, change(php.config).encode()) for change in BROKEN.values()),
        (config, php.config.encode("utf-16")),
        (config, None),
        (php.sendmail, b"raise SystemExit(75)"),
        (php.sendmail, None),
    ]
    for path, content in faults:
        good = path.read_bytes()
        path.unlink()
        if content is not None:
            path.write_bytes(content)
        status, text = fetch(signed(php.hook, event))
        forged_status, forged_text = fetch(signed(php.hook, event, WRONG_SECRET))
        assert status == 500 and forged_status in (401, 500), (path, content)
        printed = (text + forged_text + php.log.read_text()).replace("\0", "")
        assert SECRET[:12] not in printed, content
        path.write_bytes(good)
    inbox.take()
    assert [acct for acct, _ in php.take(event)] == ["aldric"]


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


@pytest.fixture
def node(spawn, broker, prefix, tmp_path):
    return Node(spawn, broker, prefix, tmp_path)


def test_the_node_example_tells_each_linked_account_once(start_with_kafka, broker, prefix, node):
    sidecar = start_with_kafka(settings={"kafka.delivery": "exactly-once"})
    friday = now() - 72 * HOUR
    for player in PLAYERS:
        node.add_link(player, friday)
    sidecar.deliver(*weekend(friday), *break_in("Zed", now()))
    published(sidecar, broker, prefix)

    def told(count):
        wait_for(lambda: len(node.told()) >= count, "news", 60)
        return sorted((acct, len(items)) for acct, items in node.printed())

    node.launch()
    assert told(5) == [("aldric", 15), *((player, 1) for player in PLAYERS[1:5])]
    wait_for(lambda: node.linked() == PLAYERS[:-1], "Hale to be unlinked")
    node.process.kill()
    node.launch()
    node.add_link("zed", now())
    assert told(6) == [("zed", 1)]
    assert sidecar.command("account", "erase", "Dara", "--yes").returncode == 0
    wait_for(lambda: "britannia/dara" not in node.told(), "the erased account to be forgotten")
    assert "dara" not in node.linked()


@pytest.fixture(params=["portal", "php", "node"])
def website(request):
    example = request.getfixturevalue(request.param)
    if request.param == "portal":
        example.serve(request.getfixturevalue("sidecar"))
    return example


CREATED = 1_709_287_200_012  # 2024-03-01T10:00:00.012Z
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


FIRST = {"acctCreated": "2024-03-01T10:00:00.0129999Z"}
SECOND = {"acctCreated": "2024-03-01T11:00:00.013+01:00"}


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
