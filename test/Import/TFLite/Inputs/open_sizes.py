"""A converter writes 1 for each size that depends on an open batch, even where it cannot be 1.

TFLite Micro believes that, and has no TILE, so NumPy is the oracle.
"""

import subprocess

import numpy as np
from model import Model

m = Model()
x = m.input([1, 4, 6, 2], "int8")


def move(name, source, operands, signature):
    y = m.like(x, [abs(size) for size in signature])
    m.graph.tensors[y.number].shapeSignature = signature
    return m.op(name, [source, *map(m.constant, operands)], y)


blocks = move("SPACE_TO_BATCH_ND", x, [[2, 2], [0, 0, 0, 0]], [-1, 2, 3, 2])
tall = move("EXPAND_DIMS", blocks, [[2]], [-1, 2, 1, 3, 2])
tiled = move("TILE", tall, [[1, 1, 2, 2, 1]], [-1, 2, 2, 6, 2])
y = move("RESHAPE", tiled, [[-1, 4, 6, 2]], [-1, -1, 6, 2])
m.graph.outputs = [y.number]
m.save("model.tflite")

codes = m.random(x.shape, x.dtype)
np.save("x.npy", codes)
subprocess.run(["quant-run", "model.tflite", "--input=x.npy", "--output=y.npy"], check=True)
phases = np.concat([codes[:, row::2, column::2] for row in (0, 1) for column in (0, 1)])
np.testing.assert_array_equal(
    np.load("y.npy"), np.tile(phases.repeat(2, 1), [1, 1, 2, 1]), strict=True
)
