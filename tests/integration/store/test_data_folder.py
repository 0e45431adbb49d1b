"""A data folder that is damaged, too new, shared, wiped or restored."""

import json
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest

from harness import shardwire
from harness.frames import beats, data_of, house, online, padded, sweep
from harness.sidecar import FREE_PORTS

FRAMES = [padded(20_000, seq=seq) for seq in range(1, 6)]


def store(verb, folder):
    return shardwire("store", verb, "--data-dir", folder)


def exported(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def execute(journal, sql):
    with closing(sqlite3.connect(journal)) as database, database:
        database.execute(sql)


@pytest.fixture
def filled(start):
    """The journal of a stopped sidecar, a frame a batch, and its events."""
    sidecar = start()
    link = sidecar.tcp()
    link.hello()
    for frame in FRAMES:
        link.deliver(frame)
    events = sidecar.events()
    assert sidecar.stop() == 0
    return sidecar.data_dir / "journal.db", events


def test_a_sound_store_is_verified_and_exported(filled):
    journal, events = filled
    verdict, export = store("verify", journal.parent), store("export", journal.parent)
    assert (verdict.returncode, export.returncode) == (0, 0)
    assert "is sound: format 3, 6 events" in verdict.stdout
    assert exported(export) == events


def flip(journal):
    piece = FRAMES[2]["pad"][1000:1016].encode()
    assert piece in journal.read_bytes()
    journal.write_bytes(journal.read_bytes().replace(piece, b"-" + piece[1:]))


def keep(journal, size):
    journal.write_bytes(journal.read_bytes()[:size])


HARM = {
    "changed byte": (flip, "damaged"),
    "lost batch": (lambda path: execute(path, "DELETE FROM batches WHERE last = 4"), "damaged"),
    "lost table": (lambda path: execute(path, "DROP TABLE marks"), "damaged"),
    "cut in half": (lambda path: keep(path, path.stat().st_size // 2), "damaged"),
    "cut in its last page": (lambda path: keep(path, -4096), "damaged"),
    "empty": (lambda path: keep(path, 0), "damaged"),
    "another file": (lambda path: path.write_text("Hail, traveller\n" * 999), "damaged"),
    "newer": (lambda path: execute(path, "PRAGMA user_version = 99"), "newer shardwire"),
}


@pytest.mark.parametrize("name", HARM)
def test_a_bad_store_is_named_and_never_replaced(filled, name):
    journal, events = filled
    harm, cause = HARM[name]
    harm(journal)
    size = journal.stat().st_size
    verdict = store("verify", journal.parent)
    run = shardwire("run", "--data-dir", journal.parent, *FREE_PORTS)
    for result in (verdict, run):
        assert result.returncode == 1
        assert cause in result.stdout + result.stderr
        assert str(journal) in result.stdout + result.stderr
    assert cause != "damaged" or "store export" in run.stderr
    assert journal.stat().st_size >= size
    assert store("verify", journal.parent).returncode == 1
    assert all(event in events for event in exported(store("export", journal.parent)))


@pytest.mark.parametrize("name", ["changed byte", "lost batch"])
def test_export_saves_what_lies_around_the_damage(filled, name):
    journal, events = filled
    HARM[name][0](journal)
    export = store("export", journal.parent)
    assert export.returncode == 1
    assert "damaged" in export.stderr
    assert exported(export) == events[:3] + events[4:]


def test_export_saves_what_a_truncated_store_still_holds(filled):
    journal, events = filled
    keep(journal, -2 * 4096)
    export = store("export", journal.parent)
    assert export.returncode == 1
    assert exported(export)[:4] == events[:4]


@pytest.mark.parametrize("command", ["store verify", "store export", "rejected list"])
def test_a_folder_with_no_journal_is_not_taken_for_an_empty_one(tmp_path, command):
    result = shardwire(*command.split(), "--data-dir", tmp_path)
    assert result.returncode == 1
    assert "holds no journal" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_second_sidecar_refuses_by_any_path_until_the_first_dies(start, tmp_path):
    first = start()
    (tmp_path / "alias").symlink_to(first.data_dir)
    second = shardwire("run", "--data-dir", tmp_path / "alias", *FREE_PORTS)
    assert second.returncode == 1
    assert "in use by another shardwire" in second.stderr
    first.deliver(*beats(1))
    first.kill()
    assert online(start().events()) == [1]


@pytest.mark.parametrize("restored", [False, True], ids=["wiped", "restored"])
def test_a_shard_carries_on_and_state_heals(start, tmp_path, restored):
    first = start()
    first.deliver(*sweep("houses", house(1), house(2)))
    first.stop()
    shutil.copytree(first.data_dir, tmp_path / "backup")
    second = start()
    second.deliver(*sweep("houses", house(1), house(3, ownerAcct="Brenna")))
    before = second.page()
    second.stop()
    shutil.rmtree(second.data_dir)
    if restored:
        shutil.copytree(tmp_path / "backup", second.data_dir)

    third = start()
    now = third.page()["next"]
    link = third.tcp()
    known = 4 if restored else 0
    assert link.hello()["ack"] == known
    # The shard has let go of all that was acked, so it goes on from 9.
    frames = [*sweep("houses", house(1), house(3, ownerAcct="Brenna")), *sweep("houses", house(1))]
    link.deliver(*(frame | {"seq": seq} for seq, frame in enumerate(frames, 9)))
    events = third.events(after=now)
    assert [(gap["from"], gap["to"]) for gap in data_of("server.gap", events)] == [(known + 1, 8)]
    removed = [int(data["serial"], 16) for data in data_of("house.removed", events)]
    assert removed == ([2, 3] if restored else [3])
    assert not {event["id"] for event in events} & {event["id"] for event in before["events"]}
    assert third.get("/v1/events", after=before["next"]).status == 410


@pytest.mark.parametrize("lost", ["folder", "journal.db", "journal.db-wal"])
def test_a_wipe_under_a_running_sidecar_stops_it_with_no_false_ack(sidecar, lost):
    link = sidecar.tcp()
    link.hello()
    link.deliver(*beats(1))
    if lost == "folder":
        shutil.rmtree(sidecar.data_dir)
    else:
        (sidecar.data_dir / lost).unlink()
    with suppress(ConnectionError):
        link.send(*beats(2))
        assert link.finish() == []
    assert sidecar.process.wait(10) == 1
    assert "deleted or replaced while in use" in sidecar.log
    sidecar.kill()


def test_a_deleted_log_takes_no_acked_frame_with_it(start):
    first = start()
    first.deliver(*beats(1))
    (first.data_dir / "journal.db-wal").unlink()
    assert first.process.wait(10) == 1
    first.kill()
    assert online(start().events()) == [1]
