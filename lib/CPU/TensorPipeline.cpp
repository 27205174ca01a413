//===- TensorPipeline.cpp - From quant_ops to kernels on tensors ----------===//

#include "CPU/Passes.h"
#include "CPU/Pipeline.h"
#include "CPU/Target.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "quant-ops/Conversion/Passes.h"

using namespace mlir;

void quant_ops::cpu::buildTensorPipeline(OpPassManager &pm,
                                         const Options &options) {
  // The plans depend on the values of weights, which may be transposed or
  // sliced.
  pm.addPass(createGeneralizePass());
  pm.addPass(createFoldConstantsPass());
  pm.addPass(createSelectKernelsPass(
      {Target::select(options).name.str(), options.threads}));
  pm.addPass(createConvertQuantOpsToLinalgPass());
  pm.addPass(createConvertElementwiseToLinalgPass());
  pm.addPass(createGeneralizePass());
  pm.addPass(createCleanUpPass());
  pm.addPass(createFoldConstantsPass());
  pm.addPass(createSinkTransposesPass());
  pm.addPass(createCleanUpPass());
  pm.addPass(createFusePass());
}
