//===- SumBound.cpp - How large the sums of a product can be --------------===//

#include "Analysis/Bounds.h"

#include "Dialect/Shapes.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// A bound on the number of products in one sum.
static double countTerms(ProductOpInterface op) {
  // No tensor in memory has more elements.
  constexpr double kUnknown = 0x1p46;
  SmallVector<int64_t> sizes(getShapeOf(op.getRhs()));
  sizes.erase(sizes.begin() + op.getRhsChannelAxis());
  if (isa<MatmulOp>(op))
    sizes = {std::max(sizes.back(), getShapeOf(op.getLhs()).back())};
  if (ShapedType::isDynamicShape(sizes))
    return kUnknown;
  auto transposed = dyn_cast<ConvTransposeOp>(*op);
  return llvm::product_of(sizes, 1.0) /
         (transposed ? transposed.getGroups() : 1);
}

SumBound::SumBound(ProductOpInterface op, CodeRange input, CodeRange weight)
    : op(op), input(input), weight(weight),
      channels{getForTerms(countTerms(op))} {}

double SumBound::getForTerms(double count) const {
  return count * getMagnitude(input) * getMagnitude(weight);
}

void SumBound::readWeight(Value codes) {
  std::optional<ConstantData> data = ConstantData::get(codes);
  if (!data || !data->size())
    return;
  QuantizedTensorType type = getQuantizedType(op.getRhs());
  unsigned axis = op.getRhsChannelAxis();
  CodeRange anyZeroPoint = getZeroPointBounds(op.getRhs());
  bool isUnsigned = type.isUnsigned();
  if (data->isSplat()) {
    int64_t code = data->getInteger(0, isUnsigned);
    weight = {code - anyZeroPoint.second, code - anyZeroPoint.first};
    channels = {getForTerms(countTerms(op))};
    return;
  }

  int64_t count = data->getShape()[axis];
  SmallVector<CodeRange> zeroPoints(count, anyZeroPoint);
  if (type.getGranularity() == PerChannelAttr::get(op.getContext(), axis))
    if (auto exact = getConstantZeroPoints(op.getRhs()))
      for (auto [bounds, zeroPoint] : llvm::zip(zeroPoints, *exact))
        bounds = {zeroPoint, zeroPoint};

  // A sum is greatest where the positive weights meet the greatest input and
  // the negative ones the least, and least the other way round.
  SmallVector<double> positive(count), negative(count);
  int64_t run = llvm::product_of(data->getShape().drop_front(axis + 1));
  weight = {0, 0};
  for (int64_t i = 0; i < data->size();)
    for (int64_t channel = 0; channel < count; ++channel)
      for (int64_t end = i + run; i < end; ++i) {
        int64_t code = data->getInteger(i, isUnsigned);
        int64_t low = std::min<int64_t>(code - zeroPoints[channel].second, 0);
        int64_t high = std::max<int64_t>(code - zeroPoints[channel].first, 0);
        weight = {std::min(weight.first, low), std::max(weight.second, high)};
        negative[channel] -= low;
        positive[channel] += high;
      }
  double below = std::max<int64_t>(-input.first, 0);
  double above = std::max<int64_t>(input.second, 0);
  // Batches and the groups of a transposed convolution were added up as one.
  double limit = getForTerms(countTerms(op));
  channels.clear();
  for (auto [up, down] : llvm::zip(positive, negative))
    channels.push_back(std::min(
        limit, std::max(up * above + down * below, up * below + down * above)));
}

double SumBound::get(ArrayRef<double> bias) const {
  double bound = 0;
  for (size_t i : llvm::seq(std::max(channels.size(), bias.size())))
    bound = std::max(bound, channels[i % channels.size()] +
                                (bias.empty() ? 0 : std::abs(bias[i])));
  return bound;
}
