//===- ControlFlow.cpp - Quantized values in control flow -----------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/DialectConversion.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"

using namespace mlir;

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

/// Updates an attribute that has a dictionary for each argument or result.
static void expandDictionaries(NamedAttrList &attrs, StringRef name,
                               ArrayRef<int32_t> counts) {
  auto array = dyn_cast_if_present<ArrayAttr>(attrs.get(name));
  if (!array)
    return;
  SmallVector<Attribute> expanded;
  for (auto [dictionary, count] : llvm::zip(array, counts)) {
    expanded.push_back(dictionary);
    expanded.append(count - 1, DictionaryAttr::get(array.getContext()));
  }
  attrs.set(name, ArrayAttr::get(array.getContext(), expanded));
}

namespace {
/// Rebuilds an op that only forwards values, with each quantized operand,
/// result and block argument replaced by its parts. Upstream's structural
/// patterns miss several of these ops, and misplace argument attributes.
struct ForwardParts : ConversionPattern {
  ForwardParts(const TypeConverter &converter, StringRef name,
               MLIRContext *context)
      : ConversionPattern(converter, name, /*benefit=*/2, context) {}

  NamedAttrList convertAttributes(Operation *op) const {
    NamedAttrList attrs(op->getAttrDictionary());
    TypeRange inputs = op->getOperandTypes(), outputs = op->getResultTypes();
    if (auto function = dyn_cast<func::FuncOp>(op)) {
      inputs = function.getArgumentTypes();
      outputs = function.getResultTypes();
      attrs.set(function.getFunctionTypeAttrName(),
                TypeAttr::get(
                    typeConverter->convertType(function.getFunctionType())));
    }
    SmallVector<int32_t> counts = countParts(*typeConverter, inputs);
    expandSegments(attrs, "operandSegmentSizes", counts);
    if (auto branch = dyn_cast<cf::SwitchOp>(op))
      expandSegments(
          attrs, branch.getCaseOperandSegmentsAttrName(),
          ArrayRef(counts).drop_front(1 + branch.getDefaultOperands().size()));
    expandDictionaries(
        attrs, "arg_attrs",
        ArrayRef(counts).drop_front(isa<func::CallIndirectOp>(op)));
    expandDictionaries(attrs, "res_attrs", countParts(*typeConverter, outputs));
    return attrs;
  }

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    OperationState state(op->getLoc(), op->getName());
    if (failed(typeConverter->convertTypes(op->getResultTypes(), state.types)))
      return failure();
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
      return failure();
    auto parts = llvm::map_to_vector(types, [&](Type type) -> Value {
      return ub::PoisonOp::create(rewriter, op.getLoc(), type);
    });
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};
} // namespace

template <typename... OpTys>
static void addForwarding(const TypeConverter &converter,
                          RewritePatternSet &patterns) {
  (patterns.add<ForwardParts>(converter, OpTys::getOperationName(),
                              patterns.getContext()),
   ...);
}

void quant_ops::populateQuantOpsControlFlowPatterns(
    const TypeConverter &converter, RewritePatternSet &patterns) {
  addForwarding<func::FuncOp, func::ReturnOp, func::CallOp,
                func::CallIndirectOp, func::ConstantOp, cf::BranchOp,
                cf::CondBranchOp, cf::SwitchOp, scf::ForOp, scf::IfOp,
                scf::WhileOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
                scf::YieldOp, scf::ConditionOp, affine::AffineForOp,
                affine::AffineIfOp, affine::AffineYieldOp,
                memref::AllocaScopeOp, memref::AllocaScopeReturnOp>(converter,
                                                                    patterns);
  patterns.add<SelectParts, PoisonParts>(converter, patterns.getContext());
}
