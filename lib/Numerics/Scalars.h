//===- Scalars.h - Building scalars ---------------------------------------===//

#ifndef QUANT_OPS_LIB_NUMERICS_SCALARS_H
#define QUANT_OPS_LIB_NUMERICS_SCALARS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::quant_ops {

/// The width of a scalar type; 64 for `index`.
inline unsigned getScalarWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

/// Whether `type` is a float, or holds floats.
inline bool hasFloats(Type type) {
  return isa<FloatType>(getElementTypeOrSelf(type));
}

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

/// Extends or truncates an integer, or each in a vector, to `type`.
Value resizeInteger(ImplicitLocOpBuilder &b, Value value, Type type,
                    bool isUnsigned = false);

/// Rounds an f32 to the float `type`. A format of storage saturates.
Value narrowFromF32(ImplicitLocOpBuilder &b, Value value, Type type);

/// Compares an integer `value` with a constant.
Value compareWithConstant(ImplicitLocOpBuilder &b,
                          arith::CmpIPredicate predicate, Value value,
                          int64_t constant);

/// Widens a scalar float of any narrower type to f32, which is exact.
Value widenToF32(ImplicitLocOpBuilder &b, Value value);

/// Builds `f64(from) / f64(to)` of two scalar scales.
Value createScaleRatioF64(ImplicitLocOpBuilder &b, Value from, Value to);

/// These build a constant of an integer or a float `type`.
Value createNumber(ImplicitLocOpBuilder &b, Type type, double value);
Value createZero(ImplicitLocOpBuilder &b, Type type);

/// Builds the maximum or minimum of two numbers, which is NaN if either is.
Value createExtremum(ImplicitLocOpBuilder &b, bool isMax, bool isUnsigned,
                     Value lhs, Value rhs);
/// Builds the greatest or the least value of `type`; an infinity for a float.
Value createTypeLimit(ImplicitLocOpBuilder &b, bool isMax, bool isUnsigned,
                      Type type);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_NUMERICS_SCALARS_H
