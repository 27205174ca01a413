//===- Attention.cpp - Scaled dot-product attention -----------------------===//

#include "Import/Common/Attention.h"

#include "Import/Common/Layers.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

using arith::CmpIPredicate;
using Stage = Attention::Stage;

namespace {
/// If heads share their keys, its tensors have two axes for the heads: that of
/// the keys, and the place in the group that shares them.
class AttentionBuilder {
public:
  AttentionBuilder(LayerBuilder &b, const Attention &layer)
      : b(b), layer(layer), keyHeads(b.size(layer.keys, 1)),
        group(b.solver.simplify(b.size(layer.queries, 1) / keyHeads)) {}

  Tensor buildScores(Stage stage);
  Tensor buildResult();
  Tensor zeroBlindQueries(Tensor result, ArrayRef<Index> scoreShape);
  Tensor ungroup(Tensor x);

private:
  Tensor splitGroups(Tensor x, bool isPerQueryHead = true);
  Tensor multiply(Tensor lhs, Tensor rhs, bool transposeRhs);
  /// Builds a tensor of `shape` in which `score` makes each score from the
  /// element of `products`, if there is one, and the masks then apply.
  Tensor applyMasks(Tensor products, ArrayRef<Index> shape,
                    function_ref<Value(Value)> score);

  LayerBuilder &b;
  const Attention &layer;
  Index keyHeads, group;
};
} // namespace

Tensor AttentionBuilder::splitGroups(Tensor x, bool isPerQueryHead) {
  x = widenFloats(b, x);
  Sizes shape = b.sizes(x);
  shape.insert(shape.begin(), 4 - shape.size(), 1);
  if (!group.is(1)) {
    bool isShared = shape[1].is(1) || !isPerQueryHead;
    shape.insert(shape.begin() + 2, isShared ? 1 : group);
    shape[1] = isShared ? shape[1] : keyHeads;
  }
  return b.reshape(x, shape);
}

Tensor AttentionBuilder::ungroup(Tensor x) {
  Sizes shape = b.sizes(layer.queries);
  shape.back() = b.sizes(x).back();
  return b.cast(b.reshape(x, shape), layer.queries.element());
}

Tensor AttentionBuilder::multiply(Tensor lhs, Tensor rhs, bool transposeRhs) {
  rhs = b.cast(splitGroups(rhs, /*isPerQueryHead=*/false), lhs.element());
  Sizes shape = b.sizes(lhs);
  shape.back() = b.size(rhs, rhs.rank() - (transposeRhs ? 2 : 1));
  Value product =
      b.op<MatmulOp>(lhs, rhs, Value(), lhs.scalarType(), transposeRhs);
  b.solver.declare(product, shape);
  return product;
}

Tensor AttentionBuilder::applyMasks(Tensor products, ArrayRef<Index> shape,
                                    function_ref<Value(Value)> score) {
  SmallVector<Tensor> inputs;
  auto add = [&](Tensor input) -> std::optional<size_t> {
    if (!input)
      return std::nullopt;
    inputs.push_back(input == products ? input : splitGroups(input));
    return inputs.size() - 1;
  };
  auto product = add(products), bias = add(layer.bias), mask = add(layer.mask);
  auto first = add(layer.firstKeys), count = add(layer.keyCounts);
  auto offsets = add(layer.offsets);
  return b.map(inputs, shape, [&](ValueRange v) {
    Value x = score(product ? v[*product] : Value());
    Type type = x.getType();
    auto getIndex = [&](size_t fromEnd) {
      return Index(b, b.op<linalg::IndexOp>(shape.size() - fromEnd));
    };
    auto keepIf = [&](Value isKept, float penalty) {
      Value masked = createFloat(b, type, penalty);
      if (std::isfinite(penalty))
        masked = b.op<arith::AddFOp>(x, masked);
      x = b.op<arith::SelectOp>(isKept, x, masked);
    };
    if (bias)
      x = b.op<arith::AddFOp>(
          x, b.convert(v[*bias], {v[*bias].getType()}, {type}));
    Value isKept;
    auto require = [&](Value holds) {
      isKept = isKept ? b.op<arith::AndIOp>(isKept, holds) : holds;
    };
    if (mask)
      require(v[*mask].getType().isInteger(1)
                  ? v[*mask]
                  : compareWithConstant(b, CmpIPredicate::sgt, v[*mask], 0));
    if (first)
      require(b.compare(CmpIPredicate::sge, getIndex(1), b.toIndex(v[*first])));
    if (count)
      require(b.compare(CmpIPredicate::slt, getIndex(1), b.toIndex(v[*count])));
    if (isKept)
      keepIf(isKept, layer.penalty);
    if (!layer.keysBefore && !layer.keysAfter)
      return x;

    Index key = getIndex(1), query = getIndex(2) + layer.offset;
    if (offsets)
      query = query + b.toIndex(v[*offsets]);
    isKept = {};
    if (layer.keysAfter)
      require(b.compare(CmpIPredicate::sle, key, query + *layer.keysAfter));
    if (layer.keysBefore)
      require(b.compare(CmpIPredicate::sge, key, query - *layer.keysBefore));
    keepIf(isKept, -INFINITY);
    return x;
  });
}

