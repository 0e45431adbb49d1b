"""`shardwire setup`, and how the other commands then find the settings."""

import os
import pty
import socket
import subprocess

import pytest
import tomllib

from harness import BINARY, environment, wait_for

SETTINGS = "home/.config/shardwire/shardwire.toml"


@pytest.fixture
def servuo(write):
    write("my shard/Scripts/Misc/Other.cs", "class Other {}")
    write("my shard/Config/Server.cfg", "\ufeff# Name=Old\r\n@name = Élan's  Britannia\r\n")
    return write("my shard/ServUO.exe", "").parent


@pytest.fixture
def start_command(tmp_path):
    home = {"HOME": str(tmp_path / "home"), "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": ""}

    def start(*arguments, folder="anywhere", stdin=subprocess.DEVNULL, env=None):
        (tmp_path / folder).mkdir(exist_ok=True)
        return subprocess.Popen(
            [BINARY, *arguments],
            cwd=tmp_path / folder,
            env=environment(home | (env or {})),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return start


@pytest.fixture
def run(start_command):
    def run_command(*arguments, status=0, **options):
        process = start_command(*arguments, **options)
        output = process.communicate(timeout=20)[0]
        assert status is None or process.returncode == status, output
        return output

    return run_command


def emitter(servuo):
    lines = (servuo / "Config/Shardwire.cfg").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if "=" in line and line[0] != "#")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return f"127.0.0.1:{held.getsockname()[1]}"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_afterwards_every_command_works_from_any_folder(run, start_command, servuo):
    link = free_address()
    said = run("setup", servuo, "--listen", link, "--http", free_address())
    assert "shardwire run" in said and "shardwire tail" in said
    assert "{Host}:{Port}".format(**emitter(servuo)) == link
    assert emitter(servuo)["Shard"] == "elan-s-britannia"
    assert (servuo / "Scripts/Custom/Shardwire/Game.cs").is_file()

    sidecar = start_command("run", folder="first")
    try:
        wait_for(lambda: "ready" in sidecar.stdout.readline(), "the sidecar")
        run("simulate", "--connect", link, "--frames", "5", "--rate", "0")
        assert "simulated" in run("status", folder="second", status=None)
        assert "is sound" in run("store", "verify", folder="third")
        tail = start_command("tail", "--from-start", folder="fourth")
        assert "server.hello" in tail.stdout.readline()
        tail.kill()
        tail.wait()
    finally:
        sidecar.terminate()
        sidecar.wait()


def test_again_it_changes_only_what_it_is_told(run, servuo, tmp_path):
    run("setup", servuo, "--shard", "yew")
    settings, config = tmp_path / SETTINGS, servuo / "Config/Shardwire.cfg"
    assert settings.stat().st_mode & 0o077 == 0
    settings.write_bytes(b'data_dir = "d"\r\n# mine\r\n[ kafka ]\r\nbrokers="old:1" # why\r\n')
    config.write_bytes(config.read_bytes().replace(b"SliceMs=1", b"SliceMs=7"))
    before = snapshot(tmp_path)
    run("setup", servuo)
    assert snapshot(tmp_path) == before

    more = ["--set", "kafka.properties.linger.ms=5", "--set", "notices.gather=1m"]
    run("setup", servuo, "--brokers", "new:2", "--listen", "127.0.0.1:7001", *more)
    assert tomllib.loads(settings.read_text()) == {
        "data_dir": "d",
        "kafka": {"brokers": "new:2", "properties": {"linger.ms": 5}},
        "link": {"listen": "127.0.0.1:7001"},
        "notices": {"gather": "1m"},
    }
    assert b"# mine\r\n" in settings.read_bytes()
    assert emitter(servuo).items() >= {"Shard": "yew", "SliceMs": "7", "Port": "7001"}.items()


def test_it_asks_for_a_name_only_where_it_cannot_know_one(run, servuo, tmp_path):
    (servuo / "Config/Server.cfg").write_text("Name=My Shard\n")
    before = snapshot(tmp_path)
    assert "--shard NAME" in run("setup", servuo, status=2)
    assert snapshot(tmp_path) == before
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"two words\n yew \n")
    assert run("setup", servuo, stdin=terminal).count("What is this shard called") == 2
    assert emitter(servuo)["Shard"] == "yew"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--shard", "two words"], "--shard takes"),
        (["--set", "kafka.borkers=x"], "kafka.brokers"),
        (["--listen", "0.0.0.0:7788"], "SHARDWIRE_LINK_TOKEN"),
    ],
)
def test_a_refusal_writes_nothing(run, servuo, tmp_path, flags, cause):
    before = snapshot(tmp_path)
    assert cause in run("setup", servuo, *flags, status=2)
    assert snapshot(tmp_path) == before


def test_the_emitter_gets_the_links_token(run, servuo):
    run("setup", servuo, "--listen", "0.0.0.0:7788", env={"SHARDWIRE_LINK_TOKEN": "word"})
    assert emitter(servuo).items() >= {"Host": "127.0.0.1", "Token": "word"}.items()


def test_another_data_folder_is_another_sidecar(run, servuo, tmp_path):
    run("setup", servuo, "--set", "kafka.topic_prefix=mine")
    assert "mine.houses" in run("asyncapi")
    assert "mine.houses" not in run("asyncapi", "--set", "data_dir=elsewhere")
    assert "mine.houses" not in run("asyncapi", "--set", "data_dir=shardwire-data")
    (tmp_path / "anywhere/shardwire-data").mkdir()
    assert "mine.houses" not in run("asyncapi")


def test_it_adopts_the_data_folder_of_an_earlier_run(run, servuo, tmp_path):
    earlier = tmp_path / "old/shardwire-data"
    earlier.mkdir(parents=True)
    run("setup", servuo, "--set", "kafka.topic_prefix=mine", folder="old")
    assert tomllib.loads((tmp_path / SETTINGS).read_text())["data_dir"] == str(earlier)
    assert "mine.houses" in run("asyncapi", folder="old")


def test_it_says_when_the_games_words_are_missing(run, servuo, write):
    assert "Cliloc.enu is missing" in run("setup", servuo)
    client = write("client/cliloc.ENU", 2000 * "x").parent
    write("my shard/Config/DataPath.cfg", f"CustomPath={client}\r\n")
    assert "Cliloc.enu" not in run("setup", servuo)
