// RUN: quant-opt %s --convert-quant-ops-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=floordiv --implicit-check-not=quant_ops

// CHECK-LABEL: @blocks_that_divide
// CHECK: tensor.expand_shape %arg0 {{.*}} into tensor<?x2x32xi8>
// CHECK: affine_map<(d0, d1, d2) -> (d0, d1)>
// CHECK-NOT: arith.subi
// CHECK: tensor.collapse_shape
func.func @blocks_that_divide(%q: !quant_ops.tensor<?x64xi8, per_block<1, 32>, symmetric>) -> tensor<?x64xf32> {
  %0 = quant_ops.dequantize %q : (!quant_ops.tensor<?x64xi8, per_block<1, 32>, symmetric>) -> tensor<?x64xf32>
  return %0 : tensor<?x64xf32>
}

// CHECK-LABEL: @short_last_block
// CHECK: linalg.index
// CHECK: arith.divui
// CHECK: tensor.extract %arg1
func.func @short_last_block(%q: !quant_ops.tensor<70xi8, per_block<32>, symmetric>) -> tensor<70xf32> {
  %0 = quant_ops.dequantize %q : (!quant_ops.tensor<70xi8, per_block<32>, symmetric>) -> tensor<70xf32>
  return %0 : tensor<70xf32>
}

// CHECK-LABEL: @fp8_is_inline
// CHECK-NOT: {{arith.truncf|arith.extf|call}}
// CHECK: arith.bitcast %{{.*}} : i8 to f8E4M3FN
// CHECK-NOT: {{arith.truncf|arith.extf|call}}
func.func @fp8_is_inline(%x: tensor<32xf32>) -> tensor<32xf32> {
  %q = quant_ops.quantize_dynamic %x : (tensor<32xf32>) -> !quant_ops.tensor<32xf8E4M3FN, symmetric, scale = f8E8M0FNU>
  %0 = quant_ops.dequantize %q : (!quant_ops.tensor<32xf8E4M3FN, symmetric, scale = f8E8M0FNU>) -> tensor<32xf32>
  return %0 : tensor<32xf32>
}

// 0.75 is 0.75 * 2^31 shifted right by 31.
// CHECK-LABEL: @fixed_point_has_no_float
// CHECK-NOT: {{f32|f64}}
// CHECK: arith.constant 1610612736 : i64
// CHECK-NOT: {{f32|f64}}
// CHECK: return
func.func @fixed_point_has_no_float(%sums: tensor<4xi32>) -> tensor<4xi8> {
  %from = arith.constant 3.0 : f32
  %to = arith.constant 4.0 : f32
  %q = quant_ops.make_per_tensor %sums, %from : (tensor<4xi32>, f32) -> !quant_ops.tensor<4xi32, symmetric>
  %r = quant_ops.requantize %q, %to {rounding = #quant_ops.rounding<single>} : (!quant_ops.tensor<4xi32, symmetric>, f32) -> !quant_ops.tensor<4xi8, symmetric>
  %0 = quant_ops.int_repr %r : (!quant_ops.tensor<4xi8, symmetric>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

// CHECK-LABEL: @block_longer_than_its_dimension
// CHECK-NOT: tensor.pad
func.func @block_longer_than_its_dimension(%x: tensor<3xf32>) -> !quant_ops.tensor<3xi8, per_block<2147483647>, symmetric> {
  %0 = quant_ops.quantize_dynamic %x : (tensor<3xf32>) -> !quant_ops.tensor<3xi8, per_block<2147483647>, symmetric>
  return %0 : !quant_ops.tensor<3xi8, per_block<2147483647>, symmetric>
}
