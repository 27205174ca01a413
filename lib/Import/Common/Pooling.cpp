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

/// Reduces each window of `x` with `fn`, padding with its `identity`. That may
/// be a wider integer, and each tap is then extended as it is read.
template <typename NamedOp>
static Tensor pool(LayerBuilder &b, Tensor x, const SlidingWindow &window,
                   Value identity, function_ref<Value(Value, Value)> fn) {
  unsigned rank = window.spatialRank;
  AffineMap all = b.getMultiDimIdentityMap(2 + 2 * rank);
  Sizes low{0, 0}, high{0, 0}, sizes{b.size(x, 0), b.size(x, 1)};
  SmallVector<AffineExpr> indices(all.getResults().take_front(2));
  for (auto [axis, count, kernel] :
       llvm::enumerate(window.outputSizes, window.kernel)) {
    Index covered = window.getCoveredSize<Index>(axis, count, kernel);
    low.push_back(window.padBegin[axis]);
    high.push_back((covered - low.back() - b.sizes(x)[axis + 2]).max(0));
    sizes.push_back(count);
    indices.push_back(all.getResult(2 + axis) * window.strides[axis] +
                      all.getResult(2 + rank + axis) * window.dilations[axis]);
  }
  Value padded = b.pad(
      x, low, high,
      x.isFloat() ? identity : resizeInteger(b, identity, x.scalarType()));
  Value taps = createEmpty(b, toIndices(window.kernel), x.scalarType());
  Value init = b.fill(sizes, identity);
  if (rank == 2 && !x.isUnsigned)
    return NamedOp::create(b, init.getType(), ValueRange{padded, taps}, init,
                           b.getI64VectorAttr(window.strides),
                           b.getI64VectorAttr(window.dilations))
        .getResult(0);
  auto update = [&](GenericBody &body, Value result) {
    Value element = body.read(padded, indices);
    // This operand only gives the inner loops their sizes.
    body.read(taps, all.getMinorSubMap(rank));
    if (!x.isFloat())
      element = resizeInteger(b, element, result.getType(), x.isUnsigned);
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
static Index countTaps(const SlidingWindow &window, size_t axis, Index i,
                       Index size, CountedTaps counted) {
  auto countBefore = [&](Index bound) {
    return (bound - i * window.strides[axis])
        .max(0)
        .ceilDiv(window.dilations[axis])
        .min(window.kernel[axis]);
  };
  Index begin = window.padBegin[axis];
  if (counted == CountedTaps::Input)
    return countBefore(begin + size) - countBefore(begin);
  return counted == CountedTaps::Padded
             ? countBefore(begin + size + window.padEnd[axis])
             : window.kernel[axis];
}

/// The number of taps that count, for each window.
static Tensor buildDivisors(LayerBuilder &b, ArrayRef<Index> sizes,
                            const SlidingWindow &window, CountedTaps counted,
                            Type type) {
  auto count = [&](ArrayRef<Index> position) {
    Index product = 1;
    for (auto [axis, i, size] : llvm::enumerate(position, sizes))
      product = product * countTaps(window, axis, i, size, counted);
    return product;
  };
  Shape shape = getStaticShape(window.outputSizes);
  if (ShapedType::isDynamicShape(getStaticShape(sizes)) ||
      ShapedType::isDynamicShape(shape))
    return b.generate(window.outputSizes, [&](GenericBody &body) {
      return b.toNumber(count(body.getIndices()), type);
    });
  Shape counts;
  for (int64_t i : llvm::seq(ShapedType::getNumElements(shape)))
    counts.push_back(
        *count(delinearize(Index(i), window.outputSizes)).getStatic());
  return b.integers(shape, type, counts);
}

static Value divide(LayerBuilder &b, Value sum, Value count) {
  if (isa<FloatType>(sum.getType()))
    return b.op<arith::DivFOp>(sum, count);
  Value half = withConstant<arith::ShRSIOp>(b, count, 1);
  Value isNegative = compareWithConstant(b, arith::CmpIPredicate::slt, sum, 0);
  Value below = b.op<arith::SubIOp>(sum, half);
  Value above = b.op<arith::AddIOp>(sum, half);
  return b.op<arith::DivSIOp>(b.op<arith::SelectOp>(isNegative, below, above),
                              count);
}

Tensor importer::buildAveragePool(LayerBuilder &b, Tensor x,
                                  const SlidingWindow &window,
                                  CountedTaps counted) {
  Sizes sizes = b.sizes(x);
  Tensor source = x.isFloat() ? widenFloats(b, x) : x;
  ElementType wide = {x.isFloat() ? source.scalarType() : b.getI32Type()};
  Tensor divisors = buildDivisors(b, ArrayRef(sizes).drop_front(2), window,
                                  counted, wide.type);
  Tensor sums = pool<linalg::PoolingNchwSumOp>(
      b, source, window, createZero(b, wide.type), [&](Value lhs, Value rhs) {
        return b.typed<arith::AddFOp, arith::AddIOp>(wide, lhs, rhs);
      });
  Tensor means = b.map({sums, divisors},
                       [&](ValueRange v) { return divide(b, v[0], v[1]); });
  return b.cast(means, x.element());
}
