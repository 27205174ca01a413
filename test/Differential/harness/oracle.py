"""What each op computes, in int64, float64 and single f32 steps. It shares nothing with lib/."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from . import formats

f32 = np.float32
# Infinities and NaNs are ordinary inputs here.
np.seterr(all="ignore")


@dataclass(frozen=True)
class Table:
    """The number that each code selects."""

    element: str
    entries: tuple

    @property
    def values(self):
        return np.array(self.entries, f32)

    def nearest(self, x):
        """The code of the nearest entry, the lowest on a tie. Distances are exact."""
        ladder, codes = np.unique(self.values, return_index=True)
        x = np.clip(np.where(np.isnan(x), f32(0), x), ladder[0], ladder[-1])
        above = np.searchsorted(ladder, x)
        below = np.maximum(above - 1, 0)
        excess = np.vectorize(lambda v, a, b: math.fsum([v, v, -a, -b]), otypes=[float])
        side = excess(x, ladder[below], ladder[above])
        tie = np.minimum(codes[below], codes[above])
        return np.select([side < 0, side > 0], [codes[below], codes[above]], tie)


@dataclass(frozen=True)
class Scheme:
    """A quantized type without its shape."""

    storage: str
    # None, an axis, or a tuple of block sizes in which None is the whole dimension.
    granularity: None | int | tuple = None
    # The type of the zero point or of the offset, or None when symmetric.
    zero_point: str | None = "i32"
    scale: str = "f32"
    has_offset: bool = False
    table: Table | None = None

    @property
    def is_uniform(self):
        """Whether a value is its scale times the difference of two integers."""
        is_integer = not formats.is_float(self.storage) and not self.table
        return is_integer and self.zero_point in ("i32", None)

    def blocks(self, rank):
        if isinstance(self.granularity, tuple):
            return self.granularity
        return tuple(1 if axis == self.granularity else None for axis in range(rank))

    def grid(self, shape):
        """How many parameters there are along each dimension of the data."""
        blocks = self.blocks(len(shape))
        return tuple(-(-d // b) if b else 1 for d, b in zip(shape, blocks, strict=True))

    def parameter_shape(self, shape):
        if isinstance(self.granularity, tuple):
            return self.grid(shape)
        return () if self.granularity is None else (shape[self.granularity],)

    def owners(self, shape):
        """For each element, the row-major position of its parameter."""
        position = np.zeros(shape, np.int64)
        sizes = zip(self.blocks(len(shape)), self.grid(shape), strict=True)
        for index, (block, count) in zip(np.indices(shape), sizes, strict=True):
            position = position * count + (index // block if block else 0)
        return position

    def spread(self, parameters, shape):
        if self.zero_point is None and parameters is None:
            return np.zeros(shape, np.int64)
        return np.asarray(np.ravel(parameters)[self.owners(shape)])


def round_to_integer(x):
    """Ties to even; NaN is 0, and infinities are beyond every storage type."""
    x = np.where(np.isnan(x), 0, x).astype(np.float64)
    return np.rint(np.clip(x, -(2.0**40), 2.0**40)).astype(np.int64)


def quantize(x, s, z, scheme, bounds=None, reciprocal=False, zero_point_first=False):
    x = np.asarray(x, f32)
    s, z = scheme.spread(s, x.shape).astype(f32), scheme.spread(z, x.shape)
    low, high = bounds or formats.limits(scheme.storage)
    if formats.is_float(scheme.storage):
        return formats.round_to(np.clip(x / s, low, high), scheme.storage)
    if scheme.table:
        return scheme.table.nearest(x / s)
    if scheme.has_offset:
        return np.clip(round_to_integer((x - z.astype(f32)) / s), low, high)
    if scheme.zero_point == "f32":
        product = x * np.where(s == 0, f32(1), f32(1) / s)
        return np.clip(
            round_to_integer(np.where(np.isnan(product), f32(0), product) + z), low, high
        )
    steps = x * (f32(1) / s) if reciprocal else x / s
    if zero_point_first:
        steps, z = np.where(np.isnan(steps), f32(0), steps) + z.astype(f32), 0
    return np.clip(round_to_integer(steps) + z, low, high)


def dequantize(q, s, z, scheme):
    s, z = scheme.spread(s, q.shape).astype(f32), scheme.spread(z, q.shape)
    if scheme.table:
        return np.asarray(scheme.table.values[q] * s)
    if scheme.has_offset:
        return np.asarray(q.astype(f32) * s + z.astype(f32))
    in_float = formats.is_float(scheme.storage) or scheme.zero_point == "f32"
    return np.asarray((q.astype(f32) - z.astype(f32) if in_float else (q - z).astype(f32)) * s)


def finite_extremes(x, scheme):
    shape = scheme.parameter_shape(x.shape)
    least, most = np.full(math.prod(shape), np.inf, f32), np.full(math.prod(shape), -np.inf, f32)
    finite = np.isfinite(x)
    np.minimum.at(least, scheme.owners(x.shape)[finite], x[finite])
    np.maximum.at(most, scheme.owners(x.shape)[finite], x[finite])
    return (np.where(np.isinf(a), f32(0), a).reshape(shape) for a in (least, most))


def stored(x, element):
    return formats.round_to(np.clip(x, *formats.limits(element)), element)


def choose_parameters(x, scheme, bounds=None):
    """The scale, and the zero point or the offset, of quantize_dynamic."""
    least, most = finite_extremes(np.asarray(x, f32), scheme)
    low, high = bounds or formats.limits(scheme.storage)
    largest = np.maximum(np.abs(least), np.abs(most))
    if scheme.scale == formats.E8M0:
        exponent = np.frexp(largest.astype(np.float64))[1] - 1
        exponent = np.clip(exponent - formats.TARGET_EXPONENT[scheme.storage], -126, 127)
        return np.asarray(2.0 ** np.where(largest == 0, -126, exponent), f32), None
    if scheme.zero_point == "i32":
        least, most = np.minimum(least, f32(0)), np.maximum(most, f32(0))
    if scheme.table:
        high = np.abs(scheme.table.values).max()
    s = (most - least) / f32(high - low) if scheme.zero_point else largest / f32(high)
    s = stored(s, scheme.scale)
    s = np.where(s == 0, f32(1), s)
    if scheme.has_offset:
        return s, stored(least - f32(low) * s, scheme.zero_point)
    z = np.asarray(f32(low) - least / s)
    return s, {None: None, "f32": z, "i32": np.clip(round_to_integer(z), low, high)}[
        scheme.zero_point
    ]


def split_ratio(ratio):
    """The multiplier and the shift."""
    fraction, exponent = math.frexp(ratio)
    multiplier = math.floor(fraction * 2**31 + 0.5)
    if multiplier == 2**31:
        multiplier, exponent = 2**30, exponent + 1
    return multiplier, 31 - exponent


def scale_in_fixed_point(d, multiplier, shift, rounding):
    d, multiplier, shift = int(d), int(multiplier), int(shift)
    if shift > 62 or d == 0:
        return 0
    if shift < 1:
        return 2**40 if d > 0 else -(2**40)
    total = d * multiplier + 2 ** (shift - 1)
    if rounding == "double" and shift > 31:
        total += 2**30 if d >= 0 else -(2**30)
    return total >> shift


def requantize(q, source, target, bounds=None, rounding=None, given=None):
    """`source` and `target` are each (scale, zero point, scheme). `given` is the multiplier and
    the shift of each element."""
    (s_in, z_in), (s_out, z_out) = (
        (scheme.spread(s, q.shape).astype(f32), scheme.spread(z, q.shape))
        for s, z, scheme in (source, target)
    )
    if rounding:
        scale = np.vectorize(scale_in_fixed_point, otypes=[np.int64], excluded=[3])
        split = np.vectorize(split_ratio, otypes=[np.int64, np.int64])
        ratio = s_in.astype(np.float64) / s_out.astype(np.float64)
        v = scale(q - z_in, *(given or split(ratio)), rounding)
    else:
        v = round_to_integer((q - z_in).astype(f32) * (s_in / s_out))
    return np.clip(v + z_out, *(bounds or formats.limits(target[2].storage)))


@dataclass(frozen=True)
class Window:
    """The attributes of a convolution."""

    strides: tuple
    dilations: tuple
    begin: tuple
    end: tuple
    groups: int = 1
    transposed: bool = False
    output_padding: tuple = ()

    def output_size(self, axis, size, kernel):
        span = self.dilations[axis] * (kernel - 1) + 1
        padding = self.begin[axis] + self.end[axis]
        if self.transposed:
            return (size - 1) * self.strides[axis] + span - padding + self.output_padding[axis]
        return (size + padding - span) // self.strides[axis] + 1

    def pairs(self, axis, tap, size, output_size):
        """The input and output positions that one kernel position joins along `axis`."""
        near, far = (size, output_size) if self.transposed else (output_size, size)
        dense = np.arange(near)
        strided = dense * self.strides[axis] + tap * self.dilations[axis] - self.begin[axis]
        inside = (strided >= 0) & (strided < far)
        pair = dense[inside], strided[inside]
        return pair if self.transposed else pair[::-1]


def conv(x, w, window):
    """Channels first, in the type of x and w."""
    (batch, channels, *sizes), kernel, groups = x.shape, w.shape[2:], window.groups
    axes = range(len(sizes))
    output = [window.output_size(a, sizes[a], kernel[a]) for a in axes]
    x = x.reshape(batch, groups, channels // groups, *sizes)
    w = w.reshape(groups, w.shape[0] // groups, *w.shape[1:])
    if window.transposed:
        w = w.swapaxes(1, 2)
    y = np.zeros((batch, groups, w.shape[1], *output), x.dtype)
    for tap in itertools.product(*map(range, kernel)):
        pairs = [window.pairs(a, tap[a], sizes[a], output[a]) for a in axes]
        source, target = (np.ix_(*side) for side in zip(*pairs, strict=True))
        y[..., *target] += np.einsum("ngc...,goc->ngo...", x[..., *source], w[..., *tap])
    return y.reshape(batch, groups * w.shape[1], *output)


def real_form_bound(products, magnitude):
    """How far the real form may be from exact, given sum abs(x * w) + abs(bias)."""
    return (products + 4) * 2.0**-23 * magnitude


def wrap_to_i32(x):
    return (x + 2**31) % 2**32 - 2**31
