// A granularity with an index map works with every op, and needs no handler.
// RUN: quant-opt --load-dialect-plugin=%libdir/ExamplePlugin.so %s --verify-roundtrip --convert-quant-ops-to-linalg -o %t.mlir
// RUN: quant-run %t.mlir --backend=loops | FileCheck %s
// RUN: quant-run %t.mlir | FileCheck %s

// The even columns reach 254 and the odd ones 63.5, so the scales are 2 and 0.5.
// CHECK: [2, 0.5]
// CHECK: [127, 2, 2, -127]
// CHECK: [127, 2, 2, -127]
// CHECK: [64, 1, 1, -64]
// CHECK: [254, 1, 4, -63.5]
// CHECK: [195.5]
!q = !quant_ops.tensor<1x4xi8, #example.interleaved<2>, symmetric>
func.func @main() -> (tensor<2xf32>, tensor<1x4xi8>, tensor<1x4xi8>, tensor<1x4xi8>, tensor<1x4xf32>, tensor<1x1xf32>) {
  %x = arith.constant dense<[[254.0, 1.0, 5.0, -63.5]]> : tensor<1x4xf32>
  %dynamic = quant_ops.quantize_dynamic %x : (tensor<1x4xf32>) -> !q
  %0 = quant_ops.scale %dynamic : (!q) -> tensor<2xf32>
  %1 = quant_ops.int_repr %dynamic : (!q) -> tensor<1x4xi8>
  %static = quant_ops.quantize %x, %0 : (tensor<1x4xf32>, tensor<2xf32>) -> !q
  %2 = quant_ops.int_repr %static : (!q) -> tensor<1x4xi8>
  %doubled = arith.constant dense<[4.0, 1.0]> : tensor<2xf32>
  %coarse = quant_ops.requantize %static, %doubled : (!q, tensor<2xf32>) -> !q
  %3 = quant_ops.int_repr %coarse : (!q) -> tensor<1x4xi8>
  %made = quant_ops.make_custom %2, %0 : (tensor<1x4xi8>, tensor<2xf32>) -> !q
  %4 = quant_ops.dequantize %made : (!q) -> tensor<1x4xf32>
  %ones = arith.constant dense<1.0> : tensor<1x4xf32>
  %5 = quant_ops.matmul %ones, %made {transpose_b} : (tensor<1x4xf32>, !q) -> tensor<1x1xf32>
  return %0, %1, %2, %3, %4, %5 : tensor<2xf32>, tensor<1x4xi8>, tensor<1x4xi8>, tensor<1x4xi8>, tensor<1x4xf32>, tensor<1x1xf32>
}
