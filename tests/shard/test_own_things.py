import shutil
from contextlib import closing

from rig.shard import Shard, ago

from harness import ROOT

EXAMPLE = ROOT / "examples/safes"


def test_the_example_of_safes_runs(tmp_path):
    with closing(Shard(tmp_path, "EJ", "--overlay", EXAMPLE / "overlay.toml")) as shard:
        for script in EXAMPLE.glob("*.cs"):
            shutil.copy(script, shard.servuo.folder / "Scripts/Custom")
        shard.boot()
        owner, account = shard.player()
        safe = shard.call("Add", "MyShard.Safe")
        shard.set(safe, Name="Old Iron", Owner=owner, ClaimBy=ago(days=-2))
        text = 'Claim your safe "Old Iron" on Felucca at 100, 120 before it is lost.'
        shard.expect("alert.raised", account.lower(), rule="safe-claim", text=text)
        shard.expect("account.notice", account.lower(), lambda data: safe in str(data))

        shard.call("Save")
        shard.crash_and_reboot()
        assert shard.expect("sweep.end", of="safes", count=1)["derived"]["complete"]
        shard.call("Delete", safe)
        shard.expect("safe.removed", safe, ownerAcct=account, acctCreated=shard.created(account))
        assert "fault" not in shard.servuo.log.replace("default", "")
