//===- Phases.cpp - A transposed convolution as ordinary ones -------------===//

#include "Lowering/Products.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <map>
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

namespace {
/// Builds the output elements whose positions have a given remainder.
struct Interleaver {
  /// All of `phases` have the remainder `offsets` modulo `moduli`.
  Value build(ArrayRef<const Phase *> phases, ArrayRef<int64_t> offsets,
              ArrayRef<int64_t> moduli) const;
  SmallVector<int64_t> refine(ArrayRef<int64_t> moduli) const;

  ImplicitLocOpBuilder &b;
  const ConvGeometry &conv;
  ArrayRef<Index> resultSizes;
  Type elementType;
  function_ref<Value(const Phase &)> convolve;
};
} // namespace

/// Upstream's bufferization takes minutes over a few hundred insertions into
/// one tensor, so many phases are interleaved in several rounds.
static constexpr int64_t kMaxInsertions = 16;

/// Returns the multiples of `moduli` that the next round tells apart.
SmallVector<int64_t> Interleaver::refine(ArrayRef<int64_t> moduli) const {
  SmallVector<int64_t> finer(moduli);
  int64_t room = kMaxInsertions;
  for (auto [modulus, stride] : llvm::zip(finer, conv.strides)) {
    int64_t left = stride / modulus, factor = room;
    while (left % factor)
      --factor;
    if (factor == 1 && room == kMaxInsertions)
      factor = left;
    modulus *= factor;
    room = std::max<int64_t>(room / factor, 1);
  }
  return finer;
}

Value Interleaver::build(ArrayRef<const Phase *> phases,
                         ArrayRef<int64_t> offsets,
                         ArrayRef<int64_t> moduli) const {
  if (llvm::equal(moduli, conv.strides))
    return convolve(*phases.front());
  SmallVector<int64_t> finer = llvm::size(phases) <= kMaxInsertions
                                   ? llvm::to_vector_of<int64_t>(conv.strides)
                                   : refine(moduli);
  std::map<SmallVector<int64_t>, SmallVector<const Phase *>> parts;
  for (const Phase *phase : phases) {
    SmallVector<int64_t> remainders;
    for (auto [offset, modulus] : llvm::zip(phase->outputOffsets, finer))
      remainders.push_back(offset % modulus);
    parts[remainders].push_back(phase);
  }

  SmallVector<Index> sizes(resultSizes), steps(sizes.size(), 1);
  uint64_t possibleParts = 1;
  for (auto [i, modulus] : llvm::enumerate(moduli)) {
    unsigned dim = conv.getSpatialDim(i);
    sizes[dim] = (sizes[dim] + (modulus - 1 - offsets[i])) / modulus;
    steps[dim] = finer[i] / modulus;
    possibleParts =
        llvm::SaturatingMultiply<uint64_t>(possibleParts, finer[i] / modulus);
  }
  Value result = parts.size() == possibleParts
                     ? createEmpty(b, sizes, elementType)
                     : createFilled(b, sizes, createZero(b, elementType));
  for (auto &[remainders, members] : parts) {
    Value part = build(members, remainders, finer);
    SmallVector<Index> corner(sizes.size());
    for (auto [i, modulus] : llvm::enumerate(moduli))
      corner[conv.getSpatialDim(i)] = remainders[i] / modulus;
    result = tensor::InsertSliceOp::create(
        b, part, result, getFoldResults(b, corner),
        getFoldResults(b, getSizes(b, part)), getFoldResults(b, steps));
  }
  return result;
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
  SmallVector<int64_t> countStrides = computeStrides(counts);
  SmallVector<Phase, 0> phases;
  for (int64_t number : llvm::seq(llvm::product_of(counts))) {
    Phase phase = getPhase(conv, mlir::delinearize(number, countStrides),
                           kernel, resultSizes);
    if (llvm::none_of(phase.outputSizes, [](Index size) { return size.is(0); }))
      phases.push_back(std::move(phase));
  }
  return Interleaver{b, conv, resultSizes, elementType, convolve}.build(
      llvm::to_vector_of<const Phase *>(llvm::make_pointer_range(phases)),
      SmallVector<int64_t>(counts.size(), 0),
      SmallVector<int64_t>(counts.size(), 1));
}
