//===- Elementwise.cpp - Recognize quantize and dequantize ----------------===//

#include "Conversion/LinalgToQuantOps/Raising.h"
#include "Dialect/Scalars.h"
#include "Dialect/Shapes.h"
#include "Transforms/Support/Broadcasts.h"
#include "Transforms/Support/Evaluate.h"
#include "Transforms/Support/Parameters.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

template <typename... OpTys>
static bool is(Element element) {
  return isa_and_present<OpTys...>(element.getOp());
}

/// Steps over one of `OpTys`, if that is what computes `element`.
template <typename... OpTys>
static bool skip(Element &element) {
  if (!is<OpTys...>(element))
    return false;
  element = element.getOperand(0);
  return true;
}

static unsigned getWidth(Element element) {
  Type type = element.getType();
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0;
}

static bool isInLoop(Value value) {
  return isa<linalg::LinalgOp>(value.getParentBlock()->getParentOp());
}

/// The tensor that holds `element` for each index of a root of `shape`, or
/// null. One that exists only as a scalar is given a generic of its own.
static Value getData(ImplicitLocOpBuilder &b, Element element,
                     ArrayRef<int64_t> shape) {
  if (element.isTensor())
    return element.isInOrder() && getShapeOf(element.value) == shape
               ? element.value
               : Value();
  Operation *def = element.value.getDefiningOp();
  auto owner = def ? dyn_cast<linalg::LinalgOp>(def->getParentOp()) : nullptr;
  if (!owner || getShapeOf(owner->getResult(0)) != shape ||
      !owner.getIndexingMapsArray().back().compose(element.map).isIdentity())
    return {};
  return createGeneric(
      b, owner.getDpsInputs(),
      createEmptyLike(b, owner.getDpsInits()[0], element.getType()),
      owner.getIndexingMapsArray(), owner.getIteratorTypesArray(),
      [&](ImplicitLocOpBuilder &inner, ValueRange arguments) {
        IRMapping mapping;
        mapping.map(owner.getBlock()->getArguments(), arguments);
        for (Operation &op : *owner.getBlock())
          if (inner.clone(op, mapping); &op == def)
            break;
        return mapping.lookup(element.value);
      });
}

//===----------------------------------------------------------------------===//
// Parameters
//===----------------------------------------------------------------------===//

/// Accepts a constant, or a value from outside the loops that is not as large
/// as the data.
static std::optional<Element> getParameter(ImplicitLocOpBuilder &b,
                                           Element element) {
  if (TypedAttr constant = getSplatConstant(element.value))
    return Element{arith::ConstantOp::create(b, constant), {}};
  element = element.skipCopies();
  if (auto fill = element.value.getDefiningOp<linalg::FillOp>())
    element.value = fill.value();
  size_t rank = element.map.getNumDims();
  if (isInLoop(element.value) ||
      (rank > 1 && element.getVaryingAxes().size() == rank))
    return std::nullopt;
  return element;
}

static std::optional<Element> getScale(ImplicitLocOpBuilder &b, Element scale) {
  if (!getSplatConstant(scale.value))
    skip<arith::ExtFOp, arith::TruncFOp>(scale);
  return getParameter(b, scale);
}

/// An integer zero point, which may be written as a float.
static std::optional<Element> getZeroPoint(ImplicitLocOpBuilder &b,
                                           Element element, bool negate) {
  if (TypedAttr constant = getSplatConstant(element.value)) {
    auto real = dyn_cast<FloatAttr>(constant);
    double value =
        real ? real.getValueAsDouble()
             : cast<IntegerAttr>(constant).getValue().signedRoundToDouble();
    // Beyond this, f32 arithmetic on it is not exact.
    if (value != std::trunc(value) || std::abs(value) > 0x1p23)
      return std::nullopt;
    return Element{createInteger(b, b.getI32Type(), negate ? -value : value),
                   {}};
  }
  if (negate && !skip<arith::NegFOp>(element))
    return std::nullopt;
  skip<arith::SIToFPOp>(element);
  while (skip<arith::ExtSIOp>(element))
    continue;
  if (isa<IntegerType>(element.getType()))
    return getParameter(b, element);
  auto reals = evaluateFloats(element.skipCopies().value);
  std::optional<Element> parameter = getParameter(b, element);
  if (!parameter || !reals || !llvm::all_of(*reals, [](double real) {
        return real == std::trunc(real) && std::abs(real) <= 0x1p23;
      }))
    return std::nullopt;
  parameter->value = createMap(
      b, parameter->value, b.getI32Type(),
      [](ImplicitLocOpBuilder &inner, ValueRange v) -> Value {
        return arith::FPToSIOp::create(inner, inner.getI32Type(), v[0]);
      });
  return parameter;
}

