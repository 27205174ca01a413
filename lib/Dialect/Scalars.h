//===- Scalars.h - Scalar constants and scales ----------------------------===//

#ifndef QUANT_OPS_LIB_DIALECT_SCALARS_H
#define QUANT_OPS_LIB_DIALECT_SCALARS_H

#include "mlir/IR/Builders.h"

namespace mlir::quant_ops {

/// Builds a constant of `type`, which may be a vector. An integer is truncated
/// to the type's width.
Value createInteger(ImplicitLocOpBuilder &b, Type type, int64_t value);
Value createFloat(ImplicitLocOpBuilder &b, Type type, double value);

/// Builds `OpTy` of an integer value and a constant of its type.
template <typename OpTy>
Value withConstant(ImplicitLocOpBuilder &b, Value value, int64_t constant) {
  return b.createOrFold<OpTy>(value,
                              createInteger(b, value.getType(), constant));
}

/// Widens a scalar f16, bf16 or e8m0 to f32, which is exact.
Value widenToF32(ImplicitLocOpBuilder &b, Value value);

/// Builds `f64(from) / f64(to)` of two scalar scales.
Value createScaleRatioF64(ImplicitLocOpBuilder &b, Value from, Value to);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DIALECT_SCALARS_H
