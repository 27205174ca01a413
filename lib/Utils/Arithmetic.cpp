//===- Arithmetic.cpp - The scalar arithmetic of quantization -------------===//

#include "Utils/Arithmetic.h"

#include "Dialect/Scalars.h"
#include "Utils/Generics.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using arith::CmpIPredicate;

static Value compare(ImplicitLocOpBuilder &b, CmpIPredicate predicate,
                     Value value, int64_t constant) {
  return b.createOrFold<arith::CmpIOp>(
      predicate, value, createInteger(b, value.getType(), constant));
}

Value quant_ops::resizeInteger(ImplicitLocOpBuilder &b, Value value, Type type,
                               bool isUnsigned) {
  if (value.getType() == type)
    return value;
  if (value.getType().getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth())
    return b.createOrFold<arith::TruncIOp>(type, value);
  return isUnsigned ? b.createOrFold<arith::ExtUIOp>(type, value)
                    : b.createOrFold<arith::ExtSIOp>(type, value);
}

Value quant_ops::narrowFromF32(ImplicitLocOpBuilder &b, Value value,
                               Type type) {
  return type.isF32() ? value : arith::TruncFOp::create(b, type, value);
}

Value quant_ops::extractPacked(ImplicitLocOpBuilder &b, Value bytes,
                               Index position, Type elementType) {
  int64_t width = elementType.getIntOrFloatBitWidth(), perByte = 8 / width;
  Value byte = extractElement(b, bytes, position / perByte);
  Value shift = b.createOrFold<arith::IndexCastOp>(
      b.getI8Type(), (position % perByte * width).get(b));
  Value bits = resizeInteger(b, arith::ShRUIOp::create(b, byte, shift),
                             b.getIntegerType(width));
  return b.createOrFold<arith::BitcastOp>(elementType, bits);
}

//===----------------------------------------------------------------------===//
// fp8 and fp4
//===----------------------------------------------------------------------===//

namespace {
/// How the fields of a small float relate to those of an f32.
struct SmallFloat {
  explicit SmallFloat(FloatType type)
      : semantics(type.getFloatSemantics()), width(type.getWidth()),
        mantissaBits(type.getFPMantissaWidth() - 1),
        minExponent(APFloat::semanticsMinExponent(semantics)),
        shift(23 - mantissaBits), rebias((126 + minExponent) << 23),
        maxCode(getCode(APFloat::getLargest(semantics))),
        step(std::ldexp(1.0, minExponent - mantissaBits)) {}

  static int64_t getCode(const APFloat &value) {
    return static_cast<int64_t>(value.bitcastToAPInt().getZExtValue());
  }

  const llvm::fltSemantics &semantics;
  int width, mantissaBits, minExponent;
  /// A normal code, shifted left and with `rebias` added, is its f32.
  int shift, rebias;
  int64_t maxCode;
  /// The distance between subnormal values.
  double step;
};
} // namespace

Value quant_ops::decodeSmallFloat(ImplicitLocOpBuilder &b, Value value) {
  SmallFloat format(cast<FloatType>(value.getType()));
  Type i32 = b.getI32Type(), f32 = b.getF32Type();
  Value code = resizeInteger(
      b, arith::BitcastOp::create(b, b.getIntegerType(format.width), value),
      i32);
  int64_t magnitudeMask = llvm::maxIntN(format.width);
  Value magnitude = withConstant<arith::AndIOp>(b, code, magnitudeMask);
  Value shifted = withConstant<arith::ShLIOp>(b, magnitude, format.shift);

  Value subnormal =
      arith::MulFOp::create(b, arith::SIToFPOp::create(b, f32, magnitude),
                            createFloat(b, f32, format.step));
  subnormal = arith::BitcastOp::create(b, i32, subnormal);
  Value isSubnormal =
      compare(b, CmpIPredicate::slt, magnitude, 1 << format.mantissaBits);
  Value bits = arith::SelectOp::create(
      b, isSubnormal, subnormal,
      withConstant<arith::AddIOp>(b, shifted, format.rebias));
  if (format.maxCode < magnitudeMask) {
    Value isSpecial = compare(b, CmpIPredicate::sgt, magnitude, format.maxCode);
    bits = arith::SelectOp::create(
        b, isSpecial, withConstant<arith::OrIOp>(b, shifted, 0x7f800000), bits);
  }
  bits = arith::OrIOp::create(b, bits,
                              withConstant<arith::AndIOp>(b, code, INT32_MIN));
  return arith::BitcastOp::create(b, f32, bits);
}

