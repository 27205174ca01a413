//===- Arithmetic.h - The scalar arithmetic of quantization ---------------===//

#ifndef QUANT_OPS_LIB_UTILS_ARITHMETIC_H
#define QUANT_OPS_LIB_UTILS_ARITHMETIC_H

#include "Utils/Index.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// Extends or truncates an integer to `type`.
Value resizeInteger(ImplicitLocOpBuilder &b, Value value, Type type,
                    bool isUnsigned = false);
Value narrowFromF32(ImplicitLocOpBuilder &b, Value value, Type type);

/// Convert between f32 and fp8 or fp4, in integer and f32 arithmetic that every
/// target has. Encoding rounds to nearest even and saturates.
Value decodeSmallFloat(ImplicitLocOpBuilder &b, Value value);
Value encodeSmallFloat(ImplicitLocOpBuilder &b, Value value, FloatType type);

/// The codes that an op may produce.
struct CodeRange {
  Type storageType;
  int64_t min, max;
  /// Whether f32 surely holds the zero point exactly.
  bool hasSmallZeroPoint = false;
};

/// Builds `clamp(rne(steps) + zeroPoint)`, exactly. `steps` is an f32 that is
/// not NaN; `zeroPoint` is an i32, or null for 0.
Value roundToCode(ImplicitLocOpBuilder &b, Value steps, Value zeroPoint,
                  const CodeRange &range);
Value replaceNaNWithZero(ImplicitLocOpBuilder &b, Value value);

/// A positive ratio as `multiplier * 2^-shift`, with the multiplier in
/// `2^30..2^31 - 1`.
struct FixedPoint {
  explicit FixedPoint(double ratio);

  /// Beyond these shifts, a product is 0 or saturates.
  static constexpr int64_t kMinShift = 1, kMaxShift = 62;

  int64_t multiplier, shift;
};

/// Build the two fields of `FixedPoint`, as i32, from an f64 ratio.
Value createMultiplier(ImplicitLocOpBuilder &b, Value ratio);
Value createShift(ImplicitLocOpBuilder &b, Value ratio);

/// Builds `difference * multiplier * 2^-shift`, rounded, as i64. `difference`
/// is an i64 of at most 33 bits. Unless `shiftIsInRange`, the extreme shifts
/// are handled too.
Value multiplyByFixedPoint(ImplicitLocOpBuilder &b, Value difference,
                           Value multiplier, Value shift, Rounding rounding,
                           bool shiftIsInRange);

/// Builds `clamp(value + zeroPoint)` of an i64 `value`.
Value clampToCode(ImplicitLocOpBuilder &b, Value value, Value zeroPoint,
                  const CodeRange &range);

/// Returns element `position` of `bytes`, which hold packed `elementType`s.
Value extractPacked(ImplicitLocOpBuilder &b, Value bytes, Index position,
                    Type elementType);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_UTILS_ARITHMETIC_H
