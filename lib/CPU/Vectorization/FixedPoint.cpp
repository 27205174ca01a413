//===- FixedPoint.cpp - Instructions for the steps of a rescale -----------===//

#include "CPU/Vectorization/Vectorize.h"

#include "CPU/Target/Intrinsics.h"
#include "Numerics/Scalars.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Whether an i64 holds a value that fits i32.
static bool isWidened(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return llvm::isInt<32>(*constant);
  auto extension = value.getDefiningOp<arith::ExtSIOp>();
  return extension && getScalarWidth(extension.getIn().getType()) <= 32;
}

/// Calls an intrinsic on each register of two vectors.
static Value callOnRegisters(VectorBuilder &b, StringRef name, Value lhs,
                             Value rhs, ValueRange flags = {}) {
  int64_t first = 0, lanes = b.target.lanes;
  rhs = b.resize(rhs, llvm::alignTo(getLanes(rhs), lanes));
  return b.mapParts(lhs, lanes, [&](Value part) {
    SmallVector<Value> operands = {
        part, b.slice(rhs, std::exchange(first, first + lanes), lanes)};
    llvm::append_range(operands, flags);
    return callIntrinsic(b, name, part.getType(), operands);
  });
}

/// The instruction saturates, so the truncation must not be one that wraps.
Value BodyVectorizer::widenMultiplyHigh(arith::TruncIOp op) {
  Value wide = op.getIn();
  if (!op.hasNoSignedWrap() || !wide.getType().isInteger(64) ||
      !peel<arith::ShRSIOp>(wide, 31))
    return {};
  bool rounds = peel<arith::AddIOp>(wide, 1 << 30);
  auto product = wide.getDefiningOp<arith::MulIOp>();
  if (!product || !llvm::all_of(product.getOperands(), isWidened))
    return {};
  auto factors = llvm::map_to_vector(product.getOperands(), [&](Value factor) {
    if (auto extension = factor.getDefiningOp<arith::ExtSIOp>())
      factor = extension.getIn();
    return resizeInteger(b, getVector(factor), op.getType());
  });
  return callOnRegisters(
      b, rounds ? b.target.multiplyHighRounding : b.target.multiplyHigh,
      factors[0], factors[1]);
}

/// Matches `((x >> count) + 1) >> 1`, where the sum does not wrap.
Value BodyVectorizer::widenRoundingShift(arith::ShRSIOp op) {
  auto sum = op.getLhs().getDefiningOp<arith::AddIOp>();
  Value halves = op;
  if (!sum || !sum.hasNoSignedWrap() || !peel<arith::ShRSIOp>(halves, 1) ||
      !peel<arith::AddIOp>(halves, 1))
    return {};
  auto shift = halves.getDefiningOp<arith::ShRSIOp>();
  if (!shift)
    return {};
  // It shifts to the left, by a count that may be negative.
  Value left = withConstant<arith::XOrIOp>(b, getVector(shift.getRhs()), -1);
  auto flag = [&](bool isSet) { return createInteger(b, op.getType(), isSet); };
  return callOnRegisters(b, b.target.shiftRounding, getVector(shift.getLhs()),
                         left, {flag(false), flag(true), flag(false)});
}

Value BodyVectorizer::widenFixedPoint(Operation &op) {
  if (b.target.multiplyHigh.empty() || !op.getResult(0).getType().isInteger(32))
    return {};
  if (auto trunc = dyn_cast<arith::TruncIOp>(op))
    return widenMultiplyHigh(trunc);
  if (auto shift = dyn_cast<arith::ShRSIOp>(op))
    return widenRoundingShift(shift);
  return {};
}
