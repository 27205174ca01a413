//===- IndexWidth.h - Targets whose index is narrower than MLIR's ---------===//

#ifndef QUANT_OPS_LIB_CPU_BACKEND_INDEXWIDTH_H
#define QUANT_OPS_LIB_CPU_BACKEND_INDEXWIDTH_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::quant_ops::cpu {

/// Prepares `module` for an `index` of `width` bits. Reports the first buffer
/// or constant that does not fit, since upstream's lowering would wrap it.
LogicalResult fitIndexWidth(ModuleOp module, unsigned width);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_BACKEND_INDEXWIDTH_H
