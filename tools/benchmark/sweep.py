"""Layers of seeded random shapes, which find what a table of chosen ones would miss."""

import argparse
import random
from collections.abc import Iterator
from statistics import geometric_mean

from . import layers, report
from .peers import OURS, Workload
from .suites import Report, WrongResult, progress, selected
from .timing import measure

# With fewer products, the peers' calls from Python would count for too much.
MIN_MACS, MAX_MACS = 10**5, 2 * 10**8
SHAPES, TURN_MS = 200, 4


def _between(rng: random.Random, least: int, most: int) -> int:
    """Small numbers are as likely as large ones, in proportion."""
    return round(least * float((most / least) ** rng.random()))


def _channels(rng: random.Random, least: int = 3, most: int = 1024) -> int:
    count = _between(rng, least, most)
    return -(-count // 8) * 8 if rng.random() < 0.7 else count


def _shape(rng: random.Random, kind: str) -> tuple[str, int]:
    """Returns a name for `layers.parse`, and about how many products the layer has."""
    inputs, outputs, groups = _channels(rng), _channels(rng), 1
    if kind == "matmul":
        rows, depth, columns = (
            _between(rng, 1, 1024),
            _channels(rng, 8, 4096),
            _channels(rng, 4, 4096),
        )
        return f"matmul:{rows},{depth},{columns}", rows * depth * columns
    size, kernel = _between(rng, 4, 160), rng.choice([1, 3, 3, 3, 5, 7])
    if kind == "transposed":
        kernel = rng.choice([2, 4])
        return f"transposed:{inputs},{outputs},{kernel},{size},2", inputs * outputs * (
            kernel * size
        ) ** 2
    stride = rng.choice([1, 1, 2])
    if kind == "pointwise":
        kernel, stride = 1, 1
    elif kind == "depthwise":
        outputs = groups = inputs
    elif kind == "grouped":
        groups = rng.choice([2, 3, 4, 8, 16, 32])
        inputs, outputs = (groups * _channels(rng, 2, 64) for _ in range(2))
    macs = inputs // groups * outputs * (kernel * size // stride) ** 2
    return f"conv:{inputs},{outputs},{kernel},{size},{stride},{groups}", macs


def shapes(seed: int) -> Iterator[tuple[str, str]]:
    rng = random.Random(seed)
    weights = {
        "dense": 5,
        "pointwise": 3,
        "depthwise": 5,
        "grouped": 2,
        "transposed": 1,
        "matmul": 4,
    }
    for kind in rng.choices(list(weights), list(weights.values()), k=SHAPES):
        macs = 0
        while not MIN_MACS <= macs <= MAX_MACS:
            name, macs = _shape(rng, kind)
        yield kind, name


def run(options: argparse.Namespace) -> Report:
    kinds: dict[str, dict[str, float]] = {}
    for kind, name in shapes(options.seed):
        if not selected(f"{kind} {name}", options):
            continue
        layer = layers.parse(name)
        workload = Workload(name, {"x": layer.x}, layer)
        row = measure(
            workload, layer.error, options.peers, options.threads, options.rounds, turn_ms=TURN_MS
        )
        progress(name, row)
        if row[OURS].error > 1:
            raise WrongResult(f"{name} is off by {row[OURS].error} steps")
        if ratio := report.speedup(row):
            kinds.setdefault(kind, {})[name] = ratio
    kinds = dict(sorted(kinds.items()))
    kinds["all"] = {name: ratio for ratios in kinds.values() for name, ratio in ratios.items()}
    rows = [
        [kind, str(len(ratios)), report.times(geometric_mean(ratios.values()))]
        + [str(sum(ratio < 0.9 for ratio in ratios.values())), report.worst(ratios)]
        for kind, ratios in kinds.items()
        if ratios
    ]
    header = [f"Seed {options.seed}", "shapes", "vs fastest", "under 0.9×", "worst"]
    return Report(report.table(header, rows), kinds["all"], has_chart=False)
