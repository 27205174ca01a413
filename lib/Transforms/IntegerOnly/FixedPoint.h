//===- FixedPoint.h - Real numbers as scaled integers ---------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_FIXEDPOINT_H
#define QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_FIXEDPOINT_H

#include "Transforms/Sweep.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "quant-ops/Dialect/QuantOps.h"

#include <cmath>

namespace mlir::quant_ops {

/// The greatest error, in quantization steps, that a value may have when it is
/// rounded to a code or compared.
inline constexpr double kMaxStepsOff = 0.3;

/// How far the reciprocal of a double is off, relative to itself.
inline constexpr double kReciprocalError = 0x1p-53;

/// Reals as `(codes - zeroPoint) * scale`, in a scalar or a tensor. Each comes
/// with a bound on its distance from what exact arithmetic gives, so that the
/// `quantize` at the end can tell whether the integers were wide enough.
struct Fixed {
  /// The greatest magnitude of the reals.
  double getRange() const { return bound * scale; }
  double getGreatestError() const { return error + relativeError * getRange(); }

  /// Multiplies the reals by a positive `factor`, which changes no code.
  void scaleBy(double factor);

  Value codes;
  double scale = 1;
  /// The greatest magnitude of `codes - zeroPoint`.
  double bound = 0;
  /// A real `x` is off by at most `error + relativeError * abs(x)`.
  double error = 0, relativeError = 0;
  /// The finest step of the quantized tensors that the reals come from, which
  /// a comparison or a float result must be able to see.
  double step = INFINITY;
  int64_t zeroPoint = 0;
  bool isUnsigned = false;
};

/// Arithmetic on `Fixed` scalars, in i32 or in i64.
class FixedArithmetic {
public:
  explicit FixedArithmetic(IntegerType type) : type(type) {}

  IntegerType getType() const { return type; }
  bool isWide() const { return type.getWidth() == 64; }

  /// The greatest magnitude of a new code. It leaves room for rounding, and for
  /// the difference of two codes.
  double getLimit() const { return isWide() ? 0x1p60 : 0x1p30 - 0x1p12; }

  /// The finest scale at which reals up to `range` stay within the limit.
  double getFinestScale(double range) const;

  /// Builds `x` in our type, with no zero point and no relative error, at its
  /// own scale or at `scale`. The other methods need such operands.
  Fixed center(ImplicitLocOpBuilder &b, Fixed x) const;
  Fixed rescale(ImplicitLocOpBuilder &b, Fixed x, double scale) const;

  Fixed multiply(ImplicitLocOpBuilder &b, Fixed x, Fixed y) const;

  /// Builds `x.codes * y.codes / 2^shift`, which must be within the limit.
  Value multiplyCodes(ImplicitLocOpBuilder &b, Fixed x, Fixed y,
                      int shift) const;
  /// The greatest error of `multiplyCodes`, in units of its result.
  double getRoundingError(int shift) const {
    return !shift ? 0 : isWide() ? 2.5 : 0.5;
  }

  /// Builds a constant of `shape` that holds `reals`, which must be finite.
  Fixed createConstant(ImplicitLocOpBuilder &b, ArrayRef<double> reals,
                       ArrayRef<int64_t> shape) const;
  /// Builds a constant of `shape` that holds `codes` as they are.
  Value createCodes(ImplicitLocOpBuilder &b, ArrayRef<int64_t> codes,
                    ArrayRef<int64_t> shape) const;

private:
  IntegerType type;
};

/// Builds `(value + 2^(amount - 1)) >> amount`.
Value shiftAndRound(ImplicitLocOpBuilder &b, Value value, unsigned amount);

/// Builds `op`, an elementwise op or a sum, in integers. `getFixed` gives its
/// float operands. An integer result is returned as the codes.
FailureOr<Fixed>
buildInIntegers(Sweep &sweep, ImplicitLocOpBuilder &b,
                FixedArithmetic arithmetic, linalg::LinalgOp op,
                function_ref<FailureOr<Fixed>(Value)> getFixed);

/// Replaces `op` by a `linalg.softmax`, if it ends one that is spelled out.
void recomposeSoftmax(Sweep &sweep, Operation *op);

/// Builds the softmax of `x` along `axis`.
Fixed buildSoftmax(ImplicitLocOpBuilder &b, FixedArithmetic arithmetic, Fixed x,
                   int64_t axis);

/// Refuses parameters that integer arithmetic cannot work with.
LogicalResult checkParameters(Sweep &sweep, Value quantized);

/// Converts quantized tensors to fixed point and back. In i32 it builds a
/// `requantize`, and in i64 a generic. A failure in i32 may give no reason,
/// since i64 is tried next.
struct FixedPointQuantizer {
  FailureOr<Fixed> read(ImplicitLocOpBuilder &b, Value quantized) const;

  /// Builds the result of `op` for the input `x`. Refuses if it could be off by
  /// over `kMaxStepsOff`. The parameters of `op` must have been checked.
  FailureOr<Value> quantize(ImplicitLocOpBuilder &b, QuantizeOp op,
                            Fixed x) const;

  /// As above, for an input that is the quantized tensor `source` and is off by
  /// at most `error`. One of the two must be per tensor.
  FailureOr<Value> requantize(ImplicitLocOpBuilder &b, QuantizeOp op,
                              Value source, double error) const;

  /// Builds `x` as floats, for the users that are not converted.
  FailureOr<Value> dequantize(ImplicitLocOpBuilder &b, Fixed x,
                              Type type) const;

  Sweep &sweep;
  FixedArithmetic arithmetic;
  RoundingAttr rounding;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_FIXEDPOINT_H
