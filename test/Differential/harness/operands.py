"""Draws schemes, parameters and data, with a taste for the extreme."""

from dataclasses import replace

import numpy as np

from . import formats, oracle
from .oracle import Scheme, Table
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


def table(c, bits, element):
    """Its entries are not all 0."""
    style = c.pick("entries", ["sorted", "unsorted", "unsorted", "few"])
    if style == "few":
        # These repeat, and their ties are exact.
        entries = c.data.randint(-3, 5, 2**bits) * 2
    elif element == "i8":
        entries = sprinkle(c, c.data.randint(-128, 128, 2**bits), [-128, 0, 127], 0.1)
    else:
        entries = c.data.standard_normal(2**bits) * 2.0 ** c.data.randint(-6, 2, 2**bits)
        entries = sprinkle(c, entries, [0.0, -0.0, 1, -1], 0.1)
    entries[0] += not entries.any()
    entries = np.float32(np.sort(entries) if style == "sorted" else entries)
    return Table(element, tuple(entries.tolist()))


def scheme(c, grain, storages, uniform=False):
    """If `uniform`, integer storage gets no float zero point, offset or table."""
    storage = c.pick("storage", storages)
    if storage in formats.INTEGER_STORAGE and c.chance("odd width", 4):
        storage = c.pick("odd storage", formats.ODD_STORAGE)
    zero_points = ["i32", "i32", None] + ["f32"] * (not uniform)
    symmetric = formats.is_float(storage) or storage == "i32"
    zero_point = None if symmetric else c.pick("zero point", zero_points)
    scales = ["f32"] * 4 + ["f16", "bf16"] + ["f8E4M3FN"] * c.chance("fp8 scale")
    if not uniform and not symmetric and c.chance("offset or table", 3):
        scale, bits = c.pick("scale type", scales), formats.width(storage)
        if bits > 8 or c.chance("offset"):
            return Scheme(storage, grain, c.pick("offset type", ["f32", "f16"]), scale, True)
        entries = table(c, bits, c.pick("entry type", ["i8", "f32"]))
        return Scheme(f"ui{bits}", grain, None, scale, table=entries)
    in_blocks = isinstance(grain, tuple) and zero_point is None
    if formats.is_float(storage) or (in_blocks and storage in formats.TARGET_EXPONENT):
        scales += [formats.E8M0] * 2
    return Scheme(storage, grain, zero_point, c.pick("scale type", scales))


def sprinkle(c, values, specials, share=0.2):
    chosen = c.data.random_sample(np.shape(values)) < share
    return np.where(chosen, c.data.choice(specials, np.shape(values)), values)


def codes(c, dims, storage):
    if formats.is_float(storage):
        values = formats.table(storage)
        return np.asarray(c.data.choice(values[np.isfinite(values)], dims), np.float32)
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
        exponents = {"f16": (-14, 15), "f8E4M3FN": (-9, 8)}.get(element, (-40, 40))
        values = 2.0 ** c.data.uniform(*exponents, dims)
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


def offsets(c, scheme, s):
    """They put real zero near some code, so that its two terms cancel, or else anywhere."""
    low, high = formats.limits(scheme.storage)
    near = -s * c.data.uniform(low - 2, high + 2, s.shape)
    values = c.pick("offsets", [near, near, np.rint(near), c.data.standard_normal(s.shape)])
    return oracle.stored(np.nan_to_num(values), scheme.zero_point)


def parameter(data, element, scheme, like):
    """A scale or zero point, with the type that goes with the data `like`."""
    if scheme.granularity is None:
        return scalar(data, element)
    if isinstance(scheme.granularity, int):
        return tensor(data, element, (like.dynamic[scheme.granularity],))
    blocks = zip(scheme.granularity, like.dynamic, strict=True)
    return tensor(data, element, tuple(bool(block) and is_open for block, is_open in blocks))


def in_two_levels(p, value, inner, is_constant, is_positive=False):
    """Defines a parameter near `value`, as the dequantize of a tensor of the scheme `inner`."""
    s, z = oracle.choose_parameters(value.data, inner)
    # Unsigned codes need a negative scale for negative values.
    s = -s if inner.storage[0] == "u" and not inner.zero_point and np.all(value.data <= 0) else s
    data = oracle.quantize(value.data, s, z, inner)
    reals = formats.round_to(oracle.dequantize(data, s, z, inner), value.element)
    if is_positive and not np.all((reals > 0) & np.isfinite(reals)):
        return p.source(value, is_constant)
    storage = p.source(tensor(data, inner.storage, value.dynamic), is_constant)
    s = p.source(parameter(s, inner.scale, inner, storage), is_constant)
    z = inner.zero_point and p.source(parameter(z, inner.zero_point, inner, storage), is_constant)
    q = make(p, storage, inner, s, z)
    return p.op("dequantize", [q], tensor(reals, value.element, q.dynamic))


def float_parameter(p, value, is_constant, is_positive=False):
    c = p.choices
    if value.shape and value.element in ("f32", "f16", "bf16") and c.chance("two levels", 5):
        storages = formats.INTEGER_STORAGE * 2 + formats.FLOAT_STORAGE
        inner = scheme(c, granularity(c, len(value.shape)), storages)
        return in_two_levels(p, value, inner, is_constant, is_positive)
    return p.source(value, is_constant)


def parameters(p, scheme, like, styles=("plain", "powers", "negative"), in_range=False):
    """Defines a scale, and a zero point, an offset or None."""
    c, dims = p.choices, scheme.parameter_shape(like.shape)
    is_constant = not c.chance("run-time parameters", 3)
    s = parameter(scales(c, dims, scheme.scale, styles), scheme.scale, scheme, like)
    s = float_parameter(p, s, is_constant, is_positive="negative" not in styles)
    if scheme.has_offset:
        o = parameter(offsets(c, scheme, s.data), scheme.zero_point, scheme, like)
        return s, float_parameter(p, o, is_constant)
    z = scheme.zero_point and parameter(*zero_points(c, dims, scheme, in_range), scheme, like)
    return s, z and p.source(z, is_constant)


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


def bounds(c, scheme):
    """A narrow range or None, and the attributes that say so."""
    storage = scheme.storage
    has_range = not formats.is_float(storage) and not scheme.table and storage != "ui1"
    if not has_range or not c.chance("narrow range", 4):
        return None, []
    low, high = formats.limits(storage)
    low, high = c.pick("range", [(low + 1, high), (low, high // 2 + 1), (low // 2, high // 3 + 1)])
    return (low, high), [f"qmin = {low}", f"qmax = {high}"]
