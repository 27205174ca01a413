//===- LinalgPipeline.h - From any front end to linalg --------------------===//

#ifndef QUANT_OPS_PIPELINES_LINALGPIPELINE_H
#define QUANT_OPS_PIPELINES_LINALGPIPELINE_H

namespace mlir {
class OpPassManager;

namespace quant_ops {

/// Adds the passes of `--quant-ops-to-linalg-pipeline` to `pm`, which must run
/// on a module. `raise` starts with the three conversions to quant_ops.
void buildToLinalgPipeline(OpPassManager &pm, bool raise = false);

/// Makes that pipeline, the transforms and the conversions available by name.
/// Unlike `registerPassesAndPipelines`, it needs only `QuantOps::Passes`.
void registerPasses();

} // namespace quant_ops
} // namespace mlir

#endif // QUANT_OPS_PIPELINES_LINALGPIPELINE_H
