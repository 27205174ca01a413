// RUN: %{save} %t "float32([[1, 2, 3], [4, 5, 250]])"
// RUN: quant-run %s --function=agrees --input=%t0.npy --check | FileCheck %s --check-prefix=SAME
// SAME: 3 layers checked, 0 differ, 0 by more than rounding

// A function that counts its calls makes one layer differ. The next one is
// given the same input on both back ends, and so does not.
// RUN: clang -shared -fPIC %S/Inputs/counter.c -o %t.so
// RUN: not quant-run %s --function=differs --input=%t0.npy --check --shared-libs=%t.so 2>&1 | FileCheck %s
// CHECK: first: 6 of 6 elements differ, by at most 2: more than rounding explains
// CHECK-NEXT: 3 layers checked, 1 differ, 1 by more than rounding
// CHECK-NEXT: error: the back ends disagree

// RUN: not quant-run %s --function=differs --input=%t0.npy 2>&1 | FileCheck %s --check-prefix=LINK
// LINK: error: cannot link the program; --shared-libs adds libraries.{{.*}}count_by_twos

!codes = !quant_ops.tensor<2x3xi16, symmetric>

func.func private @count_by_twos() -> f32

func.func @agrees(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = arith.constant 1.0 : f32
  %three = arith.constant 3.0 : f32
  %q = quant_ops.quantize %x, %one : (tensor<2x3xf32>, f32) -> !codes
  %r = quant_ops.requantize %q, %three : (!codes, f32) -> !codes
  %y = quant_ops.dequantize %r : (!codes) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @differs(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = arith.constant 1.0 : f32
  %three = arith.constant 3.0 : f32
  %count = func.call @count_by_twos() : () -> f32
  %counts = tensor.splat %count : tensor<2x3xf32>
  %sum = arith.addf %x, %counts : tensor<2x3xf32>
  %q = quant_ops.quantize %sum, %one : (tensor<2x3xf32>, f32) -> !codes loc("first")
  %r = quant_ops.requantize %q, %three : (!codes, f32) -> !codes loc("second")
  %y = quant_ops.dequantize %r : (!codes) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
