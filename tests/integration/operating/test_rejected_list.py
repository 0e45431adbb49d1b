"""`shardwire rejected list`."""

import json

from harness import shardwire
from harness.frames import beat, house, login, vendor


def listed(sidecar, *flags):
    result = shardwire("rejected", "list", "--data-dir", sidecar.data_dir, *flags)
    assert result.returncode == 0
    return result.stdout


def test_with_none_it_says_so(sidecar):
    sidecar.deliver(beat(1))
    assert listed(sidecar) == "the journal holds no rejections\n"
    assert json.loads(listed(sidecar, "--json")) == {"causes": []}


def test_causes_come_commonest_first_with_their_latest_examples(sidecar):
    bad = {"price": "dear"}
    stages = [house(stage=stage) for stage in ("One", "Two", "Three")]
    sidecar.deliver(vendor(items=[bad]), vendor(items=[{}, bad]), beat(1), *stages)
    running = listed(sidecar, "--json")
    sidecar.stop()
    assert listed(sidecar, "--json") == running
    causes = json.loads(running)["causes"]
    assert [(c["count"], c["code"], c["frameKind"], c["pointer"]) for c in causes] == [
        (3, "schema", "house.decay", "/stage"),
        (2, "schema", "vendor.listing", "/items/*/price"),
    ]
    assert [json.loads(one["raw"])["stage"] for one in causes[0]["examples"]] == ["Two", "Three"]
    assert listed(sidecar, "--examples", "0").splitlines() == [
        "3  schema  house.decay /stage",
        "2  schema  vendor.listing /items/*/price",
    ]


def test_it_prints_no_secret_and_no_control_character(sidecar):
    sidecar.tcp().send(login(password="hunter2"), b"\x1b[2Jwiped\rover\0\xc2\x9b")
    sidecar.await_events(2)
    text = listed(sidecar)
    assert "forbidden-field" in text
    assert "wiped" in text
    assert "hunter2" not in text
    assert text.replace("\n", "").isprintable()
