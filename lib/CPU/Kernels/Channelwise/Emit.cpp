//===- Emit.cpp - The code of a channelwise kernel ------------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/Channelwise/Layout.h"
#include "CPU/Kernels/Epilogue.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

namespace {
class ChannelwiseEmitter : KernelEmitter {
public:
  ChannelwiseEmitter(VectorBuilder &b, KernelOp op);
  void emit();

private:
  /// A part of a strip of one image's result, and a slice of its groups.
  struct Task {
    Index worker, image, top, left, firstGroup;
  };
  Index locate(const Task &task, Index plane, Index position) const {
    return planes.at({task.worker, plane, position + margin});
  }
  Value loadTap(ArrayRef<Index> place, Index offset, int64_t lanes);
  Value interleave(function_ref<Value(int64_t tap)> load);
  void copyRows(const Task &task, Index plane, Index y, Index left);
  void copyPositions(const Task &task, Index plane, Index y, Index left);
  void fillPlanes(const Task &task);
  Value loadOperands(Index first, int64_t depthStep);
  void addStep(Index from, Index firstWeight, ArrayRef<int64_t> rows,
               MutableArrayRef<Value> sums);
  void computeTile(const Task &task, Index x, Index channel);

  ChannelwiseLayout layout;
  /// Workers, planes, positions, a slice's input channels, and taps.
  const Buffer &planes;
  int64_t k, sliceDepth, margin, positions;
  /// The positions that share a vector, and the lanes that each of them has.
  int64_t sharing, width;
  /// The vectors of a register tile: along the row, and along the channels.
  int64_t rowVectors, channelVectors;
};
} // namespace

ChannelwiseEmitter::ChannelwiseEmitter(VectorBuilder &b, KernelOp op)
    : KernelEmitter(b, op),
      layout(op.getWindow(), op.getStrides(), op.getDilations(), depth,
             instruction.k, op.getTaskRows()),
      planes(scratch[0]), k(instruction.k),
      sliceDepth(*planes.sizes[3].getStatic()),
      margin(getPlaneMargin(instruction, sliceDepth)),
      positions(layout.getPositions(op.getTaskColumns())),
      sharing(getPositionsPerVector(instruction.n, op.getTileRows(),
                                    op.getTileColumns())),
      width(instruction.n / sharing), rowVectors(op.getTileRows() / sharing),
      channelVectors(ceilDiv(op.getTileColumns(), instruction.n)) {}

//===----------------------------------------------------------------------===//
// Filling the planes
//===----------------------------------------------------------------------===//

/// Loads some channels, or padding unless `place`, which is a row and maybe a
/// column, lies in the input. It also prefetches those of the next strip.
Value ChannelwiseEmitter::loadTap(ArrayRef<Index> place, Index offset,
                                  int64_t lanes) {
  if (op.getPrefetch())
    input.prefetch(offset + input.strides[1] *
                                (op.getTaskRows() * op.getStrides()[0]),
                   /*level=*/2);
  return loadPadded(place, offset, lanes);
}

Value ChannelwiseEmitter::interleave(function_ref<Value(int64_t)> load) {
  auto parts = llvm::map_to_vector(llvm::seq(layout.taps), load);
  for (unsigned bits = 2 * instruction.operandWidth; parts.size() > 1;
       bits *= 2)
    parts = llvm::map_to_vector(llvm::seq(parts.size() / 2), [&](size_t i) {
      Value pairs =
          vector::InterleaveOp::create(b, parts[2 * i], parts[2 * i + 1]);
      // LLVM would merge two rounds into more shuffles than they take.
      if (parts.size() > 2 && getLanes(pairs) >= k)
        pairs = b.makeOpaque(pairs);
      return b.reinterpret(pairs, b.getIntegerType(bits));
    });
  return b.reinterpret(parts[0], operandType);
}

/// Fills a plane from rows that are dense, with vectors that span positions.
void ChannelwiseEmitter::copyRows(const Task &task, Index plane, Index y,
                                  Index left) {
  int64_t size = *input.sizes[2].getStatic();
  int64_t lanes =
      llvm::bit_floor<uint64_t>(std::min(size * sliceDepth, instruction.n * k));
  Index begin = left.max(0).min(left + positions);
  Index end = (left + positions).min(size).max(begin);
  Index origin = locate(task, plane, Index(0) - left);
  b.forRange(begin * sliceDepth, end * sliceDepth, lanes, [&](Index next) {
    Index i = next.min(size * sliceDepth - lanes);
    Value taps = interleave([&](int64_t tap) {
      Index row = y + tap * layout.rowDistance;
      return loadTap({row}, input.at({task.image, row}) + i, lanes);
    });
    planes.store(taps, origin + i * layout.taps);
  });
  for (auto [from, to] : {std::pair(left, begin), {end, left + positions}})
    b.forRange(from, to, 1, [&](Index x) {
      fillPadding(planes, origin + x * planes.strides[2], planes.strides[2]);
    });
}

