"""Whole models: their values beside ONNX Runtime's, and their times."""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from . import BIN, report
from .layer import Array
from .models import MODELS, Inputs, fetch
from .peers import OURS, Workload, input_flags, onnxruntime_session, run_once
from .suites import Report, WrongResult, progress, selected
from .timing import measure

# For each op on codes, the inputs that are its weight and the weight's zero point.
WEIGHTS = {"QLinearConv": (3, 5), "QLinearMatMul": (3, 5), "QGemm": (3, 5), "MatMulInteger": (1, 3)}


def reference(model: onnx.ModelProto, inputs: Inputs, names: list[str]) -> list[Array]:
    """Runs ONNX Runtime's unfused graph. Weights are made unsigned, so that nothing saturates."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    graph = copy.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        for number in WEIGHTS.get(node.op_type, ()):
            tensor = constants.get(node.input[number])
            if tensor and tensor.data_type == onnx.TensorProto.INT8:
                node.input[number] += f"/unsigned{len(graph.initializer)}"
                shifted = np.asarray(numpy_helper.to_array(tensor).view(np.uint8) ^ np.uint8(128))
                graph.initializer.append(numpy_helper.from_array(shifted, node.input[number]))
    graph.ClearField("output")
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return list(onnxruntime_session(copy.SerializeToString(), mode="unfused").run(names, inputs))


def _layer_results(graph: onnx.GraphProto) -> list[str]:
    names = []
    for node in graph.node:
        # The last bit of an input may change a rounding, or the phase of a sine.
        if re.match("DynamicQuantize|MatMulNBits|Round|Floor|STFT|Atan|Sin$", node.op_type):
            names.append(node.input[0])
        if re.search(
            "QuantizeLinear|DynamicQuantize|QLinear|QGemm|QAttention|MatMulNBits|STFT", node.op_type
        ):
            names.append(node.output[0])
    computed = {name for node in graph.node for name in node.output}
    return [name for name in dict.fromkeys([*names, graph.output[0].name]) if name in computed]


def check_layers(model: onnx.ModelProto, inputs: Inputs, *flags: str) -> tuple[int, float, float]:
    """Gives each layer the reference's inputs. Returns the count, and the largest errors of the
    codes and, relative to the largest value, of the floats."""
    names = _layer_results(model.graph)
    wanted = reference(model, inputs, names)
    cut = onnx.ModelProto()
    cut.CopyFrom(model)
    for node in cut.graph.node:
        node.input[:] = [name + "/given" * (name in names) for name in node.input]
    given = {f"{name}/given": array for name, array in zip(names, wanted, strict=True)}
    for name, array in given.items():
        element = helper.np_dtype_to_tensor_dtype(array.dtype)
        cut.graph.input.append(helper.make_tensor_value_info(name, element, array.shape))
    cut.graph.ClearField("output")
    cut.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(cut, Path(folder, "cut.onnx"))
        results = run_once(Path(folder, "cut.onnx"), inputs | given, len(names), *flags)

    steps, relative = 0.0, 0.0
    rounding = {
        node.output[0]
        for node in model.graph.node
        if any(a.name == "accuracy_level" and a.i == 4 for a in node.attribute)
    }
    for name, got, want in zip(names, results, wanted, strict=True):
        errors = np.abs(got.astype(np.float64) - want)
        # ONNX Runtime quantizes there by a reciprocal, which flips a tie in some rows.
        error = float(np.median(errors.max(-1)) if name in rounding else errors.max())
        is_float = want.dtype.kind == "f"
        error /= (float(np.abs(want).max()) or 1) if is_float else 1
        if got.dtype != want.dtype or not error <= (1e-4 if is_float else 1):
            raise WrongResult(f"'{name}' is {got.dtype}, and off by {error}")
        steps, relative = (
            (steps, max(relative, error)) if is_float else (max(steps, error), relative)
        )
    return len(names), steps, relative


def _check_integer_products(path: Path, graph: onnx.GraphProto) -> int:
    """Returns the number of products whose operands are both quantized."""
    dequantized = {node.output[0] for node in graph.node if node.op_type == "DequantizeLinear"}
    products = {
        node.name or node.output[0]
        for node in graph.node
        if node.op_type in WEIGHTS
        or re.match("Conv|Gemm|MatMul", node.op_type)
        and set(node.input[:2]) <= dequantized
    }
    imported = subprocess.run(
        [BIN / "quant-translate", "--import-onnx", path, "--emit-bytecode"],
        check=True,
        capture_output=True,
    )
    flags = ["--quant-ops-to-linalg-pipeline", "--mlir-print-debuginfo", "--mlir-print-local-scope"]
    flags.append("--mlir-elide-elementsattrs-if-larger=8")
    text = subprocess.check_output([BIN / "quant-opt", *flags], input=imported.stdout).decode()
    kinds: dict[str, set[str]] = {"arith.muli": set(), "arith.mulf": set()}
    for generic in text.split("linalg.generic")[1:]:
        body, _, rest = generic.partition("linalg.yield")
        for multiply, names in kinds.items():
            if '"reduction"' in body and multiply in body:
                names.update(re.findall('"(.*?)"', rest.splitlines()[1]))
    if missed := products - (kinds["arith.muli"] - kinds["arith.mulf"]):
        raise WrongResult(f"these do not run on integer products: {sorted(missed)}")
    return len(products)


def cosine(a: Array, b: Array) -> float:
    a, b = a.ravel().astype(np.float64), b.ravel().astype(np.float64)
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


def _check_model(name: str) -> list[str]:
    path, examples = fetch(name), MODELS[name].examples()
    model = onnx.load(path)
    products = _check_integer_products(path, model.graph)
    count, steps, relative = check_layers(model, examples[0])
    cosines, agreements = [], []
    for inputs in examples:
        [got] = run_once(path, inputs)
        [want] = reference(model, inputs, [model.graph.output[0].name])
        if name == "minilm":
            # The embedding of a text is the mean over its tokens.
            got, want = got.mean(axis=1), want.mean(axis=1)
        cosines.append(cosine(got, want))
        agreements.append(got.argmax() == want.argmax())
    is_classifier = MODELS[name].is_trained_classifier
    if is_classifier and not all(agreements) or name == "minilm" and not min(cosines) >= 0.995:
        raise WrongResult(f"{name}: top classes agree: {agreements}; cosines: {cosines}")
    top = f"{sum(agreements)} of {len(examples)}" if is_classifier else "–"
    errors = [f"{steps:.0f}", f"{relative:.0e}" if relative else "0"]
    return [name, str(products), str(count), *errors, f"{min(cosines):.4f}", top]


def checks(options: argparse.Namespace) -> Report:
    header = ["Model", "integer products", "layers", "worst code, steps", "worst float, relative"]
    rows = [_check_model(name) for name in MODELS if selected(name, options)]
    return Report(report.table([*header, "least cosine", "same top class"], rows))


def timings(options: argparse.Namespace) -> Report:
    """One flipped tie grows through a network, so results are compared by their cosine."""
    peers = [peer for peer in options.peers if peer not in ("fbgemm", "onednn")]
    results, cosines = {}, {}
    for name in (n for n, model in MODELS.items() if model.is_timed and selected(n, options)):
        path, inputs = fetch(name), MODELS[name].examples()[0]
        model = onnx.load(path)
        [want] = reference(model, inputs, [model.graph.output[0].name])

        def get_error(got: Array, want: Array = want) -> float:
            return 1 - cosine(got, want)

        row = measure(
            Workload(name, inputs, path), get_error, peers, options.threads, options.rounds
        )
        progress(name, row)
        # In a sensitive network, even ONNX Runtime's fused graph strays from its unfused one.
        fused = onnxruntime_session(path, mode="exact").run(None, inputs)[0]
        if not row[OURS].error < max(0.02, 2 * get_error(fused)):
            raise WrongResult(f"{name} has a cosine of {1 - row[OURS].error} with the reference")
        fastest = min((row[peer] for peer in row if peer != OURS), key=lambda m: m.ms, default=None)
        cosines[name] = " / ".join(f"{1 - m.error:.3f}" for m in (row[OURS], fastest) if m)
        results[name] = row
    seconds = {name: f"{row[OURS].compile_ms / 1000:.1f}" for name, row in results.items()}
    text = report.timings(results, "Model", {"cosine, ours / its": cosines, "compile, s": seconds})
    return Report(text, report.speedups(results))


def cost(command: list[Path | str], runs: int = 3) -> tuple[float, float]:
    """The median seconds of a command, and its peak memory in MiB."""
    times, peak = [], 0.0
    for _ in range(runs):
        start = time.perf_counter()
        # A child of this large process would count our pages as its own.
        timed: list[Path | str] = ["/usr/bin/time", "-f", "%M", *command]
        done = subprocess.run(timed, check=True, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        peak = max(peak, int(done.stderr.split()[-1]) / 1024)
    return statistics.median(times), peak


def resnet18_costs(options: argparse.Namespace) -> Report:
    path, inputs = fetch("resnet18"), MODELS["resnet18"].examples()[0]
    translate = BIN / "quant-translate"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _, idle = cost([translate, "--version"])
        seconds, peak = cost([translate, "--import-onnx", path, "-o", folder / "model.mlir"])
        flags = [*input_flags(inputs, folder, by_name=True), f"--output={folder}/y.npy"]
        run_seconds, run_peak = cost([BIN / "quant-run", path, *flags])
        again, _ = cost([BIN / "quant-run", path, *flags, f"--cache={folder}/cache"], 5)
    peers = [peer for peer in options.peers if peer in (OURS, "iree")]
    row = measure(Workload("resnet18", inputs, path), lambda _: 0, peers, options.threads, 1)
    rows = [
        ["import", f"{seconds:.2f} s", f"{peak - idle:.0f} MiB beyond the tool's own"],
        ["file to first result", f"{run_seconds:.1f} s", f"{run_peak:.0f} MiB"],
        ["the same from a kept compile", f"{again:.2f} s", ""],
        ["workspace and heap of a run", "", f"{row[OURS].memory_bytes / 2**20:.2f} MiB"],
    ]
    if "iree" in row:
        rows.append(
            ["IREE, file to first result", f"{row['iree'].first_result_ms / 1000:.1f} s", ""]
        )
    header = [f"ResNet-18, a file of {path.stat().st_size / 2**20:.1f} MiB", "Time", "Memory"]
    return Report(report.table(header, rows))
