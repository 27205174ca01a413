// Two channels-first layers with a pooling and a residual sum between them are
// two kernels and the pooling, with a transpose only at each end.
// RUN: quant-opt %s --quant-ops-cpu-select-kernels=target=avx2 --convert-quant-ops-to-linalg --quant-ops-cpu-generalize \
// RUN:   --canonicalize --quant-ops-cpu-fold-constants --quant-ops-cpu-sink-transposes --canonicalize --cse --quant-ops-cpu-fuse \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x8x8x16xi8>)
// CHECK: quant_cpu.kernel
// CHECK: math.roundeven
// CHECK: -> tensor<1x8x8x16xi8>
// CHECK: %[[POOLED:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<1x4x4x16xi8>)
// CHECK: quant_cpu.kernel
// CHECK-NEXT: input(%[[POOLED]] :
// CHECK: extras({{.*}}%[[POOLED]]
// CHECK: arith.addf
// CHECK: -> tensor<1x4x4x16xf32>
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x16x4x4xf32>)
!large = !quant_ops.tensor<1x16x8x8xi8, symmetric>
!small = !quant_ops.tensor<1x16x4x4xi8, symmetric>
!w = !quant_ops.tensor<16x16x1x1xi8, symmetric>
func.func @main(%bits: tensor<1x16x8x8xi8>) -> tensor<1x16x4x4xf32> {
  %s = arith.constant 0.5 : f32
  %codes = arith.constant dense<100> : tensor<16x16x1x1xi8>
  %w = quant_ops.make_per_tensor %codes, %s : (tensor<16x16x1x1xi8>, f32) -> !w
  %x = quant_ops.make_per_tensor %bits, %s : (tensor<1x16x8x8xi8>, f32) -> !large
  %real = quant_ops.conv %x, %w : (!large, !w) -> tensor<1x16x8x8xf32>
  %first = quant_ops.quantize %real, %s : (tensor<1x16x8x8xf32>, f32) -> !large
  %first_bits = quant_ops.int_repr %first : (!large) -> tensor<1x16x8x8xi8>

  %least = arith.constant -128 : i8
  %window = tensor.empty() : tensor<2x2xi8>
  %empty = tensor.empty() : tensor<1x16x4x4xi8>
  %init = linalg.fill ins(%least : i8) outs(%empty : tensor<1x16x4x4xi8>) -> tensor<1x16x4x4xi8>
  %pooled_bits = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>}
      ins(%first_bits, %window : tensor<1x16x8x8xi8>, tensor<2x2xi8>) outs(%init : tensor<1x16x4x4xi8>) -> tensor<1x16x4x4xi8>
  %pooled = quant_ops.make_per_tensor %pooled_bits, %s : (tensor<1x16x4x4xi8>, f32) -> !small

  %second = quant_ops.conv %pooled, %w : (!small, !w) -> tensor<1x16x4x4xf32>
  %residual = quant_ops.dequantize %pooled : (!small) -> tensor<1x16x4x4xf32>
  %result = tensor.empty() : tensor<1x16x4x4xf32>
  %0 = linalg.add ins(%second, %residual : tensor<1x16x4x4xf32>, tensor<1x16x4x4xf32>) outs(%result : tensor<1x16x4x4xf32>) -> tensor<1x16x4x4xf32>
  return %0 : tensor<1x16x4x4xf32>
}
