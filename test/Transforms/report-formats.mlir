// RUN: quant-opt %s --quant-ops-report -o /dev/null 2>&1 | FileCheck %s
// RUN: not quant-opt %s --quant-ops-integer-only 2>&1 | FileCheck %s --check-prefix=INTEGER

!x = !quant_ops.tensor<4x32xi8, symmetric>
!offset = !quant_ops.tensor<4x32xui5, offset = f16>
!integers = !quant_ops.tensor<4x32xui1, symmetric, table = dense<[-1, 1]> : tensor<2xi8>>
!floats = !quant_ops.tensor<4x32xui1, symmetric, table = dense<[-1.0, 0.5]> : tensor<2xf32>>
!y = tensor<4x4xf32>

// CHECK: ui5, offset = f16 512 86 integer
// CHECK: ui1, symmetric, table of i8 512 20 integer
// CHECK: ui1, symmetric, table of f32 512 20 float a table holds floats
// CHECK: float the input has an offset
// INTEGER: cannot be made integer: the weight has an offset
// INTEGER: cannot be made integer: the weight has a table
func.func @main(%codes: tensor<4x32xi8>) -> (!y, !y, !y, !y) {
  %s = arith.constant 0.5 : f32
  %o = arith.constant 1.0 : f16
  %fives = arith.constant dense<3> : tensor<4x32xi5>
  %bits = arith.constant dense<true> : tensor<4x32xi1>
  %x = quant_ops.make_per_tensor %codes, %s : (tensor<4x32xi8>, f32) -> !x
  %a = quant_ops.make_per_tensor %fives, %s, %o : (tensor<4x32xi5>, f32, f16) -> !offset
  %b = quant_ops.make_per_tensor %bits, %s : (tensor<4x32xi1>, f32) -> !integers
  %c = quant_ops.make_per_tensor %bits, %s : (tensor<4x32xi1>, f32) -> !floats
  %0 = quant_ops.matmul %x, %a {transpose_b} : (!x, !offset) -> !y
  %1 = quant_ops.matmul %x, %b {transpose_b} : (!x, !integers) -> !y
  %2 = quant_ops.matmul %x, %c {transpose_b} : (!x, !floats) -> !y
  %3 = quant_ops.matmul %a, %x {transpose_b} : (!offset, !x) -> !y
  return %0, %1, %2, %3 : !y, !y, !y, !y
}
