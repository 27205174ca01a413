"""Each family of float and shape ops, against NumPy."""

import math

import numpy as np
from graph import Graph, convolve, normal, rng, windows

a, b = normal(2, 3, 4), normal(3, 1)
erf = np.vectorize(math.erf)

g = Graph()
g.input("a", a), g.input("b", b)
for op, want in {
    "Abs": abs(a),
    "Atan": np.arctan(a),
    "Ceil": np.ceil(a),
    "Cos": np.cos(a),
    "Elu": np.where(a < 0, np.expm1(a), a),
    "Erf": erf(a),
    "Exp": np.exp(a),
    "Floor": np.floor(a),
    "Gelu": a / 2 * (1 + erf(a / 2**0.5)),
    "HardSigmoid": np.clip(a / 5 + 0.5, 0, 1),
    "HardSwish": a * np.clip(a / 6 + 0.5, 0, 1),
    "LogSoftmax": a - np.log(np.exp(a).sum(2, keepdims=True)),
    "Neg": -a,
    "Reciprocal": 1 / a,
    "Round": np.rint(a),
    "Sign": np.sign(a),
    "Sin": np.sin(a),
    "Softmax": np.exp(a) / np.exp(a).sum(2, keepdims=True),
    "Softplus": np.logaddexp(a, 0),
    "Swish": a / (1 + np.exp(-a)),
    "Tanh": np.tanh(a),
}.items():
    g.expect(g.op(op, "a"), want)
for op, want in {
    "Div": a / b,
    "GreaterOrEqual": a >= b,
    "Less": a < b,
    "Max": np.maximum(a, b),
    "PRelu": np.where(a < 0, a * b, a),
    "Sub": a - b,
}.items():
    g.expect(g.op(op, "a", "b"), want)
g.expect(g.op("IsInf", g.op("Div", "a", 0.0), detect_negative=0), a > 0)
g.expect(g.op("Pow", "a", 3.0), a**3)
g.expect(g.op("Clip", "a", "", 0.5), np.minimum(a, 0.5))
g.expect(g.op("Where", g.op("Not", g.op("Greater", "a", 0.0)), "b", 7.0), np.where(a > 0, 7, b))
g.expect(g.op("Cast", g.op("Mul", "a", 9.0), to=3), (a * 9).astype(np.int8))
integers = g.input("i", np.int32([7, -7, 7, -7, 5]))
g.expect(g.op("Mod", integers, np.int32([3, 3, -3, -3, 0])), np.int32([1, 2, -2, -1, 0]))
g.expect(g.op("Div", integers, np.int32([2, 2, -2, -2, 0])), np.int32([3, -3, -3, 3, 5]))
g.check()

g = Graph()
g.input("a", a)
g.expect(g.op("ReduceMean", "a", [-1, 0], keepdims=0), a.mean((0, 2)))
g.expect(g.op("ReduceL2", "a"), np.sqrt((a * a).sum(keepdims=True)))
g.expect(g.op("ArgMin", "a", axis=1), a.argmin(1)[:, None])
g.expect(g.op("CumSum", "a", 1, reverse=1, exclusive=1), a[:, ::-1].cumsum(1)[:, ::-1] - a)
standard = (a - a.mean(2, keepdims=True)) / np.sqrt(a.var(2, keepdims=True) + 1e-5)
g.expect(g.op("LayerNormalization", "a", a[0, 0], a[0, 1]), standard * a[0, 0] + a[0, 1])
g.expect(g.op("InstanceNormalization", "a", b[:, 0], b[:, 0]), standard * b + b)
y = g.op("BatchNormalization", "a", b[:, 0], -b[:, 0], 2 * b[:, 0], abs(b[:, 0]), epsilon=0.5)
g.expect(y, (a - 2 * b) / np.sqrt(abs(b) + 0.5) * b - b)
g.expect(g.op("Transpose", "a"), a.T)
g.expect(g.op("Reshape", "a", [4, 0, -1]), a.reshape(4, 3, 2))
g.expect(g.op("Slice", "a", [-1, 1], [-99, 2**63 - 1], [2, 1], [-2, 1]), a[:, 1:, ::-2])
g.expect(g.op("Split", "a", axis=1, num_outputs=2, outputs=2)[1], a[:, 2:])
g.expect(g.op("Tile", "a", [1, 2, 3]), np.tile(a, [1, 2, 3]))
g.expect(g.op("Trilu", "a", 1, upper=0), np.tril(a, 1))
for mode in ("constant", "reflect", "edge", "wrap"):
    g.expect(
        g.op("Pad", "a", [2, 1], "", [2], mode=mode), np.pad(a, [(0, 0), (0, 0), (2, 1)], mode)
    )
