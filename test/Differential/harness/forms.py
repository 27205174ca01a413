"""One program for each form of product, with what its report must say."""

from dataclasses import dataclass, replace

import numpy as np

from . import contractions, formats, operands
from .choices import Choices
from .contractions import Contraction
from .oracle import Scheme, Window
from .program import Program, Value, scalar, tensor


@dataclass(frozen=True)
class Side:
    """An operand. It is float if `grain` is None."""

    element: str
    # "tensor", "channel", "token", or the size of a block along the sum.
    grain: str | int | None = "tensor"
    # "constant", the type of one that is known only at run time, or None if symmetric.
    zero_point: str | None = None
    scale: str = "f32"
    is_constant: bool = False
    # The type of the offset, and that of a table's entries.
    offset: str | None = None
    table: str | None = None
    # The storage of the scales and offsets, if they are quantized in turn.
    inner: str | None = None


@dataclass(frozen=True)
class Form:
    op: Contraction
    x: Side
    w: Side
    products: str = "integer"
    # A part of the reason.
    reason: str = ""
    # The leading dimensions of the input whose sizes are dynamic.
    dynamic: int = 0
    result: str = "f32"
    has_kernel: bool = True


def matmul(*x_shape: int, transpose: bool = True) -> Contraction:
    return contractions.matrix_product(x_shape[:-2], (), *x_shape[-2:], 20, transpose)


def conv(inputs: int, size: int, groups: int = 1, transposed: bool = False) -> Contraction:
    extra = (0, 0) if transposed else ()
    window = Window((1 + transposed, 1), (1, 1), (1, 1), (1, 1), groups, transposed, extra)
    outputs, sizes = 1 if inputs == 1 else 12, (size + 1, size + 2)
    return contractions.convolution(2, inputs, outputs, sizes, (size, size), window, False)


FLOAT = Side("f32", None)
I8, U8, I16 = Side("i8"), Side("ui8", zero_point="constant"), Side("i16")
U16, TOKENS = Side("ui16", zero_point="constant"), Side("i8", "token", "i8")
W8, W4 = Side("i8", "channel", is_constant=True), Side("i4", 32, is_constant=True)
WU8 = Side("ui8", "channel", "constant", is_constant=True)


def with_scales(form: Form, element: str) -> Form:
    x, w = (replace(side, scale=element) for side in (form.x, form.w))
    return replace(form, x=x, w=w, result=element)


