// A host's attributes reach the integer form of an op.
// RUN: quant-opt %s --quant-ops-integer-only | FileCheck %s

!q = !quant_ops.tensor<4xi8, symmetric>

// CHECK: linalg.generic {{.*}} {host.id = "add"}
// CHECK: quant_ops.requantize {{.*}} {host.id = "sum"
// CHECK: linalg.generic {{.*}} {host.id = "table"}
func.func @main(%a: tensor<4xi8>, %b: tensor<4xi8>) -> !q {
  %s = arith.constant 0.05 : f32
  %aq = quant_ops.make_per_tensor %a, %s : (tensor<4xi8>, f32) -> !q
  %bq = quant_ops.make_per_tensor %b, %s : (tensor<4xi8>, f32) -> !q
  %x = quant_ops.dequantize %aq : (!q) -> tensor<4xf32>
  %y = quant_ops.dequantize %bq : (!q) -> tensor<4xf32>
  %add = arith.addf %x, %y {host.id = "add"} : tensor<4xf32>
  %sum = quant_ops.quantize %add, %s {host.id = "sum"} : (tensor<4xf32>, f32) -> !q
  %z = quant_ops.dequantize %sum : (!q) -> tensor<4xf32>
  %tanh = math.tanh %z : tensor<4xf32>
  %result = quant_ops.quantize %tanh, %s {host.id = "table"} : (tensor<4xf32>, f32) -> !q
  return %result : !q
}
