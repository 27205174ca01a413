//===- Registration.cpp - Dialects and passes by name ---------------------===//

#include "quant-ops/Pipelines/Pipelines.h"

#include "Pipelines/CPUPipeline.h"

void mlir::quant_ops::registerDialects(DialectRegistry &registry) {}

void mlir::quant_ops::registerPassesAndPipelines() { registerCPUPipeline(); }
