"""The login probe and the emitter's options, on the real shard."""

from contextlib import closing

from rig.shard import PASSWORD, Shard

from harness import wait_for


def start_probing(shard):
    shard.call("Player", "probe7", PASSWORD, "Probe")
    shard.sidecar.stop()
    shard.start_sidecar(
        {
            "probe.account": "probe7",
            "probe.password": PASSWORD,
            "probe.address": f"127.0.0.1:{shard.servuo.game_port}",
        }
    )
    wait_for(lambda: shard.sidecar.get("/v1/options").status == 200, "the shard's hello", 30)


def options_of(shard):
    return shard.sidecar.get("/v1/options").json()["options"]


def test_the_probe_arms(shard):
    start_probing(shard)
    try:
        ran = shard.sidecar.command("probe")
        assert (ran.returncode, ran.stdout[:12]) == (0, "probe: armed")
        results = shard.events("account.login.result", "probe7")
        assert [(data["accepted"], data.get("reason")) for data in results] == [
            (True, None),
            (False, "BadPass"),
        ]
        assert all(data["derived"]["probe"] for data in results)
    finally:
        shard.sidecar.stop()
        shard.start_sidecar()
        shard.forget()
        shard.await_sweeps()


def test_the_probe_catches_an_emitter_that_reads_the_verdict_early(tmp_path):
    with closing(Shard(tmp_path, "UOR")) as shard:
        for file, sound, broken in (
            ("Logins.cs", "Timer.DelayCall(TimeSpan.Zero, ", "new Action<Action>(now => now())("),
            (
                "Emitter.cs",
                "public static void Init",
                "[CallPriority(-1000)] public static void Init",
            ),
        ):
            script = shard.servuo.folder / "Scripts/Custom/Shardwire" / file
            assert sound in script.read_text()
            script.write_text(script.read_text().replace(sound, broken))
        shard.boot()
        start_probing(shard)
        ran = shard.sidecar.command("probe")
        assert ran.returncode == 1
        assert "read too early" in ran.stdout


def test_options_apply_at_once_and_outlast_a_reboot(shard, client):
    before = options_of(shard)
    command = shard.sidecar.command
    assert command("options", "set", "logins.address=false", "sweep.sliceMs=2").returncode == 0
    assert command("options", "save").returncode == 0
    _, account = shard.player()
    assert client.login(account, PASSWORD)
    assert "ip" not in shard.expect("account.login.result", acct=account)

    shard.servuo.kill()
    shard.boot()
    assert options_of(shard) == before | {"logins.address": False, "sweep.sliceMs": 2}

    assert command("options", "set", "houses.enabled=false").returncode == 0
    shard.forget()
    restored = ("houses.enabled=true", "logins.address=true", "sweep.sliceMs=1")
    assert command("options", "set", *restored).returncode == 0
    assert command("options", "save").returncode == 0
    assert shard.expect("sweep.end", of="houses")["derived"]["complete"]
    assert options_of(shard) == before
