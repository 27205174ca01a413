// DEFINE: %{target} = triple=x86_64-linux-gnu cpu=icelake-server
// RUN: quant-opt %s --quant-ops-products-to-kernels='%{target}' --verify-diagnostics -o %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir
// RUN: quant-opt %s --pass-pipeline='builtin.module(func.func(quant-ops-products-to-kernels{%{target}}))' \
// RUN:   --verify-diagnostics | FileCheck %s --check-prefix=NESTED
// RUN: quant-opt %s --quant-ops-products-to-kernels='triple=aarch64-linux-gnu cpu=neoverse-n1 threads=2' \
// RUN:   --verify-diagnostics | FileCheck %s --check-prefix=ARM
// RUN: not quant-opt %s --quant-ops-products-to-kernels='triple=x86_64-linux-gnu cpu=z80' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BAD

// Stock tools take it from there.
// RUN: quant-opt %t.mlir --convert-quant-ops-to-linalg | mlir-opt --convert-elementwise-to-linalg \
// RUN:   --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' \
// RUN:   --buffer-deallocation-pipeline --convert-linalg-to-loops --expand-strided-metadata --lower-affine \
// RUN:   --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | mlir-translate --mlir-to-llvmir | llc -mtriple=x86_64-linux-gnu -mcpu=icelake-server \
// RUN:   | FileCheck %s --check-prefix=ASSEMBLY

// NESTED: llvm.call_intrinsic "llvm.x86.avx512.vpdpbusd.512"
// ARM: scf.parallel
// ARM: llvm.call @llvm.aarch64.neon.sdot.v4i32.v16i8
// BAD: products-to-kernels.mlir:{{.*}} error: {{.*}}z80
// ASSEMBLY: vpdpbusd
// ASSEMBLY: free

!x = !quant_ops.tensor<96x256xui8>
!w = !quant_ops.tensor<256x128xi8, symmetric>
!sums = !quant_ops.tensor<96x128xi32, symmetric>
!y = !quant_ops.tensor<96x128xi8, symmetric>

// The product and its requantize go. The ops around them and the signature stay.
// CHECK-LABEL: func.func @layer(
// CHECK-SAME: %{{.*}}: tensor<96x256xf32>, %{{.*}}: !quant_ops.tensor<256x128xi8, symmetric>, %{{.*}}: f32)
// CHECK-SAME: -> !quant_ops.tensor<96x128xi8, symmetric>
// CHECK: math.exp %arg0 : tensor<96x256xf32>
// CHECK: quant_ops.quantize
// CHECK: bufferization.to_buffer
// CHECK: llvm.call @llvm.x86.avx512.vpdpbusd.512
// CHECK: %[[CODES:.*]] = bufferization.to_tensor
// CHECK: %[[Y:.*]] = quant_ops.make_per_tensor %[[CODES]], %arg2
// CHECK-NEXT: return %[[Y]]
func.func @layer(%input: tensor<96x256xf32>, %w: !w, %scale: f32) -> !y {
  %zero_point = arith.constant 3 : i32
  %0 = math.exp %input : tensor<96x256xf32>
  %x = quant_ops.quantize %0, %scale, %zero_point : (tensor<96x256xf32>, f32, i32) -> !x
  %1 = quant_ops.matmul %x, %w : (!x, !w) -> !sums
  %2 = quant_ops.requantize %1, %scale : (!sums, f32) -> !y
  return %2 : !y
}

// CHECK-LABEL: @floats(
// CHECK-NEXT: quant_ops.matmul
func.func @floats(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = quant_ops.matmul %x, %x : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

!open = !quant_ops.tensor<256x?xi8, symmetric>

// CHECK-LABEL: @dynamic_weight(
// CHECK-NEXT: quant_ops.matmul
func.func @dynamic_weight(%x: !x, %w: !open) -> tensor<96x?xf32> {
  // expected-remark @below {{left as it is: no kernel takes a weight of these sizes and this format}}
  %0 = quant_ops.matmul %x, %w : (!x, !open) -> tensor<96x?xf32>
  return %0 : tensor<96x?xf32>
}
