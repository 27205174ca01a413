//===- SinkTransposes.h - Moving transposes past their users --------------===//
//
// An op that reads a transposed tensor is rewritten to read its source and to
// leave its own result in that order, with a transpose after it. So the
// transpose after one convolution travels down until it meets the one before
// the next, and they cancel.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_LAYOUT_SINKTRANSPOSES_H
#define QUANT_OPS_LIB_TRANSFORMS_LAYOUT_SINKTRANSPOSES_H

#include "mlir/IR/Builders.h"

namespace mlir::quant_ops {

/// A tensor that is `source` with its dimensions reordered: dimension `i` of
/// the source is dimension `order[i]` of the tensor.
struct Transposed {
  Value source;
  SmallVector<int64_t> order;
};

/// Matches a `linalg.transpose`, or a generic that does only that.
std::optional<Transposed> matchTranspose(Value value);

/// Returns `value` with its dimensions in `order`, moving no data if possible.
Value reorder(ImplicitLocOpBuilder &b, Value value, ArrayRef<int64_t> order);

/// Makes the users of `old`, of `type`, read `reordered` through a transpose.
void replaceByTranspose(ImplicitLocOpBuilder &b, Value old, Value reordered,
                        ArrayRef<int64_t> order, Type type);

/// Whether `op` is a generic, or one of the `tensor` ops that transposes can
/// pass.
bool canSinkTransposesThrough(Operation *op);

/// Moves the transposes before `op` to after it, if it can. A generic changes
/// in place. Any other op is left without users.
void sinkTransposesThrough(Operation *op);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_LAYOUT_SINKTRANSPOSES_H
