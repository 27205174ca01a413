"""Quantized layers as other compilers write them: in linalg alone."""

from dataclasses import replace

import numpy as np

from . import contractions, formats, graphs, operands, oracle, upstream
from .program import scalar, tensor


def with_parameters(p, x, result, q, body):
    """A generic of `x` whose body also has the scale as %b and the zero point as the i32 %zp."""
    axis, rank = q.scheme.granularity, len(x.shape)
    zero_point = q.zero_point if q.scheme.zero_point else np.zeros(q.scale.shape, np.int64)
    is_constant = not p.choices.chance("run-time parameters", 4)
    # Only its type can prove that a run-time zero point is small.
    s, z = (p.source(tensor(*v), is_constant) for v in ((q.scale, "f32"), (zero_point, "i16")))
    body = ["%zp = arith.extsi %c : i16 to i32", *body]
    whole, part = upstream.loops(range(rank)), upstream.loops([] if axis is None else [axis])
    init = upstream.empty(p, result, x)
    return upstream.generic(p, [x, s, z], init, result, body, [whole, part, part, whole])


def dequantized(p, shape, scheme, is_constant):
    c, dims = p.choices, scheme.parameter_shape(shape)
    data = operands.codes(c, shape, scheme.storage)
    codes = operands.source(p, data, scheme.storage, is_constant, range(1, len(shape)))
    z = scheme.zero_point and operands.codes(c, dims, scheme.storage)
    q = replace(
        codes, scheme=scheme, scale=operands.scales(c, dims, "f32", ["plain"]), zero_point=z
    )
    sign, code = "u" if "u" in scheme.storage else "s", formats.signless(scheme.storage)
    in_integers = [
        f"%w = arith.ext{sign}i %a : {code} to i32",
        "%d = arith.subi %w, %zp : i32",
        "%r = arith.sitofp %d : i32 to f32",
        "%y = arith.mulf %r, %b : f32",
    ]
    in_floats = [
        f"%w = arith.{sign}itofp %a : {code} to f32",
        "%z = arith.sitofp %zp : i32 to f32",
        "%r = arith.subf %w, %z : f32",
        "%y = arith.mulf %b, %r : f32",
    ]
    result = tensor(oracle.dequantize(data, *q.parameters), "f32", codes.dynamic)
    return with_parameters(p, codes, result, q, c.pick("difference", [in_integers, in_floats]))


def quantized(p, x):
    scheme = graphs.activation_scheme(p.choices)
    s, z = oracle.choose_parameters(x.data * 0.8, scheme)
    low, codes, high = (oracle.quantize(x.data + d * 2 * x.slack, s, z, scheme) for d in (-1, 0, 1))
    result = tensor(codes, scheme.storage, x.dynamic, slack=high - low)
    least, most = (upstream.number(p, end).name for end in formats.limits(scheme.storage))
    sign = "u" if "u" in scheme.storage else "s"
    body = [
        "%q = arith.divf %a, %b : f32",
        "%r = math.roundeven %q : f32",
        "%z = arith.sitofp %zp : i32 to f32",
        "%t = arith.addf %r, %z : f32",
        f"%u = arith.maximumf %t, {least} : f32",
        f"%v = arith.minimumf %u, {most} : f32",
        f"%y = arith.fpto{sign}i %v : f32 to {formats.signless(scheme.storage)}",
    ]
    return with_parameters(
        p, x, result, replace(result, scheme=scheme, scale=s, zero_point=z), body
    )


def permutation(c, rank, first=0):
    order = list(range(rank))
    if c.chance("permuted"):
        order[first:] = c.data.permutation(order[first:]).tolist()
    return order


def convolution(c):
    """The op, the indices of x, w and y, and the loops that are summed."""
    rank, groups = c.pick("spatial rank", [1, 2, 2, 3]), c.pick("groups", [1, 1, 2, 3])
    window = replace(
        contractions.draw_window(c, rank, groups, False), begin=(0,) * rank, end=(0,) * rank
    )
    kernel = [c.pick("kernel", [1, 2, 3]) for _ in range(rank)]
    sizes = list(contractions.fitting(window, [c.pick("size", [1, 4, 5]) for _ in kernel], kernel))
    inputs, outputs = c.pick("inputs", [1, 2, 5]), c.pick("outputs", [1, 2, 9])
    op = contractions.convolution(
        c.pick("batch", [1, 2]), inputs, outputs, sizes, kernel, window, False
    )
    places, taps = upstream.loops(range(3, 3 + rank)), upstream.loops(range(4 + rank, 4 + 2 * rank))
    steps = zip(places, window.strides, taps, window.dilations, strict=True)
    x = ["d0", "d1", f"d{3 + rank}", *(f"{o} * {s} + {k} * {d}" for o, s, k, d in steps)]
    maps = x, ["d1", "d2", f"d{3 + rank}", *taps], ["d0", "d1", "d2", *places]
    return op, groups, maps, range(3 + rank, 4 + 2 * rank)


