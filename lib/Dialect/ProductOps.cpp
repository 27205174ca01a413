//===- ProductOps.cpp - conv, conv_transpose and matmul -------------------===//

#include "Dialect/Constraints.h"
#include "Dialect/Shapes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops;

using OptionalArray = std::optional<ArrayRef<int64_t>>;

//===----------------------------------------------------------------------===//
// Channels
//===----------------------------------------------------------------------===//

unsigned ConvOp::getResultChannelAxis() {
  return getChannelsLast() ? getShapeOf(getResult()).size() - 1 : 1;
}
unsigned ConvTransposeOp::getResultChannelAxis() {
  return getChannelsLast() ? getShapeOf(getResult()).size() - 1 : 1;
}
unsigned MatmulOp::getResultChannelAxis() {
  return getShapeOf(getResult()).size() - 1;
}

unsigned ConvOp::getRhsChannelAxis() { return 0; }
unsigned ConvTransposeOp::getRhsChannelAxis() { return 1; }
unsigned MatmulOp::getRhsChannelAxis() {
  return getShapeOf(getRhs()).size() - (getTransposeB() ? 2 : 1);
}

bool quant_ops::hasOneParameterPerSum(ProductOpInterface op,
                                      unsigned operandNumber) {
  QuantizedTensorType type = getQuantizedType(op->getOperand(operandNumber));
  bool isRhs = operandNumber == 1;
  if (auto matmul = dyn_cast<MatmulOp>(*op))
    return !type.getRunLength(type.getRank() -
                              (isRhs && !matmul.getTransposeB() ? 2 : 1));

  ConvGeometry conv(op);
  for (unsigned i = 0; i < conv.spatialRank; ++i)
    if (type.getRunLength(isRhs ? 2 + i : conv.getSpatialDim(i)))
      return false;
  if (isRhs && !conv.transposed)
    return !type.getRunLength(1);
  // This dimension holds all groups, and a sum covers only one of them.
  unsigned dim = isRhs ? 0 : conv.getChannelDim();
  std::optional<int64_t> run = type.getRunLength(dim);
  int64_t channels = type.getShape()[dim];
  return !run || (channels >= conv.groups && channels % conv.groups == 0 &&
                  *run % (channels / conv.groups) == 0);
}

//===----------------------------------------------------------------------===//
// Forms
//===----------------------------------------------------------------------===//

static bool dependsOnlyOnOutputChannel(ProductOpInterface op) {
  QuantizedTensorType type = getQuantizedType(op.getRhs());
  if (!type.getIndexMap() || !hasOneParameterPerSum(op, 1))
    return false;
  return !isa<MatmulOp>(op) ||
         llvm::none_of(llvm::seq<unsigned>(type.getRank() - 2),
                       [&](unsigned dim) { return type.getRunLength(dim); });
}

static LogicalResult verifyAccumulatorForm(ProductOpInterface op,
                                           QuantizedTensorType result) {
  auto fail = [&] { return op->emitOpError("the accumulator form needs "); };
  StringRef hint = "; a float result would allow it";
  // F2
  for (Value operand : {op.getLhs(), op.getRhs()}) {
    QuantizedTensorType type = getQuantizedType(operand);
    if (!type || !type.isUniformInteger())
      return fail() << "operands with integer storage and zero points, and no "
                       "offset or table, but "
                       "one is "
                    << operand.getType() << hint;
  }
  // F3
  QuantizedTensorType lhs = getQuantizedType(op.getLhs());
  QuantizedTensorType rhs = getQuantizedType(op.getRhs());
  if (!lhs.isPerTensor())
    return fail() << "a per-tensor input, but it is " << lhs.getGranularity()
                  << hint;
  if (!dependsOnlyOnOutputChannel(op))
    return fail() << "weight parameters that depend only on the output "
                     "channel (axis "
                  << op.getRhsChannelAxis() << "), but they are "
                  << rhs.getGranularity() << hint;
  // F4
  QuantizedTensorType expected = getAccumulatorType(op, result.getShape());
  if (result != expected)
    return fail() << "the result " << expected << ", but it is " << result;
  return success();
}

