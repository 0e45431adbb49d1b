"""The pages. Jinja escapes all that the templates print."""

import logging
import math
import secrets
import threading
from smtplib import SMTPRecipientsRefused
from urllib.error import HTTPError

from flask import Blueprint, Response, redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeTimedSerializer
from werkzeug.exceptions import BadRequest, HTTPException

from . import dates, events, links, mail, settings, sidecar

PROBLEMS = {
    400: "No mail can be sent to that address. Check how you typed it.",
    404: "That code is wrong, used or too old. Type [link in the game for a new one.",
    429: "That was too many wrong codes. Try again in ten minutes.",
    503: "This does not work right now. Try again in a few minutes.",
}

blueprint = Blueprint("pages", __name__)
one_sign_in = threading.Lock()
signer = URLSafeTimedSerializer(settings.SECRET_KEY, salt="confirm")


def say(text: str, status: int = 200, button: str = "") -> ResponseReturnValue:
    return render_template("message.html", text=text, button=button), status


def first_date(thing: links.Json) -> float:
    derived = map(thing.get("derived", {}).get, ("collapseAt", "condemnAt", "dismissalAt"))
    return min(filter(None, map(dates.millis, [*derived, thing.get("sinksAt")])), default=math.inf)


@blueprint.app_template_global()
def csrf_token() -> str:
    return str(session.setdefault("csrf", links.new_token()))


def check_csrf() -> None:
    """Another site can make a browser post a form, but it cannot read this token."""
    if not secrets.compare_digest(request.form.get("csrf", "").encode(), csrf_token().encode()):
        raise BadRequest("This form is too old, or your browser blocks cookies.")


@blueprint.after_request
def keep_private(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["Cache-Control"] = "no-store"
    return response


@blueprint.app_errorhandler(HTTPException)
def refused(error: HTTPException) -> ResponseReturnValue:
    return say(error.description or "", error.code or 500)


@blueprint.errorhandler(OSError)
def unavailable(error: OSError) -> ResponseReturnValue:
    logging.warning("the sidecar or the mail server failed: %s", error)
    again = "Try again" if request.endpoint == "pages.confirm" else ""
    return say(PROBLEMS[503], 503, again)


@blueprint.get("/")
def home() -> ResponseReturnValue:
    if not (link := links.by_token("session", session.get("link", ""))):
        return render_template("link.html")
    found = {
        topic: sidecar.state(topic, link) for topic in ("notices", "houses", "vendors", "boats")
    }
    # The sidecar is asked by name, and it may know of a new owner before the portal does.
    if any(link.owner_of(data) == "later" for listed in found.values() for data in listed):
        with links.transaction() as db:
            links.remove(db, link)
        return render_template("link.html")
    own = {
        topic: sorted((one for one in listed if link.owner_of(one) == "same"), key=first_date)
        for topic, listed in found.items()
    }
    return render_template("property.html", link=link, **own)


@blueprint.post("/link")
def link_account() -> ResponseReturnValue:
    check_csrf()
    email = request.form["email"].strip()
    if not mail.is_address(email):
        return render_template("link.html", problem=PROBLEMS[400]), 400
    try:
        with one_sign_in:
            account = sidecar.redeem(request.form["code"][:100], request.remote_addr, csrf_token())
            is_repeat = account.pop("typed", None) == email
            link = links.sign_in(account, is_repeat)
            is_new = not link.confirmed or link.email.lower() != email.lower()
            if is_new and not is_repeat:
                token = signer.dumps([link.confirm_token, email])
                mail.send_confirmation(link.shard, email, token)
            account["typed"] = email
    except OSError as error:
        logging.warning("a sign-in failed: %s", error)
        status = 400 if isinstance(error, SMTPRecipientsRefused) and mail.is_final(error) else 503
        if isinstance(error, HTTPError) and error.code in (404, 429):
            status = error.code
        return render_template("link.html", problem=PROBLEMS[status]), status
    session.update(link=link.session_token, asked=email if is_new else "")
    return redirect("/", 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    """In every browser, so that a copy of the cookie is worth nothing."""
    check_csrf()
    with links.transaction() as db:
        if link := links.by_token("session", session.get("link", "")):
            links.save(db, link, session_token=links.new_token())
            sidecar.forget_codes(link.acct)
    session.clear()
    return redirect("/", 303)


# Mail scanners open every address in a mail, so the next two act only on a POST.
# The secret in the address does the work of a CSRF token.


@blueprint.route("/confirm/<token>", methods=["GET", "POST"])
def confirm(token: str) -> ResponseReturnValue:
    try:
        secret, email = signer.loads(token, max_age=24 * 3600)
    except BadData:
        secret = email = ""
    with links.transaction() as db:
        link = links.by_token("confirm", secret)
        if not link:
            return say("This link is too old or cut off. Sign in to see your address.", 404)
        if request.method != "POST":
            return say(f"Send warnings from {link.shard} to {email}?", button="Confirm")
        if not link.confirmed or link.email != email:
            # The links in the mails to any other address stop working.
            fresh = {"mailed_news_at": "", "unsubscribe_token": links.new_token()}
            link = links.save(db, link, email=email, confirmed=True, **fresh)
        # If the warnings that stand cannot be mailed, nothing is confirmed yet.
        for notice in sidecar.state("notices", link):
            events.take_notice(db, link, notice)
    return say("Your address is confirmed. We write only when something needs you.")


@blueprint.route("/unsubscribe/<token>", methods=["GET", "POST"])
def unsubscribe(token: str) -> ResponseReturnValue:
    with links.transaction() as db:
        if not (link := links.by_token("unsubscribe", token)):
            advice = "If mails still come, use the link in the latest one, or sign in."
            return say(
                f"This link was used before, or is cut off, so nothing changed. {advice}", 404
            )
        if request.method != "POST":
            return say("Stop the mails, and unlink this game account?", button="Unsubscribe")
        links.remove(db, link)
    return say("You will get no more mail for this game account.")
