//===- CInterface.h - A compiled function for C programs ------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_CINTERFACE_H
#define QUANT_OPS_LIB_RUNTIME_CINTERFACE_H

#include "Runtime/Compiler.h"

namespace mlir::quant_ops {

/// The C function `NAME_run`. It takes a pointer to each input and each result,
/// and the workspace, and returns 0, or 1 if a check failed. A dynamic input
/// also takes its shape; a dynamic result is allocated, and gives its shape.
class CInterface {
public:
  /// `name` must be a C identifier.
  CInterface(StringRef name, const Signature &signature,
             CompiledModule &compiled)
      : name(name), signature(signature), compiled(compiled) {}

  /// Adds the function to the module, and gives the constants their bytes.
  void define();
  void printHeader(raw_ostream &os, const cpu::Machine &machine) const;

private:
  /// The results, with the static shapes that compiling has found.
  SmallVector<Port> getResults() const;

  std::string name;
  const Signature &signature;
  CompiledModule &compiled;
};

/// The bytes of an element in a C array, on a 64-bit target.
unsigned getElementSize(const Port &port);

/// Whether an element is narrower than the byte that holds it.
bool hasSpareBits(const Port &port);

/// Replaces what cannot be in a C identifier.
std::string makeIdentifier(StringRef text);

/// Makes `root` return 1 when a check or `malloc` fails, in it or in any
/// function that it calls. Each callee that can fail is replaced by one that
/// also takes a flag in the frame of `root`, so that no state is shared.
void returnFailures(llvm::Function &root);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_CINTERFACE_H
