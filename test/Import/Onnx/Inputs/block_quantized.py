"""ONNX Runtime's ops on weights in blocks, and the FNUZ types, against NumPy."""

import subprocess

import numpy as np
from graph import Graph, codes, normal, rng

MS = "com.microsoft."
f16, f32, u8 = np.float16, np.float32, np.uint8
UINT4, INT4, E4M3FNUZ, E5M2FNUZ, FP4 = 21, 22, 18, 20, 23


def pack(values, bits=4):
    """Along the last axis, lowest bits first, each row in whole bytes."""
    stream = np.unpackbits(values.astype(u8)[..., None], -1, bits, "little")
    return np.packbits(stream.reshape(*values.shape[:-1], -1), -1, "little")


def refused(g, output, message):
    g.expect(output, 0)
    done = subprocess.run(["quant-translate", "--import-onnx", g.save()], capture_output=True)
    assert done.returncode == 1 and message in done.stderr.decode(), done.stderr


# accuracy_level=4 quantizes each block of the activations, unless the zero points are float.
a, nibbles, scales = normal(2, 3, 80), rng.integers(0, 16, (6, 96)), normal(6, 3)
blocks = np.pad(a, [(0, 0), (0, 0), (0, 16)]).reshape(2, 3, 3, 32)
steps = np.abs(blocks).max(-1, keepdims=True) / f32(127)
rounded = (np.rint(blocks / steps) * steps).reshape(2, 3, 96)[..., :80]
weight = ((nibbles - 8) * scales.repeat(32, 1))[:, :80]
for flags, seen in [([], rounded), (["--ignore-accuracy-level"], a)]:
    g, sizes = Graph(), {"K": 80, "N": 6, "block_size": 32}
    operands = g.input("a", a), pack(nibbles).reshape(6, 3, 16), scales
    g.expect(g.op(MS + "MatMulNBits", *operands, accuracy_level=4, **sizes), seen @ weight.T)
    g.expect(g.op(MS + "MatMulNBits", *operands, accuracy_level=3, **sizes), a @ weight.T)
    eights = np.full((6, 3), 8, f32)
    g.expect(g.op(MS + "MatMulNBits", *operands, eights, accuracy_level=4, **sizes), a @ weight.T)
    g.check(flags=flags)
    for tool, word in [
        (["quant-translate", "--import-onnx"], "quantize_dynamic"),
        (["quant-compile", "--report", "-o", "model.o"], "1 of 3 integer"),
    ]:
        text = subprocess.run([*tool, g.save(), *flags], check=True, capture_output=True).stdout
        assert (word in text.decode()) == (not flags), text

