//===- Normalization.cpp - Normalizations, and the ops fused with them ----===//

#include "Import/Onnx/Ops/Operands.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

/// Checks that the scale and any bias of a normalization stretch to `x`.
static LogicalResult checkAffine(Node &n, Tensor x, Tensor scale, Tensor bias) {
  return failure(failed(n.checkFits(scale, n.b.sizes(x))) ||
                 (bias && failed(n.checkFits(bias, n.b.sizes(x)))));
}

template <bool centres>
static LogicalResult layerNorm(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  std::optional<int64_t> axis = n.getAxis(-1, x.rank());
  std::optional<ElementType> stash =
      n.getElementType("stash_type", {b.getF32Type()});
  if (!axis || !stash || failed(checkAffine(n, x, n.input(1), n.input(2))))
    return failure();
  if (!isa<FloatType>(stash->type) || stash->type.getIntOrFloatBitWidth() < 16)
    return n.error() << "stash_type must be a float of 16 bits or more, not "
                     << stash->type;
  Normalized y =
      normalize(b, b.refine(x), *axis, centres, n.getFloat("epsilon", 1e-5F));
  if (centres)
    n.outputs.push_back(b.cast(y.mean, *stash));
  n.outputs.push_back(b.cast(y.inverseDeviation, *stash));
  n.outputs.insert(n.outputs.begin(),
                   applyAffine(b, y.result, n.input(1), n.input(2)));
  return success();
}

/// Shapes the inputs after the first to broadcast along its channels.
static LogicalResult alignWithChannels(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  if (failed(n.checkRank(x, 2)))
    return failure();
  Sizes shape(x.rank() - 1, 1);
  shape.front() = b.size(x, 1);
  for (Tensor &input : llvm::drop_begin(n.inputs)) {
    if (failed(n.check(CmpIPredicate::eq, getProduct(b.sizes(input)), shape[0],
                       "a parameter of shape " + n.describeShape(input) +
                           " must have one entry for each of " +
                           n.describeSize(shape[0]) + " channels")))
      return failure();
    input = b.reshape(b.cast(input, x.element()), shape);
  }
  return success();
}

/// Normalizes each channel or group of `x`, and gives the result the shape of
/// the first input.
static LogicalResult normalizePlanes(Node &n, Tensor x) {
  n.ignore("stash_type");
  Tensor y =
      normalize(n.b, x, 2, /*centres=*/true, n.getFloat("epsilon", 1e-5F))
          .result;
  return n.addOutput(applyAffine(n.b, n.b.reshape(y, n.b.sizes(n.input(0))),
                                 n.input(1), n.input(2)));
}

static LogicalResult instanceNorm(Node &n) {
  return failed(alignWithChannels(n)) ? failure()
                                      : normalizePlanes(n, n.input(0));
}

static LogicalResult groupNorm(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  if (failed(n.checkRank(x, 2)))
    return failure();
  int64_t groups = n.getInt("num_groups", 0);
  Sizes sizes = b.sizes(x);
  if (failed(n.check(CmpIPredicate::eq, groups < 1 ? 1 : sizes[1] % groups, 0,
                     "num_groups (" + Twine(groups) +
                         ") must divide the channels (" +
                         n.describeSize(sizes[1]) + ")")))
    return failure();
  Index channels = sizes[1] / groups;
  // Before opset 21, the parameters had an entry for each group.
  for (Tensor &input : llvm::drop_begin(n.inputs))
    if (n.opset < 21 && input.size() == groups)
      input = b.broadcast(b.reshape(input, {groups, 1}), {groups, channels});
  if (failed(alignWithChannels(n)))
    return failure();
  Index plane = getProduct(ArrayRef(sizes).drop_front(2));
  return normalizePlanes(n, b.reshape(x, {sizes[0], groups, channels * plane}));
}

static LogicalResult batchNorm(Node &n) {
  LayerBuilder &b = n.b;
  n.ignore("momentum");
  if (n.getInt("training_mode", 0))
    return n.error() << "training mode is not supported";
  if (!n.getInt("spatial", 1))
    return n.error() << "spatial = 0 is not supported";
  // The statistics may have a wider type than the input, and need it. A vector
  // is a batch with one channel.
  Tensor x = n.input(0);
  n.inputs[0] =
      widenFloats(b, x.rank() == 1 ? b.reshape(x, {b.size(x, 0), 1}) : x);
  if (failed(alignWithChannels(n)))
    return failure();
  float epsilon = n.getFloat("epsilon", 1e-5F);
  Tensor scale = b.map({n.input(1), n.input(4)}, [&](ValueRange v) {
    Value variance =
        b.op<arith::AddFOp>(v[1], createNumber(b, v[1].getType(), epsilon));
    return b.op<arith::DivFOp>(v[0], b.op<math::SqrtOp>(variance));
  });
  Tensor centred = b.map<arith::SubFOp>({n.input(0), n.input(3)});
  Tensor y = applyAffine(b, centred, scale, n.input(2));
  return n.addOutput(b.cast(b.reshape(y, b.sizes(x)), x.element()));
}

/// Normalizes the last axis of `x`, as ONNX Runtime's fused ops do.
static std::optional<Normalized>
normalizeHidden(Node &n, Tensor x, Tensor scale, Tensor bias, bool centres) {
  Index hidden = n.b.sizes(x).back();
  if (failed(n.checkSizes(scale, "gamma", hidden)) ||
      failed(n.checkSizes(bias, "beta", hidden)))
    return std::nullopt;
  Normalized y = normalize(n.b, n.b.refine(x), x.rank() - 1, centres,
                           n.getFloat("epsilon", 1e-12F));
  y.result = applyAffine(n.b, y.result, scale, bias);
  return y;
}

