//===- ScalarOps.h - Scalar ops on arrays of values -----------------------===//

#ifndef QUANT_OPS_LIB_EVAL_SCALAROPS_H
#define QUANT_OPS_LIB_EVAL_SCALAROPS_H

#include "Numerics/Scalars.h"
#include "mlir/IR/Operation.h"

namespace mlir::quant_ops {

/// The interpreter holds a scalar in an `int64_t`, called a lane: its bits,
/// sign-extended, or the address of its attribute if it has over 64 bits.
int64_t toLane(Attribute number);
TypedAttr fromLane(Type type, int64_t lane);

/// Computes an op for `count` lanes. Returns false if a result is undefined.
using LaneFn = std::function<bool(const int64_t *const *operands,
                                  int64_t *results, int64_t count)>;

/// Returns a fast function for the ops that quantization and packing are built
/// from, and null for the others.
LaneFn getLaneFn(Operation *op);

/// Folds the scalar form of any `op`, or returns null. This is too slow for
/// weights, since it interns an attribute for each element.
TypedAttr foldScalar(Operation *op, ArrayRef<Attribute> operands);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EVAL_SCALAROPS_H
