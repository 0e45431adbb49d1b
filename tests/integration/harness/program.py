"""Where the program is, and how to run one of its commands."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from harness.waiting import PATIENCE_SECONDS

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("SHARDWIRE_BINARY", ROOT / "build/release/shardwire")).resolve()


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """This process's environment, less the tokens of whoever runs the tests."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("SHARDWIRE_")}
    return {**kept, **(extra or {})}


def shardwire(
    *arguments: str | Path, stdin: str = "", env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [BINARY, *arguments],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=environment(env),
        timeout=PATIENCE_SECONDS,
    )
