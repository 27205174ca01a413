//===- Variants.h - Exact Winograd convolution in integers ----------------===//
//
// F(m x m, 3 x 3) computes a tile of m x m results from (m + 2)^2 products. Its
// filter transform is scaled to integers here, so the output transform gives a
// multiple of the sums, modulo 2^32. The odd part of that factor has an inverse
// modulo 2^32, and the power of two is shifted out, which is exact as long as
// the sums leave that many bits free.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_WINOGRAD_VARIANTS_H
#define QUANT_OPS_LIB_CPU_KERNELS_WINOGRAD_VARIANTS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"

#include <array>

namespace mlir::quant_ops::cpu {

struct WinogradVariant {
  /// The side of a tile of the result.
  int64_t side;
  /// The filter transform, a row for each element of a side of the input tile.
  std::array<std::array<int16_t, 3>, 6> filter;
  /// The most by which the transforms of both dimensions grow a magnitude.
  int64_t inputGrowth, filterGrowth;
  /// The output transform gives the sums times `oddFactor * 2^shift`.
  int64_t oddFactor, shift;

  int64_t getInputSide() const { return side + 2; }
};

inline constexpr WinogradVariant kWinogradVariants[] = {
    {/*side=*/2, /*filter=*/{{{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}}},
     /*inputGrowth=*/4, /*filterGrowth=*/9, /*oddFactor=*/1, /*shift=*/2},
    {/*side=*/4, /*filter=*/
     {{{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4}, {1, 2, 4}, {1, -2, 4}, {0, 0, 6}}},
     /*inputGrowth=*/100,
     /*filterGrowth=*/144,
     /*oddFactor=*/9,
     /*shift=*/6}};

inline const WinogradVariant &getWinogradVariant(int64_t side) {
  return kWinogradVariants[side == 4];
}

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_WINOGRAD_VARIANTS_H
