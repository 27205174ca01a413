//===- ManyRows.cpp - Attention with a row of the query in each lane ------===//
//
// A task transposes some rows of the query into scratch, and keeps their scores
// and sums transposed too. Both products then broadcast one element of a key or
// a value at a time, so these may have any layout, and softmax never works
// across lanes.
//
//===----------------------------------------------------------------------===//

#include "CPU/Kernels/Attention/Attention.h"

#include "Analysis/Elements.h"
#include "Numerics/Scalars.h"
#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

static constexpr int64_t kVectors = AttentionLayout::kRowVectors;

namespace {
/// A condition under which a score is a constant, whatever its product.
struct Mask {
  Value condition;
  bool isMaskedIf;
  double score;
};

/// The work on one tile of rows.
class RowTile {
public:
  RowTile(AttentionEmitter &attention, Index base,
          AttentionEmitter::Position position)
      : a(attention), b(a.b), layout(a.layout), base(base),
        position(std::move(position)) {}

  /// Leaves out the first `skipped` rows of the result, which another tile has.
  void emit(Index skipped);

private:
  /// The offset of a vector in row `index` of a transposed part of the scratch.
  Index locate(int64_t part, Index index, int64_t vector = 0) const {
    return base + index * layout.tileRows + (part + vector * a.lanes);
  }
  AttentionEmitter::Position at(int64_t vector, Index key) const;
  Value isAny(ArrayRef<Value> conditions);

  void transposeQuery();
  Value isAttended(Index key, ArrayRef<Mask> masks);
  Index countAttended(Index first, Index count);
  void multiplyKeys(Index first, Index count);
  void addValues(Index first, Index count, ArrayRef<Value> shrinks);
  SmallVector<AttentionEmitter::Update> weighBlock(Index first, Index count);
  void addBlock(Index first, Index count);
  void addRoundedBlocks();
  void storeResult(Index skipped);

  AttentionEmitter &a;
  VectorBuilder &b;
  const AttentionLayout &layout;
  Index base;
  AttentionEmitter::Position position;
};
} // namespace

AttentionEmitter::Position RowTile::at(int64_t vector, Index key) const {
  AttentionEmitter::Position moved = position;
  moved[a.rowLoop] = moved[a.rowLoop] + vector * a.lanes;
  moved[a.keyLoop] = key;
  return moved;
}

Value RowTile::isAny(ArrayRef<Value> conditions) {
  Value any = conditions[0];
  for (Value condition : conditions.drop_front())
    any = arith::OrIOp::create(b, any, condition);
  return vector::ReductionOp::create(b, vector::CombiningKind::OR, any);
}

void RowTile::transposeQuery() {
  int64_t side = std::gcd(a.depth, a.lanes);
  Index rowStep = a.query.getStep(a.rowLoop);
  Index channelStep = a.query.getStep(a.channelLoop);
  b.forRange(0, layout.tileRows, side, [&](Index row) {
    b.forRange(0, a.depth, side, [&](Index channel) {
      Index corner =
          a.query.locate(position) + row * rowStep + channel * channelStep;
      auto square = llvm::map_to_vector(llvm::seq(side), [&](int64_t i) {
        return a.query.load(corner + rowStep * i, side, channelStep);
      });
      b.transpose(square);
      for (int64_t i = 0; i < side; ++i)
        a.scratch.store(square[i], locate(layout.query, channel + i) + row);
    });
  });
}

//===----------------------------------------------------------------------===//
// Skipping masked keys
//===----------------------------------------------------------------------===//

/// Finds the selects that end the region of `op`.
static SmallVector<Mask> findMasks(AttentionOp op) {
  Block &body = op.getScore().front();
  SetVector<Operation *> usesProduct;
  getForwardSlice(body.getArgument(0), &usesProduct);
  SmallVector<Mask> masks;
  Value score = body.getTerminator()->getOperand(0);
  while (auto select = score.getDefiningOp<arith::SelectOp>()) {
    std::optional<double> ifTrue = getSplatFloat(select.getTrueValue());
    std::optional<double> ifFalse = getSplatFloat(select.getFalseValue());
    Value condition = select.getCondition();
    if (usesProduct.contains(condition.getDefiningOp()) || !(ifTrue || ifFalse))
      break;
    masks.push_back({condition, bool(ifTrue), ifTrue ? *ifTrue : *ifFalse});
    score = ifTrue ? select.getFalseValue() : select.getTrueValue();
  }
  return masks;
}

