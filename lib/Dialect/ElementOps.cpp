//===- ElementOps.cpp - Verifiers of the element-wise ops -----------------===//

#include "Dialect/Constraints.h"
#include "Dialect/HostAttributes.h"
#include "Dialect/Shapes.h"
#include "Numerics/Codes.h"
#include "Numerics/Tables.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops;

LogicalResult quant_ops::verifySizesAndSpelling(Operation *op) {
  // MLIR would keep `stride` or `transpose_a` as discardable, without effect.
  for (NamedAttribute attr : op->getDiscardableAttrs())
    if (StringAttr known = findSimilarAttribute(op, attr.getName()))
      return op->emitOpError() << "has no attribute " << attr.getName()
                               << "; did you mean " << known << "?";
  if (std::optional<std::string> violation = SizeRules(op).findViolation())
    return op->emitOpError(*violation);
  return success();
}

/// P1.
static LogicalResult verifySameRank(Operation *op) {
  size_t input = getShapeOf(op->getOperand(0)).size();
  size_t result = getShapeOf(op->getResult(0)).size();
  if (input != result)
    return op->emitOpError()
           << "the rank of the result (" << result
           << ") must equal that of the input (" << input << ")";
  return success();
}

/// P2, P3: all but the sizes.
static LogicalResult verifyParameter(Operation *op, StringRef name, Type actual,
                                     Type expected) {
  auto actualTensor = dyn_cast<RankedTensorType>(actual);
  auto expectedTensor = dyn_cast<RankedTensorType>(expected);
  Type element = actualTensor ? actualTensor.getElementType() : actual;
  bool anyWidth = getElementTypeOrSelf(expected).isInteger();
  bool elementFits = anyWidth
                         ? element.isSignlessInteger() && !element.isInteger(0)
                         : element == getElementTypeOrSelf(expected);
  bool rankFits = expectedTensor ? actualTensor && actualTensor.getRank() ==
                                                       expectedTensor.getRank()
                                 : !actualTensor;
  if (elementFits && rankFits)
    return success();
  return op->emitOpError() << "the " << name << " (" << actual << ") must be "
                           << expected
                           << (anyWidth ? ", or that at another width" : "");
}

static LogicalResult verifyParameters(ParameterizedOpInterface op) {
  QuantizedTensorType type = getQuantizedType(op->getResult(0));
  Value zeroPoint = op.getZeroPoint();
  if (zeroPoint && type.isSymmetric())
    return op->emitOpError("takes no zero point, as the result is symmetric");
  if (!zeroPoint && type.hasOffset())
    return op->emitOpError("needs an offset of type ")
           << type.getZeroPointPartType();
  if (!zeroPoint && !type.isSymmetric())
    return op->emitOpError("needs a zero point of type ")
           << type.getZeroPointPartType() << ", or a 'symmetric' result";
  return failure(
      failed(verifySameRank(op)) ||
      failed(verifyParameter(op, "scale", op.getScale().getType(),
                             type.getScalePartType())) ||
      (zeroPoint &&
       failed(verifyParameter(op, getThirdPartName(type), zeroPoint.getType(),
                              type.getZeroPointPartType()))) ||
      failed(verifySizesAndSpelling(op)));
}

//===----------------------------------------------------------------------===//
// make_*, int_repr, scale, zero_point
//===----------------------------------------------------------------------===//

static StringRef getMakeOpName(QuantizedTensorType type) {
  return TypeSwitch<Attribute, StringRef>(type.getGranularity())
      .Case([](PerTensorAttr) { return MakePerTensorOp::getOperationName(); })
      .Case([](PerChannelAttr) { return MakePerChannelOp::getOperationName(); })
      .Case([](PerBlockAttr) { return MakePerBlockOp::getOperationName(); })
      .Default([](Attribute) { return MakeCustomOp::getOperationName(); });
}

Value quant_ops::makeQuantized(OpBuilder &builder, Location loc,
                               QuantizedTensorType type, QuantizedParts parts) {
  SmallVector<Value, 3> operands = {parts.storage, parts.scale};
  if (parts.zeroPoint)
    operands.push_back(parts.zeroPoint);
  StringAttr name = builder.getStringAttr(getMakeOpName(type));
  return builder.create(loc, name, operands, type)->getResult(0);
}

