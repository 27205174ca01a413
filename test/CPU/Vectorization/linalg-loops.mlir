// RUN: quant-opt %s --quant-ops-cpu-generate-loops=target=avx2 | FileCheck %s

// Contiguous loops merge, and the 45 elements are 32 + 8 + 4 + 1.
// CHECK-LABEL: @elementwise
// CHECK: arith.negf %{{.*}} : vector<32xf32>
// CHECK: arith.negf %{{.*}} : vector<8xf32>
// CHECK: arith.negf %{{.*}} : vector<4xf32>
// CHECK: arith.negf %{{.*}} : f32
func.func @elementwise(%x: memref<15x3xf32>, %y: memref<15x3xf32>) {
  linalg.negf ins(%x : memref<15x3xf32>) outs(%y : memref<15x3xf32>)
  return
}

// CHECK-LABEL: @along_rows
// CHECK: scf.for {{.*}} -> (vector<32xf32>)
// CHECK: vector.reduction <add>
func.func @along_rows(%x: memref<?x256xf32>, %sums: memref<?xf32>) {
  linalg.reduce { arith.addf } ins(%x : memref<?x256xf32>) outs(%sums : memref<?xf32>) dimensions = [1]
  return
}

// The order of these steps matters, so the lanes take different rows.
// CHECK-LABEL: @in_order
// CHECK-NOT: vector.reduction
// CHECK: arith.subf %{{.*}} : vector<8xf32>
// CHECK-NOT: vector.reduction
func.func @in_order(%x: memref<8x256xf32>, %results: memref<8xf32>) {
  linalg.reduce { arith.subf } ins(%x : memref<8x256xf32>) outs(%results : memref<8xf32>) dimensions = [1]
  return
}

// A row lookup is a plain load of the row.
// CHECK-LABEL: @lookup
// CHECK-NOT: vector.gather
// CHECK: vector.load {{.*}} vector<8xf32>
func.func @lookup(%table: memref<100x64xf32>, %rows: memref<4xindex>, %y: memref<4x64xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%rows : memref<4xindex>) outs(%y : memref<4x64xf32>) {
  ^bb0(%row: index, %unused: f32):
    %j = linalg.index 1 : index
    %element = memref.load %table[%row, %j] : memref<100x64xf32>
    linalg.yield %element : f32
  }
  return
}

// CHECK-LABEL: @map_that_divides
// CHECK-NEXT: linalg.generic
func.func @map_that_divides(%x: memref<4xf32>, %y: memref<8xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : memref<4xf32>) outs(%y : memref<8xf32>) {
  ^bb0(%element: f32, %unused: f32):
    linalg.yield %element : f32
  }
  return
}

// CHECK-LABEL: @transpose
// CHECK-COUNT-4: vector.load {{.*}} vector<4xf32>
// CHECK-COUNT-8: vector.shuffle
// CHECK-COUNT-4: vector.store
func.func @transpose(%x: memref<9x30xf32>, %y: memref<30x9xf32>) {
  linalg.transpose ins(%x : memref<9x30xf32>) outs(%y : memref<30x9xf32>) permutation = [1, 0]
  return
}
