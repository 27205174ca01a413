//===- CodegenPipeline.cpp - From kernels to loops and vectors ------------===//

#include "CPU/Passes.h"
#include "CPU/Pipeline.h"
#include "CPU/Target.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void quant_ops::cpu::buildCodegenPipeline(OpPassManager &pm,
                                          const Options &options) {
  pm.addPass(createGenerateLoopsPass(
      {Target::select(options).name.str(), options.threads}));
  pm.addPass(createConvertLinalgToLoopsPass());
}
