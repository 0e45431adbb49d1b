"""The website's one rule, over seeded stories. The story itself knows what is true."""

import os
import random
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from json import loads

import pytest

from harness import shardwire
from harness.frames import HOUR, T, beat, hello, house, instant, lines, login, sweep, vendor_due

STEP = HOUR // 6
STEPS = 12 * 24 * 6
KEEP = 7 * 24 * HOUR
ACCOUNTS = ["aldric", "brenna", "cedric"]


@dataclass(frozen=True)
class Thing:
    acct: str
    due: int
    is_house: bool

    def stage(self, now):
        left = self.due - now
        return "IDOC" if left <= 12 * HOUR else "Greatly" if left <= 60 * HOUR else "Fairly"

    def in_danger(self, now):
        return self.stage(now) != "Fairly" if self.is_house else self.due - now <= 72 * HOUR

    def frame(self, serial, now):
        if not self.is_house:
            return vendor_due(self.due, serial, ownerAcct=self.acct)
        date = {"nextStage": instant(self.due)} if self.stage(now) == "IDOC" else {}
        return house(serial, ownerAcct=self.acct, stage=self.stage(now), **date)


class Story:
    """Something may happen in each step. A minute later, `moments` notes all that is true."""

    def __init__(self, dice, shard):
        self.dice, self.shard, self.boots = dice, shard, count()
        self.things = {
            serial: Thing(dice.choice(ACCOUNTS), T + dice.randrange(6, STEPS) * STEP, serial > 12)
            for serial in range(1, 18)
        }
        self.saved, self.lost, self.attacks = dict(self.things), {}, []
        self.frames, self.moments, self.now = [], [], T
        self.boot()
        for self.now in range(T, T + STEPS * STEP, STEP):
            self.step()
            self.frames.append(beat(1, t=self.now + 60_000))
            self.moments.append((self.now + 60_000, dict(self.things), dict(self.lost)))

    def send(self, *frames):
        self.frames += [frame | {"t": self.now} for frame in frames]

    def boot(self):
        self.send(hello(self.shard, f"boot{next(self.boots)}"))
        for of, houses in (("houses", True), ("vendors", False)):
            listed = [(n, one) for n, one in self.things.items() if one.is_house == houses]
            self.send(*sweep(of, *(one.frame(n, self.now) for n, one in listed)))

    def change(self, serial, **fields):
        self.things[serial] = replace(self.things[serial], **fields)
        self.send(self.things[serial].frame(serial, self.now))

    def step(self):
        chance, acct = self.dice.random(), self.dice.choice(ACCOUNTS)
        if chance < 0.004:
            self.things = dict(self.saved)
            self.lost = {n: loss for n, loss in self.lost.items() if n not in self.things}
            self.boot()
        elif chance < 0.02:
            self.saved = dict(self.things)
        elif chance < 0.024:
            self.send(*[login(acct, accepted=False, reason="BadPass")] * 5)
            self.attacks.append((acct, self.now))
        elif chance < 0.04 and self.things:
            serial = self.dice.choice(sorted(self.things))
            if chance < 0.03:
                self.change(serial, acct=acct)
            else:
                self.change(serial, due=max(self.now, self.things[serial].due) + 75 * HOUR)

        self.send(beat(1))
        for serial, one in list(self.things.items()):
            if one.due <= self.now:
                kind, cause = ("house", "collapsed") if one.is_house else ("vendor", "dismissed")
                self.send({"kind": f"{kind}.removed", "serial": hex(serial), "cause": cause})
                self.lost[serial] = (self.things.pop(serial).acct, cause, self.now)
            elif one.is_house and one.stage(self.now) != one.stage(self.now - STEP):
                self.change(serial)


def milliseconds(text):
    return round(datetime.fromisoformat(text).timestamp() * 1000)


def assert_true(item, story, moment):
    _, things, lost = moment
    if "serial" not in item:
        assert (item["acct"], milliseconds(item["at"])) in story.attacks
    elif "outcome" in item:
        assert lost[int(item["serial"], 16)][:2] == (item["acct"], item["outcome"])
    else:
        thing = things[int(item["serial"], 16)]
        assert (thing.acct, thing.in_danger(moment[0])) == (item["acct"], True)
        assert item.get("dueAt", instant(thing.due)) == instant(thing.due)


def follow(story, events, is_up):
    """Mails by the one rule, and holds each mail, and each silence, against the story."""
    latest, remembered, mailed = {}, {}, set()
    causes, since = defaultdict(int), {}
    for moment in story.moments:
        now, things, lost = moment
        while events and milliseconds(events[0]["time"]) <= now:
            data = events.pop(0)["data"]
            if data["kind"] == "account.notice":
                latest[data["acct"]] = data
            elif data["kind"] == "alert.raised" or "removal" in data:
                causes[data["acct"]] += 1
        endangered = {(n, one) for n, one in things.items() if one.in_danger(now)}
        since = {key: since.get(key, now) for key in endangered}
        mailed = {key for key in mailed if key in endangered or not isinstance(key[1], Thing)}
        if not is_up(now):
            continue

        for acct, notice in latest.items():
            if notice.get("newsAt", "") <= remembered.get(acct, ""):
                continue
            remembered[acct] = notice["newsAt"]
            causes[acct] -= 1
            assert causes[acct] >= 0, "the same news was mailed twice"
            for item in notice["items"]:
                assert_true(item, story, moment)
                serial = int(item.get("serial", "0x0"), 16)
                mailed.add((serial, things.get(serial) or lost.get(serial) or (acct, item["at"])))

        for (serial, thing), began in since.items():
            # `repeat_after` may hold a raise back half-way, and the quiet holds it 12 hours.
            in_time = began + max((thing.due - began) // 2, HOUR) + 13 * HOUR
            last_chance = max(began + (thing.due - began) // 2 + HOUR, thing.due - 10 * HOUR)
            assert now < min(in_time, last_chance) or (serial, thing) in mailed
        for serial, loss in lost.items():
            assert not 13 * HOUR < now - loss[2] < KEEP or (serial, loss) in mailed
        for acct, at in story.attacks:
            superseded = any(who == acct and at < later <= now for who, later in story.attacks)
            assert superseded or not 0 <= now - at < KEEP or (0, (acct, instant(at))) in mailed
    return len(remembered)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHARDWIRE_STORIES", "8"))))
def test_every_mail_is_true_timely_and_new_and_nothing_goes_untold(seed):
    dice = random.Random(seed)
    stories = [Story(dice, shard) for shard in ("britannia", "sosaria")]
    frames = lines(*stories[0].frames, *stories[1].frames).decode()
    events = [loads(line) for line in shardwire("replay", "-", stdin=frames).stdout.splitlines()]
    begin = T + dice.randrange(STEPS // 2) * STEP
    end = begin + dice.randrange(STEPS // 2) * STEP
    websites = [lambda _: True, lambda now: not begin < now < end, lambda _: dice.random() < 0.01]
    for story in stories:
        for is_up in websites:
            own = [event for event in events if event["source"] == f"/shards/{story.shard}"]
            assert follow(story, own, is_up) > 0
