//===- Pooling.cpp - Sliding maxima and means -----------------------------===//

#include "Import/Onnx/Ops/Operands.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

static std::optional<SlidingWindow> readPoolingWindow(Node &n) {
  Tensor x = n.input(0);
  if (failed(n.checkRank(x, 3)) || failed(n.require("kernel_shape")))
    return std::nullopt;
  Sizes sizes = n.b.sizes(x);
  std::optional<SlidingWindow> window =
      readWindow(n, ArrayRef(sizes).drop_front(2), {});
  if (window && failed(n.checkShape(toIndices(window->kernel))))
    return std::nullopt;
  if (!n.getInt("ceil_mode", 0) || !window)
    return window;
  // A last, partial window counts unless it would start in the padding.
  for (auto [axis, count] : llvm::enumerate(window->outputSizes)) {
    int64_t stride = window->strides[axis];
    Index size = sizes[axis + 2] + window->padBegin[axis];
    Index covered =
        window->getCoveredSize<Index>(axis, count, window->kernel[axis]);
    Index room =
        (size + window->padEnd[axis] - covered).min(size - count * stride);
    count = n.b.solver.simplify(count + room.max(0).min(1));
  }
  return window;
}

static LogicalResult maxPool(Node &n) {
  n.ignore("storage_order");
  std::optional<SlidingWindow> window = readPoolingWindow(n);
  return window ? n.addOutput(buildMaxPool(n.b, n.input(0), *window))
                : failure();
}

static LogicalResult averagePool(Node &n) {
  CountedTaps counted = CountedTaps::Input;
  // QLinearAveragePool also counts what ceil_mode adds to the padding.
  if (n.getInt("count_include_pad", 0))
    counted = n.isMicrosoft() ? CountedTaps::All : CountedTaps::Padded;
  std::optional<SlidingWindow> window = readPoolingWindow(n);
  if (!window || failed(n.checkTable(
                     getProduct(window->outputSizes).getStatic().value_or(0))))
    return failure();
  return n.addOutput(buildAveragePool(n.b, n.input(0), *window, counted));
}

ArrayRef<OpImporter> onnx::getPoolingOps() {
  static const OpImporter ops[] = {
      {"AveragePool", "F", averagePool},
      {"MaxPool", "N", maxPool},
  };
  return ops;
}
