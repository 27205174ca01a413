// The faster forms are exact right up to the bounds that admit them. Each result
// is one sum, of 1152 equal products.
// RUN: %{save} %t "full((1, 30, 30, 128), 255, uint8)"
// RUN: quant-run %s --input=%t0.npy --output=%t.0.npy --output=%t.1.npy --output=%t.2.npy
// RUN: %python -c "import numpy as np; [print(np.unique(np.load(f'%t.{i}.npy'))) for i in range(3)]" | FileCheck %s
// CHECK: [33488640]
// CHECK-NEXT: [-37601280]
// CHECK-NEXT: [-18800640]
!x = !quant_ops.tensor<1x30x30x128xui8, symmetric>
!w = !quant_ops.tensor<32x128x3x3xi8, symmetric>
!y = !quant_ops.tensor<1x28x28x32xi32, symmetric>
!strided = !quant_ops.tensor<1x14x14x32xi32, symmetric>
func.func @main(%x_bits: tensor<1x30x30x128xi8>) -> (tensor<1x28x28x32xi32>, tensor<1x28x28x32xi32>, tensor<1x14x14x32xi32>) {
  %s = arith.constant 1.0 : f32
  %x = quant_ops.make_per_tensor %x_bits, %s : (tensor<1x30x30x128xi8>, f32) -> !x
  %a_bits = arith.constant dense<114> : tensor<32x128x3x3xi8>
  %b_bits = arith.constant dense<-128> : tensor<32x128x3x3xi8>
  %c_bits = arith.constant dense<-64> : tensor<32x128x3x3xi8>
  %a = quant_ops.make_per_tensor %a_bits, %s : (tensor<32x128x3x3xi8>, f32) -> !w
  %b = quant_ops.make_per_tensor %b_bits, %s : (tensor<32x128x3x3xi8>, f32) -> !w
  %c = quant_ops.make_per_tensor %c_bits, %s : (tensor<32x128x3x3xi8>, f32) -> !w
  %large_tile = quant_ops.conv %x, %a {channels_last} : (!x, !w) -> !y
  %small_tile = quant_ops.conv %x, %b {channels_last} : (!x, !w) -> !y
  %bytes = quant_ops.conv %x, %c {channels_last, strides = array<i64: 2, 2>} : (!x, !w) -> !strided
  %0 = quant_ops.int_repr %large_tile : (!y) -> tensor<1x28x28x32xi32>
  %1 = quant_ops.int_repr %small_tile : (!y) -> tensor<1x28x28x32xi32>
  %2 = quant_ops.int_repr %bytes : (!strided) -> tensor<1x14x14x32xi32>
  return %0, %1, %2 : tensor<1x28x28x32xi32>, tensor<1x28x28x32xi32>, tensor<1x14x14x32xi32>
}
