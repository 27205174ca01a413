//===- HostPasses.cpp - The patterns and builders in a host's passes ------===//

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "quant-ops/Conversion/LinalgToQuantOps.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Transforms/Patterns.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
template <typename Derived>
struct HostPass : PassWrapper<Derived, OperationPass<>> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registerPatternDependencies(registry);
  }
};

struct PrintMatchFailures : RewriterBase::Listener {
  void notifyMatchFailure(Location loc,
                          function_ref<void(Diagnostic &)> describe) override {
    Diagnostic reason(loc, DiagnosticSeverity::Remark);
    describe(reason);
    llvm::errs() << loc << ": " << reason << "\n";
  }
};

struct ApplyPatterns : HostPass<ApplyPatterns> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ApplyPatterns)
  ApplyPatterns() = default;
  ApplyPatterns(const ApplyPatterns &other) : HostPass(other) {}
  StringRef getArgument() const override { return "test-apply-patterns"; }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateLinalgToQuantOpsPatterns(patterns);
    populateFuseQDQPatterns(patterns);
    populateShareQParamsPatterns(patterns);
    if (walk)
      return walkAndApplyPatterns(getOperation(), std::move(patterns));
    PrintMatchFailures printer;
    GreedyRewriteConfig config;
    config.setListener(explain ? &printer : nullptr);
    if (failed(
            applyPatternsGreedily(getOperation(), std::move(patterns), config)))
      signalPassFailure();
  }

  Option<bool> walk{*this, "walk"}, explain{*this, "explain"};
};

struct ConvertWithoutRollback : HostPass<ConvertWithoutRollback> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ConvertWithoutRollback)
  StringRef getArgument() const override {
    return "test-convert-without-rollback";
  }

  void runOnOperation() override {
    TypeConverter converter;
    converter.addConversion([](Type type) { return type; });
    populateQuantOpsTypeConversions(converter);
    RewritePatternSet patterns(&getContext());
    populateQuantOpsToLinalgPatterns(converter, patterns);
    populateQuantOpsControlFlowPatterns(converter, patterns);
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addIllegalDialect<QuantOpsDialect>();
    populateQuantOpsControlFlowLegality(&getContext(), converter, target);
    ConversionConfig config;
    config.allowPatternRollback = false;
    if (failed(applyFullConversion(getOperation(), target, std::move(patterns),
                                   config)))
      signalPassFailure();
  }
};

/// Prints the roots of the patterns that a context without dialects gets.
struct PopulateInEmptyContext : HostPass<PopulateInEmptyContext> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PopulateInEmptyContext)
  StringRef getArgument() const override {
    return "test-populate-in-empty-context";
  }

  void runOnOperation() override {
    MLIRContext context;
    TypeConverter converter;
    RewritePatternSet patterns(&context);
    populateQuantOpsToLinalgPatterns(converter, patterns);
    for (auto &pattern : patterns.getNativePatterns())
      if (std::optional<OperationName> root = pattern->getRootKind();
          root && root->isRegistered())
        llvm::errs() << "pattern for " << *root << "\n";
  }
};

/// Builds `op` anew, without giving it a result type.
Operation *rebuild(ImplicitLocOpBuilder &b, Operation *op) {
  Type result = op->getResult(0).getType();
  auto quantized = dyn_cast<QuantizedTensorType>(result);
  Type element =
      quantized ? quantized.getStorageType() : getElementTypeOrSelf(result);
  auto orEmpty = [](std::optional<ArrayRef<int64_t>> values) {
    return values.value_or(ArrayRef<int64_t>());
  };
  return TypeSwitch<Operation *, Operation *>(op)
      .Case<MakePerTensorOp, MakePerChannelOp, MakePerBlockOp>([&](auto op) {
        return decltype(op)::create(
            b, op.getInput(), op.getScale(), op.getZeroPoint(),
            quantized.getGranularity(), quantized.isUnsigned());
      })
      .Case<IntReprOp, ScaleOp, ZeroPointOp, DequantizeOp, PackOp>(
          [&](auto op) { return decltype(op)::create(b, op.getInput()); })
      .Case([&](MatmulOp op) {
        return MatmulOp::create(b, op.getLhs(), op.getRhs(), op.getBias(),
                                element, op.getTransposeB());
      })
      .Case<ConvOp, ConvTransposeOp>([&](auto op) {
        return decltype(op)::create(
            b, op.getLhs(), op.getRhs(), op.getBias(), element,
            orEmpty(op.getStrides()), orEmpty(op.getDilations()),
            orEmpty(op.getPadding()), op.getGroups(), op.getChannelsLast());
      })
      .Default(nullptr);
}

/// Gives the type that each op's builder infers, and the shape that its
/// interface does, as a remark.
struct InferTypes : HostPass<InferTypes> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(InferTypes)
  StringRef getArgument() const override { return "test-infer-types"; }

  void runOnOperation() override {
    getOperation()->walk([&](Operation *op) {
      if (!isa<QuantOpsDialect>(op->getDialect()))
        return;
      ImplicitLocOpBuilder b(op->getLoc(), &getContext());
      OwningOpRef<Operation *> built = rebuild(b, op);
      if (!built)
        return;
      InFlightDiagnostic remark = emitRemark(op->getLoc())
                                  << built.get()->getResult(0).getType();
      SmallVector<ShapedTypeComponents> shapes;
      if (auto shaped = dyn_cast<InferShapedTypeOpInterface>(op);
          shaped && succeeded(shaped.inferReturnTypeComponents(
                        &getContext(), op->getLoc(), op->getOperands(),
                        op->getAttrDictionary(), op->getPropertiesStorage(),
                        op->getRegions(), shapes)))
        remark << ", like "
               << RankedTensorType::get(shapes[0].getDims(), b.getI1Type());
    });
  }
};
} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "HostPasses", "1", [] {
            PassRegistration<ApplyPatterns>();
            PassRegistration<ConvertWithoutRollback>();
            PassRegistration<PopulateInEmptyContext>();
            PassRegistration<InferTypes>();
          }};
}
