// RUN: quant-opt %s --quant-ops-cpu-place-results --split-input-file | FileCheck %s --implicit-check-not=updated_by

// Result 0 is static, so the one that is returned has the number 1.
// CHECK-LABEL: @cache(
// CHECK-SAME: %[[PAST:[^:]*]]: memref<?xf32> {quant_ops.updated_by = 1 : i64}
// CHECK: %[[PRESENT:.*]] = memref.alloc({{.*}}) {quant_ops.result = 1 : i64}
// CHECK: memref.extract_aligned_pointer_as_index %[[PAST]]
// CHECK: memref.extract_aligned_pointer_as_index %[[PRESENT]]
// CHECK: scf.if
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: linalg.copy
// CHECK-NEXT: }
// CHECK-NEXT: memref.store
func.func @cache(%past: memref<?xf32>, %n: index, %x: f32, %other: memref<2xf32> {quant_ops.result = 0})
    -> memref<?xf32> attributes {quant_ops.entry} {
  %c0 = arith.constant 0 : index
  %length = memref.dim %past, %c0 : memref<?xf32>
  %present = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%present : memref<?xf32>)
  %start = memref.subview %present[0] [%length] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
  linalg.copy ins(%past : memref<?xf32>) outs(%start : memref<?xf32, strided<[1]>>)
  memref.store %x, %present[%c0] : memref<?xf32>
  return %present : memref<?xf32>
}

// -----

// CHECK-LABEL: @static(
// CHECK-SAME: {quant_ops.updated_by = 0 : i64}
// CHECK: scf.if
// CHECK-NEXT: memref.copy
func.func @static(%past: memref<4xf32>, %present: memref<4xf32> {quant_ops.result = 0})
    attributes {quant_ops.entry} {
  memref.copy %past, %present : memref<4xf32> to memref<4xf32>
  return
}

// -----

// CHECK-LABEL: @read_again(
// CHECK-NOT: scf.if
func.func @read_again(%past: memref<4xf32>, %i: index, %present: memref<4xf32> {quant_ops.result = 0})
    attributes {quant_ops.entry} {
  %c0 = arith.constant 0 : index
  memref.copy %past, %present : memref<4xf32> to memref<4xf32>
  %x = memref.load %past[%i] : memref<4xf32>
  memref.store %x, %present[%c0] : memref<4xf32>
  return
}

// -----

// CHECK-LABEL: @written_before(
// CHECK-NOT: scf.if
func.func @written_before(%past: memref<4xf32>, %x: f32, %present: memref<4xf32> {quant_ops.result = 0})
    attributes {quant_ops.entry} {
  %c0 = arith.constant 0 : index
  memref.store %x, %present[%c0] : memref<4xf32>
  memref.copy %past, %present : memref<4xf32> to memref<4xf32>
  return
}

// -----

// CHECK-LABEL: @shifted(
// CHECK-NOT: scf.if
func.func @shifted(%past: memref<?xf32>, %n: index, %length: index) -> memref<?xf32>
    attributes {quant_ops.entry} {
  %present = memref.alloc(%n) : memref<?xf32>
  %rest = memref.subview %present[1] [%length] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: 1>>
  linalg.copy ins(%past : memref<?xf32>) outs(%rest : memref<?xf32, strided<[1], offset: 1>>)
  return %present : memref<?xf32>
}
