"""All that a data folder holds, for a search of its bytes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import lz4.block


def stored_texts(folder: Path) -> Iterator[bytes]:
    """Every batch decompressed, and then each file less the batches that are in use."""
    files = [path.read_bytes() for path in folder.iterdir()]
    query = "SELECT size, records FROM batches UNION ALL SELECT size, record FROM kept"
    with closing(sqlite3.connect(folder / "journal.db")) as database:
        rows = database.execute(query).fetchall()
    for size, packed in rows:
        yield lz4.block.decompress(packed, size)
        files = [data.replace(packed, b"") for data in files]
    yield from files


def holds(folder: Path, text: str) -> bool:
    return any(text.encode() in data for data in stored_texts(folder))
