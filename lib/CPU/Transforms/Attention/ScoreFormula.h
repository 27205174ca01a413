//===- ScoreFormula.h - From the products of attention to its scores ------===//

#ifndef QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_SCOREFORMULA_H
#define QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_SCOREFORMULA_H

#include "CPU/Transforms/Attention/Sources.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops::cpu {

/// Whether `op` is a matmul of f32, without a bias.
bool isPlainMatmul(Operation *op);

/// Collects the tensors that follow from `product`. If all of them lead only to
/// the first operand of another matmul, returns that.
MatmulOp followScores(MatmulOp product, SetVector<Value> &scores);

/// The dimension of the second operand of `op` that it sums over, or the other.
unsigned getRhsDim(MatmulOp op, bool isSummed);

/// Whether keys and values have a static number of channels that suits a tile.
bool hasShortHeads(MatmulOp first, MatmulOp second);

/// What is done to each score, as a region of `quant_cpu.attention`: scales,
/// masks and biases before the softmax, or a rounding after it.
struct ScoreFormula {
  /// Matches what gives `element` from the nearest op that `isStart`. It must
  /// read none of `scores` but through that op.
  static std::optional<ScoreFormula>
  match(Element element, function_ref<bool(Operation *)> isStart,
        const SetVector<Value> &scores);

  /// The element of that op's result that the formula reads.
  Element start;
  std::unique_ptr<Block> body;
  SmallVector<Element> extras;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_SCOREFORMULA_H
