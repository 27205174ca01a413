//===- QuantizedOps.cpp - Ops on codes with their parameters --------------===//

#include "Import/Onnx/Ops/Operands.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

/// The parameters that start at input `first`.
static ParameterInputs getParameters(Node &n, size_t first, int64_t axis = 1) {
  return {n.input(first), n.input(first + 1), axis};
}

/// The tensor at input `first`, with the parameters that follow it.
static Value attachInput(Node &n, size_t first, int64_t axis = 1) {
  if (!n.input(first))
    n.error() << "input " << first << " is missing";
  return attach(n, n.input(first), getParameters(n, first + 1, axis));
}

static LogicalResult checkIsScalar(Node &n, Tensor parameter) {
  if (!parameter || parameter.size() == 1)
    return success();
  return n.error() << "the result's scale and zero point must be scalars, not "
                   << n.describeShape(parameter);
}

/// Without a zero point, the result has the type of `like`.
static Tensor quantizeResult(Node &n, Value y, size_t first, Tensor like) {
  Tensor zeroPoint = n.input(first + 1);
  if (!y || failed(checkIsScalar(n, n.input(first))) ||
      failed(checkIsScalar(n, zeroPoint)))
    return {};
  return quantize(n, y, (zeroPoint ? zeroPoint : like).element(),
                  getParameters(n, first));
}

