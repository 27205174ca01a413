//===- Array.h - NumPy's arrays -------------------------------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_ARRAY_H
#define QUANT_OPS_LIB_RUNTIME_ARRAY_H

#include "Runtime/Memory.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops {

/// An element type as NumPy names it: 'b', 'i', 'u', 'f', 'c' or 'V' (raw
/// bytes), and a size in bytes.
struct DType {
  /// The type that holds `elementType`. A sub-byte value takes a byte, and a
  /// float that NumPy lacks is the unsigned integer with its bits.
  static std::optional<DType> get(Type elementType, bool isUnsigned = false);

  std::string str() const;
  bool operator==(DType other) const {
    return kind == other.kind && size == other.size;
  }

  char kind;
  unsigned size;
};

/// A dense array in row-major order and the host's byte order.
class Array {
public:
  /// The elements are left undefined.
  static llvm::Expected<Array> allocate(DType dtype, ArrayRef<int64_t> shape,
                                        GuardPages guard);

  /// An array in memory that it does not own.
  Array(DType dtype, ArrayRef<int64_t> shape, char *data)
      : dtype(dtype), shape(shape), data(data) {}
  Array(DType dtype, ArrayRef<int64_t> shape, OwnedBuffer buffer)
      : dtype(dtype), shape(shape), data(buffer.get()),
        buffer(std::move(buffer)) {}

  DType getDType() const { return dtype; }
  ArrayRef<int64_t> getShape() const { return shape; }
  int64_t getNumElements() const { return ShapedType::getNumElements(shape); }
  MutableArrayRef<char> getBytes() const {
    return {data, static_cast<size_t>(getNumElements()) * dtype.size};
  }

  /// Such as "float32[2, 3]".
  std::string describe() const;

  /// Checks that the array can stand for a value of `type`, or says how to
  /// convert it. Clears the unused bits of sub-byte elements.
  llvm::Error bindTo(TensorType type, bool isUnsigned);

  /// Fills the unused bits of sub-byte elements that compiled code wrote.
  void extendFrom(Type elementType);

  /// The element at a row-major position, read as `elementType`.
  double getValue(int64_t position, Type elementType) const;

  /// Prints nested lists, with a row on each line.
  void print(raw_ostream &os, Type elementType) const;

private:
  APInt getBits(int64_t position) const;
  void printElement(raw_ostream &os, int64_t position, Type elementType) const;

  DType dtype;
  SmallVector<int64_t> shape;
  char *data;
  OwnedBuffer buffer;
};

/// What the package ml_dtypes calls a float that NumPy lacks.
std::string getMlDtypesName(Type type);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_ARRAY_H
