//===- QuantOpsToLinalg.cpp - The patterns and the pass -------------------===//

#include "quant-ops/Conversion/QuantOpsToLinalg.h"

#include "Conversion/QuantOpsToLinalg/Lowering.h"
#include "Dialect/Constants.h"
#include "Dialect/Constraints.h"
#include "Utils/Arithmetic.h"
#include "Utils/CleanUp.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"
#include "quant-ops/Conversion/Passes.h"
#include "quant-ops/Dialect/GranularityHandler.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::quant_ops {
#define GEN_PASS_DEF_CONVERTQUANTOPSTOLINALGPASS
#include "quant-ops/Conversion/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

/// The parts of each operand of an op.
using OperandParts = ArrayRef<ValueRange>;
using Parts = SmallVector<Value>;

/// The scale and the zero point operands, the latter as i32 if it is an
/// integer.
static QuantizedParts getParameters(ImplicitLocOpBuilder &b, Operation *op,
                                    OperandParts operands) {
  QuantizedParts parts{{}, operands[1][0], {}};
  if (operands.size() < 3)
    return parts;
  parts.zeroPoint = operands[2][0];
  Type element = getElementTypeOrSelf(parts.zeroPoint);
  if (element.isF32() || element.isInteger(32))
    return parts;
  bool isUnsigned =
      isUnsignedZeroPoint(element, getQuantizedType(op->getResult(0)));
  parts.zeroPoint = mapElements(b, parts.zeroPoint, [&](ValueRange z) {
    return resizeInteger(b, z[0], b.getI32Type(), isUnsigned);
  });
  return parts;
}

static Parts flatten(QuantizedParts parts) {
  if (!parts.zeroPoint)
    return {parts.storage, parts.scale};
  return {parts.storage, parts.scale, parts.zeroPoint};
}

static Parts lowerParameterized(ImplicitLocOpBuilder &b, Operation *op,
                                OperandParts operands) {
  QuantizedParts parts = getParameters(b, op, operands);
  parts.storage = operands[0][0];
  if (auto quantize = dyn_cast<QuantizeOp>(op))
    parts.storage =
        lowerQuantize(b, quantize, parts.storage, parts.scale, parts.zeroPoint);
  else if (auto requantize = dyn_cast<RequantizeOp>(op))
    parts.storage =
        lowerRequantize(b, requantize, {requantize.getInput(), operands[0]},
                        parts.scale, parts.zeroPoint);
  return flatten(parts);
}

static Parts lowerProductOp(ImplicitLocOpBuilder &b, ProductOpInterface op,
                            OperandParts operands) {
  auto getOperand = [&](unsigned number) -> Operand {
    Value value = op->getOperand(number);
    QuantizedTensorType type = getQuantizedType(value);
    if (!type || type.getIndexMap())
      return {value, operands[number]};
    // Only a handler can decode this granularity.
    Value real = DequantizeOp::create(
        b, RankedTensorType::get(type.getShape(), b.getF32Type()), value);
    return {real, real};
  };
  return lowerProduct(b, {op, getOperand(0), getOperand(1),
                          op.getBias() ? operands[2][0] : Value()});
}

static Parts lowerOp(ImplicitLocOpBuilder &b, Operation *op,
                     OperandParts operands) {
  ValueRange input = operands[0];
  return TypeSwitch<Operation *, Parts>(op)
      .Case([&](IntReprOp) { return Parts{input[0]}; })
      .Case([&](ScaleOp) { return Parts{input[1]}; })
      .Case([&](ZeroPointOp) { return Parts{input[2]}; })
      .Case([&](ParameterizedOpInterface) {
        return lowerParameterized(b, op, operands);
      })
      .Case([&](QuantizeDynamicOp op) {
        return flatten(lowerQuantizeDynamic(b, op, input[0]));
      })
      .Case([&](DequantizeOp op) {
        return Parts{decodeTensor(b, {op.getInput(), input},
                                  op.getType().getElementType())};
      })
      .Case([&](PackOp) { return Parts{lowerPack(b, input[0])}; })
      .Case([&](UnpackOp op) {
        auto sizes = llvm::map_to_vector(operands.drop_front(),
                                         [](ValueRange v) { return v[0]; });
        return Parts{lowerUnpack(b, op.getType(), input[0], sizes)};
      })
      .Case([&](ProductOpInterface op) {
        return lowerProductOp(b, op, operands);
      });
}

