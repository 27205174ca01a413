//===- CleanUp.cpp - Simplifying a whole program --------------------------===//

#include "Transforms/CleanUp/CleanUp.h"
#include "Analysis/Limits.h"
#include "CPU/Passes.h"
#include "Dialect/Shapes.h"
#include "Eval/Interpreter.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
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

/// Takes the size of an elementwise op's result from an operand.
static LogicalResult skipElementwise(tensor::DimOp op,
                                     PatternRewriter &rewriter) {
  Operation *source = op.getSource().getDefiningOp();
  if (!source || !OpTrait::hasElementwiseMappableTraits(source))
    return failure();
  Value operand = *llvm::find_if(source->getOperands(), isTensor);
  rewriter.replaceOpWithNewOp<tensor::DimOp>(op, operand, op.getIndex());
  return success();
}

void cpu::populateSizePatterns(RewritePatternSet &patterns) {
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  patterns.add(skipElementwise);
}

/// The layers of a network check the same few sizes over and over.
static void eraseRepeatedAssertions(Block *block) {
  DenseSet<Value> checked;
  for (auto op : llvm::make_early_inc_range(block->getOps<cf::AssertOp>()))
    if (!checked.insert(op.getArg()).second)
      op.erase();
}

/// Moves each assertion up as far as its condition allows. A size that a cast
/// makes static spreads to the ops before the cast, and those must not run
/// before the assertion that justifies it.
static void hoistAssertions(Block *block) {
  if (block->getOps<cf::AssertOp>().empty())
    return;
  // The ops that stay, and for each op how many of those its results follow.
  SmallVector<Operation *> fixed;
  DenseMap<Operation *, size_t> places;
  size_t afterEffects = 0;
  for (Operation &op : llvm::make_early_inc_range(*block)) {
    bool isAssertion = isa<cf::AssertOp>(op);
    if (!isAssertion && !isa<tensor::DimOp>(op) &&
        (!isScalarOp(op) || isa<tensor::ExtractOp>(op) || !isPure(&op))) {
      fixed.push_back(&op);
      places[&op] = fixed.size();
      if (!isMemoryEffectFree(&op))
        afterEffects = fixed.size();
      continue;
    }
    size_t place = isAssertion ? afterEffects : 0;
    for (Value operand : op.getOperands())
      place = std::max(place, places.lookup(operand.getDefiningOp()));
    places[&op] = place;
    if (place < fixed.size())
      op.moveBefore(fixed[place]);
  }
}

namespace {
struct CleanUp : cpu::impl::CleanUpPassBase<CleanUp> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet masks(context);
    vector::populateVectorMaskLoweringPatternsForSideEffectingOps(masks);
    maskPatterns = std::move(masks);
    RewritePatternSet all = getCleanUpPatterns(context);
    cpu::populateSizePatterns(all);
    patterns = std::move(all);
    return success();
  }

  void runOnOperation() override {
    // A `vector.mask` holds one op, and so has no room for the casts that
    // patterns add. Its mask becomes an operand of the transfer instead.
    walkAndApplyPatterns(getOperation(), maskPatterns);
    getOperation()->walk(protectMask);
    cleanUp(getOperation(), patterns);
    getOperation()->walk(eraseRepeatedAssertions);
    getOperation()->walk(hoistAssertions);
    if (failed(limits::checkShapes(getOperation())))
      signalPassFailure();
  }

  FrozenRewritePatternSet maskPatterns, patterns;
};
} // namespace