/// Fills a plane one position at a time.
void ChannelwiseEmitter::copyPositions(const Task &task, Index plane, Index y,
                                       Index left) {
  int64_t lanes = llvm::bit_floor<uint64_t>(
      std::min(sliceDepth, b.target.hasVectors ? instruction.n * k : 1));
  b.forEach(positions, [&](Index position) {
    b.forRange(0, sliceDepth, lanes, [&](Index next) {
      Index i = sliceDepth % lanes ? next.min(sliceDepth - lanes) : next;
      Value taps = interleave([&](int64_t tap) {
        Index row = y + tap % layout.tapRows * layout.rowDistance;
        Index x = left + position * layout.spacing +
                  tap % layout.tapColumns * op.getDilations()[1];
        return loadTap(
            {row, x},
            input.at({task.image, row, x, task.firstGroup * depth + i}), lanes);
      });
      planes.store(taps, locate(task, plane, position) + i * layout.taps);
    });
  });
}

void ChannelwiseEmitter::fillPlanes(const Task &task) {
  bool isDense = b.target.hasVectors && layout.tapColumns == 1 &&
                 layout.spacing == 1 && input.sizes[3].is(sliceDepth) &&
                 input.sizes[2].getStatic().value_or(0) > 0 &&
                 input.strides[2].is(sliceDepth) && input.strides[3].is(1);
  Index top = task.top * op.getStrides()[0] + op.getStart()[0];
  Index left = task.left * op.getStrides()[1] + op.getStart()[1];
  b.forEach(layout.planes, [&](Index plane) {
    Index y = top + plane * (layout.tapRows * layout.rowDistance);
    if (!b.target.hasCaches && layout.taps == 1)
      copyRun(planes, locate(task, plane, 0),
              {task.image, y, left, task.firstGroup * depth}, positions,
              layout.spacing, sliceDepth);
    else if (isDense)
      copyRows(task, plane, y, left);
    else
      copyPositions(task, plane, y, left);
  });
}

//===----------------------------------------------------------------------===//
// The products
//===----------------------------------------------------------------------===//

/// Loads from a plane so that each lane has the elements of its own position
/// and group. Where a weight is 0, any element will do.
Value ChannelwiseEmitter::loadOperands(Index first, int64_t depthStep) {
  int64_t count = instruction.n * k;
  auto select = [&](int64_t element) {
    int64_t lane = element / k, group = lane % width / columns;
    if (depth > 1)
      group = std::min<int64_t>(group, op.getTileColumns() / columns - 1);
    return (lane / width * layout.resultStep * sliceDepth + group * depth) *
               layout.taps +
           depthStep * k + element % k;
  };
  int64_t span =
      1 + *llvm::max_element(llvm::map_to_vector(llvm::seq(count), select));
  int64_t lanes = std::min<int64_t>(llvm::PowerOf2Ceil(span), count);
  auto parts =
      llvm::map_to_vector(llvm::seq(ceilDiv(span, lanes)), [&](int64_t i) {
        return planes.load(first + i * lanes, lanes);
      });
  return b.shuffle(b.concat(parts), count, select);
}

/// Adds the products of one step along a plane to the sums of those `rows` of
/// the strip.
void ChannelwiseEmitter::addStep(Index from, Index firstWeight,
                                 ArrayRef<int64_t> rows,
                                 MutableArrayRef<Value> sums) {
  int64_t lanes = instruction.n;
  int64_t used =
      std::min<int64_t>(llvm::PowerOf2Ceil(op.getTileColumns()), lanes) * k;
  for (int64_t step = 0; step < layout.depthSteps; ++step) {
    for (int64_t vector = 0; vector < channelVectors; ++vector) {
      auto rhs = llvm::map_to_vector(rows, [&](int64_t row) {
        Index at = firstWeight +
                   weights.strides[0] * (op.getTaskRows() - 1 - row) +
                   weights.strides[3] * step + vector * lanes * k;
        return b.shuffle(weights.load(at, used), lanes * k,
                         [&](int64_t i) { return i % used; });
      });
      for (int64_t x = 0; x < rowVectors; ++x) {
        Value lhs = loadOperands(
            from + planes.strides[2] * (x * sharing * layout.resultStep) +
                vector * lanes / columns * depth * layout.taps,
            step);
        for (auto [row, weight] : llvm::zip(rows, rhs)) {
          Value &sum = sums[(row * rowVectors + x) * channelVectors + vector];
          sum = instruction.accumulate(b, sum, lhs, weight);
        }
      }
    }
  }
}