/// Reports an op that needs the index map of a granularity that has none.
static LogicalResult checkGranularities(Operation *op) {
  if (!isa<QuantizeOp, QuantizeDynamicOp, DequantizeOp, RequantizeOp>(op))
    return success();
  for (Value value : {op->getOperand(0), Value(op->getResult(0))}) {
    QuantizedTensorType type = getQuantizedType(value);
    if (type && !type.getIndexMap())
      return op->emitOpError("cannot be lowered: its granularity ")
             << type.getGranularity() << " must have an index map, or "
             << (isa<RequantizeOp>(op)
                     ? "this must be a dequantize and a quantize with "
                     : "")
             << "a handler that accepts the op";
  }
  return success();
}

namespace {
struct LowerToLinalg : ConversionPattern {
  LowerToLinalg(const TypeConverter &converter, StringRef name,
                MLIRContext *context)
      : ConversionPattern(converter, name, /*benefit=*/1, context) {
    // A handler may build the same kind of op on another granularity.
    setHasBoundedRewriteRecursion();
  }

  LogicalResult
  matchAndRewrite(Operation *op, OperandParts operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (Value replacement = lowerWithHandler(rewriter, op)) {
      Type expected = op->getResult(0).getType();
      if (replacement.getType() != expected)
        return op->emitOpError("was lowered by a handler to ")
               << replacement.getType() << ", which must be " << expected;
      rewriter.replaceOp(op, replacement);
      return success();
    }
    SmallVector<Type> types;
    if (failed(checkGranularities(op)) ||
        failed(typeConverter->convertTypes(op->getResultTypes(), types)))
      return failure();

    ImplicitLocOpBuilder b(op->getLoc(), rewriter);
    Parts parts = lowerOp(b, op, operands);
    for (auto [part, type] : llvm::zip_equal(parts, types))
      part = castTensor(b, part, type);
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};
} // namespace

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
}

void quant_ops::populateQuantOpsToLinalgPatterns(const TypeConverter &converter,
                                                 RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (isa<QuantOpsDialect>(name.getDialect()))
      patterns.add<LowerToLinalg>(converter, name.getStringRef(), context);
}

static bool hasLegalTypes(const TypeConverter &converter, Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return converter.isLegal(op) &&
         (!function || converter.isLegal(function.getFunctionType())) &&
         llvm::all_of(op->getRegions(), [&](Region &region) {
           return converter.isLegal(&region);
         });
}

static LogicalResult applyConversion(Operation *root) {
  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  populateQuantOpsTypeConversions(converter);
  RewritePatternSet patterns(root->getContext());
  populateQuantOpsToLinalgPatterns(converter, patterns);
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

LogicalResult quant_ops::convertToLinalg(Operation *root, bool cleanUp) {
  DenseSet<Operation *> alreadyUnused;
  WalkResult checked = root->walk([&](Operation *op) -> WalkResult {
    if (isa_and_present<QuantOpsDialect>(op->getDialect()))
      return verifyConstantParameters(op);
    if (op->use_empty())
      alreadyUnused.insert(op);
    return success();
  });
  if (checked.wasInterrupted())
    return failure();
  inlineLookups(root);

  // The conversion frees no op until it has built all of its own, so none of
  // those can have an address from this set.
  DenseSet<Operation *> old;
  if (cleanUp)
    root->walk([&](Operation *op) { old.insert(op); });
  if (failed(applyConversion(root)))
    return failure();
  // Such as the scale of an accumulator whose storage alone is read.
  eraseDeadOps(root, alreadyUnused);
  if (cleanUp)
    cleanUpAround(root, [&](Operation *op) { return !old.contains(op); });
  return success();
}

namespace {
struct ConvertQuantOpsToLinalg
    : quant_ops::impl::ConvertQuantOpsToLinalgPassBase<
          ConvertQuantOpsToLinalg> {
  void runOnOperation() override {
    if (failed(convertToLinalg(getOperation(), /*cleanUp=*/false)))
      signalPassFailure();
  }
};
} // namespace
