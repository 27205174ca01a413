//===- PartsPattern.cpp - What the lowerings of all ops share -------------===//

#include "Conversion/QuantOpsToLinalg/PartsPattern.h"

#include "Dialect/Constants.h"
#include "Dialect/Constraints.h"
#include "Dialect/Shapes.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "quant-ops/Dialect/GranularityHandler.h"

using namespace mlir;
using namespace mlir::quant_ops;

static size_t countConverted(Value value) {
  QuantizedTensorType type = getQuantizedType(value);
  return type ? countParts(type) : 1;
}

LogicalResult quant_ops::checkOperands(Operation *op,
                                       ArrayRef<ValueRange> operands,
                                       ConversionPatternRewriter &rewriter) {
  for (auto [operand, parts] : llvm::zip(op->getOperands(), operands))
    if (parts.size() != countConverted(operand))
      return rewriter.notifyMatchFailure(
          op, "the type converter does not split an operand as "
              "populateQuantOpsTypeConversions does");
  return verifyConstantParameters(op);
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

LogicalResult
quant_ops::replaceWithParts(Operation *op, const TypeConverter &converter,
                            ConversionPatternRewriter &rewriter,
                            function_ref<Parts(ImplicitLocOpBuilder &)> lower) {
  if (Value replacement = lowerWithHandler(rewriter, op)) {
    Type expected = op->getResult(0).getType();
    if (replacement.getType() != expected)
      return op->emitOpError("was lowered by a handler to ")
             << replacement.getType() << ", which must be " << expected;
    rewriter.replaceOp(op, replacement);
    return success();
  }
  SmallVector<Type> types;
  if (failed(converter.convertTypes(op->getResultTypes(), types)) ||
      types.size() != countConverted(op->getResult(0)))
    return rewriter.notifyMatchFailure(
        op, "the type converter does not split the result as "
            "populateQuantOpsTypeConversions does");
  if (failed(checkGranularities(op)))
    return failure();

  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  Parts parts = lower(b);
  llvm::erase(parts, Value());
  for (auto [part, type] : llvm::zip_equal(parts, types))
    part = castTensor(b, part, type);
  rewriter.replaceOpWithMultiple(op, {parts});
  return success();
}

Value quant_ops::widenZeroPoint(ImplicitLocOpBuilder &b, Operation *op,
                                Value zeroPoint) {
  Type element = zeroPoint ? getElementTypeOrSelf(zeroPoint) : Type();
  if (!element || !element.isInteger() || element.isInteger(32))
    return zeroPoint;
  bool isUnsigned =
      isUnsignedZeroPoint(element, getQuantizedType(op->getResult(0)));
  return mapElements(b, zeroPoint, [&](ValueRange z) {
    return resizeInteger(b, z[0], b.getI32Type(), isUnsigned);
  });
}
