"""Sends mail by SMTP. Mails are plain text, and no header holds a name from the game."""

import re
import smtplib
import ssl
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from functools import partial
from urllib.parse import urlsplit

from . import letter, settings
from .links import Json, Link


def is_address(text: str) -> bool:
    """Stricter than the standard, so that it is one address and nothing else in a header."""
    pattern = r"[\w+'-]+(\.[\w+'-]+)*@[a-z0-9-]+(\.[a-z0-9-]+)+"
    return len(text) <= 254 and re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE) is not None


def send(to: str, subject: str, body: str, headers: dict[str, str]) -> None:
    message = EmailMessage()
    message.set_content(body, cte="quoted-printable")
    # Python would encode a long address to fold it, and mail programs do not read that.
    message.policy = message.policy.clone(max_line_length=998)
    for name, value in {
        "From": settings.MAIL_FROM,
        "To": to,
        "Subject": subject,
        "Date": formatdate(),
        "Message-ID": make_msgid(domain=urlsplit(settings.URL).hostname),
        "Auto-Submitted": "auto-generated",
        **headers,
    }.items():
        message[name] = value
    host, _, port = settings.SMTP.partition(":")
    tls = ssl.create_default_context()
    connect = partial(smtplib.SMTP_SSL, context=tls) if port == "465" else smtplib.SMTP
    with connect(host, int(port or 25), timeout=10) as server:
        if settings.SMTP_USER:
            if port != "465":
                server.starttls(context=tls)
            server.login(settings.SMTP_USER, settings.SMTP_PASSWORD)
        server.send_message(message)


def send_confirmation(shard: str, to: str, token: str) -> None:
    # It does not name the account, since the address may be mistyped.
    body = (
        f"Do you want warnings about your property and logins on {shard}\n"
        "at this address? Then confirm it within a day:\n\n"
        f"{settings.URL}/confirm/{token}\n\n"
        "If you did not ask for this, do nothing. You will get no more mail.\n"
    )
    send(to, f"[{shard}] Confirm your address", body, {})


def send_notice(link: Link, notice: Json) -> None:
    unsubscribe = f"{settings.URL}/unsubscribe/{link.unsubscribe_token}"
    text = letter.body(link.shard, notice, link.mailed_news_at)
    body = (
        f"{text}\n\n-- \n"
        f"Your houses and vendors: {settings.URL}/\n"
        f"Stop these mails: {unsubscribe}\n"
    )
    headers = {
        "List-Unsubscribe": f"<{unsubscribe}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }
    send(link.email, letter.subject(link.shard, notice), body, headers)


def is_final(error: OSError) -> bool:
    """A spent quota, or a server that will not relay for us, is not this player's doing."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        ((code, words),) = error.recipients.values()
        return code >= 500 and not words.startswith((b"5.4.5", b"5.7."))
    refused = isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500
    return refused and "5.4.5" not in str(error)
