// RUN: %{save} %t "float32([1, 2, 3])" "float32([1, 2])" "int64(5)" "int64(1)"
// DEFINE: %{sizes} = not quant-run %s --function=sizes --input=%t0.npy --input=%t1.npy
// RUN: %{sizes} 2>&1 | FileCheck %s --check-prefix=SIZES
// RUN: %{sizes} --no-specialize 2>&1 | FileCheck %s --check-prefix=SIZES
// RUN: %{sizes} --backend=loops 2>&1 | FileCheck %s --check-prefix=SIZES
func.func @sizes(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  // SIZES: error: {{.*}}checks.mlir:[[@LINE+3]]:10: 'linalg.add' dimension #0 of input/output operand #1
  // SIZES-NEXT: argument 0 ({{.*}}0.npy) is float32[3]
  // SIZES-NEXT: argument 1 ({{.*}}1.npy) is float32[2]
  %sum = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  return %sum : tensor<?xf32>
}

// RUN: not quant-run %s --function=sizes_elementwise --input=%t0.npy --input=%t1.npy 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ELEMENTWISE
// RUN: not quant-run %s --function=sizes_elementwise --input=%t0.npy --input=%t1.npy --no-specialize 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ELEMENTWISE
func.func @sizes_elementwise(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  // ELEMENTWISE: error: {{.*}}checks.mlir:[[@LINE+1]]:10: 'arith.addf' needs operands of one size in dimension 0
  %sum = arith.addf %a, %b : tensor<?xf32>
  return %sum : tensor<?xf32>
}

// RUN: not quant-run %s --function=position --input=%t0.npy --input=%t2.npy 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// RUN: quant-run %s --function=position --input=%t0.npy --input=%t3.npy | FileCheck %s --check-prefix=INSIDE
// OUTSIDE: 'tensor.extract' out-of-bounds access
// INSIDE: {{^2$}}
func.func @position(%a: tensor<3xf32>, %i: index) -> f32 {
  %element = tensor.extract %a[%i] : tensor<3xf32>
  return %element : f32
}

// RUN: %{save} %t.huge "int64(2**40)"
// RUN: not quant-run %s --function=allocate --input=%t.huge0.npy 2>&1 | FileCheck %s --check-prefix=MEMORY
// MEMORY: error: cannot allocate {{[0-9]+}} bytes; the limit is 17179869184
func.func @allocate(%n: index) -> tensor<?xf32> {
  %one = arith.constant 1.0 : f32
  %ones = tensor.splat %one[%n] : tensor<?xf32>
  return %ones : tensor<?xf32>
}

// RUN: not quant-run %s 2>&1 | FileCheck %s --check-prefix=CHOOSE
// CHOOSE: error: the file defines no function 'main'; choose one with --function: sizes, sizes_elementwise,
