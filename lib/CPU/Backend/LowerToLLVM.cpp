//===- LowerToLLVM.cpp - The last steps in MLIR ---------------------------===//

#include "Analysis/Elements.h"
#include "CPU/Backend/Buffers.h"
#include "CPU/Passes.h"
#include "CPU/Target/Machine.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/OpenMPToLLVM/ConvertOpenMPToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_KEEPROUNDINGSPASS
#define GEN_PASS_DEF_LOWERTOLLVMPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

/// Moves fixed-size scratch to the start of its function or thread, where LLVM
/// gives it a place in the frame.
static void hoistAlloca(memref::AllocaOp alloca) {
  if (alloca->getNumOperands() != 0)
    return;
  Region *region = alloca->getParentRegion();
  while (!isa<FunctionOpInterface>(region->getParentOp()) &&
         region->getParentOp()->getName().getStringRef() != "omp.parallel")
    region = region->getParentRegion();
  alloca->moveBefore(&region->front(), region->front().begin());
}

/// A scope may hold only one block, so it must go before loops become branches.
static void inlineScope(memref::AllocaScopeOp scope) {
  IRRewriter rewriter(scope);
  Block &body = scope.getBodyRegion().front();
  Operation *terminator = body.getTerminator();
  if (containsOp(scope, llvm::IsaPred<memref::AllocaOp>)) {
    Value stack = LLVM::StackSaveOp::create(
        rewriter, scope.getLoc(),
        LLVM::LLVMPointerType::get(scope.getContext()));
    rewriter.setInsertionPoint(terminator);
    LLVM::StackRestoreOp::create(rewriter, scope.getLoc(), stack);
  }
  rewriter.inlineBlockBefore(&body, scope);
  rewriter.replaceOp(scope, terminator->getOperands());
  rewriter.eraseOp(terminator);
}

/// Upstream cuts the index and the cases to 32 bits, so the cases are numbered.
static void numberCases(scf::IndexSwitchOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto numbers = llvm::to_vector(llvm::seq<int64_t>(op.getNumCases()));
  Value chosen = arith::ConstantIndexOp::create(b, op.getNumCases());
  for (auto [value, number] : llvm::zip_equal(op.getCases(), numbers)) {
    Value matches =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, op.getArg(),
                              arith::ConstantIndexOp::create(b, value));
    chosen = arith::SelectOp::create(
        b, matches, arith::ConstantIndexOp::create(b, number), chosen);
  }
  op.getArgMutable().assign(chosen);
  op.setCases(numbers);
}

static void lowerAssertions(ModuleOp module) {
  SmallVector<cf::AssertOp> assertions;
  module.walk([&](cf::AssertOp op) { assertions.push_back(op); });
  if (assertions.empty())
    return;
  IRRewriter b(&module.front());
  auto fail = LLVM::LLVMFuncOp::create(
      b, module.getLoc(), cpu::failFunctionName,
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                  b.getType<LLVM::LLVMPointerType>()));
  for (auto [number, op] : llvm::enumerate(llvm::reverse(assertions))) {
    Location loc = op.getLoc();
    Block *before = op->getBlock();
    Block *after = b.splitBlock(before, op->getIterator());
    Block *failure = b.createBlock(after);
    Value message = LLVM::createGlobalString(
        loc, b, ("__quant_ops_message" + Twine(number)).str(),
        op.getMsg().str() + '\0', LLVM::Linkage::Private);
    LLVM::CallOp::create(b, loc, fail, message);
    LLVM::UnreachableOp::create(b, loc);
    b.setInsertionPointToEnd(before);
    cf::CondBranchOp::create(b, loc, op.getArg(), after, failure);
    b.eraseOp(op);
  }
}

/// Upstream's polynomial for `log` is left out, as it is wrong for subnormals.
static void populateApproximations(RewritePatternSet &patterns) {
  populateMathPolynomialApproximationPatterns(patterns, [](StringRef name) {
    return llvm::is_contained({math::ExpOp::getOperationName(),
                               math::TanhOp::getOperationName(),
                               math::ErfOp::getOperationName()},
                              name);
  });
}

/// Leaves the vector ops that have a counterpart in LLVM.
static void populateVectorExpansions(RewritePatternSet &patterns) {
  vector::populateVectorToVectorCanonicalizationPatterns(patterns);
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorContractLoweringPatterns(
      patterns, vector::VectorContractLowering::OuterProduct);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::Shuffle1D);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorRankReducingFMAPattern(patterns);
  vector::populateVectorGatherLoweringPatterns(patterns);
  vector::populateVectorFromElementsUnrollPatterns(patterns);
  vector::populateVectorToElementsUnrollPatterns(patterns);
}

/// LLVM holds these types as integers, so it can move them but not compute.
static LogicalResult refuseTinyFloatArithmetic(ModuleOp module) {
  auto isTiny = [](Type type) {
    auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
    return element && (element.getWidth() <= 8 || element.isBF16());
  };
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    if (!isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
            op->getDialect()) ||
        isa<arith::BitcastOp, arith::ConstantOp, arith::SelectOp>(op) ||
        (llvm::none_of(op->getOperandTypes(), isTiny) &&
         llvm::none_of(op->getResultTypes(), isTiny)))
      return success();
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' has no CPU code for these types; convert "
           << "fp8, fp6 and fp4 with quant_ops.quantize and "
              "quant_ops.dequantize";
  });
  return failure(result.wasInterrupted());
}

