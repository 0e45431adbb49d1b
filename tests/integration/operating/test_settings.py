"""Settings, and how `shardwire run` starts or declines to."""

import pytest

from harness import shardwire
from harness.frames import beat
from harness.sidecar import FREE_PORTS


@pytest.fixture
def run(tmp_path):
    return lambda *flags: shardwire("run", "--data-dir", tmp_path / "data", *FREE_PORTS, *flags)


def source_of_a_plain_frame(sidecar):
    sidecar.tcp().send(beat(1))
    return sidecar.await_events(1)[0]["source"]


def test_a_file_saved_on_windows_is_read(start, write):
    config = write("shardwire.toml", '\ufeff[link]\r\n\r\nshard = "ilshenar"\r\n')
    assert source_of_a_plain_frame(start("--config", config)) == "/shards/ilshenar"


@pytest.mark.parametrize(
    "line",
    [
        r'data_dir = "D:\temp\new"',
        r'data_dir = "C:\Users"',
        r'data_dir = "D:\temp\"',
        r'probe.password = "${file:D:\temp\note}"',
        r'kafka.properties."ssl.ca.location" = "D:\temp"',
    ],
)
def test_a_windows_path_in_double_quotes_is_refused_with_the_cure(write, line):
    result = shardwire("doctor", "--config", write("shardwire.toml", f"{line}\n"))
    assert result.returncode != 0
    assert "shardwire.toml:1" in result.stdout and "single quotes" in result.stdout


def test_another_mistake_beside_a_backslash_gets_no_advice_about_paths(write):
    line = r'probe.password "a\\b"'
    result = shardwire("doctor", "--config", write("shardwire.toml", f"{line}\n"))
    assert "shardwire.toml:1" in result.stdout and "single quotes" not in result.stdout


def test_a_secret_is_read_from_beside_the_settings(start, write, mail):
    write("key", mail.password + "\r\n")
    config = write("shardwire.toml", '[mail]\npassword = "${file:key}"\n')
    others = {key: value for key, value in mail.settings().items() if key != "mail.password"}
    flags = [f"--set={key}={value}" for key, value in others.items()]
    shardwire(
        "notify", "test", "mail", "aldric@example.org", "--config", config, *flags, env=mail.env
    )
    assert mail.take()[0].to == "aldric@example.org"


def test_the_version_names_the_main_libraries():
    names = [line.split()[0] for line in shardwire("--version").stdout.splitlines()]
    assert names == ["shardwire", "OpenSSL", "libcurl", "SQLite", "librdkafka"]


def test_set_overrides_the_file(start, write):
    config = write("shardwire.toml", '[link]\nshard = "ilshenar"\n')
    sidecar = start("--config", config, settings={"link.shard": "tokuno"})
    assert source_of_a_plain_frame(sidecar) == "/shards/tokuno"


def test_an_unknown_key_names_the_nearest(run, write):
    config = write("shardwire.toml", '[journal]\nmax_aeg = "1d"\n')
    for result in (run("--config", config), run("--set", "journal.max_aeg=1d")):
        assert result.returncode == 2
        assert "journal.max_aeg" in result.stderr
        assert "journal.max_age" in result.stderr


@pytest.mark.parametrize(
    "setting",
    [
        "journal.max_age=soon",
        "journal.max_age=-1d",
        "journal.max_size=1KiB",
        "journal.max_size=99999999999999999999GiB",
        "kafka.partitions=0",
        "kafka.create_topics=perhaps",
        "kafka.topic_prefix=two words",
        "link.shard=a/b",
        "log.level=chatty",
    ],
)
def test_a_bad_value_names_its_key(run, setting):
    result = run("--set", setting)
    assert result.returncode == 2
    assert setting.split("=")[0] in result.stderr


def test_a_broken_or_missing_file_is_named(run, write, tmp_path):
    for config in (write("broken.toml", "[link\n"), tmp_path / "absent.toml"):
        result = run("--config", config)
        assert result.returncode == 2
        assert config.name in result.stderr


@pytest.mark.parametrize(
    "flags", [("--listen", "0.0.0.0:0"), ("--listen", "127.0.0.1:0", "--zmq", "tcp://*:*")], ids=str
)
def test_listening_beyond_loopback_needs_a_token(tmp_path, flags):
    result = shardwire("run", "--data-dir", tmp_path, "--http", "127.0.0.1:0", *flags)
    assert result.returncode == 2
    assert "SHARDWIRE_LINK_TOKEN" in result.stderr


def test_a_second_process_on_a_data_folder_exits_1(sidecar):
    result = shardwire("run", "--data-dir", sidecar.data_dir, *FREE_PORTS)
    assert result.returncode == 1
    assert str(sidecar.data_dir) in result.stderr
    assert source_of_a_plain_frame(sidecar) == "/shards/shard"


def test_a_port_in_use_is_named(sidecar, tmp_path):
    taken = sidecar.address("link")
    result = shardwire("run", "--data-dir", tmp_path, "--listen", taken, "--http", "127.0.0.1:0")
    assert result.returncode == 1
    assert taken in result.stderr


@pytest.mark.parametrize("arguments", [[], ["dance"]])
def test_a_missing_or_unknown_command_exits_2(arguments):
    assert shardwire(*arguments).returncode == 2


@pytest.mark.parametrize(
    ("typed", "nearest"), [("stauts", "status"), ("store bakup", "store backup")]
)
def test_a_misspelt_command_names_the_nearest(typed, nearest):
    result = shardwire(*typed.split())
    assert (result.returncode, f'the nearest is "{nearest}"' in result.stderr) == (2, True)
