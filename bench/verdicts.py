"""The targets, held against the medians, and the plot of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

Medians = Mapping[str, float]
CPU = ": CPU a frame, µs"
FLOOR_STEPS = ("simdjson parse", "raw synced append", "bare produce")


@dataclass(frozen=True)
class Verdict:
    measure: str
    target: str
    reached: float
    met: bool


def floor_of(medians: Medians) -> float:
    return sum(medians[step + CPU] for step in FLOOR_STEPS)


def verdicts(medians: Medians) -> Iterator[Verdict]:
    def at_least(measure: str, value: float, bound: float) -> Verdict:
        return Verdict(measure, f"at least {bound:g}", round(value, 2), value >= bound)

    def at_most(measure: str, value: float, bound: float) -> Verdict:
        return Verdict(measure, f"at most {bound:g}", round(value, 2), value <= bound)

    ours, validate = medians["shardwire" + CPU], medians["shardwire parse and validate" + CPU]
    yield at_least(
        "Ajv's CPU over ours, to parse and validate",
        medians["Ajv parse and validate" + CPU] / validate,
        6,
    )
    yield at_most("Ours over simdjson's parse", validate / medians["simdjson parse" + CPU], 2.5)
    yield at_least("Node's CPU over ours, socket to broker", medians["Node" + CPU] / ours, 3)
    yield at_least("rsyslog's CPU over ours", medians["rsyslog" + CPU] / ours, 2)
    yield at_most("Ours over the floor", ours / floor_of(medians), 3)
    yield at_most("Idle memory, MB", medians["idle: memory, MB"], 25)
    yield at_most("Memory at full load, MB", medians["shardwire: peak memory, MB"], 100)
    delay = ": p99 to a consumer, ms"
    ratio = medians["shardwire" + delay] / medians["sync and bare produce" + delay]
    yield at_most("Our p99 delay over a sync and a bare produce", ratio, 2)
    yield at_most("Idle CPU, % of a core", medians["idle: % of a core"], 0.2)
    for case in ("ten times the frames", "ten times the entities", "50 shards"):
        yield at_most(f"CPU a frame with {case}, over the base", medians[case + CPU] / ours, 1.3)


def plot(medians: Medians) -> str:
    """An SVG of the CPU a frame, from socket to broker."""
    bars = {"floor": floor_of(medians)}
    bars |= {name: medians[name + CPU] for name in ("shardwire", "rsyslog", "Node")}
    rows = []
    for row, (name, value) in enumerate(bars.items()):
        y, width = 44 + 30 * row, 400 * value / max(bars.values())
        colour = "#3567b5" if name == "shardwire" else "#9aa3ad"
        rows.append(
            f'<text x="90" y="{y + 15}" text-anchor="end">{name}</text>'
            f'<rect x="100" y="{y}" width="{width:.0f}" height="20" fill="{colour}"/>'
            f'<text x="{108 + width:.0f}" y="{y + 15}">{value:.1f}</text>\n'
        )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="560" height="172" font-family="sans-serif" '
        'font-size="14">\n<rect width="560" height="172" fill="#fff"/>\n<text x="16" y="26" '
        'font-weight="bold">CPU a frame from socket to broker, µs (less is better)</text>\n'
        f"{''.join(rows)}</svg>\n"
    )
