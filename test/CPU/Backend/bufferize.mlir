// RUN: quant-opt %s --quant-ops-cpu-bufferize --quant-ops-cpu-deallocate --split-input-file --verify-diagnostics | FileCheck %s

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

// A buffer is freed after the last use of any view of it, and a result is not.
// CHECK-LABEL: @frees_early(
// CHECK: %[[FIRST:.*]] = memref.alloc
// CHECK: %[[VIEW:.*]] = memref.subview %[[FIRST]]
// CHECK: %[[SECOND:.*]] = memref.alloc
// CHECK: linalg.exp ins(%[[VIEW]]
// CHECK-NEXT: memref.dealloc %[[FIRST]]
// CHECK: linalg.exp ins(%[[SECOND]]
// CHECK-NEXT: memref.dealloc %[[SECOND]]
// CHECK-NEXT: return
func.func @frees_early(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %empty = tensor.empty(%n) : tensor<?xf32>
  %a = linalg.exp ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  %part = tensor.extract_slice %a[1] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %b = linalg.exp ins(%part : tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %c = linalg.exp ins(%b : tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  return %c : tensor<?xf32>
}

// Updates in loops, in a branch and of a slice need no copy but the first.
// CHECK-LABEL: @in_place(
// CHECK: memref.alloc
// CHECK-NEXT: memref.copy
// CHECK-NOT: {{memref.alloc|\.copy|iter_args}}
// CHECK: return
func.func @in_place(%x: tensor<8xf32>, %n: index, %flag: i1, %value: f32) -> tensor<8xf32> {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x) -> tensor<8xf32> {
    %inner = scf.for %j = %c1 to %n step %c1 iter_args(%b = %a) -> tensor<8xf32> {
      %c = scf.if %flag -> tensor<8xf32> {
        %changed = tensor.insert %value into %b[%j] : tensor<8xf32>
        scf.yield %changed : tensor<8xf32>
      } else {
        scf.yield %b : tensor<8xf32>
      }
      scf.yield %c : tensor<8xf32>
    }
    %tile = tensor.extract_slice %inner[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %y = math.exp %tile : tensor<2xf32>
    %next = tensor.insert_slice %y into %inner[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

// CHECK-LABEL: @large_splat(
// CHECK: linalg.fill
func.func @large_splat() -> tensor<3000000000xi8> {
  %ones = arith.constant dense<1> : tensor<3000000000xi8>
  return %ones : tensor<3000000000xi8>
}

// -----

func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{'func.return' needs a copy of a 'tensor<*xf32>', which must have a rank}}
  return %x : tensor<*xf32>
}
