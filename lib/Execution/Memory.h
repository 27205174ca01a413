//===- Memory.h - Memory for compiled code --------------------------------===//

#ifndef QUANT_OPS_LIB_EXECUTION_MEMORY_H
#define QUANT_OPS_LIB_EXECUTION_MEMORY_H

#include <cstddef>
#include <cstdint>
#include <memory>

namespace mlir::quant_ops {

/// Which end of each buffer touches a page that cannot be accessed.
enum class GuardPages : uint8_t { None, Before, After };

/// Applies to the whole process. Call it before the first allocation.
void setGuardPages(GuardPages guard);
GuardPages getGuardPages();

/// Returns null past the limit or without memory. The result is 64-byte aligned
/// unless it must end at a guard page.
char *allocateBuffer(size_t size);
void freeBuffer(void *pointer);

struct BufferDeleter {
  void operator()(void *pointer) const { freeBuffer(pointer); }
};
using OwnedBuffer = std::unique_ptr<char, BufferDeleter>;

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EXECUTION_MEMORY_H
