"""The steps of the job in docs/conformance.md, on a scratch repository."""

import json
import shutil
import subprocess
import tarfile

import pytest
import yaml

from harness import ROOT, shardwire
from harness.frames import T, lines
from harness.program import BINARY

CAPTURE = ROOT / "tests/fixtures/shard-capture.ndjson"
OVERLAY = """inherit = true
kinds."guild.war" = { schema = "war.json", topic = "guilds", key = "guild" }
"""
WAR = {"kind": "guild.war", "t": T, "guild": "Yew"}


class Project:
    def __init__(self, folder):
        self.folder, self.runner = folder / "project", folder / "runner"
        for made in self.folder / "captures", self.folder / "fixtures", self.runner:
            made.mkdir(parents=True)
        shutil.copy(CAPTURE, self.folder / "captures")
        self.write("fixtures/events.ndjson", shardwire("replay", CAPTURE).stdout)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def add_own_kind(self, guild="string"):
        self.write("overlay.toml", OVERLAY)
        self.write("war.json", json.dumps({"properties": {"guild": {"type": guild}}}))
        self.write("captures/war.ndjson", lines(WAR).decode())
        flags = "--overlay", self.folder / "overlay.toml", self.folder / "captures/war.ndjson"
        self.write("fixtures/war.ndjson", shardwire("replay", *flags).stdout)

    def commit(self):
        git = "git init -q && git add . && git -c user.name=t -c user.email=t@t.test commit -qm t"
        subprocess.run(git, shell=True, cwd=self.folder, check=True)

    def failed_steps(self):
        """With the last commit as the base."""
        packed, added = self.runner / "release.tar.gz", self.runner / "path"
        with tarfile.open(packed, "w:gz", compresslevel=1) as bundle:
            bundle.add(BINARY, "shardwire/bin/shardwire")
        added.touch()
        page = (ROOT / "docs/conformance.md").read_text()
        job = yaml.safe_load(page.split("```yaml")[1].split("```")[0])["jobs"]["protocol"]
        env = {"SHARDWIRE_URL": packed.as_uri(), "BASE": "HEAD", "RUNNER_TEMP": str(self.runner)}
        failed = []
        for step in (step for step in job["steps"] if "run" in step):
            path = ":".join([*added.read_text().splitlines(), "/usr/bin", "/bin"])
            env |= {"GITHUB_PATH": str(added), "PATH": path}
            if subprocess.run(["bash", "-ec", step["run"]], cwd=self.folder, env=env).returncode:
                failed.append(step["name"])
        return failed


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_it_passes_with_no_overlay(project):
    project.commit()
    assert project.failed_steps() == []


def test_it_passes_on_the_change_that_adds_the_overlay(project):
    project.commit()
    project.add_own_kind()
    assert project.failed_steps() == []


def test_it_passes_with_a_kind_of_the_shards_own(project):
    project.add_own_kind()
    project.commit()
    assert project.failed_steps() == []


def test_it_fails_where_that_kind_breaks(project):
    project.add_own_kind()
    project.commit()
    project.write("war.json", json.dumps({"properties": {"guild": {"type": "integer"}}}))
    assert len(project.failed_steps()) == 3
