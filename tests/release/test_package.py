"""The .deb, under a real systemd that has a network of its own."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from roots import copy_of_root, first_release_package

from harness import ROOT, wait_for

AS_SERVICE = "runuser -u shardwire -- shardwire"
SIMULATE = "shardwire simulate --connect 127.0.0.1:7788 --rate 0 --frames 200"
DATA = "--data-dir /var/lib/shardwire"


@contextmanager
def booted(root):
    """Gives a way to run a command there. /new.deb is the package."""
    (package,) = (ROOT / "build/dist").glob("*.deb")
    shutil.copy(package, root / "new.deb")
    flags = ["--quiet", "--register=no", "--keep-unit", "--private-network", "--console=passive"]
    machine = subprocess.Popen(["systemd-nspawn", *flags, "--boot", "-D", root])
    children = Path(f"/proc/{machine.pid}/task/{machine.pid}/children")

    def shell(command, check=True):
        enter = ["nsenter", "--all", "--root", "--wd", "--target", children.read_text().split()[-1]]
        env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root"}
        result = subprocess.run([*enter, "sh", "-c", command], capture_output=True, env=env)
        assert result.returncode == 0 or not check, result
        return result.stdout.decode().strip()

    def is_up():
        state = shell("systemctl is-system-running", False) if children.read_text() else ""
        return state in ("running", "degraded")

    try:
        wait_for(is_up, "systemd", 120)
        yield shell
    finally:
        for init in children.read_text().split():
            os.kill(int(init), signal.SIGKILL)
        machine.wait()


def main_pid(shell):
    return shell("systemctl show --value --property MainPID shardwire")


def await_new_process(shell, old="0"):
    def answers():
        is_new = main_pid(shell) not in ("0", old)
        return is_new and shell(f"{AS_SERVICE} status {DATA}", False)

    wait_for(answers, "the service", 60)


def stored(shell):
    return shell(f"{AS_SERVICE} store export {DATA}").splitlines()


def test_on_debian_13_it_installs_outlives_a_crash_and_goes(tmp_path):
    with booted(copy_of_root("trixie", tmp_path / "root")) as shell:
        shell("dpkg --install /new.deb")
        shell("mkdir -p /shard/Scripts /shard/Config && echo Name=Yew >/shard/Config/Server.cfg")
        said = shell("shardwire setup /shard --set notices.gather=1m")
        shell(re.search(r"sudo systemctl.*", said)[0].replace("sudo ", ""))
        await_new_process(shell)
        shell(SIMULATE)
        assert "simulated" in shell(f"{AS_SERVICE} status", False)
        acked, pid = stored(shell), main_pid(shell)
        assert len(acked) >= 200

        shell("systemctl kill --signal=KILL shardwire")
        await_new_process(shell, pid)
        assert stored(shell)[: len(acked)] == acked

        shell("dpkg --remove shardwire")
        assert shell("systemctl is-active shardwire", False) == "inactive"
        shell("dpkg --purge shardwire")
        assert shell("find /etc -name 'shardwire*'") == ""
        assert shell("stat -c '%U %a' /var/lib/shardwire") == "shardwire 700"
        shell("test -s /var/lib/shardwire/journal.db")


def test_it_upgrades_the_first_release_with_its_data(tmp_path):
    old = first_release_package()
    depends = subprocess.check_output(["dpkg-deb", "--field", old, "Depends"], text=True)
    root = copy_of_root("bookworm", tmp_path / "root")
    apt = ["chroot", root, "apt-get", "-qq", "--no-install-recommends"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "satisfy", depends.strip()], check=True)
    shutil.copy(old, root / "old.deb")
    with booted(root) as shell:
        shell("dpkg --install /old.deb && echo '# mine' >>/etc/shardwire/shardwire.toml")
        shell("systemctl enable --now shardwire")
        await_new_process(shell)
        shell(SIMULATE)
        acked, pid = stored(shell), main_pid(shell)

        # With no terminal, a question about the edited settings would fail the upgrade.
        shell("dpkg --install /new.deb </dev/null")
        await_new_process(shell, pid)
        assert stored(shell)[: len(acked)] == acked
        assert "is sound: format 3" in shell(f"{AS_SERVICE} store verify")
        assert shell("tail -n 1 /etc/shardwire/shardwire.toml") == "# mine"
        assert shell("systemctl is-enabled shardwire") == "enabled"
