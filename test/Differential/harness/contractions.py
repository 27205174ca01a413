"""Programs around one convolution or matmul, in accumulator or real form."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from . import elementwise, formats, operands, oracle
from .operands import COLUMNS, ROWS
from .oracle import Scheme, Window
from .program import tensor

MOSTLY_BYTES = ["i8", "ui8"] * 6 + formats.INTEGER_STORAGE


@dataclass
class Contraction:
    """The geometry of an op, apart from its element types."""

    op: str
    attributes: list
    x_shape: tuple
    w_shape: tuple
    # Computes the op on two arrays.
    apply: Callable
    # Gives the open sizes of the result from those of x and w.
    open_sizes: Callable
    products: int
    channels: int
    # The axis of the output channels in w and in the result.
    w_axis: int
    y_axis: int
    # The axis of the input channels in x and in w.
    x_reduced: int
    w_reduced: int
    x_fixed: list = field(default_factory=list)
    w_fixed: list = field(default_factory=list)

    def along_channels(self, vector):
        rank = max(len(self.x_shape), len(self.w_shape))
        return np.reshape(vector, (len(vector),) + (1,) * (rank - 1 - self.y_axis))


def array_attribute(name, values, default):
    text = f"{name} = array<i64: {', '.join(map(str, values))}>"
    return [text] if any(value != default for value in values) else []


def convolution(batch, inputs, outputs, sizes, kernel, window, channels_last):
    """`inputs` and `outputs` count the channels of one group."""
    groups, rank = window.groups, len(sizes) + 2
    attributes = [f"groups = {groups}"] * (groups > 1) + ["channels_last"] * channels_last
    attributes += array_attribute("strides", window.strides, 1)
    attributes += array_attribute("dilations", window.dilations, 1)
    attributes += array_attribute("padding", window.begin + window.end, 0)
    attributes += array_attribute("output_padding", window.output_padding, 0)
    axis = rank - 1 if channels_last else 1

    def arrange(n, channels, spatial):
        return (n, *spatial, channels) if channels_last else (n, channels, *spatial)

    def open_sizes(x, w):
        spatial = zip(x[1:-1] if channels_last else x[2:], w[2:], strict=True)
        return arrange(x[0], w[int(window.transposed)], [a or b for a, b in spatial])

    w_shape = (groups * inputs, outputs) if window.transposed else (groups * outputs, inputs)
    return Contraction(
        op="conv_transpose" if window.transposed else "conv",
        attributes=attributes,
        x_shape=arrange(batch, groups * inputs, sizes),
        w_shape=(*w_shape, *kernel),
        apply=lambda x, w: np.moveaxis(oracle.conv(np.moveaxis(x, axis, 1), w, window), 1, axis),
        open_sizes=open_sizes,
        products=inputs * math.prod(kernel),
        channels=groups * outputs,
        w_axis=int(window.transposed),
        y_axis=axis,
        x_reduced=axis,
        w_reduced=int(not window.transposed),
    )


def draw_window(c, rank, groups, transposed):
    def each(name, options):
        return tuple(c.pick(name, options) for _ in range(rank))

    strides, dilations = each("stride", [1, 1, 2, 2, 3]), each("dilation", [1, 1, 1, 2, 3])
    begin, end = each("padding", [0, 0, 1, 1, 2, 4]), each("padding", [0, 0, 1, 1, 2, 4])
    extra = tuple(c.pick("output padding", range(s)) for s in strides) if transposed else ()
    return Window(strides, dilations, begin, end, groups, transposed, extra)


def fitting(window, sizes, kernel):
    """Grows each size until the result has at least one position."""
    for axis, size in enumerate(sizes):
        while window.output_size(axis, size, kernel[axis]) < 1:
            size += 1
        yield size


def any_convolution(c, transposed):
    rank = c.pick("spatial rank", [1, 2, 2, 2, 3])
    style = c.pick("grouping", ["dense", "dense", "grouped", "depthwise"])
    if style == "dense":
        groups, inputs = 1, c.pick("inputs", [1, 2, 3, 4, 5, 8, 9, 16, 17])
        outputs = operands.size(c, "outputs", COLUMNS[:13])
    elif style == "grouped":
        groups = c.pick("groups", [2, 3, 4, 8])
        inputs, outputs = (c.pick("channels", [1, 2, 3, 4, 8, 9, 16]) for _ in range(2))
    else:
        groups, inputs, outputs = c.pick("groups", COLUMNS[1:13]), 1, c.pick("times", [1, 1, 2, 3])
    window = draw_window(c, rank, groups, transposed)
    kernel = [c.pick("kernel", [1, 2, 3, 3, 4, 5][: 8 - 2 * rank + 1]) for _ in range(rank)]
    sizes = list(fitting(window, [c.pick("size", ROWS[: 14 - 3 * rank]) for _ in kernel], kernel))
    batch = operands.size(c, "batch", [1, 1, 2, 3])
    return convolution(batch, inputs, outputs, sizes, kernel, window, c.chance("channels last"))


def network_layer(c):
    """The shapes that fast paths are written for."""
    wide = [32, 33, 48, 64, 64, 96, 128]
    style = c.pick("style", ["3x3", "3x3", "3x3", "1x1", "depthwise", "grouped", "first", "up"])
    groups, inputs, outputs, size = 1, c.pick("inputs", wide), c.pick("outputs", wide), 3
    if style == "depthwise":
        groups, inputs, outputs, size = inputs, 1, 1, c.pick("kernel", [3, 5])
    elif style == "grouped":
        groups, inputs = c.pick("groups", [4, 8, 32]), c.pick("group size", [4, 8, 16])
        outputs = inputs
    elif style == "first":
        inputs, size = 3, c.pick("kernel", [3, 7])
    size = {"1x1": 1, "up": c.pick("up kernel", [2, 3, 4])}.get(style, size)
    stride = 2 if style == "up" else c.pick("stride", [1, 1, 1, 2])
    pad = (c.pick("padding", [0, (size - 1) // 2, (size - 1) // 2]),) * 2
    window = Window((stride,) * 2, (1, 1), pad, pad, groups, style == "up", (0, 0))
    sizes = [c.pick("size", [4, 6, 7, 8, 13, 14, 17, 28]) for _ in range(2)]
    sizes, batch = list(fitting(window, sizes, (size, size))), c.pick("batch", [1, 1, 1, 2])
    return convolution(batch, inputs, outputs, sizes, (size, size), window, c.chance("last"))


def uneven_convolution(c):
    """Channels that fill no vector or no cache, and images wider than a task."""
    style = c.pick("style", ["depthwise", "depthwise", "grouped", "narrow"])
    groups, inputs, outputs = c.pick("groups", [2, 3, 4, 8, 9, 16, 24, 40, 144, 296, 600]), 1, 1
    if style == "grouped":
        groups = min(groups, 40)
        inputs, outputs = (c.pick("channels", [1, 2, 3, 4, 5, 7, 8, 16]) for _ in range(2))
    elif style == "narrow":
        groups, inputs = 1, c.pick("inputs", [1, 3, 8, 13, 16, 40, 101])
        outputs = c.pick("outputs", [1, 3, 4, 8, 12, 16, 21, 24, 40, 48, 72, 80])

    def each(name, options):
        return tuple(c.pick(name, options) for _ in range(2))

    kernel = each("kernel", [1, 2, 3, 3, 3, 5, 7])
    begin, end = (tuple(c.pick("padding", [0, k // 2, k // 2]) for k in kernel) for _ in range(2))
    strides, dilations = each("stride", [1, 1, 2]), each("dilation", [1, 1, 1, 1, 2])
    window = Window(strides, dilations, begin, end, groups, False, ())
    sizes = [c.pick("height", [1, 2, 5, 8, 11]), c.pick("width", [1, 3, 7, 16, 29, 61])]
    sizes, batch = list(fitting(window, sizes, kernel)), c.pick("batch", [1, 1, 1, 2])
    return convolution(batch, inputs, outputs, sizes, kernel, window, c.chance("last"))


def matrix_product(a_batch, b_batch, m, k, n, transpose):
    rank = max(len(a_batch), len(b_batch)) + 2
    w_rank = len(b_batch) + 2

    def open_sizes(a, b):
        batches = [(False,) * (rank - len(side)) + side[:-2] for side in (a, b)]
        return (*map(any, zip(*batches, strict=True)), a[-2], b[-2 if transpose else -1])

    return Contraction(
        op="matmul",
        attributes=["transpose_b"] * transpose,
        x_shape=(*a_batch, m, k),
        w_shape=(*b_batch, n, k) if transpose else (*b_batch, k, n),
        apply=lambda a, b: a @ (b.swapaxes(-1, -2) if transpose else b),
        open_sizes=open_sizes,
        products=k,
        channels=n,
        w_axis=w_rank - 1 - transpose,
        y_axis=rank - 1,
        x_reduced=len(a_batch) + 1,
        w_reduced=w_rank - 2 + transpose,
        # A dynamic size is never stretched.
        x_fixed=[axis for axis, size in enumerate(a_batch) if size == 1],
        w_fixed=[axis for axis, size in enumerate(b_batch) if size == 1],
    )


def any_matmul(c):
    batch = [operands.size(c, "batch", [1, 2, 3]) for _ in range(c.pick("batches", [0, 0, 1, 2]))]

    def side(ranks):
        kept = batch[len(batch) - c.pick("batch rank", ranks) :]
        return [1 if c.chance("broadcast", 4) else size for size in kept]

    ranks = list(range(len(batch) + 1))
    m, n = operands.size(c, "m", ROWS), operands.size(c, "n", COLUMNS)
    k = operands.size(c, "k", COLUMNS + [64, 96, 128, 257, 1024])
    return matrix_product(side(ranks[::-1]), side(ranks), m, k, n, c.chance("transpose"))


def accumulator_form(p, op, storages=MOSTLY_BYTES):
    c = p.choices
    grain = op.w_axis if c.chance("per channel") else None
    x_scheme, w_scheme = (operands.scheme(c, g, storages, uniform=True) for g in (None, grain))
    x = operands.quantized(p, op.x_shape, x_scheme, False, op.x_fixed, in_range=True)
    is_constant = not c.chance("run-time weights", 4)
    w = operands.quantized(p, op.w_shape, w_scheme, is_constant, op.w_fixed, in_range=True)
    total = op.apply(*(v.data - v.scheme.spread(v.zero_point, v.shape) for v in (x, w)))
    bias = None
    if c.chance("bias"):
        most = c.pick("bias size", [10000, 10000, 2**31])
        bias = operands.source(p, c.data.randint(-most, most, op.channels), "i32", is_constant)
        total = total + op.along_channels(bias.data)
    scale = x.scale * (w.scale if grain is None else np.resize(w.scale, op.channels))
    scheme = Scheme("i32", None if grain is None else op.y_axis, None)
    dynamic = op.open_sizes(x.dynamic, w.dynamic)
    y = tensor(oracle.wrap_to_i32(total), "i32", dynamic, scheme=scheme, scale=np.asarray(scale))
    y = p.op(op.op, [x, w, bias], y, op.attributes)
    ending = c.pick("ending", ["parts", "requantize", "dequantize"])
    if ending == "parts":
        elementwise.output_parts(p, y)
    elif ending == "dequantize":
        p.output(elementwise.dequantized(p, y))
    else:
        p.output(operands.storage_of(p, requantized_to_fit(p, y)))


def requantized_to_fit(p, y):
    c = p.choices
    scheme = Scheme(c.pick("result storage", ["i8", "ui8", "ui8", "i16", "i4"]))
    largest = np.abs(oracle.dequantize(y.data, *y.parameters)).max(initial=1e-3)
    s = np.float32(largest / 2 ** (formats.width(scheme.storage) - 1))
    s = p.constant(operands.parameter(s, "f32", scheme, y))
    z = p.constant(operands.parameter(operands.codes(c, (), scheme.storage), "i32", scheme, y))
    roundings = [None, None, "single", "double"] if np.all(y.scale > 0) else [None]
    return elementwise.requantized(p, y, scheme, s, z, c.pick("rounding", roundings))


def real_operand(p, dims, fixed, kept, reduced, block, is_weight):
    c = p.choices
    is_constant = is_weight and not c.chance("run-time weights", 4)
    style = c.pick("operand", ["tensor", "kept", "kept", "blocks", "blocks", "any", "float"])
    reals = c.data.standard_normal(dims).astype(np.float32)
    if style == "float" or (not is_weight and c.chance("weight only", 4)):
        element = c.pick("real type", elementwise.REAL_TYPES)
        return operands.source(p, formats.round_to(reals, element), element, is_constant, fixed)
    blocks = tuple(block if axis == reduced else 1 for axis in range(len(dims)))
    grains = {"tensor": None, "kept": kept, "blocks": blocks}
    grain = grains[style] if style in grains else operands.granularity(c, len(dims))
    storages = MOSTLY_BYTES + ["i4", "ui4"] * 2 * is_weight + formats.FLOAT_STORAGE
    scheme = operands.scheme(c, grain, storages)
    if not is_weight and c.chance("chosen at run time", 3):
        x = operands.source(p, reals, "f32", False, fixed)
        return elementwise.dynamically_quantized(p, x, elementwise.signed_if_symmetric(scheme))
    return operands.quantized(p, dims, scheme, is_constant, fixed, in_range=not c.chance("far", 4))


def real_values(v):
    return (oracle.dequantize(v.data, *v.parameters) if v.scheme else v.data).astype(np.float64)


def magnitudes(x, w):
    """What stands for abs(w) in the real form's bound."""
    table = x.scheme and x.scheme.table
    has_integers = x.scheme and (x.scheme.is_uniform or table and table.element == "i8")
    if not (has_integers and w.scheme and w.scheme.has_offset):
        return np.abs(real_values(w))
    s, o = (w.scheme.spread(part, w.shape).astype(np.float64) for part in (w.scale, w.zero_point))
    return np.abs(w.data * s) + np.abs(o)


