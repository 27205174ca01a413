//===- Emit.cpp - Convolutions without im2col -----------------------------===//
//
// Im2col copies each element of the input once for each tap, which costs as
// much as the products if there are few output channels. Here a task copies its
// rows of the input just once, padded. A register tile is some neighbours in a
// row of the result, and the microkernel reads their windows where they are.
//
//===----------------------------------------------------------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/Epilogue.h"
#include "CPU/Kernels/Microkernel.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

namespace {
class DirectEmitter : KernelEmitter {
public:
  DirectEmitter(VectorBuilder &b, KernelOp op)
      : KernelEmitter(b, op), patch(scratch[0]), sums(scratch[1]),
        width(*result.sizes[2].getStatic()) {}
  void emit();

private:
  /// Some rows of one image's result, and a group of its channels.
  struct Task {
    Index worker, image, group, top, rows;
  };
  void copyRow(Index from, Index to);
  void copyPatch(const Task &task);
  void prefetchInput(const Task &task, Index row, Index x);
  void computeRow(const Task &task, Index row, Index column);

  const Buffer &patch, &sums;
  int64_t width;
};
} // namespace

void DirectEmitter::copyRow(Index from, Index to) {
  int64_t left = op.getStart()[1];
  int64_t length = (width - 1) * op.getStrides()[1] + op.getWindow()[1];
  int64_t begin = std::clamp<int64_t>(-left, 0, length);
  int64_t end = std::clamp(*input.sizes[2].getStatic() - left, begin, length);
  auto copy = [&](Index x, int64_t positions) {
    copyInput(from + (x + left) * input.strides[2], patch, to + x * depth,
              positions * depth);
  };
  fillPadding(patch, to, begin * depth);
  if (begin < end && input.strides[2].is(depth) && input.strides[3].is(1))
    copy(begin, end - begin);
  else
    b.forRange(begin, end, 1, [&](Index x) { copy(x, 1); });
  fillPadding(patch, to + end * depth, (length - end) * depth);
}

void DirectEmitter::copyPatch(const Task &task) {
  int64_t stride = op.getStrides()[0];
  int64_t span = (op.getWindow()[0] - 1) * op.getDilations()[0] + 1;
  b.forEach((task.rows - 1) * stride + span, [&](Index row) {
    Index y = task.top * stride + op.getStart()[0] + row;
    Index to = patch.at({task.worker, row});
    b.ifBelow(
        y, input.sizes[1],
        [&] { copyRow(input.at({task.image, y, 0, task.group * depth}), to); },
        [&] { fillPadding(patch, to, patch.strides[1]); });
  });
}

/// Prefetches the next task's input for the tile in the same place as this one.
void DirectEmitter::prefetchInput(const Task &task, Index row, Index x) {
  ArrayRef<int64_t> strides = op.getStrides();
  Index top = (task.top + row + op.getTaskRows()) * strides[0] +
              op.getStart()[0] + (op.getWindow()[0] - 1) * op.getDilations()[0];
  int64_t line = 8 * b.target.cacheLineBytes /
                 input.getElementType().getIntOrFloatBitWidth();
  b.forEach(strides[0], [&](Index y) {
    Index first = input.at({task.image, top - y, x * strides[1]});
    b.forRange(0, op.getTileRows() * strides[1] * depth, line,
               [&](Index i) { input.prefetch(first + i, /*level=*/2); });
  });
}

/// Computes the panel at `column`, for a row of the task.
void DirectEmitter::computeRow(const Task &task, Index row, Index column) {
  int64_t height = op.getTileRows(), panel = op.getTileColumns();
  int64_t step = op.getStrides()[1] * depth, runs = op.getWindow()[0];
  int64_t runDepth = roundUp(op.getWindow()[1] * depth, instruction.k);
  Microkernel microkernel(*this, patch, step, sums, runs * runDepth);
  microkernel.readInRuns(runs, patch.strides[1] * op.getDilations()[0]);
  auto withEpilogue = [&](Index x, function_ref<void(Epilogue)> body) {
    withChunkSize(column, panel, [&](int64_t size) {
      body({*this,
            {task.image, task.top + row, x},
            /*rowDim=*/2,
            task.group * columns + column,
            size});
    });
  };

  bool keepsSums = keepsSumsInRegisters(runs * runDepth);
  b.forRange(0, width, height, [&](Index next) {
    // The last tile overlaps the one before it.
    Index x = width % height ? next.min(width - height) : next;
    if (op.getPrefetch())
      b.ifBelow(column, 1, [&] { prefetchInput(task, row, x); });
    SmallVector<Value> tile = microkernel.multiplyTile(
        {task.group, column / panel},
        patch.at({task.worker, row * op.getStrides()[0], x * step}));
    if (!keepsSums)
      return microkernel.storeTile(tile, sums.at({task.worker, x}));
    withEpilogue(x, [&](Epilogue epilogue) {
      epilogue.runOnRegisters(tile, height, panel);
    });
  });
  if (!keepsSums)
    withEpilogue(0, [&](Epilogue epilogue) {
      epilogue.runOnScratch(sums, sums.at(task.worker), width, width);
    });
}

void DirectEmitter::emit() {
  int64_t height = op.getTaskRows();
  SmallVector<Index> counts = {result.sizes[0], result.sizes[1].ceilDiv(height),
                               op.getGroups()};
  forTasks(getProduct(counts), [&](Index worker, Index number) {
    SmallVector<Index> indices = delinearize(number, counts);
    Index top = indices[1] * height;
    Task task{worker, indices[0], indices[2], top,
              (result.sizes[1] - top).min(height)};
    copyPatch(task);
    b.forRange(0, columns, op.getTileColumns(), [&](Index column) {
      b.forEach(task.rows, [&](Index row) { computeRow(task, row, column); });
    });
  });
}

void cpu::emitDirect(VectorBuilder &b, KernelOp op) {
  DirectEmitter(b, op).emit();
}
