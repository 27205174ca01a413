//===- Messages.cpp - Errors, warnings and the version --------------------===//

#include "Driver/Messages.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::Error;

int quant_ops::reportError(Error error) {
  if (!error)
    return 0;
  // An empty message stands for a diagnostic that was already printed.
  std::string message = toString(std::move(error));
  if (!message.empty())
    llvm::WithColor::error() << message << "\n";
  return 1;
}

void quant_ops::reportWarning(const Twine &message) {
  llvm::WithColor::warning() << message << "\n";
}

void quant_ops::printVersion(raw_ostream &os) {
  os << "quant-ops version " QUANT_OPS_VERSION "\n"
     << "LLVM version " LLVM_VERSION_STRING "\n";
}
