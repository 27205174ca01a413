"""Sizes and branches that are known only when the model runs, against NumPy."""

import subprocess

import numpy as np
from graph import Graph, normal

DYNAMIC = ["--dynamic-shapes"]


def computed_sizes(batch, tokens, count):
    g, x = Graph(), normal(batch, tokens, 6)
    shape = g.op("Shape", g.input("x", x, ["batch", "tokens", 6]))
    length = g.op("Gather", shape, 1)
    target = g.op("Concat", g.op("Slice", shape, [0], [2]), [2, 3], axis=0)
    g.expect(g.op("Reshape", "x", target), x.reshape(batch, tokens, 2, 3))
    g.expect(g.op("Reshape", "x", [-1, 2]), x.reshape(-1, 2))
    g.expect(g.op("Slice", "x", [-2], [99], [1]), x[:, -2:])
    g.expect(g.op("Range", 1, length, 2), np.arange(1, tokens, 2))
    g.expect(g.op("Concat", "x", "x", axis=1), np.concatenate([x, x], 1))
    g.expect(g.op("Resize", "x", "", np.float32([1, 2, 1])), x.repeat(2, 1))
    # These sizes depend on values.
    given = g.input("count", np.int64([count]))
    g.expect(g.op("Range", 0, g.op("Squeeze", given), 1), np.arange(count))
    g.expect(g.op("Tile", "x", g.op("Concat", [1], given, [1], axis=0)), np.tile(x, [1, count, 1]))
    g.expect(g.op("Expand", 1.5, given), np.full(count, 1.5))
    found = g.op("Transpose", g.op("NonZero", g.op("Greater", "x", 0.0)))
    g.expect(g.op("GatherND", "x", found), x[x > 0])
    return g


for sizes in (1, 1, 0), (2, 5, 3), (3, 34, 1):
    computed_sizes(*sizes).compare(DYNAMIC)
computed_sizes(2, 5, 3).compare([*DYNAMIC, "--backend=loops"])

# The branches give different sizes, and only the one that is taken must be valid.
for tokens in 4, 5:
    g, taken, other, x = Graph(), Graph(prefix="then"), Graph(prefix="else"), normal(tokens)
    g.input("x", x, ["tokens"]), g.input("is_even", np.array([tokens == 4]))
    taken.expect(taken.op("ReduceSum", taken.op("Reshape", "x", [2, -1]), [0], keepdims=0), [])
    other.expect(other.op("Neg", "x"), [])
    y = g.op("If", "is_even", then_branch=taken, else_branch=other)
    g.expect(y, x[:2] + x[2:] if tokens == 4 else -x)
    g.compare(DYNAMIC)
g.arrays["is_even"] = np.array([True])
g.fails("cannot reshape")

# Without the flag, a size that is left open is 1.
for flags, wanted in [
    ([], "tensor<1x1x6xf32>"),
    (DYNAMIC, "tensor<?x?x6xf32>"),
    ([*DYNAMIC, "--shape=batch=2"], "tensor<2x?x6xf32>"),
]:
    g = Graph()
    g.expect(g.op("Neg", g.input("x", normal(2, 3, 6), ["batch", "tokens", 6])), [])
    command = ["quant-translate", "--import-onnx", g.save(), *flags]
    assert f"%arg0: {wanted}" in subprocess.check_output(command, text=True)

# The product fixes a size, which is checked before the layer ahead of it runs.
for width in 3, 300:
    g = Graph()
    y = g.op("Relu", g.input("x", normal(2, width), ["rows", "width"]))
    g.expect(g.op("MatMul", y, normal(64, 5)), [])
    g.fails("cannot multiply [rows, width] by [64, 5]", [*DYNAMIC, "--guard-pages=after"])

g = Graph()
g.expect(g.op("Add", g.input("a", normal(3), ["n"]), g.input("b", normal(4), ["m"])), [])
g.fails("do not broadcast")
g.shapes["b"] = ["n"]
g.fails("'n'")
