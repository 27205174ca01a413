// A kernel is generated for its own target, whatever the pass is given.
// RUN: quant-opt %s --quant-ops-cpu-generate-loops=target=sse2 | FileCheck %s --implicit-check-not=quant_cpu

// CHECK: scf.execute_region
// CHECK-COUNT-4: llvm.call_intrinsic "llvm.x86.avx2.pmadd.wd"{{.*}} -> vector<8xi32>
func.func @main(%x: memref<4x6xi8>, %w: memref<1x3x8x2xi8>, %y: memref<4x8xi32>, %rows: memref<1x4x32xi16>, %sums: memref<1x4x8xi32>) {
  quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : memref<4x6xi8>)
    weights(%w : memref<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) scratch(%rows, %sums : memref<1x4x32xi16>, memref<1x4x8xi32>)
    outs(%y : memref<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  }
  return
}
