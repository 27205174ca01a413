// RUN: %{save} %t "int32([6, 7])" "int32([2, 0])" "int32([1, -2**31])" "int32([1, -1])"
// RUN: not quant-run %s --input=%t0.npy --input=%t1.npy 2>&1 | FileCheck %s
// RUN: not quant-run %s --input=%t2.npy --input=%t3.npy 2>&1 | FileCheck %s
// CHECK: error: the program divides an integer by zero
// CHECK: argument 1 ({{.*}}.npy) is int32[2]
func.func @main(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.divsi %a, %b : tensor<?xi32>
  return %0 : tensor<?xi32>
}
