//===- CheckLayers.h - Compares the back ends by layer --------------------===//

#ifndef QUANT_OPS_LIB_DRIVER_CHECKLAYERS_H
#define QUANT_OPS_LIB_DRIVER_CHECKLAYERS_H

#include "Runtime/Executable.h"

namespace mlir::quant_ops {

/// Runs each layer of the entry function on both back ends, with the inputs
/// that the loops back end gives it, and lists those that differ. It is an
/// error if one does by more than rounding explains.
llvm::Error checkLayers(ModuleOp module, ArrayRef<const Array *> inputs,
                        CompileOptions options, ArrayRef<std::string> libraries,
                        raw_ostream &os);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_CHECKLAYERS_H
