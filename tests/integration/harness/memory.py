"""How much memory a process has used."""

import re
from pathlib import Path


def peak_rss_mb(pid: int) -> float:
    (kib,) = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(kib) * 1024 / 1e6


def is_sanitized(pid: int) -> bool:
    """A sanitizer's shadow memory and slowness make any figure meaningless."""
    program = Path(f"/proc/{pid}/exe").read_bytes()
    return b"__asan_init" in program or b"__tsan_init" in program
