//===- Deallocate.cpp - Freeing and copying buffers -----------------------===//

#include "Analysis/Elements.h"
#include "CPU/Backend/Buffers.h"
#include "CPU/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_DEALLOCATEPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

/// The last op of its block to use `alloc` or a view of it. Null if the buffer
/// may be passed on, other than once as a result of the function.
static Operation *findLastUser(memref::AllocOp alloc) {
  Operation *last = alloc;
  SmallVector<Value> views{alloc};
  while (!views.empty()) {
    Value view = views.pop_back_val();
    for (Operation *user : view.getUsers()) {
      if (auto next = dyn_cast<ViewLikeOpInterface>(user);
          next && next.getViewSource() == view) {
        views.push_back(next.getViewDest());
      } else {
        bool onlyAccesses =
            isa<linalg::LinalgOp, memref::DimOp, func::CallOp>(user) ||
            hasEffect<MemoryEffects::Read>(user, view) ||
            hasEffect<MemoryEffects::Write>(user, view);
        bool returnsOnce = isa<func::ReturnOp>(user) && user != last;
        if (!returnsOnce &&
            (!onlyAccesses ||
             llvm::any_of(user->getResultTypes(), cpu::isBuffer)))
          return nullptr;
      }
      Operation *ancestor = alloc->getBlock()->findAncestorOpInBlock(*user);
      if (!ancestor)
        return nullptr;
      if (last->isBeforeInBlock(ancestor))
        last = ancestor;
    }
  }
  return last;
}

/// Frees each buffer that stays in its block after its last use. Upstream would
/// keep them all until the block ends, and there compare each with each other.
/// Returns whether that leaves nothing to free or to copy.
static bool freeLocalBuffers(ModuleOp module) {
  SmallVector<std::pair<memref::AllocOp, Operation *>> locals;
  bool isComplete = true;
  int64_t foreignResults = 0;
  module.walk([&](Operation *op) {
    if (isa<func::ReturnOp>(op))
      foreignResults += llvm::count_if(op->getOperandTypes(), cpu::isBuffer);
    if (isa<CallOpInterface, bufferization::CloneOp, memref::ReallocOp>(op))
      isComplete &= llvm::none_of(op->getResultTypes(), cpu::isBuffer);
    auto alloc = dyn_cast<memref::AllocOp>(op);
    if (!alloc)
      return;
    Operation *last = findLastUser(alloc);
    if (!last)
      isComplete = false;
    else if (isa<func::ReturnOp>(last))
      --foreignResults;
    else
      locals.emplace_back(alloc, last);
  });

  OpBuilder b(module);
  for (auto [alloc, last] : locals) {
    b.setInsertionPointAfter(last);
    Operation *dealloc = memref::DeallocOp::create(b, alloc.getLoc(), alloc);
    for (Operation *op : {alloc.getOperation(), dealloc})
      op->setAttr(bufferization::BufferizationDialect::kManualDeallocation,
                  b.getUnitAttr());
  }
  return isComplete && foreignResults == 0;
}

static bool sharesPrivateResults(ModuleOp module) {
  return llvm::any_of(module.getOps<func::FuncOp>(), [](func::FuncOp function) {
    return function.isPrivate() && !function.isExternal() &&
           function->hasAttr(cpu::sharesResultsAttrName);
  });
}

namespace {
struct DeallocatePass : cpu::impl::DeallocatePassBase<DeallocatePass> {
  /// Without `keepAliases`, a function copies a result that it does not own.
  static OpPassManager getDeallocation(bool keepAliases) {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(memref::createExpandReallocPass({/*emitDeallocs=*/false}));
    pm.addPass(bufferization::createOwnershipBasedBufferDeallocationPass(
        {/*privateFuncDynamicOwnership=*/keepAliases}));
    pm.addPass(cpu::createCleanUpPass());
    pm.addPass(bufferization::createBufferDeallocationSimplificationPass());
    pm.addPass(bufferization::createLowerDeallocationsPass());
    pm.addPass(cpu::createCleanUpPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<linalg::LinalgDialect>();
    getDeallocation(/*keepAliases=*/false).getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    // A program that frees buffers by hand is left to do so.
    if (!containsOp(module, llvm::IsaPred<memref::DeallocOp>) &&
        !freeLocalBuffers(module)) {
      OpPassManager deallocation =
          getDeallocation(sharesPrivateResults(module));
      if (failed(runPipeline(deallocation, module)))
        return signalPassFailure();
    }

    IRRewriter rewriter(&getContext());
    module.walk([&](bufferization::CloneOp op) {
      rewriter.setInsertionPoint(op);
      rewriter.replaceOp(op, copyToHeap(rewriter, op));
    });
    module.walk([&](memref::CopyOp op) {
      if (llvm::none_of(op->getOperandTypes(), isStrided))
        return;
      rewriter.setInsertionPoint(op);
      rewriter.replaceOpWithNewOp<linalg::CopyOp>(op, op.getSource(),
                                                  op.getTarget());
    });
  }

  static bool isStrided(Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    return memref && !memref.getLayout().isIdentity();
  }

  static Value copyToHeap(OpBuilder &b, bufferization::CloneOp op) {
    Location loc = op.getLoc();
    Value copy = memref::AllocOp::create(
        b, loc, memref::getMixedSizes(b, loc, op.getInput()),
        cast<ShapedType>(op.getType()).getElementType());
    memref::CopyOp::create(b, loc, op.getInput(), copy);
    return b.createOrFold<memref::CastOp>(loc, op.getType(), copy);
  }
};
} // namespace
