"""`shardwire doctor` and `shardwire init`."""

import re
import socket

import pytest

from harness import shardwire, wait_for
from harness.frames import house, padded


@pytest.fixture
def doctor(tmp_path):
    """Returns the result, with `failures`: each FAIL line, which must have a next step."""

    def examine(*flags, data_dir=tmp_path / "data", listen="127.0.0.1:0", http="127.0.0.1:0"):
        where = ["--data-dir", data_dir, "--listen", listen, "--http", http]
        result = shardwire("doctor", *where, *flags)
        result.failures = re.findall(r"^FAIL +(.*)\n +next: \w", result.stdout, re.MULTILINE)
        assert len(result.failures) == result.stdout.count("FAIL"), result.stdout
        assert bool(result.failures) == (result.returncode != 0), result.stdout + result.stderr
        return result

    return examine


def test_all_is_well_and_nothing_is_changed(doctor, tmp_path):
    result = doctor()
    subjects = re.findall(r"^ok +(.+?)  ", result.stdout, re.MULTILINE)
    assert subjects == ["settings", "data folder", "link port", "http port", "broker"]
    assert result.returncode == 0
    assert list(tmp_path.iterdir()) == []


def test_a_running_sidecar_may_hold_the_ports(doctor, sidecar):
    sidecar.deliver(house())
    ports = {"listen": sidecar.address("link"), "http": sidecar.address("http")}
    result = doctor(data_dir=sidecar.data_dir, **ports)
    assert result.failures == []
    assert "britannia: connected" in result.stdout

    (failure,) = doctor(**ports).failures
    assert f"a sidecar holds {ports['http']}" in failure


@pytest.mark.parametrize("port", ["listen", "http"])
def test_a_port_is_taken(doctor, port):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        address = f"127.0.0.1:{holder.getsockname()[1]}"
        (failure,) = doctor(**{port: address}).failures
    assert f"{address} is in use" in failure


def test_what_would_stop_a_start(doctor, sidecar):
    (failure,) = doctor(data_dir=sidecar.data_dir).failures
    assert "in use by another shardwire" in failure

    port = sidecar.address("http")
    assert sidecar.stop() == 0
    (failure,) = doctor(listen=port, http=port).failures
    assert f"{port} is in use" in failure

    (sidecar.data_dir / "read.token").write_text("")
    (failure,) = doctor(data_dir=sidecar.data_dir).failures
    assert "holds no token" in failure


def test_an_event_that_kafka_refused_is_no_success(doctor, start_with_kafka, broker):
    sidecar = start_with_kafka(settings={"kafka.properties.message.max.bytes": 20000})
    sidecar.deliver(padded(50_000))
    wait_for(lambda: "1 event that Kafka" in sidecar.command("status").stdout, "the refusal")
    wait_for(lambda: "kafka: delivering to" in sidecar.log.lower(), "delivery to be known to work")
    result = doctor(data_dir=sidecar.data_dir, http=sidecar.address("http"))
    (failure,) = result.failures
    assert "Kafka has refused" in failure
    assert f"the sidecar feeds {broker.address}" in result.stdout


def test_the_folder_is_a_file(doctor, write):
    path = write("file", "")
    (failure,) = doctor(data_dir=path / "data").failures
    assert f"{path} is not a folder" in failure


def test_the_journal_is_damaged(doctor, sidecar):
    assert sidecar.stop() == 0
    for path in sidecar.data_dir.glob("journal.db*"):
        path.write_bytes(b"not a journal" * 100)
    (failure,) = doctor(data_dir=sidecar.data_dir).failures
    assert failure.startswith("data folder")


def test_a_setting_is_misspelt(doctor, write):
    result = doctor("--config", write("shardwire.toml", '[kafka]\nbrokerz = "x"\n'))
    assert result.returncode == 2
    assert "brokerz" in result.failures[0]


def test_the_broker_is_dead(doctor, dead_broker):
    result = doctor("--brokers", dead_broker)
    (failure,) = result.failures
    assert result.returncode == 1
    assert f"no broker is reachable at {dead_broker}" in failure


def test_topics_are_missing_or_not_compacted(doctor, broker, prefix):
    kafka = ["--brokers", broker.address, "--topic-prefix", prefix]
    fresh = doctor(*kafka)
    assert fresh.failures == []
    assert f"{prefix}.houses is missing; the sidecar creates it" in fresh.stdout

    broker.create_topic(f"{prefix}.houses", 1, {"cleanup.policy": "compact,delete"})
    broker.create_topic(f"{prefix}.vendors", 1, {"cleanup.policy": "compact"})
    failures = "\n".join(doctor(*kafka, "--set", "kafka.create_topics=false").failures)
    assert f"{prefix}.houses is not compacted" in failures
    assert f"{prefix}.alerts is missing" in failures
    assert f"{prefix}.vendors" not in failures


@pytest.mark.parametrize("uncommented", [False, True])
def test_inits_file_runs_a_sidecar(doctor, start, tmp_path, uncommented):
    path = tmp_path / "shardwire.toml"
    assert shardwire("init", path).returncode == 0
    assert path.read_text() == shardwire("init", "-").stdout
    if uncommented:
        # The webhooks at the end are examples, not defaults.
        defaults = path.read_text().split("#[webhooks.")[0]
        path.write_text(re.sub(r"^#(?=\S)", "", defaults, flags=re.MULTILINE))
        assert '\nlisten = "127.0.0.1:7788"\n' in path.read_text()
    assert doctor("--config", path).failures == []
    assert start("--config", path).request("/readyz").status == 200


def test_init_never_overwrites(write, tmp_path):
    path = write("shardwire.toml", "mine")
    dangling = tmp_path / "link.toml"
    dangling.symlink_to("unmounted.toml")
    for taken in (path, dangling):
        result = shardwire("init", taken)
        assert result.returncode == 1
        assert "is there already" in result.stderr
    assert path.read_text() == "mine"
    assert dangling.is_symlink()