BYTES = {
    "matmul": Form(matmul(5, 64), I8, W8),
    "conv": Form(conv(8, 3), U8, W8),
    "depthwise": Form(conv(1, 3, groups=32), U8, WU8),
    "transposed": Form(conv(8, 3, transposed=True), U8, W8),
    "packed": Form(matmul(2, 64), U8, replace(W4, grain="channel")),
    "short blocks": Form(matmul(2, 24), I8, replace(W4, grain=6), has_kernel=False),
    "long": Form(matmul(2, 150000), U8, replace(W8, is_constant=False)),
}
# All of these but "ui16 depthwise" have sums that overflow i32.
WIDE = {
    "i16 matmul": Form(matmul(7, 1100), I16, W8),
    "ui16 matmul": Form(matmul(2, 1024, transpose=False), U16, WU8),
    "i16 with a zero point": Form(matmul(2, 3, 2001), replace(U16, element="i16"), W8, dynamic=2),
    "i16 conv": Form(conv(130, 3), I16, W8),
    "ui16 grouped": Form(conv(130, 3, groups=2), U16, WU8),
    "ui16 transposed": Form(conv(300, 3, transposed=True), U16, W8),
    "ui16 depthwise": Form(conv(1, 3, groups=32), U16, WU8),
    "i16 wide depthwise": Form(conv(1, 31, groups=16), I16, W8),
    "i16 by i4": Form(matmul(6, 16384), I16, Side("i4", "channel", is_constant=True)),
}
WIDE_AT_RUN_TIME = {
    "i16 tokens": Form(
        matmul(3, 1100), Side("i16", "token", "i16"), replace(W8, is_constant=False)
    ),
    "i16 long blocks": Form(matmul(6, 2200), I16, replace(W8, grain=1100)),
    "ui16 blocks": Form(matmul(2, 64), U16, replace(W8, grain=32)),
}
ARGUMENT = {"is_constant": False, "zero_point": "i8"}
DYNAMIC = {
    "rows": Form(matmul(3, 64), Side("i8", "channel"), W8),
    "rows with zero points": Form(matmul(7, 64), replace(TOKENS, grain="channel"), W8, dynamic=1),
    "unsigned tokens": Form(matmul(3, 64), Side("ui8", "token", "ui8"), WU8),
    "tokens": Form(matmul(2, 7, 64), TOKENS, W8, dynamic=2),
    "tokens by arguments": Form(matmul(2, 3, 64), TOKENS, replace(W8, **ARGUMENT), dynamic=2),
    "tokens by i4 channels": Form(matmul(3, 64), TOKENS, replace(W4, grain="channel")),
    "one token by groups": Form(matmul(1, 1, 96), TOKENS, W4),
    "tokens by groups": Form(matmul(2, 7, 96), TOKENS, W4, dynamic=2),
    "symmetric tokens by groups": Form(matmul(3, 96), Side("i8", "token"), W4, dynamic=1),
    "rows by groups": Form(matmul(3, 64, transpose=False), replace(TOKENS, grain="channel"), W4),
    "tokens by group arguments": Form(matmul(2, 3, 96), TOKENS, replace(W4, **ARGUMENT), dynamic=2),
    "tokens by i8 groups": Form(matmul(3, 64), TOKENS, Side("i8", 32, "i8")),
    "blocks by groups": Form(matmul(3, 64), replace(TOKENS, grain=32), W4),
    "i32 zero points": Form(matmul(3, 64), replace(TOKENS, zero_point="i32"), W8),
}
DYNAMIC |= {
    f"{name} in {element}": with_scales(DYNAMIC[name], element)
    for name in ("tokens", "tokens by groups")
    for element in ("bf16", "f16")
}
BLOCKS = Side("i8", 32)
Q4_1 = Side("ui4", 32, scale="f16", is_constant=True, offset="f16")
Q4_K = replace(Q4_1, scale="f32", offset="f32", inner="ui6")
IQ4 = Side("ui4", 32, scale="f16", is_constant=True, table="i8")
SHIPPED = {
    "blocks by i5": Form(matmul(3, 256), BLOCKS, replace(W4, element="i5", scale="f16")),
    "blocks by ui1": Form(matmul(3, 256), BLOCKS, replace(W4, element="ui1")),
    "blocks by offsets": Form(matmul(7, 256), BLOCKS, Q4_1, dynamic=1),
    "rows by offsets": Form(matmul(3, 256), Side("i8", "token"), Q4_1),
    "blocks by two levels": Form(matmul(3, 512), BLOCKS, Q4_K),
    "long blocks by i6": Form(
        matmul(1, 512), Side("i8", 256), replace(W4, element="i6", grain=16, inner="i8")
    ),
    "blocks by a table": Form(matmul(3, 256), BLOCKS, IQ4),
}
CPU = "float on the CPU"
FLOATS = {
    "floats": Form(matmul(3, 64), FLOAT, FLOAT, "float", "no operand is quantized"),
    "weight only": Form(matmul(3, 64), FLOAT, W4, "float", "the input is float"),
    "float weight": Form(conv(8, 3), U8, FLOAT, "float", "the weight is float"),
    "fp8": Form(matmul(3, 64), Side("f8E4M3FN"), W8, "float", "its codes are floats"),
    "float zero point": Form(matmul(3, 64), Side("i8", zero_point="f32"), W8, "float", "is float"),
    "fp6": Form(matmul(3, 64), BLOCKS, replace(W4, element="f6E2M3FN"), "float", "are floats"),
    "float table": Form(matmul(3, 64), BLOCKS, replace(IQ4, table="f32"), "float", "table"),
    "no blocks": Form(matmul(3, 64), I8, replace(W8, grain=1), "float", "with each term"),
    "i16 by i16": Form(matmul(3, 64), I16, Side("i16"), CPU, "codes are too wide"),
    "any zero point": Form(conv(8, 3), Side("i8", zero_point="i32"), W8, CPU, "may be too large"),
    "odd blocks": Form(matmul(3, 63), I8, replace(W8, grain=7), CPU, "an odd size"),
    "input blocks": Form(conv(8, 3), Side("i8", 4), W8, CPU, "input is not per tensor"),
    "ui16 by groups": Form(matmul(3, 64), U16, W4, CPU, "may not fit i16"),
}
GROUPS = {"bytes": BYTES, "wide": WIDE, "wide-at-run-time": WIDE_AT_RUN_TIME}
GROUPS |= {"dynamic": DYNAMIC, "shipped": SHIPPED, "floats": FLOATS}


