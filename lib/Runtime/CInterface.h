//===- CInterface.h - A compiled function for C programs ------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_CINTERFACE_H
#define QUANT_OPS_LIB_RUNTIME_CINTERFACE_H

#include "Runtime/Compiler.h"

namespace mlir::quant_ops {

/// The C function `NAME_run`. It takes a pointer to each input and each result,
/// and the workspace, and returns 0, or 1 if a check failed. A dynamic input
/// also takes its shape; a dynamic result is allocated, and gives its shape.
///
/// With `hasTable`, there is also `NAME_run_table`. It takes the arrays and
/// their shapes as two tables, and a function that runs tasks on threads.
class CInterface {
public:
  /// `name` must be a C identifier.
  CInterface(StringRef name, const Signature &signature,
             CompiledModule &compiled, bool hasTable)
      : name(name), signature(signature), compiled(compiled),
        hasTable(hasTable) {}

  /// Adds the functions to the module, and gives the constants their bytes.
  llvm::Error define();
  void printHeader(raw_ostream &os, const cpu::Machine &machine) const;

private:
  /// The results, with the static shapes that compiling has found.
  SmallVector<Port> getResults() const;
  void printTableFunction(raw_ostream &os, const cpu::Machine &machine) const;

  std::string name;
  const Signature &signature;
  CompiledModule &compiled;
  bool hasTable;
};

/// The bytes of an element in a C array, on a 64-bit target.
unsigned getElementSize(const Port &port);

/// Whether an element is narrower than the byte that holds it.
bool hasSpareBits(const Port &port);

/// Replaces what cannot be in a C identifier.
std::string makeIdentifier(StringRef text);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_CINTERFACE_H
