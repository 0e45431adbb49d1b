"""Debian roots for the tests, made once and kept in the cache."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT
from harness.program import CACHE

FIRST_RELEASE = "3a3f768"


def copy_of_root(suite, place):
    kept = CACHE / "roots" / suite
    if not kept.exists():
        draft = kept.with_suffix(".part")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        include = "--include=systemd,ca-certificates,passwd"
        subprocess.run(["debootstrap", "--variant=minbase", include, suite, draft], check=True)
        draft.rename(kept)
    subprocess.run(["cp", "--archive", kept, place], check=True)
    return place


def first_release_package():
    kept = CACHE / f"shardwire-{FIRST_RELEASE}.deb"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            steps = f"""
                git -C '{ROOT}' archive {FIRST_RELEASE} | tar -x
                cmake --preset release -DCMAKE_CXX_FLAGS_RELEASE=-O0
                cmake --build --preset release --parallel 2
                cpack --config build/release/CPackConfig.cmake"""
            subprocess.run(["bash", "-eo", "pipefail", "-c", steps], cwd=folder, check=True)
            (made,) = Path(folder).glob("shardwire_*.deb")
            shutil.move(made, kept)
    return kept
