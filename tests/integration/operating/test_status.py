"""`shardwire status`, and the sidecar's log as JSON."""

import json
import re
import subprocess

from harness import BINARY, TcpLink, environment, shardwire, wait_for
from harness.frames import beat, house, vendor
from harness.sidecar import FREE_PORTS


def status(sidecar, *flags):
    where = ["--http", sidecar.address("http"), "--data-dir", sidecar.data_dir]
    result = shardwire("status", *where, *flags)
    assert result.returncode == 0, result.stderr
    return result.stdout


def rows(sidecar):
    return dict(line.split(maxsplit=1) for line in status(sidecar).splitlines())


def test_shows_a_connected_shard(sidecar):
    assert rows(sidecar)["shard"] == "none has connected"
    sidecar.deliver(house(1), house(2), vendor(), house(3, stage=7))

    shown = rows(sidecar)
    assert shown["sidecar"].startswith("ready")
    assert re.fullmatch(
        r"britannia: connected \(reliable\).*seq 4, house.decay .*REJECTED; 2 houses, 1 vendor",
        shown["shard"],
    )
    assert "no broker is set" in shown["kafka"]
    assert "1 rejected" in shown["frames"]
    assert shown["disk"].endswith(" free")

    report = json.loads(status(sidecar, "--json"))
    (shard,) = report["shards"]
    assert (shard["name"], shard["link"], shard["seq"]) == ("britannia", "reliable", 4)
    assert report["ready"] is True
    assert report["counters"]["framesRejected"] == 1


def test_shows_the_backlog_behind_a_dead_broker(start, dead_broker):
    sidecar = start("--brokers", dead_broker)
    sidecar.deliver(beat(1), beat(2))
    wait_for(lambda: dead_broker in rows(sidecar)["kafka"], "the broker to be named")

    shown = rows(sidecar)
    assert shown["sidecar"].startswith("NOT READY")
    assert "delivering to" not in shown["kafka"]
    assert re.fullmatch(r"3 events, the oldest for \d+ s", shown["backlog"])  # With the hello.
    kafka = json.loads(status(sidecar, "--json"))["kafka"]
    assert (kafka["up"], kafka["backlog"]) == (False, 3)


def test_fails_when_no_sidecar_runs(sidecar, dead_broker):
    for flags in ([], ["--json"]):
        result = shardwire("status", "--http", dead_broker, "--data-dir", sidecar.data_dir, *flags)
        assert (result.returncode, result.stdout) == (1, "")
        assert dead_broker in result.stderr


def test_names_the_token_that_it_cannot_find(sidecar, tmp_path):
    result = shardwire("status", "--http", sidecar.address("http"), "--data-dir", tmp_path / "no")
    assert result.returncode != 0
    assert "SHARDWIRE_READ_TOKEN" in result.stderr


def test_every_line_of_a_json_log_parses(tmp_path, dead_broker):
    log = tmp_path / "log"
    command = [BINARY, "run", "--data-dir", tmp_path / "data", *FREE_PORTS]
    command += ["--brokers", dead_broker, "--set", "log.format=json", "--set", "log.level=debug"]
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment())
    try:
        wait_for(lambda: '"ready"' in log.read_text(), "the sidecar to start")
        link = TcpLink(re.findall(r"link listening on ([\d.:]+)", log.read_text())[0])
        link.hello()
        link.send(b'{"kind":"\\"\\n\x1b\xff')
        link.deliver(house(seq=1, stage='"\\\n\x1b[2J'))
        link.close()
        wait_for(lambda: '"warning"' in log.read_text(), "a warning")
    finally:
        process.terminate()
        assert process.wait(15) == 0

    for entry in map(json.loads, log.read_text().splitlines()):
        assert list(entry) == ["time", "level", "message"]
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z", entry["time"])


def test_a_failure_to_start_is_json_too(write):
    folder = write("file", "")
    result = shardwire("run", "--data-dir", folder, *FREE_PORTS, "--set", "log.format=json")
    entries = [json.loads(line) for line in result.stderr.splitlines()]
    assert result.returncode != 0
    assert entries[-1]["level"] == "error"
    assert str(folder) in entries[-1]["message"]
