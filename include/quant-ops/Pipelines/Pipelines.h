//===- Pipelines.h - Named pipelines and registration ---------------------===//

#ifndef QUANT_OPS_PIPELINES_PIPELINES_H
#define QUANT_OPS_PIPELINES_PIPELINES_H

namespace mlir {
class DialectRegistry;

namespace quant_ops {

/// Adds the quant_ops dialect, and what its passes need, to `registry`.
void registerDialects(DialectRegistry &registry);

/// Makes every pass and pipeline of the project available by name.
void registerPassesAndPipelines();

} // namespace quant_ops
} // namespace mlir

#endif // QUANT_OPS_PIPELINES_PIPELINES_H
