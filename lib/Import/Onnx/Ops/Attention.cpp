//===- Attention.cpp - The spellings of attention -------------------------===//

#include "Import/Onnx/Ops/Heads.h"
#include "Import/Onnx/Ops/Operands.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

std::optional<int64_t> onnx::readHeads(Node &n, StringRef attribute) {
  if (failed(n.require(attribute)))
    return std::nullopt;
  int64_t heads = n.getInt(attribute, 0);
  if (heads > 0 && llvm::isInt<24>(heads))
    return heads;
  n.error() << attribute << " (" << heads << ") must be from 1 to 2^23";
  return std::nullopt;
}

Tensor onnx::separateHeads(Node &n, Tensor x, StringRef name, int64_t heads) {
  if (failed(n.checkRank(x, 3, 3)))
    return {};
  Sizes sizes = n.b.sizes(x);
  if (failed(n.check(CmpIPredicate::eq, heads < 1 ? 1 : sizes[2] % heads, 0,
                     "the number of heads (" + Twine(heads) +
                         ") must divide the last size of " + name + ", " +
                         n.describeShape(sizes))))
    return {};
  return n.b.reshape(x, {sizes[0], sizes[1], heads, sizes[2] / heads});
}

Tensor onnx::importHeads(Node &n, Tensor x, StringRef name, int64_t heads) {
  x = separateHeads(n, x, name, heads);
  return x ? n.b.transpose(x, {0, 2, 1, 3}) : x;
}

LogicalResult onnx::checkAttention(Node &n, Attention &layer) {
  LayerBuilder &b = n.b;
  for (Tensor tensor : {layer.queries, layer.keys, layer.values})
    if (failed(n.checkRank(tensor, 4, 4)))
      return failure();
  Sizes queries = b.sizes(layer.queries), keys = b.sizes(layer.keys);
  if (failed(n.checkStatic({queries[1], keys[1]})))
    return failure();
  if (queries[1].is(0) || keys[1].is(0) || !(queries[1] % keys[1]).is(0))
    return n.error() << "the heads of the keys (" << n.describeSize(keys[1])
                     << ") must divide those of the queries ("
                     << n.describeSize(queries[1]) << ")";
  Sizes scores{queries[0], queries[1], queries[2], keys[2]};
  if (failed(n.checkSizes(layer.keys, "the keys",
                          {queries[0], keys[1], keys[2], queries[3]})) ||
      failed(n.checkSizes(
          layer.values, "the values",
          {queries[0], keys[1], keys[2], b.size(layer.values, 3)})) ||
      failed(n.checkShape(scores)))
    return failure();
  for (Tensor tensor : {layer.bias, layer.mask, layer.firstKeys,
                        layer.keyCounts, layer.offsets, layer.sinks})
    if (tensor && failed(n.checkFits(tensor, scores)))
      return failure();
  return success();
}

/// Puts the keys and the values of earlier tokens before those of `layer`.
static LogicalResult prependPast(Node &n, Attention &layer, Tensor keys,
                                 Tensor values) {
  LayerBuilder &b = n.b;
  if (bool(keys) != bool(values))
    return n.error() << "past_key and past_value go together";
  if (!keys)
    return success();
  if (failed(n.checkRank(keys, 4, 4)))
    return failure();
  layer.offset = b.size(keys, 2);
  for (auto [past, present] :
       {std::pair(keys, &layer.keys), {values, &layer.values}}) {
    if (failed(n.checkRank(*present, 4, 4)))
      return failure();
    Sizes shape = b.sizes(*present);
    shape[2] = layer.offset;
    if (failed(n.checkSizes(past, n.describeOrigin(past, "the past"), shape)))
      return failure();
    *present = b.concat({past, *present}, 2);
  }
  return success();
}

/// Shapes a vector with an entry for each in the batch like the scores.
static Tensor alongBatch(LayerBuilder &b, Tensor vector) {
  return b.reshape(vector, {b.size(vector, 0), 1, 1, 1});
}

