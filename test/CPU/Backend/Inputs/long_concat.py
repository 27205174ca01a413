"""Concatenates 200 multiples of an array, along a static and along a dynamic dimension."""

import subprocess
import sys

import numpy as np

COUNT = 200
path = sys.argv[1]
x = np.arange(6, dtype=np.int32).reshape(3, 2)
np.save(f"{path}.npy", x)
for rows, axis, result in [("3", 1, f"3x{2 * COUNT}"), ("?", 1, f"?x{2 * COUNT}"), ("?", 0, "?x2")]:
    names = [f"%v{i}" for i in range(COUNT)]
    sums = "\n".join(f"%v{i} = arith.addi %v{i - 1}, %v0 : !x" for i in range(1, COUNT))
    text = f"""
!x = tensor<{rows}x2xi32>
!y = tensor<{result}xi32>
func.func @main(%v0: !x) -> !y {{
  {sums}
  %y = tensor.concat dim({axis}) {", ".join(names)} : ({", ".join(["!x"] * COUNT)}) -> !y
  return %y : !y
}}"""
    flags = [f"--input={path}.npy", f"--output={path}.out.npy", "--no-specialize"]
    subprocess.run(["quant-run", "-", *flags], input=text, text=True, check=True)
    want = np.concatenate([x * (i + 1) for i in range(COUNT)], axis)
    np.testing.assert_array_equal(np.load(f"{path}.out.npy"), want)
