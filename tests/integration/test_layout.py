"""Includes point one way, as docs/walkthrough.md lays out."""

import re

from harness import ROOT

STAGES = "config control link schema rules store kafka http simulate"
LAYERS = ["base", "event", STAGES, "pipeline", "conform", "cli"]
LEVELS = {folder: level for level, layer in enumerate(LAYERS) for folder in layer.split()}


def test_a_folder_includes_only_itself_and_the_layers_below():
    files = [path for path in (ROOT / "sidecar").glob("*/*") if path.suffix in (".h", ".cc")]
    assert {path.parent.name for path in files} == LEVELS.keys()
    wrong = [
        (str(path), included)
        for path in files
        for included in re.findall(r'#include "(\w+)/', path.read_text())
        if included not in ("absl", path.parent.name)
        and LEVELS[included] >= LEVELS[path.parent.name]
    ]
    assert wrong == []
