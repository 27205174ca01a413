// Floats that LLVM holds as integers can be broadcast, gathered and scattered.
// RUN: %{save} %t "uint16(0x4040)" "uint8(0x80)"
// RUN: quant-run %s --input=%t0.npy --input=%t1.npy | FileCheck %s
// CHECK-COUNT-2: [6, 6, 6, 6, 6, 6, 6, 6, 6]
// CHECK-COUNT-2: [4, 4, 4, 4, 4, 4, 4, 4, 4]
!a = !quant_ops.tensor<9x2xi8, symmetric, scale = bf16>
!b = !quant_ops.tensor<9x2xf8E5M2, symmetric, scale = f8E8M0FNU>
func.func @main(%three: i16, %two: i8) -> (tensor<2x9xf32>, tensor<2x9xf32>) {
  %x = arith.constant dense<1.0> : tensor<2x2xf32>
  %integers = arith.constant dense<1> : tensor<9x2xi8>
  %floats = arith.constant dense<1.0> : tensor<9x2xf8E5M2>
  %s = arith.bitcast %three : i16 to bf16
  %t = arith.bitcast %two : i8 to f8E8M0FNU
  %a = quant_ops.make_per_tensor %integers, %s : (tensor<9x2xi8>, bf16) -> !a
  %b = quant_ops.make_per_tensor %floats, %t : (tensor<9x2xf8E5M2>, f8E8M0FNU) -> !b
  %0 = quant_ops.matmul %x, %a {transpose_b} : (tensor<2x2xf32>, !a) -> tensor<2x9xf32>
  %1 = quant_ops.matmul %x, %b {transpose_b} : (tensor<2x2xf32>, !b) -> tensor<2x9xf32>
  return %0, %1 : tensor<2x9xf32>, tensor<2x9xf32>
}
