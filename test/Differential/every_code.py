"""Checks every code of each small float type, and every boundary between two codes."""

import sys
from dataclasses import replace

import numpy as np
from harness import elementwise, formats, operands, oracle, runner
from harness.choices import Choices
from harness.elementwise import with_neighbours
from harness.oracle import Scheme, Table
from harness.program import Program, scalar, tensor


def boundaries(values):
    """Each value, each tie, and the f32 on either side of them."""
    values = np.unique(values[np.isfinite(values)]).astype(np.float64)
    values = np.concatenate([[2 * values[0] - values[1]], values, [2 * values[-1] - values[-2]]])
    points = np.concatenate([values, (values[1:] + values[:-1]) / 2, operands.SPECIAL_REALS])
    return with_neighbours(points)


def every_code(p, name):
    """An argument that holds each bit pattern once, all the NaNs included."""
    bits = p.argument(tensor(np.arange(2 ** formats.width(name)), f"ui{formats.width(name)}"))
    return p.cast("arith.bitcast", bits, tensor(formats.table(name).astype(np.float32), name))


def decode(p, name):
    q = operands.make(p, every_code(p, name), Scheme(name, None, None), p.argument(scalar(1)), None)
    p.output(elementwise.dequantized(p, q))


def encode(p, name):
    scheme, s = Scheme(name, None, None), p.argument(scalar(1))
    x = p.argument(tensor(boundaries(formats.table(name))))
    result = operands.quantized_as(x, oracle.quantize(x.data, 1, None, scheme), scheme, s, None)
    codes = operands.storage_of(p, p.op("quantize", [x, s], result))
    p.output(codes)
    # Once more as bits, which tells the two zeros apart. Any NaN will do.
    bits = tensor(formats.to_bits(codes.data, name), f"ui{formats.width(name)}")
    p.output(p.cast("arith.bitcast", codes, replace(bits, slack=255 * np.isnan(codes.data))))


def decode_scale(p, name):
    s = every_code(p, name)
    s = p.emit(
        f"tensor.expand_shape {s.name} [[0, 1]] output_shape [{s.data.size}, 1] : "
        f"{s.type} into tensor<{s.data.size}x1x{name}>",
        tensor(s.data[:, None], name),
    )
    ones = p.argument(tensor(np.ones(s.shape, np.int64), "i8"))
    q = operands.make(p, ones, Scheme("i8", (1, 1), None, name), s, None)
    p.output(elementwise.dequantized(p, q))


def choose_scale(p, name):
    """The greatest code of i2 is 1, so each scale is its element, rounded."""
    x = p.argument(tensor(boundaries(formats.table(name))))
    q = elementwise.dynamically_quantized(p, x, Scheme("i2", 0, None, name))
    elementwise.output_parts(p, q)


def look_up(p, element):
    """Tables of each size, whose entries are shuffled, and some of which repeat."""
    data, s = p.choices.data, p.argument(scalar(1))
    for bits in range(1, 9):
        entries = data.permutation(256)[: 2**bits] - 128
        if element == "f32":
            entries = entries / 3 * 2.0 ** data.randint(-40, 40, 2**bits)
        entries[2::5] = entries[:-2:5]
        table = Table(element, tuple(np.float32(entries)))
        scheme = Scheme(f"ui{bits}", None, None, table=table)
        codes = p.argument(tensor(np.arange(2**bits), scheme.storage))
        p.output(elementwise.dequantized(p, operands.make(p, codes, scheme, s, None)))
        x = p.argument(tensor(boundaries(table.values)))
        result = operands.quantized_as(x, table.nearest(x.data), scheme, s, None)
        p.output(operands.storage_of(p, p.op("quantize", [x, s], result)))


def stream(p, name):
    """Each code at each position in a byte, both ways, and a last byte that is not full."""
    codes = np.arange(2 ** formats.width(name)).repeat(9)[:-1]
    for define in (p.argument, p.constant):
        value = tensor(formats.from_bits(codes, name), name)
        p.output(p.unpack(value, define))
        p.output(p.op("pack", [define(value)], tensor(formats.pack(value.data, name), "ui8")))


def choose_exponent(p, name):
    x = p.argument(tensor(with_neighbours(2.0 ** np.arange(-149, 129))))
    q = elementwise.dynamically_quantized(p, x, Scheme(name, (1,), None, formats.E8M0))
    elementwise.output_parts(p, q)


def narrow(p, name):
    s = p.argument(tensor(boundaries(formats.table(name))))
    ones = p.argument(tensor(np.ones(s.shape, np.int64), "i8"))
    p.output(
        elementwise.dequantized(p, operands.make(p, ones, Scheme("i8", 0, None), s, None), name)
    )


def main():
    checks = [(check, name) for check in (decode, encode) for name in formats.FLOAT_STORAGE]
    checks += [(decode_scale, name) for name in (formats.E8M0, "f8E4M3FN", "f16", "bf16")]
    checks += [(choose_scale, "f8E4M3FN")] + [(look_up, element) for element in ("i8", "f32")]
    checks += [(stream, name) for name in [f"ui{bits}" for bits in range(1, 8)] + ["f6E2M3FN"]]
    checks += [(choose_exponent, name) for name in formats.TARGET_EXPONENT]
    checks += [(narrow, name) for name in ("f16", "bf16")]
    failed = False
    for check, name in checks:
        program = Program(Choices(name, 0, {("dynamic", 0): 0}))
        check(program, name)
        for backend in ("loops", "cpu"):
            failure = runner.check(program, backend)
            print(f"{check.__name__} {name} on {backend}: {failure or 'right'}")
            failed |= failure is not None
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
