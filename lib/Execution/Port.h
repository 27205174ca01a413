//===- Port.h - The arrays that a program takes and returns ---------------===//

#ifndef QUANT_OPS_LIB_EXECUTION_PORT_H
#define QUANT_OPS_LIB_EXECUTION_PORT_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops {

/// One array that goes into the entry function or comes out of it.
struct Port {
  /// Empty unless the program gives one.
  std::string name;
  TensorType type;
  bool isUnsigned = false;

  /// The type as a user thinks of it, with `ui8` for unsigned codes.
  Type getDisplayType() const;
};

/// Such as "argument 0 'image'".
std::string describePort(StringRef role, size_t number, const Port &port);

/// Takes the names that flags give, empty where they give none. Returns for
/// each port the flag that names it, or else the next one without a name.
llvm::Expected<SmallVector<std::optional<size_t>>>
matchPorts(ArrayRef<StringRef> flagNames, ArrayRef<Port> ports, StringRef role);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EXECUTION_PORT_H
