//===- FixedPoint.cpp - TFLite's arithmetic on integers -------------------===//

#include "Import/TFLite/FixedPoint.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;

Word Word::ifBelow(int64_t bound, Word below, Word otherwise) const {
  Value isBelow =
      compareWithConstant(*b, arith::CmpIPredicate::slt, value, bound);
  return {*b, b->createOrFold<arith::SelectOp>(isBelow, below.value,
                                               otherwise.value)};
}

Word Word::countLeadingZeros() const {
  return {*b, math::CountLeadingZerosOp::create(*b, value)};
}

Word Word::lookUp(Value table, bool isUnsigned) const {
  Value index = arith::IndexCastUIOp::create(*b, b->getIndexType(), value);
  return {*b, resizeInteger(*b, tensor::ExtractOp::create(*b, table, index),
                            b->getI32Type(), isUnsigned)};
}

Multiplier tflite::toMultiplier(double ratio) {
  Multiplier result = Multiplier(std::fabs(ratio)).flushed();
  result.shift = std::max(result.shift, Multiplier::kMinShift);
  if (ratio < 0)
    result.multiplier = -result.multiplier;
  return result;
}

int64_t tflite::getUpperHalf(Multiplier multiplier) {
  return std::min<int64_t>((multiplier.multiplier + 0x8000) >> 16, INT16_MAX);
}

Word tflite::multiplyHigh(Word x, Word y) {
  return {*x.b, quant_ops::multiplyHigh(*x.b, x, y)};
}

Word tflite::shiftRounding(Word x, int64_t count) {
  return count == 0 ? x : shiftRounding(x, x.like(count));
}

Word tflite::shiftRounding(Word x, Word count) {
  return {*x.b, roundingShift(*x.b, x, count - 1)};
}

Word tflite::rescale(Word x, Multiplier multiplier) {
  int64_t right = multiplier.shift - 31;
  return shiftRounding(multiplyHigh(x << std::max<int64_t>(-right, 0),
                                    x.like(multiplier.multiplier)),
                       std::max<int64_t>(right, 0));
}

int64_t tflite::getInputRadius(Multiplier multiplier, int64_t integerBits) {
  double largest = std::ldexp(static_cast<double>((1 << integerBits) - 1),
                              static_cast<int>(multiplier.shift - integerBits));
  return static_cast<int64_t>(std::min<double>(largest, INT32_MAX));
}

static Word toFixed(Word like, double real, int integerBits = 0) {
  return like.like(std::llround(std::ldexp(real, 31 - integerBits)));
}

static Word shiftSaturating(Word x, int64_t count) {
  return (x.to(64) << count).clamp(INT32_MIN, INT32_MAX).to(32);
}

/// Taylor's series around -1/8, for an `x` from -1/4 to 0.
static Word exponentiateQuarter(Word x) {
  Word centre = toFixed(x, std::exp(-0.125)), d = x + toFixed(x, 0.125);
  Word square = multiplyHigh(d, d);
  Word higher =
      shiftRounding(multiplyHigh(square, square), 2) + multiplyHigh(square, d);
  Word rest =
      shiftRounding(multiplyHigh(higher, toFixed(x, 1.0 / 3)) + square, 1);
  return centre + multiplyHigh(centre, d + rest);
}

Word tflite::exponentiate(Word x, int64_t integerBits) {
  int64_t quarter = int64_t(1) << (29 - integerBits);
  Word fraction = (x & (quarter - 1)) - quarter, quarters = fraction - x;
  Word result = exponentiateQuarter(fraction << integerBits);
  // Each bit of the whole quarters is a factor.
  for (int bit = 0; bit < integerBits + 2; ++bit) {
    Word factor = toFixed(x, std::exp(-std::ldexp(0.25, bit)));
    result = (quarters & (quarter << bit))
                 .ifBelow(1, result, multiplyHigh(result, factor));
  }
  return x.ifBelow(0, result, x.like(INT32_MAX));
}

/// Builds `2 / (1 + x)` with two integer bits, by three steps of Newton's
/// method.
static Word getTwoOverOnePlus(Word x) {
  Word half = (x >> 1) + (1 << 30);
  Word guess =
      toFixed(x, 48.0 / 17, 2) + multiplyHigh(half, toFixed(x, -32.0 / 17, 2));
  for (int step = 0; step < 3; ++step) {
    Word error = toFixed(x, 1, 2) - multiplyHigh(half, guess);
    guess = guess + shiftSaturating(multiplyHigh(guess, error), 2);
  }
  return guess;
}

Word tflite::getOneOverOnePlus(Word x) {
  return shiftSaturating(getTwoOverOnePlus(x), 1);
}

Word tflite::getOneMinusOverOnePlus(Word x) {
  return shiftSaturating(getTwoOverOnePlus(x) - toFixed(x, 1, 2), 2);
}
