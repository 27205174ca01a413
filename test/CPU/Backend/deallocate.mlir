// RUN: quant-opt %s --quant-ops-cpu-deallocate | FileCheck %s

// A buffer is freed after its last use, unless it is returned.
// CHECK-LABEL: @last_use(
// CHECK: %[[LOCAL:.*]] = memref.alloc
// CHECK: memref.copy %[[LOCAL]]
// CHECK-NEXT: memref.dealloc %[[LOCAL]]
// CHECK-NEXT: linalg.exp
// CHECK-NEXT: return
func.func @last_use(%n: index, %x: f32) -> memref<?xf32> {
  %local = memref.alloc(%n) : memref<?xf32>
  %result = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%local : memref<?xf32>)
  memref.copy %local, %result : memref<?xf32> to memref<?xf32>
  linalg.exp ins(%result : memref<?xf32>) outs(%result : memref<?xf32>)
  return %result : memref<?xf32>
}

// CHECK-LABEL: @strided_copy(
// CHECK-NEXT: linalg.copy
// CHECK-NEXT: return
func.func @strided_copy(%from: memref<4xf32, strided<[2]>>, %to: memref<4xf32>) {
  memref.copy %from, %to : memref<4xf32, strided<[2]>> to memref<4xf32>
  return
}