def real_result(op, x, w, bias):
    """The exact result, and as its slack the real form's bound plus what the operands bring."""
    a, b = real_values(x), real_values(w)
    offset = op.along_channels(bias.data.astype(np.float64)) if bias else 0
    a_slack, b_slack = (np.broadcast_to(v.slack, v.shape) for v in (x, w))
    magnitude = op.apply(np.abs(a), np.abs(b))
    widest = op.apply(np.abs(a) + a_slack, np.abs(b) + b_slack)
    terms = op.apply(np.abs(a) + a_slack, magnitudes(x, w) + b_slack)
    slack = widest - magnitude + oracle.real_form_bound(op.products, terms + np.abs(offset))
    return tensor(op.apply(a, b) + offset, "f32", op.open_sizes(x.dynamic, w.dynamic), slack=slack)


def real_form(p, op):
    c, rank = p.choices, len(op.x_shape)
    block = c.pick("block", [32, 32, 16, 4, 3])
    per_token = tuple(None if axis == op.x_reduced else 1 for axis in range(rank))
    x_kept = c.pick("kept", [per_token, rank - 2] if op.op == "matmul" else [0, op.x_reduced])
    x = real_operand(p, op.x_shape, op.x_fixed, x_kept, op.x_reduced, block, False)
    w = real_operand(p, op.w_shape, op.w_fixed, op.w_axis, op.w_reduced, block, True)
    bias = None
    if c.chance("bias"):
        data = c.data.standard_normal(op.channels).astype(np.float32)
        bias = operands.source(p, data, "f32", c.chance("constant bias"))
    y = real_result(op, x, w, bias)
    if c.chance("dequantize first", 3):
        x, w = (elementwise.dequantized(p, v) if v.scheme else v for v in (x, w))
    p.output(p.op(op.op, [x, w, bias], y, op.attributes))


