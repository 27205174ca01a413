// RUN: quant-opt %s --split-input-file --convert-quant-ops-to-linalg --mlir-print-local-scope | FileCheck %s

!x = !quant_ops.tensor<1x4x5xi8, symmetric>
!w = !quant_ops.tensor<6x2x3xi8, per_channel<0>, symmetric>
!y = !quant_ops.tensor<1x6x2xi32, per_channel<1>, symmetric>

// Symmetric operands go straight into the sum, and the group is a loop.
// CHECK-LABEL: @symmetric_grouped
// CHECK-NOT: arith.subi
// CHECK: tensor.expand_shape %arg0 {{.*}} into tensor<1x2x2x5xi8>
// CHECK: linalg.generic
// CHECK-SAME: -> (d0, d1, d4, d3 * 2 + d5)>
// CHECK-SAME: -> (d1, d2, d4, d5)>
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.extsi
// CHECK-NEXT: arith.extsi
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.addi
// CHECK-NEXT: linalg.yield
// CHECK-NOT: arith.subi
func.func @symmetric_grouped(%x: !x, %w: !w) -> !y {
  %0 = quant_ops.conv %x, %w {groups = 2, strides = array<i64: 2>} : (!x, !w) -> !y
  return %0 : !y
}

// -----

!x = !quant_ops.tensor<1x1x4xui8>
!w = !quant_ops.tensor<1x1x3xi8, symmetric>

// Of three taps, one remainder of the stride takes two and the other one, so no
// product meets a gap.
// CHECK-LABEL: @transposed
// CHECK: tensor.pad
// CHECK: "reduction"]} ins(%{{.*}} : tensor<1x1x6xi8>, tensor<1x1x2xi8>) outs(%{{.*}} : tensor<1x1x5xi32>)
// CHECK: tensor.insert_slice %{{.*}}[0, 0, 0] [1, 1, 5] [1, 1, 2]
// CHECK: "reduction"]} ins(%{{.*}} : tensor<1x1x4xi8>, tensor<1x1x1xi8>) outs(%{{.*}} : tensor<1x1x4xi32>)
// CHECK: tensor.insert_slice %{{.*}}[0, 0, 1] [1, 1, 4] [1, 1, 2]
func.func @transposed(%x: !x, %w: !w) -> !quant_ops.tensor<1x1x9xi32, symmetric> {
  %0 = quant_ops.conv_transpose %x, %w {strides = array<i64: 2>} : (!x, !w) -> !quant_ops.tensor<1x1x9xi32, symmetric>
  return %0 : !quant_ops.tensor<1x1x9xi32, symmetric>
}

// -----

!small = !quant_ops.tensor<2x2xi8, symmetric>
!any = !quant_ops.tensor<2x2xi8>

// The real form is corrected in the narrowest type that provably holds the sum.
// An i32 zero point may be anything, but the products stay in i32.
// CHECK-LABEL: @width_of_sums
// CHECK: ins(%arg0, %arg0 : {{.*}}) outs(%{{.*}} : tensor<2x2xi32>)
// CHECK: arith.sitofp %{{.*}} : i32 to f32
// CHECK: ins(%arg2, %arg0 : {{.*}}) outs(%{{.*}} : tensor<2x2xi32>)
// CHECK: arith.sitofp %{{.*}} : i64 to f32
// CHECK: ins(%arg2, %arg2 : {{.*}}) outs(%{{.*}} : tensor<2x2xi32>)
// CHECK: arith.subf
func.func @width_of_sums(%small: !small, %any: !any) -> (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %0 = quant_ops.matmul %small, %small : (!small, !small) -> tensor<2x2xf32>
  %1 = quant_ops.matmul %any, %small : (!any, !small) -> tensor<2x2xf32>
  %2 = quant_ops.matmul %any, %any : (!any, !any) -> tensor<2x2xf32>
  return %0, %1, %2 : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}

// -----

!x = !quant_ops.tensor<3x80xi8, per_block<1, 16>, symmetric>
!w = !quant_ops.tensor<80x7xi4, per_block<32, 1>, symmetric>

// CHECK-LABEL: @block_by_block
// CHECK: ins(%{{.*}} : tensor<5x3x16xi8>, tensor<5x16x7xi8>) outs(%{{.*}} : tensor<5x3x7xi32>)
// CHECK: arith.muli
// CHECK: ins(%{{.*}} : tensor<5x3x7xi32>, tensor<3x5xf32>, tensor<5x7xf32>) outs(%{{.*}} : tensor<3x7xf32>)
func.func @block_by_block(%x: !x, %w: !w) -> tensor<3x7xf32> {
  %0 = quant_ops.matmul %x, %w : (!x, !w) -> tensor<3x7xf32>
  return %0 : tensor<3x7xf32>
}

// CHECK-LABEL: @weight_only
// CHECK-NOT: tensor<80x7xf32>
// CHECK: "reduction"]} ins(%{{.*}} : tensor<3x3x32xf32>, tensor<3x32x7xi4>, tensor<3x7xf32>)
// CHECK-NOT: tensor.extract
func.func @weight_only(%x: tensor<3x80xf32>, %w: !w) -> tensor<3x7xf32> {
  %0 = quant_ops.matmul %x, %w : (tensor<3x80xf32>, !w) -> tensor<3x7xf32>
  return %0 : tensor<3x7xf32>
}

// -----

!x = !quant_ops.tensor<1x2x4xi8, symmetric>
!w = !quant_ops.tensor<3x2x3xi8, symmetric>
!y = !quant_ops.tensor<1x3x1xi32, symmetric>

// CHECK-LABEL: @one_window
// CHECK: "reduction"]} ins(%{{.*}} : tensor<1x2x3xi8>, tensor<3x2x3xi8>)
func.func @one_window(%x: !x, %w: !w) -> !y {
  %0 = quant_ops.conv %x, %w {strides = array<i64: 2>} : (!x, !w) -> !y
  return %0 : !y
}

// -----

!x = !quant_ops.tensor<2x0xi8, symmetric>
!w = !quant_ops.tensor<0x3xi8, symmetric>
!y = !quant_ops.tensor<2x3xi32, symmetric>

// CHECK-LABEL: @empty_sum
// CHECK: %[[ZEROS:.*]] = linalg.fill
// CHECK: return %[[ZEROS]]
func.func @empty_sum(%x: !x, %w: !w) -> !y {
  %0 = quant_ops.matmul %x, %w : (!x, !w) -> !y
  return %0 : !y
}