def lopsided(c: Choices, shape: tuple[int, ...], storage: str, axis: int) -> np.ndarray:
    """Codes that are mostly near one end of the range, and near the other in the next slice."""
    if formats.is_float(storage):
        return operands.codes(c, shape, storage)
    low, high = formats.limits(storage)
    inward = c.data.randint(0, (high - low + 4) // 4, shape)
    near = np.where(np.indices(shape)[axis] % 2, low + inward, high - inward)
    return np.where(c.data.random_sample(shape) < 0.1, c.data.randint(low, high + 1, shape), near)


def operand(
    p: Program, side: Side, shape: tuple[int, ...], kept: int, reduced: int, dynamic: int
) -> Value:
    c, axes = p.choices, range(len(shape))
    opens = tuple(axis < dynamic for axis in axes)
    if side.grain is None:
        return p.argument(tensor(np.float32(c.data.standard_normal(shape)), "f32", opens))
    block = side.grain if isinstance(side.grain, int) else None
    blocks = tuple(block if axis == reduced else 1 for axis in axes)
    grain = {"tensor": None, "channel": kept}.get(side.grain, blocks)
    part = side.zero_point and ("f32" if side.zero_point == "f32" else "i32")
    table = side.table and operands.table(c, formats.width(side.element), side.table)
    scheme = Scheme(side.element, grain, side.offset or part, side.scale, bool(side.offset), table)
    codes = tensor(lopsided(c, shape, side.element, kept), side.element, opens)
    codes, dims = p.source(codes, side.is_constant), scheme.parameter_shape(shape)
    scales = formats.round_to(c.data.uniform(0.001, 0.01, dims), side.scale)
    is_chosen = side.grain != "tensor" and not side.is_constant

    def define(data, element):
        value = operands.parameter(data, element, scheme, codes)
        if not side.inner:
            return p.source(value, not is_chosen)
        inner = Scheme(side.inner, (1, 256 // side.grain), None, "f16")
        return operands.in_two_levels(p, value, inner, not is_chosen)

    s = define(scales, side.scale)
    z = side.offset and define(formats.round_to(-8 * scales, side.offset), side.offset)
    if side.zero_point:
        low, high = formats.limits(side.element)
        middle = c.data.randint(low + (high - low) // 3, high - (high - low) // 3, dims)
        element = "i32" if side.zero_point == "constant" else side.zero_point
        middle = np.asarray(middle, np.float32 if element == "f32" else np.int64)
        z = operands.parameter(middle, element, scheme, codes)
        z = p.source(z, side.zero_point == "constant")
    return operands.make(p, codes, scheme, s, z)


def build(name: str, form: Form, integer_only: bool = False) -> Program:
    p, op = Program(Choices(name, 0, None)), form.op
    p.flags = ["--no-specialize"]
    x = operand(p, form.x, op.x_shape, 0, op.x_reduced, form.dynamic)
    w = operand(p, form.w, op.w_shape, op.w_axis, op.w_reduced, 0)
    bias = p.constant(tensor(np.float32(p.choices.data.standard_normal(op.channels))))
    y = contractions.real_result(op, x, w, bias)
    if form.result != "f32":
        half_step = 2.0 ** {"bf16": -8, "f16": -11}[form.result]
        y = replace(y, element=form.result, slack=y.slack + (np.abs(y.data) + y.slack) * half_step)
    y = p.op(op.op, [x, w, bias], y, op.attributes)
    if integer_only:
        # The sizes of a dequantized tensor may still be asked for.
        clean_up = ["--resolve-ranked-shaped-type-result-dims", "--canonicalize"]
        p.passes = ["--quant-ops-integer-only", *clean_up]
        p.forbidden = [r"quant_ops\.(de)?quantize", r"arith\.(add|mul)f", r"-> tensor<\S*f32>"]
        s = np.float32(np.abs(y.data).max() / 30000)
        # A value is within 0.3 steps of exact before it is rounded.
        codes = tensor(y.data / s, "i16", y.dynamic, slack=0.8, scheme=Scheme("i16", None, None))
        y = operands.storage_of(p, p.op("quantize", [y, p.constant(scalar(s))], codes))
    p.output(y)
    return p