def conv(p):
    accumulator_form(p, any_convolution(p.choices, transposed=False))


def conv_transpose(p):
    accumulator_form(p, any_convolution(p.choices, transposed=True))


def layer(p):
    accumulator_form(p, network_layer(p.choices), ["i8", "ui8"])


def uneven_layer(p):
    accumulator_form(p, uneven_convolution(p.choices), ["i8", "ui8"])


def matmul(p):
    accumulator_form(p, any_matmul(p.choices))


def real_conv(p):
    c = p.choices
    wide = c.chance("network layer", 5)
    real_form(p, network_layer(c) if wide else any_convolution(c, c.chance("transposed", 3)))


def real_matmul(p):
    real_form(p, any_matmul(p.choices))


def in_blocks(dims, reduced, size):
    return tuple(size if axis == reduced else 1 for axis in range(len(dims)))


def block_layer(p):
    """A linear layer of a language model, large enough to be lowered to loops."""
    c = p.choices
    m, n = c.pick("m", [1, 2, 5, 17]), c.pick("n", [64, 96, 136, 200])
    block = c.pick("block", [32, 32, 16, 64])
    k = block * c.pick("blocks", [2, 7, 12, 32, 35]) - c.pick("short", [0, 0, 0, 2, 5])
    op = matrix_product([1] * c.chance("batch"), [], m, k, n, not c.chance("plain", 4))
    storages = ["i4", "i4", "ui4", "ui4", "i2", "i8", "ui8", "f4E2M1FN"]
    grain = op.w_axis if c.chance("per channel", 5) else in_blocks(op.w_shape, op.w_reduced, block)
    scheme = operands.scheme(c, grain, storages)
    w = operands.quantized(p, op.w_shape, scheme, c.chance("constant"), (0, 1), in_range=True)
    reals = c.data.standard_normal(op.x_shape).astype(np.float32)
    x = operands.source(p, reals, "f32", False, [*op.x_fixed, op.x_reduced])
    style = c.pick("activations", ["float", "per token", "per token", "in blocks"])
    if style != "float":
        grain = in_blocks(op.x_shape, op.x_reduced, block if style == "in blocks" else None)
        scheme = Scheme("i8", grain, c.pick("zero point", ["i32", None]))
        x = elementwise.dynamically_quantized(p, x, scheme)
    p.output(p.op(op.op, [x, w], real_result(op, x, w, None), op.attributes))
