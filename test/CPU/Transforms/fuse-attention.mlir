// RUN: quant-opt %s --quant-ops-cpu-fuse-attention=target=avx2 --mlir-print-local-scope | quant-opt --mlir-print-local-scope | FileCheck %s

!x = tensor<2x?x8xf32>
!scores = tensor<2x?x?xf32>

// The keys are read from before their transpose, and the bias is an extra.
// CHECK-LABEL: @fused(
// CHECK-SAME: %[[Q:[^:]*]]: {{[^%]*}}%[[K:[^:]*]]: {{[^%]*}}%[[V:[^:]*]]: {{[^%]*}}%[[BIAS:[^:]*]]:
// CHECK-NOT: {{linalg|matmul}}
// CHECK: quant_cpu.attention target("avx2") depth(8)
// CHECK-NEXT: ins(%[[Q]], %[[K]], %[[V]] : {{.*}}) extras(%[[BIAS]] : tensor<2x?x?xf32>)
// CHECK-SAME: -> (d0, d1, d3)>, {{[^>]*}}> (d0, d2, d3)>, {{[^>]*}}> (d0, d2, d3)>, {{[^>]*}}> (d0, d1, d2)>
// CHECK: ^bb0(%[[PRODUCT:[^:]*]]: f32, {{.*}} index, %[[TERM:[^:]*]]: f32)
// CHECK-NEXT: %[[SCORE:.*]] = arith.addf %[[PRODUCT]], %[[TERM]]
// CHECK-NEXT: quant_cpu.yield %[[SCORE]]
// CHECK-NOT: {{linalg|matmul}}
func.func @fused(%q: !x, %k: !x, %v: !x, %bias: !scores, %init: tensor<2x8x?xf32>) -> !x {
  %t = linalg.transpose ins(%k : !x) outs(%init : tensor<2x8x?xf32>) permutation = [0, 2, 1]
  %0 = quant_ops.matmul %q, %t : (!x, tensor<2x8x?xf32>) -> !scores
  %1 = arith.addf %0, %bias : !scores
  %2 = linalg.softmax dimension(2) ins(%1 : !scores) outs(%1 : !scores) -> !scores
  %3 = quant_ops.matmul %2, %v : (!scores, !x) -> !x
  return %3 : !x
}

// CHECK-LABEL: @weights_are_needed(
// CHECK-NOT: quant_cpu
func.func @weights_are_needed(%q: !x, %k: !x, %v: !x) -> (!x, !scores) {
  %0 = quant_ops.matmul %q, %k {transpose_b} : (!x, !x) -> !scores
  %1 = linalg.softmax dimension(2) ins(%0 : !scores) outs(%0 : !scores) -> !scores
  %2 = quant_ops.matmul %1, %v : (!scores, !x) -> !x
  return %2, %1 : !x, !scores
}

// CHECK-LABEL: @along_the_rows(
// CHECK-NOT: quant_cpu
func.func @along_the_rows(%q: !x, %k: !x, %v: !x) -> !x {
  %0 = quant_ops.matmul %q, %k {transpose_b} : (!x, !x) -> !scores
  %1 = linalg.softmax dimension(1) ins(%0 : !scores) outs(%0 : !scores) -> !scores
  %2 = quant_ops.matmul %1, %v : (!scores, !x) -> !x
  return %2 : !x
}

// CHECK-LABEL: @two_products_in_a_score(
// CHECK-NOT: quant_cpu
func.func @two_products_in_a_score(%q: !x, %v: !x, %init: !scores) -> !x {
  %0 = quant_ops.matmul %q, %v {transpose_b} : (!x, !x) -> !scores
  %t = linalg.transpose ins(%0 : !scores) outs(%init : !scores) permutation = [0, 2, 1]
  %1 = arith.addf %0, %t : !scores
  %2 = linalg.softmax dimension(2) ins(%1 : !scores) outs(%1 : !scores) -> !scores
  %3 = quant_ops.matmul %2, %v : (!scores, !x) -> !x
  return %3 : !x
}
