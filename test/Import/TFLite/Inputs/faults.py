"""Prints what quant-translate says to each of some faulty files, which it must refuse."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from model import VALID, Model, schema, table

IMAGE = [1, 4, 4, 2]
WINDOW = {"padding": VALID, "strideH": 1, "strideW": 1}


def refuse(content):
    Path("bad.tflite").write_bytes(content)
    command = ["quant-translate", "--import-tflite", "bad.tflite", "-o", "bad.mlir"]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and not Path("bad.mlir").exists(), done
    return done.stderr


def show(m):
    m.save("bad.tflite")
    print(refuse(Path("bad.tflite").read_bytes()), end="")


def convolution():
    """Its tensors are the input, the weight, the bias and the output."""
    m = Model()
    inputs = [m.input(IMAGE, "int8", 0.5, 0), m.constant(np.ones([3, 2, 2, 2], np.int8), [1, 2, 3])]
    y = m.tensor([1, 3, 3, 3], "int8", 4, 0)
    m.op("CONV_2D", [*inputs, m.constant([1, 2, 3])], y, "Conv2D", **WINDOW)
    return m


def change(select, **fields):
    m = convolution()
    assert fields.keys() <= vars(select(m)).keys(), fields
    vars(select(m)).update(fields)
    show(m)


def root(m):
    return m.root


def operator(m):
    return m.graph.operators[0]


def options(m):
    return operator(m).builtinOptions


def tensor(number):
    return lambda m: m.graph.tensors[number]


def parameter(number):
    return lambda m: m.graph.tensors[number].quantization


X, W, Y, BIAS = range(4)


def files():
    convolution().save("good.tflite")
    content = Path("good.tflite").read_bytes()
    for size in (0, 7, 8, len(content) // 2, len(content) - 8):
        print(refuse(content[:size]), end="")
    print(refuse(b"\xf0\xff\xff\x7f" + content[4:]), end="")
    change(root, version=2)
    change(root, subgraphs=[])
    change(root, metadata=[table("Metadata", name="COMPRESSION_METADATA")])
    change(tensor(W), buffer=9)
    change(lambda m: m.root.buffers[1], data=None, offset=1 << 40, size=24)
    change(tensor(W), shape=[3, 2, 2, 3])
    change(tensor(X), shape=[1] * 99)
    change(tensor(X), shape=[1, -1, 4, 2])
    change(tensor(X), shape=[1 << 20] * 4)
    change(tensor(X), isVariable=True, name="two\nlines")
    change(tensor(W), sparsity=table("SparsityParameters"))
    change(parameter(W), detailsType=1, details=table("CustomQuantization"))
    change(operator, opcodeIndex=5)
    change(operator, inputs=[X, 77])
    change(operator, outputs=[-1])
    change(lambda m: m.graph, outputs=[4])
    change(tensor(X), type=schema.TensorType.STRING)

    m = convolution()
    for name in ("SVDF", "EXP", "SVDF", "CUSTOM", "COS"):
        m.op(name, m.inputs, m.like(m.inputs[0]))
    m.root.operatorCodes[-2].customCode = "TFLite_Detection_PostProcess"
    m.root.operatorCodes[-1].builtinCode = 9999
    show(m)


def products():
    change(operator, inputs=[X])
    change(operator, outputs=[])
    change(operator, inputs=[Y, W])
    change(tensor(W), type=schema.TensorType.INT4)
    change(tensor(X), shape=[1, 0, 4, 2])
    change(tensor(Y), shape=[1, 0, 3, 3])
    change(tensor(Y), shape=[1, 4, 4, 3])
    change(operator, outputs=[Y, Y])
    change(lambda m: m.graph, inputs=[X, Y])
    change(tensor(X), shape=[4, 4, 2])
    change(tensor(X), shape=[1, 4, 4, 3])
    change(tensor(X), type=schema.TensorType.FLOAT32)
    change(tensor(X), quantization=None)
    change(parameter(X), scale=[0.0])
    change(parameter(Y), zeroPoint=[128])
    change(tensor(W), type=schema.TensorType.UINT8)
    change(parameter(W), quantizedDimension=3)
    change(parameter(W), scale=[1, np.nan, 1])
    change(parameter(W), zeroPoint=[0, 5, 0])
    change(tensor(BIAS), type=schema.TensorType.FLOAT32)
    change(options, fusedActivationFunction=4)
    change(options, strideW=0)
    change(options, padding=2)
    change(options, dilationHFactor=4)


def single(name, others=(), options=None, *, x=(IMAGE, "int8", 0.5, 0), y=None, **fields):
    """One op on an input, and on constants that are arrays or lists of integers."""
    m = Model()
    inputs = [m.input(*x), *(m.constant(c, 1 if hasattr(c, "dtype") else None) for c in others)]
    m.op(name, inputs, m.tensor(*(y or x)), options, **fields)
    show(m)


def ops():
    long = (IMAGE, "int16", 0.5, 0)
    single("FULLY_CONNECTED", [np.ones([2, 5], np.int8)])
    single("FULLY_CONNECTED", [np.full([1, 70000], 127, np.int8)], x=([1, 70000], "int16", 1, 0))
    single("RELU", x=(IMAGE, "int16", 0.5, 3))
    single("ELU", x=long)
    single("LEAKY_RELU", [], "LeakyRelu", alpha=np.inf)
    single("HARD_SWISH", y=(IMAGE, "int8", 1 / 512, 0))
    single("SOFTMAX", [], "Softmax", x=long, y=(IMAGE, "int8", 1, 0), beta=1)
    single("SOFTMAX", [], "Softmax", beta=-1)
    single("ADD", [np.ones(3, np.int8)])
    single("QUANTIZE", y=(IMAGE, "int32", 1, 7))
    single("DEQUANTIZE", x=(IMAGE, "float32"))
    single("MEAN", [np.ones(1, np.int8)])
    single("MEAN", [[4]])
    single("RESHAPE", y=([5], "int8", 1, 0))
    single("TRANSPOSE", [[0, 1]])
    single("TRANSPOSE", [[0, 1, 1, 2]])
    single("CONCATENATION", [], "Concatenation", fusedActivationFunction=1)
    single("CONCATENATION", [np.ones([1, 4, 3, 2], np.int8)])
    single("UNPACK", [], "Unpack", axis=1)
    single("SLICE", [[0, 3, 0, 0], [1, 2, 4, 2]])
    single("STRIDED_SLICE", [[0] * 4, IMAGE, [1, 0, 1, 1]])
    single("STRIDED_SLICE", [[0] * 4, [1, 4, 0, 2], [1] * 4])
    single("GATHER", [[1]])
    single("TILE", [[1, 0, 1, 1]])
    single("BROADCAST_TO", y=([1, 4, 4, 1], "int8", 1, 0))
    single("PAD", [[0, 0, 0, -1, 0, 0, 0, 0]])
    single("PADV2", [[0] * 8, [1]])
    single("MIRROR_PAD", [[0, 0, 4, 0, 0, 0, 0, 0]])
    single("SPACE_TO_DEPTH", [], "SpaceToDepth", blockSize=0)
    single("SPACE_TO_DEPTH", [], "SpaceToDepth", blockSize=3)
    single("BATCH_TO_SPACE_ND", [[1, 1], [2, 2, 0, 0]])


globals()[sys.argv[1]]()
