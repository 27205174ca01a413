"""Products with weights in GGUF's formats, beside llama.cpp's."""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from peers import ggml_blocks

from . import BIN, llama_cpp, machine, report
from .layer import Array
from .peers import OURS, QuantRun, Runner, Workload
from .suites import Report, WrongResult, selected
from .timing import Measurement, interleave

SIDE = 4096
ROWS = (1, 128)
# The activations that share a scale in llama.cpp, and so here.
ACTIVATION_BLOCKS = {"Q4_0": 32, "Q4_K": 256, "Q6_K": 256, "Q8_0": 32}


def _write_program(kind: str, blocks: Array, x: Array, folder: Path) -> Path:
    """Writes a weight-only product, and lets the pass quantize its activations."""
    function = ggml_blocks.Function()
    operands = [function.argument(x), function.weight(ggml_blocks.take_apart(kind, blocks))]
    y = function.op("quant_ops.matmul", operands, f"tensor<{len(x)}x{SIDE}xf32>", "{transpose_b}")
    flag = f"--quant-ops-quantize-activations=block-size={ACTIVATION_BLOCKS[kind]}"
    program = folder / "product.mlirbc"
    command: list[str | Path] = [BIN / "quant-opt", flag, "--emit-bytecode", "-o", program]
    subprocess.run(command, input=function.text(y), text=True, check=True)
    return program


def _count_object_bytes(program: Path) -> int:
    path = program.with_suffix(".o")
    subprocess.run([BIN / "quant-compile", program, "-o", path], check=True)
    return path.stat().st_size


def _check(y: Array, x: Array, weight: Array, block: int) -> None:
    """Holds `y` to the real form's bound, for activations that NumPy quantizes."""
    groups = x.reshape(len(x), -1, block)
    scales = np.abs(groups).max(axis=2, keepdims=True) / np.float32(127)
    rounded = (np.rint(groups / scales) * scales).reshape(x.shape).astype(np.float64)
    bound = (SIDE + 4) * 2.0**-23 * np.abs(rounded) @ np.abs(weight).T
    if not (np.abs(y - rounded @ weight.T) <= bound).all():
        raise WrongResult("a product of GGUF weights is outside its bound")


def _measure(
    kind: str, blocks: Array, x: Array, options: argparse.Namespace
) -> tuple[list[str], float]:
    import gguf

    weight = gguf.dequantize(blocks, gguf.GGMLQuantizationType[kind]).astype(np.float64)
    with tempfile.TemporaryDirectory() as scratch:
        program = _write_program(kind, blocks, x, Path(scratch))
        size = _count_object_bytes(program)
        runners: dict[str, Runner] = {
            OURS: QuantRun(Workload(kind, {"x": x}, program), options.threads, Path(scratch)),
            **llama_cpp.products(blocks, kind, x, options.threads),
        }
        times = interleave(runners, options.rounds)
        results = {name: runner.finish() for name, runner in runners.items()}
    _check(results[OURS], x, weight, ACTIVATION_BLOCKS[kind])

    ours = Measurement(times.pop(OURS))
    layout = min(times, key=lambda name: statistics.median(times[name]))
    theirs = Measurement(times[layout])
    exact = x @ weight.T
    errors = [
        np.linalg.norm(results[name] - exact) / np.linalg.norm(exact) for name in (OURS, layout)
    ]
    speedup = ours.speedup_over(theirs)
    return [
        f"{kind}, {len(x)} row{'s' * (len(x) > 1)}",
        report.cell(ours),
        report.cell(theirs),
        "repacked" if "REPACK" in layout else "plain" if layout == "CPU" else layout,
        report.times(speedup),
        f"{size / blocks.nbytes:.3f}",
        " / ".join(f"{error:.2%}" for error in errors),
    ], speedup


def run(options: argparse.Namespace) -> Report:
    random = np.random.default_rng(0)
    weight = random.normal(0, 0.02, (SIDE, SIDE)).astype(np.float32)
    rows, speedups = [], []
    for kind in filter(lambda name: selected(name, options), ACTIVATION_BLOCKS):
        blocks = llama_cpp.quantize(weight, kind)
        for count in ROWS:
            x = random.standard_normal((count, SIDE), np.float32)
            cells, speedup = _measure(kind, blocks, x, options)
            rows.append(cells)
            speedups.append(speedup)
    mean = report.times(statistics.geometric_mean(speedups) if speedups else None)
    rows.append(["geometric mean", "", "", "", mean, "", ""])
    header = [f"{SIDE}×{SIDE}, ms", OURS, "llama.cpp", "its layout", "speed-up"]
    header += ["object / file", "error, ours / its"]
    return Report(f"{machine.processor_name()}.\n\n{report.table(header, rows)}")
