//===- Widening.h - Attention on codes or narrow floats, in f32 -----------===//

#ifndef QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_WIDENING_H
#define QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_WIDENING_H

#include "mlir/IR/Operation.h"

namespace mlir::quant_ops::cpu {

/// Makes the two products around each softmax take and give f32, and lowers the
/// ops that quantize the scores between them. Integer sums stay exact: products
/// are left alone unless f32 surely holds all of theirs.
LogicalResult widenAttention(Operation *root);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_WIDENING_H
