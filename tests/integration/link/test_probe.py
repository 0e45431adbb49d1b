"""The login probe, against the simulated shard's login port."""

import socket

import pytest

from harness import frames, shardwire, wait_for

PASSWORD = "s3cret-horse"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


@pytest.fixture
def probing(start, port):
    def start_probing(account="Probe1", more=None):
        settings = {
            "probe.account": account,
            "probe.password": "${env:PROBE_PASSWORD}",
            "probe.address": f"127.0.0.1:{port}",
            "alerts.login_failures.count": 1,
            "log.level": "debug",
        }
        return start(settings=settings | (more or {}), env={"PROBE_PASSWORD": PASSWORD})

    return start_probing


def probe_of(sidecar):
    return sidecar.get("/v1/status").json()["probe"]


def await_state(sidecar, state):
    wait_for(lambda: probe_of(sidecar)["state"] == state, f"the probe to be {state}")


def test_it_arms_and_proof_does_not_outlast_the_link(probing, simulate, port):
    sidecar = probing()
    assert sidecar.command("probe").returncode == 1
    shard = simulate(sidecar, "--login-port", port, "--password", PASSWORD)
    await_state(sidecar, "arming")
    ran = sidecar.command("probe")
    assert (ran.returncode, ran.stdout.split(":")[1].strip()) == (0, "armed")
    assert "probe     armed" in sidecar.command("status").stdout
    assert "ok    probe        armed" in sidecar.command("doctor").stdout
    assert b'shardwire_probe_state{state="armed"} 1' in sidecar.request("/metrics").body

    own = [event for event in sidecar.events() if event.get("subject") == "probe1"]
    assert [event["data"]["derived"] for event in own] == [
        {"probe": True},
        {"verdict": "accepted", "probe": True},
        {"probe": True},
        {"verdict": "rejected", "probe": True},
    ]

    assert sidecar.command("options", "set", "logins.enabled=false").returncode == 0
    await_state(sidecar, "disabled")
    assert sidecar.command("options", "set", "logins.enabled=true").returncode == 0
    await_state(sidecar, "arming")
    await_state(sidecar, "armed")
    shard.terminate()
    await_state(sidecar, "unconfirmed")

    assert PASSWORD not in sidecar.log + str(sidecar.events())
    for stored in sidecar.data_dir.iterdir():
        assert PASSWORD.encode() not in stored.read_bytes()


@pytest.mark.parametrize(
    ("shard_flags", "advice"),
    [
        (["--password", PASSWORD, "--early-verdict"], "read too early"),
        (["--password", "another"], "check probe.password"),
    ],
)
def test_a_failure_says_what_to_check(probing, simulate, port, shard_flags, advice):
    sidecar = probing()
    simulate(sidecar, "--login-port", port, *shard_flags)
    await_state(sidecar, "arming")
    ran = sidecar.command("probe")
    assert ran.returncode == 1
    assert "unconfirmed" in ran.stdout and advice in ran.stdout
    assert sidecar.command("doctor").returncode == 1


def test_only_fresh_results_that_name_the_account_count(probing, port):
    sidecar = probing()
    link = sidecar.tcp()
    with socket.create_server(("127.0.0.1", port)) as login_port:
        login_port.settimeout(10)
        link.hello(t=frames.T)
        with login_port.accept()[0] as client:
            packet = client.recv(200)[21:]
    assert (
        packet
        == b"\x80" + b"Probe1".ljust(30, b"\0") + PASSWORD.encode().ljust(30, b"\0") + b"\xff"
    )
    link.deliver(
        frames.login("probe2", accepted=True, seq=1, t=frames.T),
        frames.login("probe1", accepted=True, seq=2, t=frames.T - 1),
    )
    await_state(sidecar, "unconfirmed")
    assert (
        "no result named Probe1 within 5 s of the login with the right"
        in probe_of(sidecar)["detail"]
    )

    link.deliver(frames.beat(1, seq=9))
    await_state(sidecar, "arming")


def test_a_silent_shard_voids_the_proof_until_it_speaks(probing):
    sidecar = probing(more={"alerts.shard_down.heartbeat": "100ms"})
    link = sidecar.tcp()
    link.hello()
    wait_for(lambda: "fallen silent" in probe_of(sidecar)["detail"], "the silence to be named")
    assert probe_of(sidecar)["state"] == "unconfirmed"
    link.deliver(frames.beat(1, seq=1))
    await_state(sidecar, "arming")


def test_no_other_account_is_ever_logged_in_to(probing, port):
    with socket.create_server(("127.0.0.1", port)) as login_port:
        sidecar = probing("admin")
        sidecar.tcp().hello()
        ran = sidecar.command("probe")
        login_port.settimeout(1.5)
        with pytest.raises(TimeoutError):
            login_port.accept()
    assert (ran.returncode, probe_of(sidecar)["state"]) == (1, "not-ours")


def test_a_probe_with_no_password_is_a_settings_error(tmp_path):
    ran = shardwire("run", "--data-dir", tmp_path, "--set", "probe.account=probe1")
    assert ran.returncode == 2
    assert "probe.password" in ran.stderr


def test_a_password_with_no_quotes_is_not_shown(write):
    digits = "91827364550918273645509"
    ran = shardwire("run", "--config", write("shardwire.toml", f"[probe]\npassword = {digits}\n"))
    assert ran.returncode == 2
    assert "quotes" in ran.stderr and digits not in ran.stderr