Tensor AttentionBuilder::buildScores(Stage stage) {
  Tensor products = multiply(splitGroups(layer.queries), layer.keys,
                             /*transposeRhs=*/true);
  Type type = products.scalarType();
  Value scale;
  if (layer.scale) {
    scale = createFloat(b, type, *layer.scale);
  } else {
    Value channels = b.toNumber(b.size(layer.queries, 3), type);
    scale = b.createOrFold<arith::DivFOp>(
        createFloat(b, type, 1), b.createOrFold<math::SqrtOp>(channels));
  }
  auto score = [&](Value x) {
    x = b.op<arith::MulFOp>(x, scale);
    if (layer.cap <= 0 || stage == Stage::Scaled)
      return x;
    Value cap = createFloat(b, type, layer.cap);
    return b.op<arith::MulFOp>(b.op<math::TanhOp>(b.op<arith::DivFOp>(x, cap)),
                               cap);
  };
  if (stage < Stage::Masked)
    return b.map(products, [&](ValueRange x) { return score(x[0]); });
  Sizes shape = b.sizes(products);
  Tensor scores = applyMasks(products, shape, score);
  if (stage == Stage::Masked)
    return scores;

  int64_t axis = scores.rank() - 1;
  if (!layer.sinks)
    return buildSoftmax(b, scores, axis);
  Index keys = std::exchange(shape.back(), 1);
  Tensor sinks =
      b.broadcast(b.cast(splitGroups(layer.sinks), scores.element()), shape);
  return b.slice(buildSoftmax(b, b.concat({scores, sinks}, axis), axis), axis,
                 0, keys);
}

/// This looks at the masks alone, and so leaves the chain of the scores whole.
Tensor AttentionBuilder::zeroBlindQueries(Tensor result,
                                          ArrayRef<Index> scoreShape) {
  Value zero = createZero(b, result.scalarType());
  Sizes shape(scoreShape);
  // Masks are mostly the same for all heads.
  auto isPerHead = [](Tensor mask) {
    return mask && mask.rank() > 2 && mask.size(mask.rank() - 3) != 1;
  };
  if (!isPerHead(layer.bias) && !isPerHead(layer.mask))
    std::fill(shape.begin() + 1, shape.end() - 2, 1);
  Tensor best = reduceAxes(b, Reduction::Max,
                           applyMasks({}, shape, [&](Value) { return zero; }),
                           result.rank() - 1);
  return b.map({result, best}, [&](ValueRange v) {
    Value isBlind = b.isEqual(v[1], createFloat(b, zero.getType(), -INFINITY));
    return b.op<arith::SelectOp>(isBlind, zero, v[0]);
  });
}

Tensor AttentionBuilder::buildResult() {
  Tensor weights = buildScores(Stage::Weights);
  Tensor result = multiply(weights, layer.values, /*transposeRhs=*/false);
  return layer.allowsBlindQueries ? zeroBlindQueries(result, b.sizes(weights))
                                  : result;
}

Tensor Attention::build(LayerBuilder &b) const {
  AttentionBuilder builder(b, *this);
  return builder.ungroup(builder.buildResult());
}

Tensor Attention::buildScores(LayerBuilder &b, Stage stage) const {
  AttentionBuilder builder(b, *this);
  Tensor scores = builder.buildScores(stage);
  if (stage == Stage::Weights && allowsBlindQueries)
    scores = builder.zeroBlindQueries(scores, b.sizes(scores));
  return builder.ungroup(scores);
}

Tensor importer::mergeHeads(LayerBuilder &b, Tensor x) {
  Sizes shape = b.sizes(x);
  return b.reshape(b.transpose(x, {0, 2, 1, 3}),
                   {shape[0], shape[2], shape[1] * shape[3]});
}

Tensor importer::updateCache(LayerBuilder &b, Tensor cache, Tensor update,
                             Tensor positions) {
  auto write = [&](Index entry, ArrayRef<Tensor> caches) {
    Tensor part = b.slice(update, 0, entry, 1);
    Index position = b.toIndex(extractElement(b, positions, entry));
    return SmallVector<Tensor>{
        b.insert(part, caches.front(), {entry, 0, position, 0})};
  };
  return b.repeat(b.size(update, 0), b.refine(cache), write).front();
}
