//===- Passes.h - Rewrites within quant_ops and linalg --------------------===//

#ifndef QUANT_OPS_TRANSFORMS_PASSES_H
#define QUANT_OPS_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

#define GEN_PASS_DECL
#include "quant-ops/Transforms/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "quant-ops/Transforms/Passes.h.inc"

} // namespace mlir::quant_ops

#endif // QUANT_OPS_TRANSFORMS_PASSES_H
