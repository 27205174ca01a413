// RUN: quant-opt %s --convert-linalg-to-quant-ops | FileCheck %s

#all = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
!f = tensor<2x3xf32>
!i = tensor<2x3xi8>

// CHECK-LABEL: @chain_of_ops
//       CHECK: %[[Q:.*]] = quant_ops.quantize %arg0, {{.*}} {qmin = -127 : i64, reciprocal} {{.*}} -> !quant_ops.tensor<2x3xi8>
//       CHECK: %[[Y:.*]] = quant_ops.dequantize %[[Q]]
//  CHECK-NEXT: return %[[Y]]
func.func @chain_of_ops(%x: !f) -> !f {
  %four = arith.constant dense<4.0> : !f
  %quarter = arith.constant dense<0.25> : !f
  %z = arith.constant dense<3.0> : !f
  %low = arith.constant dense<-127.0> : !f
  %high = arith.constant dense<127.0> : !f
  %0 = linalg.mul ins(%x, %four : !f, !f) outs(%x : !f) -> !f
  %1 = math.roundeven %0 : !f
  %2 = arith.addf %z, %1 : !f
  %3 = arith.minimumf %2, %high : !f
  %4 = arith.maximumf %3, %low : !f
  %5 = arith.fptosi %4 : !f to !i
  %6 = arith.sitofp %5 : !i to !f
  %7 = arith.subf %6, %z : !f
  %8 = arith.mulf %quarter, %7 : !f
  return %8 : !f
}

// CHECK-LABEL: @fake_quantize_in_one_body
//       CHECK: math.absf
//       CHECK: %[[Q:.*]] = quant_ops.quantize {{.*}} -> !quant_ops.tensor<2x3xf8E4M3FN, symmetric>
//       CHECK: quant_ops.dequantize %[[Q]]
func.func @fake_quantize_in_one_body(%x: !f, %s: f32) -> !f {
  %low = arith.constant -448.0 : f32
  %high = arith.constant 448.0 : f32
  %y = linalg.generic #unary ins(%x : !f) outs(%x : !f) {
  ^bb0(%a: f32, %out: f32):
    %0 = math.absf %a : f32
    %1 = arith.divf %0, %s : f32
    %2 = arith.maximumf %1, %low : f32
    %3 = arith.minimumf %2, %high : f32
    %4 = arith.truncf %3 : f32 to f8E4M3FN
    %5 = arith.extf %4 : f8E4M3FN to f32
    %6 = arith.mulf %5, %s : f32
    linalg.yield %6 : f32
  } -> !f
  return %y : !f
}

// CHECK-LABEL: @named_forms
//       CHECK: quant_ops.conv {{.*}} {channels_last, groups = 2 : i64, strides = array<i64: 2, 2>} : (tensor<1x5x5x2xf32>, tensor<6x1x3x3xf32>) -> tensor<1x2x2x6xf32>
//       CHECK: quant_ops.matmul {{.*}} -> tensor<1x1xf32>
//       CHECK: quant_ops.conv {{.*}} -> tensor<1x1x3xf32>
//       CHECK: tensor.extract_slice {{.*}} to tensor<1x1x2xf32>
func.func @named_forms(%x: tensor<1x5x5x2xf32>, %wq: !quant_ops.tensor<3x3x2x3xi8>, %v: tensor<4xf32>, %uq: !quant_ops.tensor<1x4xi8>,
                       %kq: !quant_ops.tensor<2xi8>) -> (tensor<1x2x2x2x3xf32>, tensor<1xf32>, tensor<2xf32>) {
  %w = quant_ops.dequantize %wq : (!quant_ops.tensor<3x3x2x3xi8>) -> tensor<3x3x2x3xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x2x2x2x3xf32>
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<2> : tensor<2xi64>}
      ins(%x, %w : tensor<1x5x5x2xf32>, tensor<3x3x2x3xf32>) outs(%zeros : tensor<1x2x2x2x3xf32>) -> tensor<1x2x2x2x3xf32>
  %u = quant_ops.dequantize %uq : (!quant_ops.tensor<1x4xi8>) -> tensor<1x4xf32>
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %1 = linalg.matvec ins(%u, %v : tensor<1x4xf32>, tensor<4xf32>) outs(%zero : tensor<1xf32>) -> tensor<1xf32>
  %k = quant_ops.dequantize %kq : (!quant_ops.tensor<2xi8>) -> tensor<2xf32>
  %short = arith.constant dense<0.0> : tensor<2xf32>
  %2 = linalg.conv_1d ins(%v, %k : tensor<4xf32>, tensor<2xf32>) outs(%short : tensor<2xf32>) -> tensor<2xf32>
  return %0, %1, %2 : tensor<1x2x2x2x3xf32>, tensor<1xf32>, tensor<2xf32>
}

// CHECK-LABEL: @constants_first
//       CHECK: quant_ops.quantize %arg0, {{.*}} {qmin = -127 : i64, reciprocal} {{.*}} -> !quant_ops.tensor<2x3xi8, symmetric>
func.func @constants_first(%x: !f) -> !i {
  %four = arith.constant 4.0 : f32
  %low = arith.constant -127.0 : f32
  %high = arith.constant 127.0 : f32
  %empty = tensor.empty() : !i
  %y = linalg.generic #unary ins(%x : !f) outs(%empty : !i) {
  ^bb0(%a: f32, %out: i8):
    %0 = arith.mulf %four, %a : f32
    %1 = math.roundeven %0 : f32
    %2 = arith.minimumf %high, %1 : f32
    %3 = arith.maximumf %low, %2 : f32
    %4 = arith.fptosi %3 : f32 to i8
    linalg.yield %4 : i8
  } -> !i
  return %y : !i
}
