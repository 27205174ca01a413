//===- Shapes.h - Shapes of operands and convolutions ---------------------===//

#ifndef QUANT_OPS_LIB_DIALECT_SHAPES_H
#define QUANT_OPS_LIB_DIALECT_SHAPES_H

#include "Dialect/ConvGeometry.h"
#include "Numerics/Scalars.h"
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

inline bool isTensor(Value value) {
  return value && isa<RankedTensorType>(value.getType());
}
inline bool isFloat(Value value) { return hasFloats(value.getType()); }
inline bool isFloatTensor(Value value) {
  return isTensor(value) && isFloat(value);
}

/// The quantized type of `value`, or null if it has another type.
inline QuantizedTensorType getQuantizedType(Value value) {
  return dyn_cast<QuantizedTensorType>(value.getType());
}

/// Counts the storage, the scale and any zero point.
inline size_t countParts(QuantizedTensorType type) {
  return type.isSymmetric() ? 2 : 3;
}

/// What messages call the part that follows the scale.
inline StringRef getThirdPartName(QuantizedTensorType type) {
  return type.hasOffset() ? "offset" : "zero point";
}

/// Names, for a message, what keeps `type` from being `isUniformInteger`.
inline StringRef describeNonUniform(QuantizedTensorType type) {
  if (!type.hasIntegerStorage())
    return "float storage";
  if (type.getTable())
    return "a table";
  return type.hasOffset() ? "an offset" : "a float zero point";
}

/// Whether `type` is a quantized tensor, or has one inside.
inline bool holdsQuantizedType(Type type) {
  return type.walk([](QuantizedTensorType) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// The type of a quantized tensor that is made of `parts`. A third part of f32
/// is a zero point, and one of f16 can only be an offset.
QuantizedTensorType inferQuantizedType(QuantizedParts parts,
                                       GranularityAttrInterface granularity,
                                       bool isUnsigned);

/// The type that the result of `op` has in accumulator form, given its shape.
QuantizedTensorType getAccumulatorType(ProductOpInterface op,
                                       ArrayRef<int64_t> shape);

/// Whether all the products in one element of the result of `op` use the same
/// parameters of its quantized operand `operandNumber`, which is 0 or 1.
bool hasOneParameterPerSum(ProductOpInterface op, unsigned operandNumber);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DIALECT_SHAPES_H
