//===- Parameters.cpp - What is known of quantized values -----------------===//

#include "Transforms/Support/Parameters.h"

#include "Dialect/Constants.h"
#include "Dialect/Scalars.h"
#include "Dialect/Shapes.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
#include "Transforms/Support/Sweep.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

float Parameter::dequantize(int64_t code) const {
  return static_cast<float>(code - zeroPoint) * scale;
}

int64_t Parameter::quantize(float real, CodeBounds range,
                            bool reciprocal) const {
  float steps = reciprocal ? real * (1 / scale) : real / scale;
  double code = (std::isnan(steps) ? 0.0 : std::nearbyint(steps)) + zeroPoint;
  return std::clamp<double>(code, range.first, range.second);
}

int64_t Parameter::getMaxDistance(CodeBounds range) const {
  return std::max(range.second - zeroPoint, zeroPoint - range.first);
}

std::optional<SmallVector<Parameter>>
quant_ops::getConstantParameters(Value quantized) {
  auto scales = getConstantScales(quantized);
  auto zeroPoints = getConstantZeroPoints(quantized);
  QuantizedTensorType type = getQuantizedType(quantized);
  if (!type.hasIntegerStorage() || !scales || !zeroPoints || scales->empty())
    return std::nullopt;
  if (type.isSymmetric())
    zeroPoints->resize(scales->size());
  if (zeroPoints->size() != scales->size())
    return std::nullopt;
  SmallVector<Parameter> parameters;
  for (auto [scale, zeroPoint] : llvm::zip(*scales, *zeroPoints))
    parameters.push_back({scale, zeroPoint});
  return parameters;
}

CodeBounds quant_ops::getCodeRange(Value quantized) {
  if (auto op = quantized.getDefiningOp<QuantizeOp>())
    return op.getCodeRange();
  if (auto op = quantized.getDefiningOp<RequantizeOp>())
    return op.getCodeRange();
  QuantizedTensorType type = getQuantizedType(quantized);
  return {type.getStorageMin(), type.getStorageMax()};
}

int64_t quant_ops::getMaxDistance(Value quantized) {
  auto [qmin, qmax] = getCodeRange(quantized);
  auto [least, greatest] = getZeroPointBounds(quantized);
  return std::max(qmax - least, greatest - qmin);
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
  if (type.getStorageType() != other.getStorageType())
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

void quant_ops::setCodeRange(Operation *op, CodeBounds range) {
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

//===----------------------------------------------------------------------===//
// Origins
//===----------------------------------------------------------------------===//

Origins::Origins(Operation *root) {
  DominanceInfo dominance;
  visit(root, dominance);
}

bool Origins::mayBeNaN(Value value) const {
  return std::isnan(getBound(value));
}

/// The greater magnitude, or NaN if either is.
static double widen(double bound, double x) {
  return std::isnan(x) ? x : std::max(bound, std::abs(x));
}

double Origins::getBound(Value value) const {
  if (auto found = bounds.find(value); found != bounds.end())
    return found->second;
  double bound = 0;
  if (getQuantizedType(value)) {
    auto parameters = getConstantParameters(value);
    if (!parameters)
      return NAN;
    for (Parameter p : *parameters)
      bound = widen(bound, std::isfinite(p.scale) ? p.scale : NAN);
    return bound * getMaxDistance(value);
  }
  if (std::optional<double> splat = getSplatFloat(value))
    return std::abs(*splat);
  std::optional<ConstantData> data = ConstantData::get(value);
  if (!data || !isFloatTensor(value))
    return NAN;
  for (int64_t i : llvm::seq(data->size()))
    bound = widen(bound, data->getFloat(i));
  return bound;
}

double Origins::computeBound(Operation *op) const {
  SmallVector<StorageInput> inputs;
  if (auto storageOp = dyn_cast<StorageOpInterface>(op))
    inputs = storageOp.getStorageInputs();
  double bound = inputs.empty() ? NAN : 0;
  for (const StorageInput &input : inputs)
    bound = widen(bound, getBound(input.value));
  if (!inputs.empty() || !getElementTypeOrSelf(op->getResult(0)).isF32())
    return bound;
  if (auto dequantize = dyn_cast<DequantizeOp>(op))
    return getBound(dequantize.getInput());

  // Sums and products make a NaN only of an infinity.
  auto finite = [](double x) { return x < 1e38 ? x : NAN; };
  if (auto product = dyn_cast<ProductOpInterface>(op)) {
    constexpr double kMostTerms = 0x1p32;
    return finite(kMostTerms * getBound(product.getLhs()) *
                      getBound(product.getRhs()) +
                  (product.getBias() ? getBound(product.getBias()) : 0));
  }
  Element result = Element::of(op->getResult(0));
  Operation *step = result.getOp();
  if (!isa_and_present<arith::AddFOp, arith::SubFOp, arith::MulFOp>(step))
    return NAN;
  double lhs = getBound(result.getOperand(0).value);
  double rhs = getBound(result.getOperand(1).value);
  if (isa<arith::MulFOp>(step))
    return finite(lhs * rhs);
  return lhs < 1e38 || rhs < 1e38 ? lhs + rhs : NAN;
}

void Origins::visit(Operation *op, DominanceInfo &dominance) {
  auto readsQuantized = [&](Operation *reader) {
    return (isa<DequantizeOp, ProductOpInterface>(reader) &&
            llvm::any_of(reader->getOperands(), getQuantizedType)) ||
           llvm::any_of(reader->getOperands(),
                        [&](Value operand) { return isDequantized(operand); });
  };
  auto mark = [&](ValueRange values) {
    for (Value value : values)
      if (isa<FloatType>(getElementTypeOrSelf(value)))
        dequantized.insert(value);
  };
  bool reads = readsQuantized(op);
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      if (mayHaveCycles(block, dominance))
        continue;
      if (reads)
        mark(block.getArguments());
      for (Operation &nested : block) {
        visit(&nested, dominance);
        reads |= readsQuantized(&nested);
      }
    }
  if (!reads)
    return;
  mark(op->getResults());
  for (Block *successor : op->getSuccessors())
    mark(successor->getArguments());
  if (op->getNumResults() == 1 && isFloatTensor(op->getResult(0))) {
    double bound = computeBound(op);
    bounds[op->getResult(0)] = bound;
  }
}
