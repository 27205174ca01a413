// RUN: quant-opt %s --quant-ops-cpu-select-kernels=target=avx2 --remarks-filter=quant-ops -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=chose
// RUN: quant-opt %s --quant-ops-cpu-select-kernels=target=avx2 -o /dev/null 2>&1 | FileCheck %s --check-prefix=QUIET --allow-empty
// QUIET-NOT: {{.}}

!x = !quant_ops.tensor<1x28x28x64xui8, symmetric>
!w = !quant_ops.tensor<64x64x3x3xi8, symmetric>
!depthwise = !quant_ops.tensor<64x1x3x3xi8, symmetric>
!y = tensor<1x26x26x64xf32>

func.func @main(%x: !x, %s: f32, %d: !depthwise) -> (!y, !y) {
  %codes = arith.constant dense<100> : tensor<64x64x3x3xi8>
  %w = quant_ops.make_per_tensor %codes, %s : (tensor<64x64x3x3xi8>, f32) -> !w
  // CHECK: :[[#@LINE+5]]:{{[0-9]+}}: remark: {{.*}}rejected gemm with pmaddwd, tile 6x16, task {{[0-9x]+}}: [[#]] cycles
  // CHECK: :[[#@LINE+4]]:{{[0-9]+}}: remark: {{.*}}rejected direct with pmaddwd, {{.*}}: [[#]] cycles
  // CHECK: :[[#@LINE+3]]:{{[0-9]+}}: remark: {{.*}}rejected gemm with pmaddwd.n4, {{.*}}: [[#]] cycles
  // CHECK: :[[#@LINE+2]]:{{[0-9]+}}: remark: {{.*}}rejected winograd F(2x2, 3x3) with pmaddwd, {{.*}}: [[#]] cycles
  // CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: {{.*}}chose winograd F(4x4, 3x3) with pmaddwd, {{.*}}: [[#]] cycles
  %0 = quant_ops.conv %x, %w {channels_last} : (!x, !w) -> !y
  // CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: {{.*}}chose channelwise with pmaddwd, tile 2x16, task 2x26: [[#]] cycles
  %1 = quant_ops.conv %x, %d {channels_last, groups = 64} : (!x, !depthwise) -> !y
  return %0, %1 : !y, !y
}
