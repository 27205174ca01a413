// Upstream's types take any width, so the odd ones go there and back.
// RUN: quant-opt %s --convert-quant-to-quant-ops -o %t
// RUN: FileCheck %s --input-file=%t
// RUN: quant-run %t --backend=loops | FileCheck %s --check-prefix=VALUES
// RUN: quant-opt %t --convert-quant-ops-to-quant | FileCheck %s --check-prefix=EXPORTED

!three = tensor<4x!quant.uniform<i3:f32, 0.5:-1>>
!one = tensor<4x!quant.uniform<u1:f32, 0.5:1>>
!five = tensor<4x!quant.uniform<u5:f32:{0:2}, {0.5:12, 0.25:3}>>

// CHECK: -> !quant_ops.tensor<4xi3>
// CHECK: -> !quant_ops.tensor<4xui1>
// CHECK: -> !quant_ops.tensor<4xui5, per_block<2>>
// VALUES: [-1.5, 0, 1, 2]
// VALUES: [-0.5, 0, 0, 0]
// VALUES: [-6, 0, 1, 7]
// EXPORTED: !quant.uniform<i3:f32, 5.000000e-01:-1>
// EXPORTED: !quant.uniform<u1:f32, 5.000000e-01:1>
// EXPORTED: !quant.uniform<u5:f32:{0:2}, {5.000000e-01:12, 2.500000e-01:3}>
func.func @main() -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %x = arith.constant dense<[-9.0, 0.0, 1.0, 9.0]> : tensor<4xf32>
  %a = quant.qcast %x : tensor<4xf32> to !three
  %0 = quant.dcast %a : !three to tensor<4xf32>
  %b = quant.qcast %x : tensor<4xf32> to !one
  %1 = quant.dcast %b : !one to tensor<4xf32>
  %c = quant.qcast %x : tensor<4xf32> to !five
  %2 = quant.dcast %c : !five to tensor<4xf32>
  return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