/// The element type of a product, or null if it can be an accumulator.
static Type getRealType(Node &n, Value lhs, Value rhs) {
  QuantizedTensorType left = getQuantizedType(lhs),
                      right = getQuantizedType(rhs);
  if (left.isPerTensor() && left.hasIntegerStorage() &&
      right.hasIntegerStorage())
    return {};
  return n.b.getF32Type();
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

static LogicalResult linearConv(Node &n) {
  Value x = attachInput(n, 0), w = attachInput(n, 3, /*axis=*/0);
  if (!x || !w)
    return failure();
  return n.addOutput(
      quantizeResult(n, importConv(n, x, w, n.input(8), {}), 6, n.input(0)));
}

static LogicalResult linearMatmul(Node &n) {
  MatrixOperands operands(n.b, n.input(0), n.input(3));
  Value lhs = attach(n, operands.lhs, getParameters(n, 1, /*axis=*/-2));
  Value rhs = attach(n, operands.rhs, getParameters(n, 4, /*axis=*/-1));
  if (!lhs || !rhs)
    return failure();
  Type realType =
      n.input(7).isFloat() ? n.b.getF32Type() : getRealType(n, lhs, rhs);
  Tensor y =
      quantizeResult(n, importMatmul(n, lhs, rhs, {}, realType), 6, n.input(0));
  return n.addOutput(operands.restore(n.b, y));
}

static LogicalResult linearGemm(Node &n) {
  LayerBuilder &b = n.b;
  Tensor bias = n.input(6);
  bool transposeRhs = n.getInt("transB", 0);
  if (failed(n.checkRank(n.input(0), 2, 2)) ||
      failed(n.checkRank(n.input(3), 2, 2)))
    return failure();
  if (n.getInt("transA", 0))
    n.inputs[0] = b.transpose(n.input(0), {1, 0});
  int64_t axis = transposeRhs ? 0 : 1;
  Index columns = b.size(n.input(3), axis);
  if (bias && failed(n.checkFits(bias, {1, columns})))
    return failure();
  if (bias)
    bias = b.broadcast(b.flatten(bias), columns);
  Value lhs = attachInput(n, 0), rhs = attachInput(n, 3, axis), y;
  if (!lhs || !rhs || !(y = importMatmul(n, lhs, rhs, bias, {}, transposeRhs)))
    return failure();
  float alpha = n.getFloat("alpha", 1);
  // The zero point alone decides whether the result is quantized. As in ONNX
  // Runtime, a float result is still divided by a scale that is given.
  bool isQuantized = bool(n.input(8));
  if (alpha != 1 || !isQuantized)
    y = b.scale(dequantize(n.b, y, b.getF32Type()), alpha);
  Tensor scale = n.input(7);
  if (isQuantized) {
    if (!scale)
      n.inputs[7] = b.wrap(createNumber(b, b.getF32Type(), 1));
    return n.addOutput(quantizeResult(n, y, 7, n.input(0)));
  }
  if (!scale)
    return n.addOutput(y);
  if (failed(checkIsScalar(n, scale)))
    return failure();
  scale = b.cast(b.reshape(scale, {}), {b.getF32Type()});
  return n.addOutput(b.map<arith::DivFOp>({y, scale}));
}

/// Gives `codes` a scale of 1. A zero point that varies other than along
/// `channelAxis` is subtracted first, in 16 bits.
static Value attachUnitScale(Node &n, Tensor codes, Tensor zeroPoint,
                             std::optional<int64_t> channelAxis) {
  LayerBuilder &b = n.b;
  if (!codes.scalarType().isInteger(8)) {
    n.error() << "takes 8-bit integers, not " << codes.scalarType();
    return {};
  }
  Tensor one = b.wrap(createNumber(b, b.getF32Type(), 1));
  if (!zeroPoint || zeroPoint.size() == 1 ||
      (channelAxis && zeroPoint.rank() == 1))
    return attach(n, codes, {one, zeroPoint, channelAxis.value_or(0)});
  if (zeroPoint.rank() == 1)
    zeroPoint = b.reshape(zeroPoint, {b.size(zeroPoint, 0), 1});
  if (failed(n.checkFits(zeroPoint, b.sizes(codes))))
    return {};
  ElementType wide{b.getI16Type()};
  codes = b.map<arith::SubIOp>({b.cast(codes, wide), b.cast(zeroPoint, wide)});
  return attach(n, codes, {one, {}});
}

static LogicalResult integerConv(Node &n) {
  Value x = attachUnitScale(n, n.input(0), n.input(2), 1);
  Value w = attachUnitScale(n, n.input(1), n.input(3), 0);
  if (!x || !w)
    return failure();
  return n.addOutput(getCodes(n.b, importConv(n, x, w, {}, {})));
}

static LogicalResult integerMatmul(Node &n) {
  MatrixOperands operands(n.b, n.input(0), n.input(1));
  Value lhs = attachUnitScale(n, operands.lhs, n.input(2), std::nullopt);
  Value rhs = attachUnitScale(n, operands.rhs, n.input(3), -1);
  if (!lhs || !rhs)
    return failure();
  Tensor y = getCodes(n.b, importMatmul(n, lhs, rhs, {}, {}));
  return n.addOutput(operands.restore(n.b, y));
}

/// Multiplies `lhs`, which is the first of `operands` quantized, by the second
/// with `parameters`. The result is in floats.
static LogicalResult multiplyToFloats(Node &n, const MatrixOperands &operands,
                                      Value lhs, ParameterInputs parameters,
                                      Tensor bias) {
  Value rhs = lhs ? attach(n, operands.rhs, parameters) : Value();
  if (!rhs ||
      failed(n.checkSizes(bias, "the bias", n.b.sizes(operands.rhs).back())))
    return failure();
  Tensor y = importMatmul(n, lhs, rhs, n.b.refine(bias),
                          parameters.scale.scalarType());
  return n.addOutput(operands.restore(n.b, y));
}

static LogicalResult dynamicQuantizeMatmul(Node &n) {
  MatrixOperands operands(n.b, n.input(0), n.input(1));
  return multiplyToFloats(n, operands, quantizeDynamically(n.b, operands.lhs),
                          getParameters(n, 2, /*axis=*/-1), n.input(4));
}

static LogicalResult integerMatmulToFloat(Node &n) {
  MatrixOperands operands(n.b, n.input(0), n.input(1));
  // ONNX Runtime's fusion may leave the two scales in either order.
  if (n.input(2).size() != 1 && n.input(3).size() == 1)
    std::swap(n.inputs[2], n.inputs[3]);
  Value lhs = attach(n, operands.lhs, {n.input(2), n.input(4), /*axis=*/-2});
  return multiplyToFloats(n, operands, lhs,
                          {n.input(3), n.input(5), /*axis=*/-1}, n.input(6));
}

//===----------------------------------------------------------------------===//
// A dequantize, a float op and a quantize
//===----------------------------------------------------------------------===//

/// Runs `opType` on the inputs at `operands`, each followed by its parameters,
/// and quantizes with those at `result`.
static LogicalResult importOnFloats(Node &n, StringRef opType,
                                    ArrayRef<size_t> operands, size_t result,
                                    bool channelsLast = false) {
  SmallVector<Tensor> inputs = n.inputs, reals;
  for (size_t first : operands) {
    reals.push_back(dequantize(n.b, attachInput(n, first), n.b.getF32Type()));
    if (!reals.back())
      return failure();
  }
  channelsLast &= reals.front().rank() > 2;
  Shape toLast;
  if (channelsLast) {
    toLast = getChannelsLastOrder(reals.front().rank());
    reals.front() =
        n.b.transpose(reals.front(), invertPermutationVector(toLast));
  }
  if (opType == "Where")
    reals.insert(reals.begin(), n.input(0));
  n.inputs = reals;
  if (failed(n.importWith(*findImporter(opType))))
    return failure();
  n.inputs = inputs;
  Tensor y = n.outputs.pop_back_val();
  return n.addOutput(quantizeResult(n,
                                    channelsLast ? n.b.transpose(y, toLast) : y,
                                    result, n.input(operands.front())));
}

static LogicalResult linearUnary(Node &n) {
  return importOnFloats(n, n.getOpType().split("QLinear").second, 0, 3);
}

static LogicalResult linearBinary(Node &n) {
  return importOnFloats(n, n.getOpType().split("QLinear").second, {0, 3}, 6);
}

static LogicalResult linearPool(Node &n) {
  return importOnFloats(n, n.getOpType().split("QLinear").second, 0, 3,
                        n.getInt("channels_last", 0));
}

static LogicalResult linearSoftmax(Node &n) {
  n.opset = n.getInt("opset", 13);
  return linearUnary(n);
}

static LogicalResult linearConcat(Node &n) {
  SmallVector<size_t> operands;
  for (size_t first = 2; first < n.inputs.size(); first += 3)
    operands.push_back(first);
  return importOnFloats(n, "Concat", operands, 0);
}

static LogicalResult linearWhere(Node &n) {
  return importOnFloats(n, "Where", {1, 4}, 7);
}

ArrayRef<OpImporter> onnx::getQuantizedOps() {
  static const OpImporter ops[] = {
      {"ConvInteger", "AA|AA", integerConv},
      {"MatMulInteger", "AA|AA", integerMatmul},
      {"QLinearConv", "ASAASASA|I", linearConv},
      {"QLinearMatMul", "ASAASASA", linearMatmul},
      {"com.microsoft.DynamicQuantizeMatMul", "FAF|AF", dynamicQuantizeMatmul},
      {"com.microsoft.MatMulIntegerToFloat", "AAFF|AAF", integerMatmulToFloat},
      {"com.microsoft.QGemm", "ASAAS|AISA", linearGemm},
      {"com.microsoft.QLinearAdd", "AS|AASASA", linearBinary},
      {"com.microsoft.QLinearAveragePool", "AS|ASA", linearPool},
      {"com.microsoft.QLinearConcat", "SAAS|A*", linearConcat},
      {"com.microsoft.QLinearGlobalAveragePool", "AS|ASA", linearPool},
      {"com.microsoft.QLinearLeakyRelu", "AS|ASA", linearUnary},
      {"com.microsoft.QLinearMul", "AS|AASASA", linearBinary},
      {"com.microsoft.QLinearSigmoid", "AS|ASA", linearUnary},
      {"com.microsoft.QLinearSoftmax", "AS|ASA", linearSoftmax},
      {"com.microsoft.QLinearWhere", "BASAASASA", linearWhere}};
  return ops;
}
