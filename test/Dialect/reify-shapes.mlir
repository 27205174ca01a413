// Asking for a size keeps no op alive, and gives the size that running the op would.
// RUN: quant-opt %s --resolve-ranked-shaped-type-result-dims --canonicalize -o %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir --implicit-check-not=quant_ops
// RUN: %{save} %t "zeros((3, 4, 9), float32)" "zeros((6, 2, 3), float32)"
// RUN: quant-run %t.mlir --input=%t0.npy --input=%t1.npy | FileCheck %s --check-prefix=VALUE

!x = !quant_ops.tensor<?x4x?xi4, per_block<1, 1, 4>, symmetric>
!t = !quant_ops.tensor<?x4x?xi8, symmetric>
!w = !quant_ops.tensor<?x2x?xi8, symmetric>
!sums = !quant_ops.tensor<?x?x?xi32, symmetric>

// CHECK: func.func @main
// VALUE: [3, 6, 4, 19, 9, 3, 9, 54, 6]
func.func @main(%x: tensor<?x4x?xf32>, %w: tensor<?x2x?xf32>) -> tensor<9xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %s = arith.constant 0.5 : f32
  %xq = quant_ops.quantize %x, %s : (tensor<?x4x?xf32>, f32) -> !t
  %wq = quant_ops.quantize %w, %s : (tensor<?x2x?xf32>, f32) -> !w

  %sums = quant_ops.conv %xq, %wq {groups = 2, strides = array<i64: 2>} : (!t, !w) -> !sums
  %y = quant_ops.dequantize %sums : (!sums) -> tensor<?x?x?xf32>
  %batch = tensor.dim %y, %c0 : tensor<?x?x?xf32>
  %channels = tensor.dim %y, %c1 : tensor<?x?x?xf32>
  %width = tensor.dim %y, %c2 : tensor<?x?x?xf32>

  %spread = quant_ops.conv %x, %wq {groups = 2, padding = array<i64: 1, 1>} : (tensor<?x4x?xf32>, !w) -> tensor<?x?x?xf32>
  %up = quant_ops.conv_transpose %spread, %wq {strides = array<i64: 2>} : (tensor<?x?x?xf32>, !w) -> tensor<?x2x?xf32>
  %wider = tensor.dim %up, %c2 : tensor<?x2x?xf32>

  %product = quant_ops.matmul %y, %xq : (tensor<?x?x?xf32>, !t) -> tensor<?x?x?xf32>
  %columns = tensor.dim %product, %c2 : tensor<?x?x?xf32>

  %q = quant_ops.quantize_dynamic %x : (tensor<?x4x?xf32>) -> !x
  %scales = quant_ops.scale %q : (!x) -> tensor<?x4x?xf32>
  %blocks = tensor.dim %scales, %c2 : tensor<?x4x?xf32>
  %codes = quant_ops.int_repr %q : (!x) -> tensor<?x4x?xi4>
  %length = tensor.dim %codes, %c2 : tensor<?x4x?xi4>
  %packed = quant_ops.pack %codes : (tensor<?x4x?xi4>) -> tensor<?xi8>
  %bytes = tensor.dim %packed, %c0 : tensor<?xi8>
  %unpacked = quant_ops.unpack %packed, %channels : (tensor<?xi8>, index) -> tensor<?x18xi4>
  %rows = tensor.dim %unpacked, %c0 : tensor<?x18xi4>

  %all = tensor.from_elements %batch, %channels, %width, %wider, %columns, %blocks, %length, %bytes, %rows : tensor<9xindex>
  %sizes = arith.index_cast %all : tensor<9xindex> to tensor<9xi32>
  return %sizes : tensor<9xi32>
}
