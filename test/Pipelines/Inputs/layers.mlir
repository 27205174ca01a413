// A layer of each kind, from unsigned codes with a zero point to signed codes. The checks are for
// the example script that tiles and vectorizes: one loop holds both the sums and the rounding.
!x = !quant_ops.tensor<1x8x6x6xui8>
!y = !quant_ops.tensor<1x8x4x4xi8, symmetric>
!sums = !quant_ops.tensor<1x8x4x4xi32, symmetric>

// CHECK-LABEL: @plain(
// CHECK: scf.forall
// CHECK: scf.for
// CHECK: arith.muli %{{.*}} : vector<8xi32>
// CHECK-NOT: scf.forall
// CHECK: math.roundeven %{{.*}} : vector
// CHECK: scf.forall.in_parallel
func.func @plain(%x: !x, %w: !quant_ops.tensor<8x8x3x3xi8, symmetric>, %scale: f32) -> !y {
  %0 = quant_ops.conv %x, %w {strides = array<i64: 2, 2>, padding = array<i64: 2, 2, 1, 1>}
      : (!x, !quant_ops.tensor<8x8x3x3xi8, symmetric>) -> !sums
  %1 = quant_ops.requantize %0, %scale : (!sums, f32) -> !y
  return %1 : !y
}

// CHECK-LABEL: @grouped(
// CHECK: scf.forall
// CHECK: scf.for
// CHECK: arith.muli %{{.*}} : vector<4xi32>
// CHECK-NOT: scf.forall
// CHECK: math.roundeven %{{.*}} : vector
// CHECK: scf.forall.in_parallel
func.func @grouped(%x: !x, %w: !quant_ops.tensor<8x4x3x3xi8, symmetric>, %scale: f32) -> !y {
  %0 = quant_ops.conv %x, %w {groups = 2} : (!x, !quant_ops.tensor<8x4x3x3xi8, symmetric>) -> !sums
  %1 = quant_ops.requantize %0, %scale : (!sums, f32) -> !y
  return %1 : !y
}

// CHECK-LABEL: @depthwise(
// CHECK: scf.forall
// CHECK: scf.for
// CHECK: arith.muli %{{.*}} : vector<8xi32>
// CHECK-NOT: scf.forall
// CHECK: math.roundeven %{{.*}} : vector
// CHECK: scf.forall.in_parallel
func.func @depthwise(%x: !x, %w: !quant_ops.tensor<8x1x3x3xi8, symmetric>, %scale: f32) -> !y {
  %0 = quant_ops.conv %x, %w {groups = 8} : (!x, !quant_ops.tensor<8x1x3x3xi8, symmetric>) -> !sums
  %1 = quant_ops.requantize %0, %scale : (!sums, f32) -> !y
  return %1 : !y
}

!half = !quant_ops.tensor<1x2x6x6xui8>
// CHECK-LABEL: @multiplier(
// CHECK: scf.forall
// CHECK: scf.for
// CHECK: arith.muli %{{.*}} : vector<4xi32>
// CHECK-NOT: scf.forall
// CHECK: math.roundeven %{{.*}} : vector
// CHECK: scf.forall.in_parallel
func.func @multiplier(%x: !half, %w: !quant_ops.tensor<8x1x3x3xi8, symmetric>, %scale: f32) -> !y {
  %0 = quant_ops.conv %x, %w {groups = 2} : (!half, !quant_ops.tensor<8x1x3x3xi8, symmetric>) -> !sums
  %1 = quant_ops.requantize %0, %scale : (!sums, f32) -> !y
  return %1 : !y
}

!small = !quant_ops.tensor<1x8x2x2xui8>
// CHECK-LABEL: @transposed(
// CHECK: scf.forall
// CHECK: scf.for
// CHECK: arith.muli %{{.*}} : vector<8xi32>
// CHECK-NOT: scf.forall
// CHECK: math.roundeven %{{.*}} : vector
// CHECK: scf.forall.in_parallel
// CHECK-COUNT-3: math.roundeven %{{.*}} : vector
func.func @transposed(%x: !small, %w: !quant_ops.tensor<8x8x4x4xi8, symmetric>, %scale: f32) -> !y {
  %0 = quant_ops.conv_transpose %x, %w {strides = array<i64: 2, 2>, padding = array<i64: 1, 1, 1, 1>}
      : (!small, !quant_ops.tensor<8x8x4x4xi8, symmetric>) -> !sums
  %1 = quant_ops.requantize %0, %scale : (!sums, f32) -> !y
  return %1 : !y
}

!rows = !quant_ops.tensor<2x3x5xui8>
!totals = !quant_ops.tensor<2x3x8xi32, symmetric>
!codes = !quant_ops.tensor<2x3x8xi8, symmetric>
// CHECK-LABEL: @linear(
// CHECK: scf.forall
// CHECK: scf.for
// CHECK: arith.muli %{{.*}} : vector<8xi32>
// CHECK-NOT: scf.forall
// CHECK: math.roundeven %{{.*}} : vector
// CHECK: scf.forall.in_parallel
func.func @linear(%x: !rows, %w: !quant_ops.tensor<8x5xi8, symmetric>, %scale: f32) -> !codes {
  %0 = quant_ops.matmul %x, %w {transpose_b} : (!rows, !quant_ops.tensor<8x5xi8, symmetric>) -> !totals
  %1 = quant_ops.requantize %0, %scale : (!totals, f32) -> !codes
  return %1 : !codes
}

// CHECK-LABEL: @batched(
// CHECK: scf.forall
// CHECK: scf.for
// CHECK: arith.muli %{{.*}} : vector<8xi32>
// CHECK-NOT: scf.forall
// CHECK: math.roundeven %{{.*}} : vector
// CHECK: scf.forall.in_parallel
func.func @batched(%x: !rows, %w: !quant_ops.tensor<2x5x8xi8, symmetric>, %scale: f32) -> !codes {
  %0 = quant_ops.matmul %x, %w : (!rows, !quant_ops.tensor<2x5x8xi8, symmetric>) -> !totals
  %1 = quant_ops.requantize %0, %scale : (!totals, f32) -> !codes
  return %1 : !codes
}
