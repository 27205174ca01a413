"""Float ops of linalg, tensor and arith, spelled in each way that front ends spell them.

Only the first size of a tensor may be dynamic, and no op here changes it.
"""

from dataclasses import replace

import numpy as np

from . import oracle
from .program import scalar, tensor

EPSILON = 2.0**-22


def like(x, data, slack=0.0, element="f32"):
    dynamic = x.dynamic[:1] + (False,) * (np.ndim(data) - 1)
    return tensor(data, element, dynamic, slack=np.broadcast_to(slack, np.shape(data)))


def moved(fn, *inputs):
    """The result of an op that only picks elements, and so picks their slack too."""
    low, high = (
        fn(*(x.data + sign * np.broadcast_to(x.slack, x.shape) for x in inputs)) for sign in (-1, 1)
    )
    data = fn(*(x.data for x in inputs))
    return like(inputs[0], data, np.nan_to_num(np.maximum(high - data, data - low)))


def batch(p, x):
    if not x.dynamic[0]:
        return str(x.shape[0])
    return p.emit(f"tensor.dim {x.name}, {p.index(0).name} : {x.type}", scalar(0, "index")).name


def empty(p, result, source=None):
    size = batch(p, source) if any(result.dynamic) else ""
    return p.emit(f"tensor.empty({size}) : {result.type}", result)


def number(p, value):
    return p.constant(scalar(np.float32(value)))


def filled(p, result, source, value):
    init, value = empty(p, result, source), number(p, value)
    full = replace(result, data=np.full(result.shape, value.data), slack=0.0)
    return p.emit(f"linalg.fill ins({value.name} : f32) {outs(init)}", full)


def ins(*inputs):
    return f"ins({', '.join(x.name for x in inputs)} : {', '.join(x.type for x in inputs)})"


def outs(init):
    return f"outs({init.name} : {init.type}) -> {init.type}"


def loops(axes):
    return [f"d{axis}" for axis in axes]


def generic(p, inputs, init, result, body, maps=None, reductions=(), count=None):
    """The body's arguments are %a, %b, ... and %out, and it yields %y."""
    identity = loops(range(len(init.shape)))
    maps = maps or [identity] * (len(inputs) + 1)
    count = count or len(identity) + len(reductions)
    domain = ", ".join(loops(range(count)))
    maps = ", ".join(f"affine_map<({domain}) -> ({', '.join(m)})>" for m in maps)
    kinds = ", ".join('"reduction"' if d in reductions else '"parallel"' for d in range(count))
    names = [f"%{name}" for name in "abcd"[: len(inputs)]] + ["%out"]
    types = [x.element.removeprefix("u") for x in (*inputs, init)]
    arguments = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, types, strict=True))
    lines = "".join(f"    {line}\n" for line in [*body, f"linalg.yield %y : {types[-1]}"])
    return p.emit(
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
        f"{ins(*inputs) if inputs else ''} outs({init.name} : {init.type}) {{\n"
        f"  ^bb0({arguments}):\n{lines}  }} -> {init.type}",
        result,
    )


ARITH = {"add": "addf", "sub": "subf", "mul": "mulf", "max": "maximumf", "min": "minimumf"}


def computed(name, x, y):
    if name in ("max", "min"):
        return moved(np.maximum if name == "max" else np.minimum, x, y)
    data = {"add": np.add, "sub": np.subtract, "mul": np.multiply}[name](x.data, y.data)
    slack = x.slack + y.slack
    if name == "mul":
        slack = np.abs(x.data) * y.slack + np.abs(y.data) * x.slack + x.slack * y.slack
    return like(x, data, slack + EPSILON * np.abs(data))


def scalar_lines(c, name, lhs, rhs):
    if name in ("max", "min") and c.chance("compare and select"):
        predicate = c.pick("order", "uo") + ("gt" if name == "max" else "lt")
        return [
            f"%p = arith.cmpf {predicate}, {lhs}, {rhs} : f32",
            f"%y = arith.select %p, {lhs}, {rhs} : f32",
        ]
    return [f"%y = arith.{ARITH[name]} {lhs}, {rhs} : f32"]


def binary(p, name, x, y):
    result, style = computed(name, x, y), p.choices.pick("spelling", ["named", "generic", "arith"])
    if style == "arith" and x.type == y.type:
        return p.emit(f"arith.{ARITH[name]} {x.name}, {y.name} : {x.type}", result)
    init = empty(p, result, x)
    if style == "named":
        return p.emit(f"linalg.{name} {ins(x, y)} {outs(init)}", result)
    return generic(p, [x, y], init, result, scalar_lines(p.choices, name, "%a", "%b"))


