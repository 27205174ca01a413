//===- Parameters.cpp - What is known of quantized values -----------------===//

#include "Analysis/Parameters.h"

#include "Dialect/Shapes.h"
#include "Numerics/Scalars.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

CodeRange quant_ops::getCodeRange(Value quantized) {
  if (auto op = quantized.getDefiningOp<QuantizeOp>())
    return op.getCodeRange();
  if (auto op = quantized.getDefiningOp<RequantizeOp>())
    return op.getCodeRange();
  QuantizedTensorType type = getQuantizedType(quantized);
  return {type.getStorageMin(), type.getStorageMax()};
}

CodeRange quant_ops::getCentredRange(Value quantized) {
  auto [qmin, qmax] = getCodeRange(quantized);
  auto [least, greatest] = getZeroPointBounds(quantized);
  return {qmin - greatest, qmax - least};
}

/// The operand that gives a parameter of `quantized`, or else the quantized
/// value that it was first a part of.
template <typename PartOp>
static Value getParameterSource(Value quantized) {
  while (auto op = quantized.getDefiningOp<ParameterizedOpInterface>()) {
    Value operand =
        std::is_same_v<PartOp, ScaleOp> ? op.getScale() : op.getZeroPoint();
    auto part = operand.getDefiningOp<PartOp>();
    if (!part)
      return operand;
    quantized = part.getInput();
  }
  return quantized;
}

bool quant_ops::hasPositiveScales(Value quantized) {
  if (auto scales = getConstantScales(quantized))
    return llvm::all_of(*scales,
                        [](float s) { return s > 0 && std::isfinite(s); });
  return getParameterSource<ScaleOp>(quantized)
      .getDefiningOp<QuantizeDynamicOp>();
}

bool quant_ops::haveSameParameters(Value lhs, Value rhs) {
  QuantizedTensorType type = getQuantizedType(lhs);
  QuantizedTensorType other = getQuantizedType(rhs);
  if (type.getStorageType() != other.getStorageType() ||
      type.hasOffset() != other.hasOffset() ||
      type.getTable() != other.getTable())
    return false;
  if (auto parameters = getConstantParameters(lhs))
    return parameters == getConstantParameters(rhs);

  auto scales = getConstantScales(lhs);
  if (type.getZeroPointType() != other.getZeroPointType() ||
      (scales ? scales != getConstantScales(rhs)
              : getParameterSource<ScaleOp>(lhs) !=
                    getParameterSource<ScaleOp>(rhs)))
    return false;
  if (auto zeroPoints = getConstantZeroPoints(lhs))
    return zeroPoints == getConstantZeroPoints(rhs);
  return getParameterSource<ZeroPointOp>(lhs) ==
         getParameterSource<ZeroPointOp>(rhs);
}

QuantizedTensorType quant_ops::getPerTensorType(ArrayRef<int64_t> shape,
                                                Type storageType,
                                                bool symmetric) {
  return QuantizedTensorType::get(shape, storageType,
                                  PerTensorAttr::get(storageType.getContext()),
                                  symmetric);
}

std::pair<Value, Value> quant_ops::createParameters(ImplicitLocOpBuilder &b,
                                                    Parameter parameter,
                                                    bool symmetric) {
  return {createFloat(b, b.getF32Type(), parameter.scale),
          symmetric ? Value()
                    : createInteger(b, b.getI32Type(), parameter.zeroPoint)};
}

void quant_ops::setCodeRange(Operation *op, CodeRange range) {
  QuantizedTensorType type = getQuantizedType(op->getResult(0));
  auto unless = [](int64_t code, int64_t implied) {
    return code == implied ? std::nullopt : std::optional(code);
  };
  auto set = [&](auto typed) {
    typed.setQmin(unless(range.first, type.getStorageMin()));
    typed.setQmax(unless(range.second, type.getStorageMax()));
  };
  if (auto quantize = dyn_cast<QuantizeOp>(op))
    set(quantize);
  else
    set(cast<RequantizeOp>(op));
}

Value quant_ops::getDequantizedSource(Value value) {
  auto op = value.getDefiningOp<DequantizeOp>();
  return op ? op.getInput() : Value();
}
