"""The wall clock of a sidecar, which a test moves."""

from datetime import timedelta
from glob import glob
from pathlib import Path


class FakeClock:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "clock-offset"
        self._offset = timedelta()
        self.advance()
        self.env = {
            "LD_PRELOAD": glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }

    def advance(self, **span: float) -> None:
        self._offset += timedelta(**span)
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{self._offset.total_seconds():+.0f}")
        draft.replace(self._file)
