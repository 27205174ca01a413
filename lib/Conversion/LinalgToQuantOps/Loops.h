//===- Loops.h - Tensors whose dimensions are loops -----------------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_LINALGTOQUANTOPS_LOOPS_H
#define QUANT_OPS_LIB_CONVERSION_LINALGTOQUANTOPS_LOOPS_H

#include "Analysis/Elements.h"

namespace mlir::quant_ops {

using Loops = SmallVector<unsigned>;

/// An operand of a linalg op, with the loop that indexes each dimension.
struct LoopTensor {
  /// The loop of a dimension of size 1 that none indexes.
  static constexpr unsigned kNone = ~0u;

  /// Returns nothing unless each dimension has a loop of its own, or none.
  static std::optional<LoopTensor> of(Element element);

  bool has(unsigned loop) const { return llvm::is_contained(loops, loop); }
  int64_t getSize(unsigned loop) const;

  /// Builds the tensor with one dimension for each group of loops, which is 1
  /// if it has none of them. Each of its loops must be in a group.
  Value arrange(ImplicitLocOpBuilder &b, ArrayRef<Loops> groups) const;

  /// The inverse: gives `arranged` the layout and the type of this tensor.
  Value restore(ImplicitLocOpBuilder &b, Value arranged,
                ArrayRef<Loops> groups) const;

  Value tensor;
  Loops loops;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_LINALGTOQUANTOPS_LOOPS_H
