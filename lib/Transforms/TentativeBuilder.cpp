//===- TentativeBuilder.cpp - Building before a match is certain ----------===//

#include "Transforms/TentativeBuilder.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::quant_ops;

TentativeBuilder::TentativeBuilder(RewriterBase &rewriter, Operation *root,
                                   const Twine &prefix)
    : ImplicitLocOpBuilder(root->getLoc(), root,
                           static_cast<OpBuilder::Listener *>(this)),
      rewriter(rewriter), root(root), prefix(prefix.str()) {}

LogicalResult TentativeBuilder::refuse(const Twine &why) const {
  return rewriter.notifyMatchFailure(getLoc(), prefix + why);
}

void TentativeBuilder::moveBefore(Operation *op) {
  setInsertionPoint(op);
  setLoc(op->getLoc());
}

/// Whether `value` is a few steps from constants, as parameters and biases are.
static bool isCheapToCopy(Value value, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  return op && depth < 5 && !op->getNumRegions() && isMemoryEffectFree(op) &&
         op->getNumResults() == 1 &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) { return isCheapToCopy(operand, depth + 1); });
}

static Value copy(OpBuilder &builder, Value value) {
  IRMapping mapping;
  for (Value operand : value.getDefiningOp()->getOperands())
    mapping.map(operand, copy(builder, operand));
  return builder.clone(*value.getDefiningOp(), mapping)->getResult(0);
}

Value TentativeBuilder::makeAvailable(Value value) {
  // Copying comes first because a dominance query renumbers a changed block.
  if (isCheapToCopy(value))
    return copy(*this, value);
  return DominanceInfo().properlyDominates(value, &*getInsertionPoint())
             ? value
             : Value();
}

void TentativeBuilder::replace(Operation *op, Value value) {
  keep(value);
  // No driver would erase an op whose effects are unknown.
  if (op == root || !wouldOpBeTriviallyDead(op))
    return rewriter.replaceOp(op, value);
  rewriter.replaceAllOpUsesWith(op, value);
  // This puts the op on the greedy driver's worklist.
  rewriter.modifyOpInPlace(op, [] {});
}

void TentativeBuilder::modify(Operation *op, Value value,
                              function_ref<void()> change) {
  keep(value);
  rewriter.modifyOpInPlace(op, change);
}

void TentativeBuilder::notifyOperationInserted(Operation *op,
                                               InsertPoint previous) {
  if (!previous.isSet())
    built.insert(op);
}

void TentativeBuilder::keep(Value value) {
  SmallVector<Operation *> ops = llvm::filter_to_vector(
      built, [&](Operation *op) { return !built.contains(op->getParentOp()); });
  built.clear();
  for (Operation *&op : llvm::reverse(ops))
    if (op->use_empty() &&
        (!value || (op != value.getDefiningOp() && isMemoryEffectFree(op))))
      std::exchange(op, nullptr)->erase();
  if (OpBuilder::Listener *listener = rewriter.getListener())
    for (Operation *op : ops)
      if (op)
        op->walk([&](Operation *added) {
          listener->notifyOperationInserted(added, /*previous=*/{});
        });
}
