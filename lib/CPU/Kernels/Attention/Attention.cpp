//===- Attention.cpp - Attention without a tensor of scores ---------------===//

#include "CPU/Kernels/Attention/Attention.h"

#include "Numerics/Scalars.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cfloat>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;
using arith::CmpFPredicate;

AttentionLayout::AttentionLayout(const Target &target, int64_t depth,
                                 int64_t columns, int64_t blockKeys)
    : registers(target.tileRows * target.tileVectors),
      tileRows(kRowVectors * target.lanes),
      tileHeight(registers / kRowVectors) {
  assert(tileRows >= kMaxSharingHeads && kBlockKeys % tileHeight == 0 &&
         kBlockKeys % target.lanes == 0);
  sums = query + depth * tileRows;
  maxima = sums + columns * tileRows;
  totals = maxima + kMaxSharingHeads * target.lanes;
  // The last tile of keys may start before its block.
  scores = totals + kMaxSharingHeads * target.lanes + tileHeight * tileRows;
  size = scores + (blockKeys + target.lanes) * tileRows;
}

AttentionEmitter::AttentionEmitter(VectorBuilder &b, AttentionOp op)
    : b(b), op(op), lanes(b.target.lanes), depth(op.getDepth()),
      columns(op.getInit().getType().getShape().back()),
      layout(b.target, depth, columns, op.getBlockKeys()),
      rowLoop(op.getNumLoops() - 3), keyLoop(rowLoop + 1),
      channelLoop(rowLoop + 2), scratch(b, op.getScratch()),
      keyCount(b, getAsOpFoldResult(op.getKeyCount())) {
  auto maps = llvm::to_vector(op.getMaps().getAsValueRange<AffineMapAttr>());
  query = {{b, op.getQuery()}, maps[0]};
  keys = {{b, op.getKeys()}, maps[1]};
  values = {{b, op.getValues()}, maps[2]};
  for (auto [extra, map] :
       llvm::zip_equal(op.getExtras(), llvm::drop_begin(maps, 3)))
    extras.push_back({{b, extra}, map});
  result = {{b, op.getInit()},
            b.getMultiDimIdentityMap(op.getNumLoops()).dropResult(keyLoop)};
}

void AttentionEmitter::forTasks(ArrayRef<Index> counts,
                                function_ref<void(Index, Position)> body) {
  b.forWorkers(getProduct(counts), op.getScratchType().getDimSize(0),
               [&](Index worker, Index begin, Index end) {
                 b.forRange(begin, end, 1, [&](Index task) {
                   Position position = delinearize(task, counts);
                   position.resize(op.getNumLoops());
                   body(scratch.at(worker), position);
                 });
               });
}

void AttentionEmitter::forBlocks(function_ref<void(Index, Index)> body) {
  int64_t size = op.getBlockKeys();
  b.forRange(0, keyCount, size,
             [&](Index first) { body(first, (keyCount - first).min(size)); });
}

BodyVectorizer AttentionEmitter::runRegion(Value products,
                                           const Position &position,
                                           unsigned loop) {
  Block &body = op.getScore().front();
  BodyVectorizer vectorizer(
      b, cast<VectorType>(products.getType()).getNumElements());
  vectorizer.bind(body.getArgument(0), products);
  for (unsigned i = 0; i < channelLoop; ++i)
    vectorizer.bindIndex(body.getArgument(1 + i), position[i], i == loop);
  if (op.getRoundsWeights())
    vectorizer.bind(body.getArguments().back(), products);
  for (auto [argument, extra] :
       llvm::zip(body.getArguments().drop_front(1 + channelLoop), extras))
    vectorizer.bindLoad(argument, extra, extra.locate(position),
                        extra.getStep(loop));
  vectorizer.run(body);
  return vectorizer;
}

Value AttentionEmitter::computeScores(Value products, const Position &position,
                                      unsigned loop) {
  return runRegion(products, position, loop)
      .getVector(op.getScore().front().getTerminator()->getOperand(0));
}

Value AttentionEmitter::getConstant(double value, int64_t count) {
  return b.splat(createFloat(b, b.getF32Type(), value), count);
}

void AttentionEmitter::clear(Index base, int64_t count, int64_t sums) {
  // With a maximum of -infinity, a masked score would have the weight NaN.
  for (int64_t i = 0; i < count * lanes; i += lanes) {
    scratch.store(getConstant(-FLT_MAX, lanes), base + (layout.maxima + i));
    scratch.store(getConstant(0, lanes), base + (layout.totals + i));
  }
  b.forVectors(sums, lanes, [&](Index i, int64_t width) {
    scratch.store(getConstant(0, width), base + layout.sums + i);
  });
}

Value AttentionEmitter::isNegligible(Value distance) {
  // Such weights are subnormal, which some processors multiply very slowly.
  constexpr double kLeastDistance = -87;
  return arith::CmpFOp::create(b, CmpFPredicate::OLT, distance,
                               getConstant(kLeastDistance, lanes));
}

