// A size that is wrong at run time gets a message, and never a buffer that is too small.
// RUN: %{save} %t "float32([1, 2, 3, 4])" "int64(-2)" "int64(3)" "int64(2**32)" "int64(2**62)" "int64(2**63 - 1)"
// DEFINE: %{run} = not quant-run %s --no-specialize --input=%t0.npy 2>&1
// DEFINE: %{negative} = --input=%t1.npy
// DEFINE: %{three} = --input=%t2.npy
// DEFINE: %{check} = FileCheck %s --check-prefix

!x = tensor<?xf32>
!square = tensor<?x?xf32>

// RUN: %{run} --function=square %{negative} | %{check}=EMPTY
// RUN: %{run} --function=square --input=%t3.npy | %{check}=BYTES
// RUN: %{run} --function=square --input=%t3.npy --backend=loops | %{check}=BYTES
func.func @square(%x: !x, %n: index) -> !square {
  %one = arith.constant 1.0 : f32
  // EMPTY: sizes.mlir:[[@LINE+2]]:12: 'tensor.empty' needs sizes that are not negative
  // BYTES: sizes.mlir:[[@LINE+1]]:12: the result needs a size in bytes that fits an index
  %empty = tensor.empty(%n, %n) : !square
  // EMPTY: argument 1 ({{.*}}) is int64[]: -2
  %ones = linalg.fill ins(%one : f32) outs(%empty : !square) -> !square
  return %ones : !square
}

// RUN: %{run} --function=constant %{three} | %{check}=CONSTANT
// CONSTANT: error: the element count is over the limit of 17179869184 in 'tensor<4294967296x4294967296xf32>'
func.func @constant(%x: !x, %n: index) -> !square {
  %one = arith.constant 1.0 : f32
  %side = arith.constant 4294967296 : index
  %empty = tensor.empty(%side, %side) : !square
  %ones = linalg.fill ins(%one : f32) outs(%empty : !square) -> !square
  return %ones : !square
}

// RUN: %{run} --function=generate %{negative} | %{check}=GENERATE
// GENERATE: 'tensor.generate' needs sizes that are not negative
func.func @generate(%x: !x, %n: index) -> tensor<?xindex> {
  %y = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex>
  return %y : tensor<?xindex>
}

// RUN: %{run} --function=slice %{negative} | %{check}=SLICE
// SLICE: 'tensor.extract_slice' needs sizes that are not negative
func.func @slice(%x: !x, %n: index) -> !x {
  %y = tensor.extract_slice %x[3] [%n] [1] : !x to !x
  return %y : !x
}

// The last element would be at 2^64, which wraps around to the first.
// RUN: %{run} --function=stride --input=%t4.npy | %{check}=STRIDE
// STRIDE: 'tensor.extract_slice' needs a slice whose length fits an index
func.func @stride(%x: !x, %n: index) -> tensor<5xf32> {
  %y = tensor.extract_slice %x[0] [5] [%n] : !x to tensor<5xf32>
  return %y : tensor<5xf32>
}

// RUN: %{run} --function=insert %{three} | %{check}=INSERT
// INSERT: 'tensor.insert_slice' needs a source of the slice's size in dimension 0
func.func @insert(%x: !x, %n: index) -> !x {
  %y = tensor.insert_slice %x into %x[0] [%n] [1] : !x into !x
  return %y : !x
}

// RUN: %{run} --function=pad %{negative} | %{check}=PAD
// RUN: %{run} --function=pad --input=%t5.npy | %{check}=PAD
// RUN: %{run} --function=pad %{three} | %{check}=PADDED
// PAD: 'tensor.pad' needs amounts that are not negative, and a size that fits an index, in dimension 0
// PADDED: 'tensor.pad' needs amounts that give dimension 0 the size 6
func.func @pad(%x: !x, %n: index) -> tensor<6xf32> {
  %zero = arith.constant 0.0 : f32
  %y = tensor.pad %x low[%n] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : !x to tensor<6xf32>
  return %y : tensor<6xf32>
}

// RUN: %{run} --function=expand %{three} | %{check}=EXPAND
// RUN: %{run} --function=expand %{negative} | %{check}=SIGNS
// EXPAND: 'tensor.expand_shape' needs sizes whose product is that of dimension 0
// SIGNS: 'tensor.expand_shape' needs sizes that are not negative
func.func @expand(%x: !x, %n: index) -> !square {
  %y = tensor.expand_shape %x [[0, 1]] output_shape [%n, %n] : !x into !square
  return %y : !square
}

// RUN: %{run} --function=reshape %{three} | %{check}=RESHAPE
// RESHAPE: 'tensor.reshape' needs a shape with as many elements as its source
func.func @reshape(%x: !x, %n: index) -> !square {
  %shape = tensor.from_elements %n, %n : tensor<2xindex>
  %y = tensor.reshape %x(%shape) : (!x, tensor<2xindex>) -> !square
  return %y : !square
}

// The row is computed in place only if it is known to be in bounds.
// RUN: %{run} --function=cache %{three} | %{check}=CACHE
// RUN: %{run} --function=cache %{negative} | %{check}=CACHE
// RUN: %{run} --function=cache --input=%t3.npy | %{check}=CACHE
// RUN: %{run} --function=cache --input=%t5.npy --backend=loops | %{check}=CACHE
// CACHE: 'tensor.insert_slice' needs a slice that is within its destination in dimension 0
func.func @cache(%x: tensor<4xf32>, %n: index) -> tensor<6xf32> {
  %cache = arith.constant dense<0.0> : tensor<6xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %row = linalg.exp ins(%x : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %y = tensor.insert_slice %row into %cache[%n] [4] [1] : tensor<4xf32> into tensor<6xf32>
  return %y : tensor<6xf32>
}

// RUN: %{run} --function=concat %{three} | %{check}=CONCAT
// CONCAT: 'tensor.concat' needs operands of one size in dimension 1
func.func @concat(%x: !x, %n: index) -> !square {
  %one = arith.constant 1.0 : f32
  %c1 = arith.constant 1 : index
  %wide = tensor.splat %one[%c1, %n] : !square
  %tall = tensor.splat %one[%n, %c1] : !square
  %y = tensor.concat dim(0) %wide, %tall : (!square, !square) -> !square
  return %y : !square
}
