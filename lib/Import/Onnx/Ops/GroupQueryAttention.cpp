//===- GroupQueryAttention.cpp - Attention with a cache -------------------===//

#include "Import/Onnx/Ops/Heads.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

namespace {
/// The cache may be longer than the tokens in it. `seqlens_k` has the position
/// of the last token for each entry of the batch, and the new ones end there.
/// Only a first prompt, which is as long as `total_sequence_length`, starts at
/// 0 whatever its length, and is padded at the end.
class GroupQueryAttention {
public:
  explicit GroupQueryAttention(Node &n) : n(n), b(n.b) {}
  LogicalResult run();

private:
  enum Input : uint8_t {
    Queries,
    Keys,
    Values,
    PastKey,
    PastValue,
    LastPositions,
    TotalLength,
    Cosines,
    Sines,
    Positions,
    Bias,
    Sinks
  };

  LogicalResult readAttributes();
  LogicalResult readProjections();
  LogicalResult locateTokens();
  LogicalResult rotate();
  /// Returns the present cache, or null after reporting a fault.
  Tensor appendTo(Tensor past, Tensor tokens);

  Node &n;
  LayerBuilder &b;
  Attention layer;
  int64_t heads = 0, keyHeads = 0;
  Index batch, count, total;
  /// The position of the first new token, for each entry of the batch.
  Tensor starts;
  Value isFirstPrompt;
};
} // namespace

LogicalResult GroupQueryAttention::readAttributes() {
  if (!(heads = readHeads(n, "num_heads").value_or(0)) ||
      !(keyHeads = readHeads(n, "kv_num_heads").value_or(0)))
    return failure();
  if (n.getInt("qk_output", 0))
    return n.error() << "qk_output is not supported";
  if (float scale = n.getFloat("scale", 0); scale != 0)
    layer.scale = scale;
  layer.cap = n.getFloat("softcap", 0);
  layer.keysAfter = 0;
  int64_t window = n.getInt("local_window_size", -1);
  if (window == 0 || window < -1)
    return n.error() << "local_window_size must be positive or -1, not "
                     << window;
  if (window > 0 && window < dynamicSizeLimit)
    layer.keysBefore = window - 1;
  // A smooth softmax has one more score, which is 0 unless it is given.
  if (n.getInt("smooth_softmax", 0) == 1)
    layer.sinks = b.wrap(createZero(b, n.input(Queries).scalarType()));
  if (Tensor sinks = n.input(Sinks)) {
    if (failed(n.checkSizes(sinks, "head_sink", {heads})))
      return failure();
    layer.sinks = b.reshape(sinks, {heads, 1, 1});
  }
  return success();
}

/// Leaves the tokens before the heads.
LogicalResult GroupQueryAttention::readProjections() {
  if (bool(n.input(Keys)) != bool(n.input(Values)))
    return n.error() << "key and value go together";
  if (n.input(Keys))
    return success(
        (layer.queries = separateHeads(n, n.input(Queries), "query", heads)) &&
        (layer.keys = separateHeads(n, n.input(Keys), "key", keyHeads)) &&
        (layer.values = separateHeads(n, n.input(Values), "value", keyHeads)));
  Tensor all =
      separateHeads(n, n.input(Queries), "query", heads + 2 * keyHeads);
  if (!all)
    return failure();
  layer.queries = b.slice(all, 2, 0, heads);
  layer.keys = b.slice(all, 2, heads, keyHeads);
  layer.values = b.slice(all, 2, heads + keyHeads, keyHeads);
  return success();
}

LogicalResult GroupQueryAttention::locateTokens() {
  Tensor lasts = n.input(LastPositions), length = n.input(TotalLength);
  std::string subject = n.describeOrigin(lasts, "seqlens_k");
  std::optional<Sizes> given = n.getSizes(TotalLength);
  if (!given)
    return failure();
  if (given->size() != 1)
    return n.error() << "total_sequence_length must be a scalar, not "
                     << n.describeShape(length);
  total = given->front();
  batch = b.size(layer.queries, 0);
  count = b.size(layer.queries, 1);
  if (failed(n.check(CmpIPredicate::sge, total, count,
                     n.describeOrigin(length, "total_sequence_length") +
                         " must be at least the number of new tokens")) ||
      failed(n.checkShape(total)) ||
      failed(n.check(CmpIPredicate::eq, getProduct(b.sizes(lasts)), batch,
                     subject + " must have an entry for each in the batch (" +
                         n.describeSize(batch) + "), not the shape " +
                         n.describeShape(lasts))))
    return failure();

  Type i64 = b.getI64Type();
  isFirstPrompt =
      b.solver.simplifyScalar(b.compare(CmpIPredicate::eq, total, count));
  Value least = b.toNumber(b.select(isFirstPrompt, 0, count - 1), i64);
  lasts = b.cast(b.reshape(lasts, batch), {i64});
  n.assertAll(
      lasts,
      [&](Value last) {
        Value isLate = b.op<arith::CmpIOp>(CmpIPredicate::sge, last, least);
        return b.op<arith::AndIOp>(isLate,
                                   b.op<arith::CmpIOp>(CmpIPredicate::slt, last,
                                                       b.toNumber(total, i64)));
      },
      n.getOpType() + ": " + subject +
          " plus 1 must count the new tokens and those before them, and be at "
          "most total_sequence_length");
  starts = b.map(lasts, [&](ValueRange last) {
    Value start = b.op<arith::SubIOp>(last[0], least);
    return b.op<arith::SelectOp>(isFirstPrompt, createZero(b, i64), start);
  });
  layer.offsets = b.reshape(starts, {batch, 1, 1, 1});
  n.origins[starts] = n.origins.lookup(n.input(LastPositions));
  return success();
}

