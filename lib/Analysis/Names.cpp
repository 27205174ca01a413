//===- Names.cpp - Users' names in messages and reports -------------------===//

#include "Analysis/Names.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::quant_ops;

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