/// Builds `exp(distance)` as `2^n * exp(r)`, with `|r| <= ln(2) / 2`. A
/// distance is never positive, so this needs half the instructions of
/// `math.exp`.
Value AttentionEmitter::exponentiate(Value distance) {
  auto constant = [&](double value) { return getConstant(value, lanes); };
  // Adding this rounds, and leaves the exponent of 2^n in the low bits.
  constexpr double kRounder = 0x1.8p23 + 127;
  // The product of n and this part of ln(2) is exact.
  constexpr double kShortLn2 = 355.0 / 512;
  Value rounded = b.multiplyAdd(constant(kRounder), distance,
                                constant(llvm::numbers::log2e));
  Value n = arith::SubFOp::create(b, rounded, constant(kRounder));
  Value r = b.multiplyAdd(distance, n, constant(-kShortLn2));
  r = b.multiplyAdd(r, n, constant(kShortLn2 - llvm::numbers::ln2));
  // Taylor's series, whose next term is about one unit in the last place.
  Value series = constant(1.0 / 720);
  for (double factorial : {120, 24, 6, 2, 1, 1})
    series = b.multiplyAdd(constant(1 / factorial), series, r);
  Value power = withConstant<arith::ShLIOp>(
      b, b.reinterpret(rounded, b.getI32Type()), FLT_MANT_DIG - 1);
  return arith::SelectOp::create(
      b, isNegligible(distance), constant(0),
      arith::MulFOp::create(b, series, b.reinterpret(power, b.getF32Type())));
}

AttentionEmitter::Update
AttentionEmitter::weigh(Index base, int64_t state, Index scores, int64_t stride,
                        Index count, bool isOneRow,
                        function_ref<Value(Index, Value)> getScore) {
  Index maximumAt = base + (layout.maxima + state * lanes);
  Index totalAt = base + (layout.totals + state * lanes);
  // This passes over a NaN, which still gets to the total by its weight.
  auto raise = [&](Index i, ValueRange maximum) -> SmallVector<Value> {
    Value score = scratch.load(scores + i * stride, lanes);
    if (getScore) {
      score = getScore(i, score);
      scratch.store(score, scores + i * stride);
    }
    Value isGreater =
        arith::CmpFOp::create(b, CmpFPredicate::OGT, score, maximum[0]);
    return {arith::SelectOp::create(b, isGreater, score, maximum[0])};
  };
  Value old = scratch.load(maximumAt, lanes);
  Value maximum = b.forCarrying(count, old, raise)[0];
  if (isOneRow)
    maximum = b.splat(
        vector::ReductionOp::create(b, vector::CombiningKind::MAXNUMF, maximum,
                                    arith::FastMathFlags::nnan),
        lanes);
  scratch.store(maximum, maximumAt);

  auto add = [&](Index i, ValueRange total) -> SmallVector<Value> {
    Index at = scores + i * stride;
    Value weight = exponentiate(
        arith::SubFOp::create(b, scratch.load(at, lanes), maximum));
    scratch.store(weight, at);
    return {arith::AddFOp::create(b, total[0], weight)};
  };
  Update update = {exponentiate(arith::SubFOp::create(b, old, maximum)),
                   b.forCarrying(count, getConstant(0, lanes), add)[0]};
  scratch.store(
      b.multiplyAdd(update.added, scratch.load(totalAt, lanes), update.shrink),
      totalAt);
  return update;
}

void AttentionEmitter::round(Index weights, int64_t stride, Index count,
                             Value totals) {
  Value rounded = cast<YieldOp>(op.getScore().front().back()).getWeight();
  Value factor = arith::DivFOp::create(b, getConstant(1, lanes), totals);
  b.forEach(count, [&](Index i) {
    Index at = weights + i * stride;
    Value weight = arith::MulFOp::create(b, scratch.load(at, lanes), factor);
    // The code for the score is dead here, so any position will do.
    scratch.store(runRegion(weight, Position(op.getNumLoops()), channelLoop)
                      .getVector(rounded),
                  at);
  });
}

Value AttentionEmitter::divide(Value sums, Value totals) {
  if (op.getRoundsWeights())
    return sums;
  Value quotient = arith::DivFOp::create(b, sums, totals);
  if (!op.getZeroNanWeights())
    return quotient;
  // Softmax gives either no NaN in a row, or nothing else.
  Value zeros = createZero(b, sums.getType());
  return arith::SelectOp::create(
      b, arith::CmpFOp::create(b, CmpFPredicate::OGT, totals, zeros), quotient,
      zeros);
}

SmallVector<Value>
AttentionEmitter::multiply(Index count, int64_t height, ValueRange sums,
                           function_ref<Value(Index, int64_t)> getScalar,
                           function_ref<Value(Index, int64_t)> getVector) {
  int64_t vectors = llvm::size(sums) / height;
  int64_t width = cast<VectorType>(sums[0].getType()).getNumElements();
  auto add = [&](Index step, ValueRange carried) {
    auto rhs = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t column) {
      return getVector(step, column);
    });
    SmallVector<Value> next;
    for (int64_t row = 0; row < height; ++row) {
      Value lhs = b.splat(getScalar(step, row), width);
      for (Value vector : rhs)
        next.push_back(b.multiplyAdd(carried[next.size()], lhs, vector));
    }
    return next;
  };
  return b.forCarrying(count, sums, add);
}

void cpu::emitAttention(VectorBuilder &b, AttentionOp op) {
  AttentionEmitter attention(b, op);
  const AttentionLayout &layout = attention.layout;
  Index rows = attention.result.sizes[attention.rowLoop];
  // A static size that is too small settles it, whatever the other is.
  Index tiles = 1;
  for (Index count :
       {rows / layout.tileRows, attention.keyCount / layout.tileHeight})
    tiles = tiles * count.min(1);
  b.ifBelow(
      0, tiles, [&] { emitManyRows(attention); },
      [&] { emitFewRows(attention); });
}
