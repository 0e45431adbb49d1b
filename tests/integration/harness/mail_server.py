"""A real SMTP server on loopback, with TLS and a login, whose answers a test chooses."""

import asyncio
import email
import email.policy
import socket
import ssl
import subprocess
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult, Envelope

from harness.waiting import wait_for

SENDER = "shard@example.com"
PASSWORD = 'a "pass" word$'


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as held:
        return int(held.getsockname()[1])


def make_certificate(path: Path, issued_for: str = "DNS:localhost,IP:127.0.0.1") -> Path:
    """The file holds its key too."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=test -keyout -"
    command = [*request.split(), "-addext", f"subjectAltName={issued_for}"]
    path.write_bytes(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return path


def server_context(certificate: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context


@dataclass
class Mail:
    sender: str
    to: str
    raw: bytes

    @property
    def message(self) -> EmailMessage:
        return email.message_from_bytes(self.raw, policy=email.policy.strict)

    @property
    def subject(self) -> str:
        return str(self.message["Subject"])

    @property
    def text(self) -> str:
        return str(self.message.get_content()).replace("\r\n", "\n")


class MailServer:
    """It is down until `start`. `tls` is starttls, implicit or none."""

    def __init__(self, certificate: Path, tls: str = "starttls") -> None:
        self.certificate, self.tls, self.port = certificate, tls, free_port()
        self.mails: list[Mail] = []
        self.password = PASSWORD
        self.logins = 0
        # By the command, or by "RCPT address".
        self.refusals: dict[str, str] = {}
        self.refused = 0
        self.hangs = False  # After it has taken a mail.
        self._controller: Controller | None = None
        self._connections: list[asyncio.Transport] = []

    def start(self) -> "MailServer":
        context = server_context(self.certificate)
        self._controller = Controller(
            self,
            hostname="127.0.0.1",
            port=self.port,
            ready_timeout=20,
            ssl_context=context if self.tls == "implicit" else None,
            tls_context=context if self.tls == "starttls" else None,
            require_starttls=self.tls == "starttls",
            auth_require_tls=self.tls == "starttls",
            authenticator=self._log_in,
        )
        self._controller.start()
        return self

    def stop(self) -> None:
        if self._controller:
            # Else they would stay open, and never answer.
            for connection in self._connections:
                self._controller.loop.call_soon_threadsafe(connection.abort)
            self._controller.stop()
        self._controller, self._connections = None, []

    def _log_in(self, *given: Any) -> AuthResult:
        self.logins += 1
        self._connections.append(given[0].transport)
        is_right = given[-1] == (SENDER.encode(), self.password.encode())
        return AuthResult(success=is_right, handled=False)

    def _refusal(self, command: str) -> str | None:
        self.refused += command in self.refusals
        return self.refusals.get(command)

    async def handle_MAIL(
        self, _: Any, session: Any, envelope: Envelope, address: str, __: Any
    ) -> str:
        if not session.authenticated:
            return "530 5.7.0 Authentication required"
        if refusal := self._refusal("MAIL"):
            return refusal
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, _: Any, __: Any, envelope: Envelope, address: str, ___: Any) -> str:
        if refusal := self._refusal(f"RCPT {address}"):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _: Any, __: Any, envelope: Envelope) -> str:
        if refusal := self._refusal("DATA"):
            return refusal
        (to,) = envelope.rcpt_tos
        self.mails.append(Mail(envelope.mail_from or "", to, envelope.original_content or b""))
        while self.hangs:
            await asyncio.sleep(0.02)
        return "250 OK"

    @property
    def env(self) -> dict[str, str]:
        return {"SSL_CERT_FILE": str(self.certificate)}

    def settings(self, **more: object) -> dict[str, object]:
        url = f"{'smtps' if self.tls == 'implicit' else 'smtp'}://127.0.0.1:{self.port}"
        table = {"url": url, "user": SENDER, "password": PASSWORD} | more
        return {f"mail.{key}": value for key, value in table.items()}

    def take(self, count: int = 1) -> list[Mail]:
        """Exactly so many have come since the last call."""
        wait_for(lambda: len(self.mails) >= count, f"{count} mails", 60)
        taken, self.mails = self.mails, []
        if len(taken) != count:
            raise AssertionError([(mail.to, mail.subject) for mail in taken])
        return taken