//===----------------------------------------------------------------------===//
// Dequantize
//===----------------------------------------------------------------------===//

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
  if (is<arith::SubIOp, arith::AddIOp>(element)) {
    std::optional<Element> zeroPoint =
        getZeroPoint(b, element.getOperand(1), is<arith::AddIOp>(element));
    if (!zeroPoint || isUnsigned)
      return std::nullopt;
    result = {element.getOperand(0), *zeroPoint};
  }
  while (!result.isUnsigned && skip<arith::ExtSIOp>(result.code))
    continue;
  while (skip<arith::ExtUIOp>(result.code))
    result.isUnsigned = true;
  if (!result.zeroPoint.value)
    return result;

  // The difference must not wrap.
  unsigned width = getWidth(element), codeWidth = getWidth(result.code);
  unsigned zeroPointWidth = getWidth(result.zeroPoint);
  if (auto known = dyn_cast_if_present<IntegerAttr>(
          getSplatConstant(result.zeroPoint.value)))
    zeroPointWidth = known.getValue().getSignificantBits();
  if (codeWidth >= width ||
      (width < 32 && std::max(codeWidth + 1, zeroPointWidth) >= width))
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
  bool adds = is<arith::AddFOp>(element);
  std::optional<Element> zeroPoint =
      getZeroPoint(b, element.getOperand(1), adds);
  if (!zeroPoint && !adds)
    zeroPoint = getParameter(b, element.getOperand(1));
  if (!result || result->zeroPoint.value || !zeroPoint)
    return std::nullopt;
  result->zeroPoint = *zeroPoint;
  return result;
}

/// The storage type for codes of `type`, or null if there is none.
static Type getStorageType(Type type, bool isUnsigned, bool hasZeroPoint) {
  if (isa<Float8E4M3FNType, Float8E4M3Type, Float8E5M2Type, Float4E2M1FNType>(
          type))
    return type;
  if (!type.isSignlessInteger())
    return {};
  unsigned width = type.getIntOrFloatBitWidth();
  if (!llvm::is_contained({2u, 4u, 8u, 16u}, width) &&
      (width != 32 || isUnsigned || hasZeroPoint))
    return {};
  return isUnsigned
             ? IntegerType::get(type.getContext(), width, IntegerType::Unsigned)
             : type;
}

Value quant_ops::raiseDequantize(ImplicitLocOpBuilder &b, Element result) {
  Element product = result;
  if (result.getType().isF16() || result.getType().isBF16())
    skip<arith::TruncFOp>(product);
  if (!product.getType().isF32() || !is<arith::MulFOp>(product))
    return {};
  ArrayRef<int64_t> shape = getShapeOf(result.value);
  for (unsigned side : {0, 1}) {
    auto difference = matchDifference(b, product.getOperand(side));
    auto scale =
        difference ? getScale(b, product.getOperand(1 - side)) : std::nullopt;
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
      if (Value codes = raiseQuantize(b, Element::of(parts.storage)))
        parts.storage = codes;
    QuantizedTensorType type =
        BroadcastParameters{*scale, difference->zeroPoint}.build(
            b, shape, storageType, parts);
    return createDequantize(b, result.value.getType(), type, parts);
  }
  return {};
}

//===----------------------------------------------------------------------===//
// Quantize
//===----------------------------------------------------------------------===//

namespace {
/// `clamp(rne(input / scale) + zeroPoint)`, matched from the outside in.
struct Quantization {
  void skipClamp();
  void skipIntegerClamp();
  template <typename AddOp>
  bool skipZeroPoint(ImplicitLocOpBuilder &b);
  bool skipQuotient(ImplicitLocOpBuilder &b);

  Element input;
  BroadcastParameters parameters = {};
  double low = -INFINITY, high = INFINITY;
  bool reciprocal = false;
};
} // namespace

void Quantization::skipClamp() {
  Clamp clamp = Clamp::match(input);
  std::tie(low, high) = std::pair(std::clamp(clamp.low, low, high),
                                  std::clamp(clamp.high, low, high));
  input = clamp.input;
}

void Quantization::skipIntegerClamp() {
  while (is<arith::MaxSIOp, arith::MinSIOp>(input)) {
    auto bound = dyn_cast_if_present<IntegerAttr>(
        getSplatConstant(input.getOperand(1).value));
    if (!bound)
      return;
    double image =
        std::clamp(bound.getValue().signedRoundToDouble(), low, high);
    (is<arith::MaxSIOp>(input) ? low : high) = image;
    input = input.getOperand(0);
  }
}

