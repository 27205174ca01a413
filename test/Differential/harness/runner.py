"""Runs a program through the tools, and compares what comes back with the oracle."""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from . import formats

EMULATED = [sys.executable, str(Path(__file__).resolve().parents[1] / "emulated.py")]

# What a host may do to a program before it runs. None of it changes a value.
CONVERT = "--convert-quant-ops-to-linalg"
SPECIALIZE, FUSE = "--linalg-specialize-generic-ops", "--linalg-fuse-elementwise-ops"
FOLD_UNITS = "--linalg-fold-unit-extent-dims"
REWORK = [SPECIALIZE, FUSE, SPECIALIZE, FOLD_UNITS]
LOWER = "--quant-ops-pipeline-lower"
SCRIPT = Path(__file__).resolve().parents[3] / "docs/examples/tile_and_vectorize.mlir"
TILE = [f"--transform-preload-library=transform-library-paths={SCRIPT}", "--transform-interpreter"]
ROUTES = {
    "host": ["--quant-ops-channels-last", LOWER],
    "tiled": ["--quant-ops-channels-last", LOWER, *TILE],
    "tiled-as-is": [LOWER, *TILE],
    "loops": [f"{CONVERT}=allow-loops"],
    "centred": [f"{CONVERT}=allow-loops centre-operands", *REWORK],
    "reworked": ["--quant-ops-channels-last", f"{CONVERT}=allow-loops", *REWORK],
    "fused": ["--quant-ops-channels-last", LOWER, FUSE, FOLD_UNITS, "--canonicalize", SPECIALIZE],
    "kernels": ["--quant-ops-products-to-kernels"],
}


class Failure(Exception):
    def __init__(self, category, detail):
        super().__init__(f"{category}: {detail}")
        # Shrinking keeps to one category, so that it does not wander to another fault.
        self.category = category


def write(program, folder, backend, flags):
    """Saves the program with its inputs, and returns the commands that run it in `folder`."""
    commands, source = [], "program.mlir"
    if program.passes:
        source = "rewritten.mlir"
        commands.append(["quant-opt", "program.mlir", *program.passes, "-o", source])
    if program.route:
        commands.append(["quant-opt", source, *ROUTES[program.route], "-o", "routed.mlir"])
        source = "routed.mlir"
    tool = EMULATED if any(flag.startswith("--triple") for flag in flags) else ["quant-run"]
    run = [*tool, source, f"--backend={backend}", *flags, *program.flags]
    for i, array in enumerate(program.arrays()):
        np.save(folder / f"in{i}.npy", array)
        run.append(f"--input=in{i}.npy")
    commands.append(run + [f"--output=out{i}.npy" for i in range(len(program.results))])
    header = "".join(f"// {shlex.join(command)}\n" for command in commands)
    (folder / "program.mlir").write_text(header + program.text())
    return commands


def execute(command, folder):
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=300
        )
    except subprocess.TimeoutExpired as timeout:
        raise Failure("no end", command[0]) from timeout
    if done.returncode:
        raise Failure(f"{command[0]} exited with {done.returncode}", done.stderr.strip()[:400])


def compare(index, array, want):
    if array.shape != want.shape:
        raise Failure("wrong shape", f"result {index} is {array.shape}, not {want.shape}")
    got = formats.from_bits(array, want.element).astype(np.float64)
    expected = want.data.astype(np.float64)
    same = (got == expected) | (np.isnan(got) & np.isnan(expected))
    wrong = ~(same | (np.abs(got - expected) <= want.slack))
    if wrong.any():
        at = np.unravel_index(np.argmax(wrong), wrong.shape)
        raise Failure(
            "wrong values",
            f"{wrong.sum()} of {wrong.size} in result {index}; at {list(map(int, at))} "
            f"got {got[at]}, want {expected[at]} ± {np.broadcast_to(want.slack, got.shape)[at]}",
        )


def check(program, backend, flags=()):
    """Returns a Failure, or None."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        try:
            for command in write(program, folder, backend, flags):
                execute(command, folder)
            for pattern in program.forbidden:
                if left := re.search(pattern, (folder / "rewritten.mlir").read_text()):
                    raise Failure("not rewritten", left.group(0)[:200])
            for i, (_, want) in enumerate(program.results):
                compare(i, np.load(folder / f"out{i}.npy"), want)
        except Failure as failure:
            return failure
    return None


def keep(program, folder, backend, flags):
    folder.mkdir(parents=True, exist_ok=True)
    write(program, folder, backend, flags)
    for i, (_, want) in enumerate(program.results):
        np.save(folder / f"want{i}.npy", want.data)
