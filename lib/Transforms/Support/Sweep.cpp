//===- Sweep.cpp - Rewriting in one visit of each op ----------------------===//

#include "Transforms/Support/Sweep.h"

#include "Transforms/Support/Elements.h"
#include "Utils/Generics.h"
#include "mlir/IR/Remarks.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Transforms/StorageOpInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::quant_ops;

Sweep::Sweep(Operation *root) : IRRewriter(root->getContext()), root(root) {
  setListener(this);
}

bool quant_ops::mayHaveCycles(Block &block, DominanceInfo &dominance) {
  if (dominance.hasSSADominance(&block))
    return !dominance.isReachableFromEntry(&block);
  return llvm::any_of(block, [&](Operation &user) {
    return llvm::any_of(user.getOperands(), [&](Value operand) {
      Operation *def = operand.getDefiningOp();
      return def && def->getBlock() == &block && !def->isBeforeInBlock(&user);
    });
  });
}

/// Appends the ops under `root`, apart from the scalars in linalg's bodies.
static void collect(Operation *root, DominanceInfo &dominance,
                    SmallVector<Operation *> &ops) {
  for (Region &region : root->getRegions())
    for (Block &block : region) {
      if (mayHaveCycles(block, dominance))
        continue;
      for (Operation &op : block) {
        ops.push_back(&op);
        if (!isa<linalg::LinalgOp>(op))
          collect(&op, dominance, ops);
      }
    }
}

void Sweep::visit(Order order, function_ref<void(Operation *)> fn) {
  SmallVector<Operation *> ops;
  DominanceInfo dominance;
  collect(root, dominance, ops);
  if (order == Order::Backward)
    std::reverse(ops.begin(), ops.end());
  pending.insert_range(ops);
  for (Operation *op : ops) {
    if (!pending.erase(op))
      continue;
    setInsertionPoint(op);
    fn(op);
    // A rewrite may build more than it comes to use.
    while (!buildOrder.empty())
      if (Operation *added = buildOrder.pop_back_val(); built.erase(added))
        eraseUnused({added});
  }
}

void Sweep::notifyOperationInserted(Operation *op, InsertPoint previous) {
  if (!previous.isSet() && built.insert(op).second)
    buildOrder.push_back(op);
}

void Sweep::notifyOperationErased(Operation *op) {
  pending.erase(op);
  built.erase(op);
}

/// The ops outside `op` whose results it or its regions use.
static SmallVector<Operation *> getProducers(Operation *op) {
  SmallVector<Operation *> producers;
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        if (!op->isAncestor(producer))
          producers.push_back(producer);
  });
  return producers;
}

void Sweep::eraseUnused(SmallVector<Operation *> candidates) {
  SetVector<Operation *> worklist(llvm::from_range, candidates);
  while (!worklist.empty()) {
    Operation *op = worklist.pop_back_val();
    if (!isOpTriviallyDead(op))
      continue;
    worklist.insert_range(getProducers(op));
    eraseOp(op);
  }
}

void Sweep::replace(Operation *op, Value value) {
  SmallVector<Operation *> producers = getProducers(op);
  replaceOp(op, value);
  eraseUnused(std::move(producers));
}

void Sweep::setOperand(OpOperand &operand, Value value) {
  Operation *producer = operand.get().getDefiningOp();
  modifyOpInPlace(operand.getOwner(), [&] { operand.set(value); });
  if (producer)
    eraseUnused({producer});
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

Value Sweep::makeAvailable(Value value, Operation *op) {
  // Copying comes first because a dominance query renumbers a changed block.
  if (isCheapToCopy(value)) {
    InsertionGuard guard(*this);
    setInsertionPoint(op);
    return copy(*this, value);
  }
  return DominanceInfo().properlyDominates(value, op) ? value : Value();
}

LogicalResult Sweep::refuse(const Twine &why) {
  reason = why.str();
  return failure();
}

void Sweep::remarkLeftInFloat(Operation *op, StringRef pass) const {
  remark::missed(op->getLoc(),
                 remark::RemarkOpts::name(pass).category("quant-ops"))
      << remark::add("{0} is left in float", op->getName().getStringRef())
      << remark::reason("{0}", getReason());
}

SmallVector<Operation *> quant_ops::getElementUsers(Value value) {
  SmallVector<Operation *> users;
  for (OpOperand &use : value.getUses()) {
    auto linalgOp = dyn_cast<linalg::LinalgOp>(use.getOwner());
    bool isOverwritten = linalgOp && linalgOp.isDpsInit(&use) &&
                         !linalgOp.payloadUsesValueFromOperand(&use) &&
                         writesEveryElement(use);
    if (!isOverwritten && !isa<tensor::DimOp>(use.getOwner()))
      users.push_back(use.getOwner());
  }
  return users;
}

void quant_ops::addRewriteDependencies(DialectRegistry &registry) {
  registry.insert<QuantOpsDialect, arith::ArithDialect, linalg::LinalgDialect,
                  tensor::TensorDialect>();
  registerStorageOpModels(registry);
}
