"""The Node example, which reads Kafka."""

import shutil
import subprocess

from harness import EXAMPLES, ROOT, wait_for
from harness.frames import HOUR
from harness.weekend import PLAYERS, break_in, now, weekend
from websites.sites import (
    NODE,
    published,
)


def test_the_generated_types_are_current(tmp_path):
    copy = shutil.copytree(
        NODE, tmp_path / "examples/node-notices", ignore=lambda *_: ["node_modules"]
    )
    shutil.copytree(EXAMPLES.parent / "docs", tmp_path / "docs")
    (copy / "node_modules").symlink_to(ROOT / "node_modules")
    (copy / "account-notice.ts").unlink()
    subprocess.run(["npm", "run", "--offline", "types"], cwd=copy, check=True)
    assert (copy / "account-notice.ts").read_text() == (NODE / "account-notice.ts").read_text()


def test_the_node_example_tells_each_linked_account_once(start_with_kafka, broker, prefix, node):
    sidecar = start_with_kafka(settings={"kafka.delivery": "exactly-once"})
    friday = now() - 72 * HOUR
    for player in PLAYERS:
        node.add_link(player, friday)
    sidecar.deliver(*weekend(friday), *break_in("Zed", now()))
    published(sidecar, broker, prefix)

    def told(count):
        wait_for(lambda: len(node.told()) >= count, "news", 60)
        return sorted((acct, len(items)) for acct, items in node.printed())

    node.launch()
    assert told(5) == [("aldric", 15), *((player, 1) for player in PLAYERS[1:5])]
    wait_for(lambda: node.linked() == PLAYERS[:-1], "Hale to be unlinked")
    node.process.kill()
    node.launch()
    node.add_link("zed", now())
    assert told(6) == [("zed", 1)]
    assert sidecar.command("account", "erase", "Dara", "--yes").returncode == 0
    wait_for(lambda: "britannia/dara" not in node.told(), "the erased account to be forgotten")
    assert "dara" not in node.linked()
