"""store repair, backup and restore; a loss is always named; retention under odd conditions."""

import json
import sqlite3
import stat
import time
from contextlib import closing

import pytest

from harness import shardwire, wait_for
from harness.clock import FakeClock
from harness.frames import HOUR, T, beat, beats, house, online, padded, sweep, vendor_due

PAGE = 4096


def store(folder, *arguments, **options):
    return shardwire("store", *arguments, "--data-dir", folder, **options)


def flip(path, at, bit=1):
    data = bytearray(path.read_bytes())
    data[at] ^= bit
    path.write_bytes(data)


def one_by_one(sidecar, frames):
    link = sidecar.tcp()
    for seq, frame in enumerate(frames, link.hello()["ack"] + 1):
        link.deliver(frame | {"seq": seq})


def test_repair_keeps_the_rest_names_the_loss_and_doubts_the_state(start):
    first = start()
    lost = padded(3000)
    listed = vendor_due(T + 100 * HOUR)
    one_by_one(first, [*sweep("vendors", listed), lost, beat(1)])
    before = first.events()
    assert "stop it first" in store(first.data_dir, "repair").stderr
    first.stop()
    assert "nothing to repair" in store(first.data_dir, "repair").stdout
    journal = first.data_dir / "journal.db"
    flip(journal, journal.read_bytes().index(lost["pad"][99:115].encode()))
    damaged = journal.read_bytes()

    result = store(first.data_dir, "repair")
    assert result.returncode == 0, result.stderr
    assert "kept 5 events, and lost events 5 to 5" in result.stdout
    assert [path.read_bytes() for path in first.data_dir.glob("damaged-*/journal.db")] == [damaged]
    assert stat.S_IMODE(journal.stat().st_mode) == 0o600
    assert store(first.data_dir, "verify").returncode == 0

    second = start()
    assert second.events() == before[:4] + before[5:]
    assert second.events(after=before[3]["id"]) == before[5:]
    assert "lost events 5 to 5" in second.command("status").stdout
    second.deliver(beat(2, t=T + 40 * HOUR))
    assert second.events(topic="alerts") == []
    second.deliver(listed | {"t": T + 40 * HOUR})
    assert len(second.events(topic="alerts")) == 1


def test_repair_rebuilds_a_lost_checkpoint_and_repeats_no_alert(start):
    first = start(settings={"journal.max_age": "1ms"})
    idoc = house(stage="IDOC", ownerAcct="Aldric")
    first.deliver(idoc, idoc)
    wait_for(lambda: not first.page()["events"], "an empty journal")
    state = [first.get(route).json()["items"] for route in ("/v1/houses", "/v1/alerts")]
    first.stop()
    with closing(sqlite3.connect(first.data_dir / "journal.db")) as database, database:
        database.execute("UPDATE chunks SET checksum = 1")

    assert "lost the checkpoint" in store(first.data_dir, "repair").stdout
    second = start()
    assert [second.get(route).json()["items"] for route in ("/v1/houses", "/v1/alerts")] == state
    second.deliver(idoc)
    assert second.events(topic="alerts") == []


def test_no_flip_in_a_page_header_gives_a_short_export_that_passes(start):
    sidecar = start()
    one_by_one(sidecar, [beat(number) for number in range(80)])
    events = sidecar.events()
    sidecar.stop()
    journal = sidecar.data_dir / "journal.db"
    sound = journal.read_bytes()
    # The random start of an id may repeat itself, and is then compressed.
    leaf = sound.rindex(events[40]["id"][16:].encode() + b'",') // PAGE * PAGE
    for at in range(8, 40):
        journal.write_bytes(sound)
        flip(journal, leaf + at, 1 << at % 8)
        result = store(sidecar.data_dir, "export")
        exported = [json.loads(line) for line in result.stdout.splitlines()]
        assert result.returncode == 1 or exported == events
        assert all(event in events for event in exported)
        assert len(exported) >= len(events) - 1


@pytest.mark.parametrize("page", [PAGE, 8192])  # Release 0.1.0 made the larger ones.
@pytest.mark.parametrize("at", [1, 16, 17, 19])
def test_a_flip_in_the_files_header_loses_nothing(start, at, page):
    first = start()
    first.deliver(beat(1))
    first.stop()
    with closing(sqlite3.connect(first.data_dir / "journal.db")) as database:
        database.executescript(f"PRAGMA journal_mode=DELETE; PRAGMA page_size={page}; VACUUM")
        database.execute("PRAGMA journal_mode=WAL")
    flip(first.data_dir / "journal.db", at)
    assert store(first.data_dir, "repair").returncode == 0
    assert online(start().events()) == [1]


