"""Multiplies a few rows by packed weights, with scales that keep every sum exact."""

import itertools
import subprocess
import sys

import numpy as np

COLUMNS = 70
PROGRAM = """
!x = !quant_ops.tensor<{rows}x{depth}xui8>
!w = !quant_ops.tensor<{depth}x{columns}x{storage}, per_block<{block}, 1>>
!codes = tensor<{depth}x{columns}xi{width}>
!scales = tensor<{blocks}x{columns}xf32>
!zeros = tensor<{blocks}x{columns}xi32>
func.func @main(%bits: tensor<{rows}x{depth}xi8>) -> tensor<{rows}x{columns}xf32> {{
  %one = arith.constant 1.0 : f32
  %z = arith.constant 3 : i32
  %x = quant_ops.make_per_tensor %bits, %one, %z : (tensor<{rows}x{depth}xi8>, f32, i32) -> !x
  %codes = arith.constant dense<{codes}> : !codes
  %scales = arith.constant dense<{scales}> : !scales
  %zeros = arith.constant dense<{zero}> : !zeros
  %w = quant_ops.make_per_block %codes, %scales, %zeros : (!codes, !scales, !zeros) -> !w
  %y = quant_ops.matmul %x, %w : (!x, !w) -> tensor<{rows}x{columns}xf32>
  return %y : tensor<{rows}x{columns}xf32>
}}
"""


def check(path, storage, zero, rows, depth, block):
    rng = np.random.default_rng(depth)
    width = int(storage[-1])
    least = 0 if storage[0] == "u" else -(2 ** (width - 1))
    x = rng.choice(np.uint8([0, 1, 128, 254, 255]), (rows, depth))
    codes = rng.integers(least, least + 2**width, (depth, COLUMNS))
    scales = rng.choice([1.0, 2.0], (-(-depth // block), COLUMNS))
    text = PROGRAM.format(
        **{"rows": rows, "depth": depth, "columns": COLUMNS, "block": block},
        **{"storage": storage, "width": width, "zero": zero, "blocks": len(scales)},
        codes=codes.tolist(),
        scales=scales.tolist(),
    )
    plan = subprocess.check_output(
        ["quant-opt", "--quant-ops-cpu-select-kernels=target=avx2"], input=text, text=True
    )
    assert " unmasked" in plan
    np.save(f"{path}.npy", x)
    command = ["quant-run", "-", f"--input={path}.npy", f"--output={path}.out.npy"]
    subprocess.run(command, input=text, text=True, check=True)
    want = (x.astype(np.int64) - 3) @ ((codes - zero) * np.repeat(scales, block, 0)[:depth])
    np.testing.assert_array_equal(np.load(f"{path}.out.npy"), want)


FORMATS = [("i4", 0), ("ui4", 8), ("ui4", 21), ("i2", -1)]
SHAPES = [(1, 128, 32), (4, 77, 16), (2, 37, 64)]
for format_, shape in itertools.product(FORMATS, SHAPES):
    check(sys.argv[1], *format_, *shape)
