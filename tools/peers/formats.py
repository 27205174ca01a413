"""Compares each of our formats, bit for bit, with the scheme of a peer that it equals."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import torch
import torch.ao.quantization.fx._decomposed  # noqa: F401
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from torchao.prototype.mx_formats.mx_tensor import to_mx

from .common import Mismatch, quant_run
from .ggml_blocks import fields, pack, width

ROWS, COLUMNS = 7, 96
RANDOM = np.random.default_rng(0)
# Half of the values are multiples of 2^-5, which makes ties of them where a scale is 2^-4.
X = (RANDOM.standard_normal((ROWS, COLUMNS)) * 2.0 ** RANDOM.integers(-3, 3, (ROWS, 1))).astype(
    "f4"
)
X[:, ::2] = np.round(X[:, ::2] * 32) / 32
# ONNX adds the zero point in fp4 too, which loses the sign of -0.
X += 0
ONNX_TYPES = {
    "i8": np.int8,
    "ui8": np.uint8,
    "i16": np.int16,
    "ui16": np.uint16,
    "i4": ml_dtypes.int4,
    "ui4": ml_dtypes.uint4,
    "i2": ml_dtypes.int2,
    "ui2": ml_dtypes.uint2,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f8E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
    "f8E5M2FNUZ": ml_dtypes.float8_e5m2fnuz,
    "f6E2M3FN": ml_dtypes.float6_e2m3fn,
    "f6E3M2FN": ml_dtypes.float6_e3m2fn,
    "f4E2M1FN": ml_dtypes.float4_e2m1fn,
}


def ours(scheme: str, *parameters: np.ndarray, attributes: str = "") -> tuple[bytes, np.ndarray]:
    """The packed codes of X, and their real values. Without parameters, we choose them."""
    storage = scheme.split(",")[0].removeprefix("u")
    shape, bits = f"{ROWS}x{COLUMNS}x", width(storage)
    types = [f"tensor<{shape}f32>"]
    for array in parameters:
        element = f"{array.dtype.kind}32"
        types.append(
            f"tensor<{'x'.join(map(str, array.shape))}x{element}>" if array.ndim else element
        )
    names = [f"%arg{i}" for i in range(len(types))]
    quantized, codes = f"!quant_ops.tensor<{shape}{scheme}>", f"tensor<{shape}{storage}>"
    raw = f"tensor<{X.size * bits // 8}xi8>" if bits < 8 else f"tensor<{shape}i{bits}>"
    to_raw = (
        f"quant_ops.pack %c : ({codes}) -> {raw}"
        if bits < 8
        else f"arith.bitcast %c : {codes} to {raw}"
    )
    op = "quantize" if parameters else "quantize_dynamic"
    text = f"""
      func.func @main({", ".join(map("{}: {}".format, names, types))}) -> ({raw}, {types[0]}) {{
        %q = quant_ops.{op} {", ".join(names)} {attributes} : ({", ".join(types)}) -> {quantized}
        %c = quant_ops.int_repr %q : ({quantized}) -> {codes}
        %raw = {to_raw}
        %y = quant_ops.dequantize %q : ({quantized}) -> {types[0]}
        return %raw, %y : {raw}, {types[0]}
      }}"""
    packed, reals = quant_run(text, [X, *parameters], results=2)
    return packed.tobytes(), reals


def require_same(
    got: tuple[bytes, np.ndarray], codes: bytes, reals: np.ndarray | None = None
) -> None:
    if got[0] != codes:
        raise Mismatch(
            f"{sum(a != b for a, b in zip(got[0], codes, strict=False))} bytes of codes differ"
        )
    if reals is not None and not np.array_equal(got[1], reals):
        raise Mismatch(f"{np.sum(got[1] != reals)} dequantized values differ")


def scales(shape: tuple[int, ...]) -> np.ndarray:
    return np.where(RANDOM.random(shape) < 0.5, 2.0**-4, RANDOM.uniform(0.01, 0.2, shape)).astype(
        "f4"
    )


def onnx_linear(storage: str) -> None:
    """Per tensor, per axis, and in blocks with a short last one."""
    grains: list[tuple[str, tuple[int, ...], dict[str, int]]] = [
        ("", (), {}),
        (", per_channel<0>", (ROWS,), {"axis": 0}),
        (", per_block<1, 40>", (ROWS, 3), {"axis": 1, "block_size": 40}),
    ]
    for grain, shape, attributes in grains:
        s, z = scales(shape), np.asarray(RANDOM.integers(0, 2, shape), np.int32)
        if storage.startswith("f"):
            s, z = np.asarray(s / 8), np.zeros_like(z)
            got = ours(f"{storage}{grain}, symmetric", s)
        else:
            got = ours(storage + grain, s, z)
        inputs = {"s": s, "z": z.astype(ONNX_TYPES[storage])}

        def run(
            op: str, x: np.ndarray, inputs: dict = inputs, attributes: dict = attributes
        ) -> np.ndarray:
            node = helper.make_node(op, ["x", "s", "z"], ["y"], **attributes)
            return ReferenceEvaluator(node).run(None, {"x": x, **inputs})[0]

        codes = run("QuantizeLinear", X)
        require_same(got, numpy_helper.from_array(codes).raw_data, run("DequantizeLinear", codes))


def onnx_dynamic() -> None:
    node = helper.make_node("DynamicQuantizeLinear", ["x"], ["y", "s", "z"])
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, X.shape)
    graph = helper.make_graph(
        [node], "dynamic", [x], list(map(helper.make_empty_tensor_value_info, "ysz"))
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    codes, s, z = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": X})
    require_same(ours("ui8"), codes.tobytes(), (codes.astype("f4") - z) * s)


def torch_affine(storage: str) -> None:
    ops, dtype = torch.ops.quantized_decomposed, getattr(torch, np.dtype(ONNX_TYPES[storage]).name)
    limits = torch.iinfo(dtype).min, torch.iinfo(dtype).max, dtype
    s, z = scales((ROWS,)), RANDOM.integers(0, 9, ROWS).astype(np.int32)
    arguments = torch.tensor(s), torch.tensor(z).long(), 0, *limits
    codes = ops.quantize_per_channel(torch.tensor(X), *arguments)
    got = ours(f"{storage}, per_channel<0>", s, z, attributes="{reciprocal}")
    require_same(
        got, codes.numpy().tobytes(), ops.dequantize_per_channel(codes, *arguments).numpy()
    )
    for one, zero in zip(s, z, strict=True):
        codes = ops.quantize_per_tensor(torch.tensor(X), float(one), int(zero), *limits)
        got = ours(storage, np.asarray(one), np.asarray(zero), attributes="{reciprocal}")
        require_same(got, codes.numpy().tobytes())


def torch_float_zero_points(storage: str, dtype: torch.dtype) -> None:
    s, z = scales((ROWS,)) * 4, RANDOM.uniform(0, 3, ROWS).astype("f4")
    s[1] = 0
    q = torch.quantize_per_channel(torch.tensor(X), torch.tensor(s), torch.tensor(z), 0, dtype)
    got = ours(f"{storage}, per_channel<0>, zero_point = f32", s, z)
    require_same(got, q.int_repr().numpy().tobytes(), q.dequantize().numpy())


def microscaling(storage: str, dtype: torch.dtype | str) -> None:
    s, codes = to_mx(torch.tensor(X), dtype, 32)
    raw = codes.view(torch.uint8).numpy()
    unpacked = fields(raw, 4, 1) if width(storage) == 4 else raw
    reals = unpacked.view(ONNX_TYPES[storage]).astype("f4") * s.float().numpy().repeat(32, 1)
    got = ours(f"{storage}, per_block<1, 32>, symmetric, scale = f8E8M0FNU")
    require_same(got, pack(unpacked, width(storage)).tobytes(), reals)


def ieee_e4m3() -> None:
    s = np.asarray(2.0**-6, "f4")
    codes = np.clip(X / s, -240, 240).astype(ml_dtypes.float8_e4m3)
    require_same(ours("f8E4M3, symmetric", s), codes.tobytes(), codes.astype("f4") * s)


@dataclass
class Equivalence:
    ours: str
    peer: str
    checks: list[Callable[[], None]]


def equivalences() -> Iterator[Equivalence]:
    each = functools.partial
    grains = "per tensor, `per_channel` or `per_block` on one axis"
    for storages, types in [
        ("i8 ui8 i16 ui16", "INT8, UINT8, INT16, UINT16"),
        ("i4 ui4 i2 ui2", "INT4, UINT4, INT2, UINT2, packed"),
        ("f8E4M3FN f8E5M2 f4E2M1FN", "FLOAT8E4M3FN, FLOAT8E5M2, FLOAT4E2M1, saturating"),
        ("f8E4M3FNUZ f8E5M2FNUZ", "FLOAT8E4M3FNUZ, FLOAT8E5M2FNUZ, saturating"),
    ]:
        checks: list[Callable[[], None]] = [each(onnx_linear, s) for s in storages.split()]
        yield Equivalence(f"`{storages}`, {grains}", f"ONNX `QuantizeLinear` to {types}", checks)
    yield Equivalence("`quantize_dynamic` to `ui8`", "ONNX `DynamicQuantizeLinear`", [onnx_dynamic])
    yield Equivalence(
        "`i8 ui8`, per tensor or `per_channel`, with `reciprocal`",
        "PyTorch `quantized_decomposed.quantize_per_tensor` and `_per_channel` (PT2E)",
        [each(torch_affine, "i8"), each(torch_affine, "ui8")],
    )
    for storage, name in [("ui8", "quint8"), ("ui4", "quint4x2"), ("ui2", "quint2x4")]:
        yield Equivalence(
            f"`{storage}, per_channel, zero_point = f32`",
            f"PyTorch `{name}` with `per_channel_affine_float_qparams`",
            [each(torch_float_zero_points, storage, getattr(torch, name))],
        )
    for storage, name, dtype in [
        ("f8E4M3FN", "MXFP8 (E4M3)", torch.float8_e4m3fn),
        ("f8E5M2", "MXFP8 (E5M2)", torch.float8_e5m2),
        ("f6E2M3FN", "MXFP6 (E2M3)", "fp6_e2m3"),
        ("f6E3M2FN", "MXFP6 (E3M2)", "fp6_e3m2"),
        ("f4E2M1FN", "MXFP4", torch.float4_e2m1fn_x2),
    ]:
        yield Equivalence(
            f"`quantize_dynamic` to `{storage}, per_block<1, 32>, symmetric, scale = f8E8M0FNU`",
            f"{name}, as torchao's `to_mx` rounds scales by default",
            [each(microscaling, storage, dtype)],
        )
    yield Equivalence("`f8E4M3`", "`ml_dtypes.float8_e4m3` after clamping, as in JAX", [ieee_e4m3])
