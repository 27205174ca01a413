//===- Bounds.h - The values that an integer can have ---------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_SUPPORT_BOUNDS_H
#define QUANT_OPS_LIB_TRANSFORMS_SUPPORT_BOUNDS_H

#include "Transforms/Support/Elements.h"

namespace mlir::quant_ops {

/// The least and the greatest of some whole numbers. Beyond 2^53 they are
/// rounded to nearest.
struct Bounds {
  /// All that `width` bits can hold.
  static Bounds ofWidth(unsigned width, bool isUnsigned = false);

  /// Bounds on an integer `element`, read as signed, or on a float one if it is
  /// constant and whole.
  static std::optional<Bounds> of(Element element);

  /// Those within which f32 holds every whole number.
  static Bounds ofF32() { return {-0x1p24, 0x1p24}; }

  bool contains(Bounds other) const {
    return least <= other.least && other.greatest <= greatest;
  }
  Bounds operator-() const { return {-greatest, -least}; }
  Bounds operator+(Bounds other) const {
    return {least + other.least, greatest + other.greatest};
  }

  double least, greatest;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_SUPPORT_BOUNDS_H
