"""Compares float arithmetic with NumPy's, bit for bit. The arguments stand in for quant-run."""

import subprocess
import sys
from pathlib import Path

import numpy as np

COUNT = 4096
np.seterr(all="ignore")
random = np.random.default_rng(0)


def extreme(fn, tie):
    """NumPy leaves the sign open where two zeros meet."""

    def apply(x, y):
        bits = f"u{x.itemsize}"
        return np.where(x == y, tie(x.view(bits), y.view(bits)).view(x.dtype), fn(x, y))

    return apply


# The lines that compute %r from %x and %y, of which several show what is kept in between.
CASES = {
    "%r = arith.addf %x, %y : !t": np.add,
    "%r = arith.subf %x, %y : !t": np.subtract,
    "%r = arith.mulf %x, %y : !t": np.multiply,
    "%r = arith.divf %x, %y : !t": np.divide,
    "%r = math.sqrt %x : !t": lambda x, y: np.sqrt(x),
    "%r = math.roundeven %x : !t": lambda x, y: np.rint(x),
    "%r = arith.maximumf %x, %y : !t": extreme(np.maximum, np.bitwise_and),
    "%r = arith.minimumf %x, %y : !t": extreme(np.minimum, np.bitwise_or),
    "%r.0 = arith.addf %x, %y : !t  %r = arith.subf %r.0, %y : !t": lambda x, y: x + y - y,
    "%r.0 = arith.mulf %x, %y : !t  %r = arith.divf %r.0, %y : !t": lambda x, y: x * y / y,
    "%r.0 = math.sqrt %x : !t  %r = arith.mulf %r.0, %r.0 : !t": lambda x, y: np.sqrt(x) ** 2,
    "%r.0 = arith.cmpf olt, %x, %y : !t  %r = arith.select %r.0, %x, %y : !mask, !t": (
        lambda x, y: np.where(x < y, x, y)
    ),
    "%r.0 = arith.sitofp %n : !i to !t  %r = arith.addf %r.0, %x : !t": (
        lambda x, y: INTEGERS.astype(x.dtype) + x
    ),
}
INTEGERS = random.integers(-(2**31), 2**31, COUNT, np.int32)


def operands(dtype):
    info = np.finfo(dtype)
    eps, tiny, least = (float(v) for v in (info.eps, info.tiny, info.smallest_subnormal))
    special = [0, 0.5, 1, 1.5, 2.5, 0.5 - eps / 4, 1 / eps - 0.5, 1 / eps + 1, 2 / eps + 2]
    special += [least, 3 * least, tiny, info.max, np.inf, np.nan]
    # Added to 1, the first is just over a tie. So is the product of the other two, in subnormals.
    special += [eps / 2 * (1 + eps), (1 + eps) * tiny, 0.5 + eps / 2]
    special = np.array(special + [-v for v in special])
    exponents = random.choice([0, 0, 3, info.minexp, info.maxexp - 2], (2, COUNT))
    x, y = random.standard_normal((2, COUNT)) * 2.0**exponents
    x[: special.size**2], y[: special.size**2] = (v.ravel() for v in np.meshgrid(special, special))
    return x.astype(dtype), y.astype(dtype)


for element, dtype in (("f32", np.float32), ("f64", np.float64)):
    x, y = operands(dtype)
    names = [f"%r{i}" for i in range(len(CASES))]
    types = ", ".join(["!t"] * len(CASES))
    body = "\n".join(lines.replace("%r", name) for lines, name in zip(CASES, names, strict=True))
    Path("program.mlir").write_text(
        f"!t = tensor<{COUNT}x{element}>\n!i = tensor<{COUNT}xi32>\n!mask = tensor<{COUNT}xi1>\n"
        f"func.func @main(%x: !t, %y: !t, %n: !i) -> ({types}) {{\n{body}\n"
        f"return {', '.join(names)} : {types}\n}}"
    )
    flags = [f"--output={i}.npy" for i in range(len(CASES))]
    for name, array in (("x", x), ("y", y), ("n", INTEGERS)):
        np.save(name, array)
        flags.append(f"--input={name}.npy")
    subprocess.run([*sys.argv[1:], "program.mlir", *flags], check=True)
    for i, (lines, fn) in enumerate(CASES.items()):
        got, want = np.load(f"{i}.npy"), fn(x, y)
        same = (got == want) & (np.signbit(got) == np.signbit(want))
        wrong = ~(same | np.isnan(got) & np.isnan(want))
        assert not wrong.any(), (element, lines, x[wrong], y[wrong], got[wrong], want[wrong])
