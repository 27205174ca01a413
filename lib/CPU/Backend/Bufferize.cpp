//===- Bufferize.cpp - From tensors to buffers ----------------------------===//

#include "Analysis/Elements.h"
#include "CPU/Backend/Buffers.h"
#include "CPU/Passes.h"
#include "Transforms/CleanUp/CleanUp.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

/// Users that share a `tensor.empty` would share a buffer, and so a lifetime.
static void giveEachUseItsOwnEmpty(ModuleOp module) {
  SmallVector<tensor::EmptyOp> empties;
  module.walk([&](tensor::EmptyOp op) { empties.push_back(op); });
  for (tensor::EmptyOp empty : empties) {
    for (OpOperand &use : llvm::make_early_inc_range(empty->getUses())) {
      Operation *user = use.getOwner();
      if (isa<tensor::ParallelInsertSliceOp>(user))
        user = user->getParentOp();
      use.set(OpBuilder(user).clone(*empty)->getResult(0));
    }
    empty.erase();
  }
}

/// Upstream would say only that the op was not bufferized.
static LogicalResult refuseForeignOps(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) -> WalkResult {
    if (isa<bufferization::BufferizableOpInterface>(op) ||
        !bufferization::hasTensorSemantics(op) || isOpTriviallyDead(op))
      return success();
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' has no CPU code; lower it to linalg, tensor or arith first";
  });
  return failure(result.wasInterrupted());
}

static bool isLoopTerminator(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() &&
         isa<scf::ForOp, scf::WhileOp>(op->getParentOp());
}

/// Whether the program's own loops pass buffers on, which others may refer to.
static bool carriesBuffers(ModuleOp module) {
  return containsOp(module, [](Operation *op) {
    return isLoopTerminator(op) &&
           llvm::any_of(op->getOperandTypes(), cpu::isBuffer);
  });
}

/// States that what a loop yields is dense. Upstream would work that out, in a
/// time that doubles with each level of nesting.
static void fixCarriedLayouts(ModuleOp module) {
  module.getBodyRegion().walk([](Operation *op) {
    if (!isLoopTerminator(op))
      return;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    for (OpOperand &use : op->getOpOperands()) {
      auto type = dyn_cast<TensorType>(use.get().getType());
      if (!type)
        continue;
      Value buffer = bufferization::ToBufferOp::create(
          b, bufferization::getMemRefTypeWithStaticIdentityLayout(type),
          use.get());
      use.set(bufferization::ToTensorOp::create(b, type, buffer));
    }
  });
}

/// Replaces each tensor by its memory, writing every destination in place.
static LogicalResult replaceByBuffers(ModuleOp module) {
  bufferization::OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.bufferAlignment = cpu::bufferAlignment;
  options.setFunctionBoundaryTypeConversion(
      bufferization::LayoutMapOption::IdentityLayoutMap);
  bufferization::BufferizationState state;
  return bufferization::bufferizeModuleOp(module, options, state);
}

namespace {
struct BufferizePass : cpu::impl::BufferizePassBase<BufferizePass> {
  using Base::Base;

  static OpPassManager getPreparation() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createLiftControlFlowToSCFPass());
    pm.addPass(createConvertElementwiseToLinalgPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    getPreparation().getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    OpPassManager preparation = getPreparation();
    if (failed(runPipeline(preparation, module)))
      return signalPassFailure();
    cpu::decomposeTensorOps(module);
    if (failed(refuseForeignOps(module)))
      return signalPassFailure();
    giveEachUseItsOwnEmpty(module);
    if (optimize)
      cpu::computeInSlices(module);

    module.walk([&](func::FuncOp function) {
      if (llvm::any_of(function.getResultTypes(), cpu::isBuffer))
        function->setAttr(cpu::sharesResultsAttrName,
                          UnitAttr::get(&getContext()));
    });
    bool copiesCarried = optimize && !carriesBuffers(module);
    if (failed(cpu::insertCopies(module)))
      return signalPassFailure();
    fixCarriedLayouts(module);
    if (failed(replaceByBuffers(module)))
      return signalPassFailure();
    cpu::lowerViews(module);
    // A loop that works in place then carries no buffer at all.
    cleanUp(module, getCleanUpPatterns(&getContext()));
    if (copiesCarried)
      cpu::carryByCopying(module);
  }
};
} // namespace
