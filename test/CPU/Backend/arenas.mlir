// RUN: quant-opt %s --quant-ops-cpu-plan-memory --canonicalize | FileCheck %s

// The third buffer takes the place of the first, and the second starts after 12
// bytes for each row. With a multiple of 16 rows, that is aligned.
// CHECK-LABEL: @shared(
// CHECK-SAME: %[[ROWS:[^:]*]]: index
// CHECK: %[[WHOLE:.*]] = arith.muli %{{.*}}, %c16
// CHECK: %[[UNITS:.*]] = arith.maxsi %[[WHOLE]], %[[ROWS]]
// CHECK: memref.alloc(%[[UNITS]]) {alignment = 64 : i64} : memref<?x24xi8>
// CHECK-NOT: memref.alloc
// CHECK: memref.view %[[BYTES:.*]][%c0][%[[ROWS]]]
// CHECK: %[[SECOND:.*]] = arith.muli %[[UNITS]], %c12
// CHECK: memref.view %[[BYTES]][%[[SECOND]]][%[[ROWS]]]
// CHECK: memref.view %[[BYTES]][%c0][%[[ROWS]]]
// CHECK: %[[RESULT:.*]] = memref.alloc(%[[ROWS]]) : memref<?x3xf32>
// CHECK: return %[[RESULT]]
func.func @shared(%rows: index, %x: memref<?x3xf32>) -> memref<?x3xf32> {
  %0 = memref.alloc(%rows) : memref<?x3xf32>
  linalg.exp ins(%x : memref<?x3xf32>) outs(%0 : memref<?x3xf32>)
  %1 = memref.alloc(%rows) : memref<?x3xf32>
  linalg.exp ins(%0 : memref<?x3xf32>) outs(%1 : memref<?x3xf32>)
  %2 = memref.alloc(%rows) : memref<?x3xf32>
  linalg.exp ins(%1 : memref<?x3xf32>) outs(%2 : memref<?x3xf32>)
  %3 = memref.alloc(%rows) : memref<?x3xf32>
  linalg.exp ins(%2 : memref<?x3xf32>) outs(%3 : memref<?x3xf32>)
  return %3 : memref<?x3xf32>
}
