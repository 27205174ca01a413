// Upstream's canonicalizer changes the value of each of these results.
// RUN: %{save} %t "int32([1, 2, 3])" "int64(2)" "int32(2**24 + 2**16 + 1)" "int64(300)"
// DEFINE: %{inputs} = --input=%t0.npy --input=%t1.npy --input=%t2.npy --input=%t3.npy
// RUN: quant-run %s %{inputs} | FileCheck %s
// RUN: quant-run %s %{inputs} --backend=loops | FileCheck %s
// RUN: quant-opt %s --quant-ops-to-linalg-pipeline=raise | quant-run - %{inputs} | FileCheck %s

!open = tensor<?xi32>
!q = !quant_ops.tensor<?xi32, symmetric>

func.func @main(%x: tensor<3xi32>, %n: index, %wide: i32, %large: index)
    -> (!open, !open, tensor<9xi32>, f32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %eight = arith.constant 8 : i32
  %scale = arith.constant 1.0 : f32
  %first = tensor.cast %x : tensor<3xi32> to !open

  // A loop whose tensor grows, and which the conversion has to rebuild.
  // CHECK: [1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3]
  %start = quant_ops.make_per_tensor %first, %scale : (!open, f32) -> !q
  %grown = scf.for %i = %c0 to %n step %c1 iter_args(%q = %start) -> !q {
    %codes = quant_ops.int_repr %q : (!q) -> !open
    %longer = tensor.concat dim(0) %codes, %codes : (!open, !open) -> !open
    %next = quant_ops.make_per_tensor %longer, %scale : (!open, f32) -> !q
    scf.yield %next : !q
  }
  %all = quant_ops.int_repr %grown : (!q) -> !open

  // A loop that yields one value twice.
  // CHECK: [4, 8, 12]
  %sums:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %first, %b = %first) -> (!open, !open) {
    %sum = arith.addi %a, %b : !open
    scf.yield %sum, %sum : !open, !open
  }

  // CHECK: [8, 8, 8, 8, 1, 8, 2, 8, 3]
  %padded = tensor.pad %x low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %eight : i32
  } : tensor<3xi32> to tensor<5xi32>
  %empty = tensor.empty() : tensor<9xi32>
  %eights = linalg.fill ins(%eight : i32) outs(%empty : tensor<9xi32>) -> tensor<9xi32>
  %spread = tensor.insert_slice %padded into %eights[0] [5] [2] : tensor<5xi32> into tensor<9xi32>

  // The first rounding makes a tie of the second.
  // CHECK: {{^16777216$}}
  %real = arith.sitofp %wide : i32 to f32
  %short = arith.truncf %real : f32 to bf16
  %rounded = arith.extf %short : bf16 to f32

  // CHECK: {{^44$}}
  %byte = arith.index_cast %large : index to i8
  %wrapped = arith.index_cast %byte : i8 to index
  return %all, %sums#0, %spread, %rounded, %wrapped : !open, !open, tensor<9xi32>, f32, index
}