# MatMulBnb4. Blocks may fill a row, run on into the next, or hold several.
HALF = np.array([0, 0.0625, 8, 12, 4, 6, 2, 3]) / 12
NF4 = [-1, -0.6961928, -0.5250731, -0.3949175, -0.2844414, -0.1847734, -0.09105, 0, 0.0795803]
NF4 += [0.1609302, 0.2461123, 0.3379152, 0.4407098, 0.562617, 0.7229568, 1]
g = Graph()
for kind, table in enumerate([np.concatenate([HALF, -HALF]), np.array(NF4)]):
    for rows, depth, block in [(70, 128, 64), (5, 48, 32), (9, 8, 32), (3, 7, 16)][kind::2]:
        count = rows * depth
        data, absmax = codes(u8, (count + 1) // 2), normal(-(-count // block))
        nibbles = np.stack([data >> 4, data & 15], -1).ravel()[:count]
        weight = (table[nibbles] * absmax.repeat(block)[:count]).reshape(rows, depth)
        sizes = {"K": depth, "N": rows, "block_size": block, "quant_type": kind}
        x, back = normal(2, 3, depth), normal(rows)
        g.expect(
            g.op(MS + "MatMulBnb4", g.input(f"x{rows}", x), data, absmax, **sizes), x @ weight.T
        )
        given = g.input(f"back{rows}", back), g.input(f"w{rows}", data), absmax
        g.expect(g.op(MS + "MatMulBnb4", *given, transB=0, training_mode=1, **sizes), back @ weight)
g.check()

sizes = {"K": 8, "N": 4, "block_size": 16, "quant_type": 1}
for change, message in [
    ({"quant_type": 2}, "quant_type must be 0 for FP4 or 1 for NF4, not 2"),
    ({"block_size": 0}, "block_size (0) must be positive"),
    ({"N": 5}, "a weight of [5, 8] in blocks of 16 takes 20 bytes and 3 scales, not"),
]:
    g = Graph()
    operands = g.input("x", normal(1, 8)), codes(u8, 16), normal(2)
    refused(g, g.op(MS + "MatMulBnb4", *operands, **sizes | change), message)


# GatherBlockQuantized.
def gathered(values, indices, axis):
    size = values.shape[axis]
    is_inside = (indices >= -size) & (indices < size)
    is_inside = is_inside.reshape(indices.shape + (1,) * (values.ndim - 1 - axis % values.ndim))
    return np.where(is_inside, values.take(indices % size, axis), 0)


def spread(parameters, like, axis):
    return parameters.take(np.arange(like.shape[axis]) // 16, axis)


GATHER = MS + "GatherBlockQuantized"
g, indices = Graph(), np.array([[2, -1, 0], [1000, -3, -1000]])
g.input("i", indices)
for bits in 2, 4, 8:
    data, zeros = rng.integers(0, 2**bits, (5, 2, 40)), rng.integers(0, 2**bits, (5, 2, 3))
    scales, options = normal(5, 2, 3), {"bits": bits, "block_size": 16, "quantize_axis": -1}
    for given, zero in [(pack(zeros, bits), spread(zeros, data, 2)), ("", 2 ** (bits - 1))]:
        y = g.op(GATHER, pack(data, bits), "i", scales, given, **options)
        g.expect(y, gathered((data - zero) * spread(scales, data, 2), indices, 0))
g.check()

g = Graph()
g.input("i", indices.astype(np.int32)), g.input("one", np.array(17))
for code, low, axis, block_axis in [(INT4, -8, 0, 1), (UINT4, 0, 2, 1), (INT4, -8, 1, 1)]:
    data = rng.integers(low, low + 16, (3, 35, 19))
    zeros, scales = rng.integers(low, low + 16, (3, 3, 19)), normal(3, 3, 19).astype(f16)
    table, given = (g.raw(v.shape, code, pack(v.ravel()).tobytes()) for v in (data, zeros))
    options = {"gather_axis": axis, "quantize_axis": block_axis, "block_size": 16}
    s = spread(scales, data, 1).astype(f32)
    values = (f32(data - spread(zeros, data, 1)) * s).astype(f16)
    g.expect(g.op(GATHER, table, "i", scales, given, **options), gathered(values, indices, axis))
    values = (f32(data) * s).astype(f16)
    g.expect(g.op(GATHER, table, "one", scales, **options), gathered(values, np.array(17), axis))
data = rng.integers(0, 16, (3, 21))
values = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])[data & 7] * np.where(data & 8, -1, 1)
table = g.raw(data.shape, FP4, pack(data.ravel()).tobytes())
for scales in normal(3, 1), normal(1, 1):
    g.expect(g.op(GATHER, table, "i", scales, block_size=0), gathered(values * scales, indices, 0))
g.expect(g.op(GATHER, codes(u8, 0, 8), "i", normal(0, 1)), np.zeros((2, 3, 16)))
g.check()

table, fp8 = codes(u8, 4, 16), ((4, 32), E4M3FNUZ, bytes(128))
for data, parameters, options, message in [
    (table, [normal(4, 2)], {"bits": 3}, "takes uint8 with 2, 4 or 8 bits"),
    (normal(4, 32), [normal(4, 2)], {}, "but has 'f32' with 4 bits"),
    (table, [normal(4, 2)], {"block_size": 0}, "block_size (0) must be positive"),
    (table, [normal(4, 2)], {"gather_axis": 2}, "axis 2 is out of range for rank 2"),
    (table, [normal(1, 2)], {}, "the scales must have shape [4, 2], not [1, 2]"),
    (table, [normal(4, 2), codes(u8, 4, 2)], {}, "zero points must have shape [4, 1], not [4, 2]"),
    (fp8, [normal(4, 2), fp8], {}, "float data takes no zero points"),
]:
    g = Graph()
    data, *parameters = (g.raw(*v) if v is fp8 else v for v in (data, *parameters))
    y = g.op(GATHER, data, g.input("i", indices), *parameters, **{"block_size": 16} | options)
    refused(g, y, message)

# The FNUZ types have one NaN and no -0, and saturate.
g, x = Graph(), f32([1, -1e-9, np.nan, 1e9, -np.inf, 2**-10, 1.0625, 1.1875])
g.input("x", x)
for code, one, want in [
    (E4M3FNUZ, 0x40, [1, 0, np.nan, 240, -240, 2**-10, 1, 1.25]),
    (E5M2FNUZ, 0x40, [1, 0, np.nan, 57344, -57344, 2**-10, 1, 1.25]),
]:
    finite, zero = np.nan_to_num(f32(want)), g.raw((), code, b"\0")
    cast = g.op("Cast", g.op("Cast", "x", to=code), to=1)
    g.expect(g.op("IsNaN", cast), np.isnan(want))
    g.expect(g.op("Equal", cast, finite), ~np.isnan(want))
    halved = g.op("DequantizeLinear", g.op("QuantizeLinear", "x", 1.0, zero), 0.5, zero)
    g.expect(g.op("Equal", halved, finite / 2), ~np.isnan(want))
    constant = g.raw((3,), code, bytes([one, one | 0x80, 0x7F]))
    g.expect(g.op("DequantizeLinear", constant, 2.0), f32([2, -2, 2 * want[3]]))
g.check()
