"""Transposes matrices with a short side, with guard pages after the buffers."""

import itertools
import subprocess
import sys

import numpy as np

PROGRAM = """
func.func @main(%x: tensor<{0}x{1}x{2}>) -> tensor<{1}x{0}x{2}> {{
  %empty = tensor.empty() : tensor<{1}x{0}x{2}>
  %y = linalg.transpose ins(%x : tensor<{0}x{1}x{2}>) outs(%empty : tensor<{1}x{0}x{2}>)
      permutation = [1, 0]
  return %y : tensor<{1}x{0}x{2}>
}}
"""

path = sys.argv[1]
for channels, length, element in itertools.product((2, 3, 4), (64, 215), ("i8", "f32")):
    for shape in (channels, length), (length, channels):
        x = np.random.default_rng(0).integers(-128, 128, shape)
        np.save(f"{path}.npy", x.astype(np.int8 if element == "i8" else np.float32))
        flags = [f"--input={path}.npy", f"--output={path}.out.npy", "--guard-pages=after"]
        text = PROGRAM.format(*shape, element)
        subprocess.run(["quant-run", "-", *flags], input=text, text=True, check=True)
        np.testing.assert_array_equal(np.load(f"{path}.out.npy"), x.T)
