"""The ops that ONNX Runtime's optimizer fuses, against NumPy."""

import math

import numpy as np
from graph import Graph, codes, normal, quantize_dynamically, rng

erf = np.vectorize(math.erf)


def normalize(x, epsilon, centres=True):
    x = x - centres * x.mean(-1, keepdims=True)
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon)


g, x, skip = Graph(), normal(2, 3, 20), normal(2, 3, 20)
scale, shift, bias = normal(3, 20)
g.input("x", x), g.input("skip", skip)
y = x + bias
g.expect(g.op("com.microsoft.BiasGelu", "x", bias), y / 2 * (1 + erf(y / 2**0.5)))
curve = np.tanh((2 / np.pi) ** 0.5 * (y + 0.044715 * y**3))
g.expect(g.op("com.microsoft.FastGelu", "x", bias), y / 2 * (1 + curve))
g.expect(g.op("com.microsoft.QuickGelu", "x"), x / (1 + np.exp(-1.702 * x)))

y = g.op("SimplifiedLayerNormalization", "x", scale, epsilon=0.5)
g.expect(y, normalize(x, 0.5, centres=False) * scale)
operands = "x", "skip", scale, shift, bias
names = g.op("com.microsoft.SkipLayerNormalization", *operands, outputs=4, epsilon=0.5)
g.expect(names[0], normalize(x + skip + bias, 0.5) * scale + shift)
g.expect(names[3], x + skip + bias)
y = g.op("com.microsoft.SkipSimplifiedLayerNormalization", "x", skip[0], scale, epsilon=0.5)
g.expect(y, normalize(x + skip[0], 0.5, centres=False) * scale)

y = g.op("com.microsoft.FusedMatMul", "x", "skip", transB=1, alpha=0.5)
g.expect(y, x @ skip.swapaxes(1, 2) / 2)
y = g.op("com.microsoft.FusedMatMul", "x", "skip", transA=1, transBatchA=1, transBatchB=1)
g.expect(y, x.transpose(1, 2, 0) @ skip.swapaxes(0, 1))

w, w_scale, w_zero = codes(np.uint8, 20, 20), abs(scale) / 99, codes(np.uint8, 20)
weight = (w - w_zero.astype(float)) * w_scale
y = g.op("com.microsoft.DynamicQuantizeMatMul", "x", w, w_scale, w_zero, bias)
g.expect(y, quantize_dynamically(x) @ weight + bias)
x8 = codes(np.uint8, 2, 3, 20)
operands = g.input("x8", x8), w, g.input("s", np.float32([0.5])), w_scale, np.uint8(7), w_zero, bias
g.expect(g.op("com.microsoft.MatMulIntegerToFloat", *operands), (x8 - 7.0) / 2 @ weight + bias)
g.check()

g, words, segments = Graph(), np.int32(rng.integers(0, 9, (2, 4))), np.int32([[0, 0, 1, 1]] * 2)
ids = g.input("words", words), g.input("segments", segments)
mask = g.input("mask", np.int32([[1, 1, 1, 1], [1, 1, 0, 0]]))
tables = [codes(np.uint8, *shape) for shape in [(9, 20), (6, 20), (2, 20), (20,), (20,)]]
scales, zeros = np.float32([0.1, 0.2, 0.3, 0.01, 0.02]), codes(np.uint8, 5)
reals = [np.float32((t - float(z)) * s) for t, s, z in zip(tables, scales, zeros, strict=True)]
embedded = reals[0][words] + reals[1][:4] + reals[2][segments]
for op, operands in {
    "EmbedLayerNormalization": [*reals, mask],
    "QEmbedLayerNormalization": [*tables, mask, *scales, *zeros],
}.items():
    y, counts = g.op(f"com.microsoft.{op}", *ids, *operands, outputs=2, epsilon=0.5)
    g.expect(y, normalize(embedded, 0.5) * reals[3] + reals[4])
    g.expect(counts, np.int32([4, 2]))
g.check()
for name in g.arrays:
    g.arrays[name], g.shapes[name] = np.zeros((2, 7), np.int32), [2, "tokens"]
g.fails("than positions (6)")
