// RUN: %{save} %t "float32([1, 2, 3])" "int32(3)"
// DEFINE: %{run} = quant-run %s --input=%t0.npy --input=%t1.npy
// RUN: %{run} | FileCheck %s
// RUN: %{run} --backend=loops | FileCheck %s
// RUN: %{run} --no-specialize | FileCheck %s
// RUN: %{run} --no-specialize --backend=loops --guard-pages=after | FileCheck %s
// RUN: %{run} --threads=2 | FileCheck %s

func.func private @double(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.addf %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func private @branches(%x: tensor<?xf32>, %n: i32) -> tensor<?xf32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^head(%x, %n : tensor<?xf32>, i32)
^head(%value: tensor<?xf32>, %left: i32):
  %done = arith.cmpi eq, %left, %zero : i32
  cf.cond_br %done, ^exit, ^body
^body:
  %next = func.call @double(%value) : (tensor<?xf32>) -> tensor<?xf32>
  %less = arith.subi %left, %one : i32
  cf.br ^head(%next, %less : tensor<?xf32>, i32)
^exit:
  return %value : tensor<?xf32>
}

func.func private @recursion(%x: tensor<?xf32>, %n: i32) -> tensor<?xf32> {
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %n, %one : i32
  %y = scf.if %done -> tensor<?xf32> {
    scf.yield %x : tensor<?xf32>
  } else {
    %less = arith.subi %n, %one : i32
    %inner = func.call @recursion(%x, %less) : (tensor<?xf32>, i32) -> tensor<?xf32>
    %sum = arith.addf %inner, %x : tensor<?xf32>
    scf.yield %sum : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}

func.func @main(%x: tensor<?xf32>, %n: i32)
    -> (tensor<?xf32>, tensor<?xf32>, tensor<3xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, i32) {
  // CHECK: result 0: float32[3]
  // CHECK-NEXT: [8, 16, 24]
  %a = func.call @branches(%x, %n) : (tensor<?xf32>, i32) -> tensor<?xf32>
  // CHECK: [3, 6, 9]
  %b = func.call @recursion(%x, %n) : (tensor<?xf32>, i32) -> tensor<?xf32>

  // The two carried values change places.
  // CHECK: [5, 10, 15]
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %fixed = tensor.cast %x : tensor<?xf32> to tensor<3xf32>
  %c:2 = scf.for %i = %zero to %n step %one iter_args(%p = %fixed, %q = %fixed)
      -> (tensor<3xf32>, tensor<3xf32>) : i32 {
    %sum = arith.addf %p, %q : tensor<3xf32>
    scf.yield %q, %sum : tensor<3xf32>, tensor<3xf32>
  }

  // A result that grows.
  // CHECK: [1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3]
  %d = scf.for %i = %zero to %n step %one iter_args(%p = %x) -> tensor<?xf32> : i32 {
    %longer = tensor.concat dim(0) %p, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %longer : tensor<?xf32>
  }

  // An argument, a second copy of a result, and a scalar.
  // CHECK: [1, 2, 3]
  // CHECK: [8, 16, 24]
  // CHECK: result 6: int32[]
  // CHECK-NEXT: 3
  return %a, %b, %c#1, %d, %x, %a, %n
      : tensor<?xf32>, tensor<?xf32>, tensor<3xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, i32
}
