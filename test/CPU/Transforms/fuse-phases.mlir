// The users of a transposed convolution join the kernel of each of its phases.
// RUN: quant-opt %s --quant-ops-cpu-select-kernels=target=avx2 --convert-quant-ops-to-linalg --quant-ops-cpu-clean-up \
// RUN:   --quant-ops-cpu-sink-transposes --quant-ops-cpu-clean-up --quant-ops-cpu-fuse | FileCheck %s

!x = !quant_ops.tensor<1x4x8xui8, symmetric>
!w = !quant_ops.tensor<8x16x2xi8, per_channel<1>, symmetric>

// CHECK: quant_cpu.yield %{{.*}} : f32
// CHECK: tensor.insert_slice {{.*}} tensor<1x4x16xf32> into tensor<1x8x16xf32>
// CHECK: quant_cpu.yield %{{.*}} : f32
// CHECK: %[[RESULT:.*]] = tensor.insert_slice {{.*}} tensor<1x4x16xf32> into tensor<1x8x16xf32>
// CHECK-NEXT: return %[[RESULT]]
func.func @main(%x: !x, %w: !w) -> tensor<1x8x16xf32> {
  %0 = quant_ops.conv_transpose %x, %w {channels_last, strides = array<i64: 2>} : (!x, !w) -> tensor<1x8x16xf32>
  return %0 : tensor<1x8x16xf32>
}
