//===- ScoreFormula.h - From the products of attention to its scores ------===//

#ifndef QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_SCOREFORMULA_H
#define QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_SCOREFORMULA_H

#include "CPU/Transforms/Attention/Sources.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops::cpu {

/// Whether `op` is a matmul of f32, without a bias.
bool isPlainMatmul(Operation *op);

/// The scales, masks and biases between the product of the query and the keys
/// and a softmax, as the body of a `quant_cpu.attention`.
struct ScoreFormula {
  /// Matches if nothing but `consumer` needs a tensor of scores. That is the
  /// product of the softmax of `scores` and the values.
  static std::optional<ScoreFormula> match(Element scores, MatmulOp consumer);

  /// The product of the query and the keys, and the element that a score reads.
  MatmulOp product;
  AffineMap productMap;
  std::unique_ptr<Block> body;
  SmallVector<Element> extras;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_SCOREFORMULA_H