positions, choices = np.int64([[0, -1], [1, 2]]), rng.integers(0, 4, a.shape)
g.expect(g.op("Gather", "a", g.input("p", positions), axis=1), a[:, positions])
g.expect(g.op("GatherElements", "a", choices, axis=2), np.take_along_axis(a, choices, 2))
g.expect(g.op("GatherND", "a", "p"), a[[0, 1], [-1, 2]])
scattered = a.copy()
scattered[[0, 1], [-1, 2]] = a[0, :2]
g.expect(g.op("ScatterND", "a", "p", a[0, :2]), scattered)
g.check()

g, x, w = Graph(), normal(1, 4, 6, 6), normal(3, 4, 3, 3)
g.input("x", x), g.input("a", a)
g.expect(g.op("Conv", "x", w, auto_pad="SAME_UPPER", strides=[2, 2]), convolve(x, w, 2, (0, 1)))
spread = np.zeros((1, 4, 11, 11))
spread[:, :, ::2, ::2] = x
y = g.op("ConvTranspose", "x", w.swapaxes(0, 1).copy(), strides=[2, 2], output_shape=[12, 12])
g.expect(y, convolve(spread, w[:, :, ::-1, ::-1], 1, (1, 2)))
y = g.op("MaxPool", "x", kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1)
g.expect(y, windows(x, 3, 2, (0, 1), -np.inf).max((4, 5)))
y = g.op("AveragePool", "x", kernel_shape=[3, 3], pads=[1, 1, 1, 1])
g.expect(y, np.nanmean(windows(x, 3, 1, (1, 1), np.nan), (4, 5)))
g.expect(g.op("Resize", "x", "", np.float32([1, 1, 2, 3])), x.repeat(2, 2).repeat(3, 3))
y = g.op("Resize", "x", "", "", [1, 4, 6, 9], mode="linear")
sources = (np.arange(9) + 0.5) / 1.5 - 0.5
g.expect(y, np.apply_along_axis(lambda row: np.interp(sources, range(6), row), 3, x))
y = g.op("DepthToSpace", "x", blocksize=2)
g.expect(y, x.reshape(2, 2, 6, 6).transpose(2, 0, 3, 1).reshape(1, 1, 12, 12))
y = g.op("SpaceToDepth", "x", blocksize=2)
g.expect(y, x.reshape(4, 3, 2, 3, 2).transpose(2, 4, 0, 1, 3).reshape(1, 16, 3, 3))
y = g.op("SpaceToDepth", "x", blocksize=2, mode="CRD")
g.expect(y, x.reshape(4, 3, 2, 3, 2).transpose(0, 2, 4, 1, 3).reshape(1, 16, 3, 3))
g.expect(g.op("MatMul", "a", a[0, 0]), a @ a[0, 0])
y = g.op("Gemm", g.op("Gather", "a", 0), a[1], a[0, 0], transA=1, alpha=2.0, beta=3.0)
g.expect(y, 2 * a[0].T @ a[1] + 3 * a[0, 0])
g.check()

# Shapes that the graph computes, in the forms of opset 11, with the nodes out of order.
g = Graph(opset=11)
shape = g.op("Shape", g.input("a", a, ["batch", "tokens", 4]))
tokens = g.op("Gather", shape, 1)
target = g.op("Concat", g.op("Unsqueeze", g.op("Mul", tokens, 2), axes=[0]), [-1], axis=0)
g.expect(g.op("Reshape", "a", target), a.reshape(6, 4))
ones = g.op("ConstantOfShape", [2], value=np.int64([1]))
target = g.op("Where", g.op("Equal", target, -1), ones, target)
g.expect(g.op("Expand", g.op("Range", 0, tokens, 2), target), np.tile([0, 2], (6, 1)))
g.expect(g.op("Softmax", "a"), np.exp(a) / np.exp(a).sum((1, 2), keepdims=True))
g.nodes.reverse()
g.check()

# A branch that the shapes rule out need not be valid.
taken, invalid = Graph(prefix="then"), Graph(prefix="else")
taken.expect(taken.op("Neg", "a"), [])
invalid.expect(invalid.op("Squeeze", "a", axes=[1]), [])
g.expect(g.op("If", g.op("Equal", tokens, 3), then_branch=taken, else_branch=invalid), -a)
g.compare([])
