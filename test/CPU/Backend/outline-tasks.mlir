// RUN: quant-opt %s --quant-ops-cpu-outline-tasks=threads=4 | FileCheck %s

// There are no more shares than trips, and only the outermost loop is shared.
// CHECK-LABEL: @nested(
// CHECK: call @__quant_ops_task0(%c3{{[_0-9]*}}, %arg0)
func.func @nested(%buffer: memref<3x3xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    scf.parallel (%j) = (%c0) to (%c3) step (%c1) {
      memref.store %j, %buffer[%i, %j] : memref<3x3xindex>
    }
  }
  return
}

// CHECK-LABEL: @reduction(
// CHECK: scf.parallel
func.func @reduction(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %both = arith.addi %a, %b : index
      scf.reduce.return %both : index
    }
  }
  return %sum : index
}

// CHECK-LABEL: func.func private @__quant_ops_task0(%arg0: index, %arg1: memref<3x3xindex>)
// CHECK: scf.parallel
// CHECK-NEXT: scf.parallel
// CHECK-NOT: @__quant_ops_task
