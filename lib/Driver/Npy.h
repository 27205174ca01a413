//===- Npy.h - The .npy file format ---------------------------------------===//

#ifndef QUANT_OPS_LIB_DRIVER_NPY_H
#define QUANT_OPS_LIB_DRIVER_NPY_H

#include "Runtime/Array.h"

namespace mlir::quant_ops {

/// Reads versions 1 to 3 of the .npy format, in either order of bytes and axes.
llvm::Expected<Array> parseNpy(StringRef content,
                               GuardPages guard = GuardPages::None);
void writeNpy(raw_ostream &os, const Array &array);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_NPY_H
