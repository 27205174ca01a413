// Layers that differ only in their scales and zero points share their code.
// RUN: quant-opt %s --quant-ops-to-cpu-pipeline='triple=x86_64-linux-gnu cpu=haswell' | FileCheck %s

!x = !quant_ops.tensor<8x32xui8>
!w = !quant_ops.tensor<32x32xi8, symmetric>
!sums = !quant_ops.tensor<8x32xi32, symmetric>

// CHECK-LABEL: llvm.func @main(
// CHECK: llvm.call @[[LAYER:__quant_ops_layer[0-9]+]](
// CHECK: llvm.call @[[LAYER]](
func.func @main(%bits: tensor<8x32xi8>) -> tensor<8x32xi8> {
  %codes = arith.constant dense<3> : tensor<32x32xi8>
  %s0 = arith.constant 0.01 : f32
  %s1 = arith.constant 0.3 : f32
  %s2 = arith.constant 0.7 : f32
  %z0 = arith.constant 5 : i32
  %z1 = arith.constant 7 : i32
  %z2 = arith.constant 9 : i32
  %w = quant_ops.make_per_tensor %codes, %s0 : (tensor<32x32xi8>, f32) -> !w
  %x = quant_ops.make_per_tensor %bits, %s0, %z0 : (tensor<8x32xi8>, f32, i32) -> !x
  %0 = quant_ops.matmul %x, %w : (!x, !w) -> !sums
  %1 = quant_ops.requantize %0, %s1, %z1 : (!sums, f32, i32) -> !x
  %2 = quant_ops.matmul %1, %w : (!x, !w) -> !sums
  %3 = quant_ops.requantize %2, %s2, %z2 : (!sums, f32, i32) -> !x
  %4 = quant_ops.int_repr %3 : (!x) -> tensor<8x32xi8>
  return %4 : tensor<8x32xi8>
}
