//===- Passes.h - The passes of the CPU pipeline, and their stages --------===//

#ifndef QUANT_OPS_LIB_CPU_PASSES_H
#define QUANT_OPS_LIB_CPU_PASSES_H

#include "CPU/Target/Machine.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {
class Report;
} // namespace mlir::quant_ops

namespace mlir::quant_ops::cpu {

/// Marks the function whose results and workspace the caller provides.
constexpr StringLiteral entryAttrName = "quant_ops.entry";
/// Marks a function that the program itself made return buffers. Unlike those
/// that stand for tensors, they may be memory that something else refers to.
constexpr StringLiteral sharesResultsAttrName = "quant_ops.shares_results";
/// On an argument or an allocation of the entry: the number of the result that
/// it receives.
constexpr StringLiteral resultAttrName = "quant_ops.result";
/// On an argument of the entry: the number of the result that may be the same
/// array.
constexpr StringLiteral updatedByAttrName = "quant_ops.updated_by";
/// Starts the name of a function that does one share of a parallel loop.
constexpr StringLiteral taskFunctionPrefix = "__quant_ops_task";
/// What a failed assertion calls, with its message.
constexpr StringLiteral failFunctionName = "__quant_ops_fail";
/// What a report calls the code of a layer that is vectorized like any other
/// op.
constexpr StringLiteral noKernelName = "generic";
constexpr int64_t bufferAlignment = 64;

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "CPU/Passes.h.inc"

struct Target;

/// Builds the kernel ops for `op` before it, with the generics around them.
/// Returns what can replace its result, or null if no kernel suits it.
Value buildKernels(ProductOpInterface op, const Target &target, int64_t threads,
                   Report *report = nullptr);

/// Takes the sizes of tensors from what they are made of, so that equal sizes
/// are one value, and asking for one keeps no tensor alive.
void populateSizePatterns(RewritePatternSet &patterns);

/// These create a pass with a report, which it tells of each product's kernel.
std::unique_ptr<Pass> createFuseAttentionPass(FuseAttentionPassOptions options,
                                              Report *report);
std::unique_ptr<Pass> createSelectKernelsPass(SelectKernelsPassOptions options,
                                              Report *report);

/// quant_ops on tensors, to linalg and kernel ops on tensors.
void buildTensorPipeline(OpPassManager &pm, const Machine &machine,
                         Report *report = nullptr);

/// Tensors to buffers. Without `optimize`, each has an allocation of its own.
void buildBufferPipeline(OpPassManager &pm, const Machine &machine,
                         bool optimize);

/// linalg and kernel ops on buffers, to loops and vector code.
void buildCodegenPipeline(OpPassManager &pm, const Machine &machine);

/// What parallel loops become.
enum class Threading : uint8_t { OpenMP, Tasks };

/// Loops and vector code to the LLVM dialect. Without `optimize`, math
/// functions are the C library's.
void buildLLVMPipeline(OpPassManager &pm, const Machine &machine,
                       bool optimize = true,
                       Threading threading = Threading::OpenMP);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_PASSES_H
