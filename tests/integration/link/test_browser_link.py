"""A web page can reach the link's ports, and nothing that it sends is taken as a frame."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import wait_for
from harness.frames import beats, hello, lines, login, types

BODY = "\n" + lines(login(), hello(), login(seq=1)).decode()
POST = "{method: 'POST', mode: 'no-cors', body, signal: AbortSignal.timeout(5000)}"
ATTEMPTS = {
    "post": f"fetch(`http://${{to}}/`, {POST})",
    "long URL": f"fetch(`http://${{to}}/${{'a'.repeat(2_000_000)}}`, {POST})",
    "preflight": "fetch(`http://${to}/`, {method: 'PATCH', body})",
    "https": f"fetch(`https://${{to}}/`, {POST})",
    "WebSocket": """new Promise((opened, failed) => {
        const socket = new WebSocket(`ws://${to}/`);
        socket.onopen = () => opened(socket.send(body));
        socket.onerror = failed;
    })""",
}


class BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<!doctype html><title>Elsewhere</title>")


@pytest.fixture(scope="module")
def site():
    """On loopback, from where a browser asks no leave to reach local ports."""
    with ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def assert_nothing_was_taken(sidecar, transport):
    link = sidecar.connect(transport)
    assert link.hello()["ack"] == 0
    link.deliver(*beats(1))
    assert types(sidecar.events()) == ["server.hello", "server.heartbeat"]


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_nothing_from_a_web_page_is_a_frame(sidecar, transport, page, site, attempt):
    to = sidecar.address("zmq" if transport == "zmq" else "link").removeprefix("tcp://")
    page.goto(site)
    page.evaluate(
        f"async ([to, body]) => {{ await {ATTEMPTS[attempt]}.catch(() => 0) }}", [to, BODY]
    )
    assert_nothing_was_taken(sidecar, transport)
    # Shows that the browser did connect.
    hung_up = "a ZeroMQ connection ended" if transport == "zmq" else "this is the shards' port"
    wait_for(lambda: hung_up in sidecar.log, "the sidecar to hang up")


def test_a_url_longer_than_any_line_hides_no_request(sidecar):
    link = sidecar.tcp()
    with suppress(ConnectionError):
        link.write(b"POST /" + b"a" * 9_000_000 + b" HTTP/1.1\r\n\r\n" + BODY.encode())
        link.finish()
    assert_nothing_was_taken(sidecar, "tcp")
