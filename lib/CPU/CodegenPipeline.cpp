//===- CodegenPipeline.cpp - From kernels to loops and vectors ------------===//

#include "CPU/Pipeline.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void quant_ops::cpu::buildCodegenPipeline(OpPassManager &pm,
                                          const Options &options) {
  pm.addPass(options.threads > 1 ? createConvertLinalgToParallelLoopsPass()
                                 : createConvertLinalgToLoopsPass());
}
