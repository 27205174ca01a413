//===- host-opt.cpp - A compiler that embeds quant-ops' patterns ----------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Pipelines/Pipelines.h"
#include "quant-ops/Transforms/Patterns.h"

using namespace mlir;

namespace {
/// The host's own op, which gives back the quantized tensor that it takes.
struct CacheOp : Op<CacheOp, OpTrait::OneOperand, OpTrait::OneResult> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CacheOp)
  using Op::Op;
  static StringRef getOperationName() { return "host.cache"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct HostDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(HostDialect)
  explicit HostDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<HostDialect>()) {
    addOperations<CacheOp>();
  }
  static StringRef getDialectNamespace() { return "host"; }
};

/// Fuses, and then lowers the arithmetic. The host's op and the functions keep
/// their quantized types.
struct LowerArithmetic : PassWrapper<LowerArithmetic, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerArithmetic)
  StringRef getArgument() const override { return "host-lower-arithmetic"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    quant_ops::registerPatternDependencies(registry);
  }

  void runOnOperation() override {
    RewritePatternSet fusion(&getContext());
    quant_ops::populateFuseQDQPatterns(fusion);
    if (failed(applyPatternsGreedily(getOperation(), std::move(fusion))))
      return signalPassFailure();

    TypeConverter converter;
    converter.addConversion([](Type type) { return type; });
    quant_ops::populateQuantOpsTypeConversions(converter);
    RewritePatternSet lowering(&getContext());
    quant_ops::populateQuantOpsElementPatterns(converter, lowering);
    quant_ops::populateQuantOpsProductPatterns(converter, lowering);

    ConversionTarget target(getContext());
    target.addIllegalDialect<quant_ops::QuantOpsDialect>();
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(lowering))))
      signalPassFailure();
  }
};

/// Stands for the host's own lowering of its op.
struct LowerCache : PassWrapper<LowerCache, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerCache)
  StringRef getArgument() const override { return "host-lower-cache"; }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk(
        [&](CacheOp op) { rewriter.replaceOp(op, op.getOperand()); });
  }
};
} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<HostDialect, func::FuncDialect>();
  quant_ops::registerDialects(registry);
  quant_ops::registerPassesAndPipelines();
  PassRegistration<LowerArithmetic>();
  PassRegistration<LowerCache>();
  return asMainReturnCode(MlirOptMain(argc, argv, "A host", registry));
}
