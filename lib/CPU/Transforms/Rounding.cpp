//===- Rounding.cpp - Rounding to a code in fewer steps -------------------===//

#include "CPU/Transforms/ShortenBodies.h"

#include "CPU/IR/Kernel.h"
#include "CPU/Vectorization/Vectorize.h"
#include "Dialect/Constants.h"
#include "Numerics/Codes.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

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

/// Returns a bound on the magnitude of an integer that is read as signed.
static double getIntegerMagnitude(Value x) {
  auto getLimit = [](Value v) {
    return std::ldexp(1.0, static_cast<int>(getScalarWidth(v.getType())));
  };
  Operation *op = x.getDefiningOp();
  double bound = INFINITY;
  APInt constant;
  if (isa_and_present<arith::ExtUIOp, arith::ExtSIOp>(op))
    bound = getLimit(op->getOperand(0));
  else if (isa_and_present<arith::AddIOp, arith::SubIOp>(op) &&
           matchPattern(op->getOperand(1), m_ConstantInt(&constant)))
    bound = getIntegerMagnitude(op->getOperand(0)) +
            std::fabs(constant.signedRoundToDouble());
  return std::min(bound, getLimit(x) / 2);
}

/// Returns the constant whose elements the body's `argument` takes, if any.
static std::optional<ConstantData> getConstantInput(BlockArgument argument) {
  Operation *owner = argument.getOwner()->getParentOp();
  unsigned number = argument.getArgNumber();
  if (auto kernel = dyn_cast<cpu::KernelOp>(owner); kernel && number > 0)
    return ConstantData::get(kernel.getExtras()[number - 1]);
  auto generic = dyn_cast<linalg::GenericOp>(owner);
  if (!generic || number >= generic.getNumDpsInputs())
    return std::nullopt;
  return ConstantData::get(generic.getInputs()[number]);
}

static double getLargest(const ConstantData &data) {
  double largest = 0;
  for (int64_t i = 0; i < (data.isSplat() ? 1 : data.size()); ++i) {
    double magnitude = std::fabs(data.getFloat(i));
    largest = std::isnan(magnitude) ? INFINITY : std::max(largest, magnitude);
  }
  return largest;
}

/// Returns a bound on the magnitude of a float: infinity if it may be that, or
/// NaN.
static double getMagnitude(Value x, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 6;
  // Far enough below the largest f32 to allow for each step's rounding.
  constexpr double kLargest = 0x1p120;
  Operation *op = x.getDefiningOp();
  if (!x.getType().isF32() || depth > kMaxDepth)
    return INFINITY;
  if (!op) {
    std::optional<ConstantData> data = getConstantInput(cast<BlockArgument>(x));
    return data ? getLargest(*data) : INFINITY;
  }
  auto operand = [&](unsigned i) {
    return getMagnitude(op->getOperand(i), depth + 1);
  };
  double bound = INFINITY;
  APFloat constant(0.0F);
  if (matchPattern(x, m_ConstantFloat(&constant)))
    bound = std::fabs(constant.convertToDouble());
  else if (isa<arith::SIToFPOp>(op))
    bound = getIntegerMagnitude(op->getOperand(0));
  else if (isa<arith::UIToFPOp>(op))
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

/// Where the code that `op` makes is widened, centred on `z` and converted to
/// f32 again, takes that from `rounded`, which is the same plus `kRounder`.
static void skipCode(ImplicitLocOpBuilder &b, arith::TruncIOp op, int64_t z,
                     Value rounded) {
  SmallVector<Value> centred;
  for (Operation *extension : op->getUsers()) {
    if (op.hasNoSignedWrap()
            ? !isa<arith::ExtSIOp>(extension)
            : !isa<arith::ExtUIOp>(extension) || !op.hasNoUnsignedWrap())
      continue;
    if (z == 0)
      centred.push_back(extension->getResult(0));
    for (Operation *user : extension->getUsers())
      if (isa<arith::SubIOp>(user) &&
          user->getResult(0).getType().isInteger(32) &&
          getConstantIntValue(user->getOperand(1)) == z)
        centred.push_back(user->getResult(0));
  }
  for (Value value : centred)
    for (Operation *user : value.getUsers())
      if (isa<arith::SIToFPOp>(user) && user->getResult(0).getType().isF32())
        user->replaceAllUsesWith(arith::SubFOp::create(
            b, rounded, createFloat(b, rounded.getType(), kRounder)));
}

/// Rewrites `trunc(fptosi(clamp(roundeven(x) + z)))`, and tells the truncation
/// that nothing is lost. If `x` surely fits i32, it can be converted first, and
/// packing then clamps. Otherwise clamping first makes the rounding an
/// addition.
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
  bool replacesNaN = peelNaNToZero(x) && *min < z;
  double magnitude = getMagnitude(x);
  x = avoidDivision(b, x, *min - z, *max - z, target);
  // This leaves room for the zero point and for rounding.
  constexpr double kLargestConverted = 0x1.fp30;
  if (magnitude < kLargestConverted &&
      cpu::BodyVectorizer::isPacked(op, target)) {
    Value code = arith::FPToSIOp::create(b, b.getI32Type(),
                                         math::RoundEvenOp::create(b, x));
    code = withConstant<arith::AddIOp>(b, code, z);
    code = withConstant<arith::MaxSIOp>(b, code, *min);
    return op.getInMutable().set(withConstant<arith::MinSIOp>(b, code, *max));
  }
  if (replacesNaN && std::isinf(magnitude))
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
  skipCode(b, op, z, x);
}

void cpu::shortenRounding(Block &body, const Target &target) {
  // From the end, while the integers that bound each value are still there.
  body.walk<WalkOrder::PostOrder, ReverseIterator>(
      [&](arith::TruncIOp trunc) { shorten(trunc, target); });
}
