//===- ControlFlow.cpp - Quantized values in control flow -----------------===//

#include "Conversion/QuantOpsToLinalg/Conversion.h"
#include "Dialect/HostAttributes.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"
#include "quant-ops/Dialect/QuantOps.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// The number of types that each of `types` converts to.
static SmallVector<int32_t> countParts(const TypeConverter &converter,
                                       TypeRange types) {
  return llvm::map_to_vector(types, [&](Type type) {
    SmallVector<Type> parts;
    (void)converter.convertType(type, parts);
    return static_cast<int32_t>(parts.size());
  });
}

/// Updates an attribute that gives the lengths of consecutive operand groups.
static void expandSegments(NamedAttrList &attrs, StringRef name,
                           ArrayRef<int32_t> counts) {
  auto segments = dyn_cast_if_present<DenseI32ArrayAttr>(attrs.get(name));
  if (!segments)
    return;
  SmallVector<int32_t> expanded;
  for (int32_t length : segments.asArrayRef()) {
    expanded.push_back(llvm::sum_of(counts.take_front(length)));
    counts = counts.drop_front(length);
  }
  attrs.set(name, DenseI32ArrayAttr::get(segments.getContext(), expanded));
}

/// Keeps the attributes of each argument or result with its first part.
static ArrayAttr expandDictionaries(ArrayAttr array, ArrayRef<int32_t> counts) {
  SmallVector<Attribute> expanded;
  for (auto [dictionary, count] : llvm::zip(array, counts))
    for (int32_t part = 0; part < count; ++part)
      expanded.push_back(part ? DictionaryAttr::get(array.getContext())
                              : dictionary);
  return ArrayAttr::get(array.getContext(), expanded);
}

/// The types of what `op` takes, gives, stores or passes to its regions.
static SmallVector<Type> getAllTypes(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    llvm::append_range(types, function.getArgumentTypes());
    llvm::append_range(types, function.getResultTypes());
  }
  if (auto global = dyn_cast<ml_program::GlobalOp>(op))
    types.push_back(global.getType());
  return types;
}

bool quant_ops::hasLegalTypes(const TypeConverter &converter, Operation *op) {
  return converter.isLegal(TypeRange(getAllTypes(op)));
}

/// A host's own functions and calls are left to its patterns otherwise.
static bool hasQuantizedType(Operation *op) {
  return llvm::any_of(getAllTypes(op), holdsQuantizedType);
}

template <typename... OpTys>
static bool isOneOf(OperationName name) {
  return ((name.getStringRef() == OpTys::getOperationName()) || ...);
}

/// Whether `name` is one of upstream's ops that only pass values on.
static bool isKnownToForward(OperationName name) {
  return isOneOf<func::ReturnOp, func::CallOp, func::CallIndirectOp,
                 func::ConstantOp, cf::BranchOp, cf::CondBranchOp, cf::SwitchOp,
                 scf::ForOp, scf::IfOp, scf::WhileOp, scf::IndexSwitchOp,
                 scf::ExecuteRegionOp, scf::YieldOp, scf::ConditionOp,
                 affine::AffineForOp, affine::AffineIfOp, affine::AffineYieldOp,
                 memref::AllocaScopeOp, memref::AllocaScopeReturnOp>(name);
}

static bool isCallOrReturn(Operation *op) {
  return isa<CallOpInterface>(op) ||
         (op->hasTrait<OpTrait::IsTerminator>() && !op->getNumSuccessors() &&
          isa<FunctionOpInterface>(op->getParentOp()));
}

namespace {
/// Changes a function in place, so that it can be the root of the conversion.
/// Upstream's pattern misplaces the attributes of arguments.
struct ConvertSignature : OpInterfaceConversionPattern<FunctionOpInterface> {
  using OpInterfaceConversionPattern::OpInterfaceConversionPattern;

  LogicalResult
  matchAndRewrite(FunctionOpInterface op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!isa<func::FuncOp>(op) && !hasQuantizedType(op))
      return rewriter.notifyMatchFailure(op, "it has no quantized type");
    SmallVector<Type> inputs, results;
    if (failed(typeConverter->convertTypes(op.getArgumentTypes(), inputs)) ||
        failed(typeConverter->convertTypes(op.getResultTypes(), results)) ||
        failed(
            rewriter.convertRegionTypes(&op.getFunctionBody(), *typeConverter)))
      return rewriter.notifyMatchFailure(op, "a type cannot be converted");
    rewriter.modifyOpInPlace(op, [&] {
      if (ArrayAttr attrs = op.getAllArgAttrs())
        op.setArgAttrsAttr(expandDictionaries(
            attrs, countParts(*typeConverter, op.getArgumentTypes())));
      if (ArrayAttr attrs = op.getAllResultAttrs())
        op.setResAttrsAttr(expandDictionaries(
            attrs, countParts(*typeConverter, op.getResultTypes())));
      op.setFunctionTypeAttr(TypeAttr::get(op.cloneTypeWith(inputs, results)));
    });
    return success();
  }
};

