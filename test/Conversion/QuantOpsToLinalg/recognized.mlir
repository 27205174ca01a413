// Upstream recognizes the integer core, and turning it into a named op keeps its
// values: unsigned codes are made signed outside it.
// RUN: quant-opt %s --convert-quant-ops-to-linalg --linalg-specialize-generic-ops -o %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir
// RUN: %{save} %t "uint8([[255, 255, 255, 255]])" "int8([[127], [127], [127], [127]])"
// RUN: quant-run %t.mlir --input=%t0.npy --input=%t1.npy | FileCheck %s --check-prefix=VALUE
// CHECK: linalg.matmul
// VALUE: 129540
func.func @main(%a: tensor<1x4xi8>, %b: tensor<4x1xi8>) -> tensor<1x1xi32> {
  %s = arith.constant 1.0 : f32
  %x = quant_ops.make_per_tensor %a, %s : (tensor<1x4xi8>, f32) -> !quant_ops.tensor<1x4xui8, symmetric>
  %w = quant_ops.make_per_tensor %b, %s : (tensor<4x1xi8>, f32) -> !quant_ops.tensor<4x1xi8, symmetric>
  %y = quant_ops.matmul %x, %w : (!quant_ops.tensor<1x4xui8, symmetric>, !quant_ops.tensor<4x1xi8, symmetric>) -> !quant_ops.tensor<1x1xi32, symmetric>
  %0 = quant_ops.int_repr %y : (!quant_ops.tensor<1x1xi32, symmetric>) -> tensor<1x1xi32>
  return %0 : tensor<1x1xi32>
}
