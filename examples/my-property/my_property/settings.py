"""Each comes from the environment: URL from PORTAL_URL, and so on."""

import os
import sys


def read(name: str, default: str | None = None) -> str:
    if (value := os.environ.get(f"PORTAL_{name}", "").strip() or default) is None:
        sys.exit(f"set PORTAL_{name}; README.md says what it holds")
    return value


# Links in mails start with this, never with a request's Host header, which the visitor chooses.
URL = read("URL").rstrip("/")
SECRET_KEY = read("SECRET_KEY")
READ_TOKEN = read("READ_TOKEN")
MAIL_FROM = read("MAIL_FROM")
SIDECAR = read("SIDECAR", "http://127.0.0.1:7780").rstrip("/")
DATABASE = read("DATABASE", "my-property.db")
WEBHOOK_SECRET = read("WEBHOOK_SECRET", "")
SMTP = read("SMTP", "127.0.0.1:25")
SMTP_USER = read("SMTP_USER", "")
SMTP_PASSWORD = read("SMTP_PASSWORD", "")
