//===- GraphPipeline.h - The start that the pipelines share ---------------===//

#ifndef QUANT_OPS_LIB_PIPELINES_GRAPHPIPELINE_H
#define QUANT_OPS_LIB_PIPELINES_GRAPHPIPELINE_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::quant_ops {

/// Adds the steps that bring out a program's quant_ops, without changing them.
void buildRaisingPipeline(OpPassManager &pm, bool raise, bool inlineCalls);

/// Adds raising, if asked for, and then fusion and sharing.
void buildGraphPipeline(OpPassManager &pm, bool raise, bool inlineCalls);

/// The option that both pipelines have.
template <typename Derived>
struct GraphPipelineOptions : PassPipelineOptions<Derived> {
  mlir::detail::PassOptions::Option<bool> raise{
      *this, "raise",
      llvm::cl::desc("First recognize quantization in linalg, composites and "
                     "the quant dialect")};
};

/// Converts composites and the `quant` dialect. This must come before any other
/// pass: inlining loses the names of composites, and canonicalization deletes a
/// qcast with its dcast.
void addFrontEndConversions(OpPassManager &pm);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_PIPELINES_GRAPHPIPELINE_H
