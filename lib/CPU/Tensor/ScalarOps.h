//===- ScalarOps.h - Scalar ops on arrays of values -----------------------===//

#ifndef QUANT_OPS_LIB_CPU_TENSOR_SCALAROPS_H
#define QUANT_OPS_LIB_CPU_TENSOR_SCALAROPS_H

#include "mlir/IR/Operation.h"

#include <functional>

namespace mlir::quant_ops::cpu {

/// Computes an op for `count` lanes. A lane holds the bits of a value, sign
/// extended from its width. Returns false if a result is undefined.
using LaneFn = std::function<bool(const int64_t *const *operands,
                                  int64_t *results, int64_t count)>;

/// Returns the function for an `arith` or `math` op, or null. These are the ops
/// that quantization and packing are built from; MLIR's folders would intern an
/// attribute for every element.
LaneFn getLaneFn(Operation *op);

/// The width of a scalar type; 64 for `index`.
unsigned getScalarWidth(Type type);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TENSOR_SCALAROPS_H