def with_number(p, name, x, value):
    if p.choices.chance("fill"):
        return binary(p, name, x, filled(p, x, x, value))
    value = number(p, value)
    body = scalar_lines(p.choices, name, "%a", value.name)
    return generic(p, [x], empty(p, x, x), computed(name, x, value), body)


def with_vector(p, name, x, vector, axis):
    rank = len(x.shape)
    shape = (-1,) + (1,) * (rank - 1 - axis)
    spread = like(x, np.broadcast_to(vector.data.reshape(shape), x.shape))
    spread = replace(spread, slack=np.broadcast_to(vector.slack, vector.shape).reshape(shape))
    if p.choices.chance("broadcast op"):
        return binary(p, name, x, broadcast(p, vector, spread, x, axis))
    maps = [loops(range(rank)), loops([axis]), loops(range(rank))]
    body = scalar_lines(p.choices, name, "%a", "%b")
    return generic(p, [x, vector], empty(p, x, x), computed(name, x, spread), body, maps)


def broadcast(p, vector, result, source, axis):
    init = empty(p, result, source)
    added = [d for d in range(len(result.shape)) if d != axis]
    text = f"linalg.broadcast {ins(vector)} outs({init.name} : {init.type}) dimensions = {added}"
    return p.emit(text, result)


FUNCTIONS = {
    "tanh": (["%y = math.tanh %a : f32"], np.tanh),
    "abs": (["%y = math.absf %a : f32"], np.abs),
    "swish": (
        [
            "%one = arith.constant 1.0 : f32",
            "%n = arith.negf %a : f32",
            "%e = math.exp %n : f32",
            "%d = arith.addf %e, %one : f32",
            "%y = arith.divf %a, %d : f32",
        ],
        lambda x: x / (1 + np.exp(-x)),
    ),
}


def unary(p, name, x):
    body, fn = FUNCTIONS[name]
    data = fn(x.data.astype(np.float64))
    # None of these has a slope above 1.1.
    result = like(x, data, 1.1 * x.slack + 16 * EPSILON * (np.abs(data) + 1))
    return generic(p, [x], empty(p, x, x), result, body)


def spelled_out_softmax(p, x, axis):
    whole = loops(range(len(x.shape)))
    row, rows = whole[:axis] + whole[axis + 1 :], like(x, x.data.sum(axis))

    def reduce(source, name, start):
        init, body = filled(p, rows, x, start), [f"%y = arith.{name} %a, %out : f32"]
        return generic(p, [source], init, rows, body, [whole, row], [axis])

    def combine(source, name, per_row):
        body = [f"%y = arith.{name} %a, %b : f32"]
        return generic(p, [source, per_row], empty(p, x, x), x, body, [whole, row, whole])

    shifted = combine(x, "subf", reduce(x, "maximumf", -np.inf))
    terms = p.emit(f"math.exp {shifted.name} : {x.type}", x)
    return combine(terms, "divf", reduce(terms, "addf", 0))


def softmax(p, x, axis):
    weights = np.exp(x.data.astype(np.float64) - x.data.max(axis, keepdims=True))
    data = weights / weights.sum(axis, keepdims=True)
    shift = np.broadcast_to(x.slack, x.shape).max(axis, keepdims=True)
    # Inputs that may move this far can give any result, even where `data` underflows.
    growth = np.where(shift > 100, 1, data * np.expm1(2 * np.minimum(shift, 100) + 2.0**-11))
    result = like(x, data, np.minimum(growth, 1) + 2.0**-20)
    if p.choices.chance("spelled out"):
        return replace(result, name=spelled_out_softmax(p, x, axis).name)
    return p.emit(f"linalg.softmax dimension({axis}) {ins(x)} {outs(empty(p, x, x))}", result)


def transpose(p, x, order):
    result = moved(lambda a: a.transpose(order), x)
    init = empty(p, result, x)
    text = f"linalg.transpose {ins(x)} outs({init.name} : {init.type}) permutation = {list(order)}"
    return p.emit(text, result)


def collapse(p, x, axis):
    """Merges `axis` and the next."""
    shape = (*x.shape[:axis], x.shape[axis] * x.shape[axis + 1], *x.shape[axis + 2 :])
    result = moved(lambda a: a.reshape(shape), x)
    groups = merged_at(axis, len(shape))
    return p.emit(f"tensor.collapse_shape {x.name} {groups} : {x.type} into {result.type}", result)


