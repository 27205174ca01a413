"""Compares fused attention with NumPy, for sizes around those of its tiles and blocks."""

import os
import subprocess
import sys

import numpy as np

PROGRAM = """
!q = tensor<{batch}x2x{group}x{rows}x{depth}xf32>
!k = tensor<{batch}x2x1x{keys}x{depth}xf32>
!v = tensor<{batch}x2x1x{keys}x{columns}xf32>
!bias = tensor<{rows}x{keys}xf32>
!scores = tensor<{batch}x2x{group}x{rows}x{keys}xf32>
!y = tensor<{batch}x2x{group}x{rows}x{columns}xf32>
#all = affine_map<(b, h, g, s, t) -> (b, h, g, s, t)>
func.func @main(%q: !q, %k: !k, %v: !v, %bias: !bias, %past: index) -> !y {{
  %products = quant_ops.matmul %q, %k {{transpose_b}} : (!q, !k) -> !scores
  %scores = linalg.generic {{
      indexing_maps = [#all, affine_map<(b, h, g, s, t) -> (s, t)>, #all],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}}
      ins(%products, %bias : !scores, !bias) outs(%products : !scores) {{
  ^bb0(%product: f32, %term: f32, %unused: f32):
    %s = linalg.index 3 : index
    %t = linalg.index 4 : index
    %last = arith.addi %s, %past : index
    %is_seen = arith.cmpi sle, %t, %last : index
    %sum = arith.addf %product, %term : f32
    %masked = arith.constant {masked} : f32
    %score = arith.select %is_seen, %sum, %masked : f32
    linalg.yield %score : f32
  }} -> !scores
  %weights = linalg.softmax dimension(4) ins(%scores : !scores) outs(%scores : !scores) -> !scores
  %y = quant_ops.matmul %weights, %v : (!scores, !v) -> !y
  return %y : !y
}}
"""
LOWEST = np.finfo(np.float32).min
rng = np.random.default_rng(0)


def attend(q, k, v, bias, past, masked):
    rows, keys = bias.shape
    scores = q.astype(np.float64) @ k.swapaxes(-1, -2) + bias
    scores = np.where(np.arange(keys) <= np.arange(rows)[:, None] + past, scores, masked)
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-np.inf))
    return weights / weights.sum(-1, keepdims=True) @ v


def run(text, arrays, flags):
    for number, array in enumerate(arrays):
        np.save(f"{number}.npy", array)
    inputs = [f"--input={number}.npy" for number in range(len(arrays))]
    command = ["quant-run", "-", *inputs, "--output=y.npy", "--report", *flags]
    report = subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE)
    assert report.stdout.count(" attention") == 2, report.stdout
    return np.load("y.npy")


def check(rows, keys, depth=16, columns=16, group=3, past=None, masked=-np.inf, edit=None):
    shapes = [(group, rows, depth), (1, keys, depth), (1, keys, columns)]
    arrays = [rng.standard_normal((2, 2, *shape), np.float32) for shape in shapes]
    arrays.append(rng.standard_normal((rows, keys), np.float32))
    arrays.append(np.int64(keys - rows if past is None else past))
    if edit:
        edit(arrays[3])
    sizes = {"batch": 2, "rows": rows, "keys": keys}
    is_dynamic = rng.random() < 0.5 or keys == 0
    text = PROGRAM.format(
        **(dict.fromkeys(sizes, "?") if is_dynamic else sizes),
        **{"depth": depth, "columns": columns, "group": group},
        masked=hex(np.float32(masked).view(np.uint32)),
    )
    flags = ["--no-specialize", "--guard-pages=after", *sys.argv[2:]]
    got = run(text, arrays, flags)
    with np.errstate(invalid="ignore"):
        want = attend(*arrays, masked)
    np.testing.assert_allclose(got, want, 0, 2e-5, err_msg=text)
    return text, arrays, flags, got


def hide_later_keys(bias):
    bias[:, 40:] = -np.inf


def spoil_rows(bias):
    bias[1], bias[2, 3], bias[3, 50] = -np.inf, np.nan, np.inf


def rise(bias):
    bias += np.arange(bias.shape[1]) / 4


os.makedirs(sys.argv[1], exist_ok=True)
os.chdir(sys.argv[1])
# A decoder's step.
check(1, 101, depth=64, columns=64, edit=rise)
check(3, 48, depth=12, columns=5, group=8)
check(4, 60, group=1, edit=spoil_rows)
check(1, 0)
# A prompt. The last tiles of rows and of keys overlap those before them.
check(33, 49, depth=7, columns=20, group=1)
check(32, 150, past=150, edit=hide_later_keys)
check(40, 60, edit=spoil_rows)
check(40, 3, past=0)
# The first rows see no key, which a finite mask turns into equal weights.
check(35, 100, past=-2, masked=LOWEST)
check(35, 100, past=-2)
text, arrays, flags, alone = check(70, 100, depth=32, columns=32, edit=rise)
np.testing.assert_array_equal(run(text, arrays, [*flags, "--threads=2"]), alone)
