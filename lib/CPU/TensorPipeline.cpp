//===- TensorPipeline.cpp - From quant_ops to kernels on tensors ----------===//

#include "CPU/Pipeline.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "quant-ops/Conversion/Passes.h"

using namespace mlir;

void quant_ops::cpu::buildTensorPipeline(OpPassManager &pm,
                                         const Options &options) {
  pm.addPass(createConvertQuantOpsToLinalgPass());
  pm.addPass(createCanonicalizerPass());
}
