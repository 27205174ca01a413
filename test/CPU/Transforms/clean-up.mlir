// RUN: quant-opt %s --quant-ops-cpu-inline --quant-ops-cpu-clean-up | FileCheck %s

!open = tensor<?xf32>

func.func private @apply(%f: (!open) -> !open, %x: !open) -> !open {
  %y = call_indirect %f(%x) : (!open) -> !open
  return %y : !open
}

func.func private @exp(%x: !open) -> !open {
  %y = linalg.exp ins(%x : !open) outs(%x : !open) -> !open
  return %y : !open
}

// Calls are inlined, static shapes spread, and equal ops merge, but only those.
// CHECK-LABEL: @main(
// CHECK-NEXT: %[[EXP:.*]] = linalg.exp {{.*}} -> tensor<4xf32>
// CHECK-NEXT: %[[OPEN:.*]] = tensor.cast %[[EXP]]
// CHECK-NEXT: %[[LOG:.*]] = linalg.log
// CHECK-NEXT: return %[[OPEN]], %[[OPEN]], %[[LOG]]
func.func @main(%x: tensor<4xf32>) -> (!open, !open, tensor<4xf32>) {
  %open = tensor.cast %x : tensor<4xf32> to !open
  %f = constant @exp : (!open) -> !open
  %a = call @apply(%f, %open) : ((!open) -> !open, !open) -> !open
  %b = call @exp(%open) : (!open) -> !open
  %c = linalg.log ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %a, %b, %c : !open, !open, tensor<4xf32>
}

// -----

// The cast makes the exponential static, so the size is checked before that, and once.
// CHECK-LABEL: @assertions(
// CHECK: cf.assert %{{.*}}, "first"
// CHECK: linalg.exp {{.*}} -> tensor<4xf32>
// CHECK-NOT: cf.assert
func.func @assertions(%x: tensor<?xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %y = linalg.exp ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %fits = arith.cmpi eq, %size, %c4 : index
  cf.assert %fits, "first"
  cf.assert %fits, "second"
  %static = tensor.cast %y : tensor<?xf32> to tensor<4xf32>
  return %static : tensor<4xf32>
}
