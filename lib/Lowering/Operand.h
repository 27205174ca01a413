//===- Operand.h - A tensor taken apart for lowering ----------------------===//

#ifndef QUANT_OPS_LIB_LOWERING_OPERAND_H
#define QUANT_OPS_LIB_LOWERING_OPERAND_H

#include "Builder/Generics.h"
#include "Numerics/Codes.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// A float tensor, or the parts of a quantized one with what is known of them.
struct Operand {
  /// Describes `value`, whose parts are `parts`: storage, scale and any zero
  /// point, or just the tensor if it is float.
  Operand(Value value, ValueRange parts);
  /// Describes `value`, building the ops that take it apart.
  Operand(ImplicitLocOpBuilder &b, Value value);

  /// Whether the scale multiplies an integer: `q - z`, or an entry of a table
  /// of i8. There may be an offset as well.
  bool hasIntegerCodes() const {
    return type && type.hasIntegerStorage() && !type.hasFloatZeroPoint() &&
           (!type.getTable() || type.getTable().getElementType().isInteger());
  }
  /// Whether one code stands for a real zero in all of the tensor.
  bool hasOneZeroCode() const {
    return !offset && !type.getTable() && (!zeroPoint || type.isPerTensor()) &&
           minZeroPoint >= type.getStorageMin() &&
           maxZeroPoint <= type.getStorageMax();
  }
  /// Bounds on `q - z`, which here and below is `T[q]` with a table of i8.
  CodeRange getCentredRange() const;
  /// The narrowest type that holds `q - z` as a signed integer.
  IntegerType getCentredType() const;

  /// Builds `q - z` of two scalars, as a `resultType` that holds it.
  Value centre(ImplicitLocOpBuilder &b, Value code, Value zeroPoint,
               Type resultType) const;
  /// The third part, as `QuantizedParts::zeroPoint` has it. It may be null.
  Value getZeroPointOrOffset() const { return offset ? offset : zeroPoint; }
  /// Builds the real value, as f32, of scalar parts.
  Value decode(ImplicitLocOpBuilder &b, QuantizedParts element) const;
  /// As above, reading the parameters of the element at `indices`.
  Value decode(ImplicitLocOpBuilder &b, Value code,
               ArrayRef<Index> indices) const;

  /// Null if the tensor is float, in which case it is `storage`.
  QuantizedTensorType type;
  /// `zeroPoint` is null if it is known to be 0, as it is with an `offset`.
  Value storage, scale, zeroPoint, offset;
  int64_t minZeroPoint = 0, maxZeroPoint = 0;
};

/// Builds a tensor with an element for each of `data`, which `fn` computes from
/// that element and a function that reads its entry of a parameter tensor.
/// `indexMap` is the granularity's.
using ReadParameterFn = function_ref<Value(Value)>;
Value mapWithParameters(ImplicitLocOpBuilder &b, Value data, AffineMap indexMap,
                        function_ref<Value(Value, ReadParameterFn)> fn);

/// Builds a tensor of the operand's shape, but with one entry for each block
/// along `dim`, that holds the `parameter` of each. Null stays null.
Value spreadParameter(ImplicitLocOpBuilder &b, const Operand &operand,
                      Value parameter, unsigned dim, int64_t blockSize);
/// The same, where `indexMap` selects the entry for an element of `data`.
Value spreadParameter(ImplicitLocOpBuilder &b, Value data, AffineMap indexMap,
                      Value parameter, unsigned dim, int64_t blockSize);

/// Builds the tensor of `q - z`, which may be the storage itself.
Value centreTensor(ImplicitLocOpBuilder &b, const Operand &operand);
/// Builds the tensor of real values, of `elementType`.
Value decodeTensor(ImplicitLocOpBuilder &b, const Operand &operand,
                   Type elementType);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_LOWERING_OPERAND_H
