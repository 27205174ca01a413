"""A product of llama.cpp's, through the ggml that llama-cpp-python builds for the host."""

import ctypes
import functools
import importlib.util
from collections.abc import Iterator
from ctypes import c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from .layer import Array
from .peers import Runner

# The numbers of enum ggml_type.
TYPES = {"F32": 0, "Q4_0": 2, "Q8_0": 8, "Q4_K": 12, "Q6_K": 14}


class _InitParams(ctypes.Structure):
    _fields_ = [("mem_size", c_size_t), ("mem_buffer", c_void_p), ("no_alloc", c_bool)]


_SIGNATURES: dict[str, list[Any]] = {
    "init": [c_void_p, _InitParams],
    "row_size": [c_size_t, c_int, c_int64],
    "quantize_chunk": [c_size_t, c_int, c_void_p, c_void_p, c_int64, c_int64, c_int64, c_void_p],
    "new_tensor_2d": [c_void_p, c_void_p, c_int, c_int64, c_int64],
    "mul_mat": [c_void_p, c_void_p, c_void_p, c_void_p],
    "new_graph": [c_void_p, c_void_p],
    "build_forward_expand": [None, c_void_p, c_void_p],
    "backend_cpu_init": [c_void_p],
    "backend_cpu_reg": [c_void_p],
    "backend_cpu_buffer_type": [c_void_p],
    "backend_cpu_set_n_threads": [None, c_void_p, c_int],
    "backend_get_device": [c_void_p, c_void_p],
    "backend_reg_get_proc_address": [c_void_p, c_void_p, c_char_p],
    "backend_buft_name": [c_char_p, c_void_p],
    "backend_alloc_ctx_tensors_from_buft": [c_void_p, c_void_p, c_void_p],
    "backend_supports_op": [c_bool, c_void_p, c_void_p],
    "backend_tensor_set": [None, c_void_p, c_void_p, c_size_t, c_size_t],
    "backend_tensor_get": [None, c_void_p, c_void_p, c_size_t, c_size_t],
    "backend_graph_compute": [c_int, c_void_p, c_void_p],
}


@functools.cache
def _library() -> ctypes.CDLL:
    package = importlib.util.find_spec("llama_cpp")
    assert package and package.origin
    library = ctypes.CDLL(str(Path(package.origin).parent / "lib/libggml-cpu.so"))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, f"ggml_{name}")
        function.restype, function.argtypes = result, arguments
    return library


def _call(name: str, *arguments: object) -> Any:
    return getattr(_library(), f"ggml_{name}")(*arguments)


def quantize(weight: Array, kind: str) -> Array:
    """Returns the bytes of each row of `weight`, as a GGUF file has them."""
    rows, columns = weight.shape
    blocks = np.empty((rows, _call("row_size", TYPES[kind], columns)), np.uint8)
    _call(
        "quantize_chunk",
        TYPES[kind],
        weight.ctypes.data,
        blocks.ctypes.data,
        0,
        rows,
        columns,
        None,
    )
    return blocks


def _buffer_types(backend: int) -> Iterator[int]:
    """The plain layout of weights, and then those that repack them for this processor."""
    yield _call("backend_cpu_buffer_type")
    address = _call(
        "backend_reg_get_proc_address",
        _call("backend_cpu_reg"),
        b"ggml_backend_dev_get_extra_bufts",
    )
    get_extra = ctypes.CFUNCTYPE(ctypes.POINTER(c_void_p), c_void_p)(address)
    yield from iter(iter(get_extra(_call("backend_get_device", backend))).__next__, None)


def _load(backend: int, layout: int, blocks: Array, kind: str, x: Array) -> Runner | None:
    weights, others = (_call("init", _InitParams(1 << 20, None, True)) for _ in range(2))
    rows, depth = x.shape
    weight = _call("new_tensor_2d", weights, TYPES[kind], depth, len(blocks))
    source = _call("new_tensor_2d", others, TYPES["F32"], depth, rows)
    product = _call("mul_mat", others, weight, source)
    _call("backend_alloc_ctx_tensors_from_buft", weights, layout)
    _call("backend_alloc_ctx_tensors_from_buft", others, _call("backend_cpu_buffer_type"))
    if not _call("backend_supports_op", backend, product):
        return None
    for tensor, array in [(weight, blocks), (source, x)]:
        _call("backend_tensor_set", tensor, array.ctypes.data, 0, array.nbytes)
    graph = _call("new_graph", others)
    _call("build_forward_expand", graph, product)

    def read() -> Array:
        y = np.empty((rows, len(blocks)), np.float32)
        _call("backend_tensor_get", product, y.ctypes.data, 0, y.nbytes)
        return y

    return Runner(functools.partial(_library().ggml_backend_graph_compute, backend, graph), read)


def products(blocks: Array, kind: str, x: Array, threads: int) -> dict[str, Runner]:
    """Loads `x` times the transposed weight, in each layout that ggml has for it here."""
    backend = _call("backend_cpu_init")
    _call("backend_cpu_set_n_threads", backend, threads)
    return {
        _call("backend_buft_name", layout).decode(): runner
        for layout in _buffer_types(backend)
        if (runner := _load(backend, layout, blocks, kind, x))
    }