/// Rebuilds an op that only passes values on, with each quantized operand,
/// result and block argument replaced by its parts. Upstream's structural
/// patterns miss several of these ops.
struct ForwardParts : ConversionPattern {
  ForwardParts(const TypeConverter &converter, MLIRContext *context,
               PatternBenefit benefit)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), benefit, context) {}

  NamedAttrList convertAttributes(Operation *op) const {
    NamedAttrList attrs(op->getAttrDictionary());
    SmallVector<int32_t> counts =
        countParts(*typeConverter, op->getOperandTypes());
    expandSegments(attrs, "operandSegmentSizes", counts);
    if (auto branch = dyn_cast<cf::SwitchOp>(op))
      expandSegments(
          attrs, branch.getCaseOperandSegmentsAttrName(),
          ArrayRef(counts).drop_front(1 + branch.getDefaultOperands().size()));
    if (auto call = dyn_cast<CallOpInterface>(op))
      for (auto [name, types] :
           {std::pair("arg_attrs", TypeRange(call.getArgOperands())),
            std::pair("res_attrs", TypeRange(op->getResults()))})
        if (auto array = dyn_cast_if_present<ArrayAttr>(attrs.get(name)))
          attrs.set(name, expandDictionaries(
                              array, countParts(*typeConverter, types)));
    return attrs;
  }

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!isKnownToForward(op->getName()) &&
        !(isCallOrReturn(op) && hasQuantizedType(op)))
      return rewriter.notifyMatchFailure(
          op, "it is not known to only pass values on");
    if (hasLegalTypes(*typeConverter, op))
      return rewriter.notifyMatchFailure(op, "its types are already legal");
    OperationState state(op->getLoc(), op->getName());
    if (failed(typeConverter->convertTypes(op->getResultTypes(), state.types)))
      return rewriter.notifyMatchFailure(op, "a type cannot be converted");
    for (ValueRange parts : operands)
      state.addOperands(parts);
    state.attributes = convertAttributes(op);
    state.addSuccessors(op->getSuccessors());
    for (unsigned i = 0; i < op->getNumRegions(); ++i)
      state.addRegion();
    Operation *converted = rewriter.create(state);

    for (auto [from, to] :
         llvm::zip(op->getRegions(), converted->getRegions())) {
      rewriter.inlineRegionBefore(from, to, to.end());
      if (failed(rewriter.convertRegionTypes(&to, *typeConverter)))
        return failure();
    }
    SmallVector<ValueRange> results;
    ValueRange remaining = converted->getResults();
    for (int32_t count : countParts(*typeConverter, op->getResultTypes())) {
      results.push_back(remaining.take_front(count));
      remaining = remaining.drop_front(count);
    }
    rewriter.replaceOpWithMultiple(op, results);
    return success();
  }
};

struct SelectParts : OpConversionPattern<arith::SelectOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(arith::SelectOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Value> parts;
    for (auto [onTrue, onFalse] :
         llvm::zip(adaptor.getTrueValue(), adaptor.getFalseValue()))
      parts.push_back(arith::SelectOp::create(
          rewriter, op.getLoc(), adaptor.getCondition()[0], onTrue, onFalse));
    forwardHostAttributes(op, parts.front().getDefiningOp());
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};

/// Lifting branches to `scf` leaves these.
struct PoisonParts : OpConversionPattern<ub::PoisonOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ub::PoisonOp op, OneToNOpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (failed(typeConverter->convertType(op.getType(), types)))
      return rewriter.notifyMatchFailure(op, "its type cannot be converted");
    auto parts = llvm::map_to_vector(types, [&](Type type) -> Value {
      return ub::PoisonOp::create(rewriter, op.getLoc(), type);
    });
    forwardHostAttributes(op, parts.front().getDefiningOp());
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};
} // namespace

void quant_ops::populateQuantOpsControlFlowPatterns(
    const TypeConverter &converter, RewritePatternSet &patterns) {
  // These go before upstream's structural patterns, which a host may also have.
  patterns.add<ConvertSignature, ForwardParts>(converter, patterns.getContext(),
                                               /*benefit=*/2);
  patterns.add<SelectParts, PoisonParts>(converter, patterns.getContext());
  populateGlobalPatterns(converter, patterns);
}

void quant_ops::populateQuantOpsControlFlowLegality(
    MLIRContext *context, const TypeConverter &converter,
    ConversionTarget &target) {
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (isKnownToForward(name) ||
        isOneOf<arith::SelectOp, ub::PoisonOp>(name) ||
        isa<ml_program::MLProgramDialect>(name.getDialect()) ||
        name.hasInterface<FunctionOpInterface>() ||
        name.hasInterface<CallOpInterface>() ||
        name.hasTrait<OpTrait::ReturnLike>())
      target.addDynamicallyLegalOp(name, [&converter](Operation *op) {
        // What a host's op yields has the types of that op, which stays.
        bool yieldsToHost = op->hasTrait<OpTrait::ReturnLike>() &&
                            !isKnownToForward(op->getName()) &&
                            !isCallOrReturn(op);
        return yieldsToHost || hasLegalTypes(converter, op);
      });
}
