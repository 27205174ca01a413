// Sums stay in i16 for as many steps as the largest codes allow, and no more.
// RUN: quant-opt %s --quant-ops-cpu-select-kernels=target=avx2 | FileCheck %s --check-prefix=PLAN
// PLAN: instruction("pmaddubsw"){{.*}} short_steps(8)
// PLAN: instruction("pmaddubsw"){{.*}} short_steps(4)
// PLAN: instruction("pmaddubsw")
// PLAN-NOT: short_steps
// PLAN: instruction("pmaddwd")

// Each result is a sum of 128 products of -128 and the largest code.
// RUN: %{save} %t "full((7, 128), -128, int8)"
// RUN: quant-run %s --input=%t0.npy --output=%t.0.npy --output=%t.1.npy --output=%t.2.npy --output=%t.3.npy
// RUN: %python -c "import numpy as np; [print(np.unique(np.load(f'%t.{i}.npy')) / (128 * -128)) for i in range(4)]" | FileCheck %s
// CHECK: [15.]
// CHECK-NEXT: [31.]
// CHECK-NEXT: [127.]
// CHECK-NEXT: [255.]

!x = !quant_ops.tensor<7x128xi8, symmetric>
!w4 = !quant_ops.tensor<128x16xui4, per_block<64, 1>, symmetric>
!w5 = !quant_ops.tensor<128x16xui5, per_block<64, 1>, symmetric>
!w7 = !quant_ops.tensor<128x16xui7, per_block<64, 1>, symmetric>
!w8 = !quant_ops.tensor<128x16xui8, per_block<64, 1>, symmetric>
!y = tensor<7x16xf32>
func.func @main(%codes: tensor<7x128xi8>) -> (!y, !y, !y, !y) {
  %one = arith.constant 1.0 : f32
  %ones = arith.constant dense<1.0> : tensor<2x16xf32>
  %x = quant_ops.make_per_tensor %codes, %one : (tensor<7x128xi8>, f32) -> !x
  %c4 = arith.constant dense<-1> : tensor<128x16xi4>
  %c5 = arith.constant dense<-1> : tensor<128x16xi5>
  %c7 = arith.constant dense<-1> : tensor<128x16xi7>
  %c8 = arith.constant dense<-1> : tensor<128x16xi8>
  %w4 = quant_ops.make_per_block %c4, %ones : (tensor<128x16xi4>, tensor<2x16xf32>) -> !w4
  %w5 = quant_ops.make_per_block %c5, %ones : (tensor<128x16xi5>, tensor<2x16xf32>) -> !w5
  %w7 = quant_ops.make_per_block %c7, %ones : (tensor<128x16xi7>, tensor<2x16xf32>) -> !w7
  %w8 = quant_ops.make_per_block %c8, %ones : (tensor<128x16xi8>, tensor<2x16xf32>) -> !w8
  %0 = quant_ops.matmul %x, %w4 : (!x, !w4) -> !y
  %1 = quant_ops.matmul %x, %w5 : (!x, !w5) -> !y
  %2 = quant_ops.matmul %x, %w7 : (!x, !w7) -> !y
  %3 = quant_ops.matmul %x, %w8 : (!x, !w8) -> !y
  return %0, %1, %2, %3 : !y, !y, !y, !y
}
