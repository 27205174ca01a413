//===- Deallocate.cpp - Freeing and copying buffers -----------------------===//

#include "CPU/Backend/Passes.h"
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
#include "CPU/Backend/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

template <typename... OpTys>
static bool contains(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        return isa<OpTys...>(op) ? WalkResult::interrupt()
                                 : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {
struct DeallocatePass : cpu::impl::DeallocatePassBase<DeallocatePass> {
  static OpPassManager getDeallocation() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(memref::createExpandReallocPass({/*emitDeallocs=*/false}));
    pm.addPass(bufferization::createOwnershipBasedBufferDeallocationPass());
    pm.addPass(cpu::createCleanUpPass());
    pm.addPass(bufferization::createBufferDeallocationSimplificationPass());
    pm.addPass(bufferization::createLowerDeallocationsPass());
    pm.addPass(cpu::createCleanUpPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<linalg::LinalgDialect>();
    getDeallocation().getDependentDialects(registry);
  }

  /// A program that frees buffers by hand is left to do so.
  bool needsDeallocation() {
    ModuleOp module = getOperation();
    auto returnsBuffer = [](func::FuncOp function) {
      return llvm::any_of(function.getResultTypes(),
                          llvm::IsaPred<BaseMemRefType>);
    };
    return !contains<memref::DeallocOp>(module) &&
           (contains<memref::AllocOp>(module) ||
            llvm::any_of(module.getOps<func::FuncOp>(), returnsBuffer));
  }

  void runOnOperation() override {
    OpPassManager deallocation = getDeallocation();
    if (needsDeallocation() &&
        failed(runPipeline(deallocation, getOperation())))
      return signalPassFailure();

    IRRewriter rewriter(&getContext());
    getOperation().walk([&](bufferization::CloneOp op) {
      rewriter.setInsertionPoint(op);
      rewriter.replaceOp(op, copyToHeap(rewriter, op));
    });
    getOperation().walk([&](memref::CopyOp op) {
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
        op.getType().getElementType());
    memref::CopyOp::create(b, loc, op.getInput(), copy);
    return b.createOrFold<memref::CastOp>(loc, op.getType(), copy);
  }
};
} // namespace
