//===- Bufferize.cpp - From tensors to buffers ----------------------------===//

#include "CPU/Backend/Passes.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "CPU/Backend/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

/// Upstream's analysis grows with the fourth power of the insertions into one
/// buffer.
static constexpr int64_t kMaxInsertions = 48;

/// Lifting branches makes poison for the values that a path does not define.
static LogicalResult replacePoison(ub::PoisonOp op, PatternRewriter &rewriter) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (!type)
    return failure();
  SmallVector<Value> sizes(
      type.getNumDynamicDims(),
      arith::ConstantIndexOp::create(rewriter, op.getLoc(), 0));
  rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, type, sizes);
  return success();
}

template <typename OpTy>
static LogicalResult decompose(OpTy op, PatternRewriter &rewriter) {
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (failed(results))
    return failure();
  rewriter.replaceOp(op, *results);
  return success();
}

/// As insertions, the inputs can be computed in place. Too many are copied.
static LogicalResult expandConcat(tensor::ConcatOp op,
                                  PatternRewriter &rewriter) {
  if (op->getNumOperands() > kMaxInsertions)
    return failure();
  return decompose(op, rewriter);
}

static LogicalResult expandPack(linalg::PackOp op, PatternRewriter &rewriter) {
  return linalg::lowerPack(rewriter, op);
}

static LogicalResult expandUnpack(linalg::UnPackOp op,
                                  PatternRewriter &rewriter) {
  return linalg::lowerUnPack(rewriter, op);
}

/// Users that share a `tensor.empty` would share a buffer, and so a lifetime.
static void giveEachUseItsOwnEmpty(ModuleOp module) {
  SmallVector<tensor::EmptyOp> empties;
  module.walk([&](tensor::EmptyOp op) { empties.push_back(op); });
  for (tensor::EmptyOp empty : empties) {
    for (OpOperand &use : llvm::make_early_inc_range(empty->getUses())) {
      Operation *user =
          empty->getBlock()->findAncestorOpInBlock(*use.getOwner());
      use.set(OpBuilder(user ? user : empty).clone(*empty)->getResult(0));
    }
    empty.erase();
  }
}

static void protectPublicArguments(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
      if (function.isPublic() && isa<TensorType>(type))
        function.setArgAttr(
            i, bufferization::BufferizationDialect::kWritableAttrName,
            BoolAttr::get(module.getContext(), false));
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

/// Computing tensors in place joins nested insertions into one buffer.
static bool canInsertInPlace(ModuleOp module) {
  DenseMap<Value, int64_t> counts;
  int64_t most = 0;
  module.walk([&](tensor::InsertSliceOp op) {
    int64_t count =
        1 + counts.lookup(op.getSource()) + counts.lookup(op.getDest());
    counts[op] = std::min(count, kMaxInsertions + 1);
    most = std::max(most, count);
  });
  return most > 0 && most <= kMaxInsertions;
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

    // These leave pads behind, so they go first.
    RewritePatternSet packs(&getContext()), patterns(&getContext());
    packs.add(expandPack).add(expandUnpack);
    walkAndApplyPatterns(module, std::move(packs));
    patterns.add(replacePoison);
    patterns.add(expandConcat);
    patterns.add(decompose<linalg::SoftmaxOp>);
    linalg::populateDecomposePadPatterns(patterns);
    walkAndApplyPatterns(module, std::move(patterns));
    if (failed(refuseForeignOps(module)))
      return signalPassFailure();
    giveEachUseItsOwnEmpty(module);
    protectPublicArguments(module);

    IRRewriter rewriter(module);
    if (inPlace && canInsertInPlace(module) &&
        failed(bufferization::eliminateEmptyTensors(rewriter, module)))
      return signalPassFailure();

    bufferization::OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.allowReturnAllocsFromLoops = true;
    options.bufferAlignment = cpu::bufferAlignment;
    options.setFunctionBoundaryTypeConversion(
        bufferization::LayoutMapOption::IdentityLayoutMap);
    bufferization::BufferizationState state;
    if (failed(
            bufferization::runOneShotModuleBufferize(module, options, state)))
      signalPassFailure();
  }
};
} // namespace