/// Rounds the bits of a finite f32 magnitude that is in range to a code.
static Value encodeMagnitude(ImplicitLocOpBuilder &b, Value magnitude,
                             const SmallFloat &format) {
  Value isOdd = withConstant<arith::AndIOp>(
      b, withConstant<arith::ShRUIOp>(b, magnitude, format.shift), 1);
  Value rounded = withConstant<arith::AddIOp>(
      b, arith::AddIOp::create(b, magnitude, isOdd),
      (1 << (format.shift - 1)) - 1 - format.rebias);
  Value normal = withConstant<arith::ShRUIOp>(b, rounded, format.shift);

  Type f32 = b.getF32Type();
  int64_t minNormal = format.rebias + (1 << 23);
  Value small = arith::BitcastOp::create(
      b, f32, withConstant<arith::MinSIOp>(b, magnitude, minNormal));
  Value steps = math::RoundEvenOp::create(
      b, arith::MulFOp::create(b, small, createFloat(b, f32, 1 / format.step)));
  Value subnormal = arith::FPToSIOp::create(b, b.getI32Type(), steps);
  return arith::SelectOp::create(
      b, compare(b, CmpIPredicate::slt, magnitude, minNormal), subnormal,
      normal);
}

Value quant_ops::encodeSmallFloat(ImplicitLocOpBuilder &b, Value value,
                                  FloatType type) {
  SmallFloat format(type);
  Value bits = arith::BitcastOp::create(b, b.getI32Type(), value);
  Value magnitude = withConstant<arith::AndIOp>(b, bits, INT32_MAX);
  int64_t largest = (format.maxCode << format.shift) + format.rebias;
  Value code = encodeMagnitude(
      b, withConstant<arith::MinSIOp>(b, magnitude, largest), format);
  Value sign = withConstant<arith::ShLIOp>(
      b, withConstant<arith::ShRUIOp>(b, bits, 31), format.width - 1);
  code = arith::OrIOp::create(b, code, sign);

  int64_t nanCode =
      APFloat::semanticsHasNaN(format.semantics)
          ? SmallFloat::getCode(APFloat::getQNaN(format.semantics))
          : 0;
  Value isNaN = compare(b, CmpIPredicate::sgt, magnitude, 0x7f800000);
  code = arith::SelectOp::create(
      b, isNaN, createInteger(b, b.getI32Type(), nanCode), code);
  return arith::BitcastOp::create(
      b, type, resizeInteger(b, code, b.getIntegerType(format.width)));
}

//===----------------------------------------------------------------------===//
// Rounding in floats
//===----------------------------------------------------------------------===//

Value quant_ops::replaceNaNWithZero(ImplicitLocOpBuilder &b, Value value) {
  Value isNaN =
      arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, value, value);
  return arith::SelectOp::create(b, isNaN, createFloat(b, value.getType(), 0),
                                 value);
}

static Value clampFloat(ImplicitLocOpBuilder &b, Value value, int64_t min,
                        int64_t max) {
  auto constant = [&](int64_t c) {
    return createFloat(b, value.getType(), static_cast<double>(c));
  };
  value = arith::MaxNumFOp::create(b, value, constant(min));
  return arith::MinNumFOp::create(b, value, constant(max));
}

Value quant_ops::clampToCode(ImplicitLocOpBuilder &b, Value value,
                             Value zeroPoint, const CodeRange &range) {
  if (zeroPoint)
    value = arith::AddIOp::create(b, value,
                                  resizeInteger(b, zeroPoint, value.getType()));
  value = withConstant<arith::MaxSIOp>(b, value, range.min);
  value = withConstant<arith::MinSIOp>(b, value, range.max);
  return resizeInteger(b, value, range.storageType);
}

Value quant_ops::roundToCode(ImplicitLocOpBuilder &b, Value steps,
                             Value zeroPoint, const CodeRange &range) {
  Value code = math::RoundEvenOp::create(b, steps);
  if (!llvm::isInt<24>(range.min) || !llvm::isInt<24>(range.max)) {
    // f32 cannot hold the bounds, so it only keeps the conversion defined.
    code = clampFloat(b, code, INT32_MIN, -int64_t(INT32_MIN));
    return clampToCode(b, arith::FPToSIOp::create(b, b.getI64Type(), code),
                       zeroPoint, range);
  }

  // A sum of two integers in f32 is exact below 2^24, and beyond that it is
  // clamped anyway. A large zero point is added in two halves that f32 holds.
  auto add = [&](Value integer) {
    code = arith::AddFOp::create(
        b, code, b.createOrFold<arith::SIToFPOp>(b.getF32Type(), integer));
  };
  if (zeroPoint && range.hasSmallZeroPoint) {
    add(zeroPoint);
  } else if (zeroPoint) {
    add(withConstant<arith::AndIOp>(b, zeroPoint, ~0xff));
    add(withConstant<arith::AndIOp>(b, zeroPoint, 0xff));
  }
  code = clampFloat(b, code, range.min, range.max);
  return resizeInteger(b, arith::FPToSIOp::create(b, b.getI32Type(), code),
                       range.storageType);
}

