//===- LinalgPipeline.cpp - From any front end to linalg ------------------===//

#include "quant-ops/Pipelines/LinalgPipeline.h"

#include "Pipelines/GraphPipeline.h"
#include "mlir/Transforms/Passes.h"
#include "quant-ops/Conversion/Passes.h"
#include "quant-ops/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::quant_ops;

static void addCleanUp(OpPassManager &pm) {
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

void quant_ops::addFrontEndConversions(OpPassManager &pm) {
  pm.addPass(createConvertCompositesToQuantOpsPass());
  pm.addPass(createConvertQuantToQuantOpsPass());
}

void quant_ops::buildRaisingPipeline(OpPassManager &pm, bool raise,
                                     bool inlineCalls) {
  if (raise)
    addFrontEndConversions(pm);
  if (inlineCalls)
    pm.addPass(createInlinerPass());
  addCleanUp(pm);
  if (raise) {
    pm.addPass(createConvertLinalgToQuantOpsPass());
    pm.addPass(createCanonicalizerPass());
  }
}

void quant_ops::buildGraphPipeline(OpPassManager &pm, bool raise,
                                   bool inlineCalls) {
  buildRaisingPipeline(pm, raise, inlineCalls);
  pm.addPass(createFuseQDQPass());
  pm.addPass(createShareQParamsPass());
}

void quant_ops::buildToLinalgPipeline(OpPassManager &pm, bool raise) {
  buildGraphPipeline(pm, raise, /*inlineCalls=*/false);
  pm.addPass(createConvertQuantOpsToLinalgPass());
  addCleanUp(pm);
}

namespace {
struct LinalgPipelineOptions : GraphPipelineOptions<LinalgPipelineOptions> {};
} // namespace

void quant_ops::registerPasses() {
  registerQuantOpsConversionPasses();
  registerQuantOpsTransformsPasses();
  // Static, because a pipeline may be registered only once.
  static PassPipelineRegistration<LinalgPipelineOptions> pipeline(
      "quant-ops-to-linalg-pipeline",
      "Fuses, shares parameters, and lowers quant_ops to linalg",
      [](OpPassManager &pm, const LinalgPipelineOptions &options) {
        buildToLinalgPipeline(pm, options.raise);
      });
}
