// Valid IR that no front end writes must neither hang nor crash a pass.
// RUN: quant-opt %s --split-input-file --convert-linalg-to-quant-ops --quant-ops-fuse-qdq \
// RUN:   --quant-ops-share-qparams=unify --quant-ops-integer-only | FileCheck %s

// CHECK: arith.maximumf
%s = arith.constant 1.0 : f32
%zero = arith.constant dense<0.0> : tensor<4xf32>
%cycle = arith.maximumf %cycle, %zero : tensor<4xf32>
%q = quant_ops.quantize %cycle, %s : (tensor<4xf32>, f32) -> !quant_ops.tensor<4xi8, symmetric>

// -----

// CHECK-LABEL: @unreachable
//       CHECK: arith.maximumf
func.func @unreachable() {
  return
^dead:
  %s = arith.constant 1.0 : f32
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %cycle = arith.maximumf %cycle, %zero : tensor<4xf32>
  %q = quant_ops.quantize %cycle, %s : (tensor<4xf32>, f32) -> !quant_ops.tensor<4xi8, symmetric>
  cf.br ^dead
}

// -----

// CHECK-LABEL: @rank_zero_and_buffers
//       CHECK: tensor.extract %{{.*}} : tensor<256xi8>
//       CHECK: linalg.add {{.*}} memref<4xf32>
!q = !quant_ops.tensor<i8, symmetric>
func.func @rank_zero_and_buffers(%bits: tensor<i8>, %m: memref<4xf32>) -> !q {
  %s = arith.constant 0.5 : f32
  %q = quant_ops.make_per_tensor %bits, %s : (tensor<i8>, f32) -> !q
  %x = quant_ops.dequantize %q : (!q) -> tensor<f32>
  %t = math.tanh %x : tensor<f32>
  %r = quant_ops.quantize %t, %s : (tensor<f32>, f32) -> !q
  linalg.add ins(%m, %m : memref<4xf32>, memref<4xf32>) outs(%m : memref<4xf32>)
  return %r : !q
}
