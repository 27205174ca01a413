// The values at which offsets, tables, odd widths and the small floats are easy to get wrong.
// DEFINE: %{name} =
// DEFINE: %{check} = quant-run %s --function=%{name} --backend=loops | FileCheck %s --check-prefix=%{name} \
// DEFINE:   && quant-run %s --function=%{name} | FileCheck %s --check-prefix=%{name}

// Eight codes of 3 bits are 0x1F58D1, and the ninth starts a byte of its own.
// REDEFINE: %{name} = stream
// RUN: %{check}
// stream: [-47, 88, 31, 5]
// stream: [1, 2, 3, -4, -3, -2, -1, 0, -3]
// stream: [13, 1]
// stream: 3
func.func @stream() -> (tensor<4xi8>, tensor<9xi3>, tensor<2xi8>, i3) {
  %codes = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 0, 5]> : tensor<9xi3>
  %bytes = arith.constant dense<[0xD1, 0x58, 0x1F, 0x05]> : tensor<4xi8>
  %bits = arith.constant dense<[1, 0, 1, 1, 0, 0, 0, 0, 1]> : tensor<9xi1>
  %two = arith.constant 2 : index
  %packed = quant_ops.pack %codes : (tensor<9xi3>) -> tensor<4xi8>
  %unpacked = quant_ops.unpack %bytes : (tensor<4xi8>) -> tensor<9xi3>
  %packed_bits = quant_ops.pack %bits : (tensor<9xi1>) -> tensor<2xi8>
  %straddling = tensor.extract %unpacked[%two] : tensor<9xi3>
  return %packed, %unpacked, %packed_bits, %straddling : tensor<4xi8>, tensor<9xi3>, tensor<2xi8>, i3
}

// A tie goes to the lowest code, whether its entry is the greater or the less. 1e30 is as far from
// every entry in f32, and 1 is nearer to 2 than to -1e-30 only in exact arithmetic.
// REDEFINE: %{name} = table
// RUN: %{check}
// table: [0, 1, 2, 2, 0, 1, 0]
// table: [1, 0, 0, 0, 1, 0, 1]
!unsorted = !quant_ops.tensor<7xui2, symmetric, table = dense<[2, -1, 0, 2]> : tensor<4xi8>>
!tiny = !quant_ops.tensor<7xui1, symmetric, table = dense<[-1.0e-30, 2.0]> : tensor<2xf32>>
func.func @table() -> (!unsorted, !tiny) {
  %x = arith.constant dense<[1.0, -0.5, 0.99, 0x7FC00000, 0x7F800000, 0xFF800000, 1.0e30]> : tensor<7xf32>
  %s = arith.constant 1.0 : f32
  %q = quant_ops.quantize %x, %s : (tensor<7xf32>, f32) -> !unsorted
  %r = quant_ops.quantize %x, %s : (tensor<7xf32>, f32) -> !tiny
  return %q, %r : !unsorted, !tiny
}

// REDEFINE: %{name} = offset
// RUN: %{check}
// offset: [-1, -1, 0, 6.5, -1]
!offset = !quant_ops.tensor<5xui4, offset = f16>
func.func @offset() -> tensor<5xf32> {
  %x = arith.constant dense<[-3.0, -0.75, -0.25, 100.0, 0x7FC00000]> : tensor<5xf32>
  %s = arith.constant 0.5 : f32
  %o = arith.constant -1.0 : f16
  %q = quant_ops.quantize %x, %s, %o : (tensor<5xf32>, f32, f16) -> !offset
  %y = quant_ops.dequantize %q : (!offset) -> tensor<5xf32>
  return %y : tensor<5xf32>
}

// FNUZ has NaN in the place of -0, and fp6 has no NaN.
// REDEFINE: %{name} = floats
// RUN: %{check}
// floats: [0, 0, 0.1875, 240, nan]
// floats: [-0, -0, 0.25, 7.5, 0]
!fnuz = !quant_ops.tensor<5xf8E4M3FNUZ, symmetric>
!fp6 = !quant_ops.tensor<5xf6E2M3FN, symmetric>
func.func @floats() -> (tensor<5xf32>, tensor<5xf32>) {
  %x = arith.constant dense<[-0.0, -1.0e-9, 0.1875, 1000.0, 0x7FC00000]> : tensor<5xf32>
  %s = arith.constant 1.0 : f32
  %q = quant_ops.quantize %x, %s : (tensor<5xf32>, f32) -> !fnuz
  %r = quant_ops.quantize %x, %s : (tensor<5xf32>, f32) -> !fp6
  %y = quant_ops.dequantize %q : (!fnuz) -> tensor<5xf32>
  %z = quant_ops.dequantize %r : (!fp6) -> tensor<5xf32>
  return %y, %z : tensor<5xf32>, tensor<5xf32>
}

// The offset is 1 + 2 * 1. The table's largest magnitude is 8. The scale 4 / 3 rounds to 1.375.
// REDEFINE: %{name} = dynamic
// RUN: %{check}
// dynamic: [-2, -1, 1]
// dynamic: {{^}}1{{$}}
// dynamic: {{^}}3{{$}}
// dynamic: [2, 3, 3]
// dynamic: {{^}}0.5{{$}}
// dynamic: [1, 1, 3]
// dynamic: {{^}}1.375{{$}}
!chosen_offset = !quant_ops.tensor<3xi2, offset = f16>
!chosen_table = !quant_ops.tensor<3xui2, symmetric, table = dense<[-8, 0, 2, 5]> : tensor<4xi8>>
!chosen_fp8 = !quant_ops.tensor<3xi3, symmetric, scale = f8E4M3FN>
func.func @dynamic() -> (!chosen_offset, !chosen_table, !chosen_fp8) {
  %x = arith.constant dense<[1.0, 2.0, 4.0]> : tensor<3xf32>
  %0 = quant_ops.quantize_dynamic %x : (tensor<3xf32>) -> !chosen_offset
  %1 = quant_ops.quantize_dynamic %x : (tensor<3xf32>) -> !chosen_table
  %2 = quant_ops.quantize_dynamic %x : (tensor<3xf32>) -> !chosen_fp8
  return %0, %1, %2 : !chosen_offset, !chosen_table, !chosen_fp8
}

// The input is [1, 2, 3] and the weights are [11, 12]. The padding must not meet the offset.
// REDEFINE: %{name} = padded
// RUN: %{check}
// padded: {{\[\[\[}}12, 35, 58, 33]]]
!x = !quant_ops.tensor<1x1x3xui8>
!w = !quant_ops.tensor<1x1x2xui3, offset = f32>
func.func @padded() -> tensor<1x1x4xf32> {
  %codes = arith.constant dense<[[[8, 9, 10]]]> : tensor<1x1x3xi8>
  %weights = arith.constant dense<[[[1, 2]]]> : tensor<1x1x2xi3>
  %s = arith.constant 1.0 : f32
  %z = arith.constant 7 : i32
  %o = arith.constant 10.0 : f32
  %x = quant_ops.make_per_tensor %codes, %s, %z : (tensor<1x1x3xi8>, f32, i32) -> !x
  %w = quant_ops.make_per_tensor %weights, %s, %o : (tensor<1x1x2xi3>, f32, f32) -> !w
  %y = quant_ops.conv %x, %w {padding = array<i64: 1, 1>} : (!x, !w) -> tensor<1x1x4xf32>
  return %y : tensor<1x1x4xf32>
}
