//===- Formats.h - Files that are not programs ----------------------------===//

#ifndef QUANT_OPS_LIB_SUPPORT_FORMATS_H
#define QUANT_OPS_LIB_SUPPORT_FORMATS_H

#include "Support/Errors.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::quant_ops {

/// Refuses a file that is known to be neither MLIR nor ONNX, saying what it is.
llvm::Error checkIsProgram(StringRef content, StringRef path);

/// Refuses a file that upstream's parser of MLIR would crash on, or answer with
/// raw bytes.
llvm::Error checkIsMlir(llvm::MemoryBufferRef file, StringRef path);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_SUPPORT_FORMATS_H
