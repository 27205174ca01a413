"""Quantizes the floats around every tie, and those that are not finite, by constant scales."""

import subprocess
import sys

import numpy as np

QUANTIZE = """
  %s{i} = arith.constant 0x{bits:08X} : f32
  %z{i} = arith.constant {zero} : i32
  %q{i} = quant_ops.quantize %x{i}, %s{i}, %z{i} : (!x, f32, i32) -> {type}
  %y{i} = quant_ops.int_repr %q{i} : ({type}) -> !y"""
SPECIAL = np.float32([np.nan, np.inf, -np.inf, 3e38, -3e38, 0, -0.0, 1e-45])


def around_ties(scale):
    ties = np.float32(np.arange(-257, 257) + 0.5) * scale
    near = ties.view(np.int32)[:, None] + np.arange(-3, 4, dtype=np.int32)
    return np.concatenate([SPECIAL, near.view(np.float32).ravel()])


def main(path):
    rng = np.random.default_rng(0)
    # With all its mantissa bits set, a scale has the least accurate reciprocal.
    scales = np.float32(
        [0.1, -0.3, 0.25, 2 - 2**-23, 6, 1e-30, 1e30, *np.exp(rng.normal(0, 5, 33))]
    )
    size, numbers = len(around_ties(scales[0])), range(len(scales))
    body, flags, wanted = "", [], []
    for i, scale in enumerate(scales):
        least, storage = [(0, "ui8"), (-128, "i8")][i % 2]
        zero = least + [0, 131, 255][i % 3]
        type_ = f"!quant_ops.tensor<{size}x{storage}>"
        body += QUANTIZE.format(i=i, bits=scale.view(np.uint32), zero=zero, type=type_)
        x = around_ties(scale)
        np.save(f"{path}.x{i}.npy", x)
        flags += [f"--input={path}.x{i}.npy", f"--output={path}.y{i}.npy"]
        with np.errstate(all="ignore"):
            steps = np.rint(np.nan_to_num(x / scale)).astype(np.float64)
        wanted.append(np.clip(steps + zero, least, least + 255).astype(np.int64) % 256)
    results = ", ".join("!y" for _ in numbers)
    text = f"""
!x = tensor<{size}xf32>
!y = tensor<{size}xi8>
func.func @main({", ".join(f"%x{i}: !x" for i in numbers)}) -> ({results}) {{{body}
  return {", ".join(f"%y{i}" for i in numbers)} : {results}
}}"""
    subprocess.run(["quant-run", "-", *flags], input=text, text=True, check=True)
    for i, want in enumerate(wanted):
        got = np.load(f"{path}.y{i}.npy").view(np.uint8)
        np.testing.assert_array_equal(got, want, f"scale {scales[i]}")


main(sys.argv[1])
