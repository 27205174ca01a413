//===- FixedPoint.h - TFLite's arithmetic on integers ---------------------===//
//
// A number "with n integer bits" is an i32 that stands for itself times
// 2^(n - 31). Each function here rounds just where TFLite Micro does.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_TFLITE_FIXEDPOINT_H
#define QUANT_OPS_LIB_IMPORT_TFLITE_FIXEDPOINT_H

#include "Numerics/Codes.h"
#include "Numerics/Scalars.h"

namespace mlir::quant_ops::tflite {

/// A signed integer in the body of a generic, to write formulas with. The other
/// operand of each function is a `Word` of the same type, or a constant.
class Word {
public:
  Word(ImplicitLocOpBuilder &b, Value value) : b(&b), value(value) {}
  operator Value() const { return value; }

  Word like(int64_t constant) const {
    return {*b, createInteger(*b, value.getType(), constant)};
  }
  Word like(Word other) const { return other; }
  Word to(Type type) const { return {*b, resizeInteger(*b, value, type)}; }
  Word to(unsigned width) const { return to(b->getIntegerType(width)); }

  template <typename OpTy, typename T>
  Word apply(T other) const {
    return {*b, b->createOrFold<OpTy>(value, like(other).value)};
  }
  // clang-format off
  template <typename T> Word operator+(T x) const { return apply<arith::AddIOp>(x); }
  template <typename T> Word operator-(T x) const { return apply<arith::SubIOp>(x); }
  template <typename T> Word operator*(T x) const { return apply<arith::MulIOp>(x); }
  template <typename T> Word operator/(T x) const { return apply<arith::DivSIOp>(x); }
  template <typename T> Word operator&(T x) const { return apply<arith::AndIOp>(x); }
  template <typename T> Word operator<<(T x) const { return apply<arith::ShLIOp>(x); }
  template <typename T> Word operator>>(T x) const { return apply<arith::ShRSIOp>(x); }
  template <typename T> Word min(T x) const { return apply<arith::MinSIOp>(x); }
  template <typename T> Word max(T x) const { return apply<arith::MaxSIOp>(x); }
  // clang-format on
  Word operator-() const { return like(0) - *this; }
  Word clamp(int64_t least, int64_t greatest) const {
    return max(least).min(greatest);
  }
  /// Returns `below` where this is less than `bound`, and else `otherwise`.
  Word ifBelow(int64_t bound, Word below, Word otherwise) const;
  Word countLeadingZeros() const;
  /// Reads the entry of a constant `table` at this index, widened to i32.
  Word lookUp(Value table, bool isUnsigned = false) const;

  ImplicitLocOpBuilder *b;
  Value value;
};

/// As `Multiplier`, for a ratio of any sign, and with a shift that is in range.
Multiplier toMultiplier(double ratio);

/// The 15 bits of `multiplier` that a narrower product uses.
int64_t getUpperHalf(Multiplier multiplier);

/// Builds `x * y / 2^31`, with ties rounded up.
Word multiplyHigh(Word x, Word y);
/// Builds `x / 2^count`, with ties rounded away from zero.
Word shiftRounding(Word x, int64_t count);
/// The same for a `count` that is not 0.
Word shiftRounding(Word x, Word count);
/// Builds those two steps in turn, which make `x` times the multiplier.
Word rescale(Word x, Multiplier multiplier);

/// The magnitude from which an input times `multiplier` would not fit so many
/// integer bits.
int64_t getInputRadius(Multiplier multiplier, int64_t integerBits);

// These give numbers with no integer bits.

/// `x` is not positive, and has at most 5 integer bits.
Word exponentiate(Word x, int64_t integerBits);
/// These two take an `x` from 0 to 1, with no integer bits.
Word getOneOverOnePlus(Word x);
Word getOneMinusOverOnePlus(Word x);

} // namespace mlir::quant_ops::tflite

#endif // QUANT_OPS_LIB_IMPORT_TFLITE_FIXEDPOINT_H
