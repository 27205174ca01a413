//===- Globals.cpp - A global for each part of a quantized one ------------===//

#include "Conversion/QuantOpsToLinalg/Conversion.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::ml_program;

/// The storage keeps the global's name. The others' names follow from it, so
/// that a load can be converted before the global is.
static StringAttr getPartName(StringAttr global, size_t part) {
  static constexpr StringLiteral kSuffixes[] = {"", ".scale", ".zero_point"};
  return StringAttr::get(global.getContext(),
                         global.getValue() + kSuffixes[part]);
}

static SymbolRefAttr getPartReference(SymbolRefAttr global, size_t part) {
  auto leaf =
      FlatSymbolRefAttr::get(getPartName(global.getLeafReference(), part));
  if (global.getNestedReferences().empty())
    return leaf;
  SmallVector<FlatSymbolRefAttr> path(global.getNestedReferences());
  path.back() = leaf;
  return SymbolRefAttr::get(global.getRootReference(), path);
}

static LogicalResult getPartTypes(Operation *op, Type type,
                                  const TypeConverter &converter,
                                  RewriterBase &rewriter,
                                  SmallVectorImpl<Type> &parts) {
  if (!isa<QuantizedTensorType>(type) ||
      failed(converter.convertType(type, parts)) || parts.size() < 2)
    return rewriter.notifyMatchFailure(
        op,
        "the global is not a quantized tensor that the type converter splits");
  return success();
}

namespace {
struct SplitGlobal : OpConversionPattern<GlobalOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(GlobalOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (failed(getPartTypes(op, op.getType(), *typeConverter, rewriter, types)))
      return failure();
    if (op.getValue() && !isa<ExternAttr>(*op.getValue()))
      return op.emitOpError("is quantized, so its initial value must be absent "
                            "or #ml_program.extern, but it is ")
             << *op.getValue();

    for (auto [part, type] : llvm::enumerate(types)) {
      GlobalOp copy = op.clone();
      copy.setSymNameAttr(getPartName(op.getSymNameAttr(), part));
      copy.setType(type);
      if (op.getValue())
        copy.setValueAttr(ExternAttr::get(getContext(), type));
      rewriter.insert(copy);
    }
    rewriter.eraseOp(op);
    return success();
  }
};

/// Repeats a load or a store for each part. In a graph region, each copy waits
/// for the token of the one before it.
template <typename OpTy>
struct SplitAccess : OpConversionPattern<OpTy> {
  using OpConversionPattern<OpTy>::OpConversionPattern;
  static constexpr bool kStores =
      llvm::is_one_of<OpTy, GlobalStoreOp, GlobalStoreGraphOp>::value;
  static constexpr bool kHasTokens =
      llvm::is_one_of<OpTy, GlobalLoadGraphOp, GlobalStoreGraphOp>::value;

  LogicalResult
  matchAndRewrite(OpTy op, typename SplitAccess::OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Type type =
        kStores ? op->getOperand(0).getType() : op->getResult(0).getType();
    SmallVector<Type> types;
    if (failed(getPartTypes(op, type, *this->typeConverter, rewriter, types)))
      return failure();

    SmallVector<Value> loaded;
    Value token;
    for (auto [part, partType] : llvm::enumerate(types)) {
      OpTy copy = op.clone();
      copy.setGlobalAttr(getPartReference(op.getGlobal(), part));
      if constexpr (kStores)
        copy.getValueMutable().set(adaptor.getValue()[part]);
      else
        loaded.emplace_back(copy.getResult()).setType(partType);
      if constexpr (kHasTokens) {
        if (token)
          copy.getConsumeTokensMutable().assign(token);
        token = copy.getProduceToken();
      }
      rewriter.insert(copy);
    }
    SmallVector<SmallVector<Value>> results;
    if (!kStores)
      results.push_back(loaded);
    if (kHasTokens)
      results.push_back({token});
    rewriter.replaceOpWithMultiple(op, std::move(results));
    return success();
  }
};
} // namespace

void quant_ops::populateGlobalPatterns(const TypeConverter &converter,
                                       RewritePatternSet &patterns) {
  patterns.add<SplitGlobal, SplitAccess<GlobalLoadOp>,
               SplitAccess<GlobalLoadConstOp>, SplitAccess<GlobalLoadGraphOp>,
               SplitAccess<GlobalStoreOp>, SplitAccess<GlobalStoreGraphOp>>(
      converter, patterns.getContext());
}

LogicalResult quant_ops::checkGlobals(Operation *root) {
  DenseSet<StringAttr> globals;
  SmallVector<GlobalOp> quantized;
  SmallVector<Operation *> accesses;
  auto isQuantized = llvm::IsaPred<QuantizedTensorType>;
  root->walk([&](Operation *op) {
    if (auto global = dyn_cast<GlobalOp>(op);
        global && isQuantized(global.getType()))
      globals.insert(quantized.emplace_back(global).getSymNameAttr());
    else if (isa<GlobalLoadOp, GlobalLoadConstOp, GlobalLoadGraphOp,
                 GlobalStoreOp, GlobalStoreGraphOp>(op) &&
             (llvm::any_of(op->getOperandTypes(), isQuantized) ||
              llvm::any_of(op->getResultTypes(), isQuantized)))
      accesses.push_back(op);
  });
  SymbolTableCollection symbols;
  for (GlobalOp op : quantized)
    for (size_t part : llvm::seq<size_t>(
             1, countParts(cast<QuantizedTensorType>(op.getType()))))
      if (StringAttr name = getPartName(op.getSymNameAttr(), part);
          symbols.lookupNearestSymbolFrom(op, name))
        return op.emitOpError("needs the name ")
               << name << " for one of its parts, but another symbol has it";
  for (Operation *op : accesses)
    if (auto global = op->getAttrOfType<SymbolRefAttr>("global");
        !globals.contains(global.getLeafReference()))
      return op->emitOpError("uses the quantized global ")
             << global
             << ", which must be split too: run the pass on the symbol table "
                "that holds it, not on '"
             << root->getName() << "'";
  return success();
}
