// RUN: quant-opt %s --quant-ops-cpu-select-kernels --quant-ops-cpu-generalize --quant-ops-cpu-fuse | FileCheck %s
!t = tensor<4x8xf32>

// CHECK-LABEL: @chain(
// CHECK: linalg.generic
// CHECK-NEXT: ^bb0
// CHECK-NEXT: math.exp
// CHECK-NEXT: math.log
// CHECK-NOT: linalg.generic
func.func @chain(%x: !t) -> !t {
  %0 = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  %1 = linalg.log ins(%0 : !t) outs(%x : !t) -> !t
  return %1 : !t
}

// Fusing would compute the exponential twice.
// CHECK-LABEL: @two_users(
// CHECK: %[[EXP:.*]] = linalg.generic
// CHECK: linalg.generic {{.*}} ins(%[[EXP]]
// CHECK-NOT: math.exp
func.func @two_users(%x: !t) -> (!t, !t) {
  %0 = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  %1 = linalg.log ins(%0 : !t) outs(%x : !t) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @epilogue(
// CHECK: %[[RESULT:.*]] = quant_cpu.kernel
// CHECK: extras(%arg0 : tensor<4x8xf32>)
// CHECK-NEXT: ^bb0(%[[SUM:.*]]: f32, %[[X:.*]]: f32):
// CHECK-NEXT: arith.addf %[[SUM]], %[[X]]
// CHECK: return %[[RESULT]]
func.func @epilogue(%x: !t, %w: tensor<8x8xf32>) -> !t {
  %0 = quant_ops.matmul %x, %w : (!t, tensor<8x8xf32>) -> !t
  %1 = linalg.add ins(%0, %x : !t, !t) outs(%x : !t) -> !t
  return %1 : !t
}
