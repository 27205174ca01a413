//===- Passes.h - From quant_ops to vector code ---------------------------===//

#ifndef QUANT_OPS_LIB_CPU_PASSES_H
#define QUANT_OPS_LIB_CPU_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::quant_ops::cpu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "CPU/Passes.h.inc"

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_PASSES_H
