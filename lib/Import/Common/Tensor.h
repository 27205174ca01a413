//===- Tensor.h - The values of a model -----------------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_TENSOR_H
#define QUANT_OPS_LIB_IMPORT_COMMON_TENSOR_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace mlir::quant_ops::importer {

using Shape = SmallVector<int64_t>;

/// MLIR's integers are signless, so a file's signedness travels beside them.
struct ElementType {
  bool operator==(const ElementType &other) const {
    return type == other.type && isUnsigned == other.isUnsigned;
  }
  bool operator!=(const ElementType &other) const { return !(*this == other); }

  Type type;
  bool isUnsigned = false;
};

/// A constant as a file holds it.
struct TensorLiteral {
  /// The elements; or, for those of 2 or 4 bits, the bytes they are packed in.
  TypedAttr data;
  RankedTensorType type;
  bool isUnsigned = false;
};

/// A value of the graph: a ranked tensor, or null if it is left out.
struct Tensor : Value {
  Tensor(Value value = {}, bool isUnsigned = false)
      : Value(value), isUnsigned(isUnsigned) {}
  Tensor(TypedValue<RankedTensorType> value) : Tensor(Value(value)) {}

  RankedTensorType type() const {
    return llvm::cast<RankedTensorType>(getType());
  }
  ArrayRef<int64_t> shape() const { return type().getShape(); }
  int64_t rank() const { return type().getRank(); }
  bool isStatic() const { return type().hasStaticShape(); }
  /// These two may be `ShapedType::kDynamic`. `LayerBuilder` has sizes that
  /// serve for arithmetic.
  int64_t size() const {
    return isStatic() ? type().getNumElements() : ShapedType::kDynamic;
  }
  int64_t size(int64_t axis) const { return shape()[axis]; }
  Type scalarType() const { return type().getElementType(); }
  ElementType element() const { return {scalarType(), isUnsigned}; }
  bool isFloat() const { return isa<FloatType>(scalarType()); }
  /// Another tensor of the same signedness.
  Tensor with(Value value) const { return {value, isUnsigned}; }

  bool isUnsigned;
};

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_TENSOR_H
