"""Runs ONNX Runtime's ops on weights in blocks, there and here."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

import ml_dtypes
import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

from .common import BACKENDS, Mismatch, quant_run, require_close

RANDOM = np.random.default_rng(0)


def model_of(
    op: str, x: np.ndarray, constants: Sequence[np.ndarray], attributes: Mapping[str, int]
) -> bytes:
    """One node. `x` is its first input, or the indices of a gather."""
    tensors = [numpy_helper.from_array(array, f"c{i}") for i, array in enumerate(constants)]
    names = [tensor.name for tensor in tensors]
    names.insert(int(op.startswith("Gather")), "x")
    node = helper.make_node(op, names, ["y"], domain="com.microsoft", **attributes)
    given = helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
    graph = helper.make_graph(
        [node], op, [given], [helper.make_empty_tensor_value_info("y")], tensors
    )
    opsets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=11).SerializeToString()


def run_there(model: bytes, x: np.ndarray) -> np.ndarray:
    return onnxruntime.InferenceSession(model).run(None, {"x": x})[0]


def compare(model: bytes, x: np.ndarray, tolerance: float) -> float:
    want = run_there(model, x)
    results = [quant_run(model, [x], flags=[f"--backend={b}"])[0] for b in BACKENDS]
    if any(got.dtype != want.dtype for got in results):
        raise Mismatch(f"the result is not {want.dtype}")
    return max(require_close(got, want, tolerance) for got in results)


def normal(*shape: int) -> np.ndarray:
    return RANDOM.standard_normal(shape, np.float32)


def any_bytes(*shape: int) -> np.ndarray:
    return RANDOM.integers(0, 256, shape, np.uint8)


def matmul_nbits() -> str:
    """With int8 activations in place of floats, the results would differ by about 1e-2."""
    errors = []
    for bits, block, level in itertools.product((4, 8), (32, 128), (0, 4)):
        x, blocks = normal(2, 3, 384), 384 // block
        weight = [any_bytes(24, blocks, block * bits // 8), normal(24, blocks)]
        sizes = {"K": 384, "N": 24, "bits": bits, "block_size": block, "accuracy_level": level}
        for zeros in [], [any_bytes(24, -(-blocks * bits // 8))], [normal(24, blocks) + 8]:
            # ONNX Runtime has float zero points only for fewer bits.
            if bits < 8 or not zeros or zeros[0].dtype == np.uint8:
                errors.append(compare(model_of("MatMulNBits", x, weight + zeros, sizes), x, 1e-5))
    return f"{len(errors)} models, error {max(errors):.1e}"


def matmul_bnb4() -> str:
    """A product with the identity is exact."""
    shapes = [(24, 128, 64), (5, 48, 32), (9, 8, 32), (3, 7, 16)]
    for kind, (rows, depth, block) in itertools.product((0, 1), shapes):
        weight = [any_bytes((rows * depth + 1) // 2), normal(-(-rows * depth // block))]
        sizes = {"K": depth, "N": rows, "block_size": block, "quant_type": kind}
        x = np.eye(depth, dtype=np.float32)
        compare(model_of("MatMulBnb4", x, weight, sizes), x, 0)
    return f"{2 * len(shapes)} models, the same values"


def tables() -> Iterator[tuple[list[np.ndarray], dict[str, int]]]:
    for bits in 2, 4, 8:
        parts = [any_bytes(5, 2, 5 * bits), normal(5, 2, 3), any_bytes(5, 2, -(-3 * bits // 8))]
        for count in 2, 3:
            yield parts[:count], {"bits": bits, "quantize_axis": 2, "block_size": 16}
    for axis, block_axis in itertools.product(range(3), repeat=2):
        shape, grid = (3, 35, 19), [3, 35, 19]
        grid[block_axis] = -(-grid[block_axis] // 16)
        options = {"gather_axis": axis, "quantize_axis": block_axis, "block_size": 16}
        codes, zeros = (any_bytes(*sizes) % 16 for sizes in (shape, grid))
        yield [codes.astype(ml_dtypes.uint4), normal(*grid).astype(np.float16)], options
        signed = [(v.astype(np.int8) - 8).astype(ml_dtypes.int4) for v in (codes, zeros)]
        yield [signed[0], normal(*grid), signed[1]], options
    for name in "8_e4m3fn", "8_e4m3fnuz", "8_e5m2", "8_e5m2fnuz", "4_e2m1fn":
        data = normal(5, 40).astype(getattr(ml_dtypes, f"float{name}"))
        yield [data, normal(1, 3)], {"block_size": 16}
        yield [data, normal(1, 40)], {"block_size": 0, "quantize_axis": 0}


def gather_block_quantized() -> str:
    indices = np.array([[2, -1, 0, 18], [1000, -3, -1000, 4]])
    models = [model_of("GatherBlockQuantized", indices, *table) for table in tables()]
    for model in models:
        compare(model, indices, 0)
    return f"{len(models)} models, the same values"


def checks() -> Iterator[tuple[str, Callable[[], object]]]:
    yield "ONNX Runtime's MatMulNBits", matmul_nbits
    yield "ONNX Runtime's MatMulBnb4", matmul_bnb4
    yield "ONNX Runtime's GatherBlockQuantized", gather_block_quantized
