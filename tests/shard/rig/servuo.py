"""A copy of a ServUO installation, with the emitter and the scaffolding, and its process."""

import json
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import unquote

from harness import ROOT, environment, shardwire, wait_for

BOOT_SECONDS = 150
# What belongs to the original's world or history, and not to the program.
LEFT_BEHIND = {".git", "Archives", "Backups", "Logs", "Saves"}


def is_pub57():
    """The later branches have a project for the program, and only the rules of the last era."""
    return not Path(os.environ["SERVUO_DIR"], "Application").is_dir()


def expansions():
    return ["EJ", "UOR"] if is_pub57() else ["EJ"]


class ServUO:
    def __init__(self, original: Path, folder: Path):
        if [name for _, name in socket.if_nameindex() if _is_up(name)] != ["lo"]:
            raise RuntimeError("a test shard needs loopback alone: use scripts/test-shard")
        self.folder = folder
        self.process = None
        self.zone = "Asia/Kolkata"  # So that local time cannot pass for UTC.
        shutil.copytree(
            original, folder, ignore=lambda at, _: LEFT_BEHIND if Path(at) == original else ()
        )
        shutil.rmtree(folder / "Scripts/Custom/Shardwire", ignore_errors=True)
        (folder / "Config/Shardwire.cfg").unlink(missing_ok=True)
        installed = shardwire("install-overlay", folder)
        assert installed.returncode == 0, installed.stderr
        # The binary carries the emitter as it was when it was built.
        shutil.copytree(
            ROOT / "overlay/Shardwire", folder / "Scripts/Custom/Shardwire", dirs_exist_ok=True
        )
        for script in (ROOT / "tests/shard").glob("*.cs"):
            shutil.copy(script, folder / "Scripts" / f"ShardwireTests{script.name}")

        with socket.create_server(("127.0.0.1", 0)) as free:
            self.game_port = free.getsockname()[1]
        self.configure("Server", AutoDetect=False, Address="127.0.0.1", Port=self.game_port)
        self.configure("Accounts", AutoCreateAccounts=False)
        self.configure("AutoSave", Enabled=False, ArchivesEnabled=False)
        self.configure("AutoRestart", Enabled=False)
        self.configure("Honesty", Enabled=False)

    def configure(self, file, **settings):
        """Takes effect at the next boot. ServUO keeps the last value that it reads for a key."""
        with (self.folder / f"Config/{file}.cfg").open("a") as config:
            config.writelines(f"\n{key}={value}\n" for key, value in settings.items())

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    @property
    def log(self):
        return (self.folder / "console.log").read_text(errors="replace")

    def boot(self):
        if (rebuild := os.environ.get("SERVUO_REBUILD")) and self.process is None:
            subprocess.run(rebuild, shell=True, cwd=self.folder, check=True)
        with (self.folder / "console.log").open("wb") as log:
            self.process = subprocess.Popen(
                ["mono", "ServUO.exe", "-noconsole"],
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=environment({"TZ": self.zone}),
            )
        # Declines a first account, and leaves nothing for a later prompt to wait on.
        self.process.stdin.write(b"n\n")
        self.process.stdin.close()
        port = wait_for(self._channel_port, "the shard to boot", BOOT_SECONDS)
        with socket.create_connection(("127.0.0.1", port), timeout=BOOT_SECONDS) as channel:
            self._channel = channel.makefile("rw")

    def _channel_port(self):
        if not self.running:
            raise RuntimeError(f"the shard exited {self.process.returncode}:\n{self.log}")
        found = re.search(r"Test channel on port (\d+)\.", self.log)
        return found and int(found[1])

    def call(self, *words):
        """Runs a method of Commands.cs on the game thread, and returns its result as text."""
        print(*(json.dumps(str(word))[1:-1] for word in words), sep="\t", file=self._channel)
        self._channel.flush()
        status, _, text = self._channel.readline().rstrip("\n").partition("\t")
        if status != "ok":
            raise RuntimeError(f"{words} failed: {unquote(text) or self.log}")
        return unquote(text)

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()


def _is_up(interface):
    return bool(subprocess.check_output(["ip", "link", "show", "dev", interface, "up"]))