//===----------------------------------------------------------------------===//
// ONNX's op
//===----------------------------------------------------------------------===//

/// Reads `attn_mask`, which masks the keys that it is too short for.
static LogicalResult readMask(Node &n, Attention &layer, Tensor mask) {
  LayerBuilder &b = n.b;
  if (failed(n.checkRank(mask, 1, 4)))
    return failure();
  bool isBool = mask.scalarType().isInteger(1);
  if (!isBool)
    mask = b.cast(mask, layer.queries.element());
  Sizes low(mask.rank()), high = low;
  Index keys = b.size(layer.keys, 2), given = b.sizes(mask).back();
  // Before opset 24 it had to broadcast.
  if (n.opset >= 24) {
    if (failed(n.check(CmpIPredicate::sle, given, keys,
                       "attn_mask " + n.describeShape(mask) +
                           " is longer than the keys (" + n.describeSize(keys) +
                           ")")))
      return failure();
    high.back() = keys - given;
    mask = b.pad(mask, low, high,
                 createNumber(b, mask.scalarType(), isBool ? 0 : -INFINITY));
  }
  (isBool ? layer.mask : layer.bias) = mask;
  return success();
}

static LogicalResult attention(Node &n) {
  LayerBuilder &b = n.b;
  Attention layer;
  layer.queries = n.input(0);
  layer.keys = n.input(1);
  layer.values = n.input(2);
  layer.scale = n.get<float>("scale");
  layer.cap = n.getFloat("softcap", 0);
  for (auto [name, bound] : {std::pair("left_window_size", &layer.keysBefore),
                             {"right_window_size", &layer.keysAfter}}) {
    int64_t size = n.getInt(name, -1);
    if (size < -1)
      return n.error() << name << " must be at least -1, not " << size;
    if (size >= 0 && size < dynamicSizeLimit)
      *bound = size;
  }
  if (n.getInt("is_causal", 0))
    layer.keysAfter = 0;
  // The softmax is in f32, or in f64 if the inputs are.
  n.ignore("softmax_precision");
  int64_t stage = n.getInt("qk_matmul_output_mode", 0);
  if (stage < 0 || stage > 3)
    return n.error() << "qk_matmul_output_mode must be from 0 to 3, not "
                     << stage;
  bool areMerged = layer.queries.rank() == 3;
  n.ignore("q_num_heads");
  n.ignore("kv_num_heads");
  if (areMerged) {
    std::optional<int64_t> heads, keyHeads;
    if (!(heads = readHeads(n, "q_num_heads")) ||
        !(keyHeads = readHeads(n, "kv_num_heads")) ||
        !(layer.queries = importHeads(n, layer.queries, "Q", *heads)) ||
        !(layer.keys = importHeads(n, layer.keys, "K", *keyHeads)) ||
        !(layer.values = importHeads(n, layer.values, "V", *keyHeads)))
      return failure();
  }
  if (failed(prependPast(n, layer, n.input(4), n.input(5))) ||
      failed(checkAttention(n, layer)) ||
      (n.input(3) && failed(readMask(n, layer, n.input(3)))))
    return failure();
  if (Tensor counts = n.input(6)) {
    if (failed(
            n.checkSizes(counts, "nonpad_kv_seqlen", b.size(layer.queries, 0))))
      return failure();
    layer.keyCounts = alongBatch(b, counts);
    // The queries are then the last tokens before the padding.
    if (!n.input(4)) {
      layer.offsets = layer.keyCounts;
      layer.offset = Index(0) - b.size(layer.queries, 2);
    }
  }
  layer.allowsBlindQueries = n.input(3) || n.input(6) || layer.keysBefore;
  if (failed(checkAttention(n, layer)))
    return failure();
  Tensor y = layer.build(b);
  n.outputs = {areMerged ? mergeHeads(b, y) : y, layer.keys, layer.values};
  if (n.hasOutput(3))
    n.outputs.push_back(
        layer.buildScores(b, static_cast<Attention::Stage>(stage)));
  return success();
}

