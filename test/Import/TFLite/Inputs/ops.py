"""Families of ops with random shapes and parameters. Each function adds some to a model."""

import math

import numpy as np
from model import SAME, VALID


def activation(m):
    return {"fusedActivationFunction": m.pick(0, 0, 1, 1, 2, 3)}


def slide(sizes, window, strides, dilations, padding):
    reaches = [
        (k - 1) * d if padding == VALID else 0 for k, d in zip(window, dilations, strict=True)
    ]
    return [-(-(n - r) // s) for n, r, s in zip(sizes, reaches, strides, strict=True)]


def weigh(m, x, shape, axis, output_shape, bias_types, per_channel=True):
    """Returns a weight, a bias that may be left out, and an output whose scale suits them."""
    channels = shape[axis]
    # With these the reals keep their size from layer to layer, so a RELU6 leaves many codes.
    spread = math.sqrt(math.prod(shape) / channels) * 100
    scales = (m.rng.uniform(0.3, 2, channels if per_channel else 1) / spread).astype(np.float32)
    if per_channel and channels > 2:
        # Training leaves such channels.
        scales[0] = 1e-14
    weight = m.constant(m.random(shape, "int8").clip(-127), scales, axis=axis)
    bias, dtype = None, m.pick(*bias_types)
    if dtype:
        values = m.rng.normal(0, spread * 2 ** (8 * np.dtype(x.dtype).itemsize - 4), channels)
        bias = m.constant(values.astype(dtype), scales * np.float32(x.scale))
    zero = int(m.rng.integers(-128, 40)) if x.dtype == "int8" else 0
    return weight, bias, m.tensor(output_shape, x.dtype, x.scale * m.rng.uniform(0.8, 1.2), zero)


def convolution(m, x, window, strides, dilations, channels, groups, is_depthwise=False):
    batch, *sizes, depth = x.shape
    fits = min(slide(sizes, window, strides, dilations, VALID)) > 0
    padding = m.pick(SAME, VALID) if fits else SAME
    output = [batch, *slide(sizes, window, strides, dilations, padding), channels]
    options = {"padding": padding, "strideH": strides[0], "strideW": strides[1], **activation(m)}
    options |= {"dilationHFactor": dilations[0], "dilationWFactor": dilations[1]}
    biases = ["int32"] if x.dtype == "int8" else ["int64"] if is_depthwise else ["int32", "int64"]
    if is_depthwise:
        weight, bias, y = weigh(m, x, [1, *window, channels], 3, output, biases)
        options["depthMultiplier"] = channels // depth
        return m.op("DEPTHWISE_CONV_2D", [x, weight, bias], y, "DepthwiseConv2D", **options)
    shape = [channels, *window, depth // groups]
    weight, bias, y = weigh(m, x, shape, 0, output, [*biases, None], m.pick(True, True, False))
    return m.op("CONV_2D", [x, weight, *([bias] if bias else [])], y, "Conv2D", **options)


def dense(m, x, channels):
    biases = [None, "int32", *(["int64"] if x.dtype == "int16" else [])]
    shape = [channels, x.shape[-1]]
    output = [math.prod(x.shape[:-1]), channels]
    weight, bias, y = weigh(m, x, shape, 0, output, biases, m.pick(True, False))
    return m.op("FULLY_CONNECTED", [x, weight, bias], y, "FullyConnected", **activation(m))


def transposed(m, dtype):
    x = m.input([m.pick(1, 2), *m.sizes(1, 6, 2), m.pick(1, 3, 8, 17)], dtype)
    window, strides, padding = m.sizes(1, 4, 2), m.sizes(1, 3, 2), m.pick(SAME, VALID)
    sizes = [
        n * s + (max(k - s, 0) if padding == VALID else 0)
        for n, k, s in zip(x.shape[1:3], window, strides, strict=True)
    ]
    output = [x.shape[0], *sizes, m.pick(1, 5, 16)]
    biases = [None, "int32" if dtype == "int8" else "int64"]
    weight, bias, y = weigh(m, x, [output[3], *window, x.shape[3]], 0, output, biases)
    options = {"padding": padding, "strideH": strides[0], "strideW": strides[1], **activation(m)}
    inputs = [m.constant(output), weight, x, *([bias] if bias else [])]
    m.op("TRANSPOSE_CONV", inputs, y, "TransposeConv", **options)


def products(m, dtype):
    for is_depthwise in (False, True) * 3:
        groups, depth = m.pick(1, 1, 1, 2), m.pick(1, 3, 4, 8, 19, 32)
        x = m.input([m.pick(1, 1, 2), *m.sizes(1, 12, 2), groups * depth], dtype)
        channels = x.shape[3] * m.pick(1, 1, 2) if is_depthwise else groups * m.pick(1, 5, 16, 24)
        window = m.pick([1, 1], [3, 3], m.sizes(1, 5, 2))
        dilations = m.pick([1, 1], [1, 1], m.sizes(1, 3, 2))
        convolution(m, x, window, m.sizes(1, 2, 2), dilations, channels, groups, is_depthwise)
    transposed(m, dtype)
    dense(m, m.input([m.pick(1, 3), m.pick(5, 64, 130)], dtype), m.pick(1, 10, 33))
    # With 16 bits, its sums need more than 32.
    dense(m, m.input([1, 2, 1500], dtype), 4)


def binary(m, name, x, other):
    scale = max(x.scale, other.scale) * 1.5
    if name == "MUL":
        scale = x.scale * other.scale * np.iinfo(x.dtype).max
    y = m.tensor(np.broadcast_shapes(x.shape, other.shape), x.dtype, scale)
    return m.op(name, [x, other], y, name.title(), **activation(m))


def pool(m, name, x):
    window = [min(k, n) for k, n in zip(m.sizes(1, 5, 2), x.shape[1:3], strict=True)]
    strides, padding = m.sizes(1, 3, 2), m.pick(SAME, VALID)
    y = m.like(x, [x.shape[0], *slide(x.shape[1:3], window, strides, [1, 1], padding), x.shape[3]])
    options = {"padding": padding, "strideH": strides[0], "strideW": strides[1], **activation(m)}
    return m.op(name, [x], y, "Pool2D", filterHeight=window[0], filterWidth=window[1], **options)


def reduce(m, name, x, axes):
    keeps = m.pick(True, False)
    shape = np.zeros(x.shape).sum(tuple(axes), keepdims=keeps).shape
    y = m.like(x, shape)
    if name != "REDUCE_MAX" and m.pick(True, True, False):
        y = m.tensor(shape, x.dtype, x.scale * (0.6 if name == "MEAN" else 5.3))
    return m.op(name, [x, m.constant(axes)], y, "Reducer", keepDims=keeps)


def arithmetic(m, dtype):
    x = m.input([m.pick(1, 2), *m.sizes(2, 9, 2), m.pick(3, 16, 21)], dtype)
    for name in ("ADD", "SUB", "MUL"):
        binary(m, name, x, m.input(x.shape, dtype))
        shape = m.pick([1], x.shape[3:], [x.shape[1], 1, 1])
        other = m.constant(m.random(shape, dtype), m.scale(dtype), None)
        binary(m, name, *m.pick((x, other), (other, x)))
    for name in ("MAXIMUM", "MINIMUM"):
        m.op(name, [x, m.input(x.shape[2:], dtype, x.scale, x.zero)], m.like(x))
    for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D") * 2:
        pool(m, name, x)
    for name in ("MEAN", "SUM", *(["REDUCE_MAX"] if dtype == "int8" else [])):
        reduce(m, name, x, [1, 2])
        reduce(m, name, x, m.pick([-1], [1], [0, 2]))


def conversions(m, dtype):
    x = m.input([700], dtype)
    m.op("QUANTIZE", [m.input([700], "float32")], m.tensor([700], dtype, m.pick(0.5, 1.5, 3.7)))
    m.op("DEQUANTIZE", [x], m.tensor([700], "float32"))
    for other in ("int8", "int16", "uint8" if dtype == "int8" else "int32"):
        m.op(
            "QUANTIZE", [x], m.tensor([700], other, m.scale("int16" if other == "int32" else other))
        )
    if dtype == "int8":
        m.op("QUANTIZE", [m.input([700], "uint8")], m.tensor([700], dtype, m.scale(dtype)))


def softmax(m, x, dtype):
    zero = np.iinfo(dtype).min if x.dtype == "int8" else 0
    y = m.tensor(x.shape, dtype, 1 / (int(np.iinfo(dtype).max) - zero + 1), zero)
    return m.op("SOFTMAX", [x], y, "Softmax", beta=m.pick(1.0, 1.0, 0.4))


def activations(m, dtype):
    x = m.input([2, 25, 40], dtype, m.scale(dtype, 1, 60))
    steps = np.iinfo(dtype).max + 1
    for name in ("RELU", *(["ELU", "HARD_SWISH"] if dtype == "int8" else [])):
        m.op(name, [x], m.tensor(x.shape, dtype, x.scale * m.rng.uniform(0.3, 1.5)))
    m.op("RELU6", [x], m.like(x))
    y = m.tensor(x.shape, dtype, x.scale * 0.7)
    m.op("LEAKY_RELU", [x], y, "LeakyRelu", alpha=m.pick(0.1, 0.3, -0.2, 1.7))
    slopes = m.constant(m.random([40], "int8"), 0.004, None)
    m.op("PRELU", [x, slopes], m.tensor(x.shape, dtype, x.scale * 0.8))
    for source in (x, m.input([999], dtype, m.pick(8, 16) / steps)):
        y = m.tensor(source.shape, dtype, *((1 / 256, -128) if dtype == "int8" else (1 / steps, 0)))
        m.op("LOGISTIC", [source], y)
        m.op("TANH", [source], m.tensor(source.shape, dtype, 1 / steps, 0))
    for result in sorted({dtype, "int16"}):
        softmax(m, x, result)
        softmax(m, m.input([30, m.pick(1, 2, 12)], dtype, m.scale(dtype, 1, 100)), result)


def movement(m, dtype):
    x = m.input([2, 4, 6, 8], dtype)
    zeros, c = np.zeros(x.shape), m.constant

    def move(name, inputs, shape, options=None, **fields):
        return m.op(name, inputs, m.like(x, shape), options, **fields)

    # Converters leave such sums on shapes.
    shape = m.op("SHAPE", [x], m.tensor([4], "int32"), "Shape", outType=2)
    bounds = [shape, c([0]), c([1]), c([1])]
    batch = m.op("STRIDED_SLICE", bounds, m.tensor([], "int32"), "StridedSlice", shrinkAxisMask=1)
    flat = m.op("PACK", [batch, c(192)], m.tensor([2], "int32"), "Pack", valuesCount=2)
    move("RESHAPE", [x, flat], [2, 192])
    move("SQUEEZE", [move("EXPAND_DIMS", [x, c([1])], [2, 1, 4, 6, 8])], x.shape, "Squeeze")
    order = [int(i) for i in m.rng.permutation(4)]
    move("TRANSPOSE", [x, c(order)], zeros.transpose(order).shape)

    axis = m.pick(0, 1, 2, 3, -1)
    pair = [x, m.input(x.shape, dtype, x.scale, x.zero)]
    move("CONCATENATION", pair, np.concat([zeros] * 2, axis).shape, "Concatenation", axis=axis)
    move("PACK", pair, np.stack([zeros] * 2, axis).shape, "Pack", axis=axis, valuesCount=2)
    parts = [m.like(x, part.shape) for part in np.split(zeros, 2, axis)]
    m.op("SPLIT", [c(axis), x], parts, "Split", numSplits=2)
    parts = [m.like(x, [2, 4, 6, n]) for n in (3, 5)]
    m.op("SPLIT_V", [x, c([3, -1]), c(3)], parts, "SplitV", numSplits=2)
    m.op("UNPACK", [x], [m.like(x, [2, 6, 8]) for _ in range(4)], "Unpack", axis=1, num=4)

    move("SLICE", [x, c([1, 0, 2, 3]), c([1, -1, 3, -1])], [1, 4, 3, 5])
    bounds = [x, c([1, 0, -2, 1]), c([2, 0, 0, 99]), c([1, -1, -2, 3])]
    masks = {"beginMask": 2, "endMask": 2, "shrinkAxisMask": 1}
    move("STRIDED_SLICE", bounds, zeros[1, ::-1, -2:0:-2, 1:99:3].shape, "StridedSlice", **masks)

    move("REVERSE_V2", [x, c(m.pick([1], [2, 3]))], x.shape, "ReverseV2")
    row = m.input([4, 1, 8], dtype, x.scale, x.zero)
    move("BROADCAST_TO", [row, c(x.shape)], x.shape)

    ends = [[0, 0], m.sizes(0, 3, 2), m.sizes(0, 3, 2), m.sizes(0, 1, 2)]
    padded = np.pad(zeros, ends).shape
    move("PAD", [x, c(ends)], padded)
    move("PADV2", [x, c(ends), c(m.random([1], dtype), x.scale, x.zero)], padded)
    for name, options in (("NEAREST_NEIGHBOR", "NearestNeighbor"), ("BILINEAR", "Bilinear")):
        if dtype == "int16" and name == "BILINEAR":
            continue
        for flags in ({}, {"alignCorners": True}, {"halfPixelCenters": True}):
            size = m.sizes(1, 13, 2)
            move("RESIZE_" + name, [x, c(size)], [2, *size, 8], "Resize" + options, **flags)
    if dtype == "int16":
        return

    move("MIRROR_PAD", [x, c(ends)], padded, "MirrorPad", mode=m.pick(0, 1))
    move("GATHER", [x, c([[3, 0], [1, 1]])], [2, 4, 2, 2, 8], "Gather", axis=2)
    move("SPACE_TO_DEPTH", [x], [2, 2, 3, 32], "SpaceToDepth", blockSize=2)
    move("DEPTH_TO_SPACE", [x], [2, 8, 12, 2], "DepthToSpace", blockSize=2)
    # TFLite Micro would pad with whatever its memory holds.
    y = move("SPACE_TO_BATCH_ND", [x, c([2, 3]), c([[0, 0], [0, 0]])], [12, 2, 2, 8])
    move("BATCH_TO_SPACE_ND", [y, c([2, 3]), c([[1, 0], [0, 2]])], [2, 3, 4, 8])


def network(m, dtype):
    """Layers that the compiler would like to fuse, with only the last as an output."""
    x = m.input([1, *m.sizes(9, 20, 2), m.pick(1, 3)], dtype)
    x = convolution(m, x, [3, 3], [2, 2], [1, 1], m.pick(8, 12, 16), 1)
    y = convolution(m, x, [1, 1], [1, 1], [1, 1], 24, 1)
    y = m.op("QUANTIZE", [y], m.tensor(y.shape, dtype, y.scale * 1.3, y.zero))
    y = convolution(m, y, [1, 1], [1, 1], [1, 1], x.shape[3], 1)
    x = binary(m, "ADD", x, m.op("RELU", [y], m.tensor(y.shape, dtype, y.scale * 0.6)))
    x = convolution(m, x, [3, 3], m.pick([1, 1], [2, 2]), [1, 1], x.shape[3], 1, is_depthwise=True)
    x = pool(m, m.pick("AVERAGE_POOL_2D", "MAX_POOL_2D"), x)
    scores = dense(m, reduce(m, "MEAN", x, [1, 2]), 10)
    m.graph.outputs = [x.number, softmax(m, scores, dtype).number]


def precision(m, dtype):
    """A multiplier that went through f32 is wrong in one of some thousand results of 16 bits."""
    x = m.input([1, 64, 64, 8], dtype)
    for per_channel in (False, True):
        for name, shape in (("FULLY_CONNECTED", [8, 8]), ("CONV_2D", [8, 1, 1, 8])):
            weight, bias, y = weigh(m, x, shape, 0, x.shape, ["int32"], per_channel)
            options = {"options": "Conv2D", "strideH": 1, "strideW": 1}
            m.op(name, [x, weight, bias], y, **(options if name == "CONV_2D" else {}))
    for name in ("ADD", "SUB", "MUL"):
        binary(m, name, x, m.input(x.shape, dtype))

    def result():
        return m.tensor(x.shape, dtype, x.scale * m.rng.uniform(0.7, 1.5))

    m.op("RELU", [x], result())
    m.op("QUANTIZE", [x], result())
    m.op("LEAKY_RELU", [x], result(), "LeakyRelu", alpha=m.rng.uniform(0.3, 0.9))
    m.op("PRELU", [x, m.input(x.shape, "int8", m.rng.uniform(0.004, 0.008))], result())


FAMILIES = [products, arithmetic, conversions, activations, movement, network, precision]
