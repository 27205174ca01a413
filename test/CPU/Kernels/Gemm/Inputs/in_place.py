"""Runs a 1x1 convolution on slices of an image, with guard pages after the buffers."""

import subprocess
import sys

import numpy as np

PROGRAM = """
!slice = tensor<{shape}xi8>
!x = !quant_ops.tensor<{shape}xui8>
!codes = tensor<{columns}x{depth}x1x1xi8>
!w = !quant_ops.tensor<{columns}x{depth}x1x1xi8, symmetric>
!y = !quant_ops.tensor<{result}xi32, symmetric>
func.func @main(%image: tensor<2x5x7x48xi8>) -> tensor<{result}xi32> {{
  %one = arith.constant 1.0 : f32
  %z = arith.constant 3 : i32
  %bits = tensor.extract_slice %image{offsets} {sizes} {steps} : tensor<2x5x7x48xi8> to !slice
  %x = quant_ops.make_per_tensor %bits, %one, %z : (!slice, f32, i32) -> !x
  %codes = arith.constant dense<{codes}> : !codes
  %w = quant_ops.make_per_tensor %codes, %one : (!codes, f32) -> !w
  %y = quant_ops.conv %x, %w {{channels_last, groups = {groups}}} : (!x, !w) -> !y
  %sums = quant_ops.int_repr %y : (!y) -> tensor<{result}xi32>
  return %sums : tensor<{result}xi32>
}}
"""
COLUMNS = 72


def check(path, part, groups):
    rng = np.random.default_rng(0)
    image = rng.integers(0, 256, (2, 5, 7, 48), np.uint8)
    x = image[part].astype(np.int64) - 3
    # Weights this small are multiplied as bytes without VNNI too.
    w = rng.integers(-64, 65, (COLUMNS, x.shape[3] // groups))
    pairs = zip(np.split(x, groups, 3), np.split(w, groups), strict=True)
    want = np.concatenate([a @ b.T for a, b in pairs], 3)
    text = PROGRAM.format(
        shape="x".join(map(str, x.shape)),
        result="x".join(map(str, want.shape)),
        offsets=[s.start or 0 for s in part],
        sizes=list(x.shape),
        steps=[s.step or 1 for s in part],
        codes=w[..., None, None].tolist(),
        **{"columns": COLUMNS, "depth": w.shape[1], "groups": groups},
    )
    np.save(f"{path}.npy", image)
    flags = [f"--input={path}.npy", f"--output={path}.out.npy", "--guard-pages=after"]
    subprocess.run(["quant-run", "-", *flags], input=text, text=True, check=True)
    np.testing.assert_array_equal(np.load(f"{path}.out.npy"), want, str(part))


for part in [
    np.s_[:, :, :, :],
    np.s_[:, :, :, 24:],
    np.s_[:, :, :, 22:],
    np.s_[:, :, :, ::2],
    np.s_[:, :, 6:, :],
    np.s_[:, 1:, :, :],
    np.s_[1:, 4:, ::2, :],
]:
    for groups in (1, 2):
        check(sys.argv[1], part, groups)
