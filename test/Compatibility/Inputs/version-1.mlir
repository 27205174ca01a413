// Every op, attribute and type of format version 1. Never edit this file or its
// bytecode: a later version gets files of its own.
!x = !quant_ops.tensor<1x2x4xui8>
!w = !quant_ops.tensor<2x1x2xi8, per_channel<0>, symmetric>
!sums = !quant_ops.tensor<1x2x2xi32, per_channel<1>, symmetric>
!blocks = !quant_ops.tensor<?x4xui4, per_block<1, *>, zero_point = f32, scale = f16>
!mx = !quant_ops.tensor<2x4xf4E2M1FN, per_block<1, 2>, symmetric, scale = f8E8M0FNU>
module attributes {test.granularity = #quant_ops.per_tensor} {
  func.func private @types(!quant_ops.tensor<i2>, !quant_ops.tensor<0xi4>, !quant_ops.tensor<?xi16, scale = bf16>,
      !quant_ops.tensor<1xui2>, !quant_ops.tensor<1xui16>, !quant_ops.tensor<1xf8E4M3FN, symmetric>,
      !quant_ops.tensor<1xf8E4M3, symmetric>, !quant_ops.tensor<1xf8E5M2, symmetric>)

  func.func @integers(%bits: tensor<1x2x4xi8>, %s: f32, %z: i32, %codes: tensor<2x1x2xi8>, %scales: tensor<2xf32>,
      %bias: tensor<2xi32>) -> (tensor<1x2x2xi8>, f32, i32, tensor<1x2x2xf16>, tensor<1x7x2xf32>) {
    %x = quant_ops.make_per_tensor %bits, %s, %z : (tensor<1x2x4xi8>, f32, i32) -> !x
    %w = quant_ops.make_per_channel %codes, %scales : (tensor<2x1x2xi8>, tensor<2xf32>) -> !w
    %sums = quant_ops.conv %x, %w, %bias {dilations = array<i64: 2>, groups = 2, padding = array<i64: 1, 0>, strides = array<i64: 2>} : (!x, !w, tensor<2xi32>) -> !sums
    %once = quant_ops.requantize %sums, %s, %z {qmax = 100, qmin = 3, rounding = #quant_ops.rounding<single>} : (!sums, f32, i32) -> !quant_ops.tensor<1x2x2xui8>
    %twice = quant_ops.requantize %once, %s, %z {rounding = #quant_ops.rounding<double>} : (!quant_ops.tensor<1x2x2xui8>, f32, i32) -> !quant_ops.tensor<1x2x2xi8>
    %0 = quant_ops.int_repr %twice : (!quant_ops.tensor<1x2x2xi8>) -> tensor<1x2x2xi8>
    %1 = quant_ops.scale %twice : (!quant_ops.tensor<1x2x2xi8>) -> f32
    %2 = quant_ops.zero_point %twice : (!quant_ops.tensor<1x2x2xi8>) -> i32
    %3 = quant_ops.dequantize %twice : (!quant_ops.tensor<1x2x2xi8>) -> tensor<1x2x2xf16>
    %4 = quant_ops.conv_transpose %3, %w {channels_last, dilations = array<i64: 3>, groups = 2, output_padding = array<i64: 2>, padding = array<i64: 0, 1>, strides = array<i64: 2>} : (tensor<1x2x2xf16>, !w) -> tensor<1x7x2xf32>
    return %0, %1, %2, %3, %4 : tensor<1x2x2xi8>, f32, i32, tensor<1x2x2xf16>, tensor<1x7x2xf32>
  }

  func.func @formats(%bytes: tensor<?xi8>, %rows: index, %s: tensor<?x1xf16>, %z: tensor<?x1xf32>, %real: tensor<2x4xf32>,
      %step: f32) -> (tensor<2x?xf32>, tensor<?xi8>, !quant_ops.tensor<2x4xi8, symmetric>, !quant_ops.tensor<2x4xi8>) {
    %codes = quant_ops.unpack %bytes, %rows : (tensor<?xi8>, index) -> tensor<?x4xi4>
    %w = quant_ops.make_per_block %codes, %s, %z : (tensor<?x4xi4>, tensor<?x1xf16>, tensor<?x1xf32>) -> !blocks
    %x = quant_ops.quantize_dynamic %real : (tensor<2x4xf32>) -> !mx
    %0 = quant_ops.matmul %x, %w {transpose_b} : (!mx, !blocks) -> tensor<2x?xf32>
    %1 = quant_ops.pack %codes : (tensor<?x4xi4>) -> tensor<?xi8>
    %2 = quant_ops.quantize %real, %step {qmax = 127, qmin = -127, reciprocal} : (tensor<2x4xf32>, f32) -> !quant_ops.tensor<2x4xi8, symmetric>
    %3 = quant_ops.quantize_dynamic %real {qmax = 63, qmin = -64} : (tensor<2x4xf32>) -> !quant_ops.tensor<2x4xi8>
    return %0, %1, %2, %3 : tensor<2x?xf32>, tensor<?xi8>, !quant_ops.tensor<2x4xi8, symmetric>, !quant_ops.tensor<2x4xi8>
  }
}
