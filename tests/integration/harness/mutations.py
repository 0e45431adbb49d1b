"""Seeded changes to a frame, of the sorts that a faulty emitter makes."""

import copy
import json
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from harness.frames import Json

# Numbers stand as text, since their spelling matters.
NUMBERS = """0 -0 -0.0 1 -1 1.0 1.5 1e2 1E+2 1e-2 5 6 2147483648 253402300799999 253402300800000
    9007199254740991 9007199254740992 -9007199254740991 -9007199254740992 9007199254740991.0
    9223372036854775807 9223372036854775808 -9223372036854775808 18446744073709551615 1e308 5e-324
    18446744073709551616 -9223372036854775809 1e999"""
SERIALS = ["0x", "0x0", "0X1", "0xFFFFFFFF", "0x100000000", "0xg", "0x1\n", " 0x1", "1", "0x\uff11"]
DATES = """2026-09-01 2024-02-29 2026-02-29 2100-02-29 2026-04-31 2026-13-01 0001-01-01
    0000-01-01 9999-12-31 2026-9-1"""
TIMES = "06:00:00 06:00:00.1234567 23:59:60 15:59:60 23:59:61 24:00:00 06:60:00 06:00 06:00:00."
OFFSETS = [
    "Z",
    "Z",
    "z",
    "",
    "+02:00",
    "-08:00",
    "-00:00",
    "+24:00",
    "+02:60",
    "+0200",
    "+02",
    "Z\n",
]
ADDRESSES = """127.0.0.1 0.0.0.0 255.255.255.255 256.0.0.1 127.0.0.01 127.1 127.0.0.1:80 :: ::1 :::
    ::ffff:127.0.0.1 ::ffff:127.0.0.01 fe80::1%lo [::1] 1:2:3:4:5:6:7:8 1:2:3:4:5:6:7:: 1::2::3
    1:2:3:4:5:6:7:8:9 2001:DB8::A 12345::1"""
TEXTS = [
    "",
    " ",
    "\0",
    "a\n",
    "\u2028",
    "\ufeff",
    "\uffff",
    "\u0130",
    "e\u0301",
    "\ud800",
    "IDOC",
    "idoc",
]
TEXTS += [letter * count for letter in "a\xe9\U0001f3f0" for count in (64, 65, 256, 257)]
OTHER_TYPES: list[Any] = [None, True, False, "1", "true", 1, [], [None], [{}], {}, {"serial": 1}]

_MARK = "number:"


def _instant(dice: Random) -> str:
    """Mostly one odd part, so that it alone decides."""
    choices = (DATES.split(), ["T", "t", " ", "\t", "_", ""], TIMES.split(), OFFSETS)
    return "".join(dice.choice(parts) if dice.random() < 0.4 else parts[0] for parts in choices)


def _replacement(dice: Random, old: Any) -> Any:
    """Mostly a near miss for the old value, and otherwise anything."""
    makers: dict[str, Callable[[], Any]] = {
        "number": lambda: _MARK + dice.choice(NUMBERS.split()),
        "serial": lambda: dice.choice(SERIALS),
        "instant": lambda: _instant(dice),
        "address": lambda: dice.choice(ADDRESSES.split()),
        "text": lambda: dice.choice(TEXTS),
        "other": lambda: copy.deepcopy(dice.choice(OTHER_TYPES)),
    }
    if dice.random() < 0.3:
        sort = dice.choice(list(makers))
    elif not isinstance(old, str):
        sort = "number" if type(old) is int else "other"
    elif old.startswith("0x"):
        sort = "serial"
    elif old[:1].isdigit():
        sort = "instant" if "T" in old else "address"
    else:
        sort = "text"
    return makers[sort]()


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def mutate(dice: Random, frame: Json) -> tuple[str, Any]:
    """The frame as a line with one change, and the value put in: a number's is its text."""
    frame = copy.deepcopy(frame)
    holder, key = dice.choice(list(_places(frame)))
    roll = dice.random()
    value = None if roll < 0.2 else _replacement(dice, holder[key])
    if roll < 0.1:
        del holder[key]
    elif roll > 0.95 and isinstance(holder, dict):
        holder[key.upper()] = value
    else:
        holder[key] = value
    line = json.dumps(frame, ensure_ascii=value == "\ud800" or dice.random() < 0.5)
    if isinstance(value, str) and value.startswith(_MARK):
        number = value.removeprefix(_MARK)
        return line.replace(json.dumps(value), number), number
    return line, value
