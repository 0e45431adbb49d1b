"""How the emitter reads Cliloc.enu, in the stand-in for the game."""

import os
import random
import struct
import time
from collections import Counter

import pytest

from emitter.stand_in import CLILOC

MASK = 0x8E2C9A3D
LEGENDARY = "a legendary scroll of Magery (120 Skill)"
UNKNOWN = "it is damaged, or compressed in an unknown way"
LARGEST = 16 * 1024 * 1024


@pytest.fixture
def shard(request):
    """A game whose vendor sells one power scroll."""
    shard = request.getfixturevalue("game")
    shard.vendor()
    return shard


def entry(number, text):
    return struct.pack("<iBH", number, 0, len(text)) + text


def wrap(length, counts, runs):
    """The outer step: the masked length, then move-to-front codes."""
    table, codes = list(range(256)), bytearray()
    for value in struct.pack("<256i", *(counts.get(value, 0) for value in range(256))) + runs:
        codes.append(table.index(value))
        table.insert(0, table.pop(codes[-1]))
    return struct.pack("<I", length ^ MASK) + codes


def compress(plain):
    """Going backwards, a value's place is the number of others that come before its next turn."""
    queue, places = [], {value: [] for value in plain}
    for value in reversed(plain):
        if value in queue:
            places[value].append(queue.index(value))
            queue.remove(value)
        queue.insert(0, value)
    counts = Counter(plain)
    order = sorted(counts, key=lambda value: (-counts[value], value))
    runs = b"".join(bytes([queue.index(value), *reversed(places[value])]) for value in order)
    return wrap(len(plain), counts, runs)


def noise(length):
    return random.Random(length).randbytes(length)


def test_the_encoder_agrees_with_the_formats_description():
    assert wrap(706_468, {}, b"")[:4] == bytes.fromhex("995D268E")
    # a starts at place 1, and twice waits behind one other. n starts at 2, and b at 0.
    counts = {ord("a"): 3, ord("n"): 2, ord("b"): 1}
    assert compress(b"banana") == wrap(6, counts, bytes([1, 1, 1, 2, 1, 0]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: compress(CLILOC),
        lambda: compress(CLILOC[:6] + entry(1, noise(60_000)) + CLILOC[6:]) + noise(99),
        lambda: CLILOC[:6] + entry(1044085, b"replaced") + entry(-1, b"") + CLILOC[6:],
    ],
    ids=["compressed", "every value and padding", "a number twice"],
)
def test_a_sound_file_gives_words_and_no_problem(shard, make):
    (shard.folder / "client/cliloc.enu").write_bytes(make())
    shard.start()
    assert shard.expect("vendor.listing")["items"][0]["title"] == LEGENDARY
    assert "wordsProblem" not in shard.expect("server.heartbeat")


def writes(make):
    return lambda path: path.write_bytes(make())


def slowest():
    """Sound counts, and then the farthest move at every byte of the largest file."""
    length = LARGEST - 1028
    return wrap(length, {0: length}, b"") + b"\xff" * length


FAULTS = {
    "missing": (lambda path: (path.parent.parent / "client/cliloc.enu").unlink(), "in neither"),
    "empty": (writes(bytes), "it is damaged."),
    "pipe": (os.mkfifo, "it is damaged."),
    "cut": (writes(lambda: CLILOC[:-1]), "it is damaged."),
    "large": (writes(lambda: bytes(LARGEST + 1)), "it is larger than 16 MiB"),
    "cut, then compressed": (writes(lambda: compress(CLILOC[:-1])), "it is damaged."),
    "compressed, then cut": (writes(lambda: compress(CLILOC)[:-1]), UNKNOWN),
    "noise": (writes(lambda: struct.pack("<I", 900 ^ MASK) + noise(2000)), UNKNOWN),
    "a false length": (writes(lambda: wrap(LARGEST - 1, {0: LARGEST - 1}, b"")), UNKNOWN),
    "a negative count": (writes(lambda: wrap(1, {0: 9, 1: -8}, bytes(9))), UNKNOWN),
    "an overflow": (writes(lambda: wrap(0, dict.fromkeys(range(4), 2**30), b"")), UNKNOWN),
    "a false place": (writes(lambda: wrap(3, {7: 3}, bytes([0, 200, 0]))), UNKNOWN),
    "slowest": (writes(slowest), "it is damaged"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_without_words_a_title_is_the_class_name_and_everybody_hears_why(shard, fault):
    spoil, cause = FAULTS[fault]
    spoil(shard.folder / "Data/Cliloc.enu")  # This one is read, and not the client's sound one.
    began = time.monotonic()
    shard.call("Emitter", "Initialize")
    assert time.monotonic() - began < 10
    assert shard.expect("vendor.listing")["items"][0]["title"] == "Power Scroll"
    assert shard.console.count(cause) == 1
    assert cause in shard.type("Shardwire", shard.staff())
    problem = shard.expect("server.heartbeat")["wordsProblem"]
    assert cause in problem
    assert problem.endswith("into the shard's Data folder, and restart the shard.")
    assert len(problem.encode()) <= 400


@pytest.mark.parametrize("option", ["Vendors", "VendorItems", "VendorDetails"])
def test_words_that_are_not_needed_are_no_problem(shard, option):
    (shard.folder / "client/cliloc.enu").unlink()
    shard.configure(**{option: False})
    shard.call("Emitter", "Initialize")
    assert "wordsProblem" not in shard.expect("server.heartbeat")


def test_texts_that_multiply_each_other_are_cut_short(shard):
    texts = entry(1049642, b"~1~" * 21_000) + entry(1044085, b"m" * 65_000)
    (shard.folder / "client/cliloc.enu").write_bytes(CLILOC + texts)
    shard.start()
    assert shard.expect("vendor.listing")["items"][0]["title"] == "m" * 256
