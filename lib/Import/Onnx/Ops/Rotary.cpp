//===- Rotary.cpp - Rotary position embeddings ----------------------------===//

#include "Import/Onnx/Ops/Heads.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

/// Rotates `x` by angles that have the axes of the batch, the tokens and the
/// pairs of channels.
static Tensor rotate(Node &n, Tensor x, int64_t tokenAxis, Tensor cosines,
                     Tensor sines, bool isInterleaved) {
  LayerBuilder &b = n.b;
  Sizes sizes = b.sizes(x), angles = b.sizes(cosines);
  if (failed(n.checkRank(cosines, 3, 3)) ||
      failed(n.checkSizes(sines, "the sines", angles)) ||
      failed(n.checkSizes(
          cosines, "the angles",
          {angles[0].is(1) ? 1 : sizes[0], sizes[tokenAxis], angles[2]})) ||
      failed(n.check(CmpIPredicate::sle, angles[2] * 2, sizes[3],
                     "cannot rotate " + n.describeSize(angles[2]) +
                         " pairs in a head of " + n.describeSize(sizes[3]) +
                         " channels")))
    return {};
  angles.insert(angles.begin() + (3 - tokenAxis), 1);
  return buildRotation(b, x, b.reshape(cosines, angles),
                       b.reshape(sines, angles), isInterleaved);
}

Tensor onnx::importRotation(Node &n, Tensor x, int64_t tokenAxis,
                            Tensor cosines, Tensor sines, Tensor positions,
                            bool isInterleaved) {
  LayerBuilder &b = n.b;
  if (failed(n.checkRank(cosines, 2, 2)) ||
      failed(n.checkRank(positions, 2, 2)) ||
      failed(n.checkSizes(sines, "the sines", b.sizes(cosines))))
    return {};
  Index rows = b.size(cosines, 0);
  auto isInTable = [&](Value position) {
    position = resizeInteger(b, position, b.getI64Type());
    return b.op<arith::CmpIOp>(CmpIPredicate::ult, position,
                               b.toNumber(rows, b.getI64Type()));
  };
  n.assertAll(positions, isInTable,
              n.getOpType() + ": " + n.describeOrigin(positions, "a position") +
                  " is outside the " + n.describeSize(rows) +
                  " rows of cos_cache");
  Sizes shape = b.sizes(positions);
  shape.push_back(b.size(cosines, 1));
  auto takeRows = [&](Tensor table) {
    return b.generate(shape, [&](GenericBody &body) {
      Value row =
          body.read(positions, b.getMultiDimIdentityMap(3).getMajorSubMap(2));
      return extractElement(b, table, {b.toIndex(row), body.getIndex(2)});
    });
  };
  cosines = takeRows(cosines);
  return rotate(n, x, tokenAxis, cosines, takeRows(sines), isInterleaved);
}

/// Rotates the first input, whose heads may be merged.
static LogicalResult rotateInput(Node &n, int64_t heads, Tensor cosines,
                                 Tensor sines, Tensor positions) {
  LayerBuilder &b = n.b;
  Tensor input = n.input(0), x = input;
  bool isInterleaved = n.getInt("interleaved", 0);
  if (input.rank() == 3 && !(x = separateHeads(n, x, "the input", heads)))
    return failure();
  int64_t tokenAxis = input.rank() == 3 ? 1 : 2;
  int64_t given = n.getInt("rotary_embedding_dim", 0);
  Index channels = given ? given : b.size(x, 3);
  if (failed(n.check(CmpIPredicate::sge, channels, 0,
                     "rotary_embedding_dim must not be negative")) ||
      failed(n.check(CmpIPredicate::eq, channels % 2, 0,
                     "the number of rotated channels (" +
                         n.describeSize(channels) + ") must be even")))
    return failure();
  // The tables may have more columns than are used.
  for (Tensor *table : {&cosines, &sines}) {
    if (failed(n.checkRank(*table, 2, 3)) ||
        failed(n.check(CmpIPredicate::sle, channels / 2, b.sizes(*table).back(),
                       "a table of shape " + n.describeShape(*table) +
                           " has too few angles for " +
                           n.describeSize(channels) + " channels")))
      return failure();
    *table = b.slice(*table, table->rank() - 1, 0, channels / 2);
  }
  x = positions ? importRotation(n, x, tokenAxis, cosines, sines, positions,
                                 isInterleaved)
                : rotate(n, x, tokenAxis, cosines, sines, isInterleaved);
  return x ? n.addOutput(b.reshape(x, b.sizes(input))) : failure();
}

static LogicalResult rotaryEmbedding(Node &n) {
  if (failed(n.checkRank(n.input(0), 3, 4)))
    return failure();
  return rotateInput(n, n.getInt("num_heads", 0), n.input(1), n.input(2),
                     n.input(3));
}

static LogicalResult microsoftRotaryEmbedding(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0), positions = n.input(1), cosines = n.input(2);
  if (n.getFloat("scale", 1) != 1 || n.getInt("is_packed_batching", 0))
    return n.error() << "a scale other than 1 and is_packed_batching are not "
                        "supported";
  if (failed(n.checkRank(x, 3, 4)) || failed(n.checkRank(cosines, 2, 2)))
    return failure();
  // Without a number of heads, the tables cover a whole head.
  int64_t heads = n.getInt("num_heads", 0);
  if (heads == 0 && x.rank() == 3) {
    Index hidden = b.size(x, 2), pairs = b.size(cosines, 1);
    if (failed(n.checkStatic({hidden, pairs})))
      return failure();
    heads = *(hidden / (pairs * 2)).getStatic();
  }
  // A single position is that of the first token.
  if (positions.rank() < 2 && positions.size() == 1) {
    Index tokens = b.size(x, x.rank() - 2);
    positions = b.map(b.reshape(positions, {}), {1, tokens}, [&](ValueRange v) {
      Value token = b.toNumber({b, b.op<linalg::IndexOp>(1)}, v[0].getType());
      return b.op<arith::AddIOp>(v[0], token);
    });
  }
  return rotateInput(n, heads, cosines, n.input(3), positions);
}

ArrayRef<OpImporter> onnx::getRotaryOps() {
  static const OpImporter ops[] = {
      {"RotaryEmbedding", "FFF|I", rotaryEmbedding},
      {"com.microsoft.RotaryEmbedding", "FIFF", microsoftRotaryEmbedding}};
  return ops;
}
