// RUN: quant-compile %s %{m4} --function=main -o %t.o --report | FileCheck %s

// Recursion has no bound.
// CHECK: stack unknown
func.func @main(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %n, %zero : i32
  %0 = scf.if %done -> i32 {
    scf.yield %one : i32
  } else {
    %less = arith.subi %n, %one : i32
    %rest = func.call @main(%less) : (i32) -> i32
    %product = arith.muli %n, %rest : i32
    scf.yield %product : i32
  }
  return %0 : i32
}
