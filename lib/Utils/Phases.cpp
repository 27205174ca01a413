//===- Phases.cpp - A transposed convolution as ordinary ones -------------===//

#include "Utils/Products.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;

SmallVector<Index> Phase::getWeightIndices(ArrayRef<Index> indices,
                                           ArrayRef<Index> weightSizes,
                                           int64_t groups) const {
  SmallVector<Index> source = {indices[1], indices[0]};
  if (groups > 1)
    source = {indices[0] / weightSizes[1] * (weightSizes[0] / groups) +
                  indices[1],
              indices[0] % weightSizes[1]};
  for (auto [tap, last, step] :
       llvm::zip(indices.drop_front(2), lastTap, tapStep))
    source.push_back(last - tap * step);
  return source;
}

Value Phase::gatherWeight(ImplicitLocOpBuilder &b, Value weight,
                          int64_t groups) const {
  SmallVector<Index> from = getSizes(b, weight);
  SmallVector<Index> sizes = {from[1] * groups, from[0] / groups};
  llvm::append_range(sizes, kernel);
  return buildElementwise(b, sizes, [&](GenericBody &body) {
    return extractElement(b, weight,
                          getWeightIndices(body.getIndices(), from, groups));
  });
}

/// Kernel elements that are this far apart reach the same remainder.
static int64_t getTapStep(const ConvGeometry &conv, unsigned i) {
  return conv.strides[i] / std::gcd(conv.strides[i], conv.dilations[i]);
}

static Phase getPhase(const ConvGeometry &conv, ArrayRef<int64_t> firstTaps,
                      ArrayRef<Index> kernel, ArrayRef<Index> resultSizes) {
  Phase phase;
  for (auto [i, first] : llvm::enumerate(firstTaps)) {
    int64_t stride = conv.strides[i], step = getTapStep(conv, i);
    int64_t dilation = conv.dilations[i] * step / stride;
    // The output element that input element 0 reaches through the first tap.
    int64_t reach = first * conv.dilations[i] - conv.padBegin[i];
    int64_t offset = llvm::mod(reach, stride);
    Index taps = (kernel[i] + (step - 1 - first)) / step;
    phase.kernel.push_back(taps);
    phase.lastTap.push_back((taps - 1) * step + first);
    phase.tapStep.push_back(step);
    phase.dilations.push_back(dilation);
    phase.start.push_back(Index((offset - reach) / stride) -
                          (taps - 1) * dilation);
    phase.outputSizes.push_back(
        (resultSizes[conv.getSpatialDim(i)] + (stride - 1 - offset)) / stride);
    phase.outputOffsets.push_back(offset);
  }
  return phase;
}

Value quant_ops::interleavePhases(ImplicitLocOpBuilder &b,
                                  const ConvGeometry &conv,
                                  ArrayRef<Index> weightSizes,
                                  ArrayRef<Index> resultSizes, Type elementType,
                                  function_ref<Value(const Phase &)> convolve) {
  ArrayRef<Index> kernel = weightSizes.drop_front(2);
  SmallVector<int64_t> counts;
  for (unsigned i = 0; i < conv.spatialRank; ++i)
    counts.push_back(std::min(getTapStep(conv, i),
                              kernel[i].getStatic().value_or(INT64_MAX)));
  if (llvm::all_of(conv.strides, [](int64_t stride) { return stride == 1; }))
    return convolve(getPhase(conv, SmallVector<int64_t>(counts.size()), kernel,
                             resultSizes));

  Value result = llvm::equal(counts, conv.strides)
                     ? createEmpty(b, resultSizes, elementType)
                     : createFilled(b, resultSizes, createZero(b, elementType));
  SmallVector<int64_t> countStrides = computeStrides(counts);
  for (int64_t number : llvm::seq(llvm::product_of(counts))) {
    Phase phase = getPhase(conv, mlir::delinearize(number, countStrides),
                           kernel, resultSizes);
    if (llvm::any_of(phase.outputSizes, [](Index size) { return size.is(0); }))
      continue;
    Value part = convolve(phase);
    SmallVector<Index> offsets(resultSizes.size());
    SmallVector<Index> strides(resultSizes.size(), 1);
    for (unsigned i = 0; i < conv.spatialRank; ++i) {
      offsets[conv.getSpatialDim(i)] = phase.outputOffsets[i];
      strides[conv.getSpatialDim(i)] = conv.strides[i];
    }
    result = tensor::InsertSliceOp::create(
        b, part, result, getFoldResults(b, offsets),
        getFoldResults(b, getSizes(b, part)), getFoldResults(b, strides));
  }
  return result;
}
