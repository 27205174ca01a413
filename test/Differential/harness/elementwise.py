"""Programs around one quantize, dequantize or requantize."""

from dataclasses import replace

import numpy as np

from . import formats, operands, oracle
from .program import tensor

STORAGES = ["i8", "ui8"] + formats.INTEGER_STORAGE * 2 + formats.FLOAT_STORAGE + ["i32"] * 2
REAL_TYPES = ["f32", "f32", "f32", "f16", "bf16"]
ALL_SCALES = ["plain", "plain", "powers", "negative", "wide", "extreme"]


def dequantized(p, q, element="f32"):
    data = formats.round_to(oracle.dequantize(q.data, *q.parameters), element)
    slack = np.any(q.slack) and q.slack * np.abs(q.scheme.spread(q.scale, q.shape))
    return p.op("dequantize", [q], tensor(data, element, q.dynamic, slack=slack))


def output_parts(p, q):
    p.output(operands.storage_of(p, q))
    p.output(p.op("scale", [q], operands.parameter(q.scale, q.scheme.scale, q.scheme, q)))
    if element := q.scheme.zero_point:
        p.output(p.op("zero_point", [q], operands.parameter(q.zero_point, element, q.scheme, q)))


def with_neighbours(points):
    points = np.asarray(points, np.float32)
    around = [np.nextafter(points, np.float32(end)) for end in (-np.inf, np.inf)]
    return np.concatenate([points, *around])


def reals_near_codes(c, scheme, s, z, dims):
    """Values on and beside the ties between codes, past both ends, and not finite."""
    low, high = formats.limits(scheme.storage)
    steps = c.data.uniform(low - 3, high + 3, dims)
    if formats.is_float(scheme.storage):
        steps = steps * 2.0 ** c.data.randint(-20, 2, dims)
    steps = np.where(c.data.random_sample(dims) < 0.5, np.floor(steps) + 0.5, steps)
    if scheme.table:
        ladder = np.unique(scheme.table.values).astype(np.float64)
        points = np.float32([*ladder, *(ladder[1:] + ladder[:-1]) / 2, *(ladder[[0, -1]] * 2)])
        steps = c.data.choice(with_neighbours(points), dims)
    s, z = scheme.spread(s.data, dims), scheme.spread(z and z.data, dims)
    x = steps * s + z if scheme.has_offset else (steps - z) * s
    return operands.sprinkle(c, x, operands.SPECIAL_REALS, 0.1)


def quantize(p):
    c, dims = p.choices, operands.shape(p.choices)
    scheme = operands.scheme(c, operands.granularity(c, len(dims)), STORAGES)
    like = tensor(np.zeros(dims), c.pick("real type", REAL_TYPES), p.open_sizes(np.zeros(dims)))
    s, z = operands.parameters(p, scheme, like, ALL_SCALES)
    data = formats.round_to(reals_near_codes(c, scheme, s, z, dims), like.element)
    x = p.source(replace(like, data=data), not any(like.dynamic) and c.chance("constant", 5))
    bounds, attributes = operands.bounds(c, scheme)
    reciprocal = scheme.is_uniform and c.chance("reciprocal", 4)
    first = scheme.is_uniform and c.chance("zero point first", 3)
    attributes += ["reciprocal"] * reciprocal + ["zero_point_first"] * first
    codes = oracle.quantize(x.data, s.data, z and z.data, scheme, bounds, reciprocal, first)
    result = operands.quantized_as(x, codes, scheme, s, z)
    q = p.op("quantize", [x, s, z], result, attributes)
    p.output(operands.storage_of(p, q))
    if c.chance("round trip"):
        p.output(dequantized(p, q))


def dequantize(p):
    c, dims = p.choices, operands.shape(p.choices)
    scheme = operands.scheme(c, operands.granularity(c, len(dims)), STORAGES)
    q = operands.quantized(p, dims, scheme, c.chance("constant", 4), styles=ALL_SCALES)
    p.output(dequantized(p, q, c.pick("real type", REAL_TYPES)))
    if c.chance("parts", 3):
        output_parts(p, q)


