//===- Codes.h - The scalar arithmetic of quantization --------------------===//

#ifndef QUANT_OPS_LIB_NUMERICS_CODES_H
#define QUANT_OPS_LIB_NUMERICS_CODES_H

#include "mlir/IR/Builders.h"

namespace mlir::quant_ops {

/// The least and the greatest code.
using CodeRange = std::pair<int64_t, int64_t>;

inline int64_t getMagnitude(CodeRange bounds) {
  return std::max(-bounds.first, bounds.second);
}

/// The attributes of `quantize` that choose its formula.
struct QuantizeMode {
  bool reciprocal = false;
  bool zeroPointFirst = false;
};

/// A scale and an integer zero point, and the spec's formulas on them.
struct Parameter {
  float dequantize(int64_t code) const;
  int64_t quantize(float real, CodeRange range, QuantizeMode mode = {}) const;

  /// The greatest `abs(code - zeroPoint)` over `range`.
  int64_t getMaxDistance(CodeRange range) const;

  bool operator==(const Parameter &other) const {
    return scale == other.scale && zeroPoint == other.zeroPoint;
  }

  float scale;
  int64_t zeroPoint;
};

/// The codes that an op may produce.
struct OutputCodes {
  Type storageType;
  int64_t min, max;
  /// Whether f32 surely holds the zero point exactly.
  bool hasSmallZeroPoint = false;
};

/// Builds `clamp(rne(steps) + zeroPoint)`, exactly. `steps` is an f32 that is
/// not NaN; `zeroPoint` is an i32, or null for 0.
Value roundToCode(ImplicitLocOpBuilder &b, Value steps, Value zeroPoint,
                  const OutputCodes &range);
Value replaceNaNWithZero(ImplicitLocOpBuilder &b, Value value);

/// Builds `clamp(value + zeroPoint)` of a `value` that is wide enough for that.
Value clampToCode(ImplicitLocOpBuilder &b, Value value, Value zeroPoint,
                  const OutputCodes &range);

/// A positive ratio as `multiplier * 2^-shift`, with the multiplier in
/// `2^30..2^31 - 1`.
struct Multiplier {
  explicit Multiplier(double ratio);

  /// The same, or 0 with a shift in range if every product would be 0.
  Multiplier flushed() const;

  /// Beyond these shifts, a product is 0 or saturates.
  static constexpr int64_t kMinShift = 1, kMaxShift = 62;

  int64_t multiplier, shift;
};

/// Build the two fields of `Multiplier`, as i32, from an f64 ratio.
Value createMultiplier(ImplicitLocOpBuilder &b, Value ratio);
Value createShift(ImplicitLocOpBuilder &b, Value ratio);

/// Builds `difference * multiplier * 2^-shift`, rounded, as i64. `difference`
/// is an i64 of at most 33 bits. Unless `shiftIsInRange`, the extreme shifts
/// are handled too.
Value applyMultiplier(ImplicitLocOpBuilder &b, Value difference,
                      Value multiplier, Value shift, bool roundsTwice,
                      bool shiftIsInRange);

// A shift of over 31 is these two steps, on i32. Arm's vector units have an
// instruction for each.

/// Builds `x * y / 2^31`, with ties rounded up, or else rounded down. One of
/// the two is not the least i32.
Value multiplyHigh(ImplicitLocOpBuilder &b, Value x, Value y,
                   bool rounds = true);
/// Builds `x / 2^(countLessOne + 1)`, with ties rounded away from zero, or else
/// up. `x` is not the least integer, nor the greatest if `countLessOne` is 0.
Value roundingShift(ImplicitLocOpBuilder &b, Value x, Value countLessOne,
                    bool tiesAway = true);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_NUMERICS_CODES_H
