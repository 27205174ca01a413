// A program's own parallel loops run on the threads, and a check may fail in any of them.
// RUN: %{save} %t "int64(7)" "int64(0)" "int64(10)"
// RUN: quant-run %s --threads=3 --input=%t0.npy | FileCheck %s
// RUN: quant-run %s --threads=16 --input=%t0.npy --benchmark=100 | FileCheck %s
// RUN: quant-run %s --threads=3 --input=%t1.npy | FileCheck %s --check-prefix=NONE
// RUN: not quant-run %s --threads=3 --input=%t2.npy 2>&1 | FileCheck %s --check-prefix=FAILS
// CHECK:      {{\[\[}}0, 0],
// CHECK-NEXT: [1, 2],
// CHECK-NEXT: [0, 0],
// CHECK-NEXT: [3, 4],
// CHECK-NEXT: [0, 0],
// CHECK-NEXT: [5, 6],
// CHECK-NEXT: [0, 0],
// CHECK-NEXT: [0, 0]]
// NONE-COUNT-8: [0, 0]
// FAILS: error: {{.*}}threads.mlir:{{.*}}'memref.
// FAILS: argument 0 ({{.*}}) is int64[]: 10

// A loop that a task reaches runs on that task's thread.
func.func private @fill_row(%buffer: memref<8x2xindex>, %row: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%j) = (%c0) to (%c2) step (%c1) {
    %value = arith.addi %row, %j : index
    memref.store %value, %buffer[%row, %j] : memref<8x2xindex>
  }
  return
}

func.func @main(%n: index) -> tensor<8x2xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %buffer = memref.alloc() : memref<8x2xindex>
  linalg.fill ins(%c0 : index) outs(%buffer : memref<8x2xindex>)
  scf.parallel (%i) = (%c1) to (%n) step (%c2) {
    func.call @fill_row(%buffer, %i) : (memref<8x2xindex>, index) -> ()
  }
  %result = bufferization.to_tensor %buffer restrict : memref<8x2xindex> to tensor<8x2xindex>
  return %result : tensor<8x2xindex>
}
