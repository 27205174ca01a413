// Scales are stored as bf16 just if all of them fit it. 1.00390625 needs one more bit.
// RUN: sed s/LAST/1.0078125/ %s > %t.narrow.mlir
// RUN: sed s/LAST/1.00390625/ %s > %t.wide.mlir
// RUN: quant-opt %t.narrow.mlir --quant-ops-cpu-select-kernels=target=avx2 | grep 'scales(.*xbf16>'
// RUN: quant-opt %t.wide.mlir --quant-ops-cpu-select-kernels=target=avx2 | not grep bf16
// RUN: %{save} %t "ones((1, 64), float32)"
// RUN: quant-run %t.narrow.mlir --input=%t0.npy | FileCheck %s -DSUM=160.25
// RUN: quant-run %t.wide.mlir --input=%t0.npy | FileCheck %s -DSUM=160.125
// CHECK: [80, [[SUM]]]

!weight = !quant_ops.tensor<2x64xi4, per_block<1, 32>, symmetric>
func.func @main(%x: tensor<1x64xf32>) -> tensor<1x2xf32> {
  %codes = arith.constant dense<1> : tensor<2x64xi4>
  %scales = arith.constant dense<[[0.5, 2.0], [4.0, LAST]]> : tensor<2x2xf32>
  %w = quant_ops.make_per_block %codes, %scales : (tensor<2x64xi4>, tensor<2x2xf32>) -> !weight
  %y = quant_ops.matmul %x, %w {transpose_b} : (tensor<1x64xf32>, !weight) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
