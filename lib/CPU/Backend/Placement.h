//===- Placement.h - Offsets for buffers with lifetimes -------------------===//

#ifndef QUANT_OPS_LIB_CPU_BACKEND_PLACEMENT_H
#define QUANT_OPS_LIB_CPU_BACKEND_PLACEMENT_H

#include "mlir/Support/LLVM.h"

#include <cstdint>

namespace mlir::quant_ops::cpu {

struct Placement {
  int64_t size;
  /// The first and the last time at which the buffer is in use.
  unsigned first, last;
  int64_t offset = 0;
};

/// Puts each buffer, largest first, in the lowest gap that is free for all its
/// life. Returns the bytes that they take together.
int64_t assignOffsets(MutableArrayRef<Placement> buffers);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_BACKEND_PLACEMENT_H
