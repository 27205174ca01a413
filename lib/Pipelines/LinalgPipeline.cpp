//===- LinalgPipeline.cpp - From any front end to linalg ------------------===//

#include "quant-ops/Pipelines/LinalgPipeline.h"

#include "Conversion/QuantOpsToLinalg/Lowering.h"
#include "Pipelines/GraphPipeline.h"
#include "Utils/CleanUp.h"
#include "quant-ops/Conversion/Passes.h"
#include "quant-ops/Transforms/Passes.h"

namespace mlir::quant_ops {
#define GEN_PASS_DECL
#define GEN_PASS_DEF_LOWERPASS
#define GEN_PASS_DEF_SIMPLIFYPASS
#define GEN_PASS_REGISTRATION
#include "Pipelines/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
struct SimplifyPass : quant_ops::impl::SimplifyPassBase<SimplifyPass> {
  void runOnOperation() override {
    cleanUpAround(getOperation(), [](Operation *op) {
      return isa_and_present<QuantOpsDialect>(op->getDialect());
    });
  }
};

struct LowerPass : quant_ops::impl::LowerPassBase<LowerPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    createConvertQuantOpsToLinalgPass()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (failed(convertToLinalg(getOperation(), /*cleanUp=*/true)))
      signalPassFailure();
  }
};
} // namespace

void quant_ops::addFrontEndConversions(OpPassManager &pm) {
  pm.addPass(createConvertCompositesToQuantOpsPass());
  pm.addPass(createConvertQuantToQuantOpsPass());
}

void quant_ops::addRaising(
    OpPassManager &pm, bool raise,
    function_ref<std::unique_ptr<Pass>()> createCleanUp) {
  pm.addPass(createCleanUp());
  if (raise) {
    pm.addPass(createConvertLinalgToQuantOpsPass());
    pm.addPass(createCleanUp());
  }
}

void quant_ops::addGraphRewrites(OpPassManager &pm) {
  pm.addPass(createFuseQDQPass());
  pm.addPass(createShareQParamsPass());
}

void quant_ops::buildToLinalgPipeline(OpPassManager &pm, bool raise) {
  if (raise)
    addFrontEndConversions(pm);
  addRaising(pm, raise, createSimplifyPass);
  addGraphRewrites(pm);
  pm.addPass(createLowerPass());
}

namespace {
struct LinalgPipelineOptions : GraphPipelineOptions<LinalgPipelineOptions> {};
} // namespace

void quant_ops::registerPasses() {
  registerQuantOpsConversionPasses();
  registerQuantOpsTransformsPasses();
  registerLinalgPipelinePasses();
  // Static, because a pipeline may be registered only once.
  static PassPipelineRegistration<LinalgPipelineOptions> pipeline(
      "quant-ops-to-linalg-pipeline",
      "Fuses, shares parameters, and lowers quant_ops to linalg",
      [](OpPassManager &pm, const LinalgPipelineOptions &options) {
        buildToLinalgPipeline(pm, options.raise);
      });
}
