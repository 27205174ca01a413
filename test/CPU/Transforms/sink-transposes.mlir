// RUN: quant-opt %s --quant-ops-cpu-generalize --quant-ops-cpu-sink-transposes --quant-ops-cpu-clean-up \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic

// CHECK-LABEL: @cancels(
// CHECK: %[[EXP:.*]] = linalg.generic {{.*}} ins(%arg0 : tensor<2x3xf32>) outs(%{{.*}} : tensor<2x3xf32>)
// CHECK: math.exp
// CHECK: return %[[EXP]]
func.func @cancels(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %tall = tensor.empty() : tensor<3x2xf32>
  %wide = tensor.empty() : tensor<2x3xf32>
  %0 = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%tall : tensor<3x2xf32>) permutation = [1, 0]
  %1 = linalg.exp ins(%0 : tensor<3x2xf32>) outs(%tall : tensor<3x2xf32>) -> tensor<3x2xf32>
  %2 = linalg.transpose ins(%1 : tensor<3x2xf32>) outs(%wide : tensor<2x3xf32>) permutation = [1, 0]
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: @passes_views(
// CHECK: %[[SLICE:.*]] = tensor.extract_slice %arg0[0, 0, 1] [2, 3, 2] [1, 1, 1]
// CHECK: %[[BOTH:.*]] = tensor.concat dim(2) %[[SLICE]], %arg0
// CHECK: linalg.generic {{.*}} ins(%[[BOTH]] : tensor<2x3x6xf32>) outs(%{{.*}} : tensor<6x2x3xf32>)
func.func @passes_views(%x: tensor<2x3x4xf32>) -> tensor<6x2x3xf32> {
  %init = tensor.empty() : tensor<4x2x3xf32>
  %0 = linalg.transpose ins(%x : tensor<2x3x4xf32>) outs(%init : tensor<4x2x3xf32>) permutation = [2, 0, 1]
  %1 = tensor.extract_slice %0[1, 0, 0] [2, 2, 3] [1, 1, 1] : tensor<4x2x3xf32> to tensor<2x2x3xf32>
  %2 = tensor.concat dim(0) %1, %0 : (tensor<2x2x3xf32>, tensor<4x2x3xf32>) -> tensor<6x2x3xf32>
  return %2 : tensor<6x2x3xf32>
}
