"""What lets a site on small hosting use the API: short pages, gzip, ETags and its own kinds."""

import gzip
import time
from contextlib import closing
from email.utils import parsedate_to_datetime
from http.client import HTTPConnection

import pytest

from harness import wait_for
from harness.frames import T, beat, house, vendor

STOCK = [{"name": f"Ware {n}", "price": n, "description": "x" * 200} for n in range(40)]
OVERLAY = """inherit = true
schemas = "schemas"
[topics]
guilds = { compacted = true }
[kinds]
"guild.roster" = { schema = "any.json", topic = "guilds", key = "guild" }
"guild.gone" = { schema = "any.json", topic = "guilds", key = "guild", tombstone = true }
"""


def fetch(sidecar, path, headers):
    with closing(HTTPConnection(sidecar.address("http"))) as connection:
        token = {"Authorization": f"Bearer {sidecar.token()}"}
        connection.request("GET", path, headers=token | headers)
        response = connection.getresponse()
        return response, response.read()


def test_a_page_ends_at_about_a_mebibyte_and_can_leave_the_items_out(sidecar):
    sidecar.deliver(*(vendor(n, items=STOCK) for n in range(1, 301)))
    serials, after = [], ""
    while after is not None:
        page = sidecar.get("/v1/vendors", after=after)
        assert len(page.body) < 1.05 * (1 << 20)
        serials += [int(event["subject"], 16) for event in page.json()["items"]]
        after = page.json()["next"]
    assert serials == list(range(1, 301))
    bare = sidecar.get("/v1/vendors", items="false").json()["items"]
    assert [sorted(event["data"]) for event in bare] == [
        ["derived", "kind", "seq", "serial", "t"]
    ] * 300


@pytest.mark.parametrize(
    ("accepted", "packed"), [("br, GZIP;q=0.5", True), ("gzip;q=0", False), ("identity", False)]
)
def test_a_reply_is_gzipped_on_request_and_dated(sidecar, accepted, packed):
    sidecar.deliver(vendor(items=STOCK))
    response, body = fetch(sidecar, "/v1/vendors", {"Accept-Encoding": accepted})
    assert response.headers["Content-Encoding"] == ("gzip" if packed else None)
    assert (gzip.decompress(body) if packed else body) == sidecar.get("/v1/vendors").body
    assert abs(parsedate_to_datetime(response.headers["Date"]).timestamp() - time.time()) < 60


@pytest.mark.parametrize("path", ["/v1/vendors", "/v1/state/vendors", "/v1/public/market"])
def test_an_etag_holds_until_the_items_change(sidecar, path):
    sidecar.deliver(vendor(items=STOCK))
    wait_for(lambda: sidecar.get(path).json()["items"], "the items")
    known = {"If-None-Match": sidecar.get(path).headers["ETag"]}
    sidecar.deliver(beat(1), house())
    response, body = fetch(sidecar, path, known)
    assert (response.status, body) == (304, b"")
    sidecar.deliver(vendor(items=STOCK[1:]))
    wait_for(lambda: fetch(sidecar, path, known)[0].status == 200, "the change")


def test_a_shards_own_compacted_kind_has_a_state_route_and_is_republished(
    start, broker, prefix, write
):
    write("schemas/any.json", '{"type":"object"}')
    overlay = ("--overlay", write("overlay.toml", OVERLAY))
    first = start(*overlay, settings={"journal.max_age": "1ms"})
    for kind, guild, size in [("roster", "Oak", 1), ("roster", "Elm", 2), ("roster", "Ash/2", 3)]:
        first.deliver({"kind": f"guild.{kind}", "t": T, "guild": guild, "size": size})
    first.deliver({"kind": "guild.gone", "guild": "Elm"}, {"kind": "guild.roster", "guild": "Oak"})
    wait_for(lambda: not first.page()["events"], "an empty journal")
    first.kill()

    sidecar = start(*overlay, "--brokers", broker.address, "--topic-prefix", prefix)
    one = sidecar.get("/v1/state/guilds", limit=1).json()
    two = sidecar.get("/v1/state/guilds", after=one["next"]).json()
    kept = one["items"] + two["items"]
    assert [(e["subject"], e["data"].get("size")) for e in kept] == [("Ash/2", 3), ("Oak", None)]
    assert "guilds" in sidecar.get("/v1/state/logins").json()["message"]

    assert sidecar.command("republish").returncode == 0
    assert sorted(broker.live(f"{prefix}.guilds").values(), key=lambda e: e["subject"]) == kept
    assert sidecar.command("shard", "forget", "britannia", "--yes").returncode == 0
    wait_for(lambda: not broker.live(f"{prefix}.guilds"), "the tombstones")
