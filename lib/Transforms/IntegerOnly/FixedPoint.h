//===- FixedPoint.h - Real numbers as scaled i32 --------------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_FIXEDPOINT_H
#define QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_FIXEDPOINT_H

#include "Transforms/Support/Sweep.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::quant_ops {

/// Reals as `(codes - zeroPoint) * scale`, in a scalar or a tensor.
struct Fixed {
  /// What new values are scaled to: it leaves room for rounding, and for the
  /// difference of two.
  static constexpr double kLimit = 0x1p30 - 0x1p12;

  /// The greatest magnitude of the reals.
  double getRange() const { return bound * scale; }

  Value codes;
  double scale = 1;
  /// The greatest magnitude of `codes - zeroPoint`.
  double bound = 0;
  int64_t zeroPoint = 0;
  bool isUnsigned = false;
};

/// The scale at which reals up to `range` use all of `Fixed::kLimit`.
double getFinestScale(double range);

/// Builds the scalar `x` as i32 with no zero point, at `scale` or at its own.
Fixed center(ImplicitLocOpBuilder &b, Fixed x);
Fixed rescale(ImplicitLocOpBuilder &b, Fixed x, double scale);

/// Builds `(value + 2^(amount - 1)) >> amount`.
Value shiftAndRound(ImplicitLocOpBuilder &b, Value value, unsigned amount);

/// Builds a constant of `shape` that holds `reals`, which must be finite.
Fixed createFixedConstant(ImplicitLocOpBuilder &b, ArrayRef<double> reals,
                          ArrayRef<int64_t> shape);

/// Builds the element of the rank-1 `table` at the unsigned integer `position`.
Value lookUp(ImplicitLocOpBuilder &b, Value table, Value position);

/// Builds `op`, an elementwise op or a sum, in integers. `getFixed` gives its
/// float operands. An integer result is returned as the codes.
FailureOr<Fixed>
buildInIntegers(Sweep &sweep, ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                function_ref<FailureOr<Fixed>(Value)> getFixed);

/// Replaces `op` by a `linalg.softmax`, if it ends one that is spelled out.
void recomposeSoftmax(Sweep &sweep, Operation *op);

/// Builds the softmax of `x` along `axis`.
Fixed buildSoftmax(ImplicitLocOpBuilder &b, Fixed x, int64_t axis);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_FIXEDPOINT_H
