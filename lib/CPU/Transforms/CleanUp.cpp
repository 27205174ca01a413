//===- CleanUp.cpp - Simplifying a whole program --------------------------===//

#include "Transforms/CleanUp/CleanUp.h"
#include "Analysis/Limits.h"
#include "CPU/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_CLEANUPPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

/// Upstream folds the write of a vector that was just read as if neither had a
/// mask. A select between them, which changes no value, prevents that.
static void protectMask(vector::TransferWriteOp write) {
  auto read = write.getVector().getDefiningOp<vector::TransferReadOp>();
  if (!read || !write.getResult())
    return;
  auto masked = cast<VectorTransferOpInterface>(
      read.getMask() ? read.getOperation() : write.getOperation());
  if (!masked.getMask() || !masked.getPermutationMap().isMinorIdentity())
    return;
  ImplicitLocOpBuilder b(write.getLoc(), write);
  Value padding =
      vector::BroadcastOp::create(b, read.getType(), read.getPadding());
  write.getValueToStoreMutable().assign(
      arith::SelectOp::create(b, masked.getMask(), read, padding));
}

namespace {
struct CleanUp : cpu::impl::CleanUpPassBase<CleanUp> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet masks(context);
    vector::populateVectorMaskLoweringPatternsForSideEffectingOps(masks);
    maskPatterns = std::move(masks);
    patterns = getCleanUpPatterns(context);
    return success();
  }

  void runOnOperation() override {
    // A `vector.mask` holds one op, and so has no room for the casts that
    // patterns add. Its mask becomes an operand of the transfer instead.
    walkAndApplyPatterns(getOperation(), maskPatterns);
    getOperation()->walk(protectMask);
    cleanUp(getOperation(), patterns);
    if (failed(limits::checkShapes(getOperation())))
      signalPassFailure();
  }

  FrozenRewritePatternSet maskPatterns, patterns;
};
} // namespace
