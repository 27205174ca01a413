//===- Memory.cpp - Memory for compiled code ------------------------------===//

#include "Runtime/Memory.h"

#include "Analysis/Limits.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Memory.h"
#include "llvm/Support/Process.h"

#include <cstdlib>

#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::sys::Memory;
using llvm::sys::MemoryBlock;

/// Maps a page that records the mapping, a guard page, the pages of the buffer,
/// and another guard page.
static char *allocateGuarded(size_t size, GuardPages guard) {
  size_t page = llvm::sys::Process::getPageSizeEstimate();
  size_t usable = llvm::alignTo(size, page);
  std::error_code code;
  MemoryBlock block =
      Memory::allocateMappedMemory(usable + 3 * page, nullptr, 0, code);
  if (code)
    return nullptr;
  char *start = static_cast<char *>(block.base()) + 2 * page;
  for (MemoryBlock part : {MemoryBlock(block.base(), page), {start, usable}})
    if (Memory::protectMappedMemory(part, Memory::MF_READ | Memory::MF_WRITE))
      return nullptr;
  new (block.base()) MemoryBlock(block);
  // Fresh pages are zero, which would hide a read of what was never written.
  std::fill_n(start, usable, 0x5A);
  return guard == GuardPages::After ? start + usable - size : start;
}

/// Huge pages take fewer faults to fill, and fewer translations to read.
static void askForHugePages(char *buffer, size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr size_t minSize = 4 << 20;
  if (!buffer || size < minSize)
    return;
  size_t skipped = llvm::offsetToAlignedAddr(
      buffer, llvm::Align(llvm::sys::Process::getPageSizeEstimate()));
  madvise(buffer + skipped, size - skipped, MADV_HUGEPAGE);
#endif
}

char *quant_ops::allocateBuffer(size_t size, GuardPages guard) {
  constexpr size_t alignment = 64;
  if (size > limits::maxBytes)
    return nullptr;
  if (guard != GuardPages::None)
    return allocateGuarded(size, guard);
  auto *buffer = static_cast<char *>(std::aligned_alloc(
      alignment, llvm::alignTo(std::max<size_t>(size, 1), alignment)));
  askForHugePages(buffer, size);
  return buffer;
}

void quant_ops::returnFreeMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void quant_ops::freeBuffer(void *pointer, GuardPages guard) {
  if (guard == GuardPages::None || !pointer)
    return std::free(pointer);
  size_t page = llvm::sys::Process::getPageSizeEstimate();
  uintptr_t start = llvm::alignDown(llvm::bit_cast<uintptr_t>(pointer), page);
  MemoryBlock block = *llvm::bit_cast<MemoryBlock *>(start - 2 * page);
  std::ignore = Memory::releaseMappedMemory(block);
}

std::string quant_ops::describeFailedAllocation(size_t size) {
  return ("cannot allocate " + Twine(size) + " bytes; the limit is " +
          Twine(limits::maxBytes))
      .str();
}
