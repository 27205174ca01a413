//===- Version.h - What --version prints ----------------------------------===//

#ifndef QUANT_OPS_LIB_SUPPORT_VERSION_H
#define QUANT_OPS_LIB_SUPPORT_VERSION_H

#include "mlir/Support/LLVM.h"

namespace mlir::quant_ops {

void printVersion(raw_ostream &os);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_SUPPORT_VERSION_H
