"""Steps of a mixed program that have regions or call a function.

Each takes `extend`, which adds a few steps to a scope, and returns several values.
"""

import copy
from dataclasses import replace

from . import tensors
from .program import names_of, scalar, types_of
from .scope import Scope


def some_values(s):
    """What goes into a region or a call. One value may go twice."""
    values = [s.take() for _ in range(s.c.pick("values", [1, 2, 2, 3]))]
    return [entering(s, x) for x in values]


def entering(s, x):
    form = s.c.pick("form", ["as it is", "as it is", "cast", "quantized"])
    if form == "as it is":
        return x
    return (tensors.cast if form == "cast" else tensors.quantize)(s, s.real(x))


def leaving(s, likes):
    """Values with the shapes and types of `likes`: new ones, old ones, or one of them twice."""
    values = []
    for like in likes:
        twins = [x for x in values if x.shape == like.shape]
        peers = [x for x in s.values if x.shape == like.shape]
        kind = s.c.pick("leaving", ["latest", "latest", "twice", "peer"])
        if kind == "twice" and twins:
            x = twins[-1]
        else:
            x = s.take(peers) if kind == "peer" else tensors.fitted(s, s.take(), like)
        values.append(s.converted(x, like))
    return values


def named(values, pattern):
    return [replace(x, name=pattern.format(i)) for i, x in enumerate(values)]


def bound(arguments, values):
    return ", ".join(f"{a.name} = {x.name}" for a, x in zip(arguments, values, strict=True))


def write_for(s, trips, inits, body):
    p, bounds = s.p, [s.p.index(0), s.index(trips), s.p.index(1)]
    line = len(p.lines)
    counter, arguments = f"%n{line}", named(inits, f"%t{line}_{{}}")
    p.lines.append(
        f"%{line}:{len(inits)} = scf.for {counter} = {bounds[0].name} to {bounds[1].name} step "
        f"{bounds[2].name} iter_args({bound(arguments, inits)}) -> ({types_of(inits)}) {{"
    )
    with p.indented():
        values = body(s, replace(scalar(0, "index"), name=counter), arguments)
        p.lines.append(f"scf.yield {names_of(values)} : {types_of(values)}")
    p.lines.append("}")
    return line


def write_while(s, trips, inits, body):
    p, (zero, end, one) = s.p, [s.p.index(0), s.index(trips), s.p.index(1)]
    line, inits = len(p.lines), [*inits, zero]
    before, after, types = *(named(inits, f"%{n}{line}_{{}}") for n in "tu"), types_of(inits)
    p.lines += [
        f"%{line}:{len(inits)} = scf.while ({bound(before, inits)}) : ({types}) -> ({types}) {{",
        f"  %more{line} = arith.cmpi ult, {before[-1].name}, {end.name} : index",
        f"  scf.condition(%more{line}) {names_of(before)} : {types}",
        "} do {",
        f"^bb0({', '.join(f'{x.name}: {x.type}' for x in after)}):",
    ]
    with p.indented():
        values = body(s, after[-1], after[:-1])
        following = p.emit(f"arith.addi {after[-1].name}, {one.name} : index", zero)
        p.lines.append(f"scf.yield {names_of([*values, following])} : {types}")
    p.lines.append("}")
    return line


def looped(s, inits, body):
    """`body` takes a scope, the counter and the carried values, and returns the next ones."""
    trips, write = s.c.pick("trips", [1, 2, 3, 3, 0]), s.c.pick("loop", [write_for, write_while])
    results = inits

    def every_trip(s, counter, arguments):
        nonlocal results
        results = arguments
        for trip in range(trips):
            # A copy makes the same choices, and its text is dropped.
            results = body(copy.deepcopy(s), replace(counter, data=counter.data + trip), results)
            results = [replace(x, name=a.name) for x, a in zip(results, arguments, strict=True)]
        return body(s, counter, arguments)

    line = write(s, trips, inits, every_trip)
    return named(results, f"%{line}#{{}}")


def loop(s, extend):
    def body(s, counter, carried):
        inner = s.inner(carried, counter=counter)
        extend(inner)
        return leaving(inner, carried)

    return looped(s, some_values(s), body)


