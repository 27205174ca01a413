//===- Emit.cpp - Convolutions with small groups --------------------------===//
//
// A group too small to fill a vector shares it with others. For a few vectors
// of output channels at a time, a task lays out the input's rows so that each
// lane finds its own group's elements, and an instruction needs no broadcast.
// With one input channel to a group, an instruction takes neighbouring taps.
// For K = 2 and channels a, b, ... at positions 0, 1, ..., a row becomes:
//
//   a0 a1 b0 b1 ...   a1 a2 b1 b2 ...   a2 a3 b2 b3 ...
//
// The rows that a window spans are kept in a ring buffer, which stays in the
// first-level cache. A step below is one instruction along K.
//
//===----------------------------------------------------------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/KernelEmitter.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

namespace {
class ChannelwiseEmitter : KernelEmitter {
public:
  ChannelwiseEmitter(VectorBuilder &b, KernelOp op);
  void emit();

private:
  /// A patch of one image's result, and a block of its channels.
  struct Patch {
    Index worker, image, top, left, height, width, firstChannel;
  };
  void readLine(const Patch &patch, Index y);
  Value loadTaps(Index first);
  void spreadLine(const Patch &patch, Index slot);
  void advanceRing(const Patch &patch, Index row);
  void sumRow(const Patch &patch, Index row);
  SmallVector<Value> addTaps(Index from, Index firstWeight, ValueRange current);

  /// `ring` is: workers, rows, positions, steps of a tap, and K for each lane.
  /// `line` is: workers, parts of the block, positions and a part's channels.
  const Buffer &ring, &sums, &line;
  int64_t k, blockChannels, parts, lineChannels;
  /// How far apart in the input the taps of consecutive steps are, and how far
  /// the positions of `ring`.
  int64_t tapsPerStep, tapDistance, spacing;
  int64_t ringRows;
};
} // namespace

ChannelwiseEmitter::ChannelwiseEmitter(VectorBuilder &b, KernelOp op)
    : KernelEmitter(b, op), ring(scratch[0]), sums(scratch[1]),
      line(scratch[2]), k(instruction.k), blockChannels(op.getTileColumns()),
      parts(*line.sizes[1].getStatic()),
      lineChannels(*line.sizes[3].getStatic()), tapsPerStep(depth == 1 ? k : 1),
      tapDistance(op.getDilations()[1] * tapsPerStep),
      spacing(std::gcd(op.getStrides()[1], tapDistance)),
      ringRows(*ring.sizes[1].getStatic()) {}

/// Copies the block's channels of row `y` of the input to `line`, padded.
void ChannelwiseEmitter::readLine(const Patch &patch, Index y) {
  Index left = patch.left * op.getStrides()[1] + op.getStart()[1];
  Index length = line.sizes[2];
  Index begin = (Index(0) - left).max(0).min(length);
  Index end = (input.sizes[2] - left).min(length).max(begin);
  auto pad = [&](Index from, Index to) {
    b.forRange(from, to, 1, [&](Index x) {
      for (int64_t part = 0; part < parts; ++part)
        fillPadding(line, line.at({patch.worker, part, x}), lineChannels);
    });
  };
  pad(0, begin);
  Index from =
      input.at({patch.image, y, left, patch.firstChannel / columns * depth});
  b.forRange(begin, end, 1, [&](Index x) {
    for (int64_t part = 0; part < parts; ++part)
      copyInput(from + x * input.strides[2] +
                    input.strides[3] * (part * lineChannels),
                line, line.at({patch.worker, part, x}), lineChannels);
  });
  pad(end, length);
}

/// Loads the channels of a step's taps from `line`, one tap after another.
Value ChannelwiseEmitter::loadTaps(Index first) {
  int64_t dilation = op.getDilations()[1];
  if (dilation == 1)
    return line.load(first, tapsPerStep * lineChannels);
  Value taps = b.getZeros(operandType, tapsPerStep * lineChannels);
  for (int64_t i = 0; i < tapsPerStep; ++i)
    taps = vector::InsertStridedSliceOp::create(
        b, line.load(first + i * dilation * lineChannels, lineChannels), taps,
        i * lineChannels, 1);
  return taps;
}

/// Shuffles `line` into a row of the ring, where each lane has its own
/// elements.
void ChannelwiseEmitter::spreadLine(const Patch &patch, Index slot) {
  int64_t lanes = blockChannels / parts;
  auto getMask = [&](int64_t step) {
    SmallVector<int64_t> mask;
    for (int64_t lane = 0; lane < lanes; ++lane)
      for (int64_t i = 0; i < k; ++i)
        mask.push_back(lane / columns * depth +
                       (depth == 1 ? i * lineChannels
                                   : std::min(step * k + i, depth - 1)));
    return mask;
  };
  b.forEach(ring.sizes[2], [&](Index position) {
    for (int64_t part = 0; part < parts; ++part) {
      Value taps = loadTaps(line.at({patch.worker, part, position * spacing}));
      for (int64_t step = 0; step * k < depth; ++step) {
        Value spread = vector::ShuffleOp::create(b, taps, taps, getMask(step));
        // LLVM would split an interleaving store into many narrow shuffles.
        if (parts > 1)
          spread = b.makeOpaque(spread);
        ring.store(spread, ring.at({patch.worker, slot, position, step,
                                    part * lanes * k}));
      }
    }
  });
}

