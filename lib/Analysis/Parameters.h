//===- Parameters.h - What is known of quantized values -------------------===//

#ifndef QUANT_OPS_LIB_ANALYSIS_PARAMETERS_H
#define QUANT_OPS_LIB_ANALYSIS_PARAMETERS_H

#include "Dialect/Constants.h"

namespace mlir::quant_ops {

/// The codes that `quantized`, which has integer storage, can hold.
CodeRange getCodeRange(Value quantized);

/// Bounds on `code - zeroPoint` over all that `quantized` can hold. Its type
/// must be `isUniformInteger`.
CodeRange getCentredRange(Value quantized);

inline int64_t getMaxDistance(Value quantized) {
  return getMagnitude(getCentredRange(quantized));
}

/// Whether every scale is provably finite and above zero.
bool hasPositiveScales(Value quantized);

/// Whether two values provably have the same storage type, table and lists of
/// parameters, whatever their shapes.
bool haveSameParameters(Value lhs, Value rhs);

/// A type with one f32 scale, and one i32 zero point unless `symmetric`.
QuantizedTensorType getPerTensorType(ArrayRef<int64_t> shape, Type storageType,
                                     bool symmetric);

/// Builds the scale and zero point operands for `parameter`.
std::pair<Value, Value> createParameters(ImplicitLocOpBuilder &b,
                                         Parameter parameter, bool symmetric);

/// Sets `qmin` and `qmax`, leaving out those that are the storage's own.
void setCodeRange(Operation *op, CodeRange range);

/// The quantized operand of the `dequantize` that gives `value`, or null.
Value getDequantizedSource(Value value);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_ANALYSIS_PARAMETERS_H
