//===- Multiplier.cpp - Rescaling in fixed point --------------------------===//

#include "Numerics/Codes.h"

#include "Numerics/Scalars.h"

using namespace mlir;
using namespace mlir::quant_ops;
using arith::CmpIPredicate;

// An f64 is `1.m * 2^(field - 1023)`, and the multiplier is its top 31 bits.
// Adding half of the last of them to the bits rounds it, and a carry out of the
// mantissa moves into the exponent, as it should.
static constexpr int64_t kDroppedBits = 22;
static constexpr int64_t kHalf = int64_t(1) << (kDroppedBits - 1);
static constexpr int64_t kLeadingOne = 1 << 30;
static constexpr int64_t kShiftOfFieldZero = 1053;

Multiplier::Multiplier(double ratio) {
  int64_t bits = llvm::bit_cast<int64_t>(ratio) + kHalf;
  multiplier = ((bits >> kDroppedBits) & (kLeadingOne - 1)) | kLeadingOne;
  shift = kShiftOfFieldZero - (bits >> 52);
}

Multiplier Multiplier::flushed() const {
  Multiplier result = *this;
  if (shift > kMaxShift) {
    result.multiplier = 0;
    result.shift = kMaxShift;
  }
  return result;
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

Value quant_ops::applyMultiplier(ImplicitLocOpBuilder &b, Value difference,
                                 Value multiplier, Value shift,
                                 bool roundsTwice, bool shiftIsInRange) {
  Type i64 = b.getI64Type();
  auto constant = [&](int64_t value) { return createInteger(b, i64, value); };
  auto select = [&](Value condition, Value onTrue, Value onFalse) {
    return b.createOrFold<arith::SelectOp>(condition, onTrue, onFalse);
  };
  Value n = resizeInteger(b, shift, i64);
  if (!shiftIsInRange)
    n = withConstant<arith::MinSIOp>(
        b, withConstant<arith::MaxSIOp>(b, n, Multiplier::kMinShift),
        Multiplier::kMaxShift);

  Value product =
      arith::MulIOp::create(b, difference, resizeInteger(b, multiplier, i64));
  Value half = b.createOrFold<arith::ShLIOp>(
      constant(1), withConstant<arith::SubIOp>(b, n, 1));
  Value sum = arith::AddIOp::create(b, product, half);
  if (roundsTwice) {
    Value isNegative =
        compareWithConstant(b, CmpIPredicate::slt, difference, 0);
    Value nudge =
        select(isNegative, constant(-kLeadingOne), constant(kLeadingOne));
    Value applies = compareWithConstant(b, CmpIPredicate::sgt, n, 31);
    sum =
        b.createOrFold<arith::AddIOp>(sum, select(applies, nudge, constant(0)));
  }
  Value result = arith::ShRSIOp::create(b, sum, n);
  if (shiftIsInRange)
    return result;

  Value sign = withConstant<arith::MinSIOp>(
      b, withConstant<arith::MaxSIOp>(b, difference, -1), 1);
  Value saturated = withConstant<arith::MulIOp>(b, sign, int64_t(1) << 40);
  result = select(
      compareWithConstant(b, CmpIPredicate::slt, shift, Multiplier::kMinShift),
      saturated, result);
  return select(
      compareWithConstant(b, CmpIPredicate::sgt, shift, Multiplier::kMaxShift),
      constant(0), result);
}

Value quant_ops::multiplyHigh(ImplicitLocOpBuilder &b, Value x, Value y,
                              bool rounds) {
  Value wide = resizeInteger(b, x, b.getI64Type());
  wide =
      b.createOrFold<arith::MulIOp>(wide, resizeInteger(b, y, wide.getType()));
  if (rounds)
    wide = withConstant<arith::AddIOp>(b, wide, kLeadingOne);
  return b.createOrFold<arith::TruncIOp>(
      x.getType(), withConstant<arith::ShRSIOp>(b, wide, 31),
      arith::IntegerOverflowFlags::nsw);
}

Value quant_ops::roundingShift(ImplicitLocOpBuilder &b, Value x,
                               Value countLessOne, bool tiesAway) {
  Type type = x.getType();
  if (tiesAway)
    x = b.createOrFold<arith::AddIOp>(
        x, withConstant<arith::ShRSIOp>(b, x, getScalarWidth(type) - 1));
  Value halves = b.createOrFold<arith::ShRSIOp>(x, countLessOne);
  halves = b.createOrFold<arith::AddIOp>(halves, createInteger(b, type, 1),
                                         arith::IntegerOverflowFlags::nsw);
  return withConstant<arith::ShRSIOp>(b, halves, 1);
}
