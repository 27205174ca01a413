//===- FewRows.cpp - Attention with the lanes along the channels ----------===//
//
// This serves a decoder, which has one row for each head and waits mostly for
// its cache to arrive from memory. So a task takes one row of several heads, if
// they have the same keys and values.
//
//===----------------------------------------------------------------------===//

#include "CPU/Kernels/Attention/Attention.h"

#include "Numerics/Scalars.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

namespace {
/// The work on one row of `heads` consecutive indices of `headLoop`.
struct HeadGroup {
  void emit();

  AttentionEmitter::Position at(Index head, Index key = 0) const;
  /// The scores of a head are followed by room for one more vector.
  Index locateScores(Index head) const {
    return base + head * (a.op.getBlockKeys() + a.lanes) + a.layout.scores;
  }
  Index locateSums(Index head) const {
    return base + head * a.columns + a.layout.sums;
  }
  Value multiplyKeys(Index head, Index first, int64_t count);
  void addValues(Index first, Index count, ArrayRef<Value> shrinks);
  /// Returns what each head's sums must shrink by.
  SmallVector<Value> weighBlock(Index first, Index count);
  Value sumTotal(Index head);
  void addRoundedBlocks();
  void storeResult(Index head);

  AttentionEmitter &a;
  VectorBuilder &b;
  Index base;
  AttentionEmitter::Position position;
  unsigned headLoop;
  int64_t heads;
};
} // namespace

AttentionEmitter::Position HeadGroup::at(Index head, Index key) const {
  AttentionEmitter::Position moved = position;
  moved[headLoop] = moved[headLoop] + head;
  moved[a.keyLoop] = key;
  return moved;
}

/// Returns the sum of the lanes of each of `vectors`, which are a power of two
/// and no more than their lanes.
static Value sumEach(VectorBuilder &b, SmallVector<Value> vectors) {
  auto addPairs = [&](Value low, Value high, int64_t count) -> Value {
    auto take = [&](int64_t first) -> Value {
      return vector::ShuffleOp::create(
          b, low, high, llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
            return 2 * i + first;
          }));
    };
    Value even = take(0);
    return arith::AddFOp::create(b, even, take(1));
  };
  int64_t count = llvm::size(vectors);
  int64_t lanes = cast<VectorType>(vectors[0].getType()).getNumElements();
  for (int64_t left = count / 2; left > 0; left /= 2)
    for (int64_t i = 0; i < left; ++i)
      vectors[i] = addPairs(vectors[2 * i], vectors[2 * i + 1], lanes);
  for (int64_t left = lanes / 2; left >= count; left /= 2)
    vectors[0] = addPairs(vectors[0], vectors[0], left);
  return vectors[0];
}

/// Returns the products of a head's query and `count` keys.
Value HeadGroup::multiplyKeys(Index head, Index first, int64_t count) {
  int64_t width = std::gcd(a.depth, a.lanes);
  Index query = base + head * a.depth + a.layout.query;
  Index corner = a.keys.locate(at(0, first));
  Index keyStep = a.keys.getStep(a.keyLoop);
  Index channelStep = a.keys.getStep(a.channelLoop);
  auto add = [&](Index step, ValueRange carried) {
    Index channel = step * width;
    Value lhs = a.scratch.load(query + channel, width);
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
      Value rhs = a.keys.load(corner + channel * channelStep + keyStep * i,
                              width, channelStep);
      return b.multiplyAdd(carried[i], lhs, rhs);
    });
  };
  SmallVector<Value> zeros(count, a.getConstant(0, width));
  return sumEach(b, b.forCarrying(a.depth / width, zeros, add));
}

void HeadGroup::addValues(Index first, Index count, ArrayRef<Value> shrinks) {
  int64_t width = std::gcd(a.columns, a.lanes), vectors = a.columns / width;
  while (vectors > 1 && (a.columns / width % vectors != 0 ||
                         vectors * heads > a.layout.registers))
    --vectors;
  Index keyStep = a.values.getStep(a.keyLoop);
  Index channelStep = a.values.getStep(a.channelLoop);
  b.forRange(0, a.columns, vectors * width, [&](Index column) {
    auto locate = [&](int64_t i) {
      return locateSums(i / vectors) + column + i % vectors * width;
    };
    auto sums = llvm::map_to_vector(
        llvm::seq(heads * vectors), [&](int64_t i) -> Value {
          Value shrink = b.splat(shrinks[i / vectors], width);
          return arith::MulFOp::create(b, a.scratch.load(locate(i), width),
                                       shrink);
        });
    Index corner = a.values.locate(at(0, first)) + column * channelStep;
    sums = a.multiply(
        count, heads, sums,
        [&](Index key, int64_t head) {
          return a.scratch.loadScalar(locateScores(head) + key);
        },
        [&](Index key, int64_t vector) {
          return a.values.load(corner + key * keyStep +
                                   channelStep * (vector * width),
                               width, channelStep);
        });
    for (int64_t i = 0; i < heads * vectors; ++i)
      a.scratch.store(sums[i], locate(i));
  });
}

