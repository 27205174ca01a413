"""Builds attention from ONNX's plain ops in the ways that exporters do."""

import json
import subprocess

import numpy as np
from graph import Graph, normal

HEADS, ROWS, KEYS, DEPTH = 6, 40, 500, 16


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def heads_first(graph, name, count, heads):
    """Returns an input with its heads along the channels, and the array with them split off."""
    x = normal(1, count, heads * DEPTH)
    split = graph.op("Reshape", graph.input(name, x), [1, count, heads, DEPTH])
    array = x.reshape(1, count, heads, DEPTH).swapaxes(1, 2).astype(np.float64)
    return graph.op("Transpose", split, perm=[0, 2, 1, 3]), array


def operands(graph, key_heads=HEADS):
    parts = [("q", ROWS, HEADS), ("k", KEYS, key_heads), ("v", KEYS, key_heads)]
    return zip(*(heads_first(graph, *part) for part in parts), strict=True)


def transpose(graph, x):
    return graph.op("Transpose", x, perm=[0, 1, 3, 2])


def bert(graph):
    (q, k, v), (Q, K, V) = operands(graph)
    mask = (np.arange(KEYS) % 7 != 0).astype(np.int64).reshape(1, KEYS)
    real = graph.op("Cast", graph.op("Unsqueeze", graph.input("mask", mask), [1, 2]), to=1)
    bias = graph.op("Mul", graph.op("Sub", 1.0, real), -10000.0)
    scores = graph.op("Div", graph.op("MatMul", q, transpose(graph, k)), 4.0)
    weights = graph.op("Softmax", graph.op("Add", scores, bias), axis=-1)
    want = softmax(Q @ K.swapaxes(2, 3) / 4 + (1 - mask) * -10000) @ V
    return graph.op("MatMul", weights, v), want


def gpt2(graph):
    (q, k, v), (Q, K, V) = operands(graph)
    seen = np.tri(ROWS, KEYS, KEYS - ROWS, bool)
    scores = graph.op("MatMul", q, transpose(graph, k))
    weights = graph.op("Softmax", graph.op("Where", seen, scores, -3e38), axis=3)
    return graph.op("MatMul", weights, v), softmax(np.where(seen, Q @ K.swapaxes(2, 3), -3e38)) @ V


def whisper(graph):
    """The heads are part of the batch, except where the mask is added."""
    heads, (Q, K, V) = operands(graph)
    q, k, v = (graph.op("Reshape", x, [HEADS, -1, DEPTH]) for x in heads)
    bias = normal(1, 1, ROWS, KEYS)
    scores = graph.op("MatMul", q, graph.op("Transpose", k, perm=[0, 2, 1]))
    scores = graph.op("Reshape", scores, [2, HEADS // 2, ROWS, KEYS])
    scores = graph.op(
        "Reshape", graph.op("Add", scores, graph.input("bias", bias)), [-1, ROWS, KEYS]
    )
    want = softmax(Q @ K.swapaxes(2, 3) + bias) @ V
    return graph.op("MatMul", graph.op("Softmax", scores), v), want[0]


def scaled_dot_product(graph):
    """PyTorch repeats the keys, scales both factors, and zeroes the rows that see no key."""
    (q, k, v), (Q, K, V) = operands(graph, key_heads=2)

    def repeat(x):
        x = graph.op("Expand", graph.op("Unsqueeze", x, [2]), [1, 2, 3, KEYS, DEPTH])
        return graph.op("Reshape", x, [1, HEADS, KEYS, DEPTH])

    bias = np.zeros((ROWS, 1), np.float32)
    bias[5] = -np.inf
    k = graph.op("Mul", transpose(graph, repeat(k)), 0.5)
    scores = graph.op("MatMul", graph.op("Mul", q, 0.5), k)
    weights = graph.op("Softmax", graph.op("Add", scores, graph.input("bias", bias)))
    weights = graph.op("Where", graph.op("IsNaN", weights), 0.0, weights)
    want = softmax(Q @ K.repeat(3, 1).swapaxes(2, 3) / 4) @ V.repeat(3, 1)
    want[:, :, 5] = 0
    return graph.op("MatMul", weights, repeat(v)), want


def spelled_softmax(graph):
    (q, k, v), (Q, K, V) = operands(graph)
    scores = graph.op("MatMul", q, transpose(graph, k))
    powers = graph.op("Exp", graph.op("Sub", scores, graph.op("ReduceMax", scores, [3])))
    weights = graph.op("Div", powers, graph.op("ReduceSum", powers, [3]))
    return graph.op("MatMul", weights, v), softmax(Q @ K.swapaxes(2, 3)) @ V


for spell in [bert, gpt2, whisper, scaled_dot_product, spelled_softmax]:
    graph = Graph()
    graph.expect(*spell(graph))
    graph.check()
    command = ["quant-run", graph.save(), *graph.flags(), "--output=y.npy", "--benchmark=1"]
    used = json.loads(subprocess.check_output(command).splitlines()[-1])
    # That is less than the scores of one head, or a copy of the keys.
    assert used["workspace_bytes"] + used["heap_bytes"] < 4 * 2 * KEYS * DEPTH, (spell, used)
