// The scales that docs/formats.md lists. The largest finite element is 1, and 2^(0 - 8) is byte 119.
// RUN: quant-run %s --backend=loops | FileCheck %s
// RUN: quant-run %s --backend=cpu | FileCheck %s

!q = !quant_ops.tensor<4x2xf8E4M3FN, per_block<1, 2>, symmetric, scale = f8E8M0FNU>

// CHECK: [1, 119, 119, 1]
func.func @main() -> tensor<4xi8> {
  %x = arith.constant dense<[[0.0, 0.0], [0x7FC00000, 1.0], [0x7F800000, 1.0], [0x03800000, 0.0]]> : tensor<4x2xf32>
  %q = quant_ops.quantize_dynamic %x : (tensor<4x2xf32>) -> !q
  %s = quant_ops.scale %q : (!q) -> tensor<4x1xf8E8M0FNU>
  %bytes = arith.bitcast %s : tensor<4x1xf8E8M0FNU> to tensor<4x1xi8>
  %row = tensor.collapse_shape %bytes [[0, 1]] : tensor<4x1xi8> into tensor<4xi8>
  return %row : tensor<4xi8>
}