QuantizedParts quant_ops::getParts(OpBuilder &builder, Location loc,
                                   Value quantized) {
  QuantizedParts parts;
  parts.storage = builder.createOrFold<IntReprOp>(loc, quantized);
  parts.scale = builder.createOrFold<ScaleOp>(loc, quantized);
  if (!getQuantizedType(quantized).isSymmetric())
    parts.zeroPoint = builder.createOrFold<ZeroPointOp>(loc, quantized);
  return parts;
}

static LogicalResult verifyMake(ParameterizedOpInterface op) {
  QuantizedTensorType type = getQuantizedType(op->getResult(0));
  // M1
  if (op->getName().getStringRef() != getMakeOpName(type))
    return op->emitOpError()
           << "cannot make a result of granularity " << type.getGranularity()
           << "; use '" << getMakeOpName(type) << "'";
  // M2
  Type actual = getElementTypeOrSelf(op.getInput());
  Type expected = type.getStorageTensorType().getElementType();
  if (actual != expected)
    return op->emitOpError() << "the storage's element type (" << actual
                             << ") must be " << expected;
  return verifyParameters(op);
}

LogicalResult MakePerTensorOp::verify() { return verifyMake(*this); }
LogicalResult MakePerChannelOp::verify() { return verifyMake(*this); }
LogicalResult MakePerBlockOp::verify() { return verifyMake(*this); }
LogicalResult MakeCustomOp::verify() { return verifyMake(*this); }

/// A1.
static LogicalResult verifyPart(Operation *op, Type expected) {
  Type actual = op->getResult(0).getType();
  if (actual != expected)
    return op->emitOpError()
           << "the result (" << actual << ") must be " << expected;
  return success();
}

LogicalResult IntReprOp::verify() {
  return verifyPart(*this, getInput().getType().getStorageTensorType());
}

LogicalResult ScaleOp::verify() {
  return verifyPart(*this, getInput().getType().getScalePartType());
}

LogicalResult ZeroPointOp::verify() {
  // A2
  if (getInput().getType().isSymmetric())
    return emitOpError() << "needs an operand with a zero point, but "
                         << getInput().getType() << " is symmetric";
  return verifyPart(*this, getInput().getType().getZeroPointPartType());
}

//===----------------------------------------------------------------------===//
// quantize, quantize_dynamic, dequantize, requantize
//===----------------------------------------------------------------------===//

/// Q1, Q2.
template <typename OpTy>
static LogicalResult verifyCodeRange(OpTy op) {
  QuantizedTensorType type = op.getType();
  if (!type.hasIntegerStorage()) {
    if (op.getQmin() || op.getQmax())
      return op.emitOpError("qmin and qmax need integer storage, not ")
             << type.getStorageType();
    return success();
  }
  if (type.getTable() && (op.getQmin() || op.getQmax()))
    return op.emitOpError(op.getQmin() ? "qmin" : "qmax")
           << " needs a result without a table";
  auto [qmin, qmax] = op.getCodeRange();
  if (qmin > qmax || qmin < type.getStorageMin() || qmax > type.getStorageMax())
    return op.emitOpError()
           << "qmin (" << qmin << ") and qmax (" << qmax
           << ") must be in order, and in the storage range "
           << type.getStorageMin() << ".." << type.getStorageMax();
  return success();
}

LogicalResult QuantizeOp::verify() {
  // Q2
  if (getReciprocal() || getZeroPointFirst()) {
    QuantizedTensorType type = getType();
    StringRef name = getReciprocal() ? "reciprocal" : "zero_point_first";
    if (!type.hasIntegerStorage())
      return emitOpError(name)
             << " needs integer storage, not " << type.getStorageType();
    if (type.hasOffset() || type.getTable())
      return emitOpError(name)
             << " needs a result without " << describeNonUniform(type);
  }
  return failure(failed(verifyCodeRange(*this)) ||
                 failed(verifyParameters(*this)));
}

