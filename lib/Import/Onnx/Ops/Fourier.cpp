//===- Fourier.cpp - The short-time Fourier transform ---------------------===//

#include "Import/Onnx/Ops/Operands.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

/// The matrix of a transform of `length` samples, which have `parts` numbers
/// each. Its shape is `[length, parts, bins, 2]`.
static Tensor buildBasis(LayerBuilder &b, Type type, int64_t length,
                         int64_t parts, int64_t bins) {
  // Each entry is a root of unity. Those on the axes must be exact, since the
  // sign of a zero decides the phase that a model computes from it.
  SmallVector<Attribute> roots;
  for (int64_t turn : llvm::seq(length)) {
    double angle = -2 * llvm::numbers::pi * static_cast<double>(turn) /
                   static_cast<double>(length);
    double real = std::cos(angle), imaginary = std::sin(angle);
    if (4 * turn % length == 0) {
      real = std::round(real) + 0.0;
      imaginary = std::round(imaginary) + 0.0;
    }
    for (double entry : {real, imaginary, -imaginary, real})
      roots.push_back(b.getFloatAttr(type, entry));
  }
  Tensor table = b.constant({length, 2, 2}, type, roots);
  return b.generate({length, parts, bins, 2}, [&](GenericBody &body) {
    Sizes at = body.getIndices();
    return extractElement(b, table, {at[0] * at[2] % length, at[1], at[3]});
  });
}

/// The transform of each frame is a product with a matrix.
static LogicalResult shortTimeTransform(Node &n) {
  LayerBuilder &b = n.b;
  Tensor signal = widenFloats(b, n.input(0)), window = n.input(2);
  if (failed(n.checkRank(signal, 2, 3)) ||
      (window && failed(n.checkRank(window, 1, 1))))
    return failure();
  Sizes sizes = b.sizes(signal);
  if (signal.rank() == 2)
    sizes.push_back(1);
  Index fallback = window ? b.size(window, 0) : sizes[1];
  std::optional<Shape> steps, lengths;
  if (failed(n.checkStatic({sizes[2], n.input(3) ? 0 : fallback})) ||
      !(steps = n.getInts(1)) ||
      !(lengths = n.getInts(3, fallback.getStatic().value_or(0))))
    return failure();
  auto isValid = [](const Shape &value) {
    return value.size() == 1 && value[0] > 0 && value[0] <= 1 << 14;
  };
  if (!isValid(*steps) || !isValid(*lengths))
    return n.error() << "frame_step " << describe(*steps)
                     << " and frame_length " << describe(*lengths)
                     << " must be scalars from 1 to 2^14";
  int64_t step = steps->front(), length = lengths->front();
  int64_t parts = *sizes[2].getStatic();
  bool isOneSided = n.getInt("onesided", 1);
  if (parts != 1 && (parts != 2 || isOneSided))
    return n.error() << "the last size of " << n.describeShape(sizes)
                     << " must be 1, or 2 if the result has both sides";
  if (failed(n.checkSizes(window, "the window", {length})) ||
      failed(n.check(CmpIPredicate::sge, sizes[1], length,
                     "the signal " + n.describeShape(sizes) +
                         " is shorter than a frame of " + Twine(length))))
    return failure();

  Index batch = sizes[0], count = (sizes[1] - length) / step + 1;
  int64_t bins = isOneSided ? length / 2 + 1 : length;
  if (failed(n.checkShape({batch, count, length, parts})))
    return failure();
  signal = b.reshape(signal, sizes);
  Tensor frames =
      b.generate({batch, count, length, parts}, [&](GenericBody &body) {
        Sizes at = body.getIndices();
        return extractElement(b, signal, {at[0], at[1] * step + at[2], at[3]});
      });
  if (window)
    frames = b.map<arith::MulFOp>(
        {frames, b.reshape(widenFloats(b, window), {length, 1})});
  Type type = signal.scalarType();
  frames = b.reshape(frames, {batch, count, length * parts});
  Tensor basis = b.reshape(buildBasis(b, type, length, parts, bins),
                           {length * parts, bins * 2});
  Tensor y = importMatmul(n, frames, basis, {}, type);
  if (!y)
    return failure();
  return n.addOutput(
      b.cast(b.reshape(y, {batch, count, bins, 2}), n.input(0).element()));
}

ArrayRef<OpImporter> onnx::getFourierOps() {
  static const OpImporter ops[] = {{"STFT", "FI|FI", shortTimeTransform}};
  return ops;
}
