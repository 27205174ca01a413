//===- StorageOpInterface.h - Ops that need no rescaling ------------------===//

#ifndef QUANT_OPS_TRANSFORMS_STORAGEOPINTERFACE_H
#define QUANT_OPS_TRANSFORMS_STORAGEOPINTERFACE_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::quant_ops {

/// A value that elements of the result of a `StorageOpInterface` op come from.
struct StorageInput {
  /// What a constant beyond the range of the codes means to the result.
  enum class Role {
    /// It may appear there.
    Element,
    /// It always meets data in a maximum, so the lowest code can stand for it.
    Floor,
    /// It always meets data in a minimum, so the highest code can stand for it.
    Ceiling
  };

  Value value;
  /// For each dimension, the dimension of the result that has the same size and
  /// in which an element has the same index, or -1. Parameters can vary only
  /// along the former. Empty means -1 for all.
  SmallVector<int64_t> axes = {};
  Role role = Role::Element;
};

namespace detail {
SmallVector<StorageInput> getFloatOperands(Operation *op);
Value cloneOnStorage(OpBuilder &builder, Operation *op, IRMapping &storage,
                     Type elementType);
} // namespace detail

/// Implements the interface for upstream's tensor, linalg and arith ops. The
/// passes that use it do this themselves.
void registerStorageOpModels(DialectRegistry &registry);

} // namespace mlir::quant_ops

#include "quant-ops/Transforms/StorageOpInterface.h.inc"

#endif // QUANT_OPS_TRANSFORMS_STORAGEOPINTERFACE_H
