// The passes that only the linalg pipeline and quant-opt itself add.
// RUN: quant-opt %s --quant-ops-pipeline-simplify | FileCheck %s --check-prefix=SIMPLIFY
// RUN: quant-opt %s --quant-ops-pipeline-lower | FileCheck %s --check-prefix=LOWER
// RUN: sed 's/4x/40000000000x/g' %s | not quant-opt --quant-ops-check-limits 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMITS

// SIMPLIFY: %[[SCALE:.*]] = arith.constant 2.500000e-01
// SIMPLIFY-NEXT: %[[Q:.*]] = quant_ops.quantize %arg0, %[[SCALE]]
// SIMPLIFY-NEXT: return %[[Q]], %[[Q]]

// LOWER: %[[CODES:.*]] = linalg.generic
// LOWER-NOT: linalg.generic
// LOWER: return %[[CODES]], %{{.*}}, %[[CODES]], %

// LIMITS: error: {{.*}}40000000000
!q = !quant_ops.tensor<4xi8, symmetric>
func.func @twice(%x: tensor<4xf32>) -> (!q, !q) {
  %half = arith.constant 0.5 : f32
  %scale = arith.mulf %half, %half : f32
  %p = quant_ops.quantize %x, %scale : (tensor<4xf32>, f32) -> !q
  %q = quant_ops.quantize %x, %scale : (tensor<4xf32>, f32) -> !q
  return %p, %q : !q, !q
}
