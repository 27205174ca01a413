// RUN: quant-opt %s --convert-quant-ops-to-quant | FileCheck %s --implicit-check-not=quant_ops.tensor

!q = !quant_ops.tensor<2x4xui8>
!f = tensor<2x4xf32>

// CHECK: @identity(%arg0: tensor<2x4x!quant.uniform<u8<0:127>:f32, 5.000000e-01:3>>) -> tensor<2x4x!quant.uniform<u8<0:127>:f32, 5.000000e-01:3>>
func.func private @identity(%q: !q) -> !q {
  return %q : !q
}

// CHECK-LABEL: @through_calls_and_loops
//       CHECK: quant.qcast
//       CHECK: scf.for {{.*}} -> (tensor<2x4x!quant.uniform<u8<0:127>
//       CHECK: quant.dcast
//       CHECK: arith.truncf
func.func @through_calls_and_loops(%x: !f, %n: index) -> tensor<2x4xf16> {
  %s = arith.constant 0.5 : f32
  %z = arith.constant 3 : i32
  %q = quant_ops.quantize %x, %s, %z {qmax = 127} : (!f, f32, i32) -> !q
  %r = scf.for %i = %n to %n step %n iter_args(%each = %q) -> !q {
    %next = func.call @identity(%each) : (!q) -> !q
    scf.yield %next : !q
  }
  %y = quant_ops.dequantize %r : (!q) -> tensor<2x4xf16>
  return %y : tensor<2x4xf16>
}

// CHECK-LABEL: @granularities
//       CHECK: quant.scast %arg0 : tensor<2x4xi4> to tensor<2x4x!quant.uniform<i4:f32:{1:2}, {{[{][{]}}5.000000e-01, 2.000000e+00}}>>
//       CHECK: quant.scast %arg1 : tensor<2x4xi8> to tensor<2x4x!quant.uniform<i8:f32:0, {1.000000e+00,2.000000e+00}>>
//       CHECK: quant_ops.matmul {{.*}} : (tensor<2x4xf32>, tensor<2x4xf32>)
!blocks = !quant_ops.tensor<2x4xi4, per_block<*, 2>, symmetric, scale = f16>
!rows = !quant_ops.tensor<2x4xi8, per_channel<0>, symmetric>
func.func @granularities(%a: tensor<2x4xi4>, %b: tensor<2x4xi8>) -> tensor<2x2xf32> {
  %s = arith.constant dense<[[0.5, 2.0]]> : tensor<1x2xf16>
  %t = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %p = quant_ops.make_per_block %a, %s : (tensor<2x4xi4>, tensor<1x2xf16>) -> !blocks
  %q = quant_ops.make_per_channel %b, %t : (tensor<2x4xi8>, tensor<2xf32>) -> !rows
  %y = quant_ops.matmul %p, %q {transpose_b} : (!blocks, !rows) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @indirect_call
//       CHECK: call @identity
func.func @indirect_call(%x: !f) -> !q {
  %s = arith.constant 0.5 : f32
  %z = arith.constant 3 : i32
  %q = quant_ops.quantize %x, %s, %z {qmax = 127} : (!f, f32, i32) -> !q
  %f = func.constant @identity : (!q) -> !q
  %r = func.call_indirect %f(%q) : (!q) -> !q
  return %r : !q
}
