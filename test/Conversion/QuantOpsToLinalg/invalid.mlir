// RUN: quant-opt %s --split-input-file --convert-quant-ops-to-linalg --verify-diagnostics

// P4
func.func @f(%x: tensor<4xf32>, %s: f32) {
  %z = arith.constant 2147483648 : i64
  // expected-error @below {{the zero point must fit i32, but it is 2147483648}}
  %0 = quant_ops.quantize %x, %s, %z : (tensor<4xf32>, f32, i64) -> !quant_ops.tensor<4xi8>
  return
}

// -----

// F5
func.func @f(%x: !quant_ops.tensor<2x2xi8, symmetric>, %bits: tensor<2x2xi8>, %s: f32) {
  %z = arith.constant 128 : i32
  %w = quant_ops.make_per_tensor %bits, %s, %z : (tensor<2x2xi8>, f32, i32) -> !quant_ops.tensor<2x2xi8>
  // expected-error @below {{needs the weight's zero point in the storage range -128..127, but it is 128}}
  %0 = quant_ops.matmul %x, %w : (!quant_ops.tensor<2x2xi8, symmetric>, !quant_ops.tensor<2x2xi8>) -> !quant_ops.tensor<2x2xi32, symmetric>
  return
}

// -----

// R3
func.func @f(%bits: tensor<2xi8>) {
  %from = arith.constant 1.0 : f32
  %to = arith.constant -2.0 : f32
  %q = quant_ops.make_per_tensor %bits, %from : (tensor<2xi8>, f32) -> !quant_ops.tensor<2xi8, symmetric>
  // expected-error @below {{needs a positive ratio of scales, but it is 1.000000e+00 / -2.000000e+00}}
  %0 = quant_ops.requantize %q, %to {rounding = #quant_ops.rounding<single>} : (!quant_ops.tensor<2xi8, symmetric>, f32) -> !quant_ops.tensor<2xi8, symmetric>
  return
}
