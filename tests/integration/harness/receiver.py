"""A webhook's receiver on loopback, whose answers a test chooses."""

import base64
import contextlib
import json
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

from harness.frames import Json
from harness.sidecar import Sidecar
from harness.waiting import wait_for

SECRET = "whsec_" + base64.b64encode(b"a key that only these tests use").decode()
URL_TOKEN = "a-token-in-the-address"


@dataclass
class Post:
    path: str
    headers: dict[str, str]
    body: bytes
    at: float = field(default_factory=time.monotonic)
    accepted: bool = False

    @property
    def json(self) -> Json:
        parsed: Json = json.loads(self.body)
        return parsed


@dataclass(frozen=True)
class Answer:
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    hangs: bool = False
    breaks_off: bool = False


def check_signature(post: Post) -> Answer:
    try:
        Webhook(SECRET).verify(post.body, post.headers)
    except WebhookVerificationError:
        return Answer(401)
    return Answer()


class Receiver:
    """Holds its port from the start, and refuses connections until `listen`."""

    def __init__(self) -> None:
        self.posts: list[Post] = []
        self.answer: Callable[[Post], Answer] = lambda _: Answer()
        self._closing = threading.Event()
        self._listening = False
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                with contextlib.suppress(OSError):
                    receiver._handle(self)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self._server.server_bind()
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def _handle(self, request: BaseHTTPRequestHandler) -> None:
        headers = {name.lower(): value for name, value in request.headers.items()}
        post = Post(request.path, headers, request.rfile.read(int(headers["content-length"])))
        answer = self.answer(post)
        post.accepted = answer.status < 300 and not answer.hangs and not answer.breaks_off
        self.posts.append(post)
        if answer.hangs:
            self._closing.wait()
            return
        request.send_response(answer.status)
        length = len(answer.body) + answer.breaks_off
        for name, value in {"Content-Length": str(length), **answer.headers}.items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(answer.body)

    def listen(self, tls: ssl.SSLContext | None = None) -> "Receiver":
        self._server.server_activate()
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
            self.origin = self.origin.replace("http:", "https:")
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        self._listening = True
        return self

    def close(self) -> None:
        self._closing.set()
        if self._listening:
            self._server.shutdown()
        self._server.server_close()

    def settings(self, name: str = "site", **fields: object) -> dict[str, object]:
        table = {"url": f"{self.origin}/api/webhooks/1/{URL_TOKEN}", "secret": SECRET} | fields
        return {f"webhooks.{name}.{key}": value for key, value in table.items()}

    def await_posts(self, count: int) -> list[Post]:
        wait_for(lambda: len(self.posts) >= count, f"{count} posts", 40)
        return list(self.posts)

    def accepted(self) -> list[Json]:
        return [post.json for post in self.posts if post.accepted]

    def await_accepted(self, count: int) -> list[Json]:
        wait_for(lambda: len(self.accepted()) >= count, f"{count} accepted posts", 40)
        return self.accepted()


def await_webhook(sidecar: Sidecar, **wanted: object) -> Json:
    """The first webhook in /v1/status, once it has these values."""

    def matching() -> Json | None:
        webhook: Json = sidecar.get("/v1/status").json()["webhooks"][0]
        return webhook if wanted.items() <= webhook.items() else None

    return wait_for(matching, f"a webhook with {wanted}")