/// Builds whether `key` may have a weight in any row.
Value RowTile::isAttended(Index key, ArrayRef<Mask> masks) {
  Value all = createInteger(b, VectorType::get(a.lanes, b.getI1Type()), 1);
  return isAny(llvm::map_to_vector(llvm::seq(kVectors), [&](int64_t vector) {
    BodyVectorizer region =
        a.runRegion(a.getConstant(0, a.lanes), at(vector, key), a.rowLoop);
    Value maximum = a.scratch.load(locate(layout.maxima, 0, vector), a.lanes);
    Value counts = all;
    for (const Mask &mask : llvm::reverse(masks)) {
      Value distance =
          arith::SubFOp::create(b, a.getConstant(mask.score, a.lanes), maximum);
      Value ifTrue = arith::XOrIOp::create(b, a.isNegligible(distance), all);
      if (!mask.isMaskedIf)
        std::swap(ifTrue, counts);
      counts = arith::SelectOp::create(b, region.getVector(mask.condition),
                                       ifTrue, counts);
    }
    return counts;
  }));
}

/// Counts the keys of a block without the masked ones at its end. With a causal
/// mask, that saves half of all the work.
Index RowTile::countAttended(Index first, Index count) {
  SmallVector<Mask> masks = findMasks(a.op);
  if (masks.empty())
    return count;
  auto loop = scf::WhileOp::create(b, b.getIndexType(), count.get(b),
                                   /*beforeBuilder=*/nullptr,
                                   /*afterBuilder=*/nullptr);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBeforeBody());
  Value left = loop.getBeforeArguments()[0];
  Value isDone = isAttended(first + (Index(b, left) - 1).max(0), masks);
  Value hasMore = compareWithConstant(b, arith::CmpIPredicate::ne, left, 0);
  isDone = withConstant<arith::XOrIOp>(b, isDone, 1);
  scf::ConditionOp::create(b, arith::AndIOp::create(b, isDone, hasMore), left);
  b.setInsertionPointToStart(loop.getAfterBody());
  scf::YieldOp::create(b, (Index(b, loop.getAfterArguments()[0]) - 1).get(b));
  return {b, loop.getResult(0)};
}

//===----------------------------------------------------------------------===//
// The products
//===----------------------------------------------------------------------===//

void RowTile::multiplyKeys(Index first, Index count) {
  int64_t height = layout.tileHeight;
  Index keyStep = a.keys.getStep(a.keyLoop);
  Index channelStep = a.keys.getStep(a.channelLoop);
  b.forRange(first, first + count, height, [&](Index next) {
    // The last tile overlaps the one before it.
    Index key = next.min(a.keyCount - height);
    Index corner = a.keys.locate(at(0, key));
    SmallVector<Value> products = a.multiply(
        a.depth, height,
        SmallVector<Value>(height * kVectors, a.getConstant(0, a.lanes)),
        [&](Index channel, int64_t i) {
          return a.keys.loadScalar(corner + channel * channelStep +
                                   keyStep * i);
        },
        [&](Index channel, int64_t vector) {
          return a.scratch.load(locate(layout.query, channel, vector), a.lanes);
        });
    for (int64_t i = 0; i < height * kVectors; ++i)
      a.scratch.store(products[i], locate(layout.scores, key - first, i));
  });
}

void RowTile::addValues(Index first, Index count, ArrayRef<Value> shrinks) {
  Index corner = a.values.locate(at(0, first));
  Index keyStep = a.values.getStep(a.keyLoop);
  Index channelStep = a.values.getStep(a.channelLoop);
  auto addTile = [&](Index column, int64_t height) {
    auto sums = llvm::map_to_vector(
        llvm::seq(height * kVectors), [&](int64_t i) -> Value {
          return arith::MulFOp::create(
              b, a.scratch.load(locate(layout.sums, column, i), a.lanes),
              shrinks[i % kVectors]);
        });
    sums = a.multiply(
        count, height, sums,
        [&](Index key, int64_t i) {
          return a.values.loadScalar(corner + key * keyStep +
                                     (column + i) * channelStep);
        },
        [&](Index key, int64_t vector) {
          return a.scratch.load(locate(layout.scores, key, vector), a.lanes);
        });
    for (int64_t i = 0; i < height * kVectors; ++i)
      a.scratch.store(sums[i], locate(layout.sums, column, i));
  };
  // Tiles of nearly equal height leave no last one too low to hide latency.
  int64_t tiles = llvm::divideCeilSigned(a.columns, layout.tileHeight);
  int64_t low = a.columns / tiles, split = a.columns % tiles * (low + 1);
  b.forRange(0, split, low + 1, [&](Index i) { addTile(i, low + 1); });
  b.forRange(split, a.columns, low, [&](Index i) { addTile(i, low); });
}

