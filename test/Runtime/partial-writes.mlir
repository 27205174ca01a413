// The elements of `outs` that a generic does not reach keep their values.
// RUN: %{save} %t "int32([1, 2, 3])" "zeros((3, 0), int32)"
// DEFINE: %{run} = quant-run %s --input=%t0.npy --input=%t1.npy --guard-pages=after
// RUN: %{run} | FileCheck %s
// RUN: %{run} --no-specialize | FileCheck %s
// RUN: %{run} --no-specialize --backend=loops | FileCheck %s

#all = affine_map<(i) -> (i)>
#diagonal = affine_map<(i) -> (i, i)>
!x = tensor<3xi32>
!square = tensor<3x3xi32>

func.func @main(%x: !x, %none: tensor<3x?xi32>) -> (tensor<6xi32>, !square, !square, !x) {
  %nine = arith.constant 9 : i32

  // CHECK: [1, 9, 2, 9, 3, 9]
  %empty = tensor.empty() : tensor<6xi32>
  %nines = linalg.fill ins(%nine : i32) outs(%empty : tensor<6xi32>) -> tensor<6xi32>
  %spread = linalg.generic {indexing_maps = [#all, affine_map<(i) -> (2 * i)>], iterator_types = ["parallel"]}
      ins(%x : !x) outs(%nines : tensor<6xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> tensor<6xi32>

  // CHECK{LITERAL}: [[5, 1, 5],
  // CHECK-NEXT: [5, 2, 5],
  // CHECK-NEXT: [5, 3, 5]]
  %fives = arith.constant dense<5> : !square
  %column = linalg.generic {indexing_maps = [#all, affine_map<(i) -> (i, 1)>], iterator_types = ["parallel"]}
      ins(%x : !x) outs(%fives : !square) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> !square

  // Equal maps do not make this a copy of its input.
  // CHECK{LITERAL}: [[5, 0, 0],
  // CHECK-NEXT: [0, 2, 0],
  // CHECK-NEXT: [0, 0, 5]]
  %zeros = arith.constant dense<0> : !square
  %diagonal = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%column : !square) outs(%zeros : !square) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> !square

  // The last of no columns.
  // CHECK: result 3
  // CHECK-NEXT: [1, 2, 3]
  %last = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                          iterator_types = ["parallel", "reduction"]}
      ins(%none : tensor<3x?xi32>) outs(%x : !x) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> !x
  return %spread, %column, %diagonal, %last : tensor<6xi32>, !square, !square, !x
}