//===----------------------------------------------------------------------===//
// Rounding in fixed point
//===----------------------------------------------------------------------===//

// An f64 is `1.m * 2^(field - 1023)`, and the multiplier is its top 31 bits.
// Adding half of the last of them to the bits rounds it, and a carry out of the
// mantissa moves into the exponent, as it should.
static constexpr int64_t kDroppedBits = 22;
static constexpr int64_t kHalf = int64_t(1) << (kDroppedBits - 1);
static constexpr int64_t kLeadingOne = 1 << 30;
static constexpr int64_t kShiftOfFieldZero = 1053;

FixedPoint::FixedPoint(double ratio) {
  int64_t bits = llvm::bit_cast<int64_t>(ratio) + kHalf;
  multiplier = ((bits >> kDroppedBits) & (kLeadingOne - 1)) | kLeadingOne;
  shift = kShiftOfFieldZero - (bits >> 52);
}

static Value getRoundedField(ImplicitLocOpBuilder &b, Value ratio,
                             int64_t position) {
  Value bits = b.createOrFold<arith::BitcastOp>(b.getI64Type(), ratio);
  bits = withConstant<arith::ShRUIOp>(
      b, withConstant<arith::AddIOp>(b, bits, kHalf), position);
  return resizeInteger(b, bits, b.getI32Type());
}

Value quant_ops::createMultiplier(ImplicitLocOpBuilder &b, Value ratio) {
  Value mantissa = withConstant<arith::AndIOp>(
      b, getRoundedField(b, ratio, kDroppedBits), kLeadingOne - 1);
  return withConstant<arith::OrIOp>(b, mantissa, kLeadingOne);
}

Value quant_ops::createShift(ImplicitLocOpBuilder &b, Value ratio) {
  Value field = getRoundedField(b, ratio, 52);
  return b.createOrFold<arith::SubIOp>(
      createInteger(b, b.getI32Type(), kShiftOfFieldZero), field);
}

Value quant_ops::multiplyByFixedPoint(ImplicitLocOpBuilder &b, Value difference,
                                      Value multiplier, Value shift,
                                      Rounding rounding, bool shiftIsInRange) {
  Type i64 = b.getI64Type();
  auto constant = [&](int64_t value) { return createInteger(b, i64, value); };
  auto select = [&](Value condition, Value onTrue, Value onFalse) {
    return b.createOrFold<arith::SelectOp>(condition, onTrue, onFalse);
  };
  Value n = resizeInteger(b, shift, i64);
  if (!shiftIsInRange)
    n = withConstant<arith::MinSIOp>(
        b, withConstant<arith::MaxSIOp>(b, n, FixedPoint::kMinShift),
        FixedPoint::kMaxShift);

  Value product =
      arith::MulIOp::create(b, difference, resizeInteger(b, multiplier, i64));
  Value half = b.createOrFold<arith::ShLIOp>(
      constant(1), withConstant<arith::SubIOp>(b, n, 1));
  Value sum = arith::AddIOp::create(b, product, half);
  if (rounding == Rounding::Double) {
    Value isNegative = compare(b, CmpIPredicate::slt, difference, 0);
    Value nudge =
        select(isNegative, constant(-kLeadingOne), constant(kLeadingOne));
    Value applies = compare(b, CmpIPredicate::sgt, n, 31);
    sum =
        b.createOrFold<arith::AddIOp>(sum, select(applies, nudge, constant(0)));
  }
  Value result = arith::ShRSIOp::create(b, sum, n);
  if (shiftIsInRange)
    return result;

  Value sign = withConstant<arith::MinSIOp>(
      b, withConstant<arith::MaxSIOp>(b, difference, -1), 1);
  Value saturated = withConstant<arith::MulIOp>(b, sign, int64_t(1) << 40);
  result = select(compare(b, CmpIPredicate::slt, shift, FixedPoint::kMinShift),
                  saturated, result);
  return select(compare(b, CmpIPredicate::sgt, shift, FixedPoint::kMaxShift),
                constant(0), result);
}
