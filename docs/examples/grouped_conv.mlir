// RUN: quant-run %s | FileCheck %s
// RUN: quant-run %s --backend=loops | FileCheck %s
// CHECK: 4.625{{.*}}5.875
// CHECK: 8.375{{.*}}9.625
// CHECK: -23{{.*}}-33
// CHECK: -53{{.*}}-63
!input = !quant_ops.tensor<1x2x3x3xui8>
!weights = !quant_ops.tensor<2x1x2x2xi8, per_channel<0>, symmetric>
!sums = !quant_ops.tensor<1x2x2x2xi32, per_channel<1>, symmetric>

func.func @main() -> tensor<1x2x2x2xf32> {
  %image = arith.constant dense<[[
      [[0.5, 1.0, 1.5], [2.0, 2.5, 3.0], [3.5, 4.0, 4.5]],
      [[-0.5, -1.0, -1.5], [-2.0, -2.5, -3.0], [-3.5, -4.0, -4.5]]]]> : tensor<1x2x3x3xf32>
  %scale = arith.constant 0.5 : f32
  %zero_point = arith.constant 128 : i32
  %x = quant_ops.quantize %image, %scale, %zero_point : (tensor<1x2x3x3xf32>, f32, i32) -> !input

  // Each output channel has its own scale.
  %codes = arith.constant dense<[[[[1, 2], [3, 4]]], [[[4, 3], [2, 1]]]]> : tensor<2x1x2x2xi8>
  %scales = arith.constant dense<[0.25, 2.0]> : tensor<2xf32>
  %w = quant_ops.make_per_channel %codes, %scales : (tensor<2x1x2x2xi8>, tensor<2xf32>) -> !weights

  %sums = quant_ops.conv %x, %w {groups = 2} : (!input, !weights) -> !sums
  %y = quant_ops.dequantize %sums : (!sums) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}
