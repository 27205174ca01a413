//===- Interpreter.h - Running generics at compile time -------------------===//

#ifndef QUANT_OPS_LIB_CPU_TENSOR_INTERPRETER_H
#define QUANT_OPS_LIB_CPU_TENSOR_INTERPRETER_H

#include "mlir/IR/Value.h"

#include <memory>

namespace mlir::linalg {
class GenericOp;
} // namespace mlir::linalg

namespace mlir::quant_ops::cpu {

/// A scalar or a static tensor, with a whole number of bytes for each element.
/// A splat holds just one.
struct HostTensor {
  static HostTensor allocate(Type type);
  static HostTensor getSplat(Type type, uint64_t bits);

  bool isSplat() const { return !data; }
  uint64_t getBits(int64_t index) const;
  /// Returns a tensor that may be written, with the same elements.
  HostTensor copy() const;

  ArrayRef<int64_t> shape;
  Type elementType;
  const char *data = nullptr;
  uint64_t splatBits = 0;
  /// Owns `data`, unless an attribute does.
  std::shared_ptr<char[]> storage;
};

/// The bytes of one element of `type`, which may be a tensor.
int64_t getElementBytes(Type type);
/// The bytes of all the elements of a scalar or a static tensor.
int64_t getTotalBytes(Type type);

/// Whether `interpret` knows all that `op` does.
bool canInterpret(linalg::GenericOp op);

/// Computes the result of `op`, given the values that it and its body use.
/// Returns nothing if it reads out of bounds or divides by zero.
std::optional<HostTensor> interpret(linalg::GenericOp op,
                                    function_ref<HostTensor(Value)> lookup);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TENSOR_INTERPRETER_H