//===----------------------------------------------------------------------===//
// ONNX Runtime's ops
//===----------------------------------------------------------------------===//

/// Reads a mask of padding. A vector has the number of keys for each entry of
/// the batch, and may go on with the first key of each.
static LogicalResult readPadding(Node &n, Attention &layer, Tensor mask) {
  LayerBuilder &b = n.b;
  if (failed(n.checkRank(mask, 1, 3)))
    return failure();
  Sizes shape = b.sizes(mask);
  Index batch = b.size(layer.queries, 0);
  if (mask.rank() > 1) {
    shape.insert(shape.begin() + 1, 4 - mask.rank(), 1);
    layer.mask = b.reshape(mask, shape);
    return success();
  }
  Value isShort =
      b.solver.simplifyScalar(b.compare(CmpIPredicate::eq, shape[0], batch));
  Index missing = b.select(isShort, batch, 0);
  if (failed(n.check(CmpIPredicate::eq, shape[0] + missing, batch * 2,
                     "the mask " + n.describeShape(shape) +
                         " must have one or two entries for each in the "
                         "batch (" +
                         n.describeSize(batch) + ")")))
    return failure();
  mask = b.pad(mask, {0}, missing, createZero(b, mask.scalarType()));
  layer.keyCounts = alongBatch(b, b.slice(mask, 0, 0, batch));
  layer.firstKeys = alongBatch(b, b.slice(mask, 0, batch, batch));
  return success();
}

/// Reads what ONNX Runtime's ops have in common, and builds the first output.
static LogicalResult attend(Node &n, Attention &layer, Tensor padding) {
  if (float scale = n.getFloat("scale", 0); scale != 0)
    layer.scale = scale;
  layer.penalty = n.getFloat("mask_filter_value", -10000);
  if (n.getInt("unidirectional", 0) == 1)
    layer.keysAfter = 0;
  if ((padding && failed(readPadding(n, layer, padding))) ||
      failed(checkAttention(n, layer)))
    return failure();
  return n.addOutput(mergeHeads(n.b, layer.build(n.b)));
}

/// Attends with `projected`, whose last axis has the queries, the keys and the
/// values. `past` has keys and values along its first axis.
static LogicalResult attendToSelf(Node &n, Tensor projected, Tensor padding,
                                  Tensor past, Tensor bias) {
  LayerBuilder &b = n.b;
  n.ignore("rotary_embedding_dim");
  if (n.getInt("past_present_share_buffer", 0) || n.getInt("do_rotary", 0))
    return n.error() << "past_present_share_buffer and do_rotary are not "
                        "supported";
  std::optional<int64_t> heads = readHeads(n, "num_heads");
  if (!heads || failed(n.checkStatic(b.size(projected, 2))))
    return failure();
  int64_t total = *b.size(projected, 2).getStatic(), start = 0;
  Shape widths = n.get<Shape>("qkv_hidden_sizes").value_or(Shape(3, total / 3));
  if (widths.size() != 3 ||
      llvm::any_of(widths, [&](int64_t w) { return w < 0 || w > total; }) ||
      llvm::sum_of(widths) != total)
    return n.error() << "the three hidden sizes " << describe(widths)
                     << " must add up to the weight's columns (" << total
                     << ")";
  Attention layer;
  layer.bias = bias;
  for (auto [part, width] : llvm::zip_equal(
           std::array{&layer.queries, &layer.keys, &layer.values}, widths)) {
    *part = b.slice(projected, 2, std::exchange(start, start + width), width);
    if (!(*part = importHeads(n, *part, "a projection", *heads)))
      return failure();
  }
  if (past) {
    Sizes shape = b.sizes(past);
    if (failed(n.checkRank(past, 5, 5)) ||
        failed(n.check(CmpIPredicate::eq, shape[0], 2,
                       "the past " + n.describeShape(shape) +
                           " must have 2 as its first size")))
      return failure();
    auto getHalf = [&](int64_t i) {
      return b.reshape(b.slice(past, 0, i, 1), ArrayRef(shape).drop_front());
    };
    Tensor keys = getHalf(0);
    if (failed(prependPast(n, layer, keys, getHalf(1))))
      return failure();
  }
  if (failed(attend(n, layer, padding)))
    return failure();
  if (!n.hasOutput(1))
    return success();
  Sizes shape = b.sizes(layer.keys);
  if (failed(n.checkSizes(layer.values, "with a present, the values", shape)))
    return failure();
  shape.insert(shape.begin(), 1);
  return n.addOutput(b.concat(
      {b.reshape(layer.keys, shape), b.reshape(layer.values, shape)}, 0));
}