def test_a_changed_ack_is_damage(start):
    sidecar = start()
    sidecar.deliver(beat(1))
    sidecar.stop()
    with closing(sqlite3.connect(sidecar.data_dir / "journal.db")) as database, database:
        database.execute("UPDATE marks SET seq = 4097")
    assert store(sidecar.data_dir, "verify").returncode == 1
    assert store(sidecar.data_dir, "repair").returncode == 0
    assert start().tcp().hello()["ack"] <= 1


def test_events_lost_with_a_damaged_log_are_named(start):
    first = start()
    one_by_one(first, [beat(number) for number in range(1, 21)])
    first.kill()
    log = first.data_dir / "journal.db-wal"
    flip(log, log.stat().st_size // 2)

    verdict = store(first.data_dir, "verify")
    assert verdict.returncode == 1
    assert "to 21 were acked, and are gone" in verdict.stdout
    second = start()
    assert len(online(second.events())) < 20
    for text in (second.log, second.command("status").stdout, second.command("doctor").stdout):
        assert "to 21 were acked" in text


@pytest.mark.parametrize("running", [True, False], ids=["running", "stopped"])
def test_a_backup_is_private_and_comes_back_whole(start, tmp_path, running):
    first = start()
    first.deliver(house(1), beat(1))
    events = first.events()
    if not running:
        first.kill()
    backup = tmp_path / "my backup.db"
    assert store(first.data_dir, "backup", backup).returncode == 0
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    first.kill()
    second = start()
    second.deliver(house(2))
    later = second.page()["next"]
    assert "stop it first" in store(first.data_dir, "restore", backup, "--yes").stderr
    second.kill()

    declined = store(first.data_dir, "restore", backup)
    assert (declined.returncode, "deletes the journal" in declined.stdout) == (1, True)
    assert store(first.data_dir, "restore", backup, stdin="yes\r\n").returncode == 0
    third = start()
    assert third.events() == events
    assert third.get("/v1/events", after=later).status == 410
    assert "restored" in third.command("doctor").stdout


def test_a_backup_finds_the_folder_through_the_sidecar(sidecar, tmp_path):
    flags = "--http", sidecar.address("http"), "--data-dir", tmp_path / "elsewhere"
    token = {"SHARDWIRE_ADMIN_TOKEN": sidecar.token("admin")}
    assert shardwire("store", "backup", tmp_path / "copy", *flags, env=token).returncode == 0
    for name in ("journal.db", "admin.token"):
        assert store(sidecar.data_dir, "backup", sidecar.data_dir / name).returncode == 2


def test_a_damaged_backup_replaces_nothing(start, write):
    sidecar = start()
    sidecar.deliver(beat(1))
    sidecar.stop()
    result = store(sidecar.data_dir, "restore", write("backup", "Hail\n" * 999), "--yes")
    assert (result.returncode, "nothing was changed" in result.stderr) == (1, True)
    assert online(start().events()) == [1]


def test_an_open_reader_holds_up_no_ack(start):
    sidecar = start(settings={"journal.max_age": "100ms"})
    link = sidecar.tcp()
    link.hello()
    with closing(sqlite3.connect(sidecar.data_dir / "journal.db")) as database:
        database.execute("BEGIN").execute("SELECT count(*) FROM batches").fetchall()
        for frame in beats(*range(1, 60)):
            began = time.monotonic()
            link.deliver(frame)
            assert time.monotonic() - began < 1.5
            time.sleep(0.05)  # Spreads the frames over several rounds of retention.
    assert len(sidecar.events()) < 59


def test_rejections_outlive_a_restart_from_a_checkpoint(start):
    first = start(settings={"journal.max_size": "1MiB"})
    first.deliver({"kind": "house.decay"}, padded(300_000))
    wait_for(lambda: first.get("/v1/status").json()["counters"]["checkpoints"], "a checkpoint")
    first.stop()
    assert len(start().get("/v1/rejections").json()["items"]) == 1


def test_the_state_is_served_while_the_journal_is_full(start, dead_broker):
    sidecar = start("--brokers", dead_broker, settings={"journal.max_size": "1MiB"})
    sidecar.deliver(house(), *3 * [padded(400_000)])
    wait_for(lambda: b"paused" in sidecar.request("/readyz").body, "intake to pause")
    assert len(sidecar.get("/v1/houses").json()["items"]) == 1


@pytest.mark.parametrize("days", [400, -400])
def test_a_step_of_the_machines_clock_does_not_move_retention(start, tmp_path, days):
    clock = FakeClock(tmp_path)
    sidecar = start(settings={"journal.max_age": "5s"}, env=clock.env)
    sidecar.deliver(beat(1))
    began = time.monotonic()
    clock.advance(days=days)
    wait_for(lambda: not sidecar.page()["events"], "the events to grow old")
    assert time.monotonic() - began > 4.5
