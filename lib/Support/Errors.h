//===- Errors.h - Messages for users --------------------------------------===//

#ifndef QUANT_OPS_LIB_SUPPORT_ERRORS_H
#define QUANT_OPS_LIB_SUPPORT_ERRORS_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops {

inline llvm::Error makeError(const Twine &message) {
  return llvm::createStringError(message);
}

/// Prints `error`, if it is one, and returns the exit status that goes with it.
int reportError(llvm::Error error);

void reportWarning(const Twine &message);

/// Spells out control characters, so that a user's name stays on its line.
std::string escapeControls(StringRef text);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_SUPPORT_ERRORS_H
