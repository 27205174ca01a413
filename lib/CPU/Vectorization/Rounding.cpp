//===- Rounding.cpp - Rounding to a code in fewer steps -------------------===//

#include "CPU/Vectorization/Vectorize.h"
#include "Numerics/Codes.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// Adding this to an f32 below 2^22 rounds it to an integer, ties to even, and
/// leaves that integer in the low bits.
static constexpr float kRounder = 0x1.8p23F;

/// Matches `OpTy(rest, constant)` with a small integer constant. Sets `value`
/// to `rest`, and returns the constant.
template <typename OpTy>
static std::optional<int64_t> peelConstant(Value &value) {
  auto op = value.getDefiningOp<OpTy>();
  APFloat constant(0.0F);
  if (!op || !op.getType().isF32() ||
      !matchPattern(op.getRhs(), m_ConstantFloat(&constant)) ||
      !constant.isInteger() || std::fabs(constant.convertToFloat()) > 0x1p20F)
    return std::nullopt;
  value = op.getLhs();
  return static_cast<int64_t>(constant.convertToFloat());
}

/// Returns a bound on the magnitude of a scalar: infinity if it may be that, or
/// NaN.
static double getMagnitude(Value x, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 6;
  // Far enough below the largest f32 to allow for each step's rounding.
  constexpr double kLargest = 0x1p120;
  Operation *op = x.getDefiningOp();
  if (!op || !x.getType().isF32() || depth > kMaxDepth)
    return INFINITY;
  auto operand = [&](unsigned i) {
    return getMagnitude(op->getOperand(i), depth + 1);
  };
  double bound = INFINITY;
  APFloat constant(0.0F);
  if (matchPattern(x, m_ConstantFloat(&constant)))
    bound = std::fabs(constant.convertToDouble());
  else if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    bound = std::ldexp(
        1.0,
        static_cast<int>(op->getOperand(0).getType().getIntOrFloatBitWidth()));
  else if (isa<arith::AddFOp, arith::SubFOp>(op))
    bound = operand(0) + operand(1);
  else if (isa<arith::MulFOp>(op))
    bound = operand(0) * operand(1);
  else if (isa<arith::DivFOp>(op) &&
           matchPattern(op->getOperand(1), m_ConstantFloat(&constant)))
    bound = operand(0) / std::fabs(constant.convertToDouble());
  return bound < kLargest ? bound : INFINITY;
}

/// Matches `select(isnan(rest), 0, rest)`, and sets `value` to `rest`.
static bool peelNaNToZero(Value &value) {
  auto select = value.getDefiningOp<arith::SelectOp>();
  auto test = select ? select.getCondition().getDefiningOp<arith::CmpFOp>()
                     : arith::CmpFOp();
  if (!test || test.getPredicate() != arith::CmpFPredicate::UNO ||
      test.getLhs() != select.getFalseValue() ||
      test.getRhs() != select.getFalseValue() ||
      !matchPattern(select.getTrueValue(), m_AnyZeroFloat()))
    return false;
  value = select.getFalseValue();
  return true;
}

/// Whether `quotient` and the division by `divisor` round to the same integer
/// wherever that is from `min` to `max`. The two differ by a few units in the
/// last place at most, so only dividends next to a tie need trying.
static bool roundsLikeDivision(function_ref<float(float)> quotient,
                               float divisor, int64_t min, int64_t max) {
  constexpr int32_t kNeighbours = 16;
  for (int64_t below = min; below < max; ++below) {
    auto tie =
        llvm::bit_cast<int32_t>((static_cast<float>(below) + 0.5F) * divisor);
    for (int32_t bits = tie - kNeighbours; bits <= tie + kNeighbours; ++bits) {
      auto x = llvm::bit_cast<float>(bits);
      if (std::nearbyint(quotient(x)) != std::nearbyint(x / divisor))
        return false;
    }
  }
  return true;
}

