//===- Pipelines.h - Named pipelines and registration ---------------------===//

#ifndef QUANT_OPS_PIPELINES_PIPELINES_H
#define QUANT_OPS_PIPELINES_PIPELINES_H

#include "mlir/Pass/Pass.h"

namespace mlir {
class DialectRegistry;

namespace quant_ops {

#define GEN_PASS_DECL
#include "quant-ops/Pipelines/Passes.h.inc"

/// Adds the quant_ops dialect, its extension of the transform dialect, and all
/// that its passes and pipelines need.
void registerDialects(DialectRegistry &registry);

/// Makes every pass and pipeline of the project available by name.
void registerPassesAndPipelines();

} // namespace quant_ops
} // namespace mlir

#endif // QUANT_OPS_PIPELINES_PIPELINES_H
