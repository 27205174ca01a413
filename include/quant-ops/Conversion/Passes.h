//===- Passes.h - Conversions to and from quant_ops -----------------------===//

#ifndef QUANT_OPS_CONVERSION_PASSES_H
#define QUANT_OPS_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::quant_ops {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "quant-ops/Conversion/Passes.h.inc"

} // namespace mlir::quant_ops

#endif // QUANT_OPS_CONVERSION_PASSES_H
