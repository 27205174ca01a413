// RUN: quant-opt %s --quant-ops-share-qparams=unify --canonicalize | FileCheck %s

!q = !quant_ops.tensor<4xui8>
!f = tensor<4xf32>

// The ranges are 0..255 and -127.5..0; their union is 382.5 wide. Each keeps its own ends.
// CHECK-LABEL: @union
//   CHECK-DAG: %[[S:.*]] = arith.constant 1.500000e+00 : f32
//   CHECK-DAG: %[[Z:.*]] = arith.constant 85 : i32
//       CHECK: quant_ops.quantize %arg0, %[[S]], %[[Z]] {qmin = 85 : i64}
//       CHECK: quant_ops.quantize %arg1, %[[S]], %[[Z]] {qmax = 85 : i64}
//   CHECK-NOT: requantize
//       CHECK: tensor.concat {{.*}} -> tensor<8xi8>
func.func @union(%a: !f, %b: !f) -> tensor<8xf32> {
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %low = arith.constant 0 : i32
  %high = arith.constant 255 : i32
  %p = quant_ops.quantize %a, %one, %low : (!f, f32, i32) -> !q
  %q = quant_ops.quantize %b, %half, %high : (!f, f32, i32) -> !q
  %x = quant_ops.dequantize %p : (!q) -> !f
  %y = quant_ops.dequantize %q : (!q) -> !f
  %c = tensor.concat dim(0) %x, %y : (!f, !f) -> tensor<8xf32>
  return %c : tensor<8xf32>
}

// The same in another order. Codes that are returned keep their parameters.
// CHECK-LABEL: @codes_escape
//   CHECK-DAG: %[[S:.*]] = arith.constant 1.500000e+00 : f32
//   CHECK-DAG: %[[HALF:.*]] = arith.constant 5.000000e-01 : f32
//       CHECK: %[[KEPT:.*]] = quant_ops.quantize %arg1, %[[HALF]]
//       CHECK: quant_ops.quantize %arg1, %[[S]]
//       CHECK: quant_ops.quantize %arg0, %[[S]]
//   CHECK-NOT: requantize
//       CHECK: return %{{.*}}, %[[KEPT]]
func.func @codes_escape(%a: !f, %b: !f) -> (!f, !q) {
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %low = arith.constant 0 : i32
  %high = arith.constant 255 : i32
  %q = quant_ops.quantize %b, %half, %high : (!f, f32, i32) -> !q
  %y = quant_ops.dequantize %q : (!q) -> !f
  %p = quant_ops.quantize %a, %one, %low : (!f, f32, i32) -> !q
  %x = quant_ops.dequantize %p : (!q) -> !f
  %m = arith.maximumf %y, %x : !f
  return %m, %q : !f, !q
}

// Given codes cannot be quantized anew, but here they cover the other range.
// CHECK-LABEL: @given_codes_cover
//       CHECK: %[[S:.*]] = arith.constant 1.000000e+00 : f32
//       CHECK: quant_ops.quantize %arg1, %[[S]], {{.*}} {qmax = 128 : i64}
//   CHECK-NOT: requantize
//       CHECK: arith.minui %arg0
func.func @given_codes_cover(%bits: tensor<4xi8>, %b: !f) -> !f {
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %z = arith.constant 0 : i32
  %p = quant_ops.make_per_tensor %bits, %one, %z : (tensor<4xi8>, f32, i32) -> !q
  %q = quant_ops.quantize %b, %half, %z : (!f, f32, i32) -> !q
  %x = quant_ops.dequantize %p : (!q) -> !f
  %y = quant_ops.dequantize %q : (!q) -> !f
  %m = arith.minimumf %x, %y : !f
  return %m : !f
}
