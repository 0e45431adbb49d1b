"""The pages. Jinja escapes all that the templates print."""

import logging
import secrets
import time
from urllib.error import HTTPError

from flask import Blueprint, Response, abort, redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from . import events, links, mail, sidecar

CONFIRM_SECONDS = 24 * 3600
REFUSALS = {
    404: "That code is wrong, used or too old. Type [link in the game for a new one.",
    429: "That was too many wrong codes. Try again in ten minutes.",
}

blueprint = Blueprint("pages", __name__)


def say(text: str, status: int = 200, button: str = "") -> ResponseReturnValue:
    return render_template("message.html", text=text, button=button), status


@blueprint.app_template_global()
def csrf_token() -> str:
    return str(session.setdefault("csrf", secrets.token_urlsafe(24)))


def check_csrf() -> None:
    """Another site can make a browser post a form, but it cannot read this token."""
    if not secrets.compare_digest(request.form.get("csrf", "").encode(), csrf_token().encode()):
        abort(400, "This form is too old. Load the page again.")


@blueprint.after_request
def keep_private(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["Cache-Control"] = "no-store"
    return response


@blueprint.errorhandler(OSError)
def unavailable(error: OSError) -> ResponseReturnValue:
    logging.warning("the sidecar or the mail server failed: %s", error)
    return say("This does not work right now. Try again in a few minutes.", 503)


@blueprint.get("/")
def home() -> ResponseReturnValue:
    if not (link := links.by_token("session", session.get("link", ""))):
        return render_template("link.html")
    # The sidecar is asked by name, and it may know of a new owner before the portal does.
    found = [sidecar.state(route, link) for route in ("houses", "vendors", "notices")]
    if any(link.owner_of(data) == "later" for listed in found for data in listed):
        with links.transaction() as db:
            links.remove(db, link)
        return render_template("link.html")
    houses, vendors, _ = (
        [data for data in listed if link.owner_of(data) == "same"] for listed in found
    )
    return render_template("property.html", link=link, houses=houses, vendors=vendors)


@blueprint.post("/link")
def link_account() -> ResponseReturnValue:
    check_csrf()
    email = request.form["email"].strip()
    # The address is checked first, since a code works only once.
    if not mail.is_address(email):
        return render_template("link.html", problem="That is not a mail address."), 400
    try:
        account = sidecar.redeem(request.form["code"][:100], request.remote_addr or "")
    except HTTPError as error:
        if error.code not in REFUSALS:
            raise
        return render_template("link.html", problem=REFUSALS[error.code]), error.code
    link = links.add(account, email)
    if not link.confirmed:
        try:
            mail.send_confirmation(link)
        except OSError as error:
            logging.warning("a confirmation was not sent: %s", error)
            problem = "We could not mail that address. Check it, and try again with a new code."
            return render_template("link.html", problem=problem), 503
    session.clear()
    session["link"] = link.session_token
    return redirect("/", 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    check_csrf()
    session.clear()
    return redirect("/", 303)


# Mail scanners open every address in a mail, so the next two act only on a POST.
# The secret in the address does the work of a CSRF token.


@blueprint.route("/confirm/<token>", methods=["GET", "POST"])
def confirm(token: str) -> ResponseReturnValue:
    link = links.by_token("confirm", token)
    if not link or time.time() > link.linked_at + CONFIRM_SECONDS:
        return say("This confirmation is too old. Type [link in the game to start again.", 404)
    if request.method != "POST":
        return say(f"Send warnings from {link.shard} to {link.email}?", button="Confirm")
    links.confirm(token)
    # The account's notice may have passed while there was nobody to mail it to.
    for notice in sidecar.state("notices", link):
        events.take_notice(link.shard, notice)
    return say("Your address is confirmed. We write only when something needs you.")


@blueprint.route("/unsubscribe/<token>", methods=["GET", "POST"])
def unsubscribe(token: str) -> ResponseReturnValue:
    if request.method != "POST":
        return say("Stop the mails, and unlink this game account?", button="Unsubscribe")
    links.unsubscribe(token)
    return say("You will get no more mail for this game account.")
