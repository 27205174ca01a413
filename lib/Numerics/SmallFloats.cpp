//===- SmallFloats.cpp - Encoding and decoding fp8, fp6 and fp4 -----------===//

#include "Numerics/Formats.h"

#include "Numerics/Scalars.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using arith::CmpIPredicate;

namespace {
/// How the fields of a small float relate to those of an f32.
struct SmallFloat {
  explicit SmallFloat(FloatType type)
      : semantics(type.getFloatSemantics()), width(type.getWidth()),
        mantissaBits(type.getFPMantissaWidth() - 1),
        minExponent(APFloat::semanticsMinExponent(semantics)),
        shift(23 - mantissaBits), rebias((126 + minExponent) << 23),
        maxCode(getCode(APFloat::getLargest(semantics))),
        step(std::ldexp(1.0, minExponent - mantissaBits)),
        hasNegativeZero(
            APFloat::getZero(semantics, /*Negative=*/true).isNegative()) {}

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
  /// If not, the code with just the sign bit is NaN, as in the FNUZ formats.
  bool hasNegativeZero;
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
  Value isSubnormal = compareWithConstant(b, CmpIPredicate::slt, magnitude,
                                          1 << format.mantissaBits);
  Value bits = arith::SelectOp::create(
      b, isSubnormal, subnormal,
      withConstant<arith::AddIOp>(b, shifted, format.rebias));
  if (format.maxCode < magnitudeMask) {
    Value isSpecial =
        compareWithConstant(b, CmpIPredicate::sgt, magnitude, format.maxCode);
    bits = arith::SelectOp::create(
        b, isSpecial, withConstant<arith::OrIOp>(b, shifted, 0x7f800000), bits);
  }
  bits = arith::OrIOp::create(b, bits,
                              withConstant<arith::AndIOp>(b, code, INT32_MIN));
  if (!format.hasNegativeZero)
    bits = arith::SelectOp::create(
        b, compareWithConstant(b, CmpIPredicate::eq, code, ~magnitudeMask),
        createInteger(b, i32, 0x7fc00000), bits);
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
      b, compareWithConstant(b, CmpIPredicate::slt, magnitude, minNormal),
      subnormal, normal);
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
  if (!format.hasNegativeZero)
    sign = arith::SelectOp::create(
        b, compareWithConstant(b, CmpIPredicate::eq, code, 0), code, sign);
  code = arith::OrIOp::create(b, code, sign);

  int64_t nanCode =
      APFloat::semanticsHasNaN(format.semantics)
          ? SmallFloat::getCode(APFloat::getQNaN(format.semantics))
          : 0;
  Value isNaN =
      compareWithConstant(b, CmpIPredicate::sgt, magnitude, 0x7f800000);
  code = arith::SelectOp::create(
      b, isNaN, createInteger(b, b.getI32Type(), nanCode), code);
  return arith::BitcastOp::create(
      b, type, resizeInteger(b, code, b.getIntegerType(format.width)));
}
