"""The runtimes that are timed. Each is imported only when it is used."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from . import BIN
from .layer import Array, Layer
from .programs import to_mlir, to_onnx

OURS = "quant-ops"


class Unsupported(Exception):
    """The peer cannot run this workload."""


@dataclass
class Workload:
    """A layer, or else a whole model in an ONNX file."""

    name: str
    inputs: dict[str, Array]
    source: Layer | Path

    def onnx_file(self, folder: Path, exact: bool = False) -> Path:
        if isinstance(self.source, Path):
            return self.source
        onnx.save(to_onnx(self.source, exact), folder / "layer.onnx")
        return folder / "layer.onnx"


class Runner:
    """A workload that one peer has loaded."""

    # What the peer runs instead, if it refuses the layer that it was given.
    substitute: Layer | None = None

    def __init__(self, run: Callable[[], object], read: Callable[[], Array]) -> None:
        self.run, self.read = run, read

    def time(self, runs: int) -> float:
        """The median of some runs, in milliseconds."""
        times = []
        for _ in range(runs):
            start = time.perf_counter()
            self.run()
            times.append(time.perf_counter() - start)
        return statistics.median(times) * 1000

    def finish(self) -> Array:
        """The first result of the last run."""
        return self.read()


def input_flags(inputs: dict[str, Array], folder: Path, by_name: bool) -> list[str]:
    flags = []
    for number, (name, array) in enumerate(inputs.items()):
        np.save(folder / f"in{number}.npy", array)
        flags.append(f"--input={name + '=' if by_name else ''}{folder}/in{number}.npy")
    return flags


class QuantRun(Runner):
    """A quant-run process that stays alive between the other peers' turns."""

    def __init__(self, workload: Workload, threads: int, folder: Path, *more: str) -> None:
        program = workload.source
        if isinstance(program, Layer):
            (folder / "layer.mlir").write_text(to_mlir(program))
            program = folder / "layer.mlir"
        self.output = folder / "out.npy"
        self.summary: dict[str, float] = {}
        flags = input_flags(workload.inputs, folder, by_name=program.suffix == ".onnx")
        flags += [f"--output={self.output}", f"--threads={threads}", "--benchmark-on-request"]
        self.process = subprocess.Popen(
            [BIN / "quant-run", program, *flags, *more],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )

    def time(self, runs: int) -> float:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(b"%d\n" % runs)
        line = self.process.stdout.readline()
        if not line:
            raise RuntimeError(f"quant-run ended with status {self.process.wait()}")
        self.summary = json.loads(line)
        return self.summary["median_ms"]

    def finish(self) -> Array:
        self.process.communicate()
        return np.asarray(np.load(self.output))


def onnxruntime_session(model: Path | bytes, threads: int = 1, mode: str = "default") -> Any:
    """`mode` is default, exact, or unfused, which runs each node as it is written."""
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Idle threads must not spin through another peer's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if mode == "exact":
        options.add_session_config_entry("session.x64quantprecision", "1")
    if mode == "unfused":
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _onnxruntime(mode: str) -> Callable[[Workload, int, Path], Runner]:
    def load(workload: Workload, threads: int, folder: Path) -> Runner:
        session = onnxruntime_session(workload.onnx_file(folder, mode == "exact"), threads, mode)
        name = session.get_outputs()[0].name
        result = np.empty_like(session.run([name], workload.inputs)[0])
        binding = session.io_binding()
        for argument, array in workload.inputs.items():
            binding.bind_cpu_input(argument, array)
        binding.bind_output(name, "cpu", 0, result.dtype.type, result.shape, result.ctypes.data)
        return Runner(lambda: session.run_with_iobinding(binding), lambda: result)

    return load


