"""Linear layers of language models, with weights in the formats that such models ship in."""

import math
from dataclasses import dataclass, replace

import numpy as np

from . import contractions, elementwise, formats, operands, oracle
from .contractions import in_blocks
from .oracle import Scheme

ROWS = [1, 1, 1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 31, 32, 33, 48, 64, 70]
COLUMNS = [1, 7, 16, 17, 32, 33, 47, 48, 64, 64, 65, 96, 129, 200]


@dataclass(frozen=True)
class Format:
    storage: str
    # The size of a block along the sum, or None for the whole row.
    block: int | None
    # The type of each, or the format whose dequantize it is.
    scale: "str | Format" = "f16"
    offset: "str | Format | None" = None
    # The type of a table's entries.
    table: str | None = None
    zero_point: str | None = None


KNOWN = {
    "Q4_0": Format("i4", 32),
    "Q4_1": Format("ui4", 32, offset="f16"),
    "Q5_0": Format("i5", 32),
    "Q5_1": Format("ui5", 32, offset="f16"),
    "Q8_0": Format("i8", 32),
    "Q2_K": Format("ui2", 16, Format("ui4", 16), Format("ui4", 16)),
    "Q3_K": Format("i3", 16, Format("i6", 16)),
    "Q4_K": Format("ui4", 32, Format("ui6", 8), Format("ui6", 8)),
    "Q5_K": Format("ui5", 32, Format("ui6", 8), Format("ui6", 8)),
    "Q6_K": Format("i6", 16, Format("i8", 16)),
    "IQ4_NL": Format("ui4", 32, table="i8"),
    "IQ4_XS": Format("ui4", 32, Format("i6", 8), table="i8"),
    "MXFP4": Format("f4E2M1FN", 32, formats.E8M0),
    "MXFP6": Format("f6E2M3FN", 32, formats.E8M0),
    "NVFP4": Format("f4E2M1FN", 16, Format("f8E4M3FN", None, "f32")),
    "NF4": Format("ui4", 64, "f32", table="f32"),
    "nested NF4": Format("ui4", 64, Format("ui8", 256, "f32", table="f32"), table="f32"),
    "GPTQ": Format("ui4", 128, zero_point="i32"),
}


def any_format(c):
    """One that no file has, but that is as valid."""

    def level(element):
        if element not in ("f32", "f16") or not c.chance("two levels", 3):
            return element
        inner = operands.scheme(c, None, ["i8", "ui8", "i4", "ui4", "f8E4M3FN"])
        return like(inner, c.pick("outer block", [8, 16, 2, 3, None]), lambda element: element)

    def like(scheme, block, part):
        offset, z = (
            (part(scheme.zero_point), None) if scheme.has_offset else (None, scheme.zero_point)
        )
        table = scheme.table and scheme.table.element
        return Format(scheme.storage, block, part(scheme.scale), offset, table, z)

    storages = ["i4", "ui4", "i2", "ui2", "i8", "ui8"] * 3 + formats.ODD_STORAGE
    scheme = operands.scheme(c, (1, 1), storages + formats.FLOAT_STORAGE)
    return like(scheme, c.pick("block", [32, 16, 64, 128, 256, None]), level)


def scheme_of(c, form, shape, reduced):
    def element(part):
        return "f32" if isinstance(part, Format) else part

    grain = in_blocks(shape, reduced, form.block)
    if not form.block and (formats.is_float(form.storage) or form.scale != formats.E8M0):
        grain = c.pick("whole rows", [1 - reduced, 1 - reduced, grain, None])
    third = element(form.offset) or form.zero_point
    table = form.table and operands.table(c, formats.width(form.storage), form.table)
    return Scheme(form.storage, grain, third, element(form.scale), bool(form.offset), table)


def weight(p, form, shape, reduced, is_constant, size=1.0):
    """Its values are up to about `size`."""
    c, scheme = p.choices, scheme_of(p.choices, form, shape, reduced)
    fixed = () if c.chance("open weight", 4) else range(len(shape))
    codes = operands.codes(c, shape, scheme.storage)
    storage = operands.source(p, codes, scheme.storage, is_constant, fixed)
    dims = scheme.parameter_shape(shape)
    reach = np.abs(scheme.table.values if scheme.table else formats.limits(scheme.storage)).max()

    def part(form, size):
        if isinstance(form, Format) and len(dims) == 2:
            return elementwise.dequantized(p, weight(p, form, dims, reduced, is_constant, size))
        element = "f32" if isinstance(form, Format) else form
        data = size * c.data.uniform(0.1, 1, dims)
        data = data if element == formats.E8M0 else data * c.data.choice([-1, 1], dims)
        value = operands.parameter(oracle.stored(data, element), element, scheme, storage)
        return p.source(value, is_constant)

    s, z = part(form.scale, size / reach), form.offset and part(form.offset, size)
    if form.zero_point:
        z = operands.parameter(*operands.zero_points(c, dims, scheme, True), scheme, storage)
        z = p.source(z, is_constant)
    return operands.make(p, storage, scheme, s, z)


def draw_layer(c):
    form = any_format(c) if c.chance("any format") else KNOWN[c.pick("format", KNOWN)]
    k = c.pick("k", [256, 256, 512, 768, 1024, 32, 64, 96, 576])
    k -= c.pick("short", [0] * 6 + [16, 2, 5])
    batch = c.pick("batch", [[], [], [], [1], [2]])
    m, n = c.pick("m", ROWS), c.pick("n", COLUMNS)
    return form, contractions.matrix_product(batch, [], m, k, n, not c.chance("plain", 4))


