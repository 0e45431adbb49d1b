"""Runs the scripts of tests/node, which wrap tools that exist only for Node."""

import json
import subprocess
from typing import Any

from harness.program import ROOT


def node(script: str, request: object) -> Any:
    result = subprocess.run(
        ["node", ROOT / "tests/node" / script],
        input=json.dumps(request),
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    if result.returncode != 0:
        raise AssertionError(f"{script} failed:\n{result.stderr}")
    return json.loads(result.stdout)
