// RUN: quant-opt %s --quant-ops-cpu-bufferize --cse --canonicalize --quant-ops-cpu-deallocate | FileCheck %s

// CHECK-LABEL: @keeps_its_argument(
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: linalg.exp {{.*}} outs(%[[NEW]]
func.func @keeps_its_argument(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = linalg.exp ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// The first part is computed in place, and the second needs no library to copy.
// CHECK-LABEL: @concat(
// CHECK-COUNT-1: memref.alloc
// CHECK-NOT: memref.alloc
// CHECK: linalg.exp {{.*}} outs({{.*}} strided<[4, 1]>
// CHECK-NOT: memref.copy
// CHECK: linalg.copy
func.func @concat(%x: tensor<2x2xf32>) -> tensor<2x4xf32> {
  %init = tensor.empty() : tensor<2x2xf32>
  %y = linalg.exp ins(%x : tensor<2x2xf32>) outs(%init : tensor<2x2xf32>) -> tensor<2x2xf32>
  %z = tensor.concat dim(1) %y, %x : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x4xf32>
  return %z : tensor<2x4xf32>
}

// CHECK-LABEL: @frees(
// CHECK: %[[BUFFER:.*]] = memref.alloc
// CHECK: memref.dealloc %[[BUFFER]]
func.func @frees(%x: tensor<?xf32>, %i: index) -> f32 {
  %y = linalg.exp ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  %element = tensor.extract %y[%i] : tensor<?xf32>
  return %element : f32
}
