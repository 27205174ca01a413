// RUN: quant-opt %s --quant-ops-cpu-generalize --quant-ops-cpu-fold-constants --cse | FileCheck %s

// CHECK-LABEL: @chain
// CHECK: %[[RESULT:.*]] = arith.constant dense<{{\[}}[1, 4], [2, 5], [3, -6], [7, 7]]> : tensor<4x2xi4>
// CHECK-NEXT: return %[[RESULT]]
func.func @chain() -> tensor<4x2xi4> {
  %x = arith.constant dense<[1, 2, 3, 4, 5, -6]> : tensor<6xi4>
  %fill = arith.constant 7 : i4
  %matrix = tensor.expand_shape %x [[0, 1]] output_shape [2, 3] : tensor<6xi4> into tensor<2x3xi4>
  %padded = tensor.pad %matrix low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : i4
  } : tensor<2x3xi4> to tensor<2x4xi4>
  %empty = tensor.empty() : tensor<4x2xi4>
  %0 = linalg.transpose ins(%padded : tensor<2x4xi4>) outs(%empty : tensor<4x2xi4>) permutation = [1, 0]
  return %0 : tensor<4x2xi4>
}

// CHECK-LABEL: @no_growth
// CHECK: arith.constant dense<[1, 2]> : tensor<2xi8>
// CHECK: linalg.generic
func.func @no_growth() -> tensor<10000x2xi8> {
  %x = arith.constant dense<[1, 2]> : tensor<2xi8>
  %empty = tensor.empty() : tensor<10000x2xi8>
  %0 = linalg.broadcast ins(%x : tensor<2xi8>) outs(%empty : tensor<10000x2xi8>) dimensions = [0]
  return %0 : tensor<10000x2xi8>
}

// CHECK-LABEL: @undefined
// CHECK: arith.divui
func.func @undefined() -> tensor<2xi32> {
  %x = arith.constant dense<[1, 0]> : tensor<2xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %0 = linalg.div_unsigned ins(%x, %x : tensor<2xi32>, tensor<2xi32>) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @slice
// CHECK: %[[RESULT:.*]] = arith.constant dense<{{\[}}[6, 8], [10, 12]]> : tensor<2x2xi16>
// CHECK-NEXT: return %[[RESULT]]
func.func @slice() -> tensor<2x2xi16> {
  %x = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]> : tensor<3x4xi16>
  %0 = tensor.extract_slice %x[1, 1] [2, 2] [1, 2] : tensor<3x4xi16> to tensor<2x2xi16>
  return %0 : tensor<2x2xi16>
}