LogicalResult GroupQueryAttention::rotate() {
  bool isInterleaved = n.getInt("rotary_interleaved", 0) == 1;
  if (n.getInt("do_rotary", 0) != 1)
    return success();
  if (!n.input(Cosines) || !n.input(Sines))
    return n.error() << "do_rotary needs cos_cache and sin_cache";
  Tensor given = n.input(Positions);
  if (failed(n.checkSizes(given, "position_ids", {batch, count})))
    return failure();
  Type i64 = b.getI64Type();
  Tensor ids = given ? b.cast(given, {i64}) : given;
  Tensor positions = b.generate({batch, count}, [&](GenericBody &body) {
    Value token = b.toNumber(body.getIndex(1), i64);
    if (!ids)
      return b.op<arith::AddIOp>(body.read(starts, b.getAffineDimExpr(0)),
                                 token);
    // A first prompt counts on from the first position.
    Value counted = b.op<arith::AddIOp>(extractElement(b, ids, {0, 0}), token);
    return b.op<arith::SelectOp>(isFirstPrompt, counted, body.read(ids));
  });
  n.origins[positions] = n.origins.lookup(given ? given : starts);
  for (Tensor *part : {&layer.queries, &layer.keys})
    if (!(*part = importRotation(n, *part, /*tokenAxis=*/1, n.input(Cosines),
                                 n.input(Sines), positions, isInterleaved)))
      return failure();
  return success();
}

Tensor GroupQueryAttention::appendTo(Tensor past, Tensor tokens) {
  Sizes shape{batch, keyHeads, count, b.size(layer.queries, 3)};
  if (failed(n.checkSizes(tokens, "with their heads, the keys and the values",
                          shape)) ||
      (past && failed(n.checkRank(past, 4, 4))))
    return {};
  Index held = shape[2] = past ? b.size(past, 2) : 0;
  std::string name = n.describeOrigin(past, "the cache");
  if (failed(n.checkSizes(past, name, shape)))
    return {};
  n.assertAll(
      starts,
      [&](Value start) {
        return b.compare(CmpIPredicate::sle, b.toIndex(start), held);
      },
      n.getOpType() + ": " + name + " is too short for the tokens that " +
          n.describeOrigin(starts, "seqlens_k") + " puts before the new ones");
  shape[2] = held.max(total);
  Value zero = createZero(b, tokens.scalarType());
  Tensor cache = past ? b.pad(past, Sizes(4), {0, 0, shape[2] - held, 0}, zero)
                      : b.fill(shape, zero);
  return updateCache(b, cache, tokens, starts);
}

LogicalResult GroupQueryAttention::run() {
  if (bool(n.input(PastKey)) != bool(n.input(PastValue)))
    return n.error() << "past_key and past_value go together";
  if (failed(readAttributes()) || failed(readProjections()) ||
      failed(locateTokens()) || failed(rotate()))
    return failure();
  for (Tensor *part : {&layer.queries, &layer.keys, &layer.values})
    *part = b.transpose(*part, {0, 2, 1, 3});
  Tensor keys, values;
  if (!(keys = appendTo(n.input(PastKey), layer.keys)) ||
      !(values = appendTo(n.input(PastValue), layer.values)))
    return failure();
  layer.keys = b.slice(keys, 2, 0, total);
  layer.values = b.slice(values, 2, 0, total);
  layer.bias = n.input(Bias);
  if (failed(checkAttention(n, layer)))
    return failure();
  n.outputs = {mergeHeads(b, layer.build(b)), keys, values};
  return success();
}

ArrayRef<OpImporter> onnx::getGroupQueryOps() {
  static const OpImporter ops[] = {
      {"com.microsoft.GroupQueryAttention", "F?F?F?F?FII|FFIFF",
       [](Node &n) { return GroupQueryAttention(n).run(); }}};
  return ops;
}
