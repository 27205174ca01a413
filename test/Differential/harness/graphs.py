"""Programs of several ops between dequantize and quantize, run through the passes.

Each value carries how far a right answer may be from it. A code is allowed to differ only where
that slack reaches a tie, so most must still be exact.
"""

import math
from dataclasses import replace

import numpy as np

from . import contractions, elementwise, formats, operands, oracle, upstream
from .oracle import Scheme
from .program import tensor

FUSE, SHARE = "--quant-ops-fuse-qdq", "--quant-ops-share-qparams"
FLOAT_OPERAND = r"quant_ops\.(conv|matmul)\w* .*: \((tensor|![^>]*>+, tensor)"
# How far --quant-ops-integer-only may move a value before it is rounded, in steps of the result.
INTEGER_STEPS = 0.3


def dequantized(p, q):
    """The bound of integer arithmetic is on the distance from exact values."""
    x = elementwise.dequantized(p, q)
    if not p.is_integer_only:
        return x
    s, z = (q.scheme.spread(part, q.shape) for part in (q.scale, q.zero_point))
    return replace(x, data=(q.data - z) * np.float64(s))


def fitted(p, x, scheme):
    """Constant parameters that cover most of `x`."""
    s, z = oracle.choose_parameters(x.data * p.choices.pick("cover", [1, 1, 0.6]), scheme)
    s = p.constant(operands.parameter(np.maximum(s, np.float32(1e-6)), "f32", scheme, x))
    return s, scheme.zero_point and p.constant(operands.parameter(z, "i32", scheme, x))


def quantized(p, x, scheme, s, z, steps=0.0):
    """`steps` is how much further than the slack of `x` the passes may move it."""
    bounds, attributes = operands.bounds(p.choices, scheme)
    slack = x.slack + 2 * upstream.EPSILON * np.abs(x.data)
    slack = slack + steps * np.abs(scheme.spread(s.data, x.shape))
    low, codes, high = (
        oracle.quantize(x.data + sign * slack, s.data, z and z.data, scheme, bounds)
        for sign in (-1, 0, 1)
    )
    slack = np.maximum(np.abs(high - codes), np.abs(low - codes))
    result = replace(operands.quantized_as(x, codes, scheme, s, z), slack=slack)
    return p.op("quantize", [x, s, z], result, attributes)


def activation_scheme(c, storages=("i8", "ui8", "ui8", "i8", "i16", "ui4")):
    storage = c.pick("storage", storages)
    return Scheme(storage, None, c.pick("zero point", ["i32", "i32" if "u" in storage else None]))


def activation(p, shape, scheme, styles=("plain",)):
    fixed = range(1, len(shape))
    data = operands.codes(p.choices, shape, scheme.storage)
    storage = operands.source(p, data, scheme.storage, fixed=fixed)
    return operands.make(p, storage, scheme, *constant_parameters(p, scheme, storage, styles))


def constant_parameters(p, scheme, like, styles=("plain",)):
    c, dims = p.choices, scheme.parameter_shape(like.shape)
    s = operands.scales(c, dims, "f32", styles) / np.float32(
        2 ** max(formats.width(scheme.storage) - 5, 0)
    )
    z = scheme.zero_point and operands.parameter(
        *operands.zero_points(c, dims, scheme, True), scheme, like
    )
    return p.constant(operands.parameter(s, "f32", scheme, like)), z and p.constant(z)


def constant(p, data, scheme, parameters=None):
    storage = p.constant(tensor(data, scheme.storage))
    return operands.make(
        p, storage, scheme, *(parameters or constant_parameters(p, scheme, storage))
    )


