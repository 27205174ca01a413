"""The measurements. Each returns its report in Markdown."""

import argparse
import re
import statistics
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from . import layers, machine, report, resnet18
from .layer import Layer
from .peers import OURS, QuantRun, Runner, Workload, run_once
from .programs import to_mlir
from .timing import Measurement, interleave, measure

LIMIT = "limit"


class WrongResult(Exception):
    pass


@dataclass
class Report:
    text: str
    # Our speed-up over the fastest peer.
    speedups: dict[str, float] = field(default_factory=dict)
    has_chart: bool = True


def selected(name: str, options: argparse.Namespace) -> bool:
    return bool(re.search(options.filter, name))


def progress(name: str, row: dict[str, Measurement]) -> None:
    cells = "  ".join(f"{peer} {report.cell(measured)}" for peer, measured in row.items())
    print(f"{name:30} {cells}  {report.times(report.speedup(row))}", file=sys.stderr)


def _workload(layer: Layer) -> Workload:
    return Workload(layer.name, {"x": layer.x}, layer)


def _measure(layer: Layer, peers: list[str], options: argparse.Namespace) -> dict[str, Measurement]:
    # With fewer products, the time of the call would show.
    is_comparable = options.threads == 1 and layer.macs > 10**7
    limit = machine.multiplier(layer.macs) if is_comparable else None
    alongside = {LIMIT: limit} if limit else {}
    row = measure(_workload(layer), layer.error, peers, options.threads, options.rounds, alongside)
    progress(layer.name, row)
    if row[OURS].error > 1:
        raise WrongResult(f"{layer.name} is off by {row[OURS].error} steps")
    return row


def layer_table(options: argparse.Namespace) -> Report:
    chosen = [layers.parse(text) for text in options.layer] or [
        make(name) for name, make in layers.LAYERS.items() if selected(name, options)
    ]
    results = {layer.name: _measure(layer, options.peers, options) for layer in chosen}
    shares = {
        name: f"{row[OURS].speedup_over(row[LIMIT]):.0%}"
        for name, row in results.items()
        if LIMIT in row
    }
    return Report(
        report.timings(results, "Layer", {"of the limit": shares}), report.speedups(results)
    )


def _check_accumulators(layer: Layer) -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "layer.mlir")
        program.write_text(to_mlir(layer, return_accumulators=True))
        [result] = run_once(program, {"x": layer.x})
    if not np.array_equal(result, layer.accumulators):
        raise WrongResult(f"{layer.name} has accumulators that differ from int64's")


def resnet18_layers(options: argparse.Namespace) -> Report:
    chosen = [layer for layer in resnet18.layers() if selected(layer.name, options)]
    peers = [OURS, "ort", "ort-exact"]
    rows = []
    for layer in chosen:
        _check_accumulators(layer)
        rows.append(_measure(layer, peers, options))
    total = {
        peer: Measurement(
            np.sum([row[peer].times for row in rows], axis=0).tolist(),
            max(row[peer].error for row in rows),
        )
        for peer in peers
    }
    header = ["ResNet-18, ms", *peers, "vs ort-exact"]
    cells = [*map(report.cell, total.values()), report.times(report.speedup(total, ["ort-exact"]))]
    return Report(
        report.table(header, [[f"{len(chosen)} layers together", *cells]])
        + f"\n\nAll {sum(layer.real.size for layer in chosen):,} accumulators equal the int64"
        + f" reference. The largest error of a code is {total[OURS].error:.0f} step."
    )


def int4(options: argparse.Namespace) -> Report:
    """Our int4 and int8 matrix-vector products, in the same rounds."""
    rows = []
    for title, weight_only in [("u8", False), ("f32", True)]:
        pair = {
            bits: layers.matmul(bits, 1, 4096, 4096, bits == "int4", weight_only)
            for bits in ("int8", "int4")
        }
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            runners = {
                bits: QuantRun(_workload(layer), options.threads, Path(folder))
                for (bits, layer), folder in zip(pair.items(), (first, second), strict=True)
            }
            times = interleave(dict[str, Runner](runners), options.rounds)
            for bits, runner in runners.items():
                if pair[bits].error(runner.finish()) > 1:
                    raise WrongResult(f"the product of {title} and {bits} is wrong")
        summary = runners["int4"].summary
        ratio = Measurement(times["int4"]).speedup_over(Measurement(times["int8"]))
        rows.append(
            [
                title,
                *(f"{statistics.median(times[bits]):.3f}" for bits in pair),
                report.times(ratio),
            ]
            + [f"{(summary['workspace_bytes'] + summary['heap_bytes']) / 1024:.0f} KiB"]
        )
    header = ["1×4096×4096, activations", "int8, ms", "int4, ms", "speed-up", "int4's memory"]
    return Report(report.table(header, rows))


def processor(options: argparse.Namespace) -> Report:
    rates = [f"{machine.bandwidth(mib << 20):.0f} GB/s from {mib} MiB" for mib in (8, 16, 512)]
    return Report(f"{machine.processor_name()}. One core reads {', '.join(rates)}.")
