"""A portal where players link a game account, see its houses and vendors, and get its notices."""

from flask import Flask

from . import display, kafka_feed, letter, links, pages, webhook
from .settings import settings


def create_app() -> Flask:
    app = Flask(__name__)
    app.config.update(
        SECRET_KEY=settings().secret_key,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=settings().url.startswith("https:"),
        MAX_CONTENT_LENGTH=1 << 20,
    )
    app.jinja_env.globals.update(
        place=display.place, when=display.when, say=letter.paragraph, sinks_at=display.sinks_at
    )
    app.register_blueprint(pages.blueprint)
    if settings().webhook_secret:
        app.register_blueprint(webhook.blueprint)
    app.cli.add_command(kafka_feed.follow)
    links.create_tables()
    return app
