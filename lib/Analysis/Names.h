//===- Names.h - Users' names in messages and reports ---------------------===//

#ifndef QUANT_OPS_LIB_ANALYSIS_NAMES_H
#define QUANT_OPS_LIB_ANALYSIS_NAMES_H

#include "mlir/Support/LLVM.h"

#include <string>

namespace mlir::quant_ops {

/// Spells out control characters, so that a user's name stays on its line.
std::string escapeControls(StringRef text);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_ANALYSIS_NAMES_H
