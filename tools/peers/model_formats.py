"""Dequantizes weights in the formats of language models, and compares the bits with their own
implementation's."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import gguf
import numpy as np
import torch
from torchao.prototype.mx_formats.mx_tensor import to_dtype, to_mx
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor, per_tensor_amax_to_scale

from . import ggml_blocks, onnx_ops
from .common import BACKENDS, Mismatch, quant_run
from .ggml_blocks import E4M3, E8M0, Quantized

ROWS, COLUMNS = 19, 768
NF4_TABLE = np.array(
    [-1, -0.6961928, -0.52507305, -0.3949175, -0.28444138, -0.18477343, -0.091050036, 0]
    + [0.0795803, 0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1],
    np.float32,
)
# A weight, and the values that the peer gives it.
Sample = tuple[Quantized, np.ndarray]


def from_gguf(name: str) -> Sample:
    data = ggml_blocks.random_blocks(name, ROWS, COLUMNS, np.random.default_rng(0))
    reals = gguf.dequantize(data, gguf.GGMLQuantizationType[name])
    return ggml_blocks.take_apart(name, data), reals


def reals() -> torch.Tensor:
    random = np.random.default_rng(0)
    sizes = 2.0 ** random.integers(-8, 4, (ROWS, COLUMNS // 16)).repeat(16, 1)
    return torch.tensor(random.standard_normal((ROWS, COLUMNS)) * sizes).float()


def codes_of(tensor: torch.Tensor) -> np.ndarray:
    data = tensor.view(torch.uint8).numpy()
    return data if data.size == ROWS * COLUMNS else ggml_blocks.fields(data, 4, 1)


def from_mx(storage: str, dtype: torch.dtype | str) -> Sample:
    s, codes = to_mx(reals(), dtype, 32)
    scale = s.view(torch.uint8).numpy().reshape(ROWS, -1)
    want = to_dtype(codes, s, dtype, 32, torch.float32).numpy()
    return Quantized(storage, codes_of(codes), 32, scale, scale_type=E8M0), want


def from_nvfp4() -> Sample:
    overall = per_tensor_amax_to_scale(reals().abs().max())
    q = NVFP4Tensor.to_nvfp4(reals(), per_tensor_scale=overall)
    scales = q.scale.view(torch.uint8).numpy().reshape(ROWS, -1)
    scale = Quantized(E4M3, scales, None, overall.numpy())
    return Quantized("f4E2M1FN", codes_of(q.qdata), 16, scale), q.dequantize().numpy()


def from_nf4() -> Sample:
    """ONNX Runtime has the format only in a product, so this multiplies by the identity."""
    random = np.random.default_rng(0)
    codes = random.integers(0, 16, (ROWS, COLUMNS), np.uint8)
    absmax = random.uniform(0.01, 3, (ROWS, COLUMNS // 64)).astype(np.float32)
    operands = [(codes[:, ::2] << 4 | codes[:, 1::2]).ravel(), absmax.ravel()]
    sizes = {"K": COLUMNS, "N": ROWS, "block_size": 64, "quant_type": 1}
    x = np.eye(COLUMNS, dtype=np.float32)
    want = onnx_ops.run_there(onnx_ops.model_of("MatMulBnb4", x, operands, sizes), x).T
    return Quantized("ui4", codes, 64, absmax, table=NF4_TABLE), want


@dataclass
class Row:
    name: str
    peer: str
    sample: Callable[[], Sample]

    def check(self) -> None:
        weight, want = self.sample()
        for backend, is_constant in itertools.product(BACKENDS, (True, False)):
            function = ggml_blocks.Function(is_constant)
            text = function.text(function.dequantized(weight))
            (got,) = quant_run(text, function.inputs, flags=[f"--backend={backend}"])
            if wrong := np.sum(got.view(np.uint32) != want.view(np.uint32)):
                raise Mismatch(f"{wrong} values differ on the back end {backend}")

    def cells(self) -> list[str]:
        weight = self.sample()[0]
        parts = {"scale": weight.scale, "offset": weight.offset}
        inner = {name: q.scheme() for name, q in parts.items() if isinstance(q, Quantized)}
        # A weight that has both gives them one type.
        second = "".join(f"{' and '.join(inner)}: `{scheme}`" for scheme in set(inner.values()))
        return [self.name, f"`{weight.scheme(entries=False)}`", second, self.peer]


def rows() -> Iterator[Row]:
    each = functools.partial
    for name in ggml_blocks.FORMATS:
        suffix = " (GGUF)" if name.endswith("FP4") else ""
        yield Row(name + suffix, "gguf", each(from_gguf, name))
    yield Row("MXFP4", "torchao", each(from_mx, "f4E2M1FN", torch.float4_e2m1fn_x2))
    yield Row("MXFP6 (E2M3)", "torchao", each(from_mx, "f6E2M3FN", "fp6_e2m3"))
    yield Row("MXFP6 (E3M2)", "torchao", each(from_mx, "f6E3M2FN", "fp6_e3m2"))
    yield Row("NVFP4", "torchao", from_nvfp4)
    yield Row("NF4", "ONNX Runtime", from_nf4)