def resized(s, x, axis, counter):
    """Changes the size along `axis`, by ops that suit any size."""
    kind = s.c.pick("growth", ["pad", "pad", "double", "append", "halve"])
    if kind == "pad":
        none = [(0, "0")] * len(x.shape)
        amount = s.c.pick("amount", [(1, "1")] + [(int(counter.data), counter.name)] * 2)
        return tensors.padded(s, x, none, tensors.spliced(none, axis, amount), x.dynamic)
    if kind != "halve":
        other = x if kind == "double" else s.fresh(tensors.spliced(x.shape, axis, 1))
        return s.cast(tensors.joined(s, [x, other], axis), x.dynamic)
    sizes = [s.dim(x, d).name if x.dynamic[d] else n for d, n in enumerate(x.shape)]
    half = s.p.emit(f"arith.ceildivui {sizes[axis]}, {s.p.index(2).name} : index", counter)
    zeros, ones = [0] * len(sizes), [1] * len(sizes)
    lists = zeros, tensors.spliced(sizes, axis, half.name), ones
    text = f"{x.name}{' '.join(map(tensors.listed, lists))} : {x.type} to {x.type}"
    data = x.data.take(range(-(-x.shape[axis] // 2)), axis)
    return s.p.emit(f"tensor.extract_slice {text}", replace(x, data=data))


def growing_loop(s, _):
    x = s.real(s.take())
    if not x.data.size:
        return [x]
    axis = tensors.any_axis(s, x)
    x = x if s.c.chance("open at first", 3) else s.cast(x, [False] * len(x.shape))
    x = s.cast(x, tensors.spliced(x.dynamic, axis, True))
    x = s.quantized(x, s.scheme()) if s.c.chance("quantized", 4) else x

    def body(s, counter, carried):
        inner = s.inner([], counter=counter)
        y = resized(inner, inner.real(carried[0]), axis, counter)
        if inner.c.chance("negate"):
            y = inner.p.emit(f"arith.negf {y.name} : {y.type}", replace(y, data=-y.data))
        return [inner.converted(y, x)]

    return looped(s, [x], body)


def branch(s, extend):
    p, likes = s.p, some_values(s)
    # The shapes of the results may depend on the branch only if it is the same on every trip.
    is_ragged = not likes[0].scheme and any(likes[0].dynamic) and s.c.chance("ragged", 3)
    number = s.counter if s.counter and not is_ragged else s.index(s.c.pick("branch", [0, 1]))
    text = f"arith.cmpi eq, {number.name}, {p.index(0).name} : index"
    condition = p.emit(text, scalar(number.data == 0, "i1"))
    line, sides = len(p.lines), []
    p.lines.append(f"%{line}:{len(likes)} = scf.if {condition.name} -> ({types_of(likes)}) {{")
    for closing in ("} else {", "}"):
        with p.indented():
            inner = s.inner(likes)
            extend(inner)
            values = leaving(inner, likes)
            if is_ragged and not sides:
                values[0] = tensors.joined(inner, [values[0]] * 2, likes[0].dynamic.index(True))
            p.lines.append(f"scf.yield {names_of(values)} : {types_of(values)}")
        p.lines.append(closing)
        sides.append(values)
    return named(sides[0 if condition.data else 1], f"%{line}#{{}}")


def call(s, extend):
    given, callee = some_values(s), s.p.callee()
    callee.arguments += named(given, "%arg{}")
    inner = Scope(callee, list(callee.arguments), depth=s.depth + 1)
    inner.has_more_formats = s.has_more_formats
    extend(inner)
    results = [inner.take()]
    for _ in range(s.c.pick("results", [0, 1, 1, 2])):
        kind = s.c.pick("result", ["twice", "twice", "any", "view"])
        x = results[-1] if kind == "twice" else inner.take()
        results.append(tensors.extract_slice(inner, inner.real(x)) if kind == "view" else x)
    # What the callee's steps asked for comes from the caller's own arguments.
    given += [s.p.argument(x) for x in callee.arguments[len(given) :]]
    name, line = f"f{len(s.p.functions)}", len(s.p.lines)
    attributes = "" if s.c.chance("inlinable", 3) else " attributes {no_inline}"
    s.p.functions.append(callee.function(f"private @{name}", results, attributes))
    s.p.lines.append(
        f"%{line}:{len(results)} = func.call @{name}({names_of(given)}) : "
        f"({types_of(given)}) -> ({types_of(results)})"
    )
    return named(results, f"%{line}#{{}}")
