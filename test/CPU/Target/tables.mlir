// A function of a byte is looked up with a shuffle only where there is one.
// RUN: quant-compile %s -S -o - --triple=aarch64-linux-gnu | FileCheck %s --check-prefix=AARCH64
// RUN: quant-compile %s -S -o - --triple=armv8a-linux-gnueabihf --cpu=cortex-a55 | FileCheck %s --check-prefix=ARM
// AARCH64: tbl v{{[0-9]+}}.16b
// ARM: vst1.8 {d
func.func @main(%a: tensor<256xi8>) -> tensor<256xi8> {
  %s = arith.constant 0.05 : f32
  %x = quant_ops.make_per_tensor %a, %s : (tensor<256xi8>, f32) -> !quant_ops.tensor<256xi8, symmetric>
  %f = quant_ops.dequantize %x : (!quant_ops.tensor<256xi8, symmetric>) -> tensor<256xf32>
  %t = math.erf %f : tensor<256xf32>
  %e = math.exp %t : tensor<256xf32>
  %q = quant_ops.quantize %e, %s : (tensor<256xf32>, f32) -> !quant_ops.tensor<256xi8, symmetric>
  %0 = quant_ops.int_repr %q : (!quant_ops.tensor<256xi8, symmetric>) -> tensor<256xi8>
  return %0 : tensor<256xi8>
}