template <typename AddOp>
bool Quantization::skipZeroPoint(ImplicitLocOpBuilder &b) {
  if (parameters.zeroPoint.value || !is<AddOp>(input))
    return false;
  for (unsigned side : {0, 1}) {
    if (!is<math::RoundEvenOp, arith::FPToSIOp>(input.getOperand(side)))
      continue;
    auto zeroPoint = getZeroPoint(b, input.getOperand(1 - side), false);
    if (!zeroPoint)
      return false;
    parameters.zeroPoint = *zeroPoint;
    input = input.getOperand(side);
    return true;
  }
  return false;
}

/// A scale whose reciprocal in f32 is `factor`.
static std::optional<float> invert(float factor) {
  float scale = 1 / factor;
  for (float candidate :
       {scale, std::nextafter(scale, 0.0f), std::nextafter(scale, 2 * scale)})
    if (std::isnormal(candidate) && 1 / candidate == factor)
      return candidate;
  return std::nullopt;
}

bool Quantization::skipQuotient(ImplicitLocOpBuilder &b) {
  reciprocal = is<arith::MulFOp>(input);
  if (!input.getType().isF32() || (!reciprocal && !is<arith::DivFOp>(input)))
    return false;
  Element operand = input.getOperand(1);
  std::optional<Element> scale;
  if (!reciprocal) {
    scale = getScale(b, operand);
  } else if (std::optional<double> factor = getSplatFloat(operand.value)) {
    if (std::optional<float> inverse = invert(*factor))
      scale = Element{createFloat(b, b.getF32Type(), *inverse), {}};
  } else if (is<arith::DivFOp>(operand) &&
             getSplatFloat(operand.getOperand(0).value) == 1.0) {
    scale = getScale(b, operand.getOperand(1));
  }
  if (!scale)
    return false;
  parameters.scale = *scale;
  input = input.getOperand(0);
  return true;
}

/// Matches down to the quotient, and returns the storage type or null.
static Type matchIntegerCode(ImplicitLocOpBuilder &b, Quantization &q) {
  Type type = q.input.getType();
  if (skip<arith::TruncIOp>(q.input))
    q.skipIntegerClamp();
  bool addsInteger = q.skipZeroPoint<arith::AddIOp>(b);
  bool isUnsigned = is<arith::FPToUIOp>(q.input);
  if (!skip<arith::FPToSIOp, arith::FPToUIOp>(q.input))
    return {};
  if (!addsInteger)
    q.skipClamp();
  q.skipZeroPoint<arith::AddFOp>(b);
  if (!skip<math::RoundEvenOp>(q.input))
    return {};
  if (!q.parameters.zeroPoint.value)
    q.skipClamp();

  unsigned width = type.getIntOrFloatBitWidth();
  isUnsigned |= q.high > llvm::maxIntN(width);
  if (width > 16 || q.low != std::trunc(q.low) ||
      q.high != std::trunc(q.high) ||
      q.low < (isUnsigned ? 0 : llvm::minIntN(width)) ||
      q.high > llvm::maxIntN(width + isUnsigned))
    return {};
  return getStorageType(type, isUnsigned, /*hasZeroPoint=*/true);
}

static Type matchFloatCode(Quantization &q) {
  auto type = cast<FloatType>(q.input.getType());
  auto narrowing = dyn_cast_if_present<arith::TruncFOp>(q.input.getOp());
  if (!narrowing || narrowing.getRoundingmode() ||
      !getStorageType(type, false, false))
    return {};
  q.input = q.input.getOperand(0);
  q.skipClamp();
  double largest =
      APFloat::getLargest(type.getFloatSemantics()).convertToDouble();
  return q.low == -largest && q.high == largest ? type : Type();
}

Value quant_ops::raiseQuantize(ImplicitLocOpBuilder &b, Element result) {
  unsigned width = getWidth(result);
  if (width < 2 || width > 16)
    return {};
  Quantization q{result};
  bool isInteger = result.getType().isInteger();
  Type storageType = isInteger ? matchIntegerCode(b, q) : matchFloatCode(q);
  if (!storageType || !q.skipQuotient(b) || (q.reciprocal && !isInteger))
    return {};
  ArrayRef<int64_t> shape = getShapeOf(result.value);
  Value input = getData(b, q.input, shape);
  if (!input)
    return {};
  // A requantization has both in one body.
  if (!q.input.isTensor())
    if (Value reals = raiseDequantize(b, Element::of(input)))
      input = reals;

  QuantizedParts parts;
  Type type = q.parameters.build(b, shape, storageType, parts);
  auto op = QuantizeOp::create(b, type, input, parts.scale, parts.zeroPoint,
                               IntegerAttr(), IntegerAttr(), q.reciprocal);
  if (isInteger)
    setCodeRange(op, CodeBounds(q.low, q.high));
  return IntReprOp::create(b, op);
}
