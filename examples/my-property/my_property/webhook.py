"""Takes events from the sidecar's webhook."""

import logging

from flask import Blueprint, request
from standardwebhooks.exceptions import WebhookVerificationError
from standardwebhooks.webhooks import Webhook

from . import events, settings

blueprint = Blueprint("webhook", __name__)


@blueprint.post("/webhook")
def receive() -> tuple[str, int]:
    verifier = Webhook(settings.WEBHOOK_SECRET)
    try:
        event = verifier.verify(request.get_data(), dict(request.headers))
    except (WebhookVerificationError, ValueError):
        return "The signature is wrong or too old.", 401
    try:
        events.handle(event)
    except OSError as error:
        # The sidecar tries again, with the notice that is the latest by then.
        logging.warning("a mail must wait: %s", error)
        return "The mail server did not take the mail.", 503
    return "", 204
