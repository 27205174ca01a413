"""Times each pass on networks of 100 to 1,000 layers."""

import argparse
import json
import subprocess

from . import BIN, report
from .suites import Report

SIZES = [100, 300, 1000]
PRELUDE = """
!f = tensor<1x8x6x6xf32>
!codes = tensor<1x8x6x6xi8>
!q = !quant_ops.tensor<1x8x6x6xui8>
!w = !quant_ops.tensor<8x8x1x1xi8, per_channel<0>, symmetric>
func.func @main(%x0: !f) -> !f {
  %z = arith.constant 3 : i32
  %zero = arith.constant dense<0.0> : !f
  %empty = tensor.empty() : !f
"""
# Convolution, bias and ReLU; a residual add; a maximum of two scales; a transpose.
LAYER = """
  %s@ = arith.constant {scale} : f32
  %t@ = arith.constant {other} : f32
  %in@ = quant_ops.quantize %x{before}, %s@, %z : (!f, f32, i32) -> !q
  %a@ = quant_ops.dequantize %in@ : (!q) -> !f
  %codes@ = arith.constant dense<{code}> : tensor<8x8x1x1xi8>
  %scales@ = arith.constant dense<{other}> : tensor<8xf32>
  %wq@ = quant_ops.make_per_channel %codes@, %scales@ : (tensor<8x8x1x1xi8>, tensor<8xf32>) -> !w
  %w@ = quant_ops.dequantize %wq@ : (!w) -> tensor<8x8x1x1xf32>
  %conv@ = linalg.conv_2d_nchw_fchw ins(%a@, %w@ : !f, tensor<8x8x1x1xf32>) outs(%zero : !f) -> !f
  %bias@ = linalg.broadcast ins(%scales@ : tensor<8xf32>) outs(%empty : !f) dimensions = [0, 2, 3]
  %biased@ = linalg.add ins(%conv@, %bias@ : !f, !f) outs(%empty : !f) -> !f
  %relu@ = linalg.max ins(%biased@, %zero : !f, !f) outs(%empty : !f) -> !f
  %bq@ = quant_ops.quantize %relu@, %t@, %z : (!f, f32, i32) -> !q
  %b@ = quant_ops.dequantize %bq@ : (!q) -> !f
  %sum@ = linalg.add ins(%a@, %b@ : !f, !f) outs(%empty : !f) -> !f
  %cq@ = quant_ops.quantize %sum@, %s@, %z : (!f, f32, i32) -> !q
  %c@ = quant_ops.dequantize %cq@ : (!q) -> !f
  %max@ = linalg.max ins(%b@, %c@ : !f, !f) outs(%empty : !f) -> !f
  %x@ = linalg.transpose ins(%max@ : !f) outs(%empty : !f) permutation = [0, 1, 3, 2]
"""
RAISE, FUSE = "convert-linalg-to-quant-ops", "quant-ops-fuse-qdq"
# Each is timed after the passes that usually come before it.
PASSES = {
    RAISE: [],
    FUSE: [RAISE],
    "quant-ops-share-qparams": [RAISE, FUSE],
    "quant-ops-share-qparams=unify": [RAISE],
    "quant-ops-integer-only": [RAISE],
    "quant-ops-channels-last": [RAISE, FUSE],
    "convert-quant-ops-to-linalg": [RAISE, FUSE],
    "quant-ops-to-linalg-pipeline=raise": [],
}


def network(layers: int) -> str:
    body = "".join(
        LAYER.format(before=i, scale=0.1 + i / 1e4, other=0.2 + i / 1e4, code=i % 127).replace(
            "@", str(i + 1)
        )
        for i in range(layers)
    )
    return f"{PRELUDE}{body}  return %x{layers} : !f\n}}\n"


def quant_opt(text: str, *flags: str) -> subprocess.CompletedProcess[str]:
    command = [str(BIN / "quant-opt"), "--mlir-disable-threading", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True)


def seconds(text: str, name: str) -> float:
    """The time in passes alone, as MLIR's own timers give it."""
    flags = ["--mlir-timing", "--mlir-output-format=json", "--verify-each=false"]
    timers = json.loads(quant_opt(text, f"--{name}", *flags).stderr)
    others = ("Parser", "Output", "Rest", "Total")
    return sum(
        t["wall"]["duration"]
        for t in timers
        if t and not any(o in t["name"] for o in (*others, "CheckLimits"))
    )


def run(options: argparse.Namespace) -> Report:
    rows = []
    for name, before in PASSES.items():
        texts = [quant_opt(network(n), *(f"--{p}" for p in before)).stdout for n in SIZES]
        rounds = [[seconds(text, name) for text in texts] for _ in range(min(options.rounds, 5))]
        best = [min(times) for times in zip(*rounds, strict=True)]
        cells = [f"{1000 * time:.1f} ms" for time in best]
        rows.append([f"`--{name}`", *cells, report.times(best[-1] / best[0])])
    header = ["Pass", *(f"{n:,} layers" for n in SIZES), "1,000 over 100"]
    return Report(report.table(header, rows))
