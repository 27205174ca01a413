"""Runs SiLU and a residual add on every code, after two layers that share their machine code."""

import platform
import subprocess
import sys

import numpy as np

LAYER = """
  %s{n} = arith.constant {scale} : f32
  %z{n} = arith.constant {zero} : i32
  %sums{n} = quant_ops.matmul %x, %w : (!x, !w) -> !sums
  %q{n} = quant_ops.requantize %sums{n}, %s{n}, %z{n} : (!sums, f32, i32) -> !x
  %real{n} = quant_ops.dequantize %q{n} : (!x) -> !real
  %minus{n} = arith.negf %real{n} : !real
  %exp{n} = math.exp %minus{n} : !real
  %below{n} = arith.addf %exp{n}, %ones : !real
  %silu{n} = arith.divf %real{n}, %below{n} : !real
  %a{n} = quant_ops.quantize %silu{n}, %step, %z{n} : (!real, f32, i32) -> !x
  %b{n} = quant_ops.dequantize %a{n} : (!x) -> !real
  %sum{n} = arith.addf %b{n}, %skip : !real
  %c{n} = quant_ops.quantize %sum{n}, %s{n}, %z{n} : (!real, f32, i32) -> !x
  %y{n} = quant_ops.int_repr %c{n} : (!x) -> !codes
"""
PROGRAM = """
!codes = tensor<{shape}xi8>
!real = tensor<{shape}xf32>
!x = !quant_ops.tensor<{shape}x{storage}>
!w = !quant_ops.tensor<{size}x{size}xi8, symmetric>
!sums = !quant_ops.tensor<{shape}xi32, symmetric>
func.func @main(%codes: !codes, %identity: tensor<{size}x{size}xi8>,
                %other: tensor<{size}x{size}xi8>) -> (!codes, !codes) {{
  %one = arith.constant 1.0 : f32
  %ones = arith.constant dense<1.0> : !real
  %step = arith.constant 0.0625 : f32
  %zero = arith.constant {zero} : i32
  %x = quant_ops.make_per_tensor %codes, %step, %zero : (!codes, f32, i32) -> !x
  %w0 = quant_ops.make_per_tensor %identity, %one : (tensor<{size}x{size}xi8>, f32) -> !w
  %w1 = quant_ops.make_per_tensor %other, %one : (tensor<{size}x{size}xi8>, f32) -> !w
  %skip = quant_ops.dequantize %x : (!x) -> !real
  {layers}
  return %y0, %y1 : !codes, !codes
}}
"""


def check(path, size, dtype, flags):
    limits = np.iinfo(dtype)
    middle = limits.min + 128
    codes = np.resize(np.arange(256), (259, size)).astype(dtype)
    # With powers of two for scales, each step but SiLU is exact.
    parameters = [(0.125, middle + 3), (0.25, middle - 50)]
    layers = [
        LAYER.format(n=n, scale=s, zero=z).replace("%w ", f"%w{n} ")
        for n, (s, z) in enumerate(parameters)
    ]
    storage = "ui8" if dtype == np.uint8 else "i8"
    text = PROGRAM.format(
        shape=f"259x{size}", size=size, storage=storage, zero=middle, layers="".join(layers)
    )
    np.save(f"{path}.x.npy", codes)
    np.save(f"{path}.w.npy", np.eye(size, dtype=np.int8))
    files = [f"--input={path}.{name}.npy" for name in "xww"]
    files += [f"--output={path}.{n}.npy" for n in (0, 1)]
    command = ["quant-run", "-", *files, "--guard-pages=after", *flags]
    subprocess.run(command, input=text, text=True, check=True)

    def rounded(x, scale, zero):
        return (np.clip(np.rint(x / scale) + zero, limits.min, limits.max) - zero) * scale

    x = (codes.astype(np.float64) - middle) / 16
    for n, (scale, zero) in enumerate(parameters):
        real = rounded(x, scale, zero)
        silu = rounded(real / (1 + np.exp(-real)), 1 / 16, zero)
        want = rounded(silu + x, scale, zero) / scale + zero
        np.testing.assert_array_equal(np.load(f"{path}.{n}.npy").view(dtype), want)


lesser = ["--features=-avx512vbmi", "--features=-avx512f"] * (platform.machine() == "x86_64")
for flags in [[], *([flag] for flag in lesser)]:
    for size, dtype in (5, np.uint8), (24, np.int8), (112, np.uint8):
        check(sys.argv[1], size, dtype, flags)
