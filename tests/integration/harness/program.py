"""Where the program is, and how to run one of its commands."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from harness.waiting import PATIENCE_SECONDS

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("SHARDWIRE_BINARY", ROOT / "build/release/shardwire")).resolve()
# Those of an unpacked release, where the program is in one.
_PACKED = BINARY.parent.parent / "share/doc/shardwire/examples"
EXAMPLES = _PACKED if _PACKED.is_dir() else ROOT / "examples"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "shardwire"


# tests/release names such a script, which runs the Windows program.
UNDER_WINE = BINARY.name == "shardwire-under-wine"


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """This process's environment, less the tokens and settings of whoever runs the tests."""
    theirs = ("SHARDWIRE_", "SSL_CERT_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    return {**kept, "XDG_CONFIG_HOME": "/nonexistent", **(extra or {})}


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
