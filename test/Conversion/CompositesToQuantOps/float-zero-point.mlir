// RUN: quant-opt %s --convert-composites-to-quant-ops -o %t
// RUN: FileCheck %s --check-prefix=TYPES < %t
// RUN: quant-run %t --backend=loops | FileCheck %s
// RUN: quant-run %s | FileCheck %s

!f = tensor<6xf32>
!i = tensor<6xi8>

func.func private @inc.quantize(!f, tensor<f32>, tensor<f32>) -> !i
func.func private @inc.dequantize(!i, tensor<f32>, tensor<f32>) -> !f
func.func private @inc.dequantize_0(!i, tensor<f32>, tensor<i64>) -> !f

// The quotients round to 0, 2, -4, -2, 200 and -200 before the zero point is added, and the sum is truncated.
// CHECK: [1, 3, -3, -1, 127, -128]
// CHECK: [1, 3, -2, 0, 127, -128]
// CHECK: [0, 1, -2, -1, 63, -64.5]
// CHECK: [-0.375, 0.625, -2.375, -1.375, 62.625, -64.875]
// CHECK: [-4e+09, -4e+09, -4e+09, -4e+09, -4e+09, -4e+09]

// TYPES: quant_ops.dequantize {{.*}} (!quant_ops.tensor<6xi8>)
// TYPES-COUNT-2: quant_ops.dequantize {{.*}} (!quant_ops.tensor<6xi8, zero_point = f32>)
func.func @main() -> (!i, !i, !f, !f, !f) {
  %x = arith.constant dense<[0.25, 0.75, -2.0, -1.25, 100.0, -100.0]> : !f
  %s = arith.constant dense<0.5> : tensor<f32>
  %whole = arith.constant dense<1.0> : tensor<f32>
  %fraction = arith.constant dense<1.75> : tensor<f32>
  %wide = arith.constant dense<8000000000> : tensor<i64>
  %0 = call @inc.quantize(%x, %s, %whole) : (!f, tensor<f32>, tensor<f32>) -> !i
  %1 = call @inc.quantize(%x, %s, %fraction) : (!f, tensor<f32>, tensor<f32>) -> !i
  %2 = call @inc.dequantize(%0, %s, %whole) : (!i, tensor<f32>, tensor<f32>) -> !f
  %3 = call @inc.dequantize(%0, %s, %fraction) : (!i, tensor<f32>, tensor<f32>) -> !f
  %4 = call @inc.dequantize_0(%0, %s, %wide) : (!i, tensor<f32>, tensor<i64>) -> !f
  return %0, %1, %2, %3, %4 : !i, !i, !f, !f, !f
}
