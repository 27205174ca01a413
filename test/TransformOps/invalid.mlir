// The patterns check constants, as the pass does.
// RUN: not quant-opt %s %{apply}=lower 2>&1 | FileCheck %s

func.func @wide_zero_point(%x: tensor<4xf32>, %s: f32) -> !quant_ops.tensor<4xi8> {
  %z = arith.constant 2147483648 : i64
  // CHECK: :[[@LINE+1]]:8: error: {{.*}}the zero point must fit i32, but it is 2147483648
  %q = quant_ops.quantize %x, %s, %z : (tensor<4xf32>, f32, i64) -> !quant_ops.tensor<4xi8>
  return %q : !quant_ops.tensor<4xi8>
}
