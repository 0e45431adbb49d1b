"""store restore and store repair keep what protects players, and survive a kill."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from harness import shardwire, wait_for
from harness.accounts import FIRST, MINUTE, SECOND, falling, removed, serials, tick
from harness.frames import T, beat, data_of, house, online, types
from harness.receiver import Answer, await_webhook

TOLD = [falling(1, acctCreated=FIRST), tick(10)]


def store(sidecar, *arguments):
    result = shardwire("store", *arguments, "--data-dir", sidecar.data_dir)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup.db"


@pytest.fixture
def go_back(start, backup):
    """Stores `before`, backs up, stores `since`, restores, and starts again."""

    def run(before, since, settings=None, then=lambda _: None):
        sidecar = start(settings=settings)
        sidecar.deliver(*before)
        store(sidecar, "backup", backup)
        sidecar.deliver(*since)
        then(sidecar)
        sidecar.stop()
        store(sidecar, "restore", backup, "--yes")
        return start(settings=settings)

    return run


def test_an_undelivered_removal_goes_out_before_the_next_owners_notice(go_back, receiver):
    sidecar = go_back(TOLD, [removed(minute=11)], receiver.settings())
    sidecar.deliver(falling(2, minute=20), tick(40))
    receiver.listen()
    removal, notice = receiver.await_accepted(2)
    assert (removal["type"], removal["data"]["acctCreated"]) == ("account.removed", FIRST)
    assert serials(notice["data"]) == [2]


def test_a_delivered_removal_is_not_sent_again(go_back, receiver):
    def await_removal(sidecar):
        wait_for(lambda: "account.removed" in types(receiver.accepted()), "the removal")
        await_webhook(sidecar, backlog=0)

    retaken = falling(2, minute=20, acctCreated=SECOND)
    sidecar = go_back(TOLD, [retaken], receiver.listen().settings(), await_removal)
    assert sidecar.get("/v1/notices").json()["items"] == []
    sidecar.deliver(retaken, tick(40))
    wait_for(lambda: "newsAt" in receiver.accepted()[-1]["data"], "the new owner's news")
    assert types(receiver.accepted()).count("account.removed") == 1


def test_only_the_webhook_that_lacks_a_removal_gets_it_again(go_back, receiver):
    def removals(path):
        posts = [post for post in receiver.posts if post.accepted and post.path == path]
        return types(post.json for post in posts).count("account.removed")

    def await_first(sidecar):
        await_webhook(sidecar, backlog=0)
        wait_for(lambda: removals("/a"), "the removal")

    settings = {}
    for name in "ab":
        settings |= receiver.settings(name, url=f"{receiver.origin}/{name}")
    receiver.listen().answer = lambda post: Answer(500 if post.path == "/b" else 204)
    sidecar = go_back(TOLD, [removed(minute=11)], settings, await_first)
    receiver.answer = lambda _: Answer()
    wait_for(lambda: removals("/b"), "the other webhook")
    await_webhook(sidecar, backlog=0)
    assert removals("/a") == 1


def test_with_no_old_journal_undelivered_news_is_doubtful(start, backup, receiver):
    sidecar = start(settings=receiver.settings())
    sidecar.deliver(*TOLD)
    sidecar.stop()
    store(sidecar, "backup", backup)
    shutil.rmtree(sidecar.data_dir)
    store(sidecar, "restore", backup, "--yes")
    start(settings=receiver.listen().settings())
    assert "newsAt" not in receiver.await_accepted(1)[0]["data"]


def test_a_repair_that_loses_the_checkpoint_keeps_two_owners_apart(start):
    sidecar = start(settings={"journal.max_age": "1ms"})
    sidecar.deliver(*TOLD, falling(2, minute=11, acctCreated=SECOND), tick(30))
    wait_for(lambda: not sidecar.page()["events"], "an empty journal")
    sidecar.stop()
    with closing(sqlite3.connect(sidecar.data_dir / "journal.db")) as database, database:
        database.execute("UPDATE chunks SET checksum = 1")
    store(sidecar, "repair")
    sidecar = start()
    sidecar.deliver(tick(40))
    assert serials(sidecar.get("/v1/notices").json()["items"][0]["data"]) == [2]


def test_an_erased_account_does_not_come_back(go_back, receiver):
    def erase(sidecar):
        assert sidecar.command("account", "erase", "aldric", "--yes").returncode == 0

    sidecar = go_back(TOLD, [tick(11)], receiver.settings(), erase)
    assert [e["type"] for e in sidecar.events() if "aldric" in str(e).lower()] == ["account.erased"]
    assert sidecar.get("/v1/houses").json()["items"] == []
    assert types(receiver.listen().await_accepted(1)) == ["account.erased"]


def test_news_is_later_than_that_of_a_clock_that_ran_ahead(go_back):
    told_at = []
    ahead = [falling(2, minute=100_000), tick(100_010)]
    sidecar = go_back(
        TOLD, ahead, then=lambda one: told_at.append(one.events()[-1]["data"]["newsAt"])
    )
    sidecar.deliver(falling(3, minute=20), tick(30))
    assert sidecar.events(topic="notices")[-1]["data"]["newsAt"] > told_at[0]


@pytest.mark.parametrize("before", [TOLD[:1], TOLD], ids=["waiting", "told and not delivered"])
def test_a_house_that_was_refreshed_is_not_mailed_as_idoc(go_back, receiver, before):
    refreshed = house(1, ownerAcct="Aldric", t=T + 11 * MINUTE)
    sidecar = go_back(before, [refreshed], receiver.settings())
    sidecar.deliver(tick(60))
    receiver.listen().await_accepted(1)
    await_webhook(sidecar, backlog=0)
    assert not any("newsAt" in event["data"] for event in receiver.accepted())
    assert "restored or repaired" in sidecar.command("status").stdout


def test_a_journal_that_began_empty_names_the_owners_that_it_never_knew(start, backup):
    sidecar = start()
    sidecar.deliver(*TOLD)
    store(sidecar, "backup", backup)
    sidecar.stop()
    shutil.rmtree(sidecar.data_dir)
    sidecar = start()
    sidecar.deliver(falling(2, acctCreated=SECOND))
    sidecar.stop()
    store(sidecar, "restore", backup, "--yes")
    (removal,) = data_of("account.removed", start().events())
    assert (removal["cause"], removal["acctCreated"]) == ("replaced", FIRST)


def test_a_repair_that_loses_a_webhooks_cursor_still_delivers_the_removal(start, receiver):
    sidecar = start(settings=receiver.settings())
    sidecar.deliver(*TOLD, falling(2, minute=11, acctCreated=SECOND), tick(30))
    sidecar.stop()
    with closing(sqlite3.connect(sidecar.data_dir / "journal.db")) as database, database:
        database.execute("UPDATE cursors SET position = position + 1")
    store(sidecar, "repair")
    receiver.listen()
    start(settings=receiver.settings())
    assert types(receiver.await_accepted(2)) == ["account.removed", "account.notice"]


@pytest.mark.parametrize("old_files", ["replaced", "damaged-2026"])
@pytest.mark.parametrize("moved", [False, True])
def test_a_kill_between_the_renames_is_finished_by_the_next_start(start, backup, old_files, moved):
    sidecar = start()
    sidecar.deliver(beat(1))
    store(sidecar, "backup", backup)
    sidecar.deliver(beat(2))
    sidecar.stop()
    staging = sidecar.data_dir / "staging"
    (staging / old_files).mkdir(parents=True)
    shutil.copy(backup, staging / "journal.db")
    if moved:
        shutil.move(sidecar.data_dir / "journal.db", staging / old_files)
    assert online(start().events()) == [1]
    assert not staging.exists()
    assert (sidecar.data_dir / old_files / "journal.db").exists() == (old_files != "replaced")


def test_a_restore_into_an_empty_folder_that_was_cut_short_starts_nothing(start, tmp_path):
    (tmp_path / "sidecar/data/staging").mkdir(parents=True)
    with pytest.raises(RuntimeError, match="run `shardwire store restore` again"):
        start()
