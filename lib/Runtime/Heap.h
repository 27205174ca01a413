//===- Heap.h - The buffers of dynamic size, from run to run --------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_HEAP_H
#define QUANT_OPS_LIB_RUNTIME_HEAP_H

#include "Runtime/Memory.h"

#include <mutex>
#include <vector>

namespace mlir::quant_ops {

/// Gives compiled code its buffers of dynamic size. Each takes the lowest gap
/// in one arena, so a run reuses bytes that are in the processor's cache, and
/// the next run takes no page faults. A buffer that would end past the arena is
/// allocated alone, and the arena grows once the run is over.
class Heap {
public:
  /// With guard pages, there is no arena.
  explicit Heap(GuardPages guard) : guard(guard) {}

  /// Returns null without memory. Any thread may call these two.
  void *allocate(size_t size);
  void release(void *pointer);

  /// Releases all that a run has left, and fits the arena to recent runs.
  void endRun();

private:
  struct Block {
    size_t offset, size;
    char *data;
    /// Holds `data`, unless that is in the arena.
    OwnedBuffer own;
  };

  GuardPages guard;
  std::mutex mutex;
  /// By offset.
  std::vector<Block> blocks;
  OwnedBuffer arena;
  size_t capacity = 0;
  /// The most that the runs since the last review have needed, and their count.
  size_t peak = 0;
  unsigned runs = 0;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_HEAP_H
