// RUN: quant-opt %s --quant-ops-cpu-outline-layers=before-loops | FileCheck %s

// CHECK-LABEL: @alike(
// CHECK-NEXT: call @__quant_ops_layer0(%arg0, %arg1)
// CHECK-NEXT: call @__quant_ops_layer0(%arg1, %arg0)
// CHECK-NEXT: scf.for
// CHECK-NEXT: linalg.exp
// CHECK: func.func private @__quant_ops_layer0(
// CHECK-NEXT: linalg.exp
// CHECK-NOT: func.func
func.func @alike(%a: memref<?xf32>, %b: memref<?xf32>, %n: index) {
  linalg.exp ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  linalg.exp ins(%b : memref<?xf32>) outs(%a : memref<?xf32>)
  scf.for %i = %n to %n step %n {
    linalg.exp ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  }
  return
}
