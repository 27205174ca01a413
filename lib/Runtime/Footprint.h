//===- Footprint.h - The memory that compiled code needs ------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_FOOTPRINT_H
#define QUANT_OPS_LIB_RUNTIME_FOOTPRINT_H

#include "Runtime/Compiler.h"

namespace mlir::quant_ops {

/// The figures are bytes, and leave out the functions of the C library.
struct Footprint {
  /// Generates code for a copy of the module, to measure that.
  static llvm::Expected<Footprint> measure(const CompiledModule &compiled,
                                           const cpu::Machine &machine);
  void print(raw_ostream &os) const;

  uint64_t code = 0, constants = 0, workspace = 0;
  /// Unknown with recursion, calls by pointer, or a frame of dynamic size.
  std::optional<uint64_t> stack;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_FOOTPRINT_H
