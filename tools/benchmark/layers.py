"""The table of layers, with seeded data over the whole range of the codes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .layer import BLOCK, Layer


def _random(name: str, kind: Any, x: tuple[int, ...], w: tuple[int, ...], **geometry: int) -> Layer:
    rng = np.random.default_rng(0)
    channels = w[1] if kind == "conv_transpose" else w[0]
    return Layer(
        name,
        kind,
        x=rng.integers(0, 256, x, np.uint8),
        x_scale=1 / 64,
        x_zero=121,
        w=rng.integers(-127, 128, w, np.int8),
        w_scale=rng.uniform(0.005, 0.01, channels).astype(np.float32),
        bias=rng.integers(-5000, 5000, channels, np.int32),
        stride=geometry.get("stride", 1),
        padding=geometry.get("padding", 0),
        groups=geometry.get("groups", 1),
    )


def _calibrated(layer: Layer) -> Layer:
    layer.y_scale = float(np.float32(np.abs(layer.real).max() / 127))
    return layer


def conv(
    name: str, inputs: int, outputs: int, kernel: int, size: int, stride: int = 1, groups: int = 1
) -> Layer:
    x, w = (1, size, size, inputs), (outputs, inputs // groups, kernel, kernel)
    return _calibrated(
        _random(name, "conv", x, w, stride=stride, padding=kernel // 2, groups=groups)
    )


def transposed(name: str, inputs: int, outputs: int, kernel: int, size: int, stride: int) -> Layer:
    x, w = (1, size, size, inputs), (inputs, outputs, kernel, kernel)
    padding = (kernel - stride) // 2
    return _calibrated(_random(name, "conv_transpose", x, w, stride=stride, padding=padding))


def matmul(
    name: str, rows: int, depth: int, columns: int, int4: bool = False, weight_only: bool = False
) -> Layer:
    layer = _random(name, "matmul", (rows, depth), (columns, depth))
    rng = np.random.default_rng(1)
    if int4:
        layer.w >>= 4
        layer.w_scale = rng.uniform(0.05, 0.1, (columns, depth // BLOCK)).astype(np.float32)
    if weight_only:
        layer.x, layer.x_scale, layer.x_zero = rng.standard_normal((rows, depth), np.float32), 1, 0
    return _calibrated(layer)


Table = dict[str, Callable[[str], Layer]]

LAYERS: Table = {
    "3x3-64-64-56": partial(conv, inputs=64, outputs=64, kernel=3, size=56),
    "3x3-256-256-14": partial(conv, inputs=256, outputs=256, kernel=3, size=14),
    "3x3-128-256-28-s2": partial(conv, inputs=128, outputs=256, kernel=3, size=28, stride=2),
    "7x7-3-64-224-s2": partial(conv, inputs=3, outputs=64, kernel=7, size=224, stride=2),
    "1x1-256-64-56": partial(conv, inputs=256, outputs=64, kernel=1, size=56),
    "1x1-24-144-56": partial(conv, inputs=24, outputs=144, kernel=1, size=56),
    "grouped-3x3-128-56-g32": partial(conv, inputs=128, outputs=128, kernel=3, size=56, groups=32),
    "depthwise-3x3-144-56": partial(conv, inputs=144, outputs=144, kernel=3, size=56, groups=144),
    "depthwise-5x5-480-14-s2": partial(
        conv, inputs=480, outputs=480, kernel=5, size=14, stride=2, groups=480
    ),
    "transposed-4x4-128-64-28-s2": partial(
        transposed, inputs=128, outputs=64, kernel=4, size=28, stride=2
    ),
    "matmul-384x768x768": partial(matmul, rows=384, depth=768, columns=768),
    "matmul-1x4096x4096": partial(matmul, rows=1, depth=4096, columns=4096),
    "matmul-1x4096x4096-int4": partial(matmul, rows=1, depth=4096, columns=4096, int4=True),
}


def parse(name: str) -> Layer:
    """Makes a layer that is not in the table, from `conv:IN,OUT,KERNEL,SIZE[,STRIDE[,GROUPS]]`,
    `transposed:IN,OUT,KERNEL,SIZE,STRIDE` or `matmul:ROWS,DEPTH,COLUMNS[,INT4[,WEIGHT_ONLY]]`."""
    kind, numbers = name.split(":")
    makers: dict[str, Callable[..., Layer]] = {f.__name__: f for f in (conv, transposed, matmul)}
    return makers[kind](name, *map(int, numbers.split(",")))
