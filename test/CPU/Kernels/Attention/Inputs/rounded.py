"""Attention whose operands, scores and weights are quantized or of f16, against NumPy."""

import subprocess

import numpy as np
from graph import Graph, normal

HEADS, DEPTH = 4, 16


def fake_quantize(dtype):
    limits = np.iinfo(dtype)

    def apply(graph, name, x, low, high):
        scale = np.float32((high - low) / (limits.max - limits.min))
        zero = dtype(round(limits.min - low / scale))
        name = graph.op(
            "DequantizeLinear", graph.op("QuantizeLinear", name, scale, zero), scale, zero
        )
        codes = np.clip(np.rint(np.float32(x) / scale) + zero, limits.min, limits.max)
        return name, (codes - int(zero)) * float(scale)

    return apply


def to_half(graph, name, x, low, high):
    return graph.op("Cast", name, to=10), np.float16(x).astype(float)


def check(rounding, rows, keys, flags=()):
    """Two heads share their keys, and the softmax is flattened as converters of old models do."""
    graph = Graph()

    def operand(name, heads, count):
        x = normal(1, heads, 1, count, DEPTH)
        name = graph.op("Expand", graph.input(name, x), [HEADS // heads, 1, 1])
        name = graph.op("Reshape", name, [1, HEADS, -1, DEPTH])
        return rounding(graph, name, x[:, :, 0].repeat(HEADS // heads, 1), -3, 4)

    (q, Q), (k, K), (v, V) = operand("q", HEADS, rows), operand("k", 2, keys), operand("v", 2, keys)
    scores = graph.op("MatMul", q, graph.op("Transpose", k, perm=[0, 1, 3, 2]))
    scores, S = rounding(graph, scores, Q @ K.swapaxes(2, 3), -14, 19)
    flat = graph.op("Softmax", graph.op("Flatten", scores, axis=3))
    W = np.exp(S - S.max(3, keepdims=True))
    weights = graph.op("Reshape", flat, graph.op("Shape", scores))
    weights, W = rounding(graph, weights, W / W.sum(3, keepdims=True), 0, 1)
    y, Y = rounding(graph, graph.op("MatMul", weights, v), W @ V, -3, 4)
    graph.expect(y, Y)
    if "--dynamic-shapes" in flags:
        graph.shapes = {
            n: [*s[:3], "rows" if n == "q" else "keys", DEPTH] for n, s in graph.shapes.items()
        }

    command = ["quant-run", graph.save(), *graph.flags(), "--output=y.npy", "--report", *flags]
    report = subprocess.check_output([*command, "--guard-pages=after"], text=True)
    assert report.count("attention") == 2, report
    # A float that is on a tie may round either way, which changes a few results a little.
    errors = np.abs(np.load("y.npy") - Y)
    assert (errors > 1e-6).mean() < 0.03 and errors.max() < 0.1, (
        rounding,
        rows,
        keys,
        errors.max(),
    )


for rounding in fake_quantize(np.uint8), fake_quantize(np.int8), to_half:
    check(rounding, 40, 100)
    check(rounding, 40, 1700, ["--dynamic-shapes", "--threads=2"])
check(fake_quantize(np.uint8), 3, 1700)
check(fake_quantize(np.uint8), 1, 37, ["--dynamic-shapes"])
