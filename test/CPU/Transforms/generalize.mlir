// RUN: quant-opt %s --quant-ops-cpu-generalize | FileCheck %s

// CHECK-LABEL: @named(
// CHECK: %[[ZEROS:.*]] = linalg.fill
// CHECK: linalg.generic {{.*}}["parallel", "parallel", "reduction"]{{.*}} outs(%[[ZEROS]]
// CHECK-NOT: linalg.matmul
func.func @named(%a: tensor<2x2xf32>, %zero: f32) -> tensor<2x2xf32> {
  %zeros = linalg.fill ins(%zero : f32) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  %0 = linalg.matmul ins(%a, %a : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @softmax(
// CHECK: math.exp
// CHECK: arith.divf
// CHECK-NOT: linalg.softmax
func.func @softmax(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.softmax dimension(1) ins(%a : tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
