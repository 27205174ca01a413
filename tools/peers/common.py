"""Runs our tools on what a peer wrote."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"
BACKENDS = "cpu", "loops"


class Mismatch(Exception):
    """We and a peer disagree, or a tool failed."""


@dataclass
class Case:
    """A front end's IR, what it computes itself, and the ops that its layers must become."""

    text: str
    inputs: list[np.ndarray]
    expected: np.ndarray
    layers: list[str]
    # Relative to the largest result.
    tolerance: float = 1e-5


def call(*command: str | Path, text: str) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Mismatch(f"{Path(command[0]).name} failed:\n{done.stderr[:2000]}")
    return done.stdout


def quant_opt(text: str, *flags: str) -> str:
    return call(BIN / "quant-opt", *flags, text=text)


def quant_run(
    program: str | bytes, inputs: list[np.ndarray], results: int = 1, flags: Sequence[str] = ()
) -> list[np.ndarray]:
    """`program` is MLIR text, or an ONNX model."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "program"
        file.write_bytes(program.encode() if isinstance(program, str) else program)
        for i, array in enumerate(inputs):
            np.save(f"{folder}/in{i}.npy", array)
        files = [f"--input={folder}/in{i}.npy" for i in range(len(inputs))]
        files += [f"--output={folder}/out{i}.npy" for i in range(results)]
        call(BIN / "quant-run", file, *files, *flags, text="")
        return [np.load(f"{folder}/out{i}.npy") for i in range(results)]


def require_close(got: np.ndarray, expected: np.ndarray, tolerance: float = 1e-5) -> float:
    """Returns the greatest error, relative to the greatest magnitude."""
    error = float(np.abs(got.astype(float) - expected).max() / np.abs(expected).max())
    if got.shape != expected.shape or not error <= tolerance:
        raise Mismatch(f"results differ by {error:.2g} of the largest")
    return error
