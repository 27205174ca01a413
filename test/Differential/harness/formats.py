"""Element types: their ranges, and their codes as the formats define them."""

import functools
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class SmallFloat:
    exponent_bits: int
    mantissa_bits: int
    # What the top exponent holds: "ieee" (infinity and NaNs), "nan" (one NaN) or "finite".
    top: str
    # FNUZ: the code of -0 is the one NaN, and the bias is one more.
    unsigned_zero: bool = False


SMALL_FLOATS = {
    "f8E4M3FN": SmallFloat(4, 3, "nan"),
    "f8E4M3": SmallFloat(4, 3, "ieee"),
    "f8E5M2": SmallFloat(5, 2, "ieee"),
    "f8E4M3FNUZ": SmallFloat(4, 3, "finite", unsigned_zero=True),
    "f8E5M2FNUZ": SmallFloat(5, 2, "finite", unsigned_zero=True),
    "f6E2M3FN": SmallFloat(2, 3, "finite"),
    "f6E3M2FN": SmallFloat(3, 2, "finite"),
    "f4E2M1FN": SmallFloat(2, 1, "finite"),
    "f16": SmallFloat(5, 10, "ieee"),
    "bf16": SmallFloat(8, 7, "ieee"),
}
E8M0 = "f8E8M0FNU"
FLOAT_STORAGE = [name for name in SMALL_FLOATS if "E" in name]
INTEGER_STORAGE = ["i8", "ui8", "i4", "ui4", "i16", "ui16", "i2", "ui2"]
ODD_STORAGE = ["i3", "ui3", "i5", "ui5", "i6", "ui6", "i7", "ui7", "ui1"]
TARGET_EXPONENT = {
    "f4E2M1FN": 2,
    "f6E2M3FN": 2,
    "f6E3M2FN": 4,
    "f8E4M3": 7,
    "f8E4M3FNUZ": 7,
    "f8E4M3FN": 8,
    "f8E5M2": 15,
    "f8E5M2FNUZ": 15,
    **{f"i{bits}": bits - 2 for bits in range(2, 9)},
}


def is_float(name):
    return name[0] in "fb"


def width(name):
    return int(name.lstrip("uibf").split("E")[0])


def signless(name):
    return name.removeprefix("u")


def limits(name):
    """The least and the greatest finite value."""
    if name == "f32":
        return float(np.finfo(np.float32).min), float(np.finfo(np.float32).max)
    if is_float(name):
        finite = table(name)[np.isfinite(table(name))]
        return finite.min(), finite.max()
    bits = width(name)
    return (0, 2**bits - 1) if name[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


@functools.cache
def table(name):
    """The value of every code, in float64."""
    if name == E8M0:
        return np.append(2.0 ** np.arange(-127, 128), np.nan)
    form = SMALL_FLOATS[name]
    steps, exponents = 2**form.mantissa_bits, 2**form.exponent_bits
    exponent, mantissa = np.divmod(np.arange(exponents * steps), steps)
    bias = exponents // 2 - 1 + form.unsigned_zero
    values = (mantissa / steps + (exponent > 0)) * 2.0 ** (np.maximum(exponent, 1) - bias)
    if form.top == "ieee":
        values[-steps:] = np.nan
        values[-steps] = np.inf
    elif form.top == "nan":
        values[-1] = np.nan
    values = np.concatenate([values, -values])
    if form.unsigned_zero:
        values[len(values) // 2] = np.nan
    return values


def encode(values, name):
    """The nearest code, ties to even. Past the range: infinity, or else the last finite code."""
    values = np.asarray(values, np.float64)
    codes = table(name)
    half = codes if name == E8M0 else codes[: len(codes) // 2]
    ladder = half[np.isfinite(half)]
    if np.isinf(half).any():
        ladder = np.append(ladder, 2 * ladder[-1] - ladder[-2])
    size = np.minimum(np.abs(np.where(np.isnan(values), 0, values)), ladder[-1])
    above = np.clip(np.searchsorted(ladder, size), 1, len(ladder) - 1)
    middle = (ladder[above - 1] + ladder[above]) / 2
    code = np.where((size > middle) | ((size == middle) & (above % 2 == 0)), above, above - 1)
    if name != E8M0 and SMALL_FLOATS[name].unsigned_zero:
        code = code + len(half) * (np.signbit(values) & (code > 0))
        return np.where(np.isnan(values), len(half), code)
    code = code + len(half) * np.signbit(values)
    return np.where(np.isnan(values), len(half) - 1 if np.isnan(half[-1]) else 0, code)


def round_to(values, name):
    """Rounds to the float type `name`, and widens to f32."""
    return np.asarray(values if name == "f32" else table(name)[encode(values, name)], np.float32)


def to_bits(values, name):
    """The bit patterns of `values`, in the narrowest unsigned array that holds them."""
    if name == "f32":
        return np.asarray(values, np.float32).view(np.uint32)
    codes = encode(values, name) if is_float(name) else np.asarray(values, np.int64)
    bits = width(name)
    return np.asarray(codes if bits == 64 else codes % 2**bits).astype(f"u{max(bits // 8, 1)}")


def from_bits(array, name):
    """The values of an array of any type, read as bit patterns of `name`."""
    if name == "f32":
        return array.view(np.float32)
    codes = array.view(f"u{array.itemsize}").astype(np.int64) % 2 ** width(name)
    if is_float(name):
        return table(name)[codes]
    return np.where(codes > limits(name)[1], codes - 2 ** width(name), codes)


def pack(values, name):
    """Row-major, the first element in the lowest bits, the tail zero."""
    stream = to_bits(values, name).reshape(-1, 1) >> np.arange(width(name)) & 1
    return np.packbits(stream, bitorder="little").astype(np.int64)
