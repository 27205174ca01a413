//===- Products.cpp - Products with any bias as accumulators --------------===//

#include "Transforms/IntegerOnly/Converter.h"

#include "Analysis/Elements.h"
#include "Analysis/Parameters.h"
#include "Builder/Generics.h"
#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Transforms/Fusion/Accumulation.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// Builds the sum of `sums` and a `bias` that lies along `axis`.
static Value addBias(ImplicitLocOpBuilder &b, Value sums, Value bias,
                     unsigned axis) {
  return buildElementwise(
      b, getDestinationSizes(b, sums), [&](GenericBody &body) -> Value {
        Value sum = body.read(sums);
        Value addend = convertScalarToDtype(
            b, b.getLoc(), body.read(bias, b.getAffineDimExpr(axis)),
            sum.getType(), /*isUnsignedCast=*/false);
        return arith::AddFOp::create(b, sum, addend);
      });
}

/// Moves the bias of `op` into an add of its own, which any bias fits.
static void splitBias(Sweep &sweep, ProductOpInterface op) {
  sweep.setInsertionPointAfter(op);
  ImplicitLocOpBuilder b = sweep.at(op.getLoc());
  Value result = op->getResult(0);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
  Value sum = addBias(b, result, op.getBias(), op.getResultChannelAxis());
  for (OpOperand *use : uses)
    use->set(sum);
  sweep.modifyOpInPlace(op, [&] { op->eraseOperand(2); });
}

/// The values of a constant bias, be it float or quantized.
static std::optional<SmallVector<double>> getRealBias(Value bias) {
  Value source = getDequantizedSource(bias);
  if (!source)
    return evaluateFloats(bias);
  auto codes = getCentredCodes(source);
  if (!codes)
    return std::nullopt;
  return llvm::map_to_vector(
      *codes, [](auto code) { return code.first * code.second; });
}

LogicalResult RoundedBiases::useAccumulators(Sweep &sweep,
                                             ProductOpInterface op) {
  FailureOr<Accumulation> accumulation = Accumulation::analyze(sweep, op);
  if (failed(accumulation))
    return failure();
  if (!op.getBias())
    return accumulation->apply(sweep, {});
  if (auto bias = getRealBias(op.getBias());
      bias && bias->size() == accumulation->numChannels) {
    SmallVector<float> lost;
    for (auto [channel, value] : llvm::enumerate(*bias)) {
      double scale = accumulation->getScale(channel);
      double code =
          std::isnan(value) ? INFINITY : std::nearbyint(value / scale);
      lost.push_back(std::exchange(value, code) - code * scale);
    }
    FailureOr<Value> sums = accumulation->apply(sweep, *bias);
    if (succeeded(sums) && !sums->use_empty())
      remainders[*sums] = std::move(lost);
    if (succeeded(sums))
      return success();
  }
  splitBias(sweep, op);
  return accumulation->apply(sweep, {});
}

double RoundedBiases::getError(Value value) const {
  // A later rewrite may erase a value, and give its address to another op.
  auto found = remainders.find(value);
  if (found == remainders.end() || !getDequantizedSource(value))
    return 0;
  double error = 0;
  for (float remainder : found->second)
    error = std::max<double>(error, std::abs(remainder));
  return error;
}

Value RoundedBiases::buildCorrected(Value value) const {
  ImplicitLocOpBuilder b(value.getLoc(), value.getContext());
  b.setInsertionPointAfterValue(value);
  ArrayRef<float> lost = remainders.at(value);

  auto product =
      getDequantizedSource(value).getDefiningOp<ProductOpInterface>();
  return addBias(b, value, createConstant(b, lost.size(), b.getF32Type(), lost),
                 product.getResultChannelAxis());
}
