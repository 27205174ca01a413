//===- Accumulation.cpp - From the real to the accumulator form -----------===//

#include "Transforms/Fusion/Accumulation.h"

#include "Analysis/Bounds.h"
#include "Dialect/Shapes.h"
#include "Eval/Interpreter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

static LogicalResult checkOperand(RewriterBase &rewriter, ProductOpInterface op,
                                  Value operand, StringRef name) {
  QuantizedTensorType type = getQuantizedType(operand);
  if (!type)
    return rewriter.notifyMatchFailure(op, "the " + name + " is not quantized");
  if (!type.isUniformInteger())
    return rewriter.notifyMatchFailure(op, "the " + name + " has " +
                                               describeNonUniform(type));
  auto [least, greatest] = getZeroPointBounds(operand);
  if (least < type.getStorageMin() || greatest > type.getStorageMax())
    return rewriter.notifyMatchFailure(
        op,
        "the zero point of the " + name + " may lie outside the storage range");
  if (!getConstantScales(operand))
    return rewriter.notifyMatchFailure(op, "the scale of the " + name +
                                               " is not constant");
  return success();
}

FailureOr<Accumulation> Accumulation::analyze(RewriterBase &rewriter,
                                              ProductOpInterface op) {
  if (failed(checkOperand(rewriter, op, op.getLhs(), "input")) ||
      failed(checkOperand(rewriter, op, op.getRhs(), "weight")))
    return failure();
  QuantizedTensorType weight = getQuantizedType(op.getRhs());
  if (!getQuantizedType(op.getLhs()).isPerTensor())
    return rewriter.notifyMatchFailure(op,
                                       "the input is not quantized per tensor");
  if (!weight.isPerTensor() &&
      weight.getGranularity() !=
          PerChannelAttr::get(op.getContext(), op.getRhsChannelAxis()))
    return rewriter.notifyMatchFailure(
        op, "the weight is neither per tensor nor per output channel");
  int64_t channels = getShapeOf(op->getResult(0))[op.getResultChannelAxis()];
  if (channels <= 0)
    return rewriter.notifyMatchFailure(
        op, "the number of output channels is not static");

  Accumulation result{op, size_t(channels), *getConstantScales(op.getRhs())};
  float sx = getConstantScales(op.getLhs())->front();
  for (float &scale : result.scales)
    scale *= sx;
  if (result.scales.empty() ||
      !llvm::all_of(result.scales, [](float s) { return std::isnormal(s); }))
    return rewriter.notifyMatchFailure(
        op, "a product of scales is zero or beyond f32");
  return result;
}

double Accumulation::getBound(ArrayRef<double> bias) const {
  ProductOpInterface product = op;
  SumBound bound(op, getCentredRange(product.getLhs()),
                 getCentredRange(product.getRhs()));
  // Reading the weights is worth it only if their type alone proves too little.
  Operation *make = product.getRhs().getDefiningOp();
  if (bound.get(bias) > INT32_MAX &&
      isa_and_present<MakePerTensorOp, MakePerChannelOp>(make))
    bound.readWeight(make->getOperand(0));
  return bound.get(bias);
}

FailureOr<Value> Accumulation::apply(RewriterBase &rewriter,
                                     ArrayRef<double> bias) const {
  if (getBound(bias) > INT32_MAX)
    return rewriter.notifyMatchFailure(op, "the sum may not fit i32");
  ProductOpInterface real = op;
  rewriter.setInsertionPoint(real);
  ImplicitLocOpBuilder b(real.getLoc(), rewriter);
  SmallVector<Value> operands = {real.getLhs(), real.getRhs()};
  if (!bias.empty())
    operands.push_back(arith::ConstantOp::create(
        b, b.getI32TensorAttr(llvm::to_vector_of<int32_t>(bias))));

  Value result = real->getResult(0);
  Operation *sums = b.clone(*real);
  sums->setOperands(operands);
  sums->getResult(0).setType(getAccumulatorType(real, getShapeOf(result)));
  Value reals = DequantizeOp::create(b, result.getType(), sums->getResult(0));
  rewriter.replaceOp(real, reals);
  return reals;
}

std::optional<SmallVector<std::pair<double, float>>>
quant_ops::getCentredCodes(Value bias) {
  auto parameters = getConstantParameters(bias);
  Operation *make = bias.getDefiningOp();
  auto codes = parameters && isa<MakePerTensorOp, MakePerChannelOp>(make)
                   ? evaluateElements(make->getOperand(0))
                   : std::nullopt;
  if (!codes)
    return std::nullopt;
  return llvm::map_to_vector(llvm::seq(codes->size()), [&](size_t i) {
    Parameter parameter = (*parameters)[i % parameters->size()];
    APInt bits = cast<IntegerAttr>((*codes)[i]).getValue();
    return std::pair(bits.roundToDouble(!getQuantizedType(bias).isUnsigned()) -
                         parameter.zeroPoint,
                     parameter.scale);
  });
}
