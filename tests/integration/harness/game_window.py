"""A shard's link, with the players who type in its game."""

import re
from collections.abc import Mapping
from itertools import count

from harness.accounts import FIRST
from harness.frames import Json
from harness.mail_server import MailServer
from harness.sidecar import Sidecar
from harness.waiting import wait_for


def code_in(text: str) -> str:
    found: list[str] = re.findall(r"notify (\d{8})\b", text)
    return found[0]


def as_flags(settings: Mapping[str, object]) -> list[str]:
    return [f"--set={key}={value}" for key, value in settings.items()]


def output(sidecar: Sidecar, kind: str, **wanted: object) -> Json:
    """That output in /v1/status, once it has these values."""

    def matching() -> Json | None:
        outputs: list[Json] = sidecar.get("/v1/status").json()["outputs"]
        (one,) = (one for one in outputs if one["kind"] == kind)
        return one if wanted.items() <= one.items() else None

    return wait_for(matching, f"{kind} with {wanted}", 40)


def subscription(sidecar: Sidecar, acct: str = "Aldric") -> Json:
    items: list[Json] = sidecar.get("/v1/subscriptions", acct=acct).json()["items"]
    return items[0] if items else {"subscribed": False}


class GameWindow:
    def __init__(self, sidecar: Sidecar, boot: str = "boot1", transport: str = "tcp") -> None:
        self.sidecar = sidecar
        self.link = sidecar.connect(transport)
        self.welcome = self.link.hello(boot=boot)
        self._seqs = count(self.welcome["ack"] + 1)
        self._ids = count(1)

    def play(self, *frames: Json) -> None:
        self.link.deliver(*(frame | {"seq": next(self._seqs)} for frame in frames))

    def ask_all(self, *asks: Json) -> list[str]:
        ids = [next(self._ids) for _ in asks]
        start = {"kind": "link.ask", "acct": "Aldric", "acctCreated": FIRST}
        self.link.send(*(start | {"id": n} | ask for n, ask in zip(ids, asks, strict=True)))
        answers = [self.link.receive() for _ in asks]
        if [(one["kind"], one["id"]) for one in answers] != [("link.answer", n) for n in ids]:
            raise AssertionError(answers)
        return ["\n".join(one["lines"]) for one in answers]

    def type(self, words: str = "", **fields: object) -> str:
        """What the player reads after `[notify WORDS`."""
        return self.ask_all({"words": words.split()} | fields)[0]

    def enter(self, **fields: object) -> str:
        return self.ask_all({"greeting": True} | fields)[0]

    def subscribe(self, server: MailServer, *accounts: str, **fields: object) -> None:
        """Each by mail to its own name at example.org."""
        by_address = {f"{acct.lower()}@example.org": acct for acct in accounts or ["Aldric"]}
        self.ask_all(*({"acct": a, "words": ["mail", to]} | fields for to, a in by_address.items()))
        mails = server.take(len(by_address))
        codes = ({"acct": by_address[mail.to], "words": [code_in(mail.text)]} for mail in mails)
        answers = self.ask_all(*(code | fields for code in codes))
        if not all(answer.startswith("Done.") for answer in answers):
            raise AssertionError(answers)
