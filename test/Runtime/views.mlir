// Slices and reshapes are views of a buffer, whose elements need not be adjacent.
// RUN: %{save} %t "arange(12, dtype=float32).reshape(3, 4)" "int64(2)"
// DEFINE: %{run} = quant-run %s --input=%t0.npy --input=%t1.npy
// RUN: %{run} | FileCheck %s
// RUN: %{run} --no-specialize | FileCheck %s
// RUN: %{run} --no-specialize --backend=loops --guard-pages=after | FileCheck %s

!x = tensor<?x4xf32>
!part = tensor<?x?xf32>

func.func private @flatten(%x: !part) -> tensor<?xf32> attributes {no_inline} {
  %flat = tensor.collapse_shape %x [[0, 1]] : !part into tensor<?xf32>
  return %flat : tensor<?xf32>
}

func.func @main(%x: !x, %n: index) -> (!part, tensor<?xf32>, tensor<?x?x?xf32>, tensor<?xf32>, !part, !x, !part) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : !x
  %negated = arith.negf %x : !x

  // The first columns, as a result and as an argument.
  // CHECK-LABEL: result 0: float32[3, 2]
  // CHECK-NEXT{LITERAL}: [[-0, -1],
  // CHECK-NEXT: [-4, -5],
  // CHECK-NEXT: [-8, -9]]
  %left = tensor.extract_slice %negated[0, 0] [%rows, %n] [1, 1] : !x to !part
  // CHECK-LABEL: result 1
  // CHECK-NEXT: [-0, -1, -4, -5, -8, -9]
  %flat = func.call @flatten(%left) : (!part) -> tensor<?xf32>

  // Two dynamic sizes in one group, of a view with a stride.
  // CHECK-LABEL: result 2: float32[2, 2, 2]
  // CHECK-NEXT{LITERAL}: [[[0, 1],
  // CHECK-NEXT: [2, 3]],
  // CHECK-NEXT{LITERAL}: [[8, 9],
  // CHECK-NEXT: [10, 11]]]
  %four = arith.muli %n, %n : index
  %even = tensor.extract_slice %x[0, 0] [%n, %four] [2, 1] : !x to !part
  %split = tensor.expand_shape %even [[0], [1, 2]] output_shape [%n, %n, %n] : !part into tensor<?x?x?xf32>

  // A slice that drops one of two dimensions of size 1.
  // CHECK-LABEL: result 3: float32[1]
  // CHECK-NEXT: [9]
  %one = tensor.extract_slice %x[%n, 1] [1, 1] [1, %n] : !x to tensor<1xf32>
  %element = tensor.cast %one : tensor<1xf32> to tensor<?xf32>

  // Here the size that turns out to be 1 is not the one that is dropped.
  // CHECK-LABEL: result 4: float32[1, 2]
  // CHECK-NEXT{LITERAL}: [[4, 6]]
  %cube = tensor.expand_shape %x [[0], [1, 2]] output_shape [%rows, 2, 2] : !x into tensor<?x2x2xf32>
  %row = tensor.extract_slice %cube[1, 0, 0] [%c1, %n, 1] [1, 1, 1] : tensor<?x2x2xf32> to !part

  // Rows moved down within one tensor, which is then inserted into itself.
  // CHECK-LABEL: result 5
  // CHECK-NEXT{LITERAL}: [[0, 2, 4, 6],
  // CHECK-NEXT: [0, 2, 4, 6],
  // CHECK-NEXT: [8, 10, 12, 14]]
  %sum = arith.addf %x, %x : !x
  %top = tensor.extract_slice %sum[0, 0] [%n, 4] [1, 1] : !x to !x
  %moved = tensor.insert_slice %top into %sum[1, 0] [%n, 4] [1, 1] : !x into !x
  %same = tensor.insert_slice %moved into %moved[0, 0] [%rows, 4] [1, 1] : !x into !x

  // A dynamic size that is collapsed with a static 0.
  // CHECK-LABEL: result 6: float32[0, 2]
  %none = tensor.extract_slice %cube[0, 0, 0] [0, %n, %n] [1, 1, 1] : tensor<?x2x2xf32> to tensor<0x?x?xf32>
  %nothing = tensor.collapse_shape %none [[0, 1], [2]] : tensor<0x?x?xf32> into !part
  return %left, %flat, %split, %element, %row, %same, %nothing
      : !part, tensor<?xf32>, tensor<?x?x?xf32>, tensor<?xf32>, !part, !x, !part
}
