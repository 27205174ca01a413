// DEFINE: %{plan} = quant-opt %s --quant-ops-cpu-select-kernels
// RUN: %{plan}=target=avx2 | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: %{plan}=target=avx512-vnni | FileCheck %s --check-prefixes=CHECK,VNNI
// RUN: %{plan}=target=portable | FileCheck %s --check-prefix=PORTABLE
// RUN: not %{plan}=target=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// PORTABLE-NOT: kernel winograd
// UNKNOWN: error: the target (z80) must be one of avx512-zen, avx512-vbmi, avx512-vnni

!x = !quant_ops.tensor<1x28x28x128xui8, symmetric>
!w = !quant_ops.tensor<64x128x3x3xi8, symmetric>
!y = !quant_ops.tensor<1x26x26x64xi32, symmetric>

// The larger tile needs sums below 2^25. 1152 * 255 * 114 is, and with 115 it
// is not.
// CHECK-LABEL: @winograd_needs_room
// AVX2: kernel winograd{{.*}} winograd_side(4)
// AVX2: kernel winograd{{.*}} winograd_side(2)
func.func @winograd_needs_room(%x: !x, %s: f32) -> (!y, !y) {
  %small = arith.constant dense<114> : tensor<64x128x3x3xi8>
  %large = arith.constant dense<115> : tensor<64x128x3x3xi8>
  %a = quant_ops.make_per_tensor %small, %s : (tensor<64x128x3x3xi8>, f32) -> !w
  %b = quant_ops.make_per_tensor %large, %s : (tensor<64x128x3x3xi8>, f32) -> !w
  %0 = quant_ops.conv %x, %a {channels_last} : (!x, !w) -> !y
  %1 = quant_ops.conv %x, %b {channels_last} : (!x, !w) -> !y
  return %0, %1 : !y, !y
}

!a = !quant_ops.tensor<8x64xui8, symmetric>
!b = !quant_ops.tensor<64x32xi8, symmetric>
!c = !quant_ops.tensor<8x32xi32, symmetric>

// Without VNNI, bytes are multiplied only where no pair can saturate.
// CHECK-LABEL: @bytes_must_not_saturate
// AVX2: instruction("pmaddubsw")
// VNNI: instruction("vpdpbusd")
// AVX2: instruction("pmaddwd")
// VNNI: instruction("vpdpbusd")
// AVX2: instruction("pmaddwd")
// VNNI: instruction("vpdpbusd")
func.func @bytes_must_not_saturate(%x: !a, %s: f32, %unknown: !b) -> (!c, !c, !c) {
  %small = arith.constant dense<-64> : tensor<64x32xi8>
  %large = arith.constant dense<65> : tensor<64x32xi8>
  %safe = quant_ops.make_per_tensor %small, %s : (tensor<64x32xi8>, f32) -> !b
  %unsafe = quant_ops.make_per_tensor %large, %s : (tensor<64x32xi8>, f32) -> !b
  %0 = quant_ops.matmul %x, %safe : (!a, !b) -> !c
  %1 = quant_ops.matmul %x, %unsafe : (!a, !b) -> !c
  %2 = quant_ops.matmul %x, %unknown : (!a, !b) -> !c
  return %0, %1, %2 : !c, !c, !c
}

// CHECK-LABEL: @depthwise
// AVX2: kernel channelwise target("avx2") instruction("pmaddwd")
// VNNI: kernel channelwise target("avx512-vnni") instruction("vpdpbusd")
func.func @depthwise(%x: !x, %w: !quant_ops.tensor<128x1x3x3xi8, symmetric>) -> tensor<1x26x26x128xf32> {
  %0 = quant_ops.conv %x, %w {channels_last, groups = 128} : (!x, !quant_ops.tensor<128x1x3x3xi8, symmetric>) -> tensor<1x26x26x128xf32>
  return %0 : tensor<1x26x26x128xf32>
}

!few = !quant_ops.tensor<8x128x3x3xi8, symmetric>

// CHECK-LABEL: @few_columns
// AVX2: kernel direct target("avx2") instruction("pmaddwd
// VNNI: kernel direct target("avx512-vnni") instruction("vpdpbusd.n4")
func.func @few_columns(%x: !x, %w: !few) -> tensor<1x26x26x8xf32> {
  %0 = quant_ops.conv %x, %w {channels_last} : (!x, !few) -> tensor<1x26x26x8xf32>
  return %0 : tensor<1x26x26x8xf32>
}

!rows = !quant_ops.tensor<1x768xi8, per_block<1, 32>, symmetric>
!vocabulary = !quant_ops.tensor<65536x768xui4, per_block<1, 32>>

// A splat of zero points shows their range, however many there are.
// CHECK-LABEL: @many_zero_points
// AVX2: instruction("pmaddubsw")
// VNNI: instruction("vpdpbusd")
func.func @many_zero_points(%x: !rows, %codes: tensor<65536x768xi4>, %s: tensor<65536x24xf32>) -> tensor<1x65536xf32> {
  %z = arith.constant dense<8> : tensor<65536x24xi32>
  %w = quant_ops.make_per_block %codes, %s, %z : (tensor<65536x768xi4>, tensor<65536x24xf32>, tensor<65536x24xi32>) -> !vocabulary
  %0 = quant_ops.matmul %x, %w {transpose_b} : (!rows, !vocabulary) -> tensor<1x65536xf32>
  return %0 : tensor<1x65536xf32>
}

!blocks = !quant_ops.tensor<64x32xi4, per_block<32, 1>, symmetric>

// CHECK-LABEL: @weight_only
// CHECK: instruction("mla.f32")
// CHECK-NOT: predecode
// CHECK: block_size(32)
// CHECK: instruction("mla.f32"){{.*}} predecode
// CHECK: block_size(32)
func.func @weight_only(%one: tensor<1x64xf32>, %many: tensor<?x64xf32>, %w: !blocks) -> (tensor<1x32xf32>, tensor<?x32xf32>) {
  %0 = quant_ops.matmul %one, %w : (tensor<1x64xf32>, !blocks) -> tensor<1x32xf32>
  %1 = quant_ops.matmul %many, %w : (tensor<?x64xf32>, !blocks) -> tensor<?x32xf32>
  return %0, %1 : tensor<1x32xf32>, tensor<?x32xf32>
}

// CHECK-LABEL: @dynamic_weights
// CHECK-NEXT: quant_ops.matmul
func.func @dynamic_weights(%x: tensor<4x?xf32>, %w: tensor<?x4xf32>) -> tensor<4x4xf32> {
  %0 = quant_ops.matmul %x, %w : (tensor<4x?xf32>, tensor<?x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}
