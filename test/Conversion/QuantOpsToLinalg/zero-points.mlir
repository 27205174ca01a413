// RUN: quant-opt %s --convert-quant-ops-to-linalg | FileCheck %s --implicit-check-not=i16
// RUN: quant-opt %s --convert-quant-ops-to-linalg=centre-operands | FileCheck %s --check-prefix=CENTRED

!x = !quant_ops.tensor<3x2xui8>
!w = !quant_ops.tensor<2x2xi8, symmetric>
!y = !quant_ops.tensor<3x2xi32, symmetric>

// The columns sum to 4 and 6, and the flipped zero point is 100 - 128. So the bias
// becomes [10 + 28 * 4, 20 + 28 * 6].
// CHECK-LABEL: @folded_into_bias
// CHECK: arith.xori
// CHECK: %[[BIAS:.*]] = arith.constant dense<[122, 188]> : tensor<2xi32>
// CHECK: %[[SUMS:.*]] = linalg.generic {{.*}} ins(%{{.*}} : tensor<3x2xi8>, tensor<2x2xi8>) outs(%{{.*}} : tensor<3x2xi32>)
// CHECK: %[[Y:.*]] = linalg.generic {{.*}} ins(%[[SUMS]], %[[BIAS]] :
// CHECK: return %[[Y]]
// CENTRED-LABEL: @folded_into_bias
// CENTRED: arith.subi %{{.*}} : i16
// CENTRED: ins(%{{.*}} : tensor<3x2xi16>, tensor<2x2xi8>)
func.func @folded_into_bias(%codes: tensor<3x2xi8>, %scale: f32) -> !y {
  %zero_point = arith.constant 100 : i32
  %weights = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %bias = arith.constant dense<[10, 20]> : tensor<2xi32>
  %x = quant_ops.make_per_tensor %codes, %scale, %zero_point : (tensor<3x2xi8>, f32, i32) -> !x
  %w = quant_ops.make_per_tensor %weights, %scale : (tensor<2x2xi8>, f32) -> !w
  %y = quant_ops.matmul %x, %w, %bias : (!x, !w, tensor<2xi32>) -> !y
  return %y : !y
}

!rows = !quant_ops.tensor<3x4xui8>
!columns = !quant_ops.tensor<4x5xui8, per_channel<1>>
!sums = !quant_ops.tensor<3x5xi32, per_channel<1>, symmetric>

// Run-time zero points on both sides take the sums of the rows and of the columns.
// CHECK-LABEL: @both_at_run_time
// CHECK: %[[ROWS:.*]] = linalg.generic {{.*}}"reduction"{{.*}} outs(%{{.*}} : tensor<3xi32>)
// CHECK: linalg.generic {{.*}}"reduction"{{.*}} outs(%{{.*}} : tensor<5xi32>)
// CHECK: %[[SUMS:.*]] = linalg.generic {{.*}} ins(%{{.*}} : tensor<3x4xi8>, tensor<4x5xi8>) outs(%{{.*}} : tensor<3x5xi32>)
// CHECK: linalg.generic {{.*}} ins(%[[SUMS]], %arg5, %[[ROWS]],
func.func @both_at_run_time(%x: !rows, %w: !columns) -> !sums {
  %y = quant_ops.matmul %x, %w : (!rows, !columns) -> !sums
  return %y : !sums
}

!image = !quant_ops.tensor<1x2x4xui8>
!taps = !quant_ops.tensor<3x2x3xi8, symmetric>
!features = !quant_ops.tensor<1x3x4xi32, symmetric>

// CHECK-LABEL: @padded_with_zero_point
// CHECK: %[[FLIPPED:.*]] = arith.constant -28 : i8
// CHECK: tensor.pad
// CHECK: tensor.yield %[[FLIPPED]]
func.func @padded_with_zero_point(%codes: tensor<1x2x4xi8>, %scale: f32, %w: !taps) -> !features {
  %zero_point = arith.constant 100 : i32
  %x = quant_ops.make_per_tensor %codes, %scale, %zero_point : (tensor<1x2x4xi8>, f32, i32) -> !image
  %y = quant_ops.conv %x, %w {padding = array<i64: 1, 1>} : (!image, !taps) -> !features
  return %y : !features
}
