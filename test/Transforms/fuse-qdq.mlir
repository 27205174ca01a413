// RUN: quant-opt %s --quant-ops-fuse-qdq | FileCheck %s

!x = !quant_ops.tensor<2x4xui8>
!w = !quant_ops.tensor<4x2xi8, per_channel<1>, symmetric>
!b = !quant_ops.tensor<2xi32, per_channel<0>, symmetric>
!y = !quant_ops.tensor<2x2xi8>

// CHECK-LABEL: @whole_layer
//       CHECK: %[[BIAS:.*]] = arith.constant dense<[100, -7]> : tensor<2xi32>
//       CHECK: %[[SUMS:.*]] = quant_ops.matmul %{{.*}}, %{{.*}}, %[[BIAS]] {{.*}} -> !quant_ops.tensor<2x2xi32, per_channel<1>, symmetric>
//   CHECK-NOT: f32>
//       CHECK: quant_ops.requantize %[[SUMS]], {{.*}} {qmax = 15 : i64, qmin = 3 : i64}
func.func @whole_layer(%xb: tensor<2x4xi8>, %wb: tensor<4x2xi8>) -> !y {
  %s = arith.constant 0.5 : f32
  %z = arith.constant 3 : i32
  %sw = arith.constant dense<[0.25, 2.0]> : tensor<2xf32>
  %sb = arith.constant dense<[0.125, 1.0]> : tensor<2xf32>
  %bb = arith.constant dense<[100, -7]> : tensor<2xi32>
  %xq = quant_ops.make_per_tensor %xb, %s, %z : (tensor<2x4xi8>, f32, i32) -> !x
  %wq = quant_ops.make_per_channel %wb, %sw : (tensor<4x2xi8>, tensor<2xf32>) -> !w
  %x = quant_ops.dequantize %xq : (!x) -> tensor<2x4xf32>
  %w = quant_ops.dequantize %wq : (!w) -> tensor<4x2xf32>
  %m = quant_ops.matmul %x, %w : (tensor<2x4xf32>, tensor<4x2xf32>) -> tensor<2x2xf32>
  %bq = quant_ops.make_per_channel %bb, %sb : (tensor<2xi32>, tensor<2xf32>) -> !b
  %b = quant_ops.dequantize %bq : (!b) -> tensor<2xf32>
  %e = tensor.empty() : tensor<2x2xf32>
  %wide = linalg.broadcast ins(%b : tensor<2xf32>) outs(%e : tensor<2x2xf32>) dimensions = [0]
  %sum = arith.addf %wide, %m : tensor<2x2xf32>
  %zero = arith.constant dense<0.0> : tensor<2x2xf32>
  %six = arith.constant dense<6.0> : tensor<2x2xf32>
  %low = arith.maximumf %sum, %zero : tensor<2x2xf32>
  %high = arith.minimumf %low, %six : tensor<2x2xf32>
  %y = quant_ops.quantize %high, %s, %z : (tensor<2x2xf32>, f32, i32) -> !y
  return %y : !y
}

// One bias is at another scale, and one leaves no room for the products.
// CHECK-LABEL: @bias_keeps_real_form
// CHECK-COUNT-2: quant_ops.matmul {{.*}} : (!quant_ops.tensor<2x4xui8>, !quant_ops.tensor<4x2xi8, per_channel<1>, symmetric>, tensor<2xf32>) -> tensor<2x2xf32>
func.func @bias_keeps_real_form(%xb: tensor<2x4xi8>, %wb: tensor<4x2xi8>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %s = arith.constant 1.0 : f32
  %z = arith.constant 0 : i32
  %sw = arith.constant dense<[0.25, 2.0]> : tensor<2xf32>
  %other = arith.constant dense<[0.25, 2.5]> : tensor<2xf32>
  %small = arith.constant dense<[1, 2]> : tensor<2xi32>
  %huge = arith.constant dense<[1, 2147400000]> : tensor<2xi32>
  %x = quant_ops.make_per_tensor %xb, %s, %z : (tensor<2x4xi8>, f32, i32) -> !x
  %w = quant_ops.make_per_channel %wb, %sw : (tensor<4x2xi8>, tensor<2xf32>) -> !w
  %aq = quant_ops.make_per_channel %small, %other : (tensor<2xi32>, tensor<2xf32>) -> !b
  %bq = quant_ops.make_per_channel %huge, %sw : (tensor<2xi32>, tensor<2xf32>) -> !b
  %a = quant_ops.dequantize %aq : (!b) -> tensor<2xf32>
  %b = quant_ops.dequantize %bq : (!b) -> tensor<2xf32>
  %0 = quant_ops.matmul %x, %w, %a : (!x, !w, tensor<2xf32>) -> tensor<2x2xf32>
  %1 = quant_ops.matmul %x, %w, %b : (!x, !w, tensor<2xf32>) -> tensor<2x2xf32>
  return %0, %1 : tensor<2x2xf32>, tensor<2x2xf32>
}

