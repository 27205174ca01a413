// A host's insertion may look like the phases of a transposed convolution. This one reverses the
// channels, so their scales must be applied after it.
// RUN: %{save} %t "int8([1, 2])"
// RUN: quant-opt %s --quant-ops-to-linalg-pipeline | quant-run - --backend=loops --input=%t0.npy | FileCheck %s
// CHECK: [20, 100]
!q = !quant_ops.tensor<2xi8, per_channel<0>, symmetric>
func.func @main(%codes: tensor<2xi8>) -> tensor<2xf32> {
  %empty = tensor.empty() : tensor<2xi8>
  %reversed = tensor.insert_slice %codes into %empty[1] [2] [-1] : tensor<2xi8> into tensor<2xi8>
  %scales = arith.constant dense<[10.0, 100.0]> : tensor<2xf32>
  %q = quant_ops.make_per_channel %reversed, %scales : (tensor<2xi8>, tensor<2xf32>) -> !q
  %y = quant_ops.dequantize %q : (!q) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