def weight(p, op):
    """Dequantized, and perhaps stored in another layout than the op wants."""
    c, shape, axis = p.choices, op.w_shape, op.w_axis
    layout = c.pick("weight layout", ["plain", "plain", "transposed", "sliced"])
    order = list(range(len(shape)))
    if layout == "transposed":
        order[0], order[-1] = order[-1], order[0]
    stored = [shape[d] + 2 * (layout == "sliced" and d == axis) for d in order]
    scheme = replace(
        activation_scheme(c, ["i8", "i8", "ui8", "i4"]),
        granularity=c.pick("weights", [None, order[axis], order[axis]]),
    )
    q = constant(p, operands.codes(c, stored, scheme.storage), scheme)
    w = dequantized(p, q)
    if layout == "sliced":
        return upstream.cut(p, w, axis, 2, 1), q.scale[2:] if q.scale.ndim else q.scale
    return upstream.transpose(p, w, order) if layout == "transposed" else w, q.scale


def bias(p, channels, scales):
    c = p.choices
    style = c.pick("bias", [None, "float", "product", "product", "other", "huge"])
    if style in (None, "float"):
        return style and p.constant(
            tensor((c.data.uniform(-3000, 3000, channels) * scales).astype(np.float32))
        )
    most = 2**31 if style == "huge" else 3000
    s = p.constant(tensor(scales * np.float32(0.3 if style == "other" else 1)))
    codes = operands.sprinkle(c, c.data.randint(-3000, 3000, channels), [most - 1, -most], 0.5)
    return dequantized(p, constant(p, codes, Scheme("i32", 0, None), (s, None)))


