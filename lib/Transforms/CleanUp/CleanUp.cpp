//===- CleanUp.cpp - Simplifying IR without changing values ---------------===//

#include "Transforms/CleanUp/CleanUp.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/FoldUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::quant_ops;

DenseSet<Operation *> quant_ops::findUnusedOps(Operation *root) {
  DenseSet<Operation *> unused;
  root->walk([&](Operation *op) {
    if (op->use_empty())
      unused.insert(op);
  });
  return unused;
}

void quant_ops::eraseDeadOps(Operation *root,
                             const DenseSet<Operation *> &kept) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && !kept.contains(op) && isOpTriviallyDead(op))
      op->erase();
  });
}

void quant_ops::cleanUp(Operation *root,
                        const FrozenRewritePatternSet &patterns) {
  // The IR is valid whether or not the patterns have converged.
  std::ignore = applyPatternsGreedily(
      root, patterns,
      GreedyRewriteConfig()
          .setUseTopDownTraversal()
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal));
  mergeEqualOps(root, [](Operation *) { return true; });
}

/// The ops that `cleanUpAround` may change.
static DenseSet<Operation *> findScope(ArrayRef<Operation *> ops,
                                       function_ref<bool(Operation *)> isOurs) {
  DenseSet<Operation *> scope, constants;
  for (Operation *op : ops) {
    auto isDefinedIn = [](const DenseSet<Operation *> &set) {
      return [&](Value value) { return set.contains(value.getDefiningOp()); };
    };
    if (isOurs(op) || (isa<tensor::CastOp, tensor::DimOp>(op) &&
                       isDefinedIn(scope)(op->getOperand(0))))
      scope.insert(op);
    if (op->getNumRegions() == 0 && isPure(op) &&
        llvm::all_of(op->getOperands(), isDefinedIn(constants)))
      constants.insert(op);
  }
  for (Operation *op : llvm::reverse(ops))
    if (scope.contains(op))
      for (Value operand : op->getOperands())
        if (constants.contains(operand.getDefiningOp()))
          scope.insert(operand.getDefiningOp());
  return scope;
}

namespace {
/// Keeps a set of ops up to date, with the ops that replace its members.
struct ScopeTracker : RewriterBase::Listener {
  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint previous) override {
    if (!previous.isSet())
      scope.insert(op);
  }
  void notifyOperationErased(Operation *op) override { scope.erase(op); }

  DenseSet<Operation *> scope;
};
} // namespace

void quant_ops::cleanUpAround(
    Operation *root, function_ref<bool(Operation *)> isOurs,
    function_ref<void(RewritePatternSet &)> addPatterns) {
  SmallVector<Operation *> ops;
  for (Region &region : root->getRegions())
    region.walk([&](Operation *op) { ops.push_back(op); });
  ScopeTracker tracker;
  tracker.scope = findScope(ops, isOurs);
  if (tracker.scope.empty())
    return;
  auto isInScope = [&](Operation *op) { return tracker.scope.contains(op); };
  DenseSet<Operation *> alreadyUnused;
  for (Operation *op : ops)
    if (op->use_empty() && !isInScope(op))
      alreadyUnused.insert(op);

  RewritePatternSet patterns = getCleanUpPatterns(root->getContext());
  if (addPatterns)
    addPatterns(patterns);
  // The driver starts from the end of the list.
  std::ignore = applyOpPatternsGreedily(
      llvm::filter_to_vector(llvm::reverse(ops), isInScope),
      std::move(patterns),
      GreedyRewriteConfig()
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
          .setListener(&tracker));
  OperationFolder folder(root->getContext(), &tracker);
  root->walk([&](Operation *op) {
    if (isInScope(op) && op->hasTrait<OpTrait::ConstantLike>())
      folder.insertKnownConstant(op);
  });
  mergeEqualOps(root, isInScope);
  eraseDeadOps(root, alreadyUnused);
}
