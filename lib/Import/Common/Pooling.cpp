//===- Pooling.cpp - Sliding maxima and means -----------------------------===//

#include "Import/Common/Layers.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

void SlidingWindow::spreadPadding(unsigned axis, int64_t total,
                                  bool moreAtEnd) {
  int64_t half = llvm::divideFloorSigned(total, int64_t(2));
  padBegin[axis] = moreAtEnd ? half : total - half;
  padEnd[axis] = total - padBegin[axis];
}

void SlidingWindow::padSame(unsigned axis, int64_t size, bool moreAtEnd) {
  int64_t count = llvm::divideCeilSigned(size, strides[axis]);
  int64_t covered = getCoveredSize(axis, count, kernel[axis]);
  spreadPadding(axis, std::max<int64_t>(covered - size, 0), moreAtEnd);
}

/// Reduces each window of `x` with `fn`, padding with its `identity`.
template <typename NamedOp>
static Tensor pool(LayerBuilder &b, Tensor x, const SlidingWindow &window,
                   Value identity, function_ref<Value(Value, Value)> fn) {
  unsigned rank = window.spatialRank;
  AffineMap all = b.getMultiDimIdentityMap(2 + 2 * rank);
  Shape low{0, 0}, high{0, 0};
  SmallVector<Index> sizes{x.size(0), x.size(1)};
  SmallVector<AffineExpr> indices(all.getResults().take_front(2));
  for (auto [axis, count, kernel] :
       llvm::enumerate(window.outputSizes, window.kernel)) {
    int64_t covered = window.getCoveredSize(axis, count, kernel);
    low.push_back(window.padBegin[axis]);
    high.push_back(
        std::max<int64_t>(covered - low.back() - x.shape()[axis + 2], 0));
    sizes.push_back(count);
    indices.push_back(all.getResult(2 + axis) * window.strides[axis] +
                      all.getResult(2 + rank + axis) * window.dilations[axis]);
  }
  Value padded = b.pad(x, low, high, identity);
  Value taps = createEmpty(b, toIndices(window.kernel), x.scalarType());
  Value init = createFilled(b, sizes, identity);
  if (rank == 2 && !x.isUnsigned)
    return NamedOp::create(b, init.getType(), ValueRange{padded, taps}, init,
                           b.getI64VectorAttr(window.strides),
                           b.getI64VectorAttr(window.dilations))
        .getResult(0);
  auto update = [&](GenericBody &body, Value result) {
    Value element = body.read(padded, indices);
    // This operand only gives the inner loops their sizes.
    body.read(taps, all.getMinorSubMap(rank));
    return fn(result, element);
  };
  return x.with(buildReduction(b, init, all.getMajorSubMap(2 + rank), update));
}

Tensor importer::buildMaxPool(LayerBuilder &b, Tensor x,
                              const SlidingWindow &window) {
  Value least =
      createTypeLimit(b, /*isMax=*/false, x.isUnsigned, x.scalarType());
  return pool<linalg::PoolingNchwMaxOp>(
      b, x, window, least, [&](Value lhs, Value rhs) {
        return createExtremum(b, /*isMax=*/true, x.isUnsigned, lhs, rhs);
      });
}

/// How many taps of window `i` along `axis` count.
static int64_t countTaps(const SlidingWindow &window, size_t axis, int64_t i,
                         int64_t size, CountedTaps counted) {
  auto countBefore = [&](int64_t bound) {
    return std::clamp<int64_t>(
        llvm::divideCeilSigned(bound - i * window.strides[axis],
                               window.dilations[axis]),
        0, window.kernel[axis]);
  };
  int64_t begin = window.padBegin[axis];
  if (counted == CountedTaps::Input)
    return countBefore(begin + size) - countBefore(begin);
  return counted == CountedTaps::Padded
             ? countBefore(begin + size + window.padEnd[axis])
             : window.kernel[axis];
}

Tensor importer::buildAveragePool(LayerBuilder &b, Tensor x,
                                  const SlidingWindow &window,
                                  CountedTaps counted) {
  SmallVector<float> counts{1};
  for (auto [axis, size] : llvm::enumerate(x.shape().drop_front(2)))
    for (float outer : std::exchange(counts, {}))
      for (int64_t i : llvm::seq(window.outputSizes[axis]))
        counts.push_back(outer * static_cast<float>(countTaps(window, axis, i,
                                                              size, counted)));
  Tensor divisors = b.constant(window.outputSizes, b.getF32Type(), counts);
  Tensor wide = widenFloats(b, x);
  Tensor sums = pool<linalg::PoolingNchwSumOp>(
      b, wide, window, createZero(b, wide.scalarType()),
      [&](Value lhs, Value rhs) { return b.op<arith::AddFOp>(lhs, rhs); });
  Tensor means = b.map<arith::DivFOp>({sums, b.cast(divisors, wide.element())});
  return b.cast(means, x.element());
}
