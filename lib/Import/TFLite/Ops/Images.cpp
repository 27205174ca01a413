//===- Images.cpp - Resizing images, and moving their blocks --------------===//

#include "Import/TFLite/Node.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;
using schema::OpCode;
using schema::Options;

static LogicalResult checkImages(Node &n) {
  return success(succeeded(n.checkRank(*n.op.inputs[0], 4)) &&
                 succeeded(n.checkRank(n.output(), 4)));
}

//===----------------------------------------------------------------------===//
// Resizing, to the output's own shape
//===----------------------------------------------------------------------===//

static Tensor importNearest(Node &n) {
  const auto &options = n.getOptions<schema::NearestOptions>(Options::Nearest);
  if (failed(checkImages(n)))
    return {};
  Tensor x = n.input(0);
  for (int64_t axis : {1, 2}) {
    int64_t from = x.size(axis), to = n.output().shape[axis];
    int64_t ends = options.aligns_corners() && to > 1;
    float ratio = float(from - ends) / float(to - ends);
    x = n.b.take(
        x, axis, llvm::map_to_vector(llvm::seq(to), [&](int64_t i) {
          float at = (float(i) + (options.half_pixel() ? 0.5F : 0)) * ratio;
          return std::min<int64_t>(
              std::lround(options.aligns_corners() ? at : std::floor(at)),
              from - 1);
        }));
  }
  return x;
}

/// Positions and weights have 10 bits of fraction.
static Tensor importBilinear(Node &n) {
  const auto &options =
      n.getOptions<schema::BilinearOptions>(Options::Bilinear);
  if (failed(checkImages(n)) || failed(n.getCodes(0)))
    return {};
  constexpr int64_t one = 1 << 10;
  Tensor x = n.input(0);
  Type wide = n.b.getIntegerType(x.scalarType().isInteger(8) ? 32 : 64);
  for (int64_t axis : {1, 2}) {
    int64_t from = x.size(axis), to = n.output().shape[axis];
    int64_t ends = options.aligns_corners() && to > 1;
    int64_t ratio = (one * (from - ends) + (to - ends) / 2) / (to - ends);
    Shape before, after, weights, shape(4 - axis, 1);
    for (int64_t i : llvm::seq(to)) {
      int64_t at = i * ratio + (options.half_pixel() ? ratio / 2 - one / 2 : 0);
      before.push_back(std::min(at / one, from - 1));
      after.push_back(std::min((at + one - 1) / one, from - 1));
      weights.push_back(at - one * before.back());
    }
    shape[0] = to;
    x = n.map({n.b.take(x, axis, before), n.b.take(x, axis, after),
               n.b.integers(shape, wide, weights)},
              [&](ArrayRef<Word> v) {
                return v[0].to(wide) * one + (v[1] - v[0]).to(wide) * v[2];
              });
  }
  return n.map(x, [&](ArrayRef<Word> v) {
    return shiftRounding(v[0], 20).to(n.output().element.type);
  });
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

/// Splits `x` into `shape`, and puts those axes in `order`.
static Tensor regroup(Node &n, Tensor x, ArrayRef<int64_t> shape,
                      ArrayRef<int64_t> order) {
  if (llvm::product_of(shape) == x.size())
    return n.b.transpose(n.b.reshape(x, toIndices(shape)), order);
  n.error() << "the shape [" << x.shape() << "] must split into whole blocks";
  return {};
}

static LogicalResult checkBlock(Node &n, ArrayRef<int64_t> block) {
  constexpr int64_t limit = 1 << 10;
  if (*llvm::min_element(block) >= 1 && *llvm::max_element(block) <= limit)
    return success();
  return n.error() << "the block ([" << block << "]) must be from 1 to "
                   << limit;
}

static Tensor importDepthBlocks(Node &n) {
  bool toDepth = n.op.code == OpCode::SPACE_TO_DEPTH;
  int64_t side = n.getOptions<schema::BlockOptions>(
                      toDepth ? Options::SpaceToDepth : Options::DepthToSpace)
                     .size();
  if (failed(checkImages(n)) || failed(checkBlock(n, side)))
    return {};
  ArrayRef<int64_t> s = n.input(0).shape();
  Tensor y =
      regroup(n, n.input(0),
              toDepth ? Shape{s[0], s[1] / side, side, s[2] / side, side, s[3]}
                      : Shape{s[0], s[1], s[2], side, side, s[3] / side / side},
              {0, 1, 3, 2, 4, 5});
  return y ? n.reshapeToOutput(y) : y;
}

/// Converters put these two around a convolution to dilate it. An image may
/// lack its width.
static Tensor importBatchBlocks(Node &n) {
  Tensor x = n.input(0);
  int64_t rank = x.rank() == 3 ? 1 : 2;
  if (failed(n.checkRank(*n.op.inputs[0], rank + 2)))
    return {};
  FailureOr<Shape> block = n.getIntegers(1, rank);
  Shape low{0}, high{0};
  if (failed(block) || failed(checkBlock(n, *block)) ||
      failed(n.getPadding(2, rank, low, high)))
    return {};
  block->resize(2, 1);
  low.resize(4);
  high.resize(4);
  int64_t rows = (*block)[0], columns = (*block)[1];
  Shape s{x.size(0), x.size(1), rank == 1 ? 1 : x.size(2), x.shape().back()};
  x = n.b.reshape(x, toIndices(s));
  if (n.op.code == OpCode::SPACE_TO_BATCH_ND) {
    if ((x = n.padWithZero(x, low, high)))
      x = regroup(
          n, x,
          {s[0], x.size(1) / rows, rows, x.size(2) / columns, columns, s[3]},
          {2, 4, 0, 1, 3, 5});
    return x ? n.reshapeToOutput(x) : x;
  }
  x = regroup(n, x, {rows, columns, s[0] / rows / columns, s[1], s[2], s[3]},
              {2, 3, 0, 4, 1, 5});
  if (!x)
    return {};
  x = n.b.reshape(x, {x.size(0), s[1] * rows, s[2] * columns, s[3]});
  for (int64_t axis : {1, 2}) {
    int64_t size = x.size(axis) - low[axis] - high[axis];
    if (size < 1) {
      n.error() << "the crops (" << low[axis] << " and " << high[axis]
                << ") must leave some of " << x.size(axis);
      return {};
    }
    x = n.b.slice(x, axis, low[axis], size);
  }
  return n.reshapeToOutput(x);
}

ArrayRef<OpImporter> tflite::getImageImporters() {
  static constexpr OpImporter importers[] = {
      {OpCode::BATCH_TO_SPACE_ND, 3, importBatchBlocks},
      {OpCode::DEPTH_TO_SPACE, 1, importDepthBlocks},
      {OpCode::RESIZE_BILINEAR, 1, importBilinear},
      {OpCode::RESIZE_NEAREST_NEIGHBOR, 1, importNearest},
      {OpCode::SPACE_TO_BATCH_ND, 3, importBatchBlocks},
      {OpCode::SPACE_TO_DEPTH, 1, importDepthBlocks}};
  return importers;
}
