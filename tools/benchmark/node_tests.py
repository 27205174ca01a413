"""ONNX's own tests of single nodes, for each op that docs/onnx.md lists."""

import argparse
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from . import ROOT, report
from .layer import Array
from .peers import run_once
from .suites import Report, WrongResult, selected

QUANTIZATION = "quantizelinear|qlinear|convinteger|matmulinteger"
WRAPPED = "passed but for stored values that wrap around, where the spec and we saturate"
# What the importer says of a test that is past a limit that the docs give.
LIMITS = {
    "is not supported; nor are strings": "strings",
    "only tensors are supported": "sequences, optionals",
    "SequenceConstruct": "sequences, optionals",
    "saturate = 0": "casts to e8m0 or without saturation",
    "training mode is not supported": "training mode",
    "MaxPool: output 1 is not supported": "MaxPool's indices",
    "'tf_crop_and_resize' is not supported": "tf_crop_and_resize",
    "ScatterND: reduction": "ScatterND with a reduction",
}


def _supported_ops() -> set[str]:
    section = (ROOT / "docs/onnx.md").read_text().split("## Ops")[1].split("\n## ")[0]
    return set(re.findall(r"`(\w+)`", section))


def _load(case: Path, prefix: str) -> list[Array]:
    paths = sorted(case.glob(f"test_data_set_0/{prefix}_*.pb"), key=lambda p: (len(p.name), p))
    return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


def _compare(got: Array, want: Array) -> None:
    if want.dtype.kind in "biu":
        np.testing.assert_array_equal(got, want, strict=True)
        return
    if "int" not in want.dtype.name:
        got = got.view(want.dtype)
    assert got.shape == want.shape, (got.shape, want.shape)
    # The tolerances of ONNX's own runner.
    tolerance = 2**-6 if want.dtype.name == "bfloat16" else 1e-3
    np.testing.assert_allclose(got.astype(float), want.astype(float), rtol=tolerance, atol=1e-7)


def _saturate(inputs: list[Array], stored: Array) -> Array:
    """QLinearMatMul must saturate, but the evaluator that made its tests wraps around."""
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = (x.astype(float) for x in inputs)
    codes = np.rint((a - a_zero) @ (b - b_zero) * a_scale * b_scale / scale) + zero
    limits = np.iinfo(stored.dtype)
    clipped = np.clip(codes, limits.min, limits.max)
    return np.where(codes == clipped, stored, clipped.astype(stored.dtype))


def _run(case: Path, graph: onnx.GraphProto) -> str:
    """Returns "failed", or the row of the report that counts the test."""
    has_tensors = all(value.type.HasField("tensor_type") for value in [*graph.input, *graph.output])
    arrays, wanted = (_load(case, role) if has_tensors else [] for role in ("input", "output"))
    inputs = {value.name: array for value, array in zip(graph.input, arrays, strict=False)}
    outcome = "passed"
    if graph.node[0].op_type == "QLinearMatMul":
        stored, wanted = wanted[0], [_saturate(arrays, wanted[0])]
        outcome = outcome if np.array_equal(stored, wanted[0]) else WRAPPED
    try:
        results = run_once(case / "model.onnx", inputs, len(wanted))
        for got, want in zip(results, wanted, strict=True):
            _compare(got, want)
    except subprocess.CalledProcessError as error:
        for message, limit in LIMITS.items():
            if error.returncode == 1 and message in error.stderr:
                return f"refused: {limit}"
        print(f"{case.name}: {error.stderr[:400]}", file=sys.stderr)
        return "failed"
    except AssertionError as error:
        print(f"{case.name}: {str(error)[:600]}", file=sys.stderr)
        return "failed"
    return outcome


def run(options: argparse.Namespace) -> Report:
    supported = _supported_ops()
    graphs = {}
    for case in sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir()):
        graph = onnx.load(case / "model.onnx").graph
        if selected(case.name, options) and {node.op_type for node in graph.node} <= supported:
            graphs[case] = graph
    with ThreadPoolExecutor(options.threads) as pool:
        outcomes = dict(zip(graphs, pool.map(_run, graphs, graphs.values()), strict=True))
    counts = Counter(outcomes.values())
    if counts["failed"]:
        raise WrongResult(f"{counts['failed']} of {len(outcomes)} node tests failed")
    quantized = [
        outcome for case, outcome in outcomes.items() if re.search(QUANTIZATION, case.name)
    ]
    rows = [["passed", str(counts.pop("passed", 0))]]
    rows.append(
        ["among them, of quantization ops", f"{quantized.count('passed')} of {len(quantized)}"]
    )
    rows += [[outcome, str(count)] for outcome, count in counts.most_common()]
    return Report(report.table([f"Node tests of onnx {onnx.__version__}", "Count"], rows))
