//===- Shapes.h - Shapes of operands and convolutions ---------------------===//

#ifndef QUANT_OPS_LIB_DIALECT_SHAPES_H
#define QUANT_OPS_LIB_DIALECT_SHAPES_H

#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// The shape of a builtin or quantized tensor. A scalar's is empty.
inline ArrayRef<int64_t> getShapeOf(Value value) {
  if (auto quantized = dyn_cast<QuantizedTensorType>(value.getType()))
    return quantized.getShape();
  if (auto tensor = dyn_cast<RankedTensorType>(value.getType()))
    return tensor.getShape();
  return {};
}

/// The quantized type of `value`, or null if it has another type.
inline QuantizedTensorType getQuantizedType(Value value) {
  return dyn_cast<QuantizedTensorType>(value.getType());
}

/// The attributes of a `conv` or `conv_transpose`, with defaults filled in.
struct ConvGeometry {
  /// `op` must have passed the checks on its rank and attributes.
  explicit ConvGeometry(Operation *op);

  /// The positions of dimensions in the input and the result.
  unsigned getChannelDim() const { return channelsLast ? spatialRank + 1 : 1; }
  unsigned getSpatialDim(unsigned i) const {
    return i + (channelsLast ? 1 : 2);
  }

  unsigned spatialRank;
  int64_t groups;
  bool channelsLast;
  bool transposed;
  SmallVector<int64_t, 3> strides, dilations, padBegin, padEnd, outputPadding;
};

/// Whether all the products in one element of the result of `op` use the same
/// parameters of its quantized operand `operandNumber`, which is 0 or 1.
bool hasOneParameterPerSum(ProductOpInterface op, unsigned operandNumber);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DIALECT_SHAPES_H
