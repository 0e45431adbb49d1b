"""The targets, held against the medians, and the plot of them."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

Medians = Mapping[str, float]
CPU = ": CPU a frame, µs"
OURS, VALIDATE = "shardwire" + CPU, "shardwire parse and validate" + CPU
STOCKED = ", stocked vendors"
DELAY = ": p99 to a consumer, ms"
FLOOR_STEPS = ("simdjson parse", "raw synced append", "bare produce")


@dataclass(frozen=True)
class Verdict:
    measure: str
    target: str
    reached: float
    met: bool


def floor_of(medians: Medians) -> float:
    return sum(medians[step + CPU] for step in FLOOR_STEPS)


# Each has its figure, what that is divided by, and its bound.
AT_LEAST = [
    ("Parse and validate: Ajv's CPU over ours", "Ajv parse and validate" + CPU, VALIDATE, 6),
    *(
        (f"Socket to broker: {peer}'s CPU over ours", peer + CPU, OURS, bound)
        for peer, bound in (("node-rdkafka", 1.5), ("same-work", 3), ("rsyslog", 2.5))
    ),
    (
        "Stocked vendors: node-rdkafka's CPU over ours",
        "node-rdkafka" + STOCKED + CPU,
        "shardwire" + STOCKED + CPU,
        2,
    ),
]
AT_MOST = [
    ("Idle memory, MB", "idle: memory, MB", "", 25),
    ("Idle CPU, % of a core", "idle: % of a core", "", 0.2),
    ("Idle writes, MB a day", "idle: MB written a day", "", 400),
    ("Memory at full load, MB", "shardwire: peak memory, MB", "", 100),
    (
        "Our p99 delay over a sync and a bare produce",
        "shardwire" + DELAY,
        "sync and bare produce" + DELAY,
        2,
    ),
    *(
        (f"CPU a frame with {case}, over the base", case + CPU, OURS, 1.3)
        for case in ("ten times the frames", "50 shards")
    ),
]


def verdicts(medians: Medians) -> Iterator[Verdict]:
    """For the targets whose figures were measured."""
    figures = {"": 1.0, **medians}
    for words, targets, holds in (
        ("at least", AT_LEAST, operator.ge),
        ("at most", AT_MOST, operator.le),
    ):
        for measure, figure, divisor, bound in targets:
            if figure in figures and divisor in figures:
                value = figures[figure] / figures[divisor]
                yield Verdict(measure, f"{words} {bound:g}", round(value, 2), holds(value, bound))


def plot(medians: Medians) -> str:
    """An SVG of the CPU a frame, from socket to broker."""
    bars = {"floor": floor_of(medians)}
    for name in ("shardwire", "node-rdkafka", "rsyslog", "same-work", "kafkajs"):
        bars[name] = medians[name + CPU]
    rows = []
    for row, (name, value) in enumerate(bars.items()):
        y, width = 44 + 30 * row, 390 * value / max(bars.values())
        colour = "#3567b5" if name == "shardwire" else "#9aa3ad"
        rows.append(
            f'<text x="100" y="{y + 15}" text-anchor="end">{name}</text>'
            f'<rect x="110" y="{y}" width="{width:.0f}" height="20" fill="{colour}"/>'
            f'<text x="{118 + width:.0f}" y="{y + 15}">{value:.1f}</text>\n'
        )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="560" height="232" font-family="sans-serif" '
        'font-size="14">\n<rect width="560" height="232" fill="#fff"/>\n<text x="16" y="26" '
        'font-weight="bold">CPU a frame from socket to broker, µs (less is better)</text>\n'
        f"{''.join(rows)}</svg>\n"
    )
