// RUN: quant-opt %s | quant-opt | FileCheck %s
// RUN: quant-opt %s --mlir-print-op-generic | quant-opt | FileCheck %s
// RUN: quant-opt %s --emit-bytecode | quant-opt | FileCheck %s
// RUN: quant-opt %s --quant-ops-cpu-bufferize | quant-opt | FileCheck %s --check-prefix=BUFFERS

// CHECK-LABEL: @convolution(
// CHECK-SAME: %[[X:[^:]*]]: {{[^%]*}}%[[Z:[^:]*]]: {{[^%]*}}%[[W:[^:]*]]: {{[^%]*}}%[[BIAS:[^:]*]]:
// CHECK: quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(8, 8) task(16, 8) prefetch
// CHECK-NEXT: input(%[[X]] : tensor<1x8x8x4xi8>) unsigned_input zero_point(%[[Z]]) groups(2)
// CHECK-SAME: window([3, 3]) strides([2, 2]) dilations([1, 1]) start([-1, -1])
// CHECK-NEXT: weights(%[[W]] : tensor<2x1x9x8x2xi8>) weight_type(i8)
// CHECK-NEXT: scratch_types([memref<1x16x32xi16>, memref<1x16x8xi32>])
// CHECK-NEXT: outs(%{{.*}} : tensor<1x4x4x16xi32>) extras(%[[BIAS]] : tensor<16xi32>) extra_maps([#map])
// CHECK: } -> tensor<1x4x4x16xi32>
// BUFFERS-LABEL: @convolution(
// BUFFERS: scratch(%{{.*}}, %{{.*}} : memref<1x16x32xi16>, memref<1x16x8xi32>)
// BUFFERS-NEXT: outs(%{{.*}} : memref<1x4x4x16xi32>)
func.func @convolution(%x: tensor<1x8x8x4xi8>, %z: i32, %w: tensor<2x1x9x8x2xi8>, %bias: tensor<16xi32>) -> tensor<1x4x4x16xi32> {
  %init = tensor.empty() : tensor<1x4x4x16xi32>
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(8, 8) task(16, 8) prefetch
    input(%x : tensor<1x8x8x4xi8>) unsigned_input zero_point(%z) groups(2)
    window([3, 3]) strides([2, 2]) dilations([1, 1]) start([-1, -1])
    weights(%w : tensor<2x1x9x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x16x32xi16>, memref<1x16x8xi32>])
    outs(%init : tensor<1x4x4x16xi32>) extras(%bias : tensor<16xi32>) extra_maps([affine_map<(n, y, x, c) -> (c)>]) {
  ^bb0(%sum: i32, %b: i32):
    %biased = arith.addi %sum, %b : i32
    quant_cpu.yield %biased : i32
  } -> tensor<1x4x4x16xi32>
  return %0 : tensor<1x4x4x16xi32>
}

// CHECK-LABEL: @blocks(
// CHECK: tile(1, 8) task(1, 8) unmasked
// CHECK-NEXT: row_scales(%{{.*}} : tensor<1x2xf32>){{$}}
// CHECK-NEXT: weight_type(i4) weight_zero_point(-3) block_size(32) scales(%{{.*}} : tensor<1x2x8x1xf32>) spans([1])
func.func @blocks(%x: tensor<1x64xi8>, %rows: tensor<1x2xf32>, %w: tensor<1x8x8x4xi8>, %scales: tensor<1x2x8x1xf32>) -> tensor<1x8xf32> {
  %init = tensor.empty() : tensor<1x8xf32>
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(1, 8) task(1, 8) unmasked
    input(%x : tensor<1x64xi8>) row_scales(%rows : tensor<1x2xf32>)
    weights(%w : tensor<1x8x8x4xi8>) weight_type(i4) weight_zero_point(-3) block_size(32) scales(%scales : tensor<1x2x8x1xf32>) spans([1])
    scratch_types([memref<1x1x96xi16>, memref<1x1x8xf32>])
    outs(%init : tensor<1x8xf32>) {
  ^bb0(%sum: f32):
    quant_cpu.yield %sum : f32
  } -> tensor<1x8xf32>
  return %0 : tensor<1x8xf32>
}

// CHECK-LABEL: @two_levels(
// CHECK: tile(1, 8) task(1, 8) short_steps(8)
// CHECK-NEXT: row_scales(%{{.*}} : tensor<1x1xf32>) row_span(8)
// CHECK-NEXT: table(%{{.*}} : tensor<16xi8>) block_size(32) computed_parameters
// CHECK-SAME: scales(%{{.*}}, %{{.*}} : tensor<1x8x8x1xi8>, tensor<1x1x8x1xf16>) spans([1, 8]) codes(ui6)
// CHECK-SAME: offsets(%{{.*}} : tensor<1x1x8x1xf16>) spans([8]){{$}}
func.func @two_levels(%x: tensor<1x256xi8>, %rows: tensor<1x1xf32>, %w: tensor<1x32x1x32xi8>, %table: tensor<16xi8>,
                      %codes: tensor<1x8x8x1xi8>, %outer: tensor<1x1x8x1xf16>) -> tensor<1x8xf32> {
  %init = tensor.empty() : tensor<1x8xf32>
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddubsw") tile(1, 8) task(1, 8) short_steps(8)
    input(%x : tensor<1x256xi8>) row_scales(%rows : tensor<1x1xf32>) row_span(8)
    weights(%w : tensor<1x32x1x32xi8>) weight_type(i4) table(%table : tensor<16xi8>) block_size(32) computed_parameters
    scales(%codes, %outer : tensor<1x8x8x1xi8>, tensor<1x1x8x1xf16>) spans([1, 8]) codes(ui6)
    offsets(%outer : tensor<1x1x8x1xf16>) spans([8])
    scratch_types([memref<1x1x320xi8>, memref<1x1x8xf32>])
    outs(%init : tensor<1x8xf32>) {
  ^bb0(%sum: f32):
    quant_cpu.yield %sum : f32
  } -> tensor<1x8xf32>
  return %0 : tensor<1x8xf32>
}
