//===- Blobs.h - Resources that any tool can read back --------------------===//

#ifndef QUANT_OPS_LIB_SUPPORT_BLOBS_H
#define QUANT_OPS_LIB_SUPPORT_BLOBS_H

#include "mlir/IR/AsmState.h"

namespace mlir::quant_ops {

/// Bytecode opens only in a buffer that is aligned as its blobs ask, and stock
/// tools align a small file or a pipe to 16 bytes. This makes `blob` ask for no
/// more than that. Its bytes stay where they are.
void relaxAlignment(AsmResourceBlob &blob);

/// Copies `bytes` to the start of a cache line, where compiled code can use
/// them in place, in a blob that does not ask for that.
AsmResourceBlob copyToBlob(ArrayRef<char> bytes);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_SUPPORT_BLOBS_H
