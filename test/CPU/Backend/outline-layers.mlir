// RUN: quant-opt %s --quant-ops-cpu-outline-layers | FileCheck %s

// CHECK-LABEL: @main(
// CHECK: call @[[ONES:.*]](%arg0)
// CHECK: call @[[ONES]](%arg1)
// CHECK: call @[[TWOS:.*]](%arg1)
// CHECK: func.func private @[[ONES]](
// CHECK: arith.constant 1 : i32
// CHECK: func.func private @[[TWOS]](
// CHECK: arith.constant 2 : i32
func.func @main(%a: memref<4xi32>, %b: memref<4xi32>) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  linalg.fill ins(%one : i32) outs(%a : memref<4xi32>)
  linalg.fill ins(%one : i32) outs(%b : memref<4xi32>)
  linalg.fill ins(%two : i32) outs(%b : memref<4xi32>)
  return
}
