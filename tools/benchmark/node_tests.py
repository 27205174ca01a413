"""ONNX's own tests of single nodes, for each op that docs/onnx.md lists."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun
from scipy.special import softmax

from . import ROOT, report
from .layer import Array
from .peers import run_once
from .suites import Report, WrongResult, selected

QUANTIZATION = "quantizelinear|qlinear|convinteger|matmulinteger"
WRAPPED = "passed but for stored values that wrap around, where the spec and we saturate"
ROUNDED = "passed but for stored values that round each step of a softmax to f16"
# What the importer says of a test that is past a limit that the docs give.
LIMITS = {
    "is not supported; nor are strings": "strings",
    "only tensors are supported": "sequences, optionals",
    "SequenceConstruct": "sequences, optionals",
    "saturate = 0": "casts to e8m0 or without saturation",
    "training mode is not supported": "training mode",
    "MaxPool: output 1 is not supported": "MaxPool's indices",
    "'tf_crop_and_resize' is not supported": "tf_crop_and_resize",
    "'quant_ops.matmul' op operand #0 must be": "products of doubles",
    "ScatterND: reduction": "ScatterND with a reduction",
    "these ops are not supported": "other ops in a branch",
    "is read as 26": "forms that are newer than opset 26",
}
# The tests whose values are not ours, and why.
DIFFERENCES = {
    "cast.*_FLOAT(16)?_to_U?INT[24]": "casts out of range, which are undefined",
    "include_pad_is_1_ceil_mode_is_True": "AveragePool's divisor, which is ONNX Runtime's here",
    "small_log_probability_float16.*expanded": "f16 expansions with the whole op's values",
    "geglu_tanh_expanded": "1 + tanh(x) near 0, by 3e-7",
}


def _supported_ops() -> set[str]:
    section = (ROOT / "docs/onnx.md").read_text().split("## Ops")[1].split("\n## ")[0]
    return set(re.findall(r"`(\w+)`", section))


def _to_arrays(values: list[Any]) -> list[Array]:
    return [
        numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)
        for value in values
    ]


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


class Softmax(OpRun):  # type: ignore[misc]
    """The reference's own op rounds each of its steps to f16."""

    def _run(self, x: Array, axis: int) -> tuple[Array]:
        return (softmax(x.astype(float), axis).astype(x.dtype),)


def _run(case: Any) -> str:
    """Returns "failed", or the row of the report that counts the test."""
    graph = case.model.graph
    has_tensors = all(value.type.HasField("tensor_type") for value in [*graph.input, *graph.output])
    arrays, wanted = map(_to_arrays, case.data_sets[0] if has_tensors else [[], []])
    inputs = {value.name: array for value, array in zip(graph.input, arrays, strict=False)}
    outcome = "passed"
    if graph.node[0].op_type == "QLinearMatMul":
        stored, wanted = wanted[0], [_saturate(arrays, wanted[0])]
        outcome = outcome if np.array_equal(stored, wanted[0]) else WRAPPED
    try:
        with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
            onnx.save(case.model, file.name)
            results = run_once(Path(file.name), inputs, len(wanted))
        is_rounded = "fp16_expanded" in case.name and "attention" in case.name
        if is_rounded and not np.allclose(results[0], wanted[0], 1e-3, 1e-7):
            evaluator = ReferenceEvaluator(case.model, new_ops=[Softmax])
            wanted, outcome = list(evaluator.run(None, inputs)), ROUNDED
        for got, want in zip(results, wanted, strict=True):
            _compare(got, want)
    except subprocess.CalledProcessError as error:
        for message, limit in LIMITS.items():
            if error.returncode == 1 and message in error.stderr:
                return f"refused: {limit}"
        print(f"{case.name}: {error.stderr[:400]}", file=sys.stderr)
        return "failed"
    except AssertionError as error:
        for pattern, reason in DIFFERENCES.items():
            if re.search(pattern, case.name):
                return f"differ: {reason}"
        print(f"{case.name}: {str(error)[:600]}", file=sys.stderr)
        return "failed"
    return outcome


def run(options: argparse.Namespace) -> Report:
    supported = _supported_ops()
    cases = {
        case.name: case
        for case in load_model_tests(kind="node")
        if case.model
        and selected(case.name, options)
        and {node.op_type for node in case.model.graph.node} <= supported
    }
    with ThreadPoolExecutor(options.threads) as pool:
        outcomes = dict(zip(cases, pool.map(_run, cases.values()), strict=True))
    counts = Counter(outcomes.values())
    if counts["failed"]:
        raise WrongResult(f"{counts['failed']} of {len(outcomes)} node tests failed")
    quantized = [outcome for name, outcome in outcomes.items() if re.search(QUANTIZATION, name)]
    rows = [["passed", str(counts.pop("passed", 0))]]
    rows.append(
        ["among them, of quantization ops", f"{quantized.count('passed')} of {len(quantized)}"]
    )
    rows += [[outcome, str(count)] for outcome, count in counts.most_common()]
    return Report(report.table([f"Node tests of onnx {onnx.__version__}", "Count"], rows))
