// With static shapes, loops of every kind and calls keep all their buffers in the workspace.
// RUN: quant-compile %s -o %t.o && llvm-nm %t.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=malloc
// RUN: %{save} %t "int32([1, 2])" "int64(3)"
// RUN: quant-run %s --input=%t0.npy --input=%t1.npy | FileCheck %s
// RUN: quant-run %s --input=%t0.npy --input=%t1.npy --threads=2 | FileCheck %s
// SYMBOLS: _run

!t = tensor<2xi32>

func.func private @square(%x: !t) -> !t attributes {no_inline} {
  %y = arith.muli %x, %x : !t
  return %y : !t
}

func.func private @polynomial(%x: !t) -> !t attributes {no_inline} {
  %square = call @square(%x) : (!t) -> !t
  %y = arith.addi %square, %x : !t
  return %y : !t
}

func.func @main(%x: !t, %n: index) -> (!t, !t, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // (a, b) becomes (b, a * a + a), three times.
  // CHECK: [2, 6]
  %r:3 = scf.while (%i = %c0, %a = %x, %b = %x) : (index, !t, !t) -> (!t, index, !t) {
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %b, %i, %a : !t, index, !t
  } do {
  ^bb0(%b: !t, %i: index, %a: !t):
    %y = func.call @polynomial(%a) : (!t) -> !t
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %b, %y : index, !t, !t
  }
  // CHECK: [42, 1806]
  %tiled = scf.forall (%i) in (2) shared_outs(%all = %x) -> !t {
    %y = func.call @polynomial(%r#0) : (!t) -> !t
    %tile = tensor.extract_slice %y[%i] [1] [1] : !t to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %all[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  // CHECK: {{^8$}}
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %sum = scf.parallel (%i) = (%c0) to (%c2) step (%c1) init (%zero) -> i32 {
    %y = func.call @polynomial(%x) : (!t) -> !t
    %term = tensor.extract %y[%i] : !t
    scf.reduce(%term : i32) {
    ^bb0(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      scf.reduce.return %both : i32
    }
  }
  return %r#2, %tiled, %sum : !t, !t, i32
}
