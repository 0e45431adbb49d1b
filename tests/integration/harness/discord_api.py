"""The three routes of Discord's API that a bot needs, as Discord's documentation gives them."""

import json
import re
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from harness.frames import Json
from harness.waiting import wait_for

TOKEN = "MTIz.a-bots.token"
SERVER = "1234567890123456789"
Reply = tuple[int, Any, dict[str, str]]


def error(status: int, code: int) -> Reply:
    return status, {"message": "No", "code": code}, {}


class DiscordApi:
    def __init__(self) -> None:
        self.token = TOKEN
        self.members: list[Json] = []
        self.messages: list[Json] = []  # Each with the `user` who got it.
        self.requests: list[tuple[float, str]] = []
        self.refusal: Callable[[str], Reply | None] = lambda _: None
        api = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self) -> None:
                status, body, headers = api._answer(self)
                text = json.dumps(body).encode()
                self.send_response(status)
                for name, value in (headers | {"Content-Length": str(len(text))}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text)

            def do_POST(self) -> None:
                self.do_GET()

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def join(self, user_id: int, username: str, nick: str | None = None, **user: object) -> Json:
        self.members.append(
            {"user": {"id": str(user_id), "username": username} | user, "nick": nick}
        )
        return self.members[-1]

    def settings(self, **more: object) -> dict[str, object]:
        api = f"http://127.0.0.1:{self._server.server_port}/api/v10"
        table = {"token": TOKEN, "server": SERVER, "api": api} | more
        return {f"discord.{key}": value for key, value in table.items()}

    def take(self) -> Json:
        (message,) = wait_for(lambda: self.messages, "a direct message", 40)
        self.messages = []
        return message

    def _answer(self, request: BaseHTTPRequestHandler) -> Reply:
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        url = urlsplit(request.path)
        route = f"{request.command} {url.path.removeprefix('/api/v10')}"
        self.requests.append((time.monotonic(), route))
        if not re.match(r"DiscordBot \(\S+, \S+\)", request.headers["User-Agent"]):
            return error(403, 40333)
        if request.headers["Authorization"] != f"Bot {self.token}":
            return error(401, 0)
        if refusal := self.refusal(route):
            return refusal
        if route == f"GET /guilds/{SERVER}/members/search":
            query = parse_qs(url.query)
            return 200, self._search(query["query"][0])[: int(query.get("limit", "1")[0])], {}
        if route == "POST /users/@me/channels":
            return 200, {"id": "9" + json.loads(body)["recipient_id"], "type": 1}, {}
        if channel := re.fullmatch(r"POST /channels/9(\d+)/messages", route):
            message = json.loads(body)
            if len(message["content"]) > 2000 or len(message["nonce"]) > 25:
                return error(400, 50035)
            self.messages.append(message | {"user": int(channel[1])})
            return 200, {"id": "77"}, {}
        return error(404, 10004)

    def _search(self, start: str) -> list[Json]:
        def begins(member: Json) -> bool:
            names = member["user"]["username"], member["nick"] or ""
            return any(name.lower().startswith(start.lower()) for name in names)

        return list(filter(begins, self.members))
