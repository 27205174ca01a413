// RUN: quant-opt %s --split-input-file --allow-unregistered-dialect --canonicalize | FileCheck %s

// In a module's body a value may depend on itself. Folding must still end.

!q = !quant_ops.tensor<2x2xi32, symmetric>

// CHECK: %[[SUMS:.*]] = quant_ops.matmul %[[SUMS]], %[[SUMS]]
// CHECK: quant_ops.scale %[[SUMS]]
%sums = quant_ops.matmul %sums, %sums : (!q, !q) -> !q
%s = quant_ops.scale %sums : (!q) -> f32
"test.use"(%s) : (f32) -> ()

// -----

!q = !quant_ops.tensor<2x2xi8>
!sums = !quant_ops.tensor<2x2xi32, symmetric>

// CHECK: quant_ops.zero_point
// CHECK: quant_ops.matmul
%bits, %s = "test.define"() : () -> (tensor<2x2xi8>, f32)
%a = quant_ops.make_per_tensor %bits, %s, %zb : (tensor<2x2xi8>, f32, i32) -> !q
%b = quant_ops.make_per_tensor %bits, %s, %za : (tensor<2x2xi8>, f32, i32) -> !q
%za = quant_ops.zero_point %a : (!q) -> i32
%zb = quant_ops.zero_point %b : (!q) -> i32
%sums = quant_ops.matmul %a, %b : (!q, !q) -> !sums
"test.use"(%sums) : (!sums) -> ()

// -----

// CHECK: quant_ops.pack
// CHECK: quant_ops.unpack
%bytes = quant_ops.pack %codes : (tensor<2xi4>) -> tensor<1xi8>
%codes = quant_ops.unpack %bytes : (tensor<1xi8>) -> tensor<2xi4>
"test.use"(%codes) : (tensor<2xi4>) -> ()
