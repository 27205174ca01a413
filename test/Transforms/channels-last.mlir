// RUN: quant-opt %s --quant-ops-channels-last | FileCheck %s

!x = !quant_ops.tensor<1x2x5x7xi8, symmetric>
!w = !quant_ops.tensor<2x2x1x1xi8, per_channel<0>, symmetric>
!sums = !quant_ops.tensor<1x2x5x7xi32, per_channel<1>, symmetric>
!real = tensor<1x2x5x7xf32>

// Only the transposes at the two ends are left, and the channel axis follows the layout.
// CHECK-LABEL: @residual(
// CHECK-SAME: -> tensor<1x2x5x7xf32>
// CHECK: ins(%{{.*}} : tensor<1x2x5x7xi8>) outs(%{{.*}} : tensor<1x5x7x2xi8>)
// CHECK-NOT: 1x2x5x7
// CHECK: quant_ops.conv {{.*}}channels_last{{.*}} -> !quant_ops.tensor<1x5x7x2xi32, per_channel<3>, symmetric>
// CHECK-NOT: 1x2x5x7
// CHECK: arith.addf %{{.*}} : tensor<1x5x7x2xf32>
// CHECK-NOT: 1x2x5x7
// CHECK: quant_ops.conv {{.*}}channels_last
// CHECK: ins(%{{.*}} : tensor<1x5x7x2xf32>) outs(%{{.*}} : tensor<1x2x5x7xf32>)
func.func @residual(%x: !x, %w: !w, %scale: f32) -> !real {
  %0 = quant_ops.conv %x, %w : (!x, !w) -> !sums
  %1 = quant_ops.dequantize %0 : (!sums) -> !real
  %2 = arith.addf %1, %1 : !real
  %3 = quant_ops.quantize %2, %scale : (!real, f32) -> !x
  %4 = quant_ops.conv %3, %w : (!x, !w) -> !real
  return %4 : !real
}

// A pool between two convolutions works on their layout.
// CHECK-LABEL: @pool(
// CHECK: quant_ops.conv
// CHECK: linalg.generic {{.*}}"reduction"{{.*}} outs(%{{.*}} : tensor<1x4x6x2xf32>)
// CHECK-NOT: linalg.generic
// CHECK: quant_ops.conv
!pooled = !quant_ops.tensor<1x2x4x6xi8, symmetric>
func.func @pool(%x: !x, %w: !w, %scale: f32) -> tensor<1x2x4x6xf32> {
  %0 = quant_ops.conv %x, %w : (!x, !w) -> !real
  %window = tensor.empty() : tensor<2x2xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x2x4x6xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x2x4x6xf32>) -> tensor<1x2x4x6xf32>
  %1 = linalg.pooling_nchw_sum ins(%0, %window : !real, tensor<2x2xf32>)
      outs(%init : tensor<1x2x4x6xf32>) -> tensor<1x2x4x6xf32>
  %2 = quant_ops.quantize %1, %scale : (tensor<1x2x4x6xf32>, f32) -> !pooled
  %3 = quant_ops.conv %2, %w : (!pooled, !w) -> tensor<1x2x4x6xf32>
  return %3 : tensor<1x2x4x6xf32>
}

// CHECK-LABEL: @already_outside(
// CHECK-NOT: linalg.{{generic|transpose}}
// CHECK: quant_ops.conv {{.*}}channels_last
// CHECK-NOT: 1x2x5x7
// CHECK: return
func.func @already_outside(%image: tensor<1x5x7x2xf32>, %w: !w, %scale: f32) -> tensor<1x5x7x2xf32> {
  %first = tensor.empty() : !real
  %0 = linalg.transpose ins(%image : tensor<1x5x7x2xf32>) outs(%first : !real) permutation = [0, 3, 1, 2]
  %1 = quant_ops.quantize %0, %scale : (!real, f32) -> !x
  %2 = quant_ops.conv %1, %w : (!x, !w) -> !real
  %last = tensor.empty() : tensor<1x5x7x2xf32>
  %3 = linalg.transpose ins(%2 : !real) outs(%last : tensor<1x5x7x2xf32>) permutation = [0, 2, 3, 1]
  return %3 : tensor<1x5x7x2xf32>
}

// CHECK-LABEL: @host_code(
// CHECK: linalg.exp ins(%{{.*}} : tensor<1x2x5x7xf32>)
// CHECK: linalg.conv_2d_nchw_fchw
// CHECK: quant_ops.conv %{{[^ ]*}}, %{{[^ ]*}} : (tensor<1x2x5x7xf32>, tensor<2x2x1x1xf32>)
func.func @host_code(%x: !x, %w: !w, %floats: tensor<2x2x1x1xf32>, %init: !real) -> !real {
  %0 = quant_ops.conv %x, %w : (!x, !w) -> !real
  %1 = linalg.exp ins(%0 : !real) outs(%init : !real) -> !real
  %2 = linalg.conv_2d_nchw_fchw ins(%1, %floats : !real, tensor<2x2x1x1xf32>) outs(%init : !real) -> !real
  %3 = quant_ops.conv %2, %floats : (!real, tensor<2x2x1x1xf32>) -> !real
  return %3 : !real
}

// CHECK-LABEL: @blocks_keep_their_layout(
// CHECK-NEXT: quant_ops.conv %arg0, %arg1 :
!blocks = !quant_ops.tensor<1x2x5x7xi8, per_block<1, 2, 1, 1>, symmetric>
func.func @blocks_keep_their_layout(%x: !blocks, %w: !w) -> !real {
  %0 = quant_ops.conv %x, %w : (!blocks, !w) -> !real
  return %0 : !real
}

// Constants are transposed now, and an argument once for all its users.
// CHECK-LABEL: @operands(
// CHECK: linalg.transpose
// CHECK-NOT: linalg.{{generic|transpose}}
// CHECK: arith.constant dense<5.000000e-01> : tensor<1x5x7x2xf32>
// CHECK-NOT: linalg.{{generic|transpose}}
// CHECK: tensor.pad
// CHECK: tensor.cast {{.*}} to tensor<?x7x7x2xf32>
// CHECK-NOT: linalg.{{generic|transpose}}
// CHECK: quant_ops.conv
!padded = !quant_ops.tensor<?x2x7x7xi8, symmetric>
func.func @operands(%x: !x, %w: !w, %scale: f32) -> tensor<?x2x7x7xf32> {
  %0 = quant_ops.conv %x, %w : (!x, !w) -> !real
  %1 = quant_ops.conv %x, %w : (!x, !w) -> !real
  %2 = arith.addf %0, %1 : !real
  %half = arith.constant dense<0.5> : !real
  %3 = arith.mulf %2, %half : !real
  %4 = tensor.pad %3 low[0, 0, 1, 0] high[0, 0, 1, 0] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    %one = arith.constant 1.0 : f32
    tensor.yield %one : f32
  } : !real to tensor<1x2x7x7xf32>
  %5 = tensor.cast %4 : tensor<1x2x7x7xf32> to tensor<?x2x7x7xf32>
  %6 = quant_ops.quantize %5, %scale : (tensor<?x2x7x7xf32>, f32) -> !padded
  %7 = quant_ops.conv %6, %w : (!padded, !w) -> tensor<?x2x7x7xf32>
  return %7 : tensor<?x2x7x7xf32>
}
