"""A model whose products are our kernels, compiled by upstream's own tools."""

import ctypes
import re
import statistics
import subprocess
from pathlib import Path

import numpy as np

from . import BIN
from .layer import Array
from .peers import Runner

OUR_PASSES = (
    "quant-ops-fuse-qdq, quant-ops-share-qparams, quant-ops-channels-last, "
    "quant-ops-products-to-kernels, convert-quant-ops-to-linalg"
)
UPSTREAM_PASSES = [
    "--convert-elementwise-to-linalg",
    "--linalg-fuse-elementwise-ops",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map",
    "--buffer-results-to-out-params=modify-public-functions",
    "--buffer-deallocation-pipeline",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-func-to-llvm=use-bare-ptr-memref-call-conv",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def _find_llvm() -> Path:
    """The LLVM that the project was built with."""
    cache = (BIN.parent / "CMakeCache.txt").read_text()
    [prefix] = re.findall(r"^LLVM_DIR:\w+=(.*)/lib/cmake/llvm$", cache, re.M)
    return Path(prefix)


def _call(tool: str, *flags: Path | str, text: str = "") -> str:
    return subprocess.check_output([_find_llvm() / "bin" / tool, *flags], input=text, text=True)


def _time_kernels(text: str) -> str:
    """Each loop nest of ours is an `scf.execute_region`, and nothing else is."""
    text = re.sub(
        r"^    scf.execute_region .*?^    }$",
        r"llvm.call @stopwatch_start() : () -> ()\n\g<0>\nllvm.call @stopwatch_stop() : () -> ()",
        text,
        flags=re.M | re.S,
    )
    declarations = "llvm.func @stopwatch_start()\nllvm.func @stopwatch_stop()\n"
    return text.replace("  func.func @main", declarations + "func.func @model")


class Kernels(Runner):
    """Counts only the time in our kernels, since upstream gives the other ops scalar loops."""

    def __init__(self, mlir: Path, image: Array, shape: tuple[int, ...]) -> None:
        plugin = f"--load-dialect-plugin={BIN.parent}/lib/QuantOpsPlugin.so"
        text = _call("mlir-opt", mlir, plugin, f"--pass-pipeline=builtin.module({OUR_PASSES})")
        text = _call("mlir-opt", *UPSTREAM_PASSES, text=_time_kernels(text))
        text = _call("mlir-translate", "--mlir-to-llvmir", text=text)
        path, stopwatch = mlir.with_suffix(".so"), Path(__file__).with_name("stopwatch.c")
        flags = ["-O2", "-march=native", "-shared", "-fPIC", "-w"]
        # Upstream's strided copies call its library.
        ctypes.CDLL(str(_find_llvm() / "lib/libmlir_c_runner_utils.so"), ctypes.RTLD_GLOBAL)
        _call("clang", *flags, stopwatch, "-x", "ir", "-", "-o", path, text=text)
        library, result = ctypes.CDLL(str(path)), np.empty(shape, np.float32)
        self.stopwatch = ctypes.c_double.in_dll(library, "stopwatch_ms")
        super().__init__(lambda: library.model(image.ctypes, result.ctypes), lambda: result)

    def time(self, runs: int) -> float:
        times = []
        for _ in range(runs):
            self.stopwatch.value = 0
            self.run()
            times.append(self.stopwatch.value)
        return statistics.median(times)
