//===- Memory.h - Memory for compiled code --------------------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_MEMORY_H
#define QUANT_OPS_LIB_RUNTIME_MEMORY_H

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace mlir::quant_ops {

/// Which end of each buffer touches a page that cannot be accessed.
enum class GuardPages : uint8_t { None, Before, After };

/// Returns null past the limit or without memory. The result is 64-byte aligned
/// unless it must end at a guard page.
char *allocateBuffer(size_t size, GuardPages guard);
void freeBuffer(void *pointer, GuardPages guard);
std::string describeFailedAllocation(size_t size);

/// Gives the pages that `malloc` holds for later back to the system.
void returnFreeMemory();

struct BufferDeleter {
  void operator()(void *pointer) const { freeBuffer(pointer, guard); }
  GuardPages guard = GuardPages::None;
};
using OwnedBuffer = std::unique_ptr<char, BufferDeleter>;

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_MEMORY_H
