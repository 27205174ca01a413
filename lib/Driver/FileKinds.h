//===- FileKinds.h - Refusing what is not a program -----------------------===//

#ifndef QUANT_OPS_LIB_DRIVER_FILEKINDS_H
#define QUANT_OPS_LIB_DRIVER_FILEKINDS_H

#include "Driver/Messages.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::quant_ops {

/// Refuses a file that is known to be neither MLIR nor ONNX, saying what it is.
llvm::Error checkIsProgram(StringRef content, StringRef path);

/// Refuses a file that upstream's parser of MLIR would crash on, or answer with
/// raw bytes.
llvm::Error checkIsMlir(llvm::MemoryBufferRef file, StringRef path);

/// Checks MLIR text before upstream's recursive parser sees it.
llvm::Error checkNesting(StringRef text, StringRef fileName);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_FILEKINDS_H
