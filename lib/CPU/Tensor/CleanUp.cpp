//===- CleanUp.cpp - Simplifying a whole program --------------------------===//

#include "Utils/CleanUp.h"
#include "CPU/Passes.h"
#include "Support/Limits.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_CLEANUPPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
struct CleanUp : cpu::impl::CleanUpPassBase<CleanUp> {
  LogicalResult initialize(MLIRContext *context) override {
    patterns = getCleanUpPatterns(context);
    return success();
  }

  void runOnOperation() override {
    cleanUp(getOperation(), patterns);
    if (failed(limits::checkShapes(getOperation())))
      signalPassFailure();
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
