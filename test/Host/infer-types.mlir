// What builders infer. The products' results are declared with dynamic sizes, which are not copied.
// RUN: %{host-opt} %s --pass-pipeline='builtin.module(test-infer-types)' --verify-diagnostics -o /dev/null

!x = !quant_ops.tensor<?x4x9x8xui8>
!w = !quant_ops.tensor<6x2x3x2xi8, per_channel<0>, symmetric>

func.func @elements(%c: tensor<4x6xi8>, %s: f32, %z: i8, %rows: tensor<4xf16>, %blocks: tensor<4x2xf32>, %n: tensor<3x3xi4>) {
  // expected-remark @+1 {{'!quant_ops.tensor<4x6xui8>'}}
  %a = quant_ops.make_per_tensor %c, %s, %z : (tensor<4x6xi8>, f32, i8) -> !quant_ops.tensor<4x6xui8>
  // expected-remark @+1 {{'!quant_ops.tensor<4x6xi8, per_channel<0>, symmetric, scale = f16>'}}
  %b = quant_ops.make_per_channel %c, %rows : (tensor<4x6xi8>, tensor<4xf16>) -> !quant_ops.tensor<4x6xi8, per_channel<0>, symmetric, scale = f16>
  // expected-remark @+1 {{'!quant_ops.tensor<4x6xi8, per_block<1, 3>, symmetric>'}}
  %d = quant_ops.make_per_block %c, %blocks : (tensor<4x6xi8>, tensor<4x2xf32>) -> !quant_ops.tensor<4x6xi8, per_block<1, 3>, symmetric>
  // expected-remark @+1 {{'tensor<4x6xi8>'}}
  %codes = quant_ops.int_repr %a : (!quant_ops.tensor<4x6xui8>) -> tensor<4x6xi8>
  // expected-remark @+1 {{'tensor<4x2xf32>'}}
  %scale = quant_ops.scale %d : (!quant_ops.tensor<4x6xi8, per_block<1, 3>, symmetric>) -> tensor<4x2xf32>
  // expected-remark @+1 {{'i32'}}
  %zero = quant_ops.zero_point %a : (!quant_ops.tensor<4x6xui8>) -> i32
  // expected-remark @+1 {{'tensor<4x6xf32>', like 'tensor<4x6xi1>'}}
  %real = quant_ops.dequantize %a : (!quant_ops.tensor<4x6xui8>) -> tensor<4x6xf32>
  // expected-remark @+1 {{'tensor<5xi8>', like 'tensor<5xi1>'}}
  %bytes = quant_ops.pack %n : (tensor<3x3xi4>) -> tensor<?xi8>
  return
}

func.func @products(%x: !x, %w: !w, %t: tensor<4x3x2x2xf32>, %m: tensor<7x1x?x5xf32>, %n: !quant_ops.tensor<3x2x5xi8, symmetric>) {
  // expected-remark @+1 {{'!quant_ops.tensor<?x6x5x6xi32, per_channel<1>, symmetric>', like 'tensor<?x6x5x6xi1>'}}
  %sums = quant_ops.conv %x, %w {groups = 2, strides = array<i64: 2, 1>, dilations = array<i64: 1, 2>, padding = array<i64: 1, 0, 1, 0>}
      : (!x, !w) -> !quant_ops.tensor<?x?x?x?xi32, per_channel<1>, symmetric>
  // expected-remark @+1 {{'tensor<?x3x18x16xf32>', like 'tensor<?x3x18x16xi1>'}}
  %up = quant_ops.conv_transpose %x, %t {strides = array<i64: 2, 2>} : (!x, tensor<4x3x2x2xf32>) -> tensor<?x?x?x?xf32>
  // expected-remark @+1 {{'tensor<7x3x?x2xf16>', like 'tensor<7x3x?x2xi1>'}}
  %y = quant_ops.matmul %m, %n {transpose_b} : (tensor<7x1x?x5xf32>, !quant_ops.tensor<3x2x5xi8, symmetric>) -> tensor<?x?x?x?xf16>
  return
}

func.func @offsets_and_odd_widths(%c: tensor<3x3xi5>, %s: f32, %o: f16) {
  // expected-remark @+1 {{'!quant_ops.tensor<3x3xui5, offset = f16>'}}
  %q = quant_ops.make_per_tensor %c, %s, %o : (tensor<3x3xi5>, f32, f16) -> !quant_ops.tensor<3x3xui5, offset = f16>
  // expected-remark @+1 {{'tensor<6xi8>'}}
  %bytes = quant_ops.pack %c : (tensor<3x3xi5>) -> tensor<?xi8>
  return
}
