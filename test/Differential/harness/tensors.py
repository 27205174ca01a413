"""Steps of a mixed program without control flow. Any size may be dynamic.

Each takes a tensor of f32, and returns it unchanged if the op does not suit its shape.
"""

import itertools
from dataclasses import replace

import numpy as np

from . import contractions, elementwise, operands, upstream
from .oracle import Scheme, Window
from .program import names_of, tensor, types_of
from .scope import FILLS, SIZES
from .upstream import generic, ins, loops, outs

MAX_RANK = 4
ARITHMETIC = {"addf": np.add, "subf": np.subtract, "maximumf": np.maximum, "minimumf": np.minimum}


def listed(entries):
    return f"[{', '.join(map(str, entries))}]"


def spliced(entries, axis, *new):
    return (*entries[:axis], *new, *entries[axis + 1 :])


def any_axis(s, x):
    return s.c.pick("axis", range(len(x.shape)))


def span(size, stride):
    return (size - 1) * stride + 1 if size else 0


def place(s, whole, shape, dynamic, strides):
    """Draws where a slice lies in `whole`. Returns its NumPy index, and its text."""
    index, offsets = [], []
    # Only a slice such as x[:m, :n] can pass for the start of its buffer.
    is_prefix = set(strides) == {1} and s.c.chance("prefix")
    for room, size, stride in zip(whole.shape, shape, strides, strict=True):
        count = room - max(span(size, stride), 1) + 1
        offset, text = (0, "0") if is_prefix and count else s.position(count)
        index.append(slice(offset, offset + span(size, stride), stride))
        offsets.append(text)
    sizes = [s.size(size, is_open) for size, is_open in zip(shape, dynamic, strict=True)]
    steps = [s.size(stride, not is_prefix and s.c.chance("open stride", 6)) for stride in strides]
    return tuple(index), " ".join(map(listed, (offsets, sizes, steps)))


def any_strides(s, shape):
    options = [1, 2, 2, 3] if s.c.chance("strided") else [1]
    return [s.c.pick("stride", options) for _ in shape]


def extracted(s, x, shape, strides, dropped=None):
    dynamic = tuple(axis != dropped and s.is_open() for axis in range(len(shape)))
    index, text = place(s, x, shape, dynamic, strides)
    result = tensor(x.data[index], "f32", dynamic)
    if dropped is not None:
        result = tensor(result.data.squeeze(dropped), "f32", spliced(dynamic, dropped))
    return s.p.emit(f"tensor.extract_slice {x.name}{text} : {x.type} to {result.type}", result)


