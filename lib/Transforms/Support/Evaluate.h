//===- Evaluate.h - Computing constants at compile time -------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_SUPPORT_EVALUATE_H
#define QUANT_OPS_LIB_TRANSFORMS_SUPPORT_EVALUATE_H

#include "mlir/IR/Builders.h"

namespace mlir::quant_ops {

/// The one value that a scalar, or every element of a tensor, is known to have;
/// or null. It reads through fills, broadcasts, reshapes and arithmetic.
TypedAttr getSplatConstant(Value value);
std::optional<double> getSplatFloat(Value value);

/// Runs the body of a linalg op on constants, at the iteration `indices`.
/// Returns what it yields, or null if some op in it cannot be folded.
TypedAttr evaluateBody(Block &body, ArrayRef<Attribute> arguments,
                       ArrayRef<int64_t> indices = {});

/// The row-major elements of a small tensor that is computed from constants, or
/// the one element of such a scalar.
std::optional<SmallVector<Attribute>> evaluateElements(Value value);
std::optional<SmallVector<double>> evaluateFloats(Value value);

/// Returns `value` as a constant if `evaluateElements` knows it, else as it is.
Value foldToConstant(ImplicitLocOpBuilder &b, Value value);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_SUPPORT_EVALUATE_H