def activations(p, op, element="f32"):
    """Some channels are far larger than the others, and some blocks are zero."""
    c, k = p.choices, op.products
    reals = c.data.standard_normal(op.x_shape) * operands.sprinkle(c, np.ones(k), [30, 0.01], 0.03)
    reals[..., : c.pick("zeros", [0, 0, 0, 40])] = 0
    fixed = op.x_fixed + [op.x_reduced] * (not c.chance("open k", 4))
    return operands.source(p, formats.round_to(reals, element), element, False, fixed)


def draw_bias(p, op):
    c = p.choices
    if not c.chance("bias", 3):
        return None
    data = np.float32(c.data.standard_normal(op.channels))
    return operands.source(p, data, "f32", c.chance("constant bias"))


def language_layer(p):
    """Against floats, or symmetric i8 with a scale for each row or block."""
    c = p.choices
    form, op = draw_layer(c)
    w = weight(p, form, op.w_shape, op.w_reduced, not c.chance("run-time weights", 4))
    x = activations(p, op)
    style = c.pick("activations", ["float", "rows", "blocks", "blocks", "other blocks"])
    if style != "float":
        blocks = {"rows": None, "blocks": form.block}
        block = blocks.get(style, c.pick("input block", [256, 256, 32, 16, 64, 128]))
        scheme = Scheme("i8", in_blocks(op.x_shape, op.x_reduced, block), None)
        if not block and len(op.x_shape) == 2 and c.chance("per channel"):
            scheme = replace(scheme, granularity=0)
        if c.chance("given codes", 4):
            x = operands.quantized(p, op.x_shape, scheme, False, op.x_fixed)
        else:
            x = elementwise.dynamically_quantized(p, x, scheme)
    bias = draw_bias(p, op)
    y = contractions.real_result(op, x, w, bias)
    if c.chance("dequantize first", 5):
        w = elementwise.dequantized(p, w)
    p.output(p.op(op.op, [x, w, bias], y, op.attributes))


def stays_float(w, op, block):
    """Whether the products of `w` and of i8 in such blocks cannot be integer."""
    table, run = w.scheme.table, w.scheme.blocks(2)[op.w_reduced]
    has_integers = w.scheme.is_uniform or w.scheme.has_offset or table and table.element == "i8"
    is_split = run and (run < op.products or w.dynamic[op.w_reduced])
    return not has_integers or is_split and math.gcd(run, block or 0) == 1


def check_quantized(p, op, x, w, weight, scheme):
    """The product must be that of the activations' codes, and within the pass's bound of that of
    the activations. `weight` is `w` or its dequantize."""
    s, _ = oracle.choose_parameters(x.data, scheme)
    codes = replace(x, data=oracle.quantize(x.data, s, None, scheme), scheme=scheme, scale=s)
    bias = draw_bias(p, op)
    y = contractions.real_result(op, codes, w, bias)
    y = p.op(op.op, [x, weight, bias], y, op.attributes)
    p.output(y)
    largest = np.maximum(*map(np.abs, oracle.finite_extremes(x.data, scheme)))
    moved = op.apply(scheme.spread(largest, x.shape) / 253.9, np.abs(contractions.real_values(w)))
    p.output(replace(y, data=contractions.real_result(op, x, w, bias).data, slack=y.slack + moved))


def quantized_convolution(p):
    c = p.choices
    op = contractions.any_convolution(c, c.chance("transposed", 3))
    grain = op.w_axis if c.chance("per channel") else None
    w = operands.quantized(
        p, op.w_shape, operands.scheme(c, grain, ["i8", "ui8", "i4"], True), True
    )
    sizes = 2.0 ** c.data.randint(-4, 4, op.x_shape[:1] + (1,) * (len(op.x_shape) - 1))
    x = operands.source(p, np.float32(c.data.standard_normal(op.x_shape) * sizes), "f32")
    check_quantized(p, op, x, w, w, Scheme("i8", 0, None))


def quantized_activations(p):
    """Weight-only products of one input, through --quant-ops-quantize-activations."""
    c = p.choices
    option = c.pick("option", ["", "", "per-row", "block-size=32", "block-size=256"])
    p.passes = [f"--quant-ops-quantize-activations{'=' * bool(option)}{option}"]
    if c.chance("convolution", 5):
        return quantized_convolution(p)
    form, op = draw_layer(c)
    x = activations(p, op, c.pick("real type", elementwise.REAL_TYPES))
    for _ in range(c.pick("products", [1, 1, 2])):
        w = weight(p, form, op.w_shape, op.w_reduced, not c.chance("run-time weights", 4))
        block = {"": form.block, "per-row": None}.get(option, option.partition("=")[2])
        block = block and int(block)
        if stays_float(w, op, block):
            y = contractions.real_result(op, x, w, None)
            p.output(p.op(op.op, [x, w], y, op.attributes))
        else:
            real = c.pick("dequantized to", [None, None, "f32", "bf16"])
            scheme = Scheme("i8", in_blocks(op.x_shape, op.x_reduced, block), None)
            check_quantized(p, op, x, w, elementwise.dequantized(p, w, real) if real else w, scheme)
        form = KNOWN[c.pick("format", KNOWN)]