/// Checks the input, the weight and the bias of a projection.
static LogicalResult checkProjection(Node &n) {
  return failure(
      failed(n.checkRank(n.input(0), 3, 3)) ||
      failed(n.checkRank(n.input(1), 2, 2)) ||
      failed(n.checkSizes(n.input(2), "the bias", n.b.size(n.input(1), 1))));
}

static LogicalResult selfAttention(Node &n) {
  if (failed(checkProjection(n)))
    return failure();
  Tensor projected = importMatmul(n, n.input(0), n.input(1), n.input(2),
                                  n.input(0).scalarType());
  return projected
             ? attendToSelf(n, projected, n.input(3), n.input(4), n.input(5))
             : failure();
}

static LogicalResult quantizedSelfAttention(Node &n) {
  if (failed(checkProjection(n)))
    return failure();
  Value x = attach(n, n.input(0), {n.input(3), n.input(6), /*axis=*/-2});
  Value weight = attach(n, n.input(1), {n.input(4), n.input(7), /*axis=*/-1});
  Tensor projected;
  if (!x || !weight ||
      !(projected =
            importMatmul(n, x, weight, n.input(2), n.input(2).scalarType())))
    return failure();
  return attendToSelf(n, projected, n.input(5), n.input(8), {});
}

static LogicalResult multiHeadAttention(Node &n) {
  LayerBuilder &b = n.b;
  std::optional<int64_t> heads = readHeads(n, "num_heads");
  if (!heads)
    return failure();
  if (n.input(0).rank() == 5 || !n.input(1) || !n.input(2))
    return n.error() << "packed queries, keys and values are not supported";
  Attention layer;
  layer.bias = n.input(5);
  Tensor bias = n.input(3);
  Index start = 0;
  for (auto [i, part] : llvm::enumerate(
           std::array{&layer.queries, &layer.keys, &layer.values})) {
    Tensor x = n.input(i);
    // Keys and values that have heads come from a cache, and have their bias.
    if (i > 0 && x.rank() == 4) {
      *part = x;
      continue;
    }
    if (failed(n.checkRank(x, 3, 3)))
      return failure();
    if (Index width = b.size(x, 2); bias) {
      if (failed(n.checkRank(bias, 1, 1)) ||
          failed(n.check(CmpIPredicate::sle, start + width, b.size(bias, 0),
                         "the bias " + n.describeShape(bias) +
                             " must cover the queries, keys and values")))
        return failure();
      x = b.map<arith::AddFOp>(
          {x, b.slice(bias, 0, std::exchange(start, start + width), width)});
    }
    if (!(*part = importHeads(n, x, "input " + std::to_string(i), *heads)))
      return failure();
  }
  if (failed(prependPast(n, layer, n.input(6), n.input(7))) ||
      failed(attend(n, layer, n.input(4))))
    return failure();
  n.outputs.append({layer.keys, layer.values});
  return success();
}

ArrayRef<OpImporter> onnx::getAttentionOps() {
  static const OpImporter ops[] = {
      {"Attention", "FFF|AFFI", attention},
      {"com.microsoft.Attention", "Ff|fIFF", selfAttention},
      {"com.microsoft.MultiHeadAttention", "F|FFFIFFF", multiHeadAttention},
      {"com.microsoft.QAttention", "Aafff|IaaF", quantizedSelfAttention}};
  return ops;
}
