//===- Rounding.cpp - Rounding to a code in fewer steps -------------------===//

#include "CPU/Codegen/Generate.h"
#include "Dialect/Scalars.h"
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

/// Rewrites `trunc(fptosi(clamp(roundeven(x) + z)))`. Clamping first makes the
/// rounding an addition, and tells the truncation that nothing is lost.
static void shorten(arith::TruncIOp op) {
  auto conversion = op.getIn().getDefiningOp<arith::FPToSIOp>();
  if (!conversion || !conversion.getType().isInteger(32))
    return;
  Value x = conversion.getIn();
  std::optional<int64_t> max = peelConstant<arith::MinNumFOp>(x);
  std::optional<int64_t> min = peelConstant<arith::MaxNumFOp>(x);
  int64_t z = peelConstant<arith::AddFOp>(x).value_or(0);
  auto rounding = x.getDefiningOp<math::RoundEvenOp>();
  if (!min || !max || !rounding)
    return;

  ImplicitLocOpBuilder b(op.getLoc(), op);
  x = rounding.getOperand();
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

  unsigned width = op.getType().getIntOrFloatBitWidth();
  if (llvm::isIntN(width, *min) && llvm::isIntN(width, *max))
    op.setOverflowFlags(arith::IntegerOverflowFlags::nsw);
  else if (llvm::isUIntN(width, *min) && llvm::isUIntN(width, *max))
    op.setOverflowFlags(arith::IntegerOverflowFlags::nuw);
}

void cpu::shortenRounding(Operation *op) {
  op->walk(shorten);
  IRRewriter rewriter(op->getContext());
  (void)runRegionDCE(rewriter, op->getRegions());
}