/// Replaces a division by a constant with products, if they round to the same
/// integers from `min` to `max`.
static Value avoidDivision(ImplicitLocOpBuilder &b, Value x, int64_t min,
                           int64_t max, const cpu::Target &target) {
  auto division = x.getDefiningOp<arith::DivFOp>();
  APFloat constant(0.0F);
  if (!division || !target.hasFusedMultiplyAdd || max - min > UINT8_MAX ||
      !matchPattern(division.getRhs(), m_ConstantFloat(&constant)) ||
      !constant.isNormal() || std::abs(ilogb(constant)) > 64)
    return x;
  // Both parts of the reciprocal have one sign, so that infinities stay so.
  float divisor = constant.convertToFloat();
  double reciprocal = 1.0 / divisor;
  auto high = static_cast<float>(reciprocal);
  if (std::fabs(high) > std::fabs(reciprocal))
    high = std::nextafter(high, 0.0F);
  auto low = static_cast<float>(reciprocal - high);
  if (!roundsLikeDivision([&](float v) { return std::fma(v, high, v * low); },
                          divisor, min, max))
    return x;

  Value dividend = division.getLhs();
  Value factor = createFloat(b, x.getType(), high);
  if (low == 0)
    return arith::MulFOp::create(b, dividend, factor);
  Value rest =
      arith::MulFOp::create(b, dividend, createFloat(b, x.getType(), low));
  return math::FmaOp::create(b, dividend, factor, rest);
}

/// Rewrites `trunc(fptosi(clamp(roundeven(x) + z)))`. Clamping first makes the
/// rounding an addition, and tells the truncation that nothing is lost.
static void shorten(arith::TruncIOp op, const cpu::Target &target) {
  auto conversion = op.getIn().getDefiningOp<arith::FPToSIOp>();
  if (!conversion || !conversion.getType().isInteger(32))
    return;
  Value x = conversion.getIn();
  std::optional<int64_t> max = peelConstant<arith::MinNumFOp>(x);
  std::optional<int64_t> min = peelConstant<arith::MaxNumFOp>(x);
  if (!min || !max)
    return;
  unsigned width = op.getType().getIntOrFloatBitWidth();
  if (llvm::isIntN(width, *min) && llvm::isIntN(width, *max))
    op.setOverflowFlags(arith::IntegerOverflowFlags::nsw);
  else if (llvm::isUIntN(width, *min) && llvm::isUIntN(width, *max))
    op.setOverflowFlags(arith::IntegerOverflowFlags::nuw);

  int64_t z = peelConstant<arith::AddFOp>(x).value_or(0);
  auto rounding = x.getDefiningOp<math::RoundEvenOp>();
  if (!rounding || *min > *max)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  x = rounding.getOperand();
  // The clamp below gives a NaN the least code.
  bool replacesNaN =
      peelNaNToZero(x) && *min < z && std::isinf(getMagnitude(x));
  x = avoidDivision(b, x, *min - z, *max - z, target);
  if (replacesNaN)
    x = replaceNaNWithZero(b, x);
  for (auto [bound, isInside] : {std::pair(*min, arith::CmpFPredicate::OGT),
                                 std::pair(*max, arith::CmpFPredicate::OLT)}) {
    Value limit = createFloat(b, x.getType(), static_cast<double>(bound - z));
    x = arith::SelectOp::create(b, arith::CmpFOp::create(b, isInside, x, limit),
                                x, limit);
  }
  x = arith::AddFOp::create(b, x, createFloat(b, x.getType(), kRounder));
  Value code = withConstant<arith::AddIOp>(
      b, arith::BitcastOp::create(b, b.getI32Type(), x),
      z - llvm::bit_cast<int32_t>(kRounder));
  op.getInMutable().set(code);
}

void cpu::shortenRounding(Operation *op, const Target &target) {
  op->walk([&](arith::TruncIOp trunc) { shorten(trunc, target); });
  IRRewriter rewriter(op->getContext());
  (void)runRegionDCE(rewriter, op->getRegions());
}
