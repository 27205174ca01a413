//===- ConvGeometry.h - The sizes of a convolution ------------------------===//

#ifndef QUANT_OPS_LIB_DIALECT_CONVGEOMETRY_H
#define QUANT_OPS_LIB_DIALECT_CONVGEOMETRY_H

#include "mlir/IR/Builders.h"

namespace mlir::quant_ops {

/// The attributes of a `conv` or `conv_transpose`, with defaults filled in, and
/// the sizes that follow from them. A `Size` is an `int64_t` or an
/// `AffineExpr`, and `i` counts the spatial dimensions.
struct ConvGeometry {
  /// Has the defaults: one group, channels first, steps of 1 and no padding.
  ConvGeometry(unsigned spatialRank, bool transposed);
  /// `op` must have passed the checks on its rank and attributes.
  explicit ConvGeometry(Operation *op);

  /// Builds an op with this geometry. `elementType` is as for its builder.
  Value build(ImplicitLocOpBuilder &b, Value lhs, Value rhs, Value bias,
              Type elementType) const;

  /// The positions of dimensions in the input and the result.
  unsigned getChannelDim() const { return channelsLast ? spatialRank + 1 : 1; }
  unsigned getSpatialDim(unsigned i) const {
    return i + (channelsLast ? 1 : 2);
  }

  /// The size of the dilated kernel.
  template <typename Size>
  Size getSpan(unsigned i, Size kernel) const {
    return (kernel - 1) * dilations[i] + 1;
  }
  /// The size that `count` consecutive windows cover.
  template <typename Size>
  Size getCoveredSize(unsigned i, Size count, Size kernel) const {
    return (count - 1) * strides[i] + getSpan(i, kernel);
  }
  template <typename Size>
  Size getOutputSize(unsigned i, Size input, Size kernel) const {
    int64_t padding = padBegin[i] + padEnd[i];
    if (transposed)
      return getCoveredSize(i, input, kernel) - padding + outputPadding[i];
    Size room = input + padding - getSpan(i, kernel);
    if constexpr (std::is_integral_v<Size>)
      return llvm::divideFloorSigned(room, strides[i]) + 1;
    else
      return room.floorDiv(strides[i]) + 1;
  }

  unsigned spatialRank;
  int64_t groups = 1;
  bool channelsLast = false;
  bool transposed;
  SmallVector<int64_t, 3> strides, dilations, padBegin, padEnd, outputPadding;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DIALECT_CONVGEOMETRY_H
