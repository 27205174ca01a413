//===- Varying.cpp - What depends on a function's arguments ---------------===//

#include "Execution/Varying.h"

using namespace mlir;

SmallVector<Operation *> quant_ops::getVaryingOps(func::FuncOp function) {
  DenseSet<Value> varying;
  SmallVector<Operation *> ops;
  for (Block &block : function) {
    varying.insert_range(block.getArguments());
    for (Operation &op : block) {
      WalkResult walk = op.walk([&](Operation *inner) {
        return WalkResult(
            failure(llvm::any_of(inner->getOperands(), [&](Value v) {
              return varying.contains(v);
            })));
      });
      if (!walk.wasInterrupted())
        continue;
      varying.insert_range(op.getResults());
      ops.push_back(&op);
    }
  }
  return ops;
}