// Four products of i16 may overflow, but not with these weights.
// CHECK-LABEL: @weights_prove_the_sum_fits
//       CHECK: quant_ops.matmul {{.*}} -> !quant_ops.tensor<1x1xi32, symmetric>
//       CHECK: quant_ops.matmul {{.*}} -> tensor<1x1xf32>
!row = !quant_ops.tensor<1x4xi16, symmetric>
!column = !quant_ops.tensor<4x1xi16, symmetric>
func.func @weights_prove_the_sum_fits(%xb: tensor<1x4xi16>, %any: tensor<4x1xi16>) -> (tensor<1x1xf32>, tensor<1x1xf32>) {
  %s = arith.constant 1.0 : f32
  %known = arith.constant dense<[[30000], [-30000], [5], [0]]> : tensor<4x1xi16>
  %x = quant_ops.make_per_tensor %xb, %s : (tensor<1x4xi16>, f32) -> !row
  %a = quant_ops.make_per_tensor %known, %s : (tensor<4x1xi16>, f32) -> !column
  %b = quant_ops.make_per_tensor %any, %s : (tensor<4x1xi16>, f32) -> !column
  %0 = quant_ops.matmul %x, %a : (!row, !column) -> tensor<1x1xf32>
  %1 = quant_ops.matmul %x, %b : (!row, !column) -> tensor<1x1xf32>
  return %0, %1 : tensor<1x1xf32>, tensor<1x1xf32>
}

// CHECK-LABEL: @transposed_weight_only
//  CHECK-SAME: (%[[X:.*]]: tensor<2x64xf32>, %[[W:.*]]: !quant_ops
//       CHECK: %[[REALS:.*]] = quant_ops.dequantize %[[W]]
//  CHECK-NEXT: %[[Y:.*]] = quant_ops.matmul %[[X]], %[[W]] {transpose_b}
//  CHECK-NEXT: return %[[Y]], %[[REALS]]
!blocks = !quant_ops.tensor<3x64xi4, per_block<1, 32>, symmetric>
func.func @transposed_weight_only(%x: tensor<2x64xf32>, %wq: !blocks) -> (tensor<2x3xf32>, tensor<3x64xf32>) {
  %w = quant_ops.dequantize %wq : (!blocks) -> tensor<3x64xf32>
  %e = tensor.empty() : tensor<64x3xf32>
  %t = linalg.transpose ins(%w : tensor<3x64xf32>) outs(%e : tensor<64x3xf32>) permutation = [1, 0]
  %y = quant_ops.matmul %x, %t : (tensor<2x64xf32>, tensor<64x3xf32>) -> tensor<2x3xf32>
  return %y, %w : tensor<2x3xf32>, tensor<3x64xf32>
}

