//===- MergeEqualOps.cpp - Common subexpressions in linear time -----------===//

#include "Transforms/CleanUp/CleanUp.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <unordered_map>

using namespace mlir;
using namespace mlir::quant_ops;

/// Hashes `root` with its regions. A value that they define counts by its
/// number, and any other by its identity.
static size_t hashWithRegions(Operation *root) {
  DenseMap<Value, size_t> numbers;
  auto hashOperand = [&](Value value) {
    auto known = numbers.find(value);
    return known == numbers.end() ? hash_value(value)
                                  : llvm::hash_value(known->second);
  };
  auto number = [&](ValueRange values) {
    for (Value value : values)
      numbers.try_emplace(value, numbers.size());
  };
  llvm::hash_code hash = 0;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    hash = llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                        op, hashOperand,
                                        OperationEquivalence::ignoreHashValue,
                                        OperationEquivalence::IgnoreLocations));
    number(op->getResults());
    for (Region &region : op->getRegions())
      number(region.getArguments());
  });
  return hash;
}

namespace {
class Merger {
public:
  explicit Merger(function_ref<bool(Operation *)> isEligible)
      : isEligible(isEligible) {}

  void visitRegions(Operation *op) {
    for (Region &region : op->getRegions()) {
      size_t outside = order.size();
      for (Block &block : region) {
        size_t before = order.size();
        for (Operation &nested : llvm::make_early_inc_range(block))
          visit(&nested);
        // Only the entry block is sure to dominate the others.
        if (!block.isEntryBlock())
          forgetAfter(before);
      }
      forgetAfter(outside);
    }
  }

private:
  void visit(Operation *op) {
    if (op->getNumRegions() &&
        op->mightHaveTrait<OpTrait::IsIsolatedFromAbove>())
      Merger(isEligible).visitRegions(op);
    else
      visitRegions(op);
    if (op->getNumResults() == 0 || op->hasTrait<OpTrait::IsTerminator>() ||
        !isEligible(op) || !isMemoryEffectFree(op))
      return;
    SmallVector<Operation *, 1> &similar = available[hashWithRegions(op)];
    auto *equal = llvm::find_if(similar, [&](Operation *other) {
      return OperationEquivalence::isEquivalentTo(
          op, other, OperationEquivalence::IgnoreLocations);
    });
    if (equal == similar.end()) {
      similar.push_back(op);
      order.push_back(&similar);
      return;
    }
    op->replaceAllUsesWith(*equal);
    op->erase();
  }

  void forgetAfter(size_t count) {
    while (order.size() > count)
      order.pop_back_val()->pop_back();
  }

  function_ref<bool(Operation *)> isEligible;
  /// The ops that dominate the current one, by hash and in order.
  std::unordered_map<size_t, SmallVector<Operation *, 1>> available;
  SmallVector<SmallVector<Operation *, 1> *> order;
};
} // namespace

void quant_ops::mergeEqualOps(Operation *root,
                              function_ref<bool(Operation *)> isEligible) {
  Merger(isEligible).visitRegions(root);
}