LogicalResult QuantizeDynamicOp::verify() {
  if (failed(verifySameRank(*this)) || failed(verifyCodeRange(*this)))
    return failure();
  if (DenseElementsAttr table = getType().getTable()) {
    // D1
    if (getLargestEntry(table) == 0)
      return emitOpError("needs a table with an entry that is not 0");
  } else if (getType().hasIntegerStorage()) {
    auto [qmin, qmax] = getCodeRange();
    // D1
    if (getType().isSymmetric() && getType().isUnsigned())
      return emitOpError("a symmetric result needs signed storage, not ")
             << getType().getStorageType();
    if (getType().isSymmetric() && qmax <= 0)
      return emitOpError("qmax (")
             << qmax << ") must be positive for a symmetric result";
    // D2
    if (qmin == qmax)
      return emitOpError("qmin (")
             << qmin << ") must be less than qmax (" << qmax << ")";
  }
  return verifySizesAndSpelling(*this);
}

LogicalResult DequantizeOp::verify() {
  return failure(failed(verifySameRank(*this)) ||
                 failed(verifySizesAndSpelling(*this)));
}

/// R4 to R6.
static LogicalResult verifyMultiplier(RequantizeOp op) {
  if (!op.getMultiplier() && !op.getShift())
    return success();
  if (!op.getMultiplier() || !op.getShift() || !op.getRounding())
    return op.emitOpError("a given multiplier or shift needs all of "
                          "'multiplier', 'shift' and 'rounding', but '")
           << (!op.getMultiplier() ? "multiplier"
               : !op.getShift()    ? "shift"
                                   : "rounding")
           << "' is missing";

  ArrayRef<int32_t> multipliers = *op.getMultiplier(), shifts = *op.getShift();
  if (multipliers.size() != shifts.size())
    return op.emitOpError("the numbers of multipliers (")
           << multipliers.size() << ") and of shifts (" << shifts.size()
           << ") must be equal";
  QuantizedTensorType finer =
      op.getType().isPerTensor() ? op.getInput().getType() : op.getType();
  SmallVector<int64_t> shape = finer.getParameterShape();
  if (multipliers.size() != 1 &&
      (ShapedType::isDynamicShape(shape) ||
       llvm::product_of(shape) != llvm::size(multipliers)))
    return op.emitOpError("the number of multipliers (")
           << multipliers.size()
           << ") must be 1, or the static number of scales ("
           << finer.getScalePartType() << ")";

  for (auto [multiplier, shift] : llvm::zip_equal(multipliers, shifts)) {
    if (multiplier < 0)
      return op.emitOpError("the multiplier (")
             << multiplier << ") must not be negative";
    if (shift < Multiplier::kMinShift || shift > Multiplier::kMaxShift)
      return op.emitOpError("the shift (")
             << shift << ") must be in " << Multiplier::kMinShift << ".."
             << Multiplier::kMaxShift;
  }
  return success();
}

LogicalResult RequantizeOp::verify() {
  QuantizedTensorType from = getInput().getType(), to = getType();
  // R1
  for (QuantizedTensorType type : {from, to})
    if (!type.isUniformInteger())
      return emitOpError("needs integer storage and zero points, and no offset "
                         "or table, but has ")
             << type << "; use dequantize and quantize";
  // R2
  if (!from.isPerTensor() && !to.isPerTensor() &&
      from.getGranularity() != to.getGranularity())
    return emitOpError("the granularities (")
           << from.getGranularity() << " and " << to.getGranularity()
           << ") must be equal, unless one is per tensor";
  return failure(failed(verifyCodeRange(*this)) ||
                 failed(verifyParameters(*this)) ||
                 failed(verifyMultiplier(*this)));
}

//===----------------------------------------------------------------------===//
// pack, unpack
//===----------------------------------------------------------------------===//

LogicalResult PackOp::verify() { return verifySizesAndSpelling(*this); }

LogicalResult UnpackOp::verify() {
  // K2
  if (getDynamicSizes().size() != getType().getNumDynamicDims())
    return emitOpError("the number of size operands (")
           << getDynamicSizes().size()
           << ") must equal the result's dynamic dimensions ("
           << getType().getNumDynamicDims() << ")";
  return verifySizesAndSpelling(*this);
}
