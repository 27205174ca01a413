// No pass may take a code with an offset or a table for `value / scale + zero_point`.
// RUN: quant-opt %s --quant-ops-fuse-qdq --quant-ops-share-qparams=unify --canonicalize | FileCheck %s

!sorted = !quant_ops.tensor<4xui2, symmetric, table = dense<[-3, -1, 0, 5]> : tensor<4xi8>>
!unsorted = !quant_ops.tensor<4xui2, symmetric, table = dense<[5, -1, 0, -3]> : tensor<4xi8>>
!no_zero = !quant_ops.tensor<4xui2, symmetric, table = dense<[-3, -1, 1, 5]> : tensor<4xi8>>
!offset = !quant_ops.tensor<4xui2, offset = f32>
!float_zero = !quant_ops.tensor<4xui2, zero_point = f32>
!f = tensor<4xf32>

// CHECK-LABEL: @moves
// CHECK: tensor.extract_slice {{.*}} to tensor<2xi2>
// CHECK: quant_ops.dequantize {{.*}}<2xui2, symmetric, table = dense<[5, -1, 0, -3]>
// CHECK: tensor.extract_slice {{.*}} to tensor<2xi2>
// CHECK: quant_ops.dequantize {{.*}}<2xui2, offset = f32>
func.func @moves(%a: !unsorted, %b: !offset) -> (tensor<2xf32>, tensor<2xf32>) {
  %x = quant_ops.dequantize %a : (!unsorted) -> !f
  %0 = tensor.extract_slice %x[1] [2] [1] : !f to tensor<2xf32>
  %y = quant_ops.dequantize %b : (!offset) -> !f
  %1 = tensor.extract_slice %y[1] [2] [1] : !f to tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

// Zero is code 2 of the first table, which prints as -2.
// CHECK-LABEL: @padding
// CHECK: %[[CODE:.*]] = arith.constant -2 : i2
// CHECK: tensor.yield %[[CODE]] : i2
// CHECK: tensor<4xf32> to tensor<5xf32>
// CHECK: tensor<4xf32> to tensor<5xf32>
func.func @padding(%a: !unsorted, %b: !no_zero, %c: !offset) -> (tensor<5xf32>, tensor<5xf32>, tensor<5xf32>) {
  %zero = arith.constant 0.0 : f32
  %x = quant_ops.dequantize %a : (!unsorted) -> !f
  %0 = tensor.pad %x low[1] high[0] { ^bb0(%i: index): tensor.yield %zero : f32 } : !f to tensor<5xf32>
  %y = quant_ops.dequantize %b : (!no_zero) -> !f
  %1 = tensor.pad %y low[1] high[0] { ^bb0(%i: index): tensor.yield %zero : f32 } : !f to tensor<5xf32>
  %z = quant_ops.dequantize %c : (!offset) -> !f
  %2 = tensor.pad %z low[1] high[0] { ^bb0(%i: index): tensor.yield %zero : f32 } : !f to tensor<5xf32>
  return %0, %1, %2 : tensor<5xf32>, tensor<5xf32>, tensor<5xf32>
}

// CHECK-LABEL: @relu
// CHECK: arith.maxui
// CHECK: arith.maximumf
// CHECK: arith.maximumf
func.func @relu(%codes: tensor<4xi2>) -> (!f, !f, !f) {
  %s = arith.constant 0.5 : f32
  %o = arith.constant -0.75 : f32
  %zeros = arith.constant dense<0.0> : !f
  %init = tensor.empty() : !f
  %a = quant_ops.make_per_tensor %codes, %s : (tensor<4xi2>, f32) -> !sorted
  %x = quant_ops.dequantize %a : (!sorted) -> !f
  %0 = linalg.map { arith.maximumf } ins(%x, %zeros : !f, !f) outs(%init : !f)
  %b = quant_ops.make_per_tensor %codes, %s : (tensor<4xi2>, f32) -> !unsorted
  %y = quant_ops.dequantize %b : (!unsorted) -> !f
  %1 = linalg.map { arith.maximumf } ins(%y, %zeros : !f, !f) outs(%init : !f)
  %c = quant_ops.make_per_tensor %codes, %s, %o : (tensor<4xi2>, f32, f32) -> !offset
  %z = quant_ops.dequantize %c : (!offset) -> !f
  %2 = linalg.map { arith.maximumf } ins(%z, %zeros : !f, !f) outs(%init : !f)
  return %0, %1, %2 : !f, !f, !f
}

// The operands are the same, but they mean other things.
// CHECK-LABEL: @concat
// CHECK-COUNT-2: tensor.concat {{.*}} -> tensor<8xf32>
// CHECK: tensor.concat {{.*}} -> tensor<8xi2>
func.func @concat(%codes: tensor<4xi2>, %o: f32) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %s = arith.constant 0.5 : f32
  %a = quant_ops.make_per_tensor %codes, %s : (tensor<4xi2>, f32) -> !sorted
  %b = quant_ops.make_per_tensor %codes, %s : (tensor<4xi2>, f32) -> !unsorted
  %c = quant_ops.make_per_tensor %codes, %s, %o : (tensor<4xi2>, f32, f32) -> !offset
  %d = quant_ops.make_per_tensor %codes, %s, %o : (tensor<4xi2>, f32, f32) -> !float_zero
  %w = quant_ops.dequantize %a : (!sorted) -> !f
  %x = quant_ops.dequantize %b : (!unsorted) -> !f
  %y = quant_ops.dequantize %c : (!offset) -> !f
  %z = quant_ops.dequantize %d : (!float_zero) -> !f
  %0 = tensor.concat dim(0) %w, %x : (!f, !f) -> tensor<8xf32>
  %1 = tensor.concat dim(0) %y, %z : (!f, !f) -> tensor<8xf32>
  %2 = tensor.concat dim(0) %y, %y : (!f, !f) -> tensor<8xf32>
  return %0, %1, %2 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @quantizers
// CHECK-NOT: requantize
// CHECK-COUNT-3: quant_ops.quantize
func.func @quantizers(%a: !sorted) -> (!unsorted, !quant_ops.tensor<4xi8, symmetric>, !sorted) {
  %s = arith.constant 0.5 : f32
  %constant = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : !f
  %x = quant_ops.dequantize %a : (!sorted) -> !f
  %0 = quant_ops.quantize %x, %s : (!f, f32) -> !unsorted
  %1 = quant_ops.quantize %x, %s : (!f, f32) -> !quant_ops.tensor<4xi8, symmetric>
  %2 = quant_ops.quantize %constant, %s : (!f, f32) -> !sorted
  return %0, %1, %2 : !unsorted, !quant_ops.tensor<4xi8, symmetric>, !sorted
}

// CHECK-LABEL: @refined
// CHECK: quant_ops.dequantize {{.*}}<4xui2, symmetric, table = dense<[-3, -1, 0, 5]>
!dynamic = !quant_ops.tensor<?xui2, symmetric, table = dense<[-3, -1, 0, 5]> : tensor<4xi8>>
func.func @refined(%codes: tensor<4xi2>, %s: f32) -> tensor<?xf32> {
  %cast = tensor.cast %codes : tensor<4xi2> to tensor<?xi2>
  %q = quant_ops.make_per_tensor %cast, %s : (tensor<?xi2>, f32) -> !dynamic
  %x = quant_ops.dequantize %q : (!dynamic) -> tensor<?xf32>
  return %x : tensor<?xf32>
}
