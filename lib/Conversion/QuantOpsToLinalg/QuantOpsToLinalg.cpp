//===- QuantOpsToLinalg.cpp - The type converter and the pass -------------===//

#include "quant-ops/Conversion/QuantOpsToLinalg.h"

#include "Conversion/QuantOpsToLinalg/Conversion.h"
#include "Dialect/Constraints.h"
#include "Dialect/Shapes.h"
#include "Transforms/CleanUp/CleanUp.h"
#include "Transforms/Rewrites.h"
#include "quant-ops/Conversion/Passes.h"
#include "quant-ops/Transforms/Patterns.h"

namespace mlir::quant_ops {
#define GEN_PASS_DEF_CONVERTQUANTOPSTOLINALGPASS
#include "quant-ops/Conversion/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

void quant_ops::populateQuantOpsTypeConversions(TypeConverter &converter) {
  converter.addConversion(
      [](QuantizedTensorType type, SmallVectorImpl<Type> &parts) {
        parts.append({type.getStorageTensorType(), type.getScalePartType()});
        if (!type.isSymmetric())
          parts.push_back(type.getZeroPointPartType());
        return success();
      });
  converter.addConversion([&converter](FunctionType type) -> Type {
    SmallVector<Type> inputs, results;
    if (failed(converter.convertTypes(type.getInputs(), inputs)) ||
        failed(converter.convertTypes(type.getResults(), results)))
      return {};
    return type.clone(inputs, results);
  });

  converter.addSourceMaterialization([](OpBuilder &b, QuantizedTensorType type,
                                        ValueRange parts,
                                        Location loc) -> Value {
    if (parts.size() != countParts(type))
      return {};
    return makeQuantized(
        b, loc, type,
        {parts[0], parts[1], type.isSymmetric() ? Value() : parts[2]});
  });
  converter.addTargetMaterialization([](OpBuilder &b, TypeRange types,
                                        ValueRange inputs,
                                        Location loc) -> SmallVector<Value> {
    if (inputs.size() != 1 || !getQuantizedType(inputs[0]) || types.size() < 2)
      return {};
    auto [storage, scale, zeroPoint] = getParts(b, loc, inputs[0]);
    SmallVector<Value> parts = {storage, scale, zeroPoint};
    parts.truncate(types.size());
    return parts;
  });
}

void quant_ops::populateQuantOpsToLinalgPatterns(const TypeConverter &converter,
                                                 RewritePatternSet &patterns) {
  populateQuantOpsElementPatterns(converter, patterns);
  populateQuantOpsProductPatterns(converter, patterns);
  populateQuantOpsPackingPatterns(converter, patterns);
}

static LogicalResult applyConversion(Operation *root,
                                     const ProductLoweringOptions &options) {
  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  populateQuantOpsTypeConversions(converter);
  RewritePatternSet patterns(root->getContext());
  populateQuantOpsElementPatterns(converter, patterns);
  populateQuantOpsProductPatterns(converter, patterns, options);
  populateQuantOpsPackingPatterns(converter, patterns);
  populateQuantOpsControlFlowPatterns(converter, patterns);

  ConversionTarget target(*root->getContext());
  target.addIllegalDialect<QuantOpsDialect>();
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return hasLegalTypes(converter, op); });
  // A handler must see each op as it was written.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyFullConversion(root, target, std::move(patterns), config);
}

LogicalResult quant_ops::convertToLinalg(Operation *root,
                                         const ProductLoweringOptions &options,
                                         bool cleanUp) {
  // The patterns check constants too, but the driver would add an error of its
  // own to theirs.
  DenseSet<Operation *> alreadyUnused;
  WalkResult checked = root->walk([&](Operation *op) -> WalkResult {
    if (isa_and_present<QuantOpsDialect>(op->getDialect()))
      return verifyConstantParameters(op);
    if (op->use_empty())
      alreadyUnused.insert(op);
    return success();
  });
  if (checked.wasInterrupted() || failed(checkGlobals(root)))
    return failure();

  // The conversion frees no op until it has built all of its own, so none of
  // those can have an address from this set.
  DenseSet<Operation *> old;
  if (cleanUp)
    root->walk([&](Operation *op) { old.insert(op); });
  if (failed(applyConversion(root, options)))
    return failure();
  // Such as the scale of an accumulator whose storage alone is read.
  eraseDeadOps(root, alreadyUnused);
  if (cleanUp)
    cleanUpAround(
        root, [&](Operation *op) { return !old.contains(op); },
        populatePhaseEpiloguePatterns);
  return success();
}

namespace {
struct ConvertQuantOpsToLinalg
    : RewritePass<quant_ops::impl::ConvertQuantOpsToLinalgPassBase<
          ConvertQuantOpsToLinalg>> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(convertToLinalg(getOperation(), {centreOperands, allowLoops},
                               /*cleanUp=*/false)))
      signalPassFailure();
  }
};
} // namespace
