"""Tables of measurements, in Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import geometric_mean

from .peers import OURS, PEERS
from .timing import Measurement

Results = dict[str, dict[str, Measurement]]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def speedup(row: dict[str, Measurement], peers: Iterable[str] = PEERS) -> float | None:
    """How many times faster we are than the fastest of `peers` that ran."""
    ratios = [row[OURS].speedup_over(row[p]) for p in peers if p != OURS and p in row]
    return min(ratios, default=None)


def times(ratio: float | None) -> str:
    return "–" if ratio is None else f"{ratio:.2f}×"


def speedups(results: Results) -> dict[str, float]:
    return {name: ratio for name, row in results.items() if (ratio := speedup(row))}


def worst(ratios: Mapping[str, float]) -> str:
    name = min(ratios, key=ratios.__getitem__)
    return f"{times(ratios[name])} on `{name}`"


def summary(ratios: Mapping[str, float]) -> str:
    mean = times(geometric_mean(ratios.values()))
    return f"the geometric mean is {mean}, and the worst is {worst(ratios)}"


def cell(measurement: Measurement | None) -> str:
    if measurement is None:
        return "–"
    return f"{measurement.ms:.3f}" + (" †" if measurement.error > 1 else "")


def timings(results: Results, title: str, more: Mapping[str, Mapping[str, str]]) -> str:
    """Each peer's milliseconds, our speed-up over the fastest, and any columns in `more`."""
    peers = [peer for peer in PEERS if any(peer in row for row in results.values())]
    more = {heading: cells for heading, cells in more.items() if cells}
    rows = [
        [name, *(cell(row.get(peer)) for peer in peers), times(speedup(row))]
        + [cells.get(name, "–") for cells in more.values()]
        for name, row in results.items()
    ]
    text = table([f"{title}, ms", *peers, "vs fastest", *more], rows)
    ratios = speedups(results)
    return f"{text}\n\nOver the fastest peer, {summary(ratios)}." if ratios else text