/// LLVM packs the elements of a vector, while a buffer gives each whole bytes.
static LogicalResult refuseSubByteVectorAccess(ModuleOp module) {
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    VectorType type =
        TypeSwitch<Operation *, VectorType>(op)
            .Case<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp,
                  vector::MaskedStoreOp, VectorTransferOpInterface>(
                [](auto access) { return access.getVectorType(); })
            .Default(nullptr);
    if (!type || type.getNumElements() == 1 ||
        !type.getElementType().isIntOrFloat() ||
        type.getElementTypeBitWidth() % 8 == 0)
      return success();
    return emitError(op->getLoc())
           << "a vector in memory needs elements of whole bytes, but this is "
           << type;
  });
  return failure(result.wasInterrupted());
}

/// Lets any LLVM tool choose the instructions that the code was shaped for.
static void markTarget(ModuleOp module, const cpu::Machine &machine) {
  Builder b(module);
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  b.getStringAttr(machine.triple));
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  b.getStringAttr(machine.getDataLayout()));
  auto features =
      LLVM::TargetFeaturesAttr::get(b.getContext(), machine.features);
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function.isExternal())
      continue;
    if (!machine.cpu.empty())
      function.setTargetCpu(machine.cpu);
    if (!machine.features.empty())
      function.setTargetFeaturesAttr(features);
  }
}

namespace {
struct KeepRoundingsPass : cpu::impl::KeepRoundingsPassBase<KeepRoundingsPass> {
  void runOnOperation() override {
    getOperation().walk([](arith::TruncFOp op) { op.removeFastmathAttr(); });
  }
};

struct LowerToLLVMPass : cpu::impl::LowerToLLVMPassBase<LowerToLLVMPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    llvm::Expected<cpu::Machine> machine =
        cpu::Machine::resolve(triple, processor, features);
    if (!machine) {
      emitError(module.getLoc(), toString(machine.takeError()));
      return signalPassFailure();
    }
    module.walk(numberCases);
    if (failed(cpu::fitIndexWidth(module, machine->getPointerWidth())))
      return signalPassFailure();
    module.walk(hoistAlloca);
    module.walk(inlineScope);
    expand();
    if (failed(refuseTinyFloatArithmetic(module)) ||
        failed(refuseSubByteVectorAccess(module)) || failed(lowerLoops()))
      return signalPassFailure();
    if (llvm::any_of(module.getOps(), [](Operation &op) {
          return op.hasAttr(cpu::entryAttrName);
        }))
      lowerAssertions(module);
    if (failed(convert(machine->getPointerWidth())))
      return signalPassFailure();
    markTarget(module, *machine);
  }

  void expand() {
    RewritePatternSet patterns(&getContext());
    if (approximate)
      populateApproximations(patterns);
    populateVectorExpansions(patterns);
    // Of arith's expansions, only those of the rounding divisions are needed.
    RewritePatternSet expansions(&getContext());
    arith::populateArithExpandOpsPatterns(expansions);
    for (auto &pattern : expansions.getNativePatterns())
      if (pattern->getRootKind().value().getStringRef().contains("div"))
        patterns.add(std::move(pattern));
    // The patterns only rewrite what is illegal, so this converges.
    std::ignore = applyPatternsGreedily(
        getOperation(), std::move(patterns),
        GreedyRewriteConfig().setRegionSimplificationLevel(
            GreedySimplifyRegionLevel::Disabled));
  }

  /// Also calls the C library for the functions that LLVM has no intrinsic for.
  LogicalResult lowerLoops() {
    RewritePatternSet patterns(&getContext());
    populateSCFToControlFlowConversionPatterns(patterns);
    populateMathToLibmConversionPatterns(patterns);
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *op) {
      // Terminators go with their loops, which may first become other loops.
      return (op->getName().getDialectNamespace() != "scf" ||
              op->hasTrait<OpTrait::IsTerminator>()) &&
             !isa<math::ErfOp, math::ErfcOp, math::AcoshOp, math::AsinhOp,
                  math::AtanhOp, math::CbrtOp, math::ExpM1Op, math::Log1pOp>(
                 op);
    });
    return applyPartialConversion(getOperation(), target, std::move(patterns));
  }

  LogicalResult convert(unsigned indexWidth) {
    LowerToLLVMOptions options(&getContext());
    options.overrideIndexBitwidth(indexWidth);
    LLVMTypeConverter converter(&getContext(), options);
    // LLVM would move bf16 by way of f32, with a helper that C libraries lack.
    converter.addConversion([](BFloat16Type type) -> Type {
      return IntegerType::get(type.getContext(), 16);
    });
    converter.addConversion([&](VectorType type) -> std::optional<Type> {
      if (!type.getElementType().isBF16())
        return std::nullopt;
      return converter.convertType(
          type.clone(IntegerType::get(type.getContext(), 16)));
    });
    RewritePatternSet patterns(&getContext());
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
    cf::populateAssertToLLVMConversionPattern(converter, patterns);
    index::populateIndexToLLVMConversionPatterns(converter, patterns);
    ub::populateUBToLLVMConversionPatterns(converter, patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
    populateFuncToLLVMConversionPatterns(converter, patterns);
    populateMathToLLVMConversionPatterns(converter, patterns);
    populateOpenMPToLLVMConversionPatterns(converter, patterns);
    populateVectorToLLVMConversionPatterns(converter, patterns);
    vector::populateVectorTransferLoweringPatterns(patterns,
                                                   /*maxTransferRank=*/1);

    LLVMConversionTarget target(getContext());
    target.addLegalOp<ModuleOp>();
    target.addLegalOp(OperationName("omp.terminator", &getContext()));
    configureOpenMPToLLVMConversionLegality(target, converter);
    return applyFullConversion(getOperation(), target, std::move(patterns));
  }
};
} // namespace
