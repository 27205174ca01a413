//===- Dequantize.cpp - Recognize dequantize ------------------------------===//

#include "Conversion/Common/Broadcasts.h"
#include "Conversion/LinalgToQuantOps/Raising.h"
#include "Dialect/Shapes.h"

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// `f32(code - zeroPoint)`.
struct Difference {
  Element code, zeroPoint = {};
  bool isUnsigned = false;
};
} // namespace

/// Matches a code that is extended, and perhaps has a zero point subtracted.
static std::optional<Difference>
matchIntegers(ImplicitLocOpBuilder &b, Element element, bool isUnsigned) {
  Difference result{element, {}, isUnsigned};
  std::optional<ZeroPoint> zeroPoint;
  if (is<arith::SubIOp, arith::AddIOp>(element)) {
    zeroPoint =
        ZeroPoint::match(b, element.getOperand(1), is<arith::AddIOp>(element));
    if (!zeroPoint || isUnsigned)
      return std::nullopt;
    result = {element.getOperand(0), zeroPoint->element};
  }
  while (!result.isUnsigned && skip<arith::ExtSIOp>(result.code))
    continue;
  while (skip<arith::ExtUIOp>(result.code))
    result.isUnsigned = true;
  if (!zeroPoint || hasNoSignedWrap(element))
    return result;

  // Our difference is exact, so this one must not wrap.
  Bounds codes = Bounds::ofWidth(getWidth(result.code), result.isUnsigned);
  if (!Bounds::ofWidth(getWidth(element)).contains(codes + -zeroPoint->bounds))
    return std::nullopt;
  return result;
}

static std::optional<Difference> matchDifference(ImplicitLocOpBuilder &b,
                                                 Element element) {
  if (is<arith::SIToFPOp, arith::UIToFPOp>(element))
    return matchIntegers(b, element.getOperand(0),
                         is<arith::UIToFPOp>(element));
  if (skip<arith::ExtFOp>(element) && getWidth(element) <= 8)
    return Difference{element};
  if (!element.getType().isF32() ||
      !is<arith::SubFOp, arith::AddFOp>(element) ||
      !is<arith::SIToFPOp, arith::UIToFPOp>(element.getOperand(0)))
    return std::nullopt;
  std::optional<Difference> result = matchDifference(b, element.getOperand(0));
  if (!result || result->zeroPoint.value)
    return std::nullopt;
  Element operand = element.getOperand(1);
  bool adds = is<arith::AddFOp>(element);
  if (std::optional<ZeroPoint> zeroPoint = ZeroPoint::match(b, operand, adds)) {
    result->zeroPoint = zeroPoint->element;
    return result;
  }
  // A float zero point holds the rest, even an integer that f32 rounds.
  if (adds && !skip<arith::NegFOp>(operand))
    return std::nullopt;
  std::optional<Element> real = skip<arith::SIToFPOp>(operand)
                                    ? getParameter(b, operand)
                                    : getRealParameter(b, operand);
  if (!real)
    return std::nullopt;
  result->zeroPoint = convertParameter(b, *real, b.getF32Type());
  return result;
}

FailureOr<Value> quant_ops::raiseDequantize(TentativeBuilder &b,
                                            Element result) {
  Element product = result;
  if (result.getType().isF16() || result.getType().isBF16())
    skipNarrowing(product);
  if (!product.getType().isF32() || !is<arith::MulFOp>(product))
    return b.refuse("it does not end in an f32 product, as a dequantize does");
  ArrayRef<int64_t> shape = getShapeOf(result.value);
  for (unsigned side : {0, 1}) {
    auto difference = matchDifference(b, product.getOperand(side));
    auto scale = difference ? getRealParameter(b, product.getOperand(1 - side))
                            : std::nullopt;
    if (!scale)
      continue;
    Type storageType =
        getStorageType(difference->code.getType(), difference->isUnsigned,
                       bool(difference->zeroPoint.value));
    QuantizedParts parts;
    if (!storageType || !(parts.storage = getData(b, difference->code, shape)))
      continue;
    // A fake quantization has both in one body.
    if (!difference->code.isTensor())
      parts.storage =
          raiseQuantize(b, Element::of(parts.storage)).value_or(parts.storage);
    QuantizedTensorType type =
        BroadcastParameters{*scale, difference->zeroPoint}.build(
            b, shape, storageType, parts);
    return createDequantize(b, result.value.getType(), type, parts);
  }
  return b.refuse("its factors are not a scale and the exact difference of a "
                  "code and a zero point");
}
