"""Draws schemes, parameters and data, with a taste for the extreme."""

from dataclasses import replace

import numpy as np

from . import formats
from .oracle import Scheme
from .program import scalar, tensor

# Around the register tiles: 4 or 6 rows, and 8, 16 or 32 columns.
ROWS = [1, 2, 3, 4, 5, 6, 7, 11, 12, 13, 25]
COLUMNS = [1, 2, 3, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 48, 65]
SPECIAL_REALS = [0.0, -0.0, np.inf, -np.inf, np.nan, 3e38, -3e38, 1e-40, 2.0**31, -(2.0**31), 65520]


def size(c, name, sizes):
    return 0 if c.chance("empty", 40) else c.pick(name, sizes)


def shape(c):
    rank = c.pick("rank", [1, 2, 2, 3, 4, 0])
    sizes = [ROWS[:7]] * (rank - 1) + [COLUMNS]
    return tuple(size(c, "size", options) for options in sizes[:rank])


def granularity(c, rank):
    kind = c.pick("granularity", ["tensor", "channel", "block"] if rank else ["tensor"])
    if kind == "block":
        return tuple(c.pick("block", [1, None, 2, 3, 4, 16, 32]) for _ in range(rank))
    return c.pick("axis", range(rank)) if kind == "channel" else None


def scheme(c, grain, storages, float_zero_points=True):
    storage = c.pick("storage", storages)
    zero_points = ["i32", "i32", None] + ["f32"] * float_zero_points
    symmetric = formats.is_float(storage) or storage == "i32"
    zero_point = None if symmetric else c.pick("zero point", zero_points)
    scales = ["f32"] * 4 + ["f16", "bf16"]
    in_blocks = isinstance(grain, tuple) and zero_point is None
    if formats.is_float(storage) or (in_blocks and storage in formats.TARGET_EXPONENT):
        scales += [formats.E8M0] * 2
    return Scheme(storage, grain, zero_point, c.pick("scale type", scales))


def sprinkle(c, values, specials, share=0.2):
    chosen = c.data.random_sample(np.shape(values)) < share
    return np.where(chosen, c.data.choice(specials, np.shape(values)), values)


def codes(c, dims, storage):
    if formats.is_float(storage):
        table = formats.table(storage)
        return np.asarray(c.data.choice(table[np.isfinite(table)], dims), np.float32)
    low, high = formats.limits(storage)
    style = c.pick("codes", ["uniform"] * 4 + ["ends", "highest", "lowest"])
    ends = {"uniform": None, "ends": [low, high], "highest": [high], "lowest": [low]}[style]
    drawn = c.data.choice(ends, dims) if ends else c.data.randint(low, high + 1, dims, np.int64)
    return np.asarray(drawn, np.int64)


def scales(c, dims, element, styles):
    style = c.pick("scales", styles)
    values = 2.0 ** c.data.uniform(-8, 1, dims)
    if style == "powers":
        values = 2.0 ** np.rint(np.log2(values))
    elif style == "negative":
        values = values * c.data.choice([-1, -1, 1], dims)
    elif style == "wide":
        values = 2.0 ** c.data.uniform(*((-14, 15) if element == "f16" else (-40, 40)), dims)
    elif style == "extreme":
        values = sprinkle(c, values, [0, 1e-39, 1e-30, 1.3e36, formats.limits(element)[1]], 0.6)
        values = np.minimum(values, formats.limits(element)[1])
    return formats.round_to(np.abs(values) if element == formats.E8M0 else values, element)


def zero_points(c, dims, scheme, in_range):
    """The zero points, and the type of the operand that holds them."""
    low, high = formats.limits(scheme.storage)
    if scheme.zero_point == "f32":
        return np.asarray(c.data.uniform(low - 2, high + 2, dims), np.float32), "f32"
    values = codes(c, dims, scheme.storage)
    if not in_range and c.chance("far zero point", 4):
        far = [low - 1, high + 1, -70000, 2**24 + 1, 2**31 - 1, -(2**31)]
        return sprinkle(c, values, far, 0.7), "i32"
    return values, c.pick("zero point type", ["i32", "i32", scheme.storage, "i64"])


def parameter(data, element, scheme, like):
    """A scale or zero point, with the type that goes with the data `like`."""
    if scheme.granularity is None:
        return scalar(data, element)
    if isinstance(scheme.granularity, int):
        return tensor(data, element, (like.dynamic[scheme.granularity],))
    blocks = zip(scheme.granularity, like.dynamic, strict=True)
    return tensor(data, element, tuple(bool(block) and is_open for block, is_open in blocks))


def parameters(p, scheme, like, styles=("plain", "powers", "negative"), in_range=False):
    """Defines a scale, and a zero point or None."""
    c, dims = p.choices, scheme.parameter_shape(like.shape)
    is_constant = not c.chance("run-time parameters", 3)
    s = parameter(scales(c, dims, scheme.scale, styles), scheme.scale, scheme, like)
    z = scheme.zero_point and parameter(*zero_points(c, dims, scheme, in_range), scheme, like)
    return p.source(s, is_constant), z and p.source(z, is_constant)


def quantized_as(like, data, scheme, s, z):
    fields = {"scheme": scheme, "scale": s.data, "zero_point": z and z.data}
    return tensor(data, scheme.storage, like.dynamic, **fields)


def make(p, storage, scheme, s, z):
    kinds = {type(None): "tensor", int: "channel", tuple: "block"}
    result = quantized_as(storage, storage.data, scheme, s, z)
    return p.op(f"make_per_{kinds[type(scheme.granularity)]}", [storage, s, z], result)


def source(p, data, element, is_constant=False, fixed=()):
    """Defines a tensor. The sizes of the axes in `fixed` are static."""
    dynamic = tuple(d and axis not in fixed for axis, d in enumerate(p.open_sizes(data)))
    return p.source(tensor(data, element, dynamic), is_constant)


def quantized(p, dims, scheme, is_constant=False, fixed=(), **options):
    storage = source(p, codes(p.choices, dims, scheme.storage), scheme.storage, is_constant, fixed)
    return make(p, storage, scheme, *parameters(p, scheme, storage, **options))


def storage_of(p, q):
    return p.op("int_repr", [q], replace(q, scheme=None))


def bounds(c, storage):
    """A narrow range or None, and the attributes that say so."""
    if formats.is_float(storage) or not c.chance("narrow range", 4):
        return None, []
    low, high = formats.limits(storage)
    low, high = c.pick("range", [(low + 1, high), (low, high // 2 + 1), (low // 2, high // 3 + 1)])
    return (low, high), [f"qmin = {low}", f"qmax = {high}"]
