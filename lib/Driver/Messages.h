//===- Messages.h - Errors, warnings and the version ----------------------===//

#ifndef QUANT_OPS_LIB_DRIVER_MESSAGES_H
#define QUANT_OPS_LIB_DRIVER_MESSAGES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops {

/// Prints `error`, if it is one, and returns the exit status that goes with it.
int reportError(llvm::Error error);

void reportWarning(const Twine &message);

void printVersion(raw_ostream &os);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_MESSAGES_H
