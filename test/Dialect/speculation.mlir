// RUN: quant-opt %s --loop-invariant-code-motion | FileCheck %s

!q = !quant_ops.tensor<2x2xi8>
!symmetric = !quant_ops.tensor<2x2xi8, symmetric>
!sums = !quant_ops.tensor<2x2xi32, symmetric>

// Only an op whose constraints hold statically leaves a loop that may not run.
// CHECK-LABEL: @hoist
// CHECK-NEXT: quant_ops.matmul %arg1, %arg1
// CHECK-NEXT: quant_ops.quantize %arg3, %arg4, %arg5
// CHECK-NEXT: scf.for
// CHECK-NEXT: quant_ops.matmul %arg2, %arg2
// CHECK-NEXT: quant_ops.matmul %arg3, %arg3
// CHECK-NEXT: quant_ops.quantize %arg3, %arg4, %arg6
// CHECK-NEXT: quant_ops.requantize
func.func @hoist(%n: index, %safe: !symmetric, %q: !q, %x: tensor<?x?xf32>, %s: f32, %z: i32, %wide: i64) {
  scf.for %i = %n to %n step %n {
    %0 = quant_ops.matmul %safe, %safe : (!symmetric, !symmetric) -> !sums
    %1 = quant_ops.matmul %q, %q : (!q, !q) -> !sums
    %2 = quant_ops.matmul %x, %x : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    %3 = quant_ops.quantize %x, %s, %z : (tensor<?x?xf32>, f32, i32) -> !quant_ops.tensor<?x?xi8>
    %4 = quant_ops.quantize %x, %s, %wide : (tensor<?x?xf32>, f32, i64) -> !quant_ops.tensor<?x?xi8>
    %5 = quant_ops.requantize %q, %s, %z {rounding = #quant_ops.rounding<single>} : (!q, f32, i32) -> !q
  }
  return
}
