"""`shardwire setup`, and how the other commands then find the settings."""

import os
import pty
import socket
import subprocess

import pytest
import tomllib

from harness import BINARY, environment, wait_for
from harness.discord_api import SERVER, TOKEN
from harness.mail_server import PASSWORD, SENDER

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
    os.write(keyboard, b"two words\n yew \n\n\n\n\n")
    assert run("setup", servuo, stdin=terminal).count("What is this shard called") == 2
    assert emitter(servuo)["Shard"] == "yew"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--shard", "two words"], "--shard takes"),
        (["--set", "kafka.borkers=x"], "kafka.brokers"),
        (["--listen", "0.0.0.0:7788"], "SHARDWIRE_LINK_TOKEN"),
        (["--mail-url", "smtp://127.0.0.1:1", "--mail-password", "x"], "mail.from"),
        (["--discord-token", "x"], "discord.server"),
        (["--market", "0.0.0.0:7780"], "a port of its own"),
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


def test_flags_set_up_everything_and_it_ends_with_the_tests(run, servuo, tmp_path, mail, discord):
    discord.join(3, "tom")
    said = run(
        *("setup", servuo, "--mail-url", mail.settings()["mail.url"], "--mail-user", SENDER),
        *("--mail-password", PASSWORD, "--discord-token", TOKEN, "--discord-server", SERVER),
        *("--set", f"discord.api={discord.settings()['discord.api']}", "--test-discord", "tom"),
        *("--market", "7781", "--link-url", "https://example.org/link#code"),
        env=mail.env,
    )
    assert (mail.take()[0].to, discord.take()["user"]) == (SENDER, 3)
    assert said.index("Next:") < said.index("mail works") < said.index("discord works")
    assert emitter(servuo)["LinkUrl"] == "https://example.org/link#code"
    written = (tmp_path / SETTINGS).read_text()
    assert tomllib.loads(written)["http"] == {"public_listen": "0.0.0.0:7781"}
    for secret in PASSWORD, TOKEN:
        (path,) = (path for path, data in snapshot(tmp_path).items() if secret.encode() in data)
        assert path.stat().st_mode & 0o077 == 0 and path != tmp_path / SETTINGS
        assert secret not in said
    run("notify", "test", "mail", "op@example.org", env=mail.env, folder="elsewhere")


def test_at_a_terminal_it_asks_and_a_second_run_corrects_the_password(run, servuo, mail):
    keyboard, terminal = pty.openpty()

    def answer(*lines, status=0):
        os.write(keyboard, "".join(f"{line}\n" for line in lines).encode())
        return run("setup", servuo, stdin=terminal, env=mail.env, status=status)

    mailbox = SENDER, f"127.0.0.1:{mail.port}", ""
    said = answer("no address", *mailbox, "wrong", "", "7781", "https://a.test/link", "", status=1)
    assert "refused our login" in said and ":7781/market" in said
    assert emitter(servuo)["LinkUrl"] == "https://a.test/link"
    assert "refused our login" in answer("", "", status=1)
    assert "mail works" in answer("no", *mailbox, PASSWORD, "", "op@example.org")
    assert mail.take()[0].to == "op@example.org"
    assert "Kept" in answer("", "") and mail.mails == []


def test_it_proposes_the_shards_own_mail_server(run, servuo, write, mail):
    values = {"EmailServer": "127.0.0.1", "EmailPort": mail.port, "FromAddress": SENDER}
    values |= {"EmailUsername": SENDER, "EmailPassword": PASSWORD}
    write("my shard/Config/Email.cfg", "".join(f"{k}={v}\r\n" for k, v in values.items()))
    assert "run this again with --email-cfg" in run("setup", servuo) and mail.mails == []
    assert "mail works" in run("setup", servuo, "--email-cfg", env=mail.env)


def test_where_the_config_cannot_be_written_no_script_is_installed(run, servuo):
    (servuo / "Config/Shardwire.cfg.new").mkdir()
    (servuo / "Config/Shardwire.cfg.new/in the way").touch()
    assert "Shardwire.cfg" in run("setup", servuo, status=1)
    assert not (servuo / "Scripts/Custom").exists()


def test_a_second_run_keeps_where_the_shard_dials(run, servuo):
    run("setup", servuo)
    config = servuo / "Config/Shardwire.cfg"
    config.write_text(config.read_text().replace("127.0.0.1", "tunnel").replace("7788", "9000"))
    assert "The sidecar listens on 127.0.0.1:7788" in run("setup", servuo)
    assert emitter(servuo).items() >= {"Host": "tunnel", "Port": "9000"}.items()
