//===- Memory.cpp - Memory for compiled code ------------------------------===//

#include "Execution/Memory.h"

#include "Support/Limits.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Memory.h"
#include "llvm/Support/Process.h"

#include <cstdlib>
#include <mutex>

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::sys::Memory;
using llvm::sys::MemoryBlock;

namespace {
struct GuardedHeap {
  GuardPages guard = GuardPages::None;
  std::mutex mutex;
  DenseMap<void *, MemoryBlock> blocks;
};
} // namespace

static GuardedHeap &getHeap() {
  static GuardedHeap heap;
  return heap;
}

void quant_ops::setGuardPages(GuardPages guard) { getHeap().guard = guard; }

GuardPages quant_ops::getGuardPages() { return getHeap().guard; }

static char *allocateGuarded(size_t size) {
  size_t page = llvm::sys::Process::getPageSizeEstimate();
  size_t usable = llvm::alignTo(size, page);
  std::error_code code;
  MemoryBlock block =
      Memory::allocateMappedMemory(usable + 2 * page, nullptr, 0, code);
  if (code)
    return nullptr;
  char *start = static_cast<char *>(block.base()) + page;
  if (Memory::protectMappedMemory({start, usable},
                                  Memory::MF_READ | Memory::MF_WRITE))
    return nullptr;
  // Fresh pages are zero, which would hide a read of what was never written.
  std::fill_n(start, usable, 0x5A);
  GuardedHeap &heap = getHeap();
  if (heap.guard == GuardPages::After)
    start += usable - size;
  std::scoped_lock lock(heap.mutex);
  heap.blocks[start] = block;
  return start;
}

char *quant_ops::allocateBuffer(size_t size) {
  constexpr size_t alignment = 64;
  if (size > limits::maxBytes)
    return nullptr;
  if (getGuardPages() != GuardPages::None)
    return allocateGuarded(size);
  return static_cast<char *>(std::aligned_alloc(
      alignment, llvm::alignTo(std::max<size_t>(size, 1), alignment)));
}

void quant_ops::freeBuffer(void *pointer) {
  GuardedHeap &heap = getHeap();
  if (heap.guard == GuardPages::None || !pointer)
    return std::free(pointer);
  std::scoped_lock lock(heap.mutex);
  std::ignore = Memory::releaseMappedMemory(heap.blocks[pointer]);
  heap.blocks.erase(pointer);
}