template <bool centres>
static LogicalResult skipLayerNorm(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0), bias = n.input(centres ? 4 : 3);
  if (failed(n.checkRank(x, 2, 3)) ||
      failed(n.checkFits(n.input(1), b.sizes(x))) ||
      failed(n.checkSizes(bias, "the bias", b.sizes(x).back())))
    return failure();
  x = b.map<arith::AddFOp>({x, n.input(1)});
  if (bias)
    x = b.map<arith::AddFOp>({x, bias});
  std::optional<Normalized> y = normalizeHidden(
      n, x, n.input(2), centres ? n.input(3) : Tensor(), centres);
  if (!y)
    return failure();
  n.outputs = {y->result, y->mean, y->inverseDeviation, x};
  return success();
}

/// Makes the outputs of `EmbedLayerNormalization`. `decode` turns what was
/// taken from an input into floats.
static LogicalResult
embedAndNormalize(Node &n, Tensor positions,
                  function_ref<Tensor(Tensor, size_t input)> decode) {
  LayerBuilder &b = n.b;
  Tensor words = n.input(0), segments = n.input(1), mask = n.input(7);
  n.ignore("mask_index_type");
  if (bool(segments) != bool(n.input(4)))
    return n.error() << "segment_ids and segment_embedding go together";
  if (failed(n.checkRank(words, 2, 2)) || failed(n.checkRank(n.input(2), 2, 2)))
    return failure();
  Sizes shape = b.sizes(words);
  if (failed(n.checkSizes(segments, "segment_ids", shape)) ||
      failed(n.checkSizes(mask, "the mask", shape)) ||
      (positions && failed(n.checkFits(positions, shape))))
    return failure();

  Tensor sum;
  for (auto [input, indices] :
       {std::pair(2, words), {3, positions}, {4, segments}}) {
    Tensor table = n.input(input);
    if (!table)
      continue;
    if (failed(n.checkRank(table, 2, 2)) ||
        failed(n.checkSizes(table, "an embedding",
                            {b.size(table, 0), b.size(n.input(2), 1)})) ||
        (!indices &&
         failed(n.check(CmpIPredicate::sle, shape[1], b.size(table, 0),
                        "there are more tokens (" + n.describeSize(shape[1]) +
                            ") than positions (" +
                            n.describeSize(b.size(table, 0)) + ")"))))
      return failure();
    Tensor rows = indices ? importGather(n, table, indices, 0)
                          : b.slice(table, 0, 0, shape[1]);
    if (!rows || !(rows = decode(rows, input)))
      return failure();
    sum = sum ? b.map<arith::AddFOp>({sum, rows}) : rows;
  }
  Tensor scale = decode(n.input(5), 5), bias = decode(n.input(6), 6);
  std::optional<Normalized> y;
  if (!scale || !bias ||
      !(y = normalizeHidden(n, sum, scale, bias, /*centres=*/true)))
    return failure();
  Type i32 = b.getI32Type();
  Tensor counts = b.fill(shape[0], createZero(b, i32));
  if (mask) {
    Tensor ones = b.map(mask, [&](ValueRange x) {
      return b.op<arith::ExtUIOp>(
          i32, compareWithConstant(b, CmpIPredicate::eq, x[0], 1));
    });
    counts = reduceAxes(b, Reduction::Sum, ones, 1, /*keepsAxes=*/false);
  }
  n.outputs = {y->result, counts, sum};
  return success();
}

static LogicalResult embedLayerNorm(Node &n) {
  return embedAndNormalize(n, n.input(8), [](Tensor x, size_t) { return x; });
}

static LogicalResult quantizedEmbedLayerNorm(Node &n) {
  // The scales follow the mask, and the zero points follow them.
  return embedAndNormalize(n, {}, [&](Tensor codes, size_t input) -> Tensor {
    Tensor scale = n.input(input + 6), zeroPoint = n.input(input + 11);
    if (!scale || scale.size() != 1 || (zeroPoint && zeroPoint.size() != 1)) {
      n.error() << "input " << input << " needs one scale and one zero point";
      return {};
    }
    return dequantize(n.b, attach(n, codes, {scale, zeroPoint}),
                      n.b.getF32Type());
  });
}

ArrayRef<OpImporter> onnx::getNormalizationOps() {
  static const OpImporter ops[] = {
      {"BatchNormalization", "FSSSS", batchNorm},
      {"GroupNormalization", "Fff", groupNorm},
      {"InstanceNormalization", "FFF", instanceNorm},
      {"LayerNormalization", "FF|F", layerNorm<true>},
      {"RMSNormalization", "FF", layerNorm<false>},
      {"SimplifiedLayerNormalization", "FF", layerNorm<false>},
      {"com.microsoft.EmbedLayerNormalization", "I?IFF?FFF|II", embedLayerNorm},
      {"com.microsoft.QEmbedLayerNormalization", "I?IAA?AAA|ISSSSSAAAAA",
       quantizedEmbedLayerNorm},
      {"com.microsoft.SkipLayerNormalization", "FFF|FF", skipLayerNorm<true>},
      {"com.microsoft.SkipSimplifiedLayerNormalization", "FFF|F",
       skipLayerNorm<false>}};
  return ops;
}
