//===- Version.cpp - What --version prints --------------------------------===//

#include "Support/Version.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/raw_ostream.h"

void mlir::quant_ops::printVersion(raw_ostream &os) {
  os << "quant-ops version " QUANT_OPS_VERSION "\n"
     << "LLVM version " LLVM_VERSION_STRING "\n";
}
