//===- Failures.h - From a failed check to a returned status --------------===//

#ifndef QUANT_OPS_LIB_EXECUTION_FAILURES_H
#define QUANT_OPS_LIB_EXECUTION_FAILURES_H

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::quant_ops {

/// Makes `root` return 1 when a check or `malloc` fails, in it or in any
/// function that it calls. Each callee that can fail is replaced by one that
/// also takes a flag in the frame of `root`, so that no state is shared.
void returnFailures(llvm::Function &root);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EXECUTION_FAILURES_H
