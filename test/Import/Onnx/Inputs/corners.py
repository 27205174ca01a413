"""What the operator specs say and ONNX's node tests leave out, against NumPy."""

import numpy as np
from graph import Graph, codes, convolve, normal, windows

MS = "com.microsoft."
f16, f32, u8 = np.float16, np.float32, np.uint8

# A position that is whole stays so, although the scale is inexact.
g, row = Graph(), np.arange(30, dtype=f32)
g.input("row", row)
floor = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
g.expect(g.op("Resize", "row", "", f32([1 / 3]), **floor), row[::3])
g.expect(g.op("Resize", "row", "", f32([0.7]), **floor), row[np.arange(21) * 10 // 7])
g.expect(g.op("Resize", "row", "", "", [66], **floor), row[np.arange(66) * 30 // 66])
corners = floor | {"coordinate_transformation_mode": "align_corners"}
g.expect(g.op("Resize", "row", "", f32([0.1]), **corners), row[[0, 14, 29]])
g.expect(g.op("Resize", "row", "", f32([0.09]), **corners), row[[0, 29]])
g.expect(g.op("Pad", row[:3], [-4, 2], 7.0), f32([7]))
large = np.int32([2**24 + 1, 2**31 - 1])
y = g.op("Resize", g.input("large", large), "", f32([2]), mode="linear")
g.expect(g.op("Gather", y, [0, 3]), large)
g.check()

# Values that a narrower type does not hold.
g = Graph()
g.input("h", f16([[300, -1]]))
y = g.op("BatchNormalization", "h", f32([1, 1]), f32([0, 0]), f32([0, 0]), f32([9e4, 4]))
g.expect(y, f16([[1, -0.5]]))
g.expect(g.op("Pow", "h", np.int32([1, 2049])), f16([[300, -1]]))
g.expect(g.op("Range", 2**60, 2**60 + 5, 2), 2**60 + np.int64([0, 2, 4]))
g.expect(g.op("Range", *np.int32([5, -5, -3])), np.int32([5, 2, -1, -4]))
g.expect(g.op("ReduceMean", g.input("c", np.full(256, 200, u8))), u8([200]))
mean = g.op("LayerNormalization", g.op("Cast", "h", to=11), np.ones(2), outputs=2)[1]
g.expect(g.op("Add", mean, 1.0), [[150.5]])
g.check()

# Empty tensors.
g, empty = Graph(), normal(0, 1, 4)
g.input("e", empty)
g.expect(g.op("Pad", "e", [1, 0, 1, 0, 0, 1], 2.0), np.full((1, 1, 6), 2.0))
g.expect(g.op("Pad", "e", [0, 0, 1, 0, 0, 1], mode="edge"), normal(0, 1, 6))
g.expect(g.op("Concat", "e", "e", axis=2), normal(0, 1, 8))
g.expect(g.op("MaxPool", "e", kernel_shape=[3], pads=[1, 1]), empty)
g.expect(g.op("Resize", "e", "", f32([1, 1, 2])), normal(0, 1, 8))
g.check()

g, x, w = Graph(), normal(1, 4, 4, 4), normal(4, 4, 3, 3)
g.input("x", x), g.input("row", row)
y = g.op("MaxPool", "x", kernel_shape=[3, 3], auto_pad="VALID", pads=[1, 1, 1, 1])
g.expect(y, windows(x, 3).max((4, 5)))
y = g.op("ConvTranspose", "x", w.swapaxes(0, 1).copy(), output_shape=[1, 4, 4, 4])
g.expect(y, convolve(x, w[:, :, ::-1, ::-1], 1, (1, 1)))
y = g.op("BatchNormalization", "row", f32([2]), f32([1]), f32([5]), f32([3]), epsilon=1.0)
g.expect(y, row - 4)
g.check()

# Ops that older opsets define otherwise.
g, groups, scale = Graph(opset=18), x.reshape(2, -1), normal(2, 1)
standard = (groups - groups.mean(1)[:, None]) / np.sqrt(groups.var(1)[:, None] + 1e-5)
y = g.op("GroupNormalization", g.input("x", x), scale[:, 0], -scale[:, 0], num_groups=2)
g.expect(y, (standard * scale - scale).reshape(x.shape))
g.check()
g, slope = Graph(opset=6), normal(4)
g.expect(g.op("PRelu", g.input("x", x), slope), np.where(x < 0, x * slope[:, None, None], x))
g.check()

# ONNX Runtime's ops, where they differ from their namesakes.
g, q = Graph(), codes(u8, 1, 2, 4, 4)
X = g.input("q", q), 1 / 64, u8(0)
powers = np.exp(q / 64)
y = g.op(MS + "QLinearSoftmax", *X, 1 / 256, u8(0), opset=11)
g.expect(y, np.rint(256 * powers / powers.sum(3, keepdims=True)).astype(u8))
window = {"kernel_shape": [3, 3], "strides": [2, 2], "ceil_mode": 1, "count_include_pad": 1}
y = g.op(MS + "QLinearAveragePool", *X, *X[1:], **window)
g.expect(y, np.rint(windows(q, 3, 2, (0, 1)).mean((4, 5))).astype(u8))
g.check(steps=1)

# Zero points that must be 0, and are inputs or are packed.
g = Graph()
g.expect(g.op("DequantizeLinear", np.int32([5, 6]), 2.0, g.input("z", np.int32(0))), [10.0, 12])
zero = g.op("Cast", g.input("f", f32(0)), to=17)
g.expect(g.op("DequantizeLinear", g.raw((1,), 17, b"\x38"), 2.0, zero), [2.0])
g.expect(g.op("DequantizeLinear", g.raw((2,), 23, b"\x42"), 2.0, g.raw((), 23, b"\0")), [2.0, 4])
g.check()

# A branch has its own names: its constant hides another, and its result is named as a later one.
g, branch = Graph(), Graph()
g.input("row", row)
outer, inner = g.name_of(1.0), branch.name_of(100.0)
assert outer == inner
branch.op("Neg", "row")
branch.expect(branch.op("Add", "t0_0", inner), [])
y = g.op("If", np.array(True), then_branch=branch, else_branch=branch)
g.expect(g.op("Add", y, outer), 101 - row)
g.check()
