//===- Inline.cpp - Inlining within a budget ------------------------------===//

#include "CPU/Passes.h"
#include "mlir/Transforms/Inliner.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_INLINEPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

/// Inlining may add this many times the ops of the module, which is enough for
/// a network that calls one block for each of its layers.
static constexpr int64_t kMaxGrowth = 32;
/// A function that is called once, or is this small, does not make it grow.
static constexpr int64_t kCallSize = 2;
static constexpr unsigned kMaxIterations = 4;

static int64_t countOps(Region &region) {
  int64_t count = 0;
  region.walk([&](Operation *) { ++count; });
  return count;
}

namespace {
struct Inline : cpu::impl::InlinePassBase<Inline> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    DenseMap<Operation *, unsigned> calls;
    SymbolTableCollection symbols;
    module.walk([&](CallOpInterface call) {
      ++calls[call.resolveCallableInTable(&symbols)];
    });

    int64_t budget = kMaxGrowth * countOps(module.getBodyRegion());
    auto isAffordable = [&](const Inliner::ResolvedCall &call) {
      Region &body = *call.targetNode->getCallableRegion();
      if (calls.lookup(body.getParentOp()) == 1)
        return true;
      int64_t growth = countOps(body) - kCallSize;
      if (growth > budget)
        return false;
      budget -= growth;
      return true;
    };
    // Cleaning up turns the call of a known function value into a direct one.
    InlinerConfig config(
        [](OpPassManager &pm) { pm.addPass(cpu::createCleanUpPass()); },
        kMaxIterations);
    auto run = [this](Pass &, OpPassManager &pipeline, Operation *op) {
      return runPipeline(pipeline, op);
    };
    if (failed(Inliner(module, getAnalysis<CallGraph>(), *this,
                       getAnalysisManager(), run, config, isAffordable)
                   .doInlining()))
      signalPassFailure();
  }
};
} // namespace