def _pytorch(engine: str) -> Callable[[Workload, int, Path], Runner]:
    def load(workload: Workload, threads: int, folder: Path) -> Runner:
        import torch

        layer = workload.source
        if not isinstance(layer, Layer) or not layer.has_accumulator:
            raise Unsupported("its quantized engines take int8 layers only")
        if engine == "onednn" and layer.kind == "matmul":
            raise Unsupported("it takes a reference path, thousands of times slower than fbgemm")
        substitute = None
        if layer.kind == "conv_transpose":
            # The engines take one scale only for these.
            substitute = layer = replace(
                layer, w_scale=np.full_like(layer.w_scale, layer.w_scale[0])
            )
        torch.set_num_threads(threads)
        torch.backends.quantized.engine = engine
        x = torch.from_numpy(layer.x)
        x = x if layer.kind == "matmul" else x.permute(0, 3, 1, 2)
        x = torch._make_per_tensor_quantized_tensor(x, layer.x_scale, layer.x_zero)
        scale = torch.from_numpy(layer.w_scale).double()
        w = torch.from_numpy(layer.w)
        if substitute:
            w = torch._make_per_tensor_quantized_tensor(w, float(scale[0]), 0)
        else:
            w = torch._make_per_channel_quantized_tensor(w, scale, scale.long() * 0, 0)
        bias = (torch.from_numpy(layer.bias) * scale * layer.x_scale).float()
        ops, stride, padding = torch.ops.quantized, [layer.stride] * 2, [layer.padding] * 2
        if layer.kind == "matmul":
            op, packed = ops.linear, ops.linear_prepack(w, bias)
        elif layer.kind == "conv":
            op = ops.conv2d.new
            packed = ops.conv2d_prepack(w, bias, stride, padding, [1, 1], layer.groups)
        else:
            op = ops.conv_transpose2d
            packed = ops.conv_transpose2d_prepack(w, bias, stride, padding, [0, 0], [1, 1], 1)

        def run() -> Any:
            return op(x, packed, layer.y_scale, layer.y_zero)

        runner = Runner(run, lambda: run().int_repr().movedim(1, -1).contiguous().numpy())
        runner.substitute = substitute
        return runner

    return load


def with_static_shapes(workload: Workload, folder: Path) -> Path:
    model = onnx.load(workload.onnx_file(folder))
    for value in model.graph.input:
        for dim, size in zip(
            value.type.tensor_type.shape.dim, workload.inputs[value.name].shape, strict=True
        ):
            dim.dim_value = size
    onnx.save(model, folder / "static.onnx")
    return folder / "static.onnx"


def _run_iree_tool(name: str, *arguments: Path | str) -> None:
    command = [Path(sys.executable).with_name(name), *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "rror" in line]
        raise Unsupported((errors or [done.stderr])[0].split("error: ")[-1][:200])


def compile_for_iree(mlir: Path, needs_data_tiling: bool = False) -> Path:
    flags = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
    flags += ["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3"]
    flags.append("--iree-llvmcpu-stack-allocation-limit=1048576")
    # Without this, its convolutions are over ten times slower.
    flags.append("--iree-global-opt-use-im2col-for-convs")
    binary = mlir.with_suffix(".vmfb")
    tiling = ["--iree-opt-data-tiling"]
    # With data tiling, IREE can fail on an epilogue that it has fused with a second user.
    attempts = [tiling, [*tiling, "--iree-dispatch-creation-enable-aggressive-fusion=false"]]
    if not needs_data_tiling:
        attempts.append([])
    for more in attempts[:-1]:
        with contextlib.suppress(Unsupported):
            _run_iree_tool("iree-compile", mlir, *flags, *more, "-o", binary)
            return binary
    _run_iree_tool("iree-compile", mlir, *flags, *attempts[-1], "-o", binary)
    return binary


def load_in_iree(binary: Path, arrays: list[Array], threads: int) -> Runner:
    import iree.runtime as rt

    rt.flags.parse_flags(f"--task_topology_group_count={threads}")
    module = rt.load_vm_flatbuffer_file(
        str(binary), driver="local-sync" if threads == 1 else "local-task"
    )
    function = module[next(n for n in module.vm_module.function_names if "$" not in n)]
    # The importers make unsigned integers signless.
    arrays = [array.view(np.int8) if array.dtype == np.uint8 else array for array in arrays]
    arguments = [rt.asdevicearray(module._context.config.device, array) for array in arrays]

    def read() -> Array:
        results = function(*arguments)
        return np.array((results[0] if isinstance(results, tuple) else results).to_host())

    return Runner(lambda: function(*arguments), read)


