// Upstream's specialization drops a transposed indexing map, so there must be none to drop.
// DEFINE: %{lower} = quant-opt %s --quant-ops-to-linalg-pipeline
// DEFINE: %{run} = quant-run - --backend=loops --input=%t0.npy --input=%t1.npy | FileCheck %s
// RUN: %{save} %t "int8([[0, 1], [1, 0]])" "int8([[1, 2], [3, 4]])"
// RUN: %{lower} --linalg-specialize-generic-ops | %{run}
// RUN: %{lower} --linalg-fuse-elementwise-ops --linalg-specialize-generic-ops | %{run}
// CHECK-COUNT-2: {{\[\[2, 4\],[[:space:]]+\[1, 3\]\]}}
!bytes = !quant_ops.tensor<2x2xi8, symmetric>
!nibbles = !quant_ops.tensor<2x2xi4, symmetric>
func.func @main(%a: tensor<2x2xi8>, %b: tensor<2x2xi8>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %s = arith.constant 1.0 : f32
  %x = quant_ops.make_per_tensor %a, %s : (tensor<2x2xi8>, f32) -> !bytes
  %w = quant_ops.make_per_tensor %b, %s : (tensor<2x2xi8>, f32) -> !bytes
  %0 = quant_ops.matmul %x, %w {transpose_b} : (!bytes, !bytes) -> tensor<2x2xf32>
  %narrow = arith.trunci %b : tensor<2x2xi8> to tensor<2x2xi4>
  %v = quant_ops.make_per_tensor %narrow, %s : (tensor<2x2xi4>, f32) -> !nibbles
  %1 = quant_ops.matmul %x, %v {transpose_b} : (!bytes, !nibbles) -> tensor<2x2xf32>
  return %0, %1 : tensor<2x2xf32>, tensor<2x2xf32>
}
