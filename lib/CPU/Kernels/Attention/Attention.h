//===- Attention.h - Attention without a tensor of scores -----------------===//
//
// The keys come a block at a time, and each row of the query keeps three
// things, which is known as online softmax:
//
//   maximum   the greatest score so far
//   total     the sum of the weights, which are exp(score - maximum)
//   sums      the sum of the weights times the values
//
// When a block raises the maximum, the other two shrink by exp(old - new). The
// result is sums / total. Keys and values are read where they are, so a token
// that is added to a cache costs one pass over it.
//
// A weight that is rounded must first be divided by the final total, so that
// takes two passes. Blocks are then long, and the scores of a single one are
// computed only once.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_ATTENTION_ATTENTION_H
#define QUANT_OPS_LIB_CPU_KERNELS_ATTENTION_ATTENTION_H

#include "CPU/IR/Kernel.h"
#include "CPU/Vectorization/Vectorize.h"

namespace mlir::quant_ops::cpu {

/// The sizes of the tiles, and where a worker keeps what in its scratch.
struct AttentionLayout {
  AttentionLayout(const Target &target, int64_t depth, int64_t columns,
                  int64_t blockKeys);

  /// With many rows, a tile has this many vectors of them.
  static constexpr int64_t kRowVectors = 2;
  /// With few rows, at most this many heads read their keys together.
  static constexpr int64_t kMaxSharingHeads = 4;
  /// The keys of a block stay in the first-level cache, with their values.
  static constexpr int64_t kBlockKeys = 48;
  /// The keys of a block whose scores wait in the second-level cache.
  static int64_t getKeptKeys(Index keyCount) {
    constexpr int64_t most = 32 * kBlockKeys;
    return llvm::alignTo(
        std::clamp<int64_t>(keyCount.getStatic().value_or(most), 1, most),
        kBlockKeys);
  }

  /// The vectors of sums that fit the registers, and the keys or the columns
  /// that this makes in a tile of `tileRows` rows.
  int64_t registers, tileRows, tileHeight;
  /// The offsets of the parts, and the size of all.
  int64_t query = 0, sums, maxima, totals, scores, size;
};

/// What the code for many rows and that for few have in common.
class AttentionEmitter {
public:
  AttentionEmitter(VectorBuilder &b, AttentionOp op);

  /// An index for each loop of the op: the batch, the row, the key and the
  /// channel.
  using Position = SmallVector<Index>;
  struct Operand : Buffer {
    Index locate(const Position &position) const { return at(map, position); }
    Index getStep(unsigned loop) const { return getStride(map, loop); }
    AffineMap map;
  };

  /// Runs `body` at each index below `counts`, with the offset of its scratch.
  void forTasks(ArrayRef<Index> counts,
                function_ref<void(Index base, Position)> body);
  /// Runs `body` on the first key and the number of keys of each block.
  void forBlocks(function_ref<void(Index first, Index count)> body);

  /// Runs the op's region on `products`, which lie along `loop`. The same
  /// values stand for any weights.
  BodyVectorizer runRegion(Value products, const Position &position,
                           unsigned loop);
  Value computeScores(Value products, const Position &position, unsigned loop);

  /// Starts `count` vectors of maxima and of totals, and `sums` sums.
  void clear(Index base, int64_t count, int64_t sums);
  struct Update {
    /// What the sums so far must be multiplied by.
    Value shrink;
    /// The sum of the new weights, in each lane.
    Value added;
  };
  /// Turns `count` vectors of scores, `stride` apart, into weights. They update
  /// vector `state` of the maxima and totals. If `isOneRow`, the lanes have one
  /// maximum, and each a part of the total. With `getScore`, the vectors are
  /// still products, which that turns into scores.
  Update weigh(Index base, int64_t state, Index scores, int64_t stride,
               Index count, bool isOneRow,
               function_ref<Value(Index, Value)> getScore = {});
  /// Whether a score that is `distance` from the maximum has no weight.
  Value isNegligible(Value distance);
  /// Runs `body` if the scores of a block have been overwritten by the next.
  void ifManyBlocks(function_ref<void()> body) {
    b.ifBelow(op.getBlockKeys(), keyCount, body);
  }
  /// Divides the weights that `weigh` has left by `totals`, and rounds them.
  void round(Index weights, int64_t stride, Index count, Value totals);
  Value divide(Value sums, Value totals);

  /// Adds to a tile of `sums` the products of a scalar for each of its `height`
  /// rows and a vector for each of its columns, for `count` steps.
  SmallVector<Value>
  multiply(Index count, int64_t height, ValueRange sums,
           function_ref<Value(Index step, int64_t row)> getScalar,
           function_ref<Value(Index step, int64_t column)> getVector);
  Value getConstant(double value, int64_t count);

  VectorBuilder &b;
  AttentionOp op;
  /// The channels of a key, and those of a value.
  int64_t lanes, depth, columns;
  AttentionLayout layout;
  unsigned rowLoop, keyLoop, channelLoop;
  Operand query, keys, values, result;
  SmallVector<Operand> extras;
  Buffer scratch;
  Index keyCount;

private:
  Value exponentiate(Value distance);
};

/// Puts the lanes along the rows. It needs as many rows and keys as a tile has.
void emitManyRows(AttentionEmitter &attention);
/// Puts the lanes along the channels.
void emitFewRows(AttentionEmitter &attention);

void emitAttention(VectorBuilder &b, AttentionOp op);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_ATTENTION_ATTENTION_H
