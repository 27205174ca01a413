//===- Heap.cpp - The buffers of dynamic size, from run to run ------------===//

#include "Runtime/Heap.h"

#include "Analysis/Limits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::quant_ops;

/// After this many runs in a row that use under half of it, the arena shrinks.
static constexpr unsigned runsPerReview = 16;

void *Heap::allocate(size_t size) {
  constexpr size_t alignment = 64;
  if (size > limits::maxBytes)
    return nullptr;
  std::scoped_lock lock(mutex);
  Block block{0, llvm::alignTo(std::max<size_t>(size, 1), alignment), {}, {}};
  auto next = blocks.begin();
  for (; next != blocks.end() && next->offset < block.offset + block.size;
       ++next)
    block.offset = next->offset + next->size;
  size_t end = block.offset + block.size;
  if (end > capacity)
    block.own = {allocateBuffer(size, guard), {guard}};
  block.data = end > capacity ? block.own.get() : arena.get() + block.offset;
  if (!block.data)
    return nullptr;
  peak = std::max(peak, end);
  return blocks.insert(next, std::move(block))->data;
}

void Heap::release(void *pointer) {
  std::scoped_lock lock(mutex);
  auto block = llvm::find_if(
      blocks, [&](const Block &block) { return block.data == pointer; });
  // A library's function may return memory for the program to free.
  if (block == blocks.end())
    return freeBuffer(pointer, guard);
  blocks.erase(block);
}

void Heap::endRun() {
  blocks.clear();
  if (guard != GuardPages::None || (peak <= capacity && ++runs < runsPerReview))
    return;
  if (peak > capacity || peak < capacity / 2) {
    arena.reset();
    returnFreeMemory();
    // Sizes often grow a little with each run, and pages cost only once used.
    capacity = peak + peak / 4;
    arena.reset(allocateBuffer(capacity, guard));
    if (!arena)
      capacity = 0;
  }
  peak = 0;
  runs = 0;
}
