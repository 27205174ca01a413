//===- HostAttributes.h - Attributes that a host puts on ops --------------===//

#ifndef QUANT_OPS_LIB_DIALECT_HOSTATTRIBUTES_H
#define QUANT_OPS_LIB_DIALECT_HOSTATTRIBUTES_H

#include "mlir/IR/Operation.h"

namespace mlir::quant_ops {

/// Returns the attribute of `op` that `name` is, or is one letter away from; or
/// null.
StringAttr findSimilarAttribute(Operation *op, StringRef name);

/// Copies the discardable attributes of `from` to `to`, a new op that takes
/// over its work. One that could pass for an attribute of `to` is left out.
void forwardHostAttributes(Operation *from, Operation *to);

/// Forwards them to the op that computes `result`, which may be behind casts,
/// reshapes or a `make_*`. Returns `result`.
Value withHostAttributes(Operation *from, Value result);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DIALECT_HOSTATTRIBUTES_H