// CHECK-LABEL: @reshaped_blocks_and_dynamic_input
//       CHECK: quant_ops.matmul {{.*}} : (!quant_ops.tensor<?x64xui8>, !quant_ops.tensor<3x64xi4, per_block<1, 32>, symmetric>)
!split = !quant_ops.tensor<3x2x32xi4, per_block<1, 1, *>, symmetric>
func.func @reshaped_blocks_and_dynamic_input(%a: tensor<?x64xf32>, %wq: !split) -> tensor<?x3xf32> {
  %xq = quant_ops.quantize_dynamic %a : (tensor<?x64xf32>) -> !quant_ops.tensor<?x64xui8>
  %x = quant_ops.dequantize %xq : (!quant_ops.tensor<?x64xui8>) -> tensor<?x64xf32>
  %w = quant_ops.dequantize %wq : (!split) -> tensor<3x2x32xf32>
  %flat = tensor.collapse_shape %w [[0], [1, 2]] : tensor<3x2x32xf32> into tensor<3x64xf32>
  %y = quant_ops.matmul %x, %flat {transpose_b} : (tensor<?x64xf32>, tensor<3x64xf32>) -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

// CHECK-LABEL: @zero_padding
//  CHECK-NEXT: quant_ops.conv %arg0, %arg1 {padding = array<i64: 3, 1>}
func.func @zero_padding(%xq: !quant_ops.tensor<1x2x5xui8>, %w: tensor<1x2x3xf32>) -> tensor<1x1x7xf32> {
  %x = quant_ops.dequantize %xq : (!quant_ops.tensor<1x2x5xui8>) -> tensor<1x2x5xf32>
  %zero = arith.constant 0.0 : f32
  %p = tensor.pad %x low[0, 0, 2] high[0, 0, 1] {
  ^bb0(%n: index, %c: index, %i: index):
    tensor.yield %zero : f32
  } : tensor<1x2x5xf32> to tensor<1x2x8xf32>
  %y = quant_ops.conv %p, %w {padding = array<i64: 1, 0>} : (tensor<1x2x8xf32>, tensor<1x2x3xf32>) -> tensor<1x1x7xf32>
  return %y : tensor<1x1x7xf32>
}

// With a lower bound of 1, maximumf gives a NaN the zero point, which qmin would not.
// CHECK-LABEL: @clamps_that_stay
// CHECK-COUNT-2: arith.maximumf
//     CHECK-NOT: qmin
//         CHECK: return
func.func @clamps_that_stay(%x: tensor<2x2xf32>) -> (!y, !y) {
  %s = arith.constant 0.5 : f32
  %negative = arith.constant -0.5 : f32
  %z = arith.constant 3 : i32
  %zero = arith.constant dense<0.0> : tensor<2x2xf32>
  %one = arith.constant dense<1.0> : tensor<2x2xf32>
  %a = arith.maximumf %x, %one : tensor<2x2xf32>
  %b = arith.maximumf %x, %zero : tensor<2x2xf32>
  %0 = quant_ops.quantize %a, %s, %z : (tensor<2x2xf32>, f32, i32) -> !y
  %1 = quant_ops.quantize %b, %negative, %z : (tensor<2x2xf32>, f32, i32) -> !y
  return %0, %1 : !y, !y
}

// CHECK-LABEL: @round_trips
//       CHECK: %[[Q:.*]] = quant_ops.make_per_tensor
//       CHECK: quant_ops.requantize %[[Q]], {{.*}} {qmin = -127 : i64}
//       CHECK: quant_ops.quantize {{.*}} -> !quant_ops.tensor<2x2xi32, symmetric>
//       CHECK: quant_ops.quantize {{.*}} (tensor<2x2xf16>
//       CHECK: return %[[Q]],
func.func @round_trips(%bits: tensor<2x2xi8>, %other: f32) -> (!y, !y, !quant_ops.tensor<2x2xi32, symmetric>, !y) {
  %s = arith.constant 0.5 : f32
  %z = arith.constant 3 : i32
  %q = quant_ops.make_per_tensor %bits, %s, %z : (tensor<2x2xi8>, f32, i32) -> !y
  %x = quant_ops.dequantize %q : (!y) -> tensor<2x2xf32>
  %half = quant_ops.dequantize %q : (!y) -> tensor<2x2xf16>
  %0 = quant_ops.quantize %x, %s, %z : (tensor<2x2xf32>, f32, i32) -> !y
  %1 = quant_ops.quantize %x, %other, %z {qmin = -127} : (tensor<2x2xf32>, f32, i32) -> !y
  %2 = quant_ops.quantize %x, %other : (tensor<2x2xf32>, f32) -> !quant_ops.tensor<2x2xi32, symmetric>
  %3 = quant_ops.quantize %half, %other, %z : (tensor<2x2xf16>, f32, i32) -> !y
  return %0, %1, %2, %3 : !y, !y, !quant_ops.tensor<2x2xi32, symmetric>, !y
}

// One scale is not repeated for each column.
// CHECK-LABEL: @many_columns
//       CHECK: quant_ops.matmul {{.*}} -> !quant_ops.tensor<1x16000000000xi32, symmetric>
func.func @many_columns(%a: tensor<1x1xi8>, %b: tensor<1x16000000000xi8>) -> tensor<1x16000000000xf32> {
  %s = arith.constant 0.5 : f32
  %x = quant_ops.make_per_tensor %a, %s : (tensor<1x1xi8>, f32) -> !quant_ops.tensor<1x1xi8, symmetric>
  %w = quant_ops.make_per_tensor %b, %s : (tensor<1x16000000000xi8>, f32) -> !quant_ops.tensor<1x16000000000xi8, symmetric>
  %y = quant_ops.matmul %x, %w : (!quant_ops.tensor<1x1xi8, symmetric>, !quant_ops.tensor<1x16000000000xi8, symmetric>) -> tensor<1x16000000000xf32>
  return %y : tensor<1x16000000000xf32>
}