def _iree(workload: Workload, threads: int, folder: Path) -> Runner:
    path, mlir = with_static_shapes(workload, folder), folder / "iree.mlir"
    model = onnx.load(path)
    # Its importer lacks some ops of older opsets.
    is_old = any(not o.domain and o.version < 13 for o in model.opset_import)
    _run_iree_tool("iree-import-onnx", path, *["--opset-version=17"] * is_old, "-o", mlir)
    arrays = [workload.inputs[value.name] for value in model.graph.input]
    return load_in_iree(compile_for_iree(mlir), arrays, threads)


def _openvino(workload: Workload, threads: int, folder: Path) -> Runner:
    if isinstance(workload.source, Layer) and workload.source.kind != "matmul":
        raise Unsupported("it runs a convolution that stands alone in floats")
    # Without this module, importing openvino reports no usage statistics.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    options = {"INFERENCE_NUM_THREADS": threads, "PERFORMANCE_HINT": "LATENCY"}
    model = openvino.Core().compile_model(with_static_shapes(workload, folder), "CPU", options)
    request = model.create_infer_request()
    return Runner(
        lambda: request.infer(workload.inputs, share_inputs=True, share_outputs=True),
        lambda: np.array(request.get_output_tensor(0).data),
    )


def _xnnpack(workload: Workload, threads: int, folder: Path) -> Runner:
    from ai_edge_litert.interpreter import Interpreter

    from .tflite import Converter

    x = next(iter(workload.inputs.values()))
    is_layer = isinstance(workload.source, Layer)
    if not (workload.source.has_accumulator if isinstance(workload.source, Layer) else x.ndim == 4):
        raise Unsupported("only int8 layers and convolutional networks are converted to TFLite")
    content = Converter(onnx.load(with_static_shapes(workload, folder))).run()
    interpreter = Interpreter(model_content=content, num_threads=threads)
    interpreter.allocate_tensors()
    if all(op["op_name"] != "DELEGATE" for op in interpreter._get_ops_details()):
        raise Unsupported("LiteRT does not give it to XNNPACK")
    [source], [result] = interpreter.get_input_details(), interpreter.get_output_details()
    x = (x ^ 128).view(np.int8) if is_layer else np.moveaxis(x, 1, -1)
    interpreter.set_tensor(source["index"], x)

    def read() -> Array:
        y = interpreter.get_tensor(result["index"])
        return np.asarray(y.view(np.uint8) ^ 128 if is_layer else np.moveaxis(y, -1, 1))

    return Runner(interpreter.invoke, read)


PEERS: dict[str, Callable[[Workload, int, Path], Runner]] = {
    OURS: QuantRun,
    "ort": _onnxruntime("default"),
    "ort-exact": _onnxruntime("exact"),
    "fbgemm": _pytorch("fbgemm"),
    "onednn": _pytorch("onednn"),
    "iree": _iree,
    "openvino": _openvino,
    "xnnpack": _xnnpack,
}


def run_once(program: Path, inputs: dict[str, Array], results: int = 1, *flags: str) -> list[Array]:
    """Runs quant-run, and returns its first results."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        outputs = [folder / f"out{number}.npy" for number in range(results)]
        arguments = input_flags(inputs, folder, by_name=program.suffix == ".onnx")
        arguments += [f"--output={output}" for output in outputs]
        command: list[Path | str] = [BIN / "quant-run", program, *arguments, *flags]
        subprocess.run(command, check=True, capture_output=True, text=True)
        return [np.load(output) for output in outputs]


def limit_threads(threads: int) -> None:
    """Gives every peer the same processors, and makes OpenMP's idle threads sleep soon."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-threads:])
    os.environ.update(KMP_BLOCKTIME="2", OMP_NUM_THREADS=str(threads))
