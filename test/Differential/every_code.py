"""Checks every code of each small float type, and every boundary between two codes."""

import sys
from dataclasses import replace

import numpy as np
from harness import elementwise, formats, operands, oracle, runner
from harness.choices import Choices
from harness.oracle import Scheme
from harness.program import Program, scalar, tensor


def with_neighbours(points):
    points = np.asarray(points, np.float32)
    around = [np.nextafter(points, np.float32(end)) for end in (-np.inf, np.inf)]
    return np.concatenate([points, *around])


def boundaries(name):
    """Each value of `name`, each tie, and the f32 on either side of them."""
    values = np.unique(formats.table(name)[np.isfinite(formats.table(name))])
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
    x = p.argument(tensor(boundaries(name)))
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


def choose_exponent(p, name):
    x = p.argument(tensor(with_neighbours(2.0 ** np.arange(-149, 129))))
    q = elementwise.dynamically_quantized(p, x, Scheme(name, (1,), None, formats.E8M0))
    elementwise.output_parts(p, q)


def narrow(p, name):
    s = p.argument(tensor(boundaries(name)))
    ones = p.argument(tensor(np.ones(s.shape, np.int64), "i8"))
    p.output(
        elementwise.dequantized(p, operands.make(p, ones, Scheme("i8", 0, None), s, None), name)
    )


def main():
    checks = [(check, name) for check in (decode, encode) for name in formats.FLOAT_STORAGE]
    checks += [(decode_scale, name) for name in (formats.E8M0, "f16", "bf16")]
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
