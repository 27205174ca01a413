// A failure at any depth of calls is the status 1, and the next call is sound.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: quant-compile %s -o nested.o --header=nested.h --function=nested
// RUN: quant-compile %s -o indirect.o --header=indirect.h --function=indirect
// RUN: quant-compile %s -o heap.o --header=heap.h --function=heap
// RUN: llvm-nm --undefined-only --just-symbol-name indirect.o | not grep -v _GLOBAL_OFFSET_TABLE_
// RUN: clang -Wall -Werror -I. %S/Inputs/failures.c nested.o indirect.o heap.o -Wl,--wrap=malloc -o failures
// RUN: ./failures

func.func private @pick(%x: tensor<4xi32>, %i: index) -> i32 attributes {no_inline} {
  %y = tensor.extract %x[%i] : tensor<4xi32>
  return %y : i32
}

// The sum of the elements from %first to %n, with the last read at the greatest depth.
func.func private @sum(%x: tensor<4xi32>, %first: index, %n: index) -> i32 {
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %first, %n : index
  %y = scf.if %done -> i32 {
    %zero = arith.constant 0 : i32
    scf.yield %zero : i32
  } else {
    %next = arith.addi %first, %c1 : index
    %rest = func.call @sum(%x, %next, %n) : (tensor<4xi32>, index, index) -> i32
    %own = func.call @pick(%x, %first) : (tensor<4xi32>, index) -> i32
    %total = arith.addi %own, %rest : i32
    scf.yield %total : i32
  }
  return %y : i32
}

func.func @nested(%x: tensor<4xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %y = call @sum(%x, %c0, %n) : (tensor<4xi32>, index, index) -> i32
  return %y : i32
}

func.func private @same(%n: i32) -> i32 {
  return %n : i32
}

func.func private @twice_if_small(%n: i32) -> i32 {
  %ten = arith.constant 10 : i32
  %fine = arith.cmpi slt, %n, %ten : i32
  cf.assert %fine, "too large"
  %y = arith.addi %n, %n : i32
  return %y : i32
}

func.func @indirect(%n: i32) -> i32 {
  %f = func.constant @same : (i32) -> i32
  %g = func.constant @twice_if_small : (i32) -> i32
  %odd = arith.trunci %n : i32 to i1
  %chosen = arith.select %odd, %f, %g : (i32) -> i32
  %y = func.call_indirect %chosen(%n) : (i32) -> i32
  return %y : i32
}

func.func private @doubled(%x: tensor<?xi32>) -> tensor<?xi32> attributes {no_inline} {
  %y = arith.addi %x, %x : tensor<?xi32>
  return %y : tensor<?xi32>
}

func.func @heap(%x: tensor<?xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %all = call @doubled(%x) : (tensor<?xi32>) -> tensor<?xi32>
  %y = tensor.extract %all[%c1] : tensor<?xi32>
  return %y : i32
}
