//===- Passes.h - Buffers, and the way to LLVM ----------------------------===//

#ifndef QUANT_OPS_LIB_CPU_BACKEND_PASSES_H
#define QUANT_OPS_LIB_CPU_BACKEND_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::quant_ops::cpu {

/// Marks the function whose results and workspace the caller provides.
constexpr StringLiteral entryAttrName = "quant_ops.entry";
/// Marks a function that the program itself made return buffers. Unlike those
/// that stand for tensors, they may be memory that something else refers to.
constexpr StringLiteral sharesResultsAttrName = "quant_ops.shares_results";
/// On an argument of that function: the number of the result that it receives.
constexpr StringLiteral resultAttrName = "quant_ops.result";
/// What a failed assertion calls, with its message.
constexpr StringLiteral failFunctionName = "__quant_ops_fail";
constexpr int64_t bufferAlignment = 64;

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "CPU/Backend/Passes.h.inc"

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_BACKEND_PASSES_H
