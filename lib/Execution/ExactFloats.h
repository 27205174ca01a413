//===- ExactFloats.h - The same float results on every target -------------===//

#ifndef QUANT_OPS_LIB_EXECUTION_EXACTFLOATS_H
#define QUANT_OPS_LIB_EXECUTION_EXACTFLOATS_H

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace mlir::quant_ops {

/// Rewrites the float operations for which LLVM would choose instructions that
/// do not follow IEEE 754, or call a function that C libraries lack. No
/// optimization may come between this and the code generator.
void makeFloatsExact(llvm::Function &function,
                     const llvm::TargetMachine &machine);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EXECUTION_EXACTFLOATS_H