def extract_slice(s, x):
    strides = any_strides(s, x.shape)
    most = [-(-size // stride) for size, stride in zip(x.shape, strides, strict=True)]
    shape = [n and operands.size(s.c, "size", [n, *range(n, 0, -1)]) for n in most]
    dropped = any_axis(s, x)
    if len(shape) > 1 and shape[dropped] and s.c.chance("drop", 3):
        return extracted(s, x, spliced(shape, dropped, 1), strides, dropped)
    return extracted(s, x, shape, strides)


def inserted(s, x, whole, strides, added=None):
    shape, dynamic = list(x.shape), list(x.dynamic)
    if added is not None:
        shape.insert(added, 1)
        dynamic.insert(added, False)
    index, text = place(s, whole, shape, dynamic, strides)
    data = whole.data.copy()
    data[index] = x.data.reshape(shape)
    return s.p.emit(
        f"tensor.insert_slice {x.name} into {whole.name}{text} : {x.type} into {whole.type}",
        replace(whole, data=data),
    )


def around(s, shape, strides):
    """A shape with room for such a slice."""
    pairs = zip(shape, strides, strict=True)
    return [span(size, stride) + s.c.pick("room", [0, 0, 1, 2]) for size, stride in pairs]


def insert_slice(s, x):
    shape, added = list(x.shape), None
    if len(shape) < MAX_RANK and s.c.chance("add a dimension", 4):
        added = s.c.pick("axis", range(len(shape) + 1))
        shape.insert(added, 1)
    strides = any_strides(s, shape)
    return inserted(s, x, s.shaped(around(s, shape, strides)), strides, added)


def insert_pad(s, x):
    x = pad(s, x)
    strides = any_strides(s, x.shape)
    data = np.zeros(around(s, x.shape, strides))
    whole = s.fill(tensor(data, "f32", s.p.open_sizes(data)), s.c.pick("fill", FILLS))
    return inserted(s, x, whole, strides)


def insert_into_itself(s, x):
    ones = [1] * len(x.shape)
    shape = [s.c.pick("size", range(n, 0, -1)) if n else 0 for n in x.shape]
    return inserted(s, extracted(s, x, shape, ones) if s.c.chance("a part") else x, x, ones)


def fitted(s, x, like):
    """A tensor with the shape of `like`, and as much of `x` as fits."""
    if x.shape == like.shape:
        return x
    x, like, ones = s.real(x), s.real(like), [1] * len(like.shape)
    while len(x.shape) != len(like.shape):
        x = collapse(s, x) if len(x.shape) > len(like.shape) else expand(s, x)
    return inserted(s, extracted(s, x, list(map(min, x.shape, like.shape)), ones), like, ones)


def insert(s, x):
    if not x.data.size:
        return x
    at, texts = zip(*map(s.position, x.shape), strict=True)
    names = [text if text.startswith("%") else s.p.index(int(text)).name for text in texts]
    data = x.data.copy()
    data[at] = 99
    text = f"tensor.insert {upstream.number(s.p, 99).name} into {x.name}{listed(names)} : {x.type}"
    return s.p.emit(text, replace(x, data=data))


def padded(s, x, low, high, dynamic):
    """`low` and `high` each hold a number and its text for every dimension."""
    value = upstream.number(s.p, s.c.pick("fill", FILLS))
    amounts = [(before, after) for (before, _), (after, _) in zip(low, high, strict=True)]
    result = tensor(np.pad(x.data, amounts, constant_values=value.data), "f32", dynamic)
    low, high = (listed(text for _, text in side) for side in (low, high))
    indices = ", ".join(f"%i{d}: index" for d in range(len(x.shape)))
    return s.p.emit(
        f"tensor.pad {x.name} low{low} high{high} {{\n  ^bb0({indices}):\n"
        f"    tensor.yield {value.name} : f32\n  }} : {x.type} to {result.type}",
        result,
    )


def pad(s, x):
    def amount():
        number = s.c.pick("padding", [0, 1, 1, 2])
        return number, s.size(number, s.c.chance("open padding") and s.is_open())

    low, high = ([amount() for _ in x.shape] for _ in range(2))
    sides = zip(x.dynamic, low, high, strict=True)
    return padded(s, x, low, high, tuple(d or "%" in a + b for d, (_, a), (_, b) in sides))


def joined(s, parts, axis):
    opens = list(zip(*(x.dynamic for x in parts), strict=True))
    dynamic = spliced(tuple(map(all, opens)), axis, any(opens[axis]))
    result = tensor(np.concatenate([x.data for x in parts], axis), "f32", dynamic)
    names, types = names_of(parts), types_of(parts)
    return s.p.emit(f"tensor.concat dim({axis}) {names} : ({types}) -> {result.type}", result)


def concat(s, x):
    axis, parts = any_axis(s, x), [x]
    for _ in range(s.c.pick("parts", [1, 1, 2, 5])):
        size = operands.size(s.c, "size", [x.shape[axis], 1, 2])
        parts.insert(s.c.pick("side", [len(parts), 0]), s.shaped(spliced(x.shape, axis, size)))
    return joined(s, parts, axis)


def cast(s, x):
    return s.loosened(x)


def collapse(s, x):
    if len(x.shape) < 2:
        return x
    axis = s.c.pick("axis", range(len(x.shape) - 1))
    shape = (*x.shape[:axis], x.shape[axis] * x.shape[axis + 1], *x.shape[axis + 2 :])
    dynamic = (*x.dynamic[:axis], any(x.dynamic[axis : axis + 2]), *x.dynamic[axis + 2 :])
    result, groups = tensor(x.data.reshape(shape), "f32", dynamic), upstream.merged_at
    text = f"{x.name} {groups(axis, len(shape))} : {x.type} into {result.type}"
    return s.p.emit(f"tensor.collapse_shape {text}", result)


def expand(s, x):
    if len(x.shape) == MAX_RANK:
        return x
    axis = any_axis(s, x)
    size = x.shape[axis]
    outer = s.c.pick("factor", [n for n in range(1, max(size, 2) + 1) if size % n == 0])
    opens = [(True, True), (True, True), (False, True)] + [(True, False)] * (size > 0)
    opens = s.c.pick("open factors", opens) if x.dynamic[axis] else (False, False)
    data = x.data.reshape(spliced(x.shape, axis, outer, size // outer))
    result = tensor(data, "f32", spliced(x.dynamic, axis, *opens))
    return s.p.emit(
        f"tensor.expand_shape {x.name} {upstream.merged_at(axis, len(x.shape))} "
        f"output_shape {listed(s.sizes(result))} : {x.type} into {result.type}",
        result,
    )


def destination(s, like):
    """An operand whose elements are all overwritten, so that any tensor will do."""
    if like.element == "f32" and s.c.chance("used destination", 4):
        return s.cast(s.shaped(like.shape), like.dynamic)
    return s.empty(like)


def transpose(s, x):
    order = s.c.pick("order", itertools.permutations(range(len(x.shape))))
    result = tensor(x.data.transpose(order), "f32", tuple(x.dynamic[d] for d in order))
    init = destination(s, result)
    text = f"{ins(x)} outs({init.name} : {init.type}) permutation = {list(order)}"
    return s.p.emit(f"linalg.transpose {text}", result)


def broadcast(s, x):
    if len(x.shape) == MAX_RANK:
        return x
    axis, size = s.c.pick("axis", range(len(x.shape) + 1)), operands.size(s.c, "size", SIZES[:5])
    dynamic = (*x.dynamic[:axis], s.is_open(), *x.dynamic[axis:])
    result = tensor(np.expand_dims(x.data, axis).repeat(size, axis), "f32", dynamic)
    init = destination(s, result)
    text = f"{ins(x)} outs({init.name} : {init.type}) dimensions = [{axis}]"
    return s.p.emit(f"linalg.broadcast {text}", result)


def reduced(s, x, init, axis, name, fn):
    data = fn.reduce(np.concatenate([np.expand_dims(init.data, axis), x.data], axis), axis)
    text = f"{ins(x)} outs({init.name} : {init.type}) dimensions = [{axis}]"
    return s.p.emit(f"linalg.reduce {{ arith.{name} }} {text}", replace(init, data=data))


def with_a_dimension(s, x):
    if x.shape:
        return x
    result = tensor(x.data.reshape(1))
    text = f"{x.name} [] output_shape [1] : {x.type} into {result.type}"
    return s.p.emit(f"tensor.expand_shape {text}", result)


def reduce(s, x):
    axis, name = any_axis(s, x), s.c.pick("reduction", ["maximumf", "minimumf", "addf"])
    like = tensor(x.data.sum(axis), "f32", spliced(x.dynamic, axis))
    if name == "addf":
        # Only a sum of small multiples of one step is exact in any order.
        x, init = s.real(s.quantized(x, s.scheme())), s.fill(like, s.c.pick("fill", FILLS))
    else:
        init = s.cast(s.shaped(like.shape), like.dynamic)
    return with_a_dimension(s, reduced(s, x, init, axis, name, ARITHMETIC[name]))


INTEGER_REDUCTIONS = {
    "maxsi": (np.maximum, 0),
    "minsi": (np.minimum, 255),
    "maxui": (np.maximum, 0),
    "minui": (np.minimum, 255),
    "andi": (np.bitwise_and, 255),
    "ori": (np.bitwise_or, 0),
    "xori": (np.bitwise_xor, 0),
    "addi": (np.add, 0),
}


def reduce_indices(s, x):
    axis, name = any_axis(s, x), s.c.pick("reduction", INTEGER_REDUCTIONS)
    codes = operands.storage_of(s.p, s.quantized(x, Scheme("ui8")))
    codes = s.p.cast("arith.index_castui", codes, replace(codes, element="index"))
    fn, start = INTEGER_REDUCTIONS[name]
    like = tensor(np.full(spliced(x.shape, axis), start), "index", spliced(x.dynamic, axis))
    init = s.p.emit(f"linalg.fill {ins(s.p.index(start))} {outs(s.empty(like))}", like)
    y = reduced(s, codes, init, axis, name, fn)
    y = s.p.cast("arith.index_cast", y, replace(y, element="i32"))
    y = s.p.cast("arith.sitofp", y, tensor(np.float32(y.data), "f32", y.dynamic))
    return with_a_dimension(s, y)


def arithmetic(s, x):
    name, y = s.c.pick("arithmetic", ARITHMETIC), s.shaped(x.shape)
    result = replace(x, data=ARITHMETIC[name](x.data, y.data))
    style = s.c.pick("spelling", ["arith", "generic", "in place"])
    if style == "generic":
        body = [f"%y = arith.{name} %a, %b : f32"]
        return generic(s.p, [x, y], destination(s, x), result, body)
    y = s.cast(y, x.dynamic)
    if style == "in place":
        return generic(s.p, [y], x, result, [f"%y = arith.{name} %out, %a : f32"])
    return s.p.emit(f"arith.{name} {x.name}, {y.name} : {x.type}", result)


def partial_write(s, x):
    """A generic that reaches only some elements of its `outs`."""
    if not x.data.size or len(x.shape) == MAX_RANK:
        return x
    axis = any_axis(s, x)
    size, d, i = x.shape[axis], f"d{axis}", np.indices(x.shape)[axis]
    sizes, expressions, index = s.c.pick(
        "part",
        [
            ([2, size], ["0", d], [0, i]),
            ([size, 3], [d, "1"], [i, 1]),
            ([size, size], [d, d], [i, i]),
            ([2 * size], [f"2 * {d}"], [2 * i]),
            ([size + 2], [f"{d} + 1"], [i + 1]),
            ([size + 1], [f"{size - 1} - {d}"], [size - 1 - i]),
        ],
    )
    init, whole = s.shaped(spliced(x.shape, axis, *sizes)), loops(range(len(x.shape)))
    index, data = spliced(tuple(np.indices(x.shape)), axis, *index), init.data.copy()
    x = s.negated(x) if s.c.chance("producer", 3) else x
    reads = s.c.chance("reads outs", 3)
    data[index] = x.data + (data[index] if reads else x.data)
    body = [f"%y = arith.addf %a, {'%out' if reads else '%a'} : f32"]
    maps = [whole, spliced(whole, axis, *expressions)]
    y = generic(s.p, [x], init, replace(init, data=data), body, maps, count=len(whole))
    return s.negated(y) if s.c.chance("consumer", 3) else y


def quantize(s, x):
    return s.quantized(x, s.scheme(len(x.shape)))


def quantize_dynamic(s, x):
    return elementwise.dynamically_quantized(s.p, x, s.scheme(len(x.shape)))


def product(s, x, op):
    is_real, grain = s.c.chance("real form"), op.w_axis if s.c.chance("per channel") else None
    w = s.codes(op.w_shape, replace(s.scheme(uniform=not is_real), granularity=grain))
    if not is_real and s.c.chance("chosen at run time", 3):
        x = elementwise.dynamically_quantized(s.p, x, s.scheme(uniform=True))
    else:
        x = s.quantized(x, s.scheme(uniform=not is_real))
    dynamic = op.open_sizes(x.dynamic, w.dynamic)
    if is_real:
        data = np.float32(op.apply(*map(contractions.real_values, (x, w))))
        sides = [s.real(v) if s.c.chance("dequantize first", 3) else v for v in (x, w)]
        return s.p.op(op.op, sides, tensor(data, "f32", dynamic), op.attributes)
    total = op.apply(*(v.data - v.scheme.spread(v.zero_point, v.shape) for v in (x, w)))
    scheme = Scheme("i32", None if grain is None else op.y_axis, None)
    y = tensor(total, "i32", dynamic, scheme=scheme, scale=np.asarray(x.scale * w.scale))
    return s.real(s.p.op(op.op, [x, w], y, op.attributes))


def matmul(s, x):
    x = x if len(x.shape) > 1 else expand(s, x)
    *batch, m, k = x.shape
    n = operands.size(s.c, "size", SIZES)
    return product(s, x, contractions.matrix_product(batch, (), m, k, n, s.c.chance("transpose")))


def conv(s, x):
    while len(x.shape) < 3:
        x = expand(s, x)
    if 0 in x.shape[1:]:
        return x
    is_last = s.c.chance("channels last")
    channels, sizes = (x.shape[-1], x.shape[1:-1]) if is_last else (x.shape[1], x.shape[2:])
    kernel = [s.c.pick("kernel", [1, 2, 3]) for _ in sizes]
    strides, padding = tuple(any_strides(s, sizes)), tuple(k // 2 for k in kernel)
    window = Window(strides, (1,) * len(sizes), padding, padding)
    outputs = s.c.pick("size", SIZES[:6])
    op = contractions.convolution(x.shape[0], channels, outputs, sizes, kernel, window, is_last)
    return product(s, x, op)
