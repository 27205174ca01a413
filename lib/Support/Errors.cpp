//===- Errors.cpp - Messages for users ------------------------------------===//

#include "Support/Errors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/WithColor.h"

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

std::string quant_ops::escapeControls(StringRef text) {
  std::string escaped;
  for (char c : text) {
    if (llvm::isPrint(c) || !llvm::isASCII(c))
      escaped += c;
    else
      escaped += "\\x" + llvm::toHex(StringRef(&c, 1));
  }
  return escaped;
}
