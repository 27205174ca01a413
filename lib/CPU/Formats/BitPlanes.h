//===- BitPlanes.h - Codes of any width up to a byte ----------------------===//
//
// A code is cut into planes of 8, 4, 2 or 1 bits, so that no field crosses a
// byte. A group is the fewest codes that fill the bytes of every plane. For
// 6-bit codes a, b, c and d, with the bits of each byte from the lowest up:
//
//   a0 a1 a2 a3  b0 b1 b2 b3
//   c0 c1 c2 c3  d0 d1 d2 d3
//   a4 a5  b4 b5  c4 c5  d4 d5
//
// These four are the codes that one element of a vector has in four successive
// instructions. Each row above is one load for the whole vector, and each plane
// of a code takes a shift and a mask.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_FORMATS_BITPLANES_H
#define QUANT_OPS_LIB_CPU_FORMATS_BITPLANES_H

#include "CPU/Vectorization/VectorBuilder.h"

namespace mlir::quant_ops::cpu {

class BitPlanes {
public:
  /// The codes have `width` bits. A vector has `lanes` lanes of 32 bits, with
  /// `k` consecutive codes of one column in each.
  BitPlanes(unsigned width, int64_t lanes, int64_t k);

  /// The vectors of codes in a group, and the bytes that they take.
  int64_t getSteps() const { return steps; }
  int64_t getBytes() const { return steps * width / 8 * lanes * k; }

  /// Packs `panels`, whose last dimensions are the columns and the
  /// `getSteps() * k` codes that each has in a group.
  Value pack(ImplicitLocOpBuilder &b, Value panels) const;

  /// Returns the codes, extended with zeros, of one vector in the group at
  /// `offset`. The group is read in runs of `run` vectors, and this is vector
  /// `step` of run `part`.
  Value load(VectorBuilder &b, const Buffer &bytes, Index offset, int64_t run,
             Index part, int64_t step) const;

private:
  struct Plane {
    int64_t firstBit, bits;
  };
  SmallVector<Plane, 3> planes;
  int64_t width, lanes, k, steps;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_FORMATS_BITPLANES_H
