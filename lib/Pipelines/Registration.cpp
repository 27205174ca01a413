//===- Registration.cpp - Dialects and passes by name ---------------------===//

#include "quant-ops/Pipelines/Pipelines.h"

#include "Pipelines/CPUPipeline.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Pipelines/LinalgPipeline.h"

void mlir::quant_ops::registerDialects(DialectRegistry &registry) {
  registry.insert<QuantOpsDialect>();
}

void mlir::quant_ops::registerPassesAndPipelines() {
  registerPasses();
  registerCPUPipeline();
}
