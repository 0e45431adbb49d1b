"""A leader refuses a new producer's first batch, and takes its second (KAFKA-15591)."""

import socket
import threading
from contextlib import closing, suppress

import pytest

from harness import Broker
from harness.delivery import MODES, await_delivery, await_ready, consumed, journal
from harness.frames import T, vendor
from harness.mail_server import free_port
from harness.waiting import wait_for

PRODUCE = b"\0\0"


def messages(connection):
    with suppress(OSError), connection.makefile("rb") as stream:
        while size := stream.read(4):
            yield size + stream.read(int.from_bytes(size, "big"))


class Detour:
    """Stands before a broker. A batch sent under an unknown name gets a refusal that may pass."""

    def __init__(self, folder):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.broker_port, self.topics_to_spoil = free_port(), set()
        own = f"advertised.listeners=PLAINTEXT://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()
        self.broker = Broker(folder, own, port=self.broker_port)

    def close(self):
        self.broker.stop()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.ask, args=(client,), daemon=True).start()

    def ask(self, client):
        address = "127.0.0.1", self.broker_port
        with client, suppress(OSError), socket.create_connection(address) as broker:
            threading.Thread(target=self.answer, args=(broker, client), daemon=True).start()
            held = b""
            for request in messages(client):
                is_batch = request[4:6] == PRODUCE and b".vendors" in request
                if is_batch and any(topic.encode() in request for topic in self.topics_to_spoil):
                    self.topics_to_spoil.clear()
                    held = request.replace(b".vendors", b".no-such", 1)
                elif held and not is_batch:
                    held += request
                else:
                    # The refusal must not come back before the second batch has left.
                    broker.sendall(held + request)
                    held = b""
            broker.shutdown(socket.SHUT_RDWR)

    def answer(self, broker, client):
        with suppress(OSError):
            for response in messages(broker):
                client.sendall(response.replace(b".no-such", b".vendors"))
            client.shutdown(socket.SHUT_RDWR)


@pytest.fixture(scope="module")
def detour(tmp_path_factory):
    with closing(Detour(tmp_path_factory.mktemp("overtaken"))) as detour:
        yield detour


@pytest.mark.parametrize("mode", MODES)
def test_a_first_batch_that_the_second_overtakes_is_not_lost(start, detour, prefix, mode):
    earlier = start()
    earlier.deliver(*(vendor(1, t=T + n) for n in range(6)))
    events = [event for event in journal(earlier) if event["type"] == "vendor.listing"]
    earlier.stop()
    broker, topic = detour.broker, f"{prefix}.vendors"
    detour.topics_to_spoil.add(topic)
    settings = {"kafka.delivery": mode, "kafka.properties.batch.num.messages": 2}
    sidecar = start("--brokers", broker.address, "--topic-prefix", prefix, settings=settings)
    # What overtook comes again, so that compaction keeps the vendor's latest state.
    wait_for(lambda: consumed(broker, topic)[-6:] == events, "all six events, in order", 30)
    await_ready(sidecar)
    assert "may have missed some events" in sidecar.log
    if mode == "exactly-once":
        await_delivery(broker, mode, events, topic)
