// RUN: quant-opt %s --quant-ops-cpu-fuse-attention=target=avx2 | FileCheck %s
// RUN: quant-opt %s --quant-ops-cpu-fuse-attention=target=portable | not grep quant_cpu

!x = !quant_ops.tensor<?x8xi8, symmetric>
!scores = tensor<?x?xf32>
!sums = !quant_ops.tensor<?x?xi32, symmetric>
!y = !quant_ops.tensor<?x8xi32, symmetric>

// The codes of a row of weights add up to about 256, however many keys it has.
// CHECK-LABEL: @exact(
// CHECK: quant_cpu.attention {{.*}} block_keys(1536) rounds_weights
// CHECK: math.roundeven
// CHECK: arith.fptosi
// CHECK-NOT: matmul
func.func @exact(%q: !x, %k: !x, %v: !x) -> !y {
  %step = arith.constant 0.00390625 : f32
  %0 = quant_ops.matmul %q, %k {transpose_b} : (!x, !x) -> !sums
  %1 = quant_ops.dequantize %0 : (!sums) -> !scores
  %2 = linalg.softmax dimension(1) ins(%1 : !scores) outs(%1 : !scores) -> !scores
  %3 = quant_ops.quantize %2, %step : (!scores, f32) -> !quant_ops.tensor<?x?xi8, symmetric>
  %4 = quant_ops.matmul %3, %v : (!quant_ops.tensor<?x?xi8, symmetric>, !x) -> !y
  return %4 : !y
}

// CHECK-LABEL: @sums_could_outgrow_f32(
// CHECK-NOT: quant_cpu
// CHECK-COUNT-2: quant_ops.matmul {{.*}}xi32, symmetric>
func.func @sums_could_outgrow_f32(%q: !x, %k: !x, %v: !x) -> !y {
  %step = arith.constant 1.0e-6 : f32
  %0 = quant_ops.matmul %q, %k {transpose_b} : (!x, !x) -> !sums
  %1 = quant_ops.dequantize %0 : (!sums) -> !scores
  %2 = linalg.softmax dimension(1) ins(%1 : !scores) outs(%1 : !scores) -> !scores
  %3 = quant_ops.quantize %2, %step : (!scores, f32) -> !quant_ops.tensor<?x?xi8, symmetric>
  %4 = quant_ops.matmul %3, %v : (!quant_ops.tensor<?x?xi8, symmetric>, !x) -> !y
  return %4 : !y
}