static LogicalResult verifyForm(ProductOpInterface op) {
  QuantizedTensorType result = getQuantizedType(op->getResult(0));
  // F1
  if (Value bias = op.getBias()) {
    Type element = getElementTypeOrSelf(bias);
    if (element.isInteger() != bool(result))
      return op->emitOpError() << "the bias (" << element << ") must be "
                               << (result ? "i32 in the accumulator form"
                                          : "float in the real form");
  }
  if (failed(verifySizesAndSpelling(op)))
    return failure();
  return result ? verifyAccumulatorForm(op, result) : success();
}

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

/// C2, C3.
static LogicalResult verifyArray(Operation *op, StringRef name,
                                 OptionalArray array, size_t count,
                                 int64_t min) {
  if (!array)
    return success();
  if (array->size() != count)
    return op->emitOpError() << "the number of entries in " << name << " ("
                             << array->size() << ") must be " << count;
  for (int64_t value : *array)
    if (value < min || value > INT32_MAX)
      return op->emitOpError()
             << name << " (" << *array << ") must be "
             << (min ? "positive" : "at least 0") << " and below 2^31";
  return success();
}

template <typename OpTy>
static LogicalResult verifyConvolutionAttributes(OpTy op) {
  // C1
  size_t rank = getShapeOf(op.getLhs()).size();
  size_t weightRank = getShapeOf(op.getRhs()).size();
  size_t resultRank = getShapeOf(op.getResult()).size();
  if (rank < 3 || rank > 5 || weightRank != rank || resultRank != rank)
    return op.emitOpError("the ranks of the input (")
           << rank << "), the weight (" << weightRank << ") and the result ("
           << resultRank << ") must be all 3, all 4 or all 5";
  size_t n = rank - 2;
  int64_t groups = op.getGroups();
  return failure(
      failed(verifyArray(op, "strides", op.getStrides(), n, 1)) ||
      failed(verifyArray(op, "dilations", op.getDilations(), n, 1)) ||
      failed(verifyArray(op, "padding", op.getPadding(), 2 * n, 0)) ||
      failed(verifyArray(op, "groups", ArrayRef(groups), 1, 1)));
}

LogicalResult ConvOp::verify() {
  if ((*this)->getDiscardableAttr("output_padding"))
    return emitOpError("takes no output_padding; only conv_transpose does");
  return failure(failed(verifyConvolutionAttributes(*this)) ||
                 failed(verifyForm(*this)));
}

LogicalResult ConvTransposeOp::verify() {
  if (failed(verifyConvolutionAttributes(*this)) ||
      failed(verifyArray(*this, "output_padding", getOutputPadding(),
                         getShapeOf(getLhs()).size() - 2, 0)))
    return failure();
  // C7
  ConvGeometry conv(*this);
  for (auto [extra, stride, dilation] :
       llvm::zip(conv.outputPadding, conv.strides, conv.dilations))
    if (extra >= std::max(stride, dilation))
      return emitOpError("output_padding (")
             << extra << ") must be less than the stride (" << stride
             << ") or the dilation (" << dilation << ")";
  return verifyForm(*this);
}

LogicalResult MatmulOp::verify() {
  // X1
  size_t lhs = getShapeOf(getLhs()).size(), rhs = getShapeOf(getRhs()).size();
  size_t result = getShapeOf(getResult()).size();
  if (lhs < 2 || rhs < 2)
    return emitOpError("the ranks of the operands (")
           << lhs << " and " << rhs << ") must be at least 2";
  if (result != std::max(lhs, rhs))
    return emitOpError("the rank of the result (")
           << result << ") must be the greater of the operands' ranks ("
           << std::max(lhs, rhs) << ")";
  return verifyForm(*this);
}
