"""The manual's links lead somewhere, its settings load, and its commands run."""

import json
import re
import signal
import socket
import subprocess
import textwrap
from datetime import datetime

import pytest

from harness import BINARY, ROOT, environment, shardwire, wait_for

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("examples/*/README.md")),
]
# These build the project or change the machine. tests/release and test_install.py run their like.
NOT_RUN = ("scripts/", "cmake ", "npx ", "sudo apt ", "sudo systemctl ", "sudo cat ")
# The commands that do not end, and what each prints once it is at work.
ENDLESS = {
    "demo": r"The status page: ",
    "run": r"\bready\n",
    "simulate": r"link code for aldric: (\S+) ",
    "tail": r"server\.hello",
}


def blocks(page, language):
    found = re.findall(
        rf"^( *)```{language}\n(.*?)^\1```", page.read_text(), re.DOTALL | re.MULTILINE
    )
    return [textwrap.dedent(text) for _, text in found]


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    lines = [re.sub(r"^sudo (-u shardwire )?(?=shardwire)| +#.*", "", line) for line in lines]
    return [line for line in lines if line and not line.startswith(NOT_RUN)]


def anchors(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_command_and_flag_in_the_text_exists():
    for text in {
        text for page in PAGES for text in re.findall(r"`shardwire ([a-z].*?)`", page.read_text())
    }:
        words = re.match(r"[a-z-]+( [a-z]+\b(?![./]))?", text)[0].split()
        usage = shardwire(*words, "--help").stdout
        assert f"shardwire {words[0]}" in usage, text
        assert all(flag in usage for flag in re.findall(r"--[a-z-]+", text)), text


@pytest.fixture
def own_kind(write):
    page = ROOT / "docs/overlay-toml.md"
    write("guild.war.json", blocks(page, "json")[0])
    write("wars.ndjson", '{"kind":"guild.war","guild":"Yew"}\n')
    write("v6/README", "")
    return write("overlay.toml", blocks(page, "toml")[0])


def test_every_toml_example_loads(own_kind, write):
    for schema in (ROOT / "examples/safes").glob("*.json"):
        write(schema.name, schema.read_text())
    for text in (text for page in PAGES for text in blocks(page, "toml")):
        flag = "--overlay" if "inherit" in text else "--config"
        result = shardwire("replay", flag, write("example.toml", text), "-")
        assert result.returncode == 0, result.stderr


class Reader:
    """Has a shard folder, a sidecar and a simulated shard, on free ports in place of the usual."""

    def __init__(self, folder):
        self.folder = folder
        with (
            socket.create_server(("127.0.0.1", 0)) as a,
            socket.create_server(("127.0.0.1", 0)) as b,
        ):
            link, http = (str(held.getsockname()[1]) for held in (a, b))
        self.theirs = {
            "7788": link,
            "7780": http,
            "/path/to/ServUO": "ServUO",
            "/var/lib/shardwire": ".",
            "/var/backups/shardwire": ".",
        }
        path = f"{BINARY.parent}:{environment()['PATH']}"
        self.env = environment(
            {"HOME": str(folder), "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": "", "PATH": path}
        )
        self.running = []
        self.outputs = []

    def start(self, command):
        for usual, own in self.theirs.items():
            command = command.replace(usual, own)
        shell = ["bash", "-o", "pipefail", "-c", command]
        output = self.folder / f"output-{len(self.outputs)}"
        self.outputs.append(output)
        with output.open("wb") as file:
            return subprocess.Popen(shell, cwd=self.folder, env=self.env, stdout=file, stderr=file)

    def printed(self):
        return self.outputs[-1].read_text()

    def finish(self, command):
        assert self.start(command).wait(30) == 0, (command, self.printed())
        return self.printed()

    def follow(self, command):
        """Returns what it prints, or for an endless command the match of its sign of life."""
        name = re.match(r"shardwire (\w+)|", command)[1]
        if name not in ENDLESS:
            return self.finish(command)
        if name == "run":
            self.stop()
        self.running.append(self.start(command))
        sign = wait_for(lambda: re.search(ENDLESS[name], self.printed()), command)
        wait_for(lambda: self.start("shardwire status").wait(30) == 0, command)
        assert self.running[-1].poll() is None, command
        return sign

    def stop(self):
        while self.running:
            process = self.running.pop()
            process.send_signal(signal.SIGINT)
            process.wait(20)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "examples" not in page.parts[-3:] and commands(page)],
    ids=lambda page: page.stem,
)
def test_the_commands_run(page, tmp_path, write, own_kind, broker, prefix):
    write("ServUO/Scripts/Other.cs", "")
    write("ServUO/Config/Server.cfg", "Name=Britannia")
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    reader = Reader(tmp_path)
    kafka = (
        f" --brokers {broker.address} --set kafka.topic_prefix={prefix}"
        if page.stem == "kafka"
        else ""
    )
    try:
        reader.follow(
            "shardwire setup ServUO --listen 127.0.0.1:7788 --http 127.0.0.1:7780" + kafka
        )
        reader.follow("shardwire run")
        play = "shardwire simulate --connect 127.0.0.1:7788 --shard britannia --link aldric"
        code = reader.follow(play)[1]
        for command in commands(page):
            typed = command.replace("curl ", "curl -sS --fail ").replace("ABCD-EFGH-JKMN", code)
            printed = reader.follow(typed)
            if "/v1/links" in command:
                answer = json.loads(printed)
                assert datetime.fromisoformat(answer.pop("acctCreated")).tzinfo
                assert answer == {"shard": "britannia", "acct": "aldric"}
    finally:
        reader.stop()
