// Ops that read or write only part of a tensor keep their values through each pass.
// DEFINE: %{passes} =
// DEFINE: %{check} = quant-opt %s %{passes} -o %t && quant-run %t --backend=loops --no-specialize | FileCheck %s
// RUN: %{check}
// REDEFINE: %{passes} = --quant-ops-share-qparams
// RUN: %{check}
// REDEFINE: %{passes} = --quant-ops-share-qparams=unify --quant-ops-fuse-qdq
// RUN: %{check}
// RUN: quant-opt %s --quant-ops-share-qparams | FileCheck %s --check-prefix=SHARED

#one = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
#diagonal = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
#last = {indexing_maps = [affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
!f = tensor<4xf32>
!square = tensor<2x2xf32>
!channels = !quant_ops.tensor<4xi8, per_channel<0>, symmetric>
!blocks = !quant_ops.tensor<4xi8, per_block<2>, symmetric>
!q = !quant_ops.tensor<2x2xi8, symmetric>

func.func private @prefixes(%bits: tensor<4xi8>, %n: index) -> (tensor<3xf32>, tensor<?xf32>, tensor<2xf32>) {
  %s = arith.constant dense<[0.5, 1.0, 2.0, 4.0]> : !f
  %t = arith.constant dense<[0.5, 8.0]> : tensor<2xf32>
  %p = quant_ops.make_per_channel %bits, %s : (tensor<4xi8>, !f) -> !channels
  %q = quant_ops.make_per_block %bits, %t : (tensor<4xi8>, tensor<2xf32>) -> !blocks
  %x = quant_ops.dequantize %p : (!channels) -> !f
  %y = quant_ops.dequantize %q : (!blocks) -> !f
  %three = tensor.empty() : tensor<3xf32>
  %0 = linalg.generic #one outs(%three : tensor<3xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %v = tensor.extract %x[%i] : !f
    linalg.yield %v : f32
  } -> tensor<3xf32>
  %some = tensor.empty(%n) : tensor<?xf32>
  %1 = linalg.generic #one outs(%some : tensor<?xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %v = tensor.extract %x[%i] : !f
    linalg.yield %v : f32
  } -> tensor<?xf32>
  %two = tensor.empty() : tensor<2xf32>
  %2 = linalg.generic #one outs(%two : tensor<2xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %v = tensor.extract %y[%i] : !f
    linalg.yield %v : f32
  } -> tensor<2xf32>
  return %0, %1, %2 : tensor<3xf32>, tensor<?xf32>, tensor<2xf32>
}

// The scales of the result do not fit the longer input, so the quantize cannot move to it.
func.func private @quantized_prefix(%bits: tensor<4xi8>) -> tensor<2xi8> {
  %s = arith.constant 1.0 : f32
  %t = arith.constant dense<[0.5, 0.25]> : tensor<2xf32>
  %p = quant_ops.make_per_tensor %bits, %s : (tensor<4xi8>, f32) -> !quant_ops.tensor<4xi8, symmetric>
  %x = quant_ops.dequantize %p : (!quant_ops.tensor<4xi8, symmetric>) -> !f
  %twice = arith.addf %x, %x : !f
  %two = tensor.empty() : tensor<2xf32>
  %y = linalg.generic #one outs(%two : tensor<2xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %v = tensor.extract %twice[%i] : !f
    linalg.yield %v : f32
  } -> tensor<2xf32>
  %q = quant_ops.quantize %y, %t : (tensor<2xf32>, tensor<2xf32>) -> !quant_ops.tensor<2xi8, per_channel<0>, symmetric>
  %codes = quant_ops.int_repr %q : (!quant_ops.tensor<2xi8, per_channel<0>, symmetric>) -> tensor<2xi8>
  return %codes : tensor<2xi8>
}

// The generic keeps what is off the diagonal, so the product has two readers and must not take the bias.
func.func private @product_in_outs(%bits: tensor<4xi8>) -> (!f, !f) {
  %s = arith.constant 1.0 : f32
  %bias = arith.constant dense<[100.0, 200.0]> : tensor<2xf32>
  %matrix = tensor.expand_shape %bits [[0, 1]] output_shape [2, 2] : tensor<4xi8> into tensor<2x2xi8>
  %q = quant_ops.make_per_tensor %matrix, %s : (tensor<2x2xi8>, f32) -> !q
  %m = quant_ops.matmul %q, %q : (!q, !q) -> !square
  %empty = tensor.empty() : !square
  %rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%empty : !square) dimensions = [0]
  %sum = arith.addf %m, %rows : !square
  %patched = linalg.generic #diagonal ins(%bias : tensor<2xf32>) outs(%m : !square) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> !square
  %0 = tensor.collapse_shape %sum [[0, 1]] : !square into !f
  %1 = tensor.collapse_shape %patched [[0, 1]] : !square into !f
  return %0, %1 : !f, !f
}

// With no iteration, nothing is written, and no code stands for what is kept.
// SHARED-LABEL: @empty_loop
//       SHARED: linalg.generic {{.*}} outs(%cst{{[_0-9]*}} : tensor<4xf32>)
func.func private @empty_loop(%bits: tensor<4xi8>, %n: index) -> !f {
  %s = arith.constant 0.5 : f32
  %none = tensor.extract_slice %bits[0] [%n] [1] : tensor<4xi8> to tensor<?xi8>
  %q = quant_ops.make_per_tensor %none, %s : (tensor<?xi8>, f32) -> !quant_ops.tensor<?xi8, symmetric>
  %x = quant_ops.dequantize %q : (!quant_ops.tensor<?xi8, symmetric>) -> tensor<?xf32>
  %init = arith.constant dense<[0.25, 9.0, -9.0, 7.0]> : !f
  %y = linalg.generic #last ins(%x : tensor<?xf32>) outs(%init : !f) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> !f
  return %y : !f
}

// SHARED-LABEL: @whole_axis
//       SHARED: tensor.extract {{.*}} : tensor<?xi8>
func.func private @whole_axis(%q: !quant_ops.tensor<?xi8, per_channel<0>>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %x = quant_ops.dequantize %q : (!quant_ops.tensor<?xi8, per_channel<0>>) -> tensor<?xf32>
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %all = tensor.empty(%n) : tensor<?xf32>
  %y = linalg.generic #one outs(%all : tensor<?xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %v = tensor.extract %x[%i] : tensor<?xf32>
    linalg.yield %v : f32
  } -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK: [0.5, 2, 6]
// CHECK: [0.5, 2]
// CHECK: [0.5, 1]
// CHECK: [4, 16]
// CHECK: [107, 210, 115, 222]
// CHECK: [100, 10, 15, 200]
func.func @main() -> (tensor<3xf32>, tensor<?xf32>, tensor<2xf32>, tensor<2xi8>, !f, !f) {
  %c2 = arith.constant 2 : index
  %bits = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
  %0:3 = call @prefixes(%bits, %c2) : (tensor<4xi8>, index) -> (tensor<3xf32>, tensor<?xf32>, tensor<2xf32>)
  %1 = call @quantized_prefix(%bits) : (tensor<4xi8>) -> tensor<2xi8>
  %2:2 = call @product_in_outs(%bits) : (tensor<4xi8>) -> (!f, !f)
  return %0#0, %0#1, %0#2, %1, %2#0, %2#1 : tensor<3xf32>, tensor<?xf32>, tensor<2xf32>, tensor<2xi8>, !f, !f
}
