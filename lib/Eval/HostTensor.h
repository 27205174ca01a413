//===- HostTensor.h - Constants in the memory of the compiler -------------===//

#ifndef QUANT_OPS_LIB_EVAL_HOSTTENSOR_H
#define QUANT_OPS_LIB_EVAL_HOSTTENSOR_H

#include "Eval/ScalarOps.h"

namespace mlir::quant_ops {

/// A scalar or a static tensor of numbers, in row-major order. An element takes
/// 1, 2, 4 or 8 bytes, and a splat stores just one. Copies share the elements.
struct HostTensor {
  /// Makes a splat of the lane `splat`.
  explicit HostTensor(Type type, int64_t splat = 0);
  HostTensor(Type type, ArrayRef<Attribute> elements);
  /// Reads the result of a constant op, in place where its layout allows.
  static std::optional<HostTensor> ofConstant(Value value);

  bool isSplat() const { return !data; }
  int64_t size() const { return ShapedType::getNumElements(shape); }
  /// Returns a tensor with the same elements in storage of its own.
  HostTensor clone() const;

  /// These access `count` elements that are `stride` apart. Only a clone may be
  /// stored to.
  void load(int64_t offset, int64_t stride, int64_t *lanes,
            int64_t count) const;
  void store(int64_t offset, int64_t stride, const int64_t *lanes,
             int64_t count) const;

  SmallVector<int64_t> getLanes() const;
  SmallVector<Attribute> getElements() const;
  SmallVector<double> getFloats() const;

  ArrayRef<int64_t> shape;
  Type elementType;
  /// How many bits of its lane an element uses, and the bytes that hold them.
  unsigned width, elementBytes;
  int64_t splat;
  const char *data = nullptr;
  /// Owns `data`, unless an attribute or the caller does.
  std::shared_ptr<char[]> storage;
};

using HostValues = DenseMap<Value, HostTensor>;

/// The bytes that a `HostTensor` of `type` takes if it is not a splat.
int64_t getTotalBytes(Type type);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EVAL_HOSTTENSOR_H
