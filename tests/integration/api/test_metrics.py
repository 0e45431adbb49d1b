"""/metrics and the example alert rules, as Prometheus's own checker sees them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT
from harness.frames import house, login, vendor

RULES = ROOT / "packaging/prometheus-rules.yml"


def promtool(*arguments, stdin=""):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    program = shutil.which("promtool") or shutil.which(
        cache / "shardwire/promtool/usr/bin/promtool"
    )
    assert program, "promtool is missing; run scripts/install test"
    result = subprocess.run([program, *arguments], input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture
def metrics(start, dead_broker, receiver, mail, discord):
    settings = receiver.settings() | mail.settings() | discord.settings()
    sidecar = start("--brokers", dead_broker, settings=settings, env=mail.env)
    sidecar.deliver(house(ownerAcct="Aldric"), house(stage="Ruined"), vendor(1), vendor(2), login())
    sidecar.tcp().hello("sosaria")
    return sidecar.request("/metrics").body.decode()


def test_promtool_accepts_the_metrics(metrics):
    promtool("check", "metrics", stdin=metrics)


def test_they_count_what_happened_and_name_no_player(metrics):
    values = {name: float(value) for name, value in re.findall(r"^(\w\S+) (\S+)$", metrics, re.M)}
    assert values['shardwire_houses{shard="britannia"}'] == 1
    assert values['shardwire_vendors{shard="britannia"}'] == 2
    assert values['shardwire_shard_connected{shard="sosaria"}'] == 1
    assert values["shardwire_frames_rejected_total"] == 1
    assert values["shardwire_kafka_backlog_events"] == 7  # Five frames and two hellos.
    assert "aldric" not in metrics.lower()


def test_promtool_accepts_the_rules():
    promtool("check", "rules", "--lint-fatal", RULES)


def test_each_metric_in_the_rules_exists(metrics):
    used = set(re.findall(r"shardwire_\w+", RULES.read_text()))
    assert used
    assert used <= set(re.findall(r"^shardwire_\w+", metrics, re.M))
