"""The values that a step of a mixed program can see, and ways to make more.

A loop's body is written once and computed for each trip, by making the same choices again. So no
choice may depend on the elements of a tensor, only on its shape.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from . import elementwise, formats, operands, oracle, upstream
from .oracle import Scheme, Table
from .program import Program, Value, scalar, tensor

SIZES = [2, 1, 3, 3, 4, 4, 5, 6, 9, 17]
# There are few, so that a pad and a fill often agree.
FILLS = [7, 7, 7, 0]


@dataclass
class Scope:
    p: Program
    # Tensors of f32, and quantized ones.
    values: list = field(default_factory=list)
    # The names of those that a step has taken.
    taken: set = field(default_factory=set)
    # The counter of the innermost loop.
    counter: Value | None = None
    depth: int = 0
    # Whether to draw odd widths, offsets, tables and scales in two levels.
    has_more_formats: bool = False

    @property
    def c(self):
        return self.p.choices

    def inner(self, values, **fields):
        return replace(self, values=[*self.values, *values], depth=self.depth + 1, **fields)

    def take(self, options=None):
        """One of the visible values, most often the latest."""
        options = options or self.values
        x = self.c.pick("operand", [options[-1]] * len(options) + options[::-1])
        self.taken.add(x.name)
        return x

    def is_open(self):
        return self.p.has_dynamic_sizes and self.c.chance("open")

    def index(self, number):
        """A value of type index, which the compiler seldom knows."""
        if not self.p.has_dynamic_sizes or self.c.chance("known index", 5):
            return self.p.index(number)
        given = self.p.argument(scalar(number, "i32"))
        return self.p.cast("arith.index_cast", given, scalar(number, "index"))

    def dim(self, x, axis):
        text = f"tensor.dim {x.name}, {self.p.index(axis).name} : {x.type}"
        return self.p.emit(text, scalar(x.shape[axis], "index"))

    def size(self, number, is_open):
        """An entry of a list of sizes or offsets."""
        if not is_open:
            return str(number)
        axes = [(x, d) for x in self.values for d, n in enumerate(x.shape) if n == number]
        axes = [(x, d) for x, d in axes if not x.scheme]
        if axes and self.c.chance("size of a tensor"):
            return self.dim(*self.c.pick("tensor", axes[::-1])).name
        return self.index(number).name

    def sizes(self, x):
        return [self.size(n, is_open) for n, is_open in zip(x.shape, x.dynamic, strict=True)]

    def position(self, count):
        """A number below `count`, and its text. In a loop it may differ from trip to trip."""
        if self.counter and count and self.c.chance("moving"):
            number = int(self.counter.data) % count
            text = f"arith.remui {self.counter.name}, {self.p.index(count).name} : index"
            return number, self.p.emit(text, scalar(number, "index")).name
        number = self.c.pick("position", range(max(count, 1)))
        # Upstream's verifier refuses a static offset into nothing.
        return number, self.size(number, self.is_open() or not count)

    def cast(self, x, dynamic):
        return self.p.cast("tensor.cast", x, replace(x, dynamic=tuple(dynamic)))

    def empty(self, like):
        sizes = ", ".join(size for size in self.sizes(like) if size.startswith("%"))
        return self.p.emit(f"tensor.empty({sizes}) : {like.type}", like)

    def fill(self, like, number):
        value = self.p.constant(scalar(np.float32(number)))
        text = f"linalg.fill {upstream.ins(value)} {upstream.outs(self.empty(like))}"
        return self.p.emit(text, replace(like, data=np.full(like.shape, value.data)))

    def fresh(self, shape):
        """A tensor of f32 that depends on no other."""
        data = np.asarray(self.c.data.randint(-9, 10, shape), np.float32)
        x = tensor(data, "f32", self.p.open_sizes(data))
        kind = self.c.pick("source", ["argument", "fill", "constant", "splat", "codes", "generic"])
        if kind == "fill":
            return self.fill(x, self.c.pick("fill", FILLS))
        if kind == "splat":
            x = tensor(np.full(shape, np.float32(7)))
            return self.p.emit(f"arith.constant dense<7.0> : {x.type}", x)
        if kind == "codes":
            return self.real(self.codes(shape, self.scheme(len(shape))))
        x = self.p.source(x, kind == "constant")
        return self.negated(x) if kind == "generic" else x

    def shaped(self, shape):
        """A tensor of f32 with this shape, a visible one if there is any."""
        known = [x for x in self.values if x.shape == tuple(shape)]
        if known and not self.c.chance("fresh", 3):
            return self.real(self.take(known))
        return self.fresh(tuple(shape))

    def negated(self, x):
        body = ["%y = arith.negf %a : f32"]
        return upstream.generic(self.p, [x], self.empty(x), replace(x, data=-x.data), body)

    def scheme(self, rank=0, uniform=False):
        """With a rank, it may have several scales."""
        grain = operands.granularity(self.c, rank) if self.c.chance("several scales") else None
        storage = self.c.pick("storage", ["i8", "ui8", "i8", "ui8", "i4"])
        if self.has_more_formats:
            storage = self.c.pick("odd storage", [storage, *formats.ODD_STORAGE])
            kind = "uniform" if uniform else self.c.pick("kind", ["uniform", "offset", "table"])
            if kind == "offset":
                return Scheme(storage, grain, "f32", has_offset=True)
            if kind == "table":
                bits = min(formats.width(storage), 4)
                entries = tuple(self.c.data.permutation(24)[: 2**bits] - 12)
                table = Table(self.c.pick("entry type", ["i8", "f32"]), entries)
                return Scheme(f"ui{bits}", grain, None, table=table)
        is_symmetric = storage[0] != "u" and self.c.chance("symmetric")
        return Scheme(storage, grain, None if is_symmetric else "i32")

    def parameters(self, scheme, like):
        """Scales are powers of two, so that sums are exact in any order."""
        dims, is_constant = scheme.parameter_shape(like.shape), not self.c.chance("run-time", 3)
        s = np.asarray(2.0 ** self.c.data.randint(-2, 2, dims), np.float32)
        z = self.c.data.randint(0, 4, dims) + (126 if scheme.storage == "ui8" else -2)
        z = np.float32(-z) if scheme.has_offset else np.clip(z, *formats.limits(scheme.storage))

        def define(data, element):
            value = operands.parameter(data, element, scheme, like)
            if dims and element == "f32" and self.has_more_formats and self.c.chance("two levels"):
                inner = Scheme("f8E5M2", None, None, formats.E8M0)
                return operands.in_two_levels(self.p, value, inner, is_constant)
            return self.p.source(value, is_constant)

        return define(s, "f32"), scheme.zero_point and define(z, scheme.zero_point)

    def codes(self, shape, scheme):
        low, high = formats.limits(scheme.storage)
        data = np.asarray(self.c.data.randint(low, high + 1, shape))
        storage = operands.source(self.p, data, scheme.storage, not self.c.chance("given", 3))
        return operands.make(self.p, storage, scheme, *self.parameters(scheme, storage))

    def quantized(self, x, scheme):
        s, z = self.parameters(scheme, x)
        codes = oracle.quantize(x.data, s.data, z and z.data, scheme)
        return self.p.op("quantize", [x, s, z], operands.quantized_as(x, codes, scheme, s, z))

    def real(self, x):
        return elementwise.dequantized(self.p, x) if x.scheme else x

    def converted(self, x, like):
        """Gives `x` the type of `like`."""
        if x.type == like.type:
            return x
        x = self.cast(self.real(x), like.dynamic)
        return self.quantized(x, like.scheme) if like.scheme else x

    def loosened(self, x):
        """Casts `x` to a type that leaves other sizes open."""
        return self.cast(x, self.p.open_sizes(x.data))
