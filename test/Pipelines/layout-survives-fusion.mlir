// Upstream turns this convolution into a matmul, and must not lose the transpose before it.
// RUN: %{save} %t "int8([[[0, 1], [2, 0]]])" "int8([[[1], [2]], [[3], [4]]])"
// RUN: quant-opt %s --quant-ops-to-linalg-pipeline --linalg-fuse-elementwise-ops --linalg-fold-unit-extent-dims \
// RUN:   --canonicalize --linalg-specialize-generic-ops | quant-run - --backend=loops --input=%t0.npy --input=%t1.npy \
// RUN:   | FileCheck %s
// CHECK: {{\[\[\[4, 1\],[[:space:]]+\[8, 3\]\]\]}}
!x = !quant_ops.tensor<1x2x2xi8, symmetric>
!w = !quant_ops.tensor<2x2x1xi8, symmetric>
func.func @main(%image: tensor<1x2x2xi8>, %taps: tensor<2x2x1xi8>) -> tensor<1x2x2xf32> {
  %s = arith.constant 1.0 : f32
  %x = quant_ops.make_per_tensor %image, %s : (tensor<1x2x2xi8>, f32) -> !x
  %w = quant_ops.make_per_tensor %taps, %s : (tensor<2x2x1xi8>, f32) -> !w
  %y = quant_ops.conv %x, %w : (!x, !w) -> tensor<1x2x2xf32>
  return %y : tensor<1x2x2xf32>
}
