//===- HandlerPasses.cpp - Where handlers are kept ------------------------===//

#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "quant-ops/Dialect/GranularityHandler.h"

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// Registers a handler for `per_channel` in a new context, and then in the
/// tool's own.
struct RegisterHandler : PassWrapper<RegisterHandler, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RegisterHandler)

  StringRef getArgument() const override { return "test-register-handler"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<QuantOpsDialect>();
  }

  void runOnOperation() override {
    MLIRContext other;
    for (MLIRContext *context : {&other, &getContext()}) {
      LogicalResult result = context->getOrLoadDialect<QuantOpsDialect>()
                                 ->registerHandler<PerChannelAttr>(
                                     std::make_shared<GranularityHandler>());
      llvm::errs() << (succeeded(result) ? "registered\n" : "refused\n");
      if (failed(result))
        signalPassFailure();
    }
  }
};
} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "HandlerPasses", "1",
          [] { PassRegistration<RegisterHandler>(); }};
}
