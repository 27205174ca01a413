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


def mean_speedup(results: Results, peers: Iterable[str] = PEERS) -> str:
    ratios = [ratio for row in results.values() if (ratio := speedup(row, peers))]
    return times(geometric_mean(ratios) if ratios else None)


def cell(measurement: Measurement | None) -> str:
    if measurement is None:
        return "–"
    return f"{measurement.ms:.3f}" + (" †" if measurement.error > 1 else "")


def timings(results: Results, title: str, against: Mapping[str, Iterable[str]]) -> str:
    """Each peer's milliseconds, then our speed-up over each group of peers in `against`."""
    peers = [peer for peer in PEERS if any(peer in row for row in results.values())]
    rows = [
        [name, *(cell(row.get(peer)) for peer in peers)]
        + [times(speedup(row, group)) for group in against.values()]
        for name, row in results.items()
    ]
    means = [mean_speedup(results, group) for group in against.values()]
    rows.append(["geometric mean", *[""] * len(peers), *means])
    return table([f"{title}, ms", *peers, *(f"vs {name}" for name in against)], rows)
