//===- Varying.h - What depends on a function's arguments -----------------===//

#ifndef QUANT_OPS_LIB_EXECUTION_VARYING_H
#define QUANT_OPS_LIB_EXECUTION_VARYING_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::quant_ops {

/// The top-level ops of `function` that do not follow from constants alone.
SmallVector<Operation *> getVaryingOps(func::FuncOp function);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EXECUTION_VARYING_H