/// Computes the tile at position `x` of the task and at `channel` of its slice.
void ChannelwiseEmitter::computeTile(const Task &task, Index x, Index channel) {
  int64_t stripRows = op.getTaskRows(), perRow = rowVectors * channelVectors;
  Index firstChannel = task.firstGroup * columns + channel;
  auto addPlane = [&](Index plane, ValueRange current) {
    auto rows = llvm::filter_to_vector(llvm::seq(stripRows), [&](int64_t row) {
      return stripRows == 1 || layout.feeds(*plane.getStatic(), row);
    });
    auto add = [&](Index step, ValueRange carried) {
      SmallVector<Value> sums = carried;
      addStep(locate(task, plane,
                     x * layout.resultStep + step * layout.windowStep) +
                  channel / columns * (depth * layout.taps),
              weights.at({0, plane, step, 0, firstChannel}), rows, sums);
      return sums;
    };
    // Unrolled, neighbouring results share the loads and the shuffles of their
    // taps. LLVM reorders the additions of an instruction on i16, which spills.
    constexpr int64_t kMaxUnrolled = 3;
    return b.forCarrying(
        layout.steps, current, add,
        layout.steps <= kMaxUnrolled &&
                (instruction.multipliesBytes() || depth * columns > 1)
            ? Unroll::Fully
            : Unroll::Allowed);
  };
  SmallVector<Value> sums =
      b.forCarrying(layout.planes,
                    SmallVector<Value>(stripRows * perRow,
                                       b.getZeros(sumType, instruction.n)),
                    addPlane, stripRows > 1 ? Unroll::Fully : Unroll::Allowed);

  for (int64_t row = 0; row < stripRows; ++row) {
    Index y = task.top + row;
    auto finish = [&] {
      Epilogue(*this, {task.image, y, task.left + x}, /*rowDim=*/2,
               firstChannel, op.getTileColumns())
          .runOnRegisters(ArrayRef(sums).slice(row * perRow, perRow),
                          op.getTileRows(), width * channelVectors);
    };
    if (row == 0 || (result.sizes[1] % stripRows).is(0))
      finish();
    else
      b.ifBelow(y, result.sizes[1], finish);
  }
}

void ChannelwiseEmitter::emit() {
  // The last task along a row overlaps the one before it, and so does the last
  // slice, but they leave out the tiles that are done.
  auto forTiles = [&](Index done, Index size, int64_t tile,
                      VectorBuilder::LoopFn body) {
    b.forRange(done, size, tile, [&](Index i) { body(i.min(size - tile)); });
  };
  int64_t groups = op.getGroups(), slice = sliceDepth / depth;
  Index taskWidth = result.sizes[2].min(op.getTaskColumns());
  SmallVector<Index> counts = {
      result.sizes[0], result.sizes[1].ceilDiv(op.getTaskRows()),
      result.sizes[2].ceilDiv(op.getTaskColumns()), ceilDiv(groups, slice)};
  forTasks(getProduct(counts), [&](Index worker, Index number) {
    SmallVector<Index> indices = delinearize(number, counts);
    Index x = indices[2] * op.getTaskColumns(), group = indices[3] * slice;
    Task task{worker, indices[0], indices[1] * op.getTaskRows(),
              x.min(result.sizes[2] - taskWidth), group.min(groups - slice)};
    fillPlanes(task);
    forTiles((group - task.firstGroup) * columns, slice * columns,
             op.getTileColumns(), [&](Index channel) {
               forTiles(x - task.left, taskWidth, op.getTileRows(),
                        [&](Index i) { computeTile(task, i, channel); });
             });
  });
}

void cpu::emitChannelwise(VectorBuilder &b, KernelOp op) {
  ChannelwiseEmitter(b, op).emit();
}
