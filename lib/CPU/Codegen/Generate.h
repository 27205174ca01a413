//===- Generate.h - Vector code for each kind of op -----------------------===//

#ifndef QUANT_OPS_LIB_CPU_CODEGEN_GENERATE_H
#define QUANT_OPS_LIB_CPU_CODEGEN_GENERATE_H

#include "CPU/Codegen/Emitter.h"

namespace mlir::linalg {
class LinalgOp;
} // namespace mlir::linalg

namespace mlir::quant_ops::cpu {

/// Rewrites the rounding to codes in the body of `op`, keeping its values.
void shortenRounding(Operation *op, const Target &target);

// Each builds the code for an op on buffers, and leaves the op itself.

void generateGemm(Emitter &e, KernelOp op);
void generateWinograd(Emitter &e, KernelOp op);
void generateChannelwise(Emitter &e, KernelOp op);

bool canGenerateLoops(linalg::LinalgOp op);
void generateLoops(Emitter &e, linalg::LinalgOp op, int64_t threads);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_CODEGEN_GENERATE_H
