//===- Accumulation.cpp - From the real to the accumulator form -----------===//

#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Transforms/Rewrites.h"
#include "Transforms/Support/Parameters.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// A bound on the number of products in a sum, or infinity.
static double countTerms(ProductOpInterface op) {
  SmallVector<int64_t> sizes(getShapeOf(op.getRhs()));
  sizes.erase(sizes.begin() + op.getRhsChannelAxis());
  if (isa<MatmulOp>(op))
    sizes = {std::max(sizes.back(), getShapeOf(op.getLhs()).back())};
  if (ShapedType::isDynamicShape(sizes))
    return INFINITY;
  auto transposed = dyn_cast<ConvTransposeOp>(*op);
  return llvm::product_of(sizes, 1.0) /
         (transposed ? transposed.getGroups() : 1);
}

static LogicalResult checkOperand(Sweep &sweep, Value operand, StringRef name) {
  QuantizedTensorType type = getQuantizedType(operand);
  if (!type)
    return sweep.refuse("the " + name + " is not quantized");
  if (!type.hasIntegerStorage() || type.hasFloatZeroPoint())
    return sweep.refuse("the " + name + " has float storage or zero points");
  auto [least, greatest] = getZeroPointBounds(operand);
  if (least < type.getStorageMin() || greatest > type.getStorageMax())
    return sweep.refuse("the zero point of the " + name +
                        " may lie outside the storage range");
  if (!getConstantScales(operand))
    return sweep.refuse("the scale of the " + name + " is not constant");
  return success();
}

FailureOr<Accumulation> Accumulation::analyze(Sweep &sweep,
                                              ProductOpInterface op) {
  if (failed(checkOperand(sweep, op.getLhs(), "input")) ||
      failed(checkOperand(sweep, op.getRhs(), "weight")))
    return failure();
  QuantizedTensorType weight = getQuantizedType(op.getRhs());
  if (!getQuantizedType(op.getLhs()).isPerTensor())
    return sweep.refuse("the input is not quantized per tensor");
  if (!weight.isPerTensor() &&
      weight.getGranularity() !=
          PerChannelAttr::get(op.getContext(), op.getRhsChannelAxis()))
    return sweep.refuse(
        "the weight is neither per tensor nor per output channel");
  int64_t channels = getShapeOf(op->getResult(0))[op.getResultChannelAxis()];
  if (channels <= 0)
    return sweep.refuse("the number of output channels is not static");

  Accumulation result{op, size_t(channels), *getConstantScales(op.getRhs())};
  float sx = getConstantScales(op.getLhs())->front();
  for (float &scale : result.scales)
    scale *= sx;
  if (result.scales.empty() ||
      !llvm::all_of(result.scales, [](float s) { return std::isnormal(s); }))
    return sweep.refuse("a product of scales is zero or beyond f32");
  return result;
}

/// For each channel of a constant weight, the sum of `abs(w - zw)`.
static std::optional<SmallVector<double>> sumWeights(ProductOpInterface op) {
  Operation *make = op.getRhs().getDefiningOp();
  if (!isa_and_present<MakePerTensorOp, MakePerChannelOp>(make))
    return std::nullopt;
  std::optional<ConstantData> codes = ConstantData::get(make->getOperand(0));
  auto zeroPoints = getConstantZeroPoints(op.getRhs());
  if (!codes || codes->isSplat() || !zeroPoints)
    return std::nullopt;
  unsigned axis = op.getRhsChannelAxis();
  int64_t run = llvm::product_of(codes->getShape().drop_front(axis + 1));
  bool isUnsigned = getQuantizedType(op.getRhs()).isUnsigned();
  SmallVector<double> sums(codes->getShape()[axis]);
  for (int64_t i : llvm::seq(codes->size())) {
    size_t channel = i / run % sums.size();
    sums[channel] += std::abs(codes->getInteger(i, isUnsigned) -
                              (*zeroPoints)[channel % zeroPoints->size()]);
  }
  return sums;
}

double Accumulation::getBound(ArrayRef<double> bias) const {
  ProductOpInterface product = op;
  double x = getMaxDistance(product.getLhs());
  auto boundWith = [&](ArrayRef<double> weights) {
    double bound = 0;
    for (size_t channel : llvm::seq(std::max(weights.size(), bias.size())))
      bound = std::max(bound, x * weights[channel % weights.size()] +
                                  (bias.empty() ? 0 : std::abs(bias[channel])));
    return bound;
  };
  // Reading the weights is worth it only if their type alone proves too little.
  double bound = boundWith(countTerms(op) * getMaxDistance(product.getRhs()));
  if (bound > INT32_MAX)
    if (std::optional<SmallVector<double>> sums = sumWeights(op))
      return std::min(bound, boundWith(*sums));
  return bound;
}

FailureOr<Value> Accumulation::apply(Sweep &sweep,
                                     ArrayRef<double> bias) const {
  if (getBound(bias) > INT32_MAX)
    return sweep.refuse("the sum may not fit i32");
  ProductOpInterface real = op;
  sweep.setInsertionPoint(real);
  ImplicitLocOpBuilder b = sweep.at(real.getLoc());
  SmallVector<Value> operands = {real.getLhs(), real.getRhs()};
  if (!bias.empty())
    operands.push_back(arith::ConstantOp::create(
        b, b.getI32TensorAttr(llvm::to_vector_of<int32_t>(bias))));

  Value result = real->getResult(0);
  QuantizedTensorType type =
      getPerTensorType(getShapeOf(result), b.getI32Type(), /*symmetric=*/true);
  if (!getQuantizedType(real.getRhs()).isPerTensor())
    type = type.clone(
        type.getShape(),
        PerChannelAttr::get(b.getContext(), real.getResultChannelAxis()));
  Operation *sums = b.clone(*real);
  sums->setOperands(operands);
  sums->getResult(0).setType(type);
  Value reals = DequantizeOp::create(b, result.getType(), sums->getResult(0));
  sweep.replace(real, reals);
  return reals;
}
