//===- LLVM.h - From the LLVM dialect to machine code ---------------------===//

#ifndef QUANT_OPS_LIB_EXECUTION_LLVM_H
#define QUANT_OPS_LIB_EXECUTION_LLVM_H

#include "Execution/Compiler.h"

namespace mlir::quant_ops {

/// Fills in the LLVM module, the entry and the constants of `compiled`.
llvm::Error translate(ModuleOp module, StringRef entryName,
                      CompiledModule &compiled);

/// Optimizes `module`, and writes its object file or assembly text.
llvm::Error emitCode(llvm::Module &module, const cpu::Options &target,
                     llvm::raw_pwrite_stream &stream, bool assembly = false);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EXECUTION_LLVM_H
