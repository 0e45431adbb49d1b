"""A seeded stream of frames, shaped like the sweeps and logins of a very large shard."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from itertools import cycle, islice

START_MS = 1_700_000_000_000
DAY_MS = 86_400_000
INVALID_SHARE = 0.01
LOGIN_SHARE = 0.025
RARE_SHARE = 0.02
REMOVAL_SHARE = 0.001

NAMES = ("Aldric", "Brenna", "Corwin", "Dagmar", "Éowa", "Fenwick", "Gwenno", "Hallvard")
REGIONS = ("Britain", "Trinsic", "Moonglow", "Skara Brae", "Vesper", "Yew")
WARES = ("black pearl", "iron ingot", "greater heal potion", "recall rune", "bandage")
STAGES = ("LikeNew", "Slightly", "Somewhat", "Fairly", "Greatly", "IDOC")

Frame = dict[str, object]


@dataclass(frozen=True)
class Corpus:
    data: bytes  # Numbered frames, one a line, with no hello.
    frames: int
    invalid: int


def instant(milliseconds: int) -> str:
    """As .NET writes it."""
    moment = datetime.fromtimestamp(milliseconds / 1000, timezone.utc)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%f0Z")


def account(entity: int) -> str:
    return f"{NAMES[entity % len(NAMES)]}{entity // 4}"


def owner_and_place(entity: int) -> Frame:
    return {
        "ownerName": NAMES[entity % len(NAMES)],
        "ownerAcct": account(entity),
        "map": "Felucca",
        "region": REGIONS[entity % len(REGIONS)],
        "x": entity * 7 % 5120,
        "y": entity * 13 % 4096,
        "z": entity % 20,
    }


def vendor(entity: int, dice: random.Random) -> Frame:
    return {
        "kind": "vendor.listing",
        "serial": f"0x{0x1000 + entity:08X}",
        "shopName": f"Fine wares {entity}",
        **owner_and_place(entity),
        "items": [
            {
                "serial": f"0x{0x41000000 + dice.randrange(1 << 24):08X}",
                "name": dice.choice(WARES),
                "amount": dice.randint(1, 100),
                "price": dice.randint(10, 50_000),
            }
            for _ in range(dice.randint(2, 4))
        ],
        "fees": {
            "funds": 100 + entity * 31 % 20_000 + dice.randrange(50),
            "chargePerPeriod": 60 + entity % 500,
            "payIntervalSec": 86_400,
            "nextPayAt": instant(START_MS + entity * 1777 % DAY_MS),
        },
    }


def house(entity: int) -> Frame:
    return {
        "kind": "house.decay",
        "serial": f"0x{0x40000000 + entity:08X}",
        "stage": STAGES[entity // 2 % len(STAGES)],
        "decayType": "ManualRefresh",
        "name": f"The house of {account(entity)}",
        **owner_and_place(entity),
        "lastRefreshed": instant(START_MS - entity * 7919 % (4 * DAY_MS)),
        "demolitionHeld": False,
        "schedule": {"dynamicDecay": False, "decayPeriodSec": 432_000},
    }


def login(entity: int, dice: random.Random) -> Iterator[Frame]:
    """Now and then from a new address, or after five wrong passwords."""
    network = "198.51.100" if dice.random() < RARE_SHARE else "192.0.2"
    who: Frame = {"acct": account(entity), "ip": f"{network}.{entity // 4 % 250 + 1}"}
    failures = 5 if dice.random() < RARE_SHARE else 0
    wrong: Frame = {"accepted": False, "reason": "BadPass"}
    right: Frame = {"accepted": True}
    for result in [wrong] * failures + [right]:
        yield {"kind": "account.login.attempt", **who, "via": "login"}
        yield {"kind": "account.login.result", **who, **result, "via": "login"}


def sweeps(entities: int, dice: random.Random) -> Iterator[Frame]:
    """Of vendors and houses in turn, with logins between. A few decay, are refreshed or go."""
    for of, first in cycle((("vendors", 0), ("houses", 1))):
        yield {"kind": "sweep.begin", "of": of}
        listed = range(first, entities, 2)
        for entity in listed:
            frame = house(entity) if of == "houses" else vendor(entity, dice)
            if of == "houses" and dice.random() < RARE_SHARE:
                frame["stage"] = dice.choice(STAGES)
            yield frame
            if dice.random() < REMOVAL_SHARE:
                yield {"kind": f"{of[:-1]}.removed", "serial": frame["serial"]}
            if dice.random() < LOGIN_SHARE:
                yield from login(entity, dice)
        yield {"kind": "sweep.end", "of": of, "count": len(listed)}


def generate(frames: int, entities: int, seed: int) -> Corpus:
    """An invalid frame has a `t` that is text. No sweep's marker is one."""
    dice = random.Random(seed)
    lines = []
    invalid = 0
    for index, frame in enumerate(islice(sweeps(entities, dice), frames)):
        frame |= {"seq": index + 1, "t": START_MS + index}
        if dice.random() < INVALID_SHARE and "of" not in frame:
            frame["t"] = "at dawn"
            invalid += 1
        lines.append(json.dumps(frame, ensure_ascii=False, separators=(",", ":")) + "\n")
    return Corpus("".join(lines).encode(), frames, invalid)
