// A quantize by a constant scale needs no division, and gives the same codes.
// RUN: quant-compile %s -S -o - --triple=x86_64-linux-gnu --cpu=haswell | FileCheck %s --implicit-check-not=vdiv
// RUN: %python %S/Inputs/constant_scales.py %t

// CHECK: vfmadd
// CHECK: vpackuswb
!q = !quant_ops.tensor<256xui8>
func.func @main(%x: tensor<256xf32>) -> tensor<256xi8> {
  %s = arith.constant 0.1 : f32
  %z = arith.constant 7 : i32
  %q = quant_ops.quantize %x, %s, %z : (tensor<256xf32>, f32, i32) -> !q
  %0 = quant_ops.int_repr %q : (!q) -> tensor<256xi8>
  return %0 : tensor<256xi8>
}
