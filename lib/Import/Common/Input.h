//===- Input.h - The inputs of a model ------------------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_INPUT_H
#define QUANT_OPS_LIB_IMPORT_COMMON_INPUT_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::quant_ops::importer {

struct Input {
  std::string name;
  /// As declared, until the caller gives the shape to import for.
  TensorType type;
  bool isUnsigned = false;
  /// The name of each size that has one.
  SmallVector<std::string> sizeNames;
  /// The caller may give the elements, a byte or more each. They are used only
  /// where they decide a shape.
  std::optional<ArrayRef<char>> bytes;
};

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_INPUT_H
