//===- Intrinsics.h - Calling LLVM's intrinsics ---------------------------===//

#ifndef QUANT_OPS_LIB_CPU_TARGET_INTRINSICS_H
#define QUANT_OPS_LIB_CPU_TARGET_INTRINSICS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::quant_ops::cpu {

Value callIntrinsic(ImplicitLocOpBuilder &b, StringRef name, Type type,
                    ValueRange operands);

/// Turns what `callIntrinsic` built under `op` into calls of functions, which
/// it declares in `symbols`. Upstream's buffer deallocation refuses an op with
/// unknown effects unless it is a call.
void declareIntrinsics(Operation *op, SymbolTable &symbols);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TARGET_INTRINSICS_H