SmallVector<AttentionEmitter::Update> RowTile::weighBlock(Index first,
                                                          Index count) {
  multiplyKeys(first, count);
  return llvm::map_to_vector(llvm::seq(kVectors), [&](int64_t vector) {
    return a.weigh(
        base, vector, locate(layout.scores, 0, vector), layout.tileRows, count,
        /*isOneRow=*/false, [&](Index i, Value products) {
          return a.computeScores(products, at(vector, first + i), a.rowLoop);
        });
  });
}

void RowTile::addBlock(Index first, Index count) {
  SmallVector<Value> shrinks, hasWeight;
  for (AttentionEmitter::Update update : weighBlock(first, count)) {
    shrinks.push_back(update.shrink);
    hasWeight.push_back(arith::CmpFOp::create(
        b, arith::CmpFPredicate::UNE, update.added, a.getConstant(0, a.lanes)));
  }
  // A mask that is added to the scores shows only now.
  b.ifTrue(isAny(hasWeight), [&] { addValues(first, count, shrinks); });
}

void RowTile::addRoundedBlocks() {
  a.forBlocks([&](Index first, Index count) { weighBlock(first, count); });
  auto totals = llvm::map_to_vector(llvm::seq(kVectors), [&](int64_t vector) {
    return a.scratch.load(locate(layout.totals, 0, vector), a.lanes);
  });
  a.forBlocks([&](Index first, Index count) {
    a.ifManyBlocks([&] { weighBlock(first, count); });
    for (int64_t vector = 0; vector < kVectors; ++vector)
      a.round(locate(layout.scores, 0, vector), layout.tileRows, count,
              totals[vector]);
    addValues(first, count,
              SmallVector<Value>(kVectors, a.getConstant(1, a.lanes)));
  });
}

void RowTile::storeResult(Index skipped) {
  int64_t side = std::gcd(a.columns, a.lanes);
  Index rowStep = a.result.getStep(a.rowLoop);
  Index columnStep = a.result.getStep(a.channelLoop);
  b.forRange(0, layout.tileRows, side, [&](Index row) {
    Value totals = a.scratch.load(locate(layout.totals, 0) + row, side);
    b.forRange(0, a.columns, side, [&](Index column) {
      auto square = llvm::map_to_vector(llvm::seq(side), [&](int64_t i) {
        return a.divide(
            a.scratch.load(locate(layout.sums, column + i) + row, side),
            totals);
      });
      b.transpose(square);
      Index corner =
          a.result.locate(position) + row * rowStep + column * columnStep;
      for (int64_t i = 0; i < side; ++i)
        b.ifBelow(skipped, row + (i + 1), [&] {
          a.result.store(square[i], corner + rowStep * i, columnStep);
        });
    });
  });
}

void RowTile::emit(Index skipped) {
  transposeQuery();
  a.clear(base, kVectors, a.columns * layout.tileRows);
  if (a.op.getRoundsWeights()) {
    addRoundedBlocks();
  } else {
    a.forBlocks([&](Index first, Index all) {
      Index count = countAttended(first, all);
      b.ifBelow(0, count, [&] { addBlock(first, count); });
    });
  }
  storeResult(skipped);
}

void cpu::emitManyRows(AttentionEmitter &attention) {
  int64_t height = attention.layout.tileRows;
  SmallVector<Index> counts(ArrayRef(attention.result.sizes).drop_back());
  Index rows = counts.back();
  counts.back() = rows.ceilDiv(height);
  attention.forTasks(
      counts, [&](Index base, AttentionEmitter::Position position) {
        // The last tile overlaps the one before it.
        Index next = position[attention.rowLoop] * height;
        Index row = position[attention.rowLoop] = next.min(rows - height);
        RowTile(attention, base, position).emit(next - row);
      });
}
