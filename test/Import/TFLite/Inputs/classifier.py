"""Writes model.tflite, with random weights; ten images; and TFLite Micro's results for them."""

from pathlib import Path

from model import VALID, Model
from ops import convolution, dense, softmax
from tflite_micro.python.tflite_micro.runtime import Interpreter

m = Model(seed=1)
image = m.input([1, 24, 24, 3], "int8")
x = convolution(m, image, [3, 3], [2, 2], [1, 1], 16, 1)
x = convolution(m, x, [3, 3], [1, 1], [1, 1], 16, 1, is_depthwise=True)
x = convolution(m, x, [1, 1], [1, 1], [1, 1], 64, 1)
window = {"filterHeight": x.shape[1], "filterWidth": x.shape[2], "strideH": 1, "strideW": 1}
x = m.op("AVERAGE_POOL_2D", [x], m.like(x, [1, 1, 1, 64]), "Pool2D", padding=VALID, **window)
m.graph.outputs = [softmax(m, dense(m, x, 10), "int8").number]
m.save("model.tflite")

oracle = Interpreter.from_file("model.tflite")
images = [m.random(image.shape, "int8") // 2 + m.random([3], "int8") // 2 for _ in range(10)]
results = []
for array in images:
    oracle.set_input(array, 0)
    oracle.invoke()
    results.append(oracle.get_output(0).tobytes())
assert len(set(results)) == len(images), "the results must depend on the images"
Path("input.bin").write_bytes(b"".join(array.tobytes() for array in images))
Path("expected.bin").write_bytes(b"".join(results))
