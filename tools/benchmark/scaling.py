"""How the tools' time and memory grow with a model."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from . import BIN, report
from .model_suites import cost
from .suites import Report

CHANNELS = 256


def _chain(layers: int) -> onnx.ModelProto:
    """3×3 convolutions in QDQ form. No two have the same scale, so none shares its code."""
    rng = np.random.default_rng(0)
    constants = {"w_scale": np.full(CHANNELS, 1e-3, np.float32), "s0": np.array(1, np.float32)}
    nodes = []
    for i in range(layers):
        constants[f"w{i}"] = rng.integers(-127, 128, (CHANNELS, CHANNELS, 3, 3), np.int8)
        constants[f"s{i + 1}"] = np.array(1 + (i + 1) / layers, np.float32)
        nodes += [
            helper.make_node("DequantizeLinear", [f"q{i}", f"s{i}"], [f"x{i}"]),
            helper.make_node("DequantizeLinear", [f"w{i}", "w_scale"], [f"real{i}"], axis=0),
            helper.make_node("Conv", [f"x{i}", f"real{i}"], [f"y{i}"], pads=[1] * 4),
            helper.make_node("QuantizeLinear", [f"y{i}", f"s{i + 1}"], [f"q{i + 1}"]),
        ]
    shape = (1, CHANNELS, 14, 14)
    ends = [[helper.make_tensor_value_info(f"q{i}", 2, shape)] for i in (0, layers)]
    initializers = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    return helper.make_model(helper.make_graph(nodes, "chain", *ends, initializers))


def run(options: argparse.Namespace) -> Report:
    rows = []
    for layers in (20, 200):
        with tempfile.TemporaryDirectory() as name:
            model, mlir, out = (Path(name, file) for file in ("m.onnx", "m.mlir", "out"))
            onnx.save(_chain(layers), model)
            costs = [
                cost([BIN / "quant-translate", "--import-onnx", model, "-o", mlir], runs=1),
                cost(
                    [BIN / "quant-opt", mlir, "--quant-ops-to-linalg-pipeline", "-o", out], runs=1
                ),
                cost([BIN / "quant-compile", model, "-o", out], runs=1),
            ]
            size = f"{layers}, {model.stat().st_size / 2**20:.0f} MiB"
        rows.append([size, *(f"{seconds:.1f} s, {peak:.0f} MiB" for seconds, peak in costs)])
    header = ["Layers, weights", "quant-translate", "quant-opt to linalg", "quant-compile"]
    return Report(report.table(header, rows))
