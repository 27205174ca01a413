// Writing one tensor changes no other, however the two came to be equal.
// RUN: %{save} %t "int32([1, 2, 3])" "int64(2)"
// DEFINE: %{name} =
// DEFINE: %{run} = quant-run %s --function=%{name} --input=%t0.npy --input=%t1.npy
// DEFINE: %{both} = %{run} | FileCheck %s --check-prefix=%{name} \
// DEFINE:   && %{run} --backend=loops | FileCheck %s --check-prefix=%{name}

!t = tensor<3xi32>

func.func private @mark(%x: !t, %i: index) -> !t {
  %zero = arith.constant 0 : i32
  %y = tensor.insert %zero into %x[%i] : !t
  return %y : !t
}

func.func private @twice(%x: !t) -> (!t, !t, !t) attributes {no_inline} {
  %y = arith.muli %x, %x : !t
  %constant = arith.constant dense<[7, 8, 9]> : !t
  return %y, %y, %constant : !t, !t, !t
}

// REDEFINE: %{name} = call
// RUN: %{both}
// call: [1, 4, 9]
// call: [1, 4, 0]
// call: [7, 8, 0]
// call: [7, 8, 9]
func.func @call(%x: !t, %n: index) -> (!t, !t, !t, !t) {
  %r:3 = call @twice(%x) : (!t) -> (!t, !t, !t)
  %second = call @mark(%r#1, %n) : (!t, index) -> !t
  %third = call @mark(%r#2, %n) : (!t, index) -> !t
  %again:3 = call @twice(%third) : (!t) -> (!t, !t, !t)
  return %r#0, %second, %third, %again#2 : !t, !t, !t, !t
}

// REDEFINE: %{name} = loop
// RUN: %{both}
// loop: [2, 4, 12]
// loop: [2, 4, 0]
func.func @loop(%x: !t, %n: index) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x) -> (!t, !t) {
    %marked = func.call @mark(%a, %i) : (!t, index) -> !t
    %sum = arith.addi %marked, %b : !t
    scf.yield %sum, %sum : !t, !t
  }
  %second = call @mark(%r#1, %n) : (!t, index) -> !t
  return %r#0, %second : !t, !t
}

// The loop yields a tensor from outside it, and writes what it carries.
// REDEFINE: %{name} = outer
// RUN: %{both}
// outer: [2, 4, 6]
// outer: [2, 4, 0]
func.func @outer(%x: !t, %n: index) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %kept = arith.addi %x, %x : !t
  %r:2 = scf.while (%i = %c0, %a = %x) : (index, !t) -> (index, !t) {
    %marked = func.call @mark(%a, %i) : (!t, index) -> !t
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %i, %marked : index, !t
  } do {
  ^bb0(%i: index, %a: !t):
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %kept : index, !t
  }
  return %kept, %r#1 : !t, !t
}

// REDEFINE: %{name} = switch
// RUN: %{both}
// switch: [2, 4, 6]
// switch: [2, 4, 0]
func.func @switch(%x: !t, %n: index) -> (!t, !t) {
  %kept = arith.addi %x, %x : !t
  %chosen = scf.index_switch %n -> !t
  case 2 {
    scf.yield %kept : !t
  }
  default {
    %other = arith.muli %x, %x : !t
    scf.yield %other : !t
  }
  %marked = call @mark(%chosen, %n) : (!t, index) -> !t
  return %kept, %marked : !t, !t
}

// REDEFINE: %{name} = tiles
// RUN: %{both}
// tiles: [2, 4, 6]
// tiles: [4, 16, 6]
func.func @tiles(%x: !t, %n: index) -> (!t, !t) {
  %kept = arith.addi %x, %x : !t
  %r = scf.forall (%i) in (%n) shared_outs(%all = %kept) -> !t {
    %tile = tensor.extract_slice %all[%i] [1] [1] : !t to tensor<1xi32>
    %square = arith.muli %tile, %tile : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %square into %all[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  return %kept, %r : !t, !t
}

// A memref is a reference, so the stores go to the two buffers in turn.
// REDEFINE: %{name} = references
// RUN: %{both}
// references: {{^1$}}
// references: {{^2$}}
func.func @references(%x: !t, %n: index) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloc() : memref<i32>
  %second = memref.alloc() : memref<i32>
  scf.for %i = %c0 to %n step %c1 iter_args(%a = %first, %b = %second) -> (memref<i32>, memref<i32>) {
    %element = tensor.extract %x[%i] : !t
    memref.store %element, %a[] : memref<i32>
    scf.yield %b, %a : memref<i32>, memref<i32>
  }
  %one = memref.load %first[] : memref<i32>
  %two = memref.load %second[] : memref<i32>
  return %one, %two : i32, i32
}

// The insertions all read before any of them writes, and %c is only scratch.
// REDEFINE: %{name} = shared_outs
// RUN: %{both}
// shared_outs: [2, 4, 6]
// shared_outs: [1, 2, 3]
// shared_outs: [1, 2, 3]
func.func @shared_outs(%x: !t, %n: index) -> (!t, !t, !t) {
  %twice = arith.addi %x, %x : !t
  %r:3 = scf.forall (%i) in (3) shared_outs(%a = %x, %b = %twice, %c = %x) -> (!t, !t, !t) {
    %of_a = tensor.extract_slice %a[%i] [1] [1] : !t to tensor<1xi32>
    %of_c = tensor.extract_slice %c[%i] [1] [1] : !t to tensor<1xi32>
    %sum = linalg.add ins(%of_a, %of_c : tensor<1xi32>, tensor<1xi32>) outs(%of_c : tensor<1xi32>) -> tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %a[%i] [1] [1] : tensor<1xi32> into !t
      tensor.parallel_insert_slice %of_a into %b[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  return %r#0, %r#1, %r#2 : !t, !t, !t
}
