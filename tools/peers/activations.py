"""Measures what quantizing the activations adds to the error of a pretrained layer's products."""

import functools
from collections.abc import Callable, Iterator

import gguf
import numpy as np

from . import ggml_blocks
from .common import Mismatch, quant_run
from .decoder import LINEARS, DecoderLayer, embed, load_weight

# The pass's options, and how many activations then share a scale.
OPTIONS = {"block-size=0": 32, "per-row": None}


def relative(got: np.ndarray, want: np.ndarray) -> float:
    return float(np.linalg.norm(got - want) / np.linalg.norm(want))


def bound(x: np.ndarray, w: np.ndarray, block: int | None) -> np.ndarray:
    """That of the pass, and that of the real form."""
    block = block or x.shape[1]
    moved = np.abs(x).reshape(len(x), -1, block).max(2).repeat(block, 1) / 253.9
    return (moved + (x.shape[1] + 4) * 2.0**-23 * (np.abs(x) + moved)) @ np.abs(w).T


def measure(name: str) -> str:
    errors: dict[str, list[float]] = {key: [] for key in ("the weights alone", *OPTIONS)}
    kind = gguf.GGMLQuantizationType[name]
    for linear, given in zip(LINEARS, DecoderLayer().get_linear_inputs(embed(1, 128)), strict=True):
        x, original = given[0].detach().numpy(), load_weight(f"{linear}_proj").numpy()
        data = gguf.quantize(original, kind)
        w = gguf.dequantize(data, kind).astype(np.float64)
        errors["the weights alone"].append(relative(x @ w.T, x @ original.T))
        f = ggml_blocks.Function()
        operands = [f.argument(x), f.weight(ggml_blocks.take_apart(name, data))]
        y = f.op("quant_ops.matmul", operands, f"tensor<{len(x)}x{len(w)}xf32>", "{transpose_b}")
        for option, block in OPTIONS.items():
            (got,) = quant_run(f.text(y), f.inputs, flags=[f"--quantize-activations={option}"])
            if not np.all(np.abs(got - x @ w.T) <= bound(x, w, block)):
                raise Mismatch(f"{linear} with {option} is past the bound")
            errors[option].append(relative(got, x @ w.T))
    return "; ".join(f"{key}: {min(each):.2%} to {max(each):.2%}" for key, each in errors.items())


def checks() -> Iterator[tuple[str, Callable[[], object]]]:
    for name in "Q4_0", "Q8_0":
        yield f"quantized activations, {name}", functools.partial(measure, name)
