//===- Passes.td - The private passes of the linalg pipeline --------------===//

#ifndef QUANT_OPS_LIB_PIPELINES_PASSES_TD
#define QUANT_OPS_LIB_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def SimplifyPass : Pass<"quant-ops-pipeline-simplify"> {
  let summary = "Cleans up quant_ops and the constants that they read";
  let dependentDialects = ["::mlir::quant_ops::QuantOpsDialect"];
}

def LowerPass : Pass<"quant-ops-pipeline-lower", "::mlir::ModuleOp"> {
  let summary = "Converts quant_ops to linalg, and cleans up the new ops";
}

#endif // QUANT_OPS_LIB_PIPELINES_PASSES_TD