def product(p, q):
    c, x = p.choices, dequantized(p, q)
    if len(x.shape) == 4 and not c.chance("matmul", 4):
        if c.chance("pad first", 3):
            x = upstream.pad(p, x, (0, 0, 1, 0), (0, 0, 1, 2), 0)
        groups = c.pick("groups", [g for g in (1, 1, 2, x.shape[1]) if x.shape[1] % g == 0])
        size, stride, up = (
            c.pick("kernel", [1, 3]),
            c.pick("stride", [1, 2]),
            c.chance("up", 5) and x.shape[2] < 9,
        )
        window = oracle.Window(
            (stride,) * 2, (1, 1), (size // 2,) * 2, (size // 2,) * 2, groups, up, (0, 0)
        )
        outputs = c.pick("outputs", [1, 2, 4] if groups > 2 else [1, 4, 8, 17])
        op = contractions.convolution(
            x.shape[0], x.shape[1] // groups, outputs, x.shape[2:], (size, size), window, False
        )
    else:
        if len(x.shape) > 2 and c.chance("flatten"):
            x = upstream.collapse(p, x, len(x.shape) - 2)
        columns = c.pick("columns", [1, 4, 9, 16])
        op = contractions.matrix_product(
            x.shape[:-2], (), *x.shape[-2:], columns, c.chance("transposed")
        )
    w, w_scale = weight(p, op)
    scales = q.scale * np.resize(w_scale, op.channels)
    b = bias(p, op.channels, scales)
    y = contractions.real_result(op, x, w, b)
    if b and c.chance("separate bias", 3):
        sums = p.op(op.op, [x, w], contractions.real_result(op, x, w, None), op.attributes)
        return replace(upstream.with_vector(p, "add", sums, b, op.y_axis), slack=y.slack)
    return p.op(op.op, [x, w, b], y, op.attributes)


def partner(p, q):
    """Another tensor of the shape of `q`, often with its parameters."""
    c = p.choices
    if c.chance("other parameters"):
        scheme = activation_scheme(c)
        parameters = constant_parameters(p, scheme, q)
    else:
        scheme = q.scheme
        z = scheme.zero_point and operands.parameter(q.zero_point, scheme.zero_point, scheme, q)
        parameters = (
            p.constant(operands.parameter(q.scale, scheme.scale, scheme, q)),
            z and p.constant(z),
        )
    storage = p.argument(
        tensor(operands.codes(c, q.shape, scheme.storage), scheme.storage, q.dynamic)
    )
    return dequantized(p, operands.make(p, storage, scheme, *parameters))


def move(p, x):
    """One op on one tensor that needs no rescaling."""
    c, rank = p.choices, len(x.shape)
    axis = c.pick("axis", range(1, rank))
    kind = c.pick(
        "move", ["transpose", "collapse", "expand", "slice", "pad", "gather", "clamp", "pool"]
    )
    if kind == "transpose":
        return upstream.transpose(p, x, [0, *np.roll(range(1, rank), 1).tolist()])
    if kind == "collapse" and axis < rank - 1:
        return upstream.collapse(p, x, axis)
    if kind == "expand" and rank < 4:
        return upstream.expand(p, x, axis, math.gcd(x.shape[axis], c.pick("outer", [1, 2, 3, 4])))
    if kind == "slice":
        return upstream.cut(
            p, x, axis, c.pick("start", range(min(x.shape[axis], 5))), c.pick("step", [1, 1, 2])
        )
    if kind == "pad":
        low, high = ([n * (d == axis) for d in range(rank)] for n in (1, 2))
        return upstream.pad(p, x, low, high, c.pick("padding", [0, 0, 0.3]))
    if kind == "gather":
        return upstream.gather(p, x, axis, c.pick("count", [1, 3, 7]))
    if kind == "pool" and rank == 4:
        x = upstream.pad(p, x, (0, 0, 1, 1), (0, 0, 1, 1), -np.inf)
        return upstream.pool(p, x, "max", c.pick("window", [2, 3]), c.pick("stride", [1, 2]))
    return clamp(p, x)


def clamp(p, x):
    x = upstream.with_number(p, "max", x, p.choices.pick("low", [0, 0, -1, 0.25]))
    return upstream.with_number(p, "min", x, 6) if p.choices.chance("high", 3) else x


def join(p, q):
    x, y = dequantized(p, q), partner(p, q)
    kind = p.choices.pick("join", ["max", "min", "concat", "concat", "select"])
    if kind == "concat":
        return upstream.concat(p, x, y, p.choices.pick("axis", range(1, len(x.shape))))
    return upstream.select(p, x, y) if kind == "select" else upstream.binary(p, kind, x, y)


def arithmetic(p, q):
    return upstream.binary(
        p, p.choices.pick("op", ["add", "sub", "mul"]), dequantized(p, q), partner(p, q)
    )


def average(p, x):
    if len(x.shape) == 4 and min(x.shape[2:]) > 1 and p.choices.chance("pooling"):
        x = upstream.pad(p, x, (0, 0, 1, 0), (0, 0, 0, 1), 0)
        return upstream.with_number(p, "mul", upstream.pool(p, x, "sum", 2, 2), 0.25)
    if len(x.shape) > 2:
        return upstream.with_number(p, "mul", upstream.total(p, x, 2), 1 / x.shape[2])
    return upstream.with_number(p, "mul", x, -0.7)


def function(p, q):
    if formats.width(q.scheme.storage) > 8:
        return arithmetic(p, q)
    x = dequantized(p, q)
    y = upstream.unary(p, p.choices.pick("function", upstream.FUNCTIONS), x)
    return upstream.binary(p, "mul", x, y) if p.choices.chance("gated", 3) else y


def scaled(p, x):
    vector = p.constant(tensor(p.choices.data.standard_normal(x.shape[1]).astype(np.float32)))
    return upstream.with_vector(p, p.choices.pick("op", ["add", "mul", "max"]), x, vector, 1)


def softmax(p, x):
    axis = p.choices.pick("axis", range(1, len(x.shape)))
    y = upstream.softmax(p, x, axis)
    if not p.is_integer_only:
        return y
    # Only the slack of the input is passed on. One this large allows any result.
    shift = np.broadcast_to(x.slack, x.shape).max(axis, keepdims=True)
    growth = np.where(shift > 100, 1, y.data * np.expm1(2 * np.minimum(shift, 100)))
    return replace(y, slack=np.minimum(growth, 1))


def layers(p):
    c = p.choices
    shape = [
        c.pick("batch", [1, 2]),
        c.pick("channels", [1, 3, 4, 8]),
        c.pick("height", [1, 4, 7]),
        c.pick("width", [2, 5, 8]),
    ]
    q = activation(p, shape, activation_scheme(c))
    for _ in range(c.pick("layers", [1, 2, 3, 4])):
        x = c.pick("layer", [dequantized, product, product, product, join, arithmetic, function])(
            p, q
        )
        for _ in range(c.pick("followers", [0, 1, 1, 2])):
            x = c.pick("follower", [clamp, clamp, move, move, average, scaled, softmax])(p, x)
        scheme = activation_scheme(c)
        q = quantized(p, x, scheme, *fitted(p, x, scheme), p.is_integer_only * INTEGER_STEPS)
        p.output(operands.storage_of(p, q))
        # A huge bias on such a scale could be beyond 64 bits, which is refused.
        if p.is_integer_only and q.scale > 16:
            break


def with_scales(p, data, scheme, s, z):
    storage = p.argument(tensor(data, scheme.storage))
    s = p.constant(operands.parameter(np.float32(s), "f32", scheme, storage))
    z = scheme.zero_point and p.constant(operands.parameter(z, "i32", scheme, storage))
    return dequantized(p, operands.make(p, storage, scheme, s, z))


def exactly(p, name, x, y):
    return replace(upstream.binary(p, name, x, y), slack=0.0)


def fine_bias(p, shape, step):
    """A product whose sums are mostly 0, with a bias far below one of their steps."""
    c, scheme = p.choices, Scheme("i8", None, None)
    op = contractions.matrix_product(shape[:1], (), shape[1], 2, shape[2], False)
    x = with_scales(p, operands.sprinkle(c, np.zeros(op.x_shape, int), [1, -1]), scheme, 1, None)
    s = p.constant(operands.parameter(np.float32(step * 2**20), "f32", scheme, x))
    w = dequantized(p, constant(p, operands.codes(c, op.w_shape, "i8"), scheme, (s, None)))
    b = p.constant(tensor(np.float32(c.data.uniform(-100, 100, op.channels) * step)))
    return p.op(op.op, [x, w, b], contractions.real_result(op, x, w, b), op.attributes)


def far_apart(p):
    """A result as fine as a small operand, beside a large one that is mostly 0 or cancels."""
    c, shape = p.choices, (2, 3, p.choices.pick("width", [5, 40]))

    def operand(size, share):
        scheme = replace(
            activation_scheme(c), granularity=c.pick("grain", [None, None, 1, (1, 2, 5)])
        )
        dims, (low, high) = scheme.parameter_shape(shape), formats.limits(scheme.storage)
        s = size * 2.0 ** c.data.uniform(-1, 1, dims) / (high - low)
        z = c.data.randint(low, high + 1, dims) * bool(scheme.zero_point)
        data = operands.codes(c, shape, scheme.storage)
        data = np.where(c.data.random_sample(shape) < share, data, scheme.spread(z, shape))
        return data.astype(np.int64), scheme, s, z

    size = 2.0 ** c.pick("size", [2, -10, 8])
    small = with_scales(p, *operand(size, 1))
    parts = operand(size * 2.0 ** c.pick("apart", [8, 16, 20, 24, 28, 30]), 0.3)
    large = with_scales(p, *parts)
    kind = c.pick("kind", ["add", "sub", "min", "max", "cancel", "cancel", "compare", "bias"])
    if kind == "cancel":
        x = exactly(p, "sub", exactly(p, "add", large, small), with_scales(p, *parts))
    elif kind == "compare":
        zero = upstream.number(p, 0).name
        body = [
            "%s = arith.addf %a, %b : f32",
            f"%p = arith.cmpf ogt, %s, {zero} : f32",
            f"%y = arith.select %p, {zero}, %b : f32",
        ]
        total = large.data + small.data
        x = upstream.like(small, np.where(total > 0, 0, small.data))
        x = upstream.generic(p, [large, small], upstream.empty(p, x, x), x, body)
    elif kind == "bias":
        x = fine_bias(p, shape, size / 256)
    else:
        x = exactly(p, kind, large, small)

    # The result covers what the small operand alone would give, and the rest saturates.
    reach = size
    follower = c.pick("follower", [None, None, "mul", "move", "sum", "softmax"])
    if follower == "mul":
        x = upstream.binary(p, "mul", x, with_scales(p, *operand(1, 1)))
    elif follower == "move":
        x = move(p, x)
    elif follower == "sum":
        x = upstream.with_number(p, "mul", upstream.total(p, x, 2), 1 / shape[2])
    elif follower == "softmax" and size < 100:
        x, reach = softmax(p, x), 1
    grain = c.pick("result grain", [None, None, 1, (2,) * len(x.shape)])
    scheme = replace(activation_scheme(c), granularity=grain)
    like = reach * c.data.uniform(0.5, 1, x.shape) * c.data.choice([-1, 1], x.shape)
    s, z = oracle.choose_parameters(np.float32(like), scheme)
    s = p.constant(operands.parameter(s, "f32", scheme, x))
    z = scheme.zero_point and p.constant(operands.parameter(z, "i32", scheme, x))
    p.output(operands.storage_of(p, quantized(p, x, scheme, s, z, INTEGER_STEPS)))


def network(p):
    round_trip = ["--convert-quant-ops-to-quant", "--convert-quant-to-quant-ops"]
    choices = [[], [FUSE], [SHARE], [SHARE, FUSE], ["--quant-ops-to-linalg-pipeline"], round_trip]
    p.passes = p.choices.pick("passes", choices)
    p.forbidden = [FLOAT_OPERAND] * (FUSE in p.passes)
    layers(p)


def integer_only(p):
    p.is_integer_only = True
    p.passes = [
        f"--quant-ops-integer-only=rounding={p.choices.pick('rounding', ['double', 'single'])}"
    ]
    if p.choices.chance("lowered"):
        p.passes += [
            "--convert-quant-ops-to-linalg",
            "--resolve-shaped-type-result-dims",
            "--canonicalize",
        ]
        p.forbidden = [r".*f32.*", r".*f64.*"]
    p.choices.pick("program", [layers, far_apart])(p)


def storage_ops(p):
    """Any format and granularity through ops that must change no value."""
    c = p.choices
    p.passes = [SHARE]
    shape = [c.pick("size", [1, 2, 4, 6, 8]) for _ in range(c.pick("rank", [2, 3, 4]))]
    scheme = operands.scheme(c, operands.granularity(c, len(shape)), elementwise.STORAGES)
    q = operands.quantized(p, shape, scheme, c.chance("constant", 4), range(1, len(shape)))
    x = join(p, q) if c.chance("join", 3) else dequantized(p, q)
    for _ in range(c.pick("moves", [1, 2, 3])):
        x = move(p, x)
    if c.chance("quantize"):
        scheme = replace(activation_scheme(c), granularity=c.pick("result axis", [None, 1]))
        s, z = constant_parameters(p, scheme, x, ["plain", "negative"])
        x = operands.storage_of(p, quantized(p, x, scheme, s, z))
    p.output(x)


def unified(p):
    """Quantized branches that join: no rescale may be left, and each keeps its saturation."""
    c = p.choices
    p.passes, p.forbidden = (
        [SHARE + "=unify"],
        ["requantize", "maximumf|minimumf", r"tensor.concat.*f32"],
    )
    shape, tensors = (2, 3, 4, 5), []

    def through_codes(x):
        scheme = activation_scheme(c, ["i8", "ui8"])
        tensors.append(quantized(p, x, scheme, *fitted(p, x, scheme)))
        return dequantized(p, tensors[-1])

    def branch():
        data = c.data.standard_normal(shape) * c.pick("spread", [1, 3]) + c.pick("mean", [0, 4])
        return through_codes(p.argument(tensor(data.astype(np.float32))))

    x = upstream.binary(p, c.pick("join", ["max", "min"]), branch(), branch())
    if c.chance("concat"):
        x = upstream.concat(p, through_codes(x) if c.chance("between") else x, branch(), 1)
    y = through_codes(upstream.pool(p, x, "max", 2, 1) if c.chance("pool") else x)
    ends = [
        (end - (q.zero_point or 0)) * q.scale for q in tensors for end in formats.limits(q.element)
    ]
    step = 2 * max(map(abs, ends)) / 254
    p.output(replace(y, slack=(step + sum(q.scale for q in tensors)) / 2))
