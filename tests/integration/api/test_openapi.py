"""docs/openapi.yaml is valid, complete, and true of real replies."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection

import yaml
from jsonschema import Draft202012Validator, FormatChecker
from openapi_spec_validator import OpenAPIV31SpecValidator
from referencing import Registry
from referencing.jsonschema import DRAFT7

from harness import ROOT, wait_for
from harness.frames import HOUR, T, house, vendor, vendor_due
from harness.game_window import GameWindow, output
from harness.sidecar import Response

PATH = ROOT / "docs/openapi.yaml"
DOCUMENT = yaml.safe_load(PATH.read_text())
EVENTS = DRAFT7.create_resource(json.loads(PATH.with_name("asyncapi.json").read_text()))
MARKET = "/v1/public/market"
SCHEMA_ROUTE = "/v1/schemas/{folder}/{name}.json"
EXAMPLES = {
    "/v1/deliveries": "/v1/deliveries?acct=aldric",
    "/v1/logins": "/v1/logins?acct=a",
    "/v1/subscriptions": "/v1/subscriptions?acct=a",
    "/assets/{file}": "/assets/common.css",
    "/v1/state/{topic}": "/v1/state/houses",
}
OPERATIONS = {(method, path) for path, item in DOCUMENT["paths"].items() for method in item}


def check(response, path, status, method="get"):
    assert response.status == status, (path, response.body)
    described = DOCUMENT["paths"][path][method]["responses"][str(status)]
    if "$ref" in described:
        described = DOCUMENT["components"]["responses"][described["$ref"].split("/")[-1]]
    assert [name for name in described.get("headers", {}) if name not in response.headers] == []
    if "content" not in described:
        assert response.body == b""
        return
    media_type = response.headers.get_content_type()
    schema = described["content"][media_type]["schema"] | {"components": DOCUMENT["components"]}
    body = response.json() if media_type == "application/json" else response.body.decode()
    registry = Registry().with_resource("asyncapi.json", EVENTS)
    Draft202012Validator(
        schema, registry=registry, format_checker=FormatChecker(["date-time"])
    ).validate(body)


def test_the_document_is_valid():
    OpenAPIV31SpecValidator(DOCUMENT, base_uri=PATH.as_uri()).validate()


def test_it_lists_every_route():
    source = (ROOT / "sidecar/api/routes.cc").read_text()
    routes = {(m.lower(), path) for m, path in re.findall(r'Route\{"(\w+)",\s*"([^"]+)"', source)}
    documents = {("get", path) for path in ("/v1/asyncapi", "/v1/schemas", SCHEMA_ROUTE)}
    described = {(method, re.sub(r"{\w+}$", "", path)) for method, path in OPERATIONS}
    assert routes | documents == described


def test_replies_match(sidecar):
    check(sidecar.get("/v1/status"), "/v1/status", 200)
    sidecar.deliver(house(1, stage="IDOC"), house(2), house(stage="?"), vendor_due(T + HOUR))
    sidecar.tcp().hello(options={"heartbeatSec": 5})
    for path in ("/v1/options/save", "/v1/options", "/v1/probe"):
        body = b'{"options":{"heartbeatSec":2}}'
        check(sidecar.request(path, sidecar.token("admin"), "POST", body), path, 200, "post")
    read = {path for method, path in OPERATIONS if method == "get"}
    for path in read - {"/v1/stream", "/v1/republish", SCHEMA_ROUTE}:
        check(sidecar.request(EXAMPLES.get(path, path), sidecar.token("admin")), path, 200)
    check(
        sidecar.request("/v1/erase?acct=a", sidecar.token("admin"), "POST"),
        "/v1/erase",
        200,
        "post",
    )
    check(sidecar.get("/v1/houses", limit=1), "/v1/houses", 200)
    check(sidecar.request("/v1/stream", sidecar.token(), "HEAD"), "/v1/stream", 200)
    check(sidecar.get("/v1/schemas/v5/house.decay.json"), SCHEMA_ROUTE, 200)
    check(sidecar.get("/v1/schemas/envelope/event.json"), SCHEMA_ROUTE, 200)


def test_the_market_and_unchanged_replies_match(start):
    sidecar = start(settings={"http.public": "true"})
    bag = {"serial": "0x4", "title": "Bag", "price": 5, "itemId": 3702, "hue": 0}
    bag |= {"description": "Cheap", "properties": ["Blessed"], "contents": [{"title": "Pearl"}]}
    sidecar.deliver(vendor(1, shopName="Bags", map="Felucca", x=1, y=2, items=[bag]))
    wait_for(lambda: sidecar.get(MARKET).json()["total"] == 1, "the bag to be for sale")
    check(sidecar.get("/v1/vendors", items="false"), "/v1/vendors", 200)
    check(sidecar.get("/v1/state/nothing"), "/v1/state/{topic}", 404)
    for method, path in OPERATIONS:
        if "304" in DOCUMENT["paths"][path][method]["responses"]:
            asked = EXAMPLES.get(path, path)
            check(first := sidecar.get(asked), path, 200)
            known = {"If-None-Match": first.headers["ETag"]}
            known["Authorization"] = f"Bearer {sidecar.token()}"
            with closing(HTTPConnection(sidecar.address("http"))) as connection:
                connection.request("GET", asked, headers=known)
                again = connection.getresponse()
                check(Response(again.status, again.headers, again.read()), path, 304)
    answers = (sidecar.request(MARKET) for _ in range(1000))
    check(next(answer for answer in answers if answer.status != 200), MARKET, 429)


def test_subscriptions_match(start_with_mail, mail):
    game = GameWindow(sidecar := start_with_mail())
    game.subscribe(mail)
    game.play(house(stage="IDOC", ownerAcct="Aldric"))
    game.type("mail other@example.org")
    output(sidecar, "mail", posted=3)
    check(sidecar.get("/v1/status"), "/v1/status", 200)
    check(sidecar.get("/v1/subscriptions", acct="aldric"), "/v1/subscriptions", 200)
    ended = sidecar.request("/v1/unsubscribe?acct=aldric", sidecar.token("admin"), "POST")
    check(ended, "/v1/unsubscribe", 200, "post")


def test_refusals_match(sidecar):
    for method, path in OPERATIONS:
        operation = DOCUMENT["paths"][path][method]
        asked = EXAMPLES.get(path, path)
        status = 200 if operation.get("security") == [] else 401
        check(sidecar.request(asked, method=method.upper()), path, status, method)
        if "400" in operation["responses"]:
            response = sidecar.request(
                f"{asked.split('?')[0]}?colour=red", sidecar.token("admin"), method.upper()
            )
            check(response, path, 400, method)
    for path in ("/v1/events", "/v1/stream"):
        check(sidecar.get(path, after="nonsense"), path, 410)
    check(sidecar.get("/v1/republish"), "/v1/republish", 403)
    check(sidecar.get("/v1/schemas/v5/nothing.json"), SCHEMA_ROUTE, 404)


def test_replies_match_while_kafka_is_away(start, dead_broker):
    sidecar = start("--brokers", dead_broker)
    sidecar.deliver(house())
    wait_for(lambda: sidecar.get("/readyz").status == 503, "the broker to be missed")
    check(sidecar.get("/readyz"), "/readyz", 503)
    check(status := sidecar.get("/v1/status"), "/v1/status", 200)
    assert (status.json()["kafka"]["up"], status.json()["kafka"]["backlog"]) == (False, 2)
    for method in ("post", "get"):
        response = sidecar.request("/v1/republish", sidecar.token("admin"), method.upper())
        check(response, "/v1/republish", 200, method)
