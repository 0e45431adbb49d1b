"""The emitter's link, queue and JSON writer, compiled with mcs, against the real sidecar."""

import json
import select
import signal
import socket
import subprocess
import time

import pytest

from harness import ROOT, environment, wait_for

MIB = 1024 * 1024
TOKEN = "the-right-token-" + "k" * 32


class Emitter:
    """One process of tests/emitter/Driver.cs."""

    def __init__(self, program, address, shard="britannia", token="", queue=32 * MIB, culture=""):
        host, port = address.rsplit(":", 1)
        self.process = subprocess.Popen(
            ["mono", program, host, port, shard, token, str(queue), culture],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment({"TZ": "Asia/Tokyo"}),
        )

    def ask(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        assert select.select([self.process.stdout], [], [], 30)[0], f"{words[0]} blocked"
        return json.loads(self.process.stdout.readline())

    def status(self, name):
        return self.ask("status")[name]

    def await_welcome(self, count=1):
        wait_for(lambda: self.status("connects") >= count, f"welcome {count}")

    def await_acks(self):
        wait_for(lambda: "Queued: 0 frames" in self.status("describe"), "every ack")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("emitter") / "driver.exe"
    sources = [*ROOT.glob("overlay/Shardwire/Link/*.cs"), ROOT / "tests/emitter/Driver.cs"]
    flags = ["-langversion:6", "-warnaserror", "-noconfig", "-r:System", "-r:System.Core"]
    subprocess.run(["mcs", *flags, f"-out:{path}", *sources], check=True)
    return path


@pytest.fixture
def emit(program):
    started = []

    def start_emitter(address, **options):
        started.append(Emitter(program, address, **options))
        return started[-1]

    yield start_emitter
    for emitter in started:
        try:
            emitter.process.communicate(timeout=10)
        finally:
            emitter.process.kill()
    # An exception that leaves any thread ends the process with another status.
    assert not any(emitter.process.returncode for emitter in started)


@pytest.fixture
def mock():
    """A listener that the test answers by hand."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        yield listener


def address_of(listener):
    return f"127.0.0.1:{listener.getsockname()[1]}"


def answer(listener, reply):
    """Takes the next hello, and returns it with the open connection."""
    connection, _ = listener.accept()
    with connection:
        connection.settimeout(20)
        stream = connection.makefile("rwb")
    hello = json.loads(stream.readline())
    stream.write(reply + b"\n")
    stream.flush()
    return hello, stream


def units(text):
    return text.encode("utf-16-be", "surrogatepass").hex()


def data_of(events, kind):
    return [event["data"] for event in events if event["type"] == kind]


def seqs(events):
    numbered = {"house.decay", "account.login.result"}
    return [event["data"]["seq"] for event in events if event["type"] in numbered]


def skipped(events):
    gaps = data_of(events, "server.gap")
    return [seq for gap in gaps for seq in range(gap["from"], gap["to"] + 1)]


def test_every_frame_arrives_once_and_in_order_through_a_kill(start, emit):
    first = start()
    address = first.address("link")
    emitter = emit(address)
    emitter.ask("play", 100, 9)
    emitter.await_acks()
    emitter.ask("play", 1000, 9)
    first.kill()
    emitter.ask("play", 100, 9)
    wait_for(lambda: len(emitter.status("log")) == 2, "the outage to be logged")

    second = start(settings={"link.listen": address})
    emitter.await_acks()

    events = second.events(limit=10000)
    assert seqs(events) == list(range(1, 12001))
    assert not skipped(events)
    status = emitter.ask("status")
    assert (status["connects"], status["dropped"]) == (2, 0)
    assert [line.split()[0] for line in status["log"]] == ["Connected", "No", "Connected"]
    assert "Host and Port in Config/Shardwire.cfg" in status["log"][1]


def test_a_stall_costs_state_frames_but_no_login_time_or_memory(sidecar, emit):
    emitter = emit(sidecar.address("link"), queue=2 * MIB)
    emitter.await_welcome()
    before = emitter.ask("status")
    sidecar.process.send_signal(signal.SIGSTOP)
    try:
        slowest_ms = emitter.ask("play", 2000, 99)
        stalled = emitter.ask("status")
    finally:
        sidecar.process.send_signal(signal.SIGCONT)
    print(f"Send p99 {slowest_ms} ms; heap grew {stalled['heap'] - before['heap']} bytes")
    assert slowest_ms < 0.5
    assert stalled["heap"] - before["heap"] < 3 * MIB
    assert stalled["backlogged"] and not before["backlogged"]

    emitter.await_acks()
    events = sidecar.events(limit=10000)
    logins = [login["acct"] for login in data_of(events, "account.login.result")]
    assert logins == [f"player{number}" for number in range(1, 2001)]
    assert seqs(events) == sorted(seqs(events))
    assert sorted(seqs(events) + skipped(events)) == list(range(1, 200001))
    assert len(skipped(events)) == emitter.status("dropped") > 190000
    assert not emitter.status("backlogged")


def test_a_queue_full_of_logins_keeps_the_latest_and_admits_no_state(start, emit):
    gone = start()
    address = gone.address("link")
    gone.stop()
    emitter = emit(address, queue=64 * 1024)
    emitter.ask("play", 1000, 0)
    emitter.ask("play", 1, 50)
    sidecar = start(settings={"link.listen": address})
    emitter.await_acks()

    events = sidecar.events()
    kept = seqs(events)
    assert kept == [*range(kept[0], 1001), 1051]
    assert len(skipped(events)) == emitter.status("dropped") == 1051 - len(kept)
    assert len(kept) > 200


def test_any_text_arrives_as_valid_json(sidecar, emit):
    controls = "".join(map(chr, range(0xA1)))
    same = ["", controls, 'a"b\\c\\u0000', "é\u07ff\u0800日本\u2028\uffff😀\U0010ffff"]
    cases = [(text, text) for text in same] + [
        ("\ud83d", "\ufffd"),
        ("a\ude00\ud83db", "a\ufffd\ufffdb"),
        ("\ud83d😀", "\ufffd😀"),
        ("x" * 255 + "😀y", "x" * 255 + "😀"),
        ("\0" * 5000, "\0" * 256),
    ]
    emitter = emit(sidecar.address("link"))
    for typed, _ in cases:
        assert emitter.ask("text", units(typed))
    emitter.await_acks()
    arrived = [data["text"] for data in data_of(sidecar.events(), "test.text")]
    assert arrived == [expected for _, expected in cases]


@pytest.mark.parametrize("culture", ["ar-SA", "th-TH", "sv-SE", "tr-TR"])
def test_values_do_not_depend_on_the_culture(sidecar, emit, culture):
    emitter = emit(sidecar.address("link"), culture=culture)
    emitter.ask("values")
    emitter.await_acks()
    [data] = data_of(sidecar.events(), "test.values")
    data.pop("derived", None)
    assert data.pop("t") == pytest.approx(time.time() * 1000, abs=60000)
    assert data == {
        "kind": "test.values",
        "seq": 1,
        "least": -(2**63),
        "most": 2**63 - 1,
        "zero": 0,
        "minus": -1234567,
        "no": False,
        "yes": True,
        "unspecified": "2026-09-01T12:03:04.056Z",
        "utc": "2026-09-01T12:03:04.056Z",
        "local": "2026-09-01T03:03:04.056Z",
        "last": "9999-12-31T23:59:59.999Z",
        "serial": "0x0001A2B3",
        "negative": "0xFFFFFFFF",
        "nested": {"none": [], "two": [{}, {"a": 1}]},
    }


def test_a_frame_that_cannot_be_sent_is_counted_and_leaves_a_gap(sidecar, emit):
    emitter = emit(sidecar.address("link"))
    sent = [emitter.ask("items", count) for count in (2047, 2048, 100000)]
    sent += [emitter.ask("unbalanced"), emitter.ask("items", 1)]
    assert sent == [True, False, False, False, True]
    emitter.await_acks()
    events = sidecar.events()
    assert [len(data["items"]) for data in data_of(events, "test.items")] == [2047, 1]
    assert skipped(events) == [2, 3, 4]
    assert emitter.status("dropped") == 3
    assert emitter.status("heap") < 12 * MIB


def test_a_fingerprint_follows_the_text_alone(mock, emit):
    emitter = emit(address_of(mock))
    texts = ["a" * 20, *("a" * at + "b" + "a" * (19 - at) for at in range(20)), "a" * 21]
    prints = [emitter.ask("fingerprint", units(text)) for text in texts]
    assert len(set(prints)) == len(texts)
    assert emitter.ask("fingerprint", units(texts[0])) == prints[0]


def test_replies_are_read_as_json(mock, emit):
    emitter = emit(address_of(mock))
    line = units(r'{"a":[1,{"b":"]"}], "options": {"on":true,"n":7},"m":"\u00e9\"\n","z":null}')
    paths = ["options on", "options n", "m", "z", "on"]
    values = [emitter.ask("reply", line, path) for path in paths]
    assert values == ["true", "7", 'é"\n', "absent", "absent"]
    for broken in ["", "HTTP/1.1 400", '{"m":"cut', '{"m":}', '{"m":1}x', '{"m":' + "[" * 9999]:
        assert emitter.ask("reply", units(broken), "m") == "invalid"


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"token": "a-wrong-token"}, "(bad-token). Set Token in Config/Shardwire.cfg"),
        ({"token": ""}, "(bad-token). Set Token in Config/Shardwire.cfg"),
        ({"token": TOKEN, "shard": "My Shard"}, "Check that Shard in Config/Shardwire.cfg"),
        ({"token": TOKEN}, "named britannia. If this one is a copy, change Shard in Config/"),
    ],
)
def test_a_refusal_says_what_to_do(start, emit, options, advice):
    address = start(env={"SHARDWIRE_LINK_TOKEN": TOKEN}).address("link")
    emit(address, token=TOKEN).await_welcome()
    refused = emit(address, **options)
    [line] = wait_for(lambda: refused.status("log"), "the refusal")
    status = refused.ask("status")
    assert advice in line and advice in status["describe"]
    assert not status["connected"]
    assert TOKEN not in str(status) and "a-wrong-token" not in str(status)


def test_a_refusal_is_logged_once_and_retried_ever_more_slowly(mock, emit):
    emitter = emit(address_of(mock), token=TOKEN)
    refusal = {"kind": "link.refused", "code": "protocol-mismatch", "message": f"6\n{TOKEN}"}
    times = []
    for _ in range(4):
        answer(mock, json.dumps(refusal).encode())[1].close()
        times.append(time.monotonic())
    assert times[3] - times[2] > 0.9
    [line] = emitter.status("log")
    assert "It says: 6 ***. This emitter speaks protocol 5. Run `shardwire install-overlay`" in line


def test_the_http_port_by_mistake_is_named(mock, emit):
    emitter = emit(address_of(mock))
    answer(mock, b"HTTP/1.1 400 Bad Request\r")[1].close()
    [line] = wait_for(lambda: emitter.status("log"), "the failure")
    assert "not a shardwire link" in line and "Host and Port" in line


def test_thirty_seconds_with_no_ack_bring_a_redial_and_a_resend(mock, emit):
    emitter = emit(address_of(mock))
    hello, silent = answer(mock, b'{"kind":"link.welcome","protocol":5,"ack":0}')
    began = time.monotonic()
    emitter.ask("play", 3, 0)
    mock.settimeout(45)
    again, stream = answer(mock, b'{"kind":"link.welcome","protocol":5,"ack":1}')
    with silent, stream:
        assert time.monotonic() - began >= 30
        assert again["bootId"] == hello["bootId"]
        assert [json.loads(stream.readline())["seq"] for _ in range(2)] == [2, 3]
        assert "nothing was acked for 30 s" in emitter.status("log")[1]


def test_a_host_may_be_a_name(sidecar, emit):
    emitter = emit(sidecar.address("link").replace("127.0.0.1", "localhost"))
    emitter.ask("play", 1, 0)
    emitter.await_acks()
    assert seqs(sidecar.events()) == [1]


def test_a_host_may_be_an_ipv6_address(emit):
    try:
        listener = socket.create_server(("::1", 0), family=socket.AF_INET6)
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with listener:
        listener.settimeout(20)
        emit(f"::1:{listener.getsockname()[1]}")
        hello, stream = answer(listener, b"")
        stream.close()
    assert hello["shard"] == "britannia"


def test_a_flush_waits_for_no_sidecar(emit, mock):
    emitter = emit(address_of(mock))
    emitter.ask("play", 1, 0)
    assert emitter.ask("flush", 20) < 2
    _, stream = answer(mock, b'{"kind":"link.welcome","protocol":5,"ack":0}')
    with stream:
        emitter.await_welcome()
        emitter.ask("play", 1, 0)
        assert emitter.ask("flush", 20) < 2
        assert [json.loads(stream.readline())["seq"] for _ in range(2)] == [1, 2]
        assert "Queued: 2 frames" in emitter.status("describe")


def test_stop_waits_for_acks_but_no_longer_than_asked(sidecar, emit, mock):
    healthy, stalled = (emit(sidecar.address("link"), shard=name) for name in ("one", "two"))
    healthy.await_welcome()
    stalled.await_welcome()
    healthy.ask("play", 500, 0)
    assert healthy.ask("stop", 20) < 15
    assert "Queued: 0 frames" in healthy.status("describe")
    assert not healthy.status("connected")

    unwelcomed = emit(address_of(mock))
    unwelcomed.ask("play", 1, 0)
    assert unwelcomed.ask("stop", 20) < 2

    sidecar.process.send_signal(signal.SIGSTOP)
    try:
        stalled.ask("play", 5000, 9)
        assert 0.9 < stalled.ask("stop", 1) < 4
    finally:
        sidecar.process.send_signal(signal.SIGCONT)
