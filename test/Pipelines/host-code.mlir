// The linalg pipeline cleans up around quant_ops, and leaves a host's code as it is.
// RUN: quant-opt %s --quant-ops-to-linalg-pipeline | FileCheck %s
// RUN: quant-opt %s --quant-ops-to-linalg-pipeline=raise | FileCheck %s

!x = tensor<?xf32>
!q = !quant_ops.tensor<?xi8, symmetric>

// CHECK-LABEL: @beside(
// CHECK-SAME: %[[X:.*]]: tensor<?xf32>, %[[I:.*]]: i32)
// CHECK-DAG: %[[ZERO:.*]] = arith.constant 0 : i32
// CHECK-DAG: %[[SCALE:.*]] = arith.constant 2.500000e-01 : f32
// CHECK: %[[SAME:.*]] = arith.addi %[[I]], %[[ZERO]]
// CHECK-NEXT: arith.muli %[[I]], %[[I]]
// CHECK-NEXT: %[[A:.*]] = arith.negf %[[X]]
// CHECK-NEXT: %[[B:.*]] = arith.negf %[[X]]
// CHECK-NOT: arith.mulf
// CHECK: %[[CODES:.*]] = linalg.generic {{.*}} ins(%[[A]] :
// CHECK: arith.divf %{{.*}}, %[[SCALE]]
// CHECK-NOT: linalg.generic
// CHECK: return %[[CODES]], %[[SCALE]], %[[CODES]], %[[SCALE]], %[[B]], %[[SAME]]
func.func @beside(%x: !x, %i: i32) -> (!q, !q, !x, i32) {
  %zero = arith.constant 0 : i32
  %same = arith.addi %i, %zero : i32
  %unused = arith.muli %i, %i : i32
  %a = arith.negf %x : !x
  %b = arith.negf %x : !x
  %half = arith.constant 0.5 : f32
  %scale = arith.mulf %half, %half : f32
  %p = quant_ops.quantize %a, %scale : (!x, f32) -> !q
  %q = quant_ops.quantize %a, %scale : (!x, f32) -> !q
  return %p, %q, %b, %same : !q, !q, !x, i32
}

// CHECK-LABEL: @apart(
// CHECK-NEXT: arith.constant true
// CHECK-NEXT: scf.if
// CHECK-NEXT: tensor.cast
func.func @apart(%x: !x, %y: tensor<4xf32>) -> !x {
  %true = arith.constant true
  %r = scf.if %true -> !x {
    %open = tensor.cast %y : tensor<4xf32> to !x
    scf.yield %open : !x
  } else {
    scf.yield %x : !x
  }
  return %r : !x
}
