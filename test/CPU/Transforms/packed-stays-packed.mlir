// 4-bit weights take half the bytes of 8-bit ones in compiled code, and no larger
// constant appears.
// RUN: quant-opt %s --quant-ops-to-cpu-pipeline='triple=x86_64-linux-gnu cpu=znver3' | grep mlir.global | FileCheck %s
// CHECK-DAG: tensor<8x32x32x4xi8>
// CHECK-DAG: tensor<8x8x32x1xf16>
// CHECK-NOT: mlir.global
!w = !quant_ops.tensor<256x256xi4, per_block<1, 32>, symmetric, scale = f16>
func.func @main(%x: tensor<1x256xf32>) -> tensor<1x256xf32> {
  %bytes = arith.constant dense<0x7C> : tensor<32768xi8>
  %s = arith.constant dense<0.5> : tensor<256x8xf16>
  %codes = quant_ops.unpack %bytes : (tensor<32768xi8>) -> tensor<256x256xi4>
  %w = quant_ops.make_per_block %codes, %s : (tensor<256x256xi4>, tensor<256x8xf16>) -> !w
  %0 = quant_ops.matmul %x, %w {transpose_b} : (tensor<1x256xf32>, !w) -> tensor<1x256xf32>
  return %0 : tensor<1x256xf32>
}