def dynamically_quantized(p, x, scheme, bounds=None, attributes=()):
    s, z = oracle.choose_parameters(x.data, scheme, bounds)
    codes = oracle.quantize(x.data, s, z, scheme, bounds)
    result = tensor(codes, scheme.storage, x.dynamic, scheme=scheme, scale=s, zero_point=z)
    return p.op("quantize_dynamic", [x], result, attributes)


def signed_if_symmetric(scheme):
    if scheme.zero_point or scheme.table:
        return scheme
    storage = "i2" if scheme.storage == "ui1" else formats.signless(scheme.storage)
    return replace(scheme, storage=storage)


def quantize_dynamic(p):
    c, dims = p.choices, operands.shape(p.choices)
    scheme = signed_if_symmetric(operands.scheme(c, operands.granularity(c, len(dims)), STORAGES))
    x = c.data.standard_normal(dims) * c.pick("spread", [1, 1, 300, 1e-7, 1e-39, 1e37])
    x = c.pick("data", [x, x, np.abs(x), -np.abs(x), x * 0, x * 0 + 1.5, x * np.nan])
    if c.chance("specials", 3):
        x = operands.sprinkle(c, x, operands.SPECIAL_REALS)
    element = c.pick("real type", REAL_TYPES)
    x = operands.source(p, formats.round_to(x, element), element, c.chance("constant", 6))
    output_parts(p, dynamically_quantized(p, x, scheme, *operands.bounds(c, scheme)))


def given_multipliers(c, q, scheme, s):
    """Attributes that are near the ratio of the scales, and what they give each element."""
    finer, scales = (q.scheme, q.scale) if scheme.granularity is None else (scheme, s.data)
    if any(q.dynamic) or np.size(scales) == 0 or c.chance("one multiplier", 4):
        finer = oracle.Scheme("i32")
    count = np.prod(finer.parameter_shape(q.shape), dtype=int)
    _, near = oracle.split_ratio(float(np.max(q.scale, initial=0)) / np.max(s.data, initial=1e-30))
    multipliers = c.data.randint(0, 2**31, count) >> c.pick("short multipliers", [0, 0, 16, 31])
    shift = c.pick("shift", [near, near, near, 1, 62])
    shifts = np.clip(shift + c.data.randint(-1, 2, count), 1, 62)
    attributes = [
        f"{name} = array<i32: {', '.join(map(str, values))}>"
        for name, values in (("multiplier", multipliers), ("shift", shifts))
    ]
    return attributes, [finer.spread(values, q.shape) for values in (multipliers, shifts)]


def requantized(p, q, scheme, s, z, rounding=None):
    bounds, attributes = operands.bounds(p.choices, scheme)
    attributes += [f"rounding = #quant_ops.rounding<{rounding}>"] * bool(rounding)
    given = None
    if rounding and p.choices.chance("given multipliers"):
        more, given = given_multipliers(p.choices, q, scheme, s)
        attributes += more
    codes = oracle.requantize(
        q.data, q.parameters, (s.data, z and z.data, scheme), bounds, rounding, given
    )
    return p.op("requantize", [q, s, z], operands.quantized_as(q, codes, scheme, s, z), attributes)


def requantize(p):
    c, dims = p.choices, operands.shape(p.choices)
    grain = operands.granularity(c, len(dims))
    grains = c.pick("sides", [(grain, None), (grain, grain), (None, grain)])
    storages = ["i8", "ui8", "i32", "i32"] + formats.INTEGER_STORAGE
    source, target = (operands.scheme(c, g, storages, uniform=True) for g in grains)
    rounding = c.pick("rounding", [None, "single", "double"])
    styles = ["plain", "plain", "powers", "wide"] if rounding else ALL_SCALES
    q = operands.quantized(p, dims, source, c.chance("constant", 6), styles=styles)
    s, z = operands.parameters(p, target, q, styles)
    p.output(operands.storage_of(p, requantized(p, q, target, s, z, rounding)))
