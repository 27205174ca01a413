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
  std::optional<SlidingWindow> window =
      readWindow(n, x.shape().drop_front(2), {});
  if (window && failed(n.checkShape(window->kernel)))
    return std::nullopt;
  if (!n.getInt("ceil_mode", 0) || !window)
    return window;
  // A last, partial window counts unless it would start in the padding.
  for (auto [axis, count] : llvm::enumerate(window->outputSizes)) {
    int64_t stride = window->strides[axis];
    int64_t size = window->padBegin[axis] + x.shape()[axis + 2];
    int64_t covered = window->getCoveredSize(axis, count, window->kernel[axis]);
    count += covered < size + window->padEnd[axis] && count * stride < size;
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
  if (!window ||
      failed(n.checkTable(ShapedType::getNumElements(window->outputSizes))))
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
