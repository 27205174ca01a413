// RUN: quant-opt %s --quant-ops-integer-only | FileCheck %s
// RUN: quant-opt %s --quant-ops-integer-only=rounding=single | FileCheck %s --check-prefix=SINGLE

!q = !quant_ops.tensor<2x4xi8, symmetric>
!f = tensor<2x4xf32>

// CHECK-LABEL: @add
//       CHECK: arith.addi
//       CHECK: quant_ops.requantize {{.*}} {rounding = #quant_ops.rounding<double>}
//      SINGLE: quant_ops.requantize {{.*}} {rounding = #quant_ops.rounding<single>}
func.func @add(%a: !f, %b: !f) -> !q {
  %s = arith.constant 0.5 : f32
  %t = arith.constant 0.3 : f32
  %p = quant_ops.quantize %a, %s : (!f, f32) -> !q
  %q = quant_ops.quantize %b, %t : (!f, f32) -> !q
  %x = quant_ops.dequantize %p : (!q) -> !f
  %y = quant_ops.dequantize %q : (!q) -> !f
  %sum = arith.addf %x, %y : !f
  %r = quant_ops.quantize %sum, %s : (!f, f32) -> !q
  return %r : !q
}

// x * x * x for the codes 0, 1, -2, -1 at a scale of 2.
// CHECK-LABEL: @chain_is_one_table
//       CHECK: %[[TABLE:.*]] = arith.constant dense<[0, 4, -32, -4]> : tensor<4xi8>
//       CHECK: tensor.extract %[[TABLE]]
//   CHECK-NOT: linalg.generic
//       CHECK: return
func.func @chain_is_one_table(%bits: tensor<2x4xi2>) -> !q {
  %s = arith.constant 2.0 : f32
  %p = quant_ops.make_per_tensor %bits, %s : (tensor<2x4xi2>, f32) -> !quant_ops.tensor<2x4xi2, symmetric>
  %x = quant_ops.dequantize %p : (!quant_ops.tensor<2x4xi2, symmetric>) -> !f
  %square = linalg.square ins(%x : !f) outs(%x : !f) -> !f
  %cube = arith.mulf %square, %x : !f
  %r = quant_ops.quantize %cube, %s : (!f, f32) -> !q
  return %r : !q
}

// The bias is rounded to multiples of 0.25. What follows the last dequantize stays float.
// CHECK-LABEL: @float_bias_and_weights
//       CHECK: arith.constant dense<[4, -1]> : tensor<2xi32>
//       CHECK: quant_ops.matmul {{.*}} -> !quant_ops.tensor<2x2xi32, symmetric>
//       CHECK: quant_ops.dequantize
//       CHECK: math.exp
func.func @float_bias_and_weights(%bits: tensor<2x4xi8>) -> tensor<2x2xf32> {
  %s = arith.constant 0.5 : f32
  %reals = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [0.0, -1.0, 0.5, 2.0]]> : !f
  %bias = arith.constant dense<[1.1, -0.3]> : tensor<2xf32>
  %x = quant_ops.make_per_tensor %bits, %s : (tensor<2x4xi8>, f32) -> !q
  %w = quant_ops.quantize %reals, %s : (!f, f32) -> !q
  %m = quant_ops.matmul %x, %w, %bias {transpose_b} : (!q, !q, tensor<2xf32>) -> tensor<2x2xf32>
  %y = math.exp %m : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// As in average pooling that does not count its padding.
// CHECK-LABEL: @divide_by_counts
//   CHECK-NOT: arith.divf
//       CHECK: arith.muli {{.*}} : i64
func.func @divide_by_counts(%bits: tensor<2x4xi8>) -> !q {
  %s = arith.constant 0.5 : f32
  %counts = arith.constant dense<[[4.0, 6.0, 6.0, 4.0], [6.0, 9.0, 9.0, 6.0]]> : !f
  %p = quant_ops.make_per_tensor %bits, %s : (tensor<2x4xi8>, f32) -> !q
  %x = quant_ops.dequantize %p : (!q) -> !f
  %y = linalg.div ins(%x, %counts : !f, !f) outs(%x : !f) -> !f
  %r = quant_ops.quantize %y, %s : (!f, f32) -> !q
  return %r : !q
}
