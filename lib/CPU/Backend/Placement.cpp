//===- Placement.cpp - Offsets for buffers with lifetimes -----------------===//

#include "CPU/Backend/Buffers.h"

#include "llvm/ADT/AddressRanges.h"

using namespace mlir;
using namespace mlir::quant_ops::cpu;
using llvm::AddressRange;

namespace {
/// The bytes in use at each time, as a segment tree over the times.
/// Neighbouring ranges merge, so a thousand buffers that live together cost as
/// much as one.
class Occupancy {
public:
  explicit Occupancy(unsigned times) : times(times), nodes(2 * times) {}

  void add(const Placement &buffer) {
    AddressRange bytes(buffer.offset, buffer.offset + buffer.size);
    visit(
        buffer, [&](Node &node) { node.throughout.insert(bytes); },
        [&](Node &node) { node.startingHere.insert(bytes); });
  }

  /// Two lifetimes overlap if one of them holds the start of the other.
  SmallVector<AddressRange> findTakenBytes(const Placement &buffer) {
    SmallVector<AddressRange> taken;
    visit(
        buffer,
        [&](Node &node) { llvm::append_range(taken, node.startingHere); },
        [&](Node &node) { llvm::append_range(taken, node.throughout); });
    return taken;
  }

private:
  /// The bytes of the buffers that live throughout a span of time, and of those
  /// that start in it.
  struct Node {
    llvm::AddressRanges throughout, startingHere;
  };

  /// Visits the spans that make up the lifetime of `buffer`, and then those
  /// that hold its start.
  void visit(const Placement &buffer, function_ref<void(Node &)> onLifetime,
             function_ref<void(Node &)> onStart) {
    for (size_t begin = times + buffer.first, end = times + buffer.last + 1;
         begin < end; begin /= 2, end /= 2) {
      if (begin % 2)
        onLifetime(nodes[begin++]);
      if (end % 2)
        onLifetime(nodes[--end]);
    }
    for (size_t node = times + buffer.first; node > 0; node /= 2)
      onStart(nodes[node]);
  }

  size_t times;
  std::vector<Node> nodes;
};
} // namespace

int64_t quant_ops::cpu::assignOffsets(MutableArrayRef<Placement> buffers) {
  unsigned times = 0;
  for (const Placement &buffer : buffers)
    times = std::max(times, buffer.last + 1);
  auto bySize = llvm::to_vector(llvm::make_pointer_range(buffers));
  llvm::sort(bySize, [](Placement *a, Placement *b) {
    return std::tuple(-a->size, a->first, a) <
           std::tuple(-b->size, b->first, b);
  });

  Occupancy occupancy(times);
  int64_t total = 0;
  for (Placement *buffer : bySize) {
    SmallVector<AddressRange> taken = occupancy.findTakenBytes(*buffer);
    llvm::sort(taken);
    for (AddressRange bytes : taken)
      if (static_cast<int64_t>(bytes.start()) < buffer->offset + buffer->size)
        buffer->offset = std::max<int64_t>(buffer->offset, bytes.end());
    occupancy.add(*buffer);
    total = std::max(total, buffer->offset + buffer->size);
  }
  return total;
}
