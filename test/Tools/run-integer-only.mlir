// Halving 1, 3 and 5 meets ties, which floats round to even and fixed point up.
// RUN: %{save} %t "int8([1, 3, 5])"
// RUN: quant-run %s --input=%t0.npy | FileCheck %s --check-prefix=FLOAT
// RUN: quant-run %s --input=%t0.npy --integer-only | FileCheck %s --check-prefix=FIXED
// RUN: quant-run %s --input=%t0.npy --integer-only --backend=loops | FileCheck %s --check-prefix=FIXED
// FLOAT: [0, 2, 2]
// FIXED: [1, 2, 3]
!q = !quant_ops.tensor<3xi8, symmetric>
func.func @main(%bits: tensor<3xi8>) -> tensor<3xi8> {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %x = quant_ops.make_per_tensor %bits, %one : (tensor<3xi8>, f32) -> !q
  %y = quant_ops.requantize %x, %two : (!q, f32) -> !q
  %0 = quant_ops.int_repr %y : (!q) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}
