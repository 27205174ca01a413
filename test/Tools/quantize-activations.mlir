// The first block has the scale 1, and the second 2^-7. In one row, both have 1.
// RUN: quant-run %s | FileCheck %s --check-prefix=FLOAT
// RUN: quant-run %s --quantize-activations | FileCheck %s --check-prefix=BLOCKS
// RUN: quant-run %s --quantize-activations --backend=loops | FileCheck %s --check-prefix=BLOCKS
// RUN: quant-run %s --quantize-activations=per-row | FileCheck %s --check-prefix=ROW
// RUN: quant-run %s --quantize-activations=block-size=8 | FileCheck %s --check-prefix=ROW
// FLOAT: 128.74219
// FLOAT: nan
// BLOCKS: 128.49219
// BLOCKS: 254
// ROW: 128
// ROW: 254

// RUN: quant-compile %s --quantize-activations --report -o %t.o | FileCheck %s --check-prefix=REPORT
// REPORT: 1 of 1 integer

// RUN: not quant-run %s --quantize-activations=rows 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: --quantize-activations takes 'per-row' or 'block-size=N', not 'rows'
// RUN: not quant-compile %s --quantize-activations=block-size=1 -o %t.o 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: block-size (1) must be 0, or at least 2

!w = !quant_ops.tensor<1x8xi8, per_block<1, 4>, symmetric>
func.func @main() -> tensor<2x1xf32> {
  // In the second row, the NaN counts as 0 and the infinity as the 127 beside it.
  %x = arith.constant dense<[[127.0, 0.25, 0.0, 0.0, 0.9921875, 0.5, 0.0, 0.0],
                             [0x7FC00000, 0x7F800000, 127.0, 0.0, 0.0, 0.0, 0.0, 0.0]]> : tensor<2x8xf32>
  %codes = arith.constant dense<1> : tensor<1x8xi8>
  %scales = arith.constant dense<1.0> : tensor<1x2xf32>
  %w = quant_ops.make_per_block %codes, %scales : (tensor<1x8xi8>, tensor<1x2xf32>) -> !w
  %y = quant_ops.matmul %x, %w {transpose_b} : (tensor<2x8xf32>, !w) -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}
