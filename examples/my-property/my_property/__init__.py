"""A portal where players link a game account, see its houses and vendors, and get its notices."""

from flask import Flask

from . import dates, kafka_feed, letter, links, pages, settings, webhook


def create_app() -> Flask:
    app = Flask(__name__)
    app.config.update(
        SECRET_KEY=settings.SECRET_KEY,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=settings.URL.startswith("https:"),
        MAX_CONTENT_LENGTH=1 << 20,
    )
    app.jinja_env.globals.update(when=dates.when, millis=dates.millis, say=letter.paragraph)
    app.register_blueprint(pages.blueprint)
    if settings.WEBHOOK_SECRET:
        app.register_blueprint(webhook.blueprint)
    app.cli.add_command(kafka_feed.follow)
    links.create_tables()
    return app
