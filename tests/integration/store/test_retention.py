"""The journal drops old events by age and size, but never one that Kafka has yet to confirm."""

import secrets
from concurrent.futures import ThreadPoolExecutor

from harness import wait_for
from harness.frames import beats, data_of, online


def bulky(seq):
    """64 KiB that no store can shrink much."""
    return {"kind": "test.bulk", "seq": seq, "noise": secrets.token_urlsafe(48 * 1024)}


def await_gone(sidecar, cursor):
    wait_for(lambda: sidecar.get("/v1/events", after=cursor).status == 410, "old events to go")


def test_old_events_go_but_the_shard_still_resumes(start):
    first = start(settings={"journal.max_age": "200ms"})
    cursor = first.page()["next"]
    link = first.tcp()
    link.hello()
    link.deliver(*beats(1, 2))
    await_gone(first, cursor)
    wait_for(lambda: not first.events(), "an empty journal")
    end = first.page()["next"]
    first.stop()

    second = start()
    link = second.tcp()
    assert link.hello()["ack"] == 2
    link.deliver(*beats(3))
    assert online(second.events(after=end)) == [3]


def test_a_full_journal_drops_its_oldest(start):
    sidecar = start(settings={"journal.max_size": "1MiB"})
    cursor = sidecar.page()["next"]
    link = sidecar.tcp()
    link.hello()
    for seq in range(1, 81):
        link.deliver(bulky(seq))
    await_gone(sidecar, cursor)

    def kept():
        return [data["seq"] for data in data_of("test.bulk", sidecar.page()["events"])]

    wait_for(lambda: len(kept()) <= 16, "the journal to shrink to 1 MiB")
    newest = kept()
    assert len(newest) >= 8
    assert newest == list(range(newest[0], 81))
    assert sidecar.request("/readyz").status == 200


def test_what_kafka_lacks_is_kept_and_a_full_journal_pauses_intake(
    start, dead_broker, start_with_kafka, broker, prefix
):
    settings = {"journal.max_age": "1ms", "journal.max_size": "1MiB"}
    sent = [bulky(seq) for seq in range(1, 201)]
    first = start("--brokers", dead_broker, "--topic-prefix", prefix, settings=settings)
    link = first.tcp()
    link.hello()
    with ThreadPoolExecutor() as pool:
        pool.submit(link.send, *sent)  # Blocks while intake is paused.
        try:
            wait_for(lambda: b"paused" in first.request("/readyz").body, "intake to pause")
            assert first.request("/readyz").status == 503
            assert data_of("test.bulk", first.events())[0]["seq"] == 1
        finally:
            status = first.stop()
    assert status == 0

    second = start_with_kafka(settings=settings)
    link = second.tcp()
    stored = link.hello()["ack"]
    assert 0 < stored < len(sent)
    link.deliver(*sent[stored:])
    records = broker.await_records(f"{prefix}.other", len(sent))
    assert [record.event["data"]["seq"] for record in records] == list(range(1, 201))
    wait_for(lambda: not second.page()["events"], "confirmed events to go")
