//===- KernelEmitter.h - The steps that kernels share ---------------------===//

#ifndef QUANT_OPS_LIB_CPU_CODEGEN_KERNELEMITTER_H
#define QUANT_OPS_LIB_CPU_CODEGEN_KERNELEMITTER_H

#include "CPU/Codegen/Emitter.h"

namespace mlir::quant_ops::cpu {

/// A window over the input's spatial dimensions.
struct Window {
  SmallVector<int64_t> sizes, strides, dilations;
  /// How many windows there are along each dimension.
  SmallVector<Index> counts;
};

/// The buffers of a kernel, with the code that reads its input and that writes
/// its result.
class KernelEmitter {
public:
  KernelEmitter(Emitter &e, KernelOp op);

  /// Runs `body` for each of `count` tasks, on the plan's workers.
  void forTasks(Index count, function_ref<void(Index worker, Index task)> body,
                function_ref<void(Index worker)> prepare = {});

  /// Whether the input's elements are factors as they stand.
  bool hasFactorsAsInput() const {
    return !shift && input.getElementType() == factorType;
  }
  /// Loads input elements as the factors of the kernel's step.
  Value loadFactors(Index offset, int64_t lanes, Index stride);
  /// Writes `count` consecutive channels of the input to `to`, as factors.
  void copyFactors(Index from, const Buffer &to, Index offset, int64_t count);
  /// Writes `count` factors that stand for real zero.
  void fillPadding(const Buffer &to, Index offset, Index count);

  /// Writes the window at `position` (an image and a window of it) to `to`,
  /// with `tapStride` elements for each tap, from `firstChannel` on.
  void copyWindow(const Window &window, ArrayRef<Index> position,
                  Index firstChannel, const Buffer &to, Index offset,
                  int64_t tapStride);

  /// Runs the epilogue on `count` sums, for the result at `position` from
  /// `firstChannel` on.
  void finish(ArrayRef<Index> position, Index firstChannel, int64_t count,
              const Buffer &sums, Index offset);
  /// Runs `body` with the static number of columns in the chunk at `column`:
  /// `chunk`, or what the group has left.
  void withChunkSize(Index column, int64_t chunk,
                     function_ref<void(int64_t)> body);

  Emitter &e;
  KernelOp op;
  PlanAttr plan;
  Type factorType, sumType;
  Buffer input, weights, result;
  SmallVector<Buffer> extras, scratch;
  /// The input and the output channels of a group.
  int64_t depth, columns;

private:
  void copyTaps(const Window &window, ArrayRef<Index> position, unsigned dim,
                Index from, const Buffer &to, Index offset, int64_t tapStride);

  /// What is subtracted from the input, and what stands for real zero after it.
  Value shift, padding;
};

/// The offset in `buffer` that the leading `indices` of a result select, where
/// `rank` dimensions of the buffer are broadcast against them.
Index broadcastAt(const Buffer &buffer, ArrayRef<Index> indices, size_t rank);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_CODEGEN_KERNELEMITTER_H