def matmul(c):
    batch = [c.pick("batch", [1, 2, 3]) for _ in range(c.pick("batches", [0, 1, 2]))]
    shared = batch * c.chance("batched weights")
    m, k, n = (c.pick("size", [1, 3, 8, 17]) for _ in range(3))
    *outer, row, column, depth = upstream.loops(range(len(batch) + 3))
    maps = [*outer, row, depth], [*outer[: len(shared)], depth, column], [*outer, row, column]
    return contractions.matrix_product(batch, shared, m, k, n, False), None, maps, [len(batch) + 2]


def wrapped(numbers, bits):
    """Python's integers, as a signed type of `bits` holds them."""
    return (numbers + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def near_miss(p, x, result, z, bits, body):
    """A generic of `x` with a scale of 1/2 as %b, and as %c the zero point in `bits`."""
    is_constant = p.choices.chance("constant parameters")
    s = p.source(tensor(np.float32(0.5)), is_constant)
    z = p.source(tensor(np.int64(z), f"i{bits}"), is_constant)
    maps = [["d0"], [], [], ["d0"]]
    init = upstream.empty(p, result)
    p.output(upstream.generic(p, [p.argument(x), s, z], init, result, body, maps))


def large_zero_point(c, bits):
    edges = [3, -100, 127, 2**15 - 1, -(2**15), 2**24 + 1, -(2**25) - 1, -(2**31), 5 * 10**9]
    return c.pick("zero point", [z for z in edges if wrapped(z, bits) == z])


def almost_dequantize(p):
    """The difference may wrap, or its zero point be rounded or too wide."""
    c = p.choices
    bits, sign = c.pick("bits", [16, 32, 64]), c.pick("sign", "su")
    z, storage = large_zero_point(c, bits), "i8" if sign == "s" else "ui8"
    codes = np.arange(256) + formats.limits(storage)[0]
    if c.chance("in floats"):
        difference = np.float32(codes) - np.float32(z)
        body = [
            f"%w = arith.{sign}itofp %a : i8 to f32",
            f"%z = arith.sitofp %c : i{bits} to f32",
            "%r = arith.subf %w, %z : f32",
        ]
    else:
        difference = np.float32(wrapped(codes.astype(object) - z, bits))
        body = [
            f"%w = arith.ext{sign}i %a : i8 to i{bits}",
            f"%d = arith.subi %w, %c : i{bits}",
            f"%r = arith.sitofp %d : i{bits} to f32",
        ]
    body.append("%y = arith.mulf %r, %b : f32")
    near_miss(p, tensor(codes, storage), tensor(difference / 2), z, bits, body)


def float_clamp(p, data, bounds):
    """Lines that clamp %t to %v, each way that treats a NaN differently, and their values."""
    steps = [("max", "gt", np.maximum, np.fmax), ("min", "lt", np.minimum, np.fmin)]
    steps, lines = list(zip(steps, bounds, strict=True)), []
    if p.choices.chance("minimum first"):
        steps.reverse()
    for ((name, order, keeps, drops), bound), x, y in zip(steps, "tu", "uv", strict=True):
        b, style = (
            upstream.number(p, bound).name,
            p.choices.pick("clamp", ["imum", "num", "o", "u"]),
        )
        if len(style) > 1:
            lines.append(f"%{y} = arith.{name}{style}f %{x}, {b} : f32")
        else:
            lines.append(f"%p{y} = arith.cmpf {style}{order}, %{x}, {b} : f32")
            lines.append(f"%{y} = arith.select %p{y}, %{x}, {b} : f32")
        data = (keeps if style in ("imum", "u") else drops)(data, np.float32(bound))
    return lines, data


def almost_quantize(p):
    """A NaN may get a bound, and the sum may wrap or round. Any code will do for poison."""
    c = p.choices
    bits, style = c.pick("bits", [16, 32, 64]), c.pick("sum", ["float", "integer", "unsigned"])
    z = large_zero_point(c, bits)
    ends = [2.0 ** (bits - 1) * f for f in (-1, 1 - 2.0**-15, 1 - 2.0**-24, 1.5)]
    quotients = np.float32([np.nan, np.inf, -np.inf, *ends, *(np.arange(-300, 300, 7.5) - z)])
    r, body = np.rint(quotients), ["%q = arith.divf %a, %b : f32", "%r = math.roundeven %q : f32"]
    if style == "float":
        lines, codes = float_clamp(p, r + np.float32(z), (-128, 127))
        is_defined = ~np.isnan(codes)
        body += [f"%z = arith.sitofp %c : i{bits} to f32", "%t = arith.addf %r, %z : f32", *lines]
        body.append("%y = arith.fptosi %v : f32 to i8")
    else:
        least, low = (-(2.0 ** (bits - 1)), -128) if style == "integer" else (0, 0)
        is_defined = (r >= least) & (r < least + 2.0**bits)
        sums = np.array([int(n) for n in np.where(is_defined, r, 0)], object)
        codes = np.clip(wrapped(sums + z * (style == "integer"), bits), low, 127)
        low, high = (p.constant(scalar(end, f"i{bits}")).name for end in (low, 127))
        if style == "integer":
            body.append(f"%i = arith.fptosi %r : f32 to i{bits}")
            body.append(f"%t = arith.addi %i, %c : i{bits}")
        else:
            body.append(f"%t = arith.fptoui %r : f32 to i{bits}")
        body += [
            f"%u = arith.maxsi %t, {low} : i{bits}",
            f"%v = arith.minsi %u, {high} : i{bits}",
            f"%y = arith.trunci %v : i{bits} to i8",
        ]
    codes = np.where(is_defined, codes, 0).astype(np.int64)
    result = tensor(codes, "i8", slack=np.where(is_defined, 0, np.inf))
    near_miss(p, tensor(quotients / 2), result, z, bits, body)


def near_misses(p):
    """Code that only looks like quantization must keep its values, raised or not."""
    for _ in range(4):
        p.choices.pick("near miss", [almost_dequantize, almost_quantize, almost_quantize])(p)


def product(p):
    c = p.choices
    p.forbidden = ['"reduction"', "arith.mulf", "math.roundeven", graphs.FLOAT_OPERAND]
    op, groups, maps, reductions = c.pick("op", [matmul, convolution])(c)
    x = dequantized(p, op.x_shape, graphs.activation_scheme(c), False)
    scheme = replace(graphs.activation_scheme(c), granularity=c.pick("weights", [None, op.w_axis]))
    w = dequantized(p, op.w_shape, scheme, True)
    start = c.pick("start", ["zero", "bias", "tensor"])
    offset = c.data.standard_normal(op.channels).astype(np.float32)
    b = p.constant(tensor(offset * (start != "zero")))
    y = contractions.real_result(op, x, w, b)
    init = replace(y, data=np.broadcast_to(op.along_channels(b.data), y.shape), slack=0.0)
    if start == "tensor":
        init = p.argument(init)
    else:
        init = (
            upstream.filled(p, y, x, 0)
            if start == "zero"
            else upstream.broadcast(p, b, init, x, op.y_axis)
        )

    values, result = [x, w, init], y
    if groups:
        values = [
            upstream.expand(p, v, axis, groups) for v, axis in zip(values, (1, 0, 1), strict=True)
        ]
    orders = [permutation(c, len(v.shape), v.dynamic[0]) for v in values]
    values = [
        v if o == sorted(o) else upstream.transpose(p, v, o)
        for v, o in zip(values, orders, strict=True)
    ]
    maps = [[indices[d] for d in order] for indices, order in zip(maps, orders, strict=True)]
    body = ["%m = arith.mulf %a, %b : f32", "%y = arith.addf %out, %m : f32"]
    y = upstream.generic(p, values[:2], values[2], values[2], body, maps, reductions)
    if orders[2] != sorted(orders[2]):
        y = upstream.transpose(p, y, np.argsort(orders[2]).tolist())
    y = replace(result, name=(upstream.collapse(p, y, 1) if groups else y).name)
    p.output(quantized(p, y) if c.chance("quantize") else y)


def raised(p):
    p.passes = ["--convert-linalg-to-quant-ops", graphs.FUSE]
    p.choices.pick("program", [product, product, near_misses])(p)
