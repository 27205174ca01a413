//===- FixedPoint.cpp - Real numbers as scaled integers -------------------===//

#include "Transforms/IntegerOnly/FixedPoint.h"

#include "Builder/Tensors.h"
#include "Numerics/Scalars.h"

using namespace mlir;
using namespace mlir::quant_ops;

void Fixed::scaleBy(double factor) {
  double product = scale * factor;
  error = error * factor + std::abs(std::fma(scale, factor, -product)) * bound;
  scale = product;
  step *= factor;
}

double FixedArithmetic::getFinestScale(double range) const {
  if (range <= 0)
    return 1;
  // A double has fewer bits than i64, and divides exactly by a power of two.
  double scale = range / getLimit();
  return isWide() ? std::ldexp(2, std::ilogb(scale)) : scale;
}

Fixed FixedArithmetic::center(ImplicitLocOpBuilder &b, Fixed x) const {
  x.codes = resizeInteger(b, x.codes, type, std::exchange(x.isUnsigned, false));
  if (int64_t zeroPoint = std::exchange(x.zeroPoint, 0))
    x.codes =
        arith::SubIOp::create(b, x.codes, createInteger(b, type, zeroPoint));
  x.error = x.getGreatestError();
  x.relativeError = 0;
  return x;
}

Value quant_ops::shiftAndRound(ImplicitLocOpBuilder &b, Value value,
                               unsigned amount) {
  if (!amount)
    return value;
  Value half = createInteger(b, value.getType(), int64_t(1) << (amount - 1));
  return arith::ShRSIOp::create(b, arith::AddIOp::create(b, value, half),
                                createInteger(b, value.getType(), amount));
}

/// Builds `lhs * rhs / 2^62` of two i64 below 2^62, less than 2 too low. It
/// multiplies their halves, since few targets have a wider product.
static Value multiplyHigh(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  auto high = [&](Value x) { return withConstant<arith::ShRSIOp>(b, x, 31); };
  auto low = [&](Value x) {
    return withConstant<arith::AndIOp>(b, x, INT32_MAX);
  };
  Value lhsHigh = high(lhs), rhsHigh = high(rhs);
  Value first = arith::MulIOp::create(b, lhsHigh, low(rhs));
  Value second = arith::MulIOp::create(b, low(lhs), rhsHigh);
  Value middle = high(arith::AddIOp::create(b, first, second));
  return arith::AddIOp::create(b, arith::MulIOp::create(b, lhsHigh, rhsHigh),
                               middle);
}

Value FixedArithmetic::multiplyCodes(ImplicitLocOpBuilder &b, Fixed x, Fixed y,
                                     int shift) const {
  if (!shift)
    return b.createOrFold<arith::MulIOp>(x.codes, y.codes);
  if (!isWide()) {
    Value lhs = resizeInteger(b, x.codes, b.getI64Type());
    Value rhs = resizeInteger(b, y.codes, b.getI64Type());
    Value product = arith::MulIOp::create(b, lhs, rhs);
    return resizeInteger(b, shiftAndRound(b, product, shift), type);
  }
  // The high product shifts by 62, so the operands move left by the difference.
  // They have the room, as the result is within the limit.
  int excess = std::max(62 - shift, 0);
  int ofX = std::min(excess, 61 - std::ilogb(std::max(x.bound, 1.0)));
  Value lhs = withConstant<arith::ShLIOp>(b, x.codes, ofX);
  Value rhs = withConstant<arith::ShLIOp>(b, y.codes, excess - ofX);
  return shiftAndRound(b, multiplyHigh(b, lhs, rhs), std::max(shift - 62, 0));
}

Fixed FixedArithmetic::rescale(ImplicitLocOpBuilder &b, Fixed x,
                               double scale) const {
  x = center(b, x);
  double ratio = x.scale / scale, bound = x.bound * ratio;
  if (ratio == 1)
    return x;
  Fixed result{{}, scale};
  result.step = x.step;
  if (bound < 0.5) {
    result.codes = createInteger(b, type, 0);
    result.error = x.error + x.getRange();
    return result;
  }
  // A whole multiplier avoids a wider product, and is as good for 8-bit values.
  double tolerance = isWide() ? 0 : 0x1p-21;
  int shift =
      std::abs(ratio - std::round(ratio)) <= ratio * tolerance
          ? 0
          : std::max(std::ilogb(getLimit() / 1.5) - std::ilogb(ratio), 0);
  double multiplier = std::round(std::ldexp(ratio, shift));
  double applied = std::ldexp(multiplier, -shift);
  result.error = x.error +
                 std::abs(std::fma(applied, scale, -x.scale)) * x.bound +
                 getRoundingError(shift) * scale;
  Fixed factor{createInteger(b, type, std::llround(multiplier)), 1, multiplier};
  result.codes = multiplyCodes(b, x, factor, shift);
  result.bound = std::ceil(bound * (1 + 0x1p-21) + getRoundingError(1)) + 1;
  return result;
}

Fixed FixedArithmetic::multiply(ImplicitLocOpBuilder &b, Fixed x,
                                Fixed y) const {
  double bound = x.bound * y.bound;
  int shift = bound > getLimit() ? std::ilogb(bound / getLimit()) + 1 : 0;
  Fixed product{multiplyCodes(b, x, y, shift), std::ldexp(x.scale, shift),
                std::ceil(std::ldexp(bound, -shift) + getRoundingError(shift))};
  product.scaleBy(y.scale);
  product.error += x.error * y.getRange() + y.error * x.getRange() +
                   x.error * y.error + getRoundingError(shift) * product.scale;
  if (bound > 0)
    product.step = std::min(x.step * y.getRange(), y.step * x.getRange());
  return product;
}

Value FixedArithmetic::createCodes(ImplicitLocOpBuilder &b,
                                   ArrayRef<int64_t> codes,
                                   ArrayRef<int64_t> shape) const {
  auto bits = llvm::map_to_vector(codes, [&](int64_t code) {
    return APInt(type.getWidth(), code, /*isSigned=*/true);
  });
  return quant_ops::createConstant(b, shape, type, bits);
}

Fixed FixedArithmetic::createConstant(ImplicitLocOpBuilder &b,
                                      ArrayRef<double> reals,
                                      ArrayRef<int64_t> shape) const {
  double range = 0;
  for (double real : reals)
    range = std::max(range, std::abs(real));
  Fixed result{{}, getFinestScale(range)};
  auto codes = llvm::map_to_vector(reals, [&](double real) -> int64_t {
    double code = std::nearbyint(real / result.scale);
    result.bound = std::max(result.bound, std::abs(code));
    result.error =
        std::max(result.error, std::abs(std::fma(code, result.scale, -real)));
    return code;
  });
  result.codes = createCodes(b, codes, shape);
  return result;
}
