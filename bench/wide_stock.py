"""Vendors whose goods have as many different words and lines as those of a large shard.

There are 3,000 kinds of item, 90 properties with numbers, 3,000 crafters and 8,000 words in the
sellers' own descriptions. A few of each are common, and most are rare.
"""

import random
from itertools import accumulate

from corpus import vendor
from harness.frames import Json
from stock import ITEMS_A_VENDOR, MATERIALS, POWERS, WARES

SYLLABLES = [
    first + second for first in "bcdfghklmnprstvw" for second in ("a", "e", "or", "il", "un")
]


class Pool:
    def __init__(self, first: list[str], size: int, dice: random.Random, words: int = 1) -> None:
        def word() -> str:
            return "".join(dice.sample(SYLLABLES, dice.randrange(2, 5))).title()

        more = (" ".join(word() for _ in range(words)) for _ in range(size - len(first)))
        self.names, self.dice = [*first, *more], dice
        self.weights = list(accumulate(1 / (rank + 10) for rank in range(size)))

    def draw(self, count: int = 1) -> list[str]:
        return self.dice.choices(self.names, cum_weights=self.weights, k=count)


class Stock:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.wares = Pool(WARES, 3000, self.dice, words=2)
        self.powers = Pool(POWERS, 90, self.dice, words=2)
        self.crafters = Pool([], 3000, self.dice)
        self.words = Pool([], 8000, self.dice)

    def item(self, serial: int) -> Json:
        dice, (ware,) = self.dice, self.wares.draw()
        lines = [f"Weight: {dice.randrange(1, 12)} Stones"]
        item = {"serial": hex(serial), "name": ware.replace(" ", ""), "itemId": 0x13FF, "hue": 2219}
        if dice.random() < 0.4:
            amount = dice.choice((1, 1, 10, 100, dice.randrange(2, 1000)))
            item |= {"title": f"{amount} {ware}", "amount": amount}
        else:
            item |= {"title": f"{dice.choice(MATERIALS)} {ware}", "amount": 1}
            powers = dict.fromkeys(self.powers.draw(dice.randrange(3, 10)))
            lines += [f"{power} {dice.randrange(1, 60)}%" for power in powers]
            most = dice.randrange(20, 256)
            lines.append(f"Durability {most - dice.choice((0, 0, dice.randrange(20)))} / {most}")
            if dice.random() < 0.3:
                lines.append(f"Crafted By {self.crafters.draw()[0]}")
        if dice.random() < 0.05:
            item["description"] = " ".join(self.words.draw(dice.randrange(1, 7)))
        return item | {"price": dice.randrange(1, 1_000_000), "properties": lines}

    def vendor(self, serial: int) -> Json:
        first = 0x40000000 + serial * ITEMS_A_VENDOR
        items = [self.item(first + n) for n in range(ITEMS_A_VENDOR)]
        place = self.dice.choice(("Felucca", "Trammel", "Malas"))
        return vendor(serial, self.dice) | {"map": place, "items": items}
