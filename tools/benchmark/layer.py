"""One quantized layer with its data, and what it must compute."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
BLOCK = 32


@dataclass
class Layer:
    """A product of channels-last codes with symmetric weights, requantized to u8.

    `w` has PyTorch's layout; that of a matmul is columns by depth. A `w_scale` of rank 2 means
    int4 in blocks. With a float `x` the layer is weight-only, and its result is float too.
    """

    name: str
    kind: Literal["conv", "conv_transpose", "matmul"]
    x: Array
    x_scale: float
    x_zero: int
    w: Array
    w_scale: Array
    bias: Array
    y_scale: float = 1.0
    y_zero: int = 128
    stride: int = 1
    padding: int = 0
    groups: int = 1

    @property
    def is_int4(self) -> bool:
        return bool(self.w_scale.ndim == 2)

    @property
    def is_weight_only(self) -> bool:
        return bool(self.x.dtype == np.float32)

    @property
    def has_accumulator(self) -> bool:
        """Only such a layer uses `bias`."""
        return not (self.is_int4 or self.is_weight_only)

    @property
    def macs(self) -> int:
        image = self.x if self.kind == "conv_transpose" else self.real
        return int(image.size // image.shape[-1] * self.w.size)

    def _product(self, w: Array) -> Array:
        """Contracts the centred input with `w`, in the type of `w`."""
        x = self.x.astype(w.dtype) - self.x_zero
        if self.kind == "matmul":
            return np.asarray(x @ w.T)
        if self.kind == "conv":
            return _convolve(x, w, self.stride, self.padding, self.groups)
        return _convolve_transposed(x, w, self.stride, self.padding)

    @cached_property
    def accumulators(self) -> Array:
        return np.asarray(self._product(self.w.astype(np.int64)) + self.bias)

    @cached_property
    def real(self) -> Array:
        """The result in float64, before it is quantized."""
        scale = self.w_scale.astype(np.float64)
        if self.is_int4:
            return self._product(self.w * scale.repeat(BLOCK, axis=1)) * self.x_scale
        sums = self._product(self.w.astype(np.float64))
        return np.asarray((sums + self.bias * self.has_accumulator) * scale * self.x_scale)

    def error(self, result: Array) -> float:
        """The largest error, in steps; for a float result, in 1e-5 of the largest value."""
        result = result.reshape(self.real.shape)
        if self.is_weight_only:
            return float(np.abs(result - self.real).max() / np.abs(self.real).max() / 1e-5)
        codes = np.clip(np.rint(self.real / self.y_scale) + self.y_zero, 0, 255)
        return float(np.abs(result.view(np.uint8) - codes).max())


def _convolve(x: Array, w: Array, stride: int, padding: int, groups: int) -> Array:
    x = np.pad(x, [(0, 0), (padding, padding), (padding, padding), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(1, 2))
    windows = windows[:, ::stride, ::stride]
    parts = zip(np.split(windows, groups, axis=3), np.split(w, groups), strict=True)
    return np.concatenate([np.tensordot(a, b, ([3, 4, 5], [1, 2, 3])) for a, b in parts], axis=3)


def _convolve_transposed(x: Array, w: Array, stride: int, padding: int) -> Array:
    batch, size, _, _ = x.shape
    span = (size - 1) * stride + 1
    full = span + w.shape[2] - 1
    y = np.zeros((batch, full, full, w.shape[1]), w.dtype)
    for i, j in np.ndindex(*w.shape[2:]):
        y[:, i : i + span : stride, j : j + span : stride] += x @ w[:, :, i, j]
    return y[:, padding : full - padding, padding : full - padding]
