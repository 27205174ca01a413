//===- Pooling.cpp - Sliding maxima and means -----------------------------===//

#include "Import/Onnx/Ops/Products.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

static std::optional<Window> readPoolingWindow(Node &n) {
  Tensor x = n.input(0);
  if (failed(n.checkRank(x, 3)) || failed(n.require("kernel_shape")))
    return std::nullopt;
  std::optional<Window> window = Window::read(n, x.shape().drop_front(2), {});
  if (window && failed(n.checkShape(window->kernel)))
    return std::nullopt;
  if (!n.getInt("ceil_mode", 0) || !window)
    return window;
  // A last, partial window counts unless it would start in the padding.
  for (auto [axis, count] : llvm::enumerate(window->outputSizes)) {
    int64_t stride = window->strides[axis];
    int64_t size = window->begin[axis] + x.shape()[axis + 2];
    int64_t covered = (count - 1) * stride + window->getSpan(axis);
    count += covered < size + window->end[axis] && count * stride < size;
  }
  return window;
}

/// Folds each window of `x`, which `identity` pads, with `body`.
template <typename NamedOp>
static Tensor pool(Emitter &b, Tensor x, const Window &window, Value identity,
                   Emitter::Body body) {
  size_t rank = window.kernel.size();
  Shape low{0, 0}, high{0, 0}, shape(x.shape().take_front(2));
  for (auto [axis, count] : llvm::enumerate(window.outputSizes)) {
    int64_t covered = (count - 1) * window.strides[axis] + window.getSpan(axis);
    low.push_back(window.begin[axis]);
    high.push_back(
        std::max<int64_t>(covered - low.back() - x.shape()[axis + 2], 0));
    shape.push_back(count);
  }
  SmallVector<Value> inputs{b.pad(x, low, high, identity),
                            b.empty(window.kernel, x.scalarType())};
  Value init = b.fill(shape, identity);
  if (rank == 2 && !x.isUnsigned)
    return NamedOp::create(b, init.getType(), inputs, init,
                           b.getI64VectorAttr(window.strides),
                           b.getI64VectorAttr(window.dilations))
        .getResult(0);

  AffineMap all = b.getMultiDimIdentityMap(2 + 2 * rank);
  SmallVector<AffineExpr> read(all.getResults().take_front(2));
  for (size_t axis : llvm::seq(rank))
    read.push_back(all.getResult(2 + axis) * window.strides[axis] +
                   all.getResult(2 + rank + axis) * window.dilations[axis]);
  return x.with(
      b.generic(inputs, init,
                {AffineMap::get(all.getNumDims(), 0, read, b.getContext()),
                 all.getMinorSubMap(rank), all.getMajorSubMap(2 + rank)},
                body));
}

static LogicalResult maxPool(Node &n) {
  Tensor x = n.input(0);
  n.ignore("storage_order");
  std::optional<Window> window = readPoolingWindow(n);
  if (!window)
    return failure();
  return n.addOutput(pool<linalg::PoolingNchwMaxOp>(
      n.b, x, *window, n.b.extreme(x.element(), /*greatest=*/false),
      [&](ValueRange v) {
        return n.b.maximum(x.element(), v.back(), v.front());
      }));
}

/// For each window along `axis`, how many of its taps count.
static Shape countTaps(const Window &window, size_t axis, int64_t size,
                       bool countsPadding) {
  int64_t first = countsPadding ? 0 : window.begin[axis];
  int64_t last =
      window.begin[axis] + size + (countsPadding ? window.end[axis] : 0);
  return llvm::map_to_vector(
      llvm::seq(window.outputSizes[axis]), [&](int64_t i) {
        auto countBefore = [&](int64_t bound) {
          return std::clamp<int64_t>(
              llvm::divideCeilSigned(bound - i * window.strides[axis],
                                     window.dilations[axis]),
              0, window.kernel[axis]);
        };
        return countBefore(last) - countBefore(first);
      });
}

static LogicalResult averagePool(Node &n) {
  Emitter &b = n.b;
  Tensor x = n.input(0);
  bool countsPadding = n.getInt("count_include_pad", 0);
  std::optional<Window> window = readPoolingWindow(n);
  if (!window ||
      failed(n.checkTable(ShapedType::getNumElements(window->outputSizes))))
    return failure();
  SmallVector<float> counts{1};
  for (auto [axis, size] : llvm::enumerate(x.shape().drop_front(2))) {
    Shape taps = countTaps(*window, axis, size, countsPadding);
    // QLinearAveragePool also counts what ceil_mode adds to the padding.
    if (countsPadding && n.isMicrosoft())
      llvm::fill(taps, window->kernel[axis]);
    for (float outer : std::exchange(counts, {}))
      for (int64_t inner : taps)
        counts.push_back(outer * static_cast<float>(inner));
  }
  ElementType single{b.getF32Type()};
  Tensor divisors = b.op<arith::ConstantOp>(DenseElementsAttr::get(
      RankedTensorType::get(window->outputSizes, single.type),
      ArrayRef(counts)));
  Tensor wide = x.scalarType().isF64() ? x : b.cast(x, single);
  Tensor sums = pool<linalg::PoolingNchwSumOp>(
      b, wide, *window, b.number(wide.scalarType(), 0),
      [&](ValueRange v) { return b.op<arith::AddFOp>(v.back(), v.front()); });
  Tensor means =
      b.map({sums, b.cast(divisors, wide.element())},
            [&](ValueRange v) { return b.op<arith::DivFOp>(v[0], v[1]); });
  return n.addOutput(b.cast(means, x.element()));
}

ArrayRef<Converter> onnx::getPoolingConverters() {
  static const Converter converters[] = {
      {"AveragePool", "F", averagePool},
      {"MaxPool", "N", maxPool},
  };
  return converters;
}
