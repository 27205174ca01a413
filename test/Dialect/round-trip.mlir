// RUN: quant-opt %s --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @as_written
// CHECK-SAME: !quant_ops.tensor<i8>
// CHECK-SAME: !quant_ops.tensor<?x0x3xui8>
// CHECK-SAME: !quant_ops.tensor<64x3xi8, per_channel<0>, symmetric>
// CHECK-SAME: !quant_ops.tensor<9x64xui4, per_channel<1>, zero_point = f32, scale = bf16>
// CHECK-SAME: !quant_ops.tensor<?x96xf4E2M1FN, per_block<*, 32>, symmetric, scale = f8E8M0FNU>
func.func private @as_written(
    !quant_ops.tensor<i8>, !quant_ops.tensor<?x0x3xui8>,
    !quant_ops.tensor<64x3xi8, per_channel<0>, symmetric>,
    !quant_ops.tensor<9x64xui4, per_channel<1>, zero_point = f32, scale = bf16>,
    !quant_ops.tensor<?x96xf4E2M1FN, per_block<*, 32>, symmetric, scale = f8E8M0FNU>)

// CHECK-LABEL: @defaults_and_any_order
// CHECK-SAME: !quant_ops.tensor<4xi8>
// CHECK-SAME: !quant_ops.tensor<4xi8, per_channel<0>, symmetric, scale = f16>
func.func private @defaults_and_any_order(
    !quant_ops.tensor<4xi8, #quant_ops.per_tensor, zero_point = i32, scale = f32>,
    !quant_ops.tensor<4xi8, scale = f16, symmetric, #quant_ops.per_channel<0>>)

// A depthwise transposed weight has one input channel to a sum, so its
// parameters may follow axis 0.
// CHECK-LABEL: @depthwise_transposed
// CHECK: quant_ops.conv_transpose %{{.*}}, %{{.*}} {groups = 3 : i64}
func.func @depthwise_transposed(%x: !quant_ops.tensor<1x3x4xui8>, %w: !quant_ops.tensor<3x2x2xi8, per_channel<0>>) {
  %0 = quant_ops.conv_transpose %x, %w {groups = 3}
      : (!quant_ops.tensor<1x3x4xui8>, !quant_ops.tensor<3x2x2xi8, per_channel<0>>)
      -> !quant_ops.tensor<1x6x5xi32, per_channel<1>, symmetric>
  return
}
