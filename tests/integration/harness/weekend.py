"""A weekend on a shard, which every way of warning players must tell truly."""

import time

from harness.frames import HOUR, Json, beat, house, instant, login, sweep, vendor_due

PLAYERS = ["aldric", "brenna", "cedric", "dara", "edda", "finn", "gwen", "hale"]
ODD_NAME = "<b>Þórr</b>\r\nBcc: x@example.org"


def now() -> int:
    return int(time.time() * 1000)


def idoc(serial: int, acct: str, t: int, due: int, **fields: object) -> Json:
    schedule = {"dynamicDecay": True, "nextStage": instant(due)}
    return house(serial, t=t, stage="IDOC", ownerAcct=acct, schedule=schedule, **fields)


def break_in(acct: str, t: int) -> list[Json]:
    return [login(acct, t=t, accepted=False, reason="BadPass", ip="203.0.113.7")] * 5


def removal(acct: str, t: int) -> Json:
    return {"kind": "account.removed", "t": t, "acct": acct}


def weekend(friday: int) -> list[Json]:
    """72 hours, after which the first five PLAYERS have something to hear."""

    def at(hours: int) -> int:
        return friday + hours * HOUR

    where = {"map": "Felucca", "region": "Yew", "x": 633, "y": 858}
    shops = [vendor_due(at(90), n, t=at(0), shopName=f"Shop {n}", **where) for n in range(1, 16)]
    others = [
        vendor_due(at(due), serial, t=at(0), ownerAcct=acct)
        for serial, acct, due in [(21, "Dara", 30), (22, "Finn", 60), (23, "Edda", 80)]
    ]
    frames = [
        *sweep("houses", idoc(31, "Brenna", at(0), at(80), name=ODD_NAME, **where), t=at(0)),
        *sweep("vendors", *shops, *others, t=at(0)),
        idoc(32, "Gwen", at(2), at(26)),
        house(32, t=at(20), ownerAcct="Gwen"),
        *break_in("Cedric", at(21)),
        {
            "kind": "vendor.removed",
            "t": at(30),
            "serial": hex(21),
            "cause": "dismissed",
            "goods": "crate",
        },
        vendor_due(at(900), 22, t=at(40), ownerAcct="Finn"),
        vendor_due(at(104), 23, t=at(60), ownerAcct="Edda"),
        # Hale deletes the account, and a stranger takes its name.
        removal("Hale", now() + 1000),
        *break_in("Hale", now() + 1000),
    ]
    beats = [beat(1, t=friday + step * HOUR // 4) for step in range(1, 72 * 4)]
    return sorted(frames + beats, key=lambda frame: frame["t"])
