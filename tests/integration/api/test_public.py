"""Who may ask for the public view, and how often."""

import re
import socket
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urljoin

from harness import BINARY, environment, wait_for
from harness.frames import beat, vendor
from harness.link import TcpLink

MARKET = "/v1/public/market"


def ask(address, path, method="GET", **headers):
    with closing(HTTPConnection(address)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, headers=named)
        response = connection.getresponse()
        response.read()
        return response


def test_by_default_it_takes_the_token(sidecar):
    refused = ask(sidecar.address("http"), MARKET)
    assert (refused.status, refused.headers["Access-Control-Allow-Origin"]) == (401, None)
    assert {sidecar.get(MARKET).status for _ in range(100)} == {200}


def test_made_public_it_opens_these_routes_and_no_other(start):
    address = start(settings={"http.public": "true"}).address("http")
    for path, status in ((MARKET, 200), ("/v1/public/shards", 200), (MARKET + "?x=1", 400)):
        response = ask(address, path)
        assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (status, "*")
    assert ask(address, MARKET, "OPTIONS").headers["Access-Control-Allow-Headers"]
    for path in ("/v1/vendors", "/v1/status", "/v1/asyncapi"):
        assert ask(address, path).status == 401
    assert ask(address, "/v1/public/../vendors").status == 404


def test_its_own_port_serves_nothing_else_even_with_a_token(start):
    sidecar = start(settings={"http.public_listen": "127.0.0.1:0"})
    address = re.search(r"public listening on (\S+)", sidecar.log)[1]
    assert [ask(address, path).status for path in (MARKET, "/market")] == [200, 200]
    for path in ("/?q=bow", "/market/?q=bow"):
        assert urljoin(f"/uo{path}", ask(address, path).headers["Location"]) == "/uo/market?q=bow"
    admin = f"Bearer {sidecar.token('admin')}"
    for path in (
        "/page.js",
        "/metrics",
        "/readyz",
        "/v1/vendors",
        "/v1/schemas",
        "/v1/state/vendors",
    ):
        assert ask(address, path, Authorization=admin).status == 404
    assert ask(sidecar.address("http"), MARKET).status == 401


def test_each_client_behind_a_proxy_has_its_own_limit(start):
    address = start(settings={"http.public": "true"}).address("http")

    def refused(forwarded):
        answers = (ask(address, MARKET, X_Forwarded_For=forwarded(n)) for n in range(300))
        return next((answer for answer in answers if answer.status == 429), None)

    assert refused(lambda n: f"198.51.{n // 250}.{n % 250}") is None
    # What a client writes there itself stands before what the proxies add.
    answer = refused(lambda n: f"198.51.100.{n % 250}, 203.0.113.7, 10.0.0.2")
    assert (answer.headers["Retry-After"], answer.headers["Access-Control-Allow-Origin"]) == (
        "1",
        "*",
    )
    assert refused(lambda n: f"2001:db8::{n:x}")
    assert refused(lambda n: f"203.0.113.9:{n + 1024}")
    assert ask(address, MARKET, X_Forwarded_For="203.0.113.8").status == 200
    assert refused(lambda n: f"[2001:db8:{n + 1:x}::1]:443") is None
    assert refused(lambda n: f"198.18.{n // 250}.{n % 250}, 100.64.0.9") is None


def test_a_large_page_costs_as_much_as_many_small_ones(start):
    sidecar = start(settings={"http.public": "true"})
    sidecar.deliver(vendor(items=[{"title": "Bow", "price": n} for n in range(5000)]))
    wait_for(lambda: sidecar.get(MARKET).json()["total"] == 5000, "the stock")
    address, large = sidecar.address("http"), f"{MARKET}?limit=10000"
    assert {ask(address, f"{large}&q=nothing").status for _ in range(20)} == {200}
    assert [ask(address, large).status for _ in range(2)] == [200, 429]


def test_idle_visitors_leave_descriptors_for_the_shard(tmp_path):
    flags = ["--data-dir", tmp_path, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    command = ["prlimit", "--nofile=256", BINARY, "run", "--set=http.public_listen=127.0.0.1:0"]
    with ExitStack() as stack, (tmp_path / "log").open("w") as log:
        process = stack.enter_context(
            subprocess.Popen(command + flags, stderr=log, env=environment())
        )
        stack.callback(process.kill)
        wait_for(lambda: "ready" in (tmp_path / "log").read_text(), "the start")
        ports = dict(re.findall(r"(\w+) listening on \S+:(\d+)", (tmp_path / "log").read_text()))
        for name in 300 * ["public", "http"]:
            stack.enter_context(socket.create_connection(("127.0.0.1", int(ports[name]))))
        link = stack.enter_context(closing(TcpLink(f"127.0.0.1:{ports['link']}")))
        link.hello()
        link.deliver(beat(1, seq=1))
        assert ask(f"127.0.0.1:{ports['public']}", MARKET).status == 200
