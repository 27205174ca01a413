//===- Bounds.cpp - The values that an integer can have -------------------===//

#include "Analysis/Bounds.h"

#include "Dialect/Constants.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

Bounds Bounds::ofWidth(unsigned width, bool isUnsigned) {
  double half = std::ldexp(0.5, width);
  return isUnsigned ? Bounds{0, 2 * half - 1} : Bounds{-half, half - 1};
}

static double toDouble(Attribute number) {
  auto real = dyn_cast<FloatAttr>(number);
  return real ? real.getValueAsDouble()
              : cast<IntegerAttr>(number).getValue().signedRoundToDouble();
}

/// The numbers that a constant `value` holds, or none.
static SmallVector<double> getNumbers(Value value) {
  if (TypedAttr splat = getSplatConstant(value))
    return {toDouble(splat)};
  if (std::optional<ConstantData> data = ConstantData::get(value))
    return llvm::map_to_vector(llvm::seq(data->size()), [&](int64_t i) {
      return isa<FloatType>(data->getElementType())
                 ? data->getFloat(i)
                 : static_cast<double>(data->getInteger(i));
    });
  if (auto elements = evaluateElements(value))
    return llvm::map_to_vector(*elements, toDouble);
  return {};
}

/// Follows the ops with which front ends compute a zero point at run time.
static Bounds getIntegerBounds(Element element) {
  Bounds all = Bounds::ofWidth(element.getType().getIntOrFloatBitWidth());
  Operation *op = element.getOp();
  if (isa_and_present<arith::ExtSIOp>(op))
    return Bounds::of(element.getOperand(0)).value_or(all);
  if (isa_and_present<arith::ExtUIOp>(op))
    return Bounds::ofWidth(
        element.getOperand(0).getType().getIntOrFloatBitWidth(),
        /*isUnsigned=*/true);
  if (isa_and_present<arith::FPToSIOp>(op)) {
    Clamp clamp = Clamp::match(element.getOperand(0));
    // A NaN may become a number outside the clamp.
    return {
        std::max(std::trunc(std::fmin(clamp.low, clamp.nan)), all.least),
        std::min(std::trunc(std::fmax(clamp.high, clamp.nan)), all.greatest)};
  }
  if (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                      tensor::ExpandShapeOp, tensor::ExtractOp>(op) &&
      isa<RankedTensorType>(op->getOperand(0).getType()))
    return Bounds::of(Element::of(op->getOperand(0))).value_or(all);
  return all;
}

std::optional<Bounds> Bounds::of(Element element) {
  if (!element.getType().isSignlessIntOrFloat())
    return std::nullopt;
  SmallVector<double> numbers = getNumbers(element.skipCopies().value);
  if (numbers.empty())
    return element.getType().isInteger()
               ? std::optional(getIntegerBounds(element))
               : std::nullopt;
  if (!llvm::all_of(numbers, [](double x) { return x == std::trunc(x); }))
    return std::nullopt;
  return Bounds{*llvm::min_element(numbers), *llvm::max_element(numbers)};
}
