//===- KernelEmitter.h - The steps that kernels share ---------------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_KERNELEMITTER_H
#define QUANT_OPS_LIB_CPU_KERNELS_KERNELEMITTER_H

#include "CPU/IR/Kernel.h"
#include "CPU/Vectorization/VectorBuilder.h"

namespace mlir::quant_ops::cpu {

/// A window over the input's spatial dimensions.
struct SlidingWindow {
  SmallVector<int64_t> sizes, strides, dilations;
  /// How many windows there are along each dimension.
  SmallVector<Index> counts;
};

/// The buffers of a kernel, with the code that reads its input and that writes
/// its result.
class KernelEmitter {
public:
  KernelEmitter(VectorBuilder &b, KernelOp op);

  /// The rows and the columns of a task, if there are `rows` for each of
  /// `matrices` products, and the sums have room for `chunk` columns.
  std::pair<Index, Index> getTaskSize(Index rows, Index matrices,
                                      int64_t chunk);
  /// Runs `body` for each of `count` tasks. Each worker first runs `prepare`.
  void forTasks(Index count, function_ref<void(Index worker, Index task)> body,
                function_ref<void(Index worker)> prepare = {});

  /// Whether the instruction can take the input's elements as they stand.
  bool isInputReady() const {
    return !shift && input.getElementType() == operandType;
  }
  /// Loads input elements, centred and in the instruction's operand type.
  Value loadInput(Index offset, int64_t lanes, Index stride);
  /// Loads some channels in that form, or padding unless `place`, which has an
  /// index for the first spatial dimensions, lies in the input.
  Value loadPadded(ArrayRef<Index> place, Index offset, int64_t lanes);
  /// Writes `count` consecutive channels of the input to `to`, in that form.
  void copyInput(Index from, const Buffer &to, Index offset, int64_t count);
  /// Writes `count` elements that stand for real zero.
  void fillPadding(const Buffer &to, Index offset, Index count);

  /// Writes `count` channels of `positions` that are `spacing` apart in a row
  /// of an image, from `first` on. Those outside the input get padding.
  void copyRun(const Buffer &to, Index offset, ArrayRef<Index> first,
               int64_t positions, int64_t spacing, int64_t count);

  /// Writes the window at `position` (an image and a window of it) to `to`,
  /// with `tapStride` elements for each tap, from `firstChannel` on.
  void copyWindow(const SlidingWindow &window, ArrayRef<Index> position,
                  Index firstChannel, const Buffer &to, Index offset,
                  int64_t tapStride);

  /// Whether the epilogue should run on each register tile, of `depth`
  /// products, rather than on sums in scratch. That is faster, but takes more
  /// code.
  bool keepsSumsInRegisters(int64_t depth);
  /// The columns in the chunk at `column`: `chunk`, or what the group has left.
  Index getChunkSize(Index column, int64_t chunk) const {
    return columns % chunk ? (Index(columns) - column).min(chunk) : chunk;
  }
  /// Runs `body` with that number as a static one.
  void withChunkSize(Index column, int64_t chunk,
                     function_ref<void(int64_t)> body);

  VectorBuilder &b;
  KernelOp op;
  const Instruction &instruction;
  Type operandType, sumType;
  Buffer input, weights, result;
  SmallVector<Buffer> extras, scratch;
  /// The input and the output channels of a group.
  int64_t depth, columns;

private:
  int64_t getWorkers() const { return *scratch[0].sizes[0].getStatic(); }
  void copyTaps(const SlidingWindow &window, ArrayRef<Index> position,
                unsigned dim, Index from, const Buffer &to, Index offset,
                int64_t tapStride);

  /// What is subtracted from the input, and what stands for real zero after it.
  Value shift, padding;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_KERNELEMITTER_H
