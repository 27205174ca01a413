//===- Evaluator.h - Interpreting IR on small tensors ---------------------===//

#ifndef QUANT_OPS_LIB_UTILS_EVALUATOR_H
#define QUANT_OPS_LIB_UTILS_EVALUATOR_H

#include "Dialect/Constants.h"

namespace mlir::quant_ops {

TypedAttr getElement(const ConstantData &data, int64_t index);

/// Folds the scalar form of `op` on these operands, or returns null.
TypedAttr foldScalar(Operation *op, ArrayRef<Attribute> operands);

/// Interprets linalg, tensor and scalar ops through their folders, and keeps
/// what it finds.
class Evaluator {
public:
  /// It gives up on larger tensors, and on longer chains of ops.
  explicit Evaluator(int64_t maxElements, size_t maxDepth = SIZE_MAX)
      : maxElements(maxElements), maxDepth(maxDepth) {}

  /// The elements in row-major order; one for a scalar.
  using Elements = SmallVector<Attribute>;

  /// The elements of `value`, unless they are unknown or many.
  std::optional<Elements> evaluate(Value value);

  void define(Value value, Elements elements) {
    known[value] = std::move(elements);
  }

private:
  bool canEvaluate(Value value) const;

  int64_t maxElements;
  size_t maxDepth;
  DenseMap<Value, std::optional<Elements>> known;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_UTILS_EVALUATOR_H