def merged_at(axis, rank):
    return [[d] if d < axis else [d, d + 1] if d == axis else [d + 1] for d in range(rank)]


def expand(p, x, axis, outer):
    shape = (*x.shape[:axis], outer, x.shape[axis] // outer, *x.shape[axis + 1 :])
    result = moved(lambda a: a.reshape(shape), x)
    sizes = ", ".join([batch(p, result if axis == 0 else x), *map(str, shape[1:])])
    return p.emit(
        f"tensor.expand_shape {x.name} {merged_at(axis, len(x.shape))} output_shape [{sizes}] : "
        f"{x.type} into {result.type}",
        result,
    )


def cut(p, x, axis, start, step):
    result = moved(lambda a: np.take(a, range(start, a.shape[axis], step), axis), x)
    offsets, strides = (
        [v if d == axis else other for d in range(len(x.shape))]
        for v, other in ((start, 0), (step, 1))
    )
    sizes = ", ".join([batch(p, x if axis else result), *map(str, result.shape[1:])])
    return p.emit(
        f"tensor.extract_slice {x.name}{offsets} [{sizes}] {strides} : {x.type} to {result.type}",
        result,
    )


def pad(p, x, low, high, value):
    value, amounts = number(p, value), list(zip(low, high, strict=True))
    result = moved(lambda a: np.pad(a, amounts, constant_values=value.data), x)
    indices = ", ".join(f"%i{d}: index" for d in range(len(low)))
    return p.emit(
        f"tensor.pad {x.name} low{list(low)} high{list(high)} {{\n  ^bb0({indices}):\n"
        f"    tensor.yield {value.name} : f32\n  }} : {x.type} to {result.type}",
        result,
    )


def concat(p, x, y, axis):
    result = moved(lambda a, b: np.concatenate([a, b], axis), x, y)
    types = f"({x.type}, {y.type}) -> {result.type}"
    return p.emit(f"tensor.concat dim({axis}) {x.name}, {y.name} : {types}", result)


def gather(p, x, axis, count):
    picks = p.argument(tensor(p.choices.data.randint(0, x.shape[axis], count), "i32"))
    result = moved(lambda a: np.take(a, picks.data, axis), x)
    body = [
        f"%i{d} = "
        + ("arith.index_cast %a : i32 to index" if d == axis else f"linalg.index {d} : index")
        for d in range(len(x.shape))
    ]
    indices = ", ".join(f"%i{d}" for d in range(len(x.shape)))
    body.append(f"%y = tensor.extract {x.name}[{indices}] : {x.type}")
    maps = [loops([axis]), loops(range(len(x.shape)))]
    return generic(p, [picks], empty(p, result, x), result, body, maps)


def select(p, x, y):
    mask = p.argument(like(x, p.choices.data.randint(0, 2, x.shape), element="i8"))
    result = moved(lambda a, b: np.where(mask.data, a, b), x, y)
    body = ["%p = arith.trunci %a : i8 to i1", "%y = arith.select %p, %b, %c : f32"]
    return generic(p, [mask, x, y], empty(p, x, x), result, body)


def pool(p, x, kind, size, stride):
    """Over the last two of four dimensions. `kind` is max or sum."""

    def reduce(a):
        windows = np.lib.stride_tricks.sliding_window_view(a, (size, size), (2, 3))
        return getattr(windows[:, :, ::stride, ::stride], kind)((4, 5))

    result = moved(reduce, replace(x, data=x.data.astype(np.float64)))
    if kind == "sum":
        bound = oracle.real_form_bound(size * size, reduce(np.abs(x.data) + x.slack))
        result = replace(result, slack=result.slack + bound)
    window = empty(p, tensor(np.zeros((size, size))))
    init = filled(p, result, x, -np.inf if kind == "max" else 0)
    strides = f"{{strides = dense<{stride}> : tensor<2xi64>}}"
    return p.emit(f"linalg.pooling_nchw_{kind} {strides} {ins(x, window)} {outs(init)}", result)


def total(p, x, axis):
    result = moved(lambda a: a.astype(np.float64).sum(axis), x)
    bound = oracle.real_form_bound(x.shape[axis], (np.abs(x.data) + x.slack).sum(axis))
    init = filled(p, result, x, 0)
    return p.emit(
        f"linalg.reduce {{ arith.addf }} {ins(x)} outs({init.name} : {init.type}) "
        f"dimensions = [{axis}]",
        replace(result, slack=result.slack + bound),
    )