SmallVector<Value> HeadGroup::weighBlock(Index first, Index count) {
  b.forVectors(count, std::gcd(a.depth, a.lanes), [&](Index i, int64_t width) {
    b.forEach(heads, [&](Index head) {
      Value products = multiplyKeys(head, first + i, width);
      a.scratch.store(a.computeScores(products, at(head, first + i), a.keyLoop),
                      locateScores(head) + i);
    });
  });
  return llvm::map_to_vector(llvm::seq(heads), [&](int64_t head) -> Value {
    a.scratch.store(a.getConstant(-INFINITY, a.lanes),
                    locateScores(head) + count);
    AttentionEmitter::Update update =
        a.weigh(base, head, locateScores(head), a.lanes, count.ceilDiv(a.lanes),
                /*isOneRow=*/true);
    return vector::ExtractOp::create(b, update.shrink, 0);
  });
}

Value HeadGroup::sumTotal(Index head) {
  return vector::ReductionOp::create(
      b, vector::CombiningKind::ADD,
      a.scratch.load(base + head * a.lanes + a.layout.totals, a.lanes));
}

void HeadGroup::addRoundedBlocks() {
  a.forBlocks([&](Index first, Index count) { weighBlock(first, count); });
  auto totals = llvm::map_to_vector(llvm::seq(heads), [&](int64_t head) {
    return b.splat(sumTotal(head), a.lanes);
  });
  a.forBlocks([&](Index first, Index count) {
    a.ifManyBlocks([&] { weighBlock(first, count); });
    for (int64_t head = 0; head < heads; ++head)
      a.round(locateScores(head), a.lanes, count.ceilDiv(a.lanes),
              totals[head]);
    addValues(first, count,
              SmallVector<Value>(heads, createFloat(b, b.getF32Type(), 1)));
  });
}

void HeadGroup::storeResult(Index head) {
  Value total = sumTotal(head);
  // A sum over no keys is 0.
  Value isEmpty =
      compareWithConstant(b, arith::CmpIPredicate::eq, a.keyCount.get(b), 0);
  total = arith::SelectOp::create(b, isEmpty,
                                  createFloat(b, total.getType(), 1), total);
  Index row = a.result.locate(at(head)), step = a.result.getStep(a.channelLoop);
  b.forVectors(a.columns, a.lanes, [&](Index i, int64_t width) {
    Value sums = a.scratch.load(locateSums(head) + i, width);
    a.result.store(a.divide(sums, b.splat(total, width)), row + i * step, step);
  });
}

void HeadGroup::emit() {
  Index step = a.query.getStep(a.channelLoop);
  b.forEach(heads, [&](Index head) {
    Index row = a.query.locate(at(head));
    b.forVectors(a.depth, a.lanes, [&](Index i, int64_t width) {
      a.scratch.store(a.query.load(row + i * step, width, step),
                      base + head * a.depth + i + a.layout.query);
    });
  });
  a.clear(base, heads, heads * a.columns);
  if (a.op.getRoundsWeights()) {
    addRoundedBlocks();
  } else {
    a.forBlocks([&](Index first, Index count) {
      addValues(first, count, weighBlock(first, count));
    });
  }
  b.forEach(heads, [&](Index head) { storeResult(head); });
}

/// Whether `heads` consecutive indices of `loop`, from a multiple of that, read
/// the same elements through `map`.
static bool isShared(AffineMap map, unsigned loop, int64_t heads) {
  AffineExpr first = getAffineDimExpr(loop, map.getContext()) * heads;
  auto readAt = [&](int64_t head) {
    return simplifyAffineMap(
        map.replace(getAffineDimExpr(loop, map.getContext()), first + head,
                    map.getNumDims(), /*numResultSyms=*/0));
  };
  return llvm::all_of(llvm::seq(heads),
                      [&](int64_t head) { return readAt(head) == readAt(0); });
}

void cpu::emitFewRows(AttentionEmitter &attention) {
  SmallVector<Index> counts(ArrayRef(attention.result.sizes).drop_back());
  unsigned headLoop = attention.rowLoop ? attention.rowLoop - 1 : 0;
  int64_t heads = AttentionLayout::kMaxSharingHeads;
  while (counts[headLoop].getStatic().value_or(1) % heads != 0 ||
         !isShared(attention.keys.map, headLoop, heads) ||
         !isShared(attention.values.map, headLoop, heads))
    --heads;
  counts[headLoop] = counts[headLoop] / heads;
  attention.forTasks(counts, [&](Index base,
                                 AttentionEmitter::Position position) {
    position[headLoop] = position[headLoop] * heads;
    HeadGroup{attention, attention.b, base, position, headLoop, heads}.emit();
  });
}