/// Lays out the rows of the input that `row` of the patch is the first to need.
void ChannelwiseEmitter::advanceRing(const Patch &patch, Index row) {
  int64_t stride = op.getStrides()[0];
  int64_t span = (op.getWindow()[0] - 1) * op.getDilations()[0] + 1;
  Index kept = row.min(1) * std::max<int64_t>(span - stride, 0);
  b.forRange(row * stride + kept, row * stride + span, 1, [&](Index i) {
    Index y = patch.top * stride + op.getStart()[0] + i, slot = i % ringRows;
    b.ifBelow(
        y, input.sizes[1],
        [&] {
          readLine(patch, y);
          spreadLine(patch, slot);
        },
        [&] {
          fillPadding(ring, ring.at({patch.worker, slot}), ring.strides[1]);
        });
  });
}

/// Adds the products of one row of the window to a tile of results.
SmallVector<Value> ChannelwiseEmitter::addTaps(Index from, Index firstWeight,
                                               ValueRange current) {
  int64_t width = instruction.n * k;
  int64_t vectors = blockChannels / instruction.n;
  Index positionStride = ring.strides[2];
  auto addTap = [&](Index tap, ValueRange carried) {
    SmallVector<Value> partials = carried;
    for (int64_t step = 0; step * k < depth; ++step) {
      for (int64_t vector = 0; vector < vectors; ++vector) {
        Value rhs = weights.load(firstWeight + tap * weights.strides[1] +
                                     weights.strides[2] * step + vector * width,
                                 width);
        Index first = from + tap * (tapDistance / spacing) * positionStride +
                      ring.strides[3] * step + vector * width;
        for (int64_t x = 0; x < op.getTileRows(); ++x) {
          Value lhs = ring.load(first + positionStride *
                                            (x * op.getStrides()[1] / spacing),
                                width);
          Value &partial = partials[x * vectors + vector];
          partial = instruction.accumulate(b, partial, lhs, rhs);
        }
      }
    }
    return partials;
  };
  // Unrolled, neighbouring results share the loads of their taps.
  constexpr int64_t kMaxUnrolled = 3;
  int64_t taps = *weights.sizes[1].getStatic();
  if (taps > kMaxUnrolled || !instruction.multipliesBytes())
    return b.forCarrying(taps, current, addTap);
  SmallVector<Value> partials = current;
  for (int64_t tap = 0; tap < taps; ++tap)
    partials = addTap(tap, partials);
  return partials;
}

void ChannelwiseEmitter::sumRow(const Patch &patch, Index row) {
  int64_t lanes = instruction.n, vectors = blockChannels / lanes;
  int64_t tileWidth = op.getTileRows();
  SmallVector<Value> zeros(tileWidth * vectors, b.getZeros(sumType, lanes));
  b.forRange(0, patch.width, tileWidth, [&](Index x) {
    SmallVector<Value> partials = b.forCarrying(
        op.getWindow()[0], zeros, [&](Index tap, ValueRange carried) {
          Index y = row * op.getStrides()[0] + tap * op.getDilations()[0];
          return addTaps(ring.at({patch.worker, y % ringRows,
                                  x * (op.getStrides()[1] / spacing)}),
                         weights.at({tap, 0, 0, patch.firstChannel}), carried);
        });
    for (auto [i, partial] : llvm::enumerate(partials))
      sums.store(partial,
                 sums.at({patch.worker, x}) + static_cast<int64_t>(i) * lanes);
  });
  b.forEach(patch.width, [&](Index x) {
    runEpilogue({patch.image, patch.top + row, patch.left + x},
                patch.firstChannel, blockChannels, sums,
                sums.at({patch.worker, x}));
  });
}

void ChannelwiseEmitter::emit() {
  int64_t height = op.getTaskRows(), width = op.getTaskColumns();
  SmallVector<Index> counts = {result.sizes[0], result.sizes[1].ceilDiv(height),
                               result.sizes[2].ceilDiv(width)};
  Index channels = result.sizes[3];
  forTasks(getProduct(counts), [&](Index worker, Index number) {
    SmallVector<Index> indices = delinearize(number, counts);
    Index top = indices[1] * height, left = indices[2] * width;
    Patch patch{worker,
                indices[0],
                top,
                left,
                (result.sizes[1] - top).min(height),
                (result.sizes[2] - left).min(width),
                0};
    b.forRange(0, channels, blockChannels, [&](Index channel) {
      // The last block overlaps the one before it.
      patch.firstChannel = channel.min(channels - blockChannels);
      b.forEach(patch.height, [&](Index row) {
        advanceRing(patch, row);
        sumRow(patch, row);
      });
    });
  });
}

void cpu::emitChannelwise(VectorBuilder &b, KernelOp op) {
  ChannelwiseEmitter(b, op).emit();
}
