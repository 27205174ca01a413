//===- Quantization.cpp - ONNX's parameters as quant_ops types ------------===//

#include "Import/Onnx/Ops/Operands.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

static bool isKnownZero(Tensor tensor) {
  if (auto unpack = tensor.getDefiningOp<UnpackOp>())
    tensor = Tensor(unpack.getInput());
  return matchPattern(tensor, m_Zero()) ||
         matchPattern(tensor, m_AnyZeroFloat());
}

/// ONNX requires the zero point of floats and of int32 to be 0. One that is not
/// a constant is checked when the model runs.
static LogicalResult checkIsZero(Node &n, Tensor zeroPoint) {
  LayerBuilder &b = n.b;
  zeroPoint = n.fold(zeroPoint, maxEvaluated);
  if (zeroPoint.size() == 0 || isKnownZero(zeroPoint))
    return success();
  std::string rule =
      llvm::formatv("the zero point of {0} must be 0", zeroPoint.scalarType());
  if (matchPattern(zeroPoint, m_Constant()))
    return n.error() << rule;
  if (zeroPoint.isFloat()) {
    Tensor one = b.wrap(createNumber(b, b.getF32Type(), 1));
    zeroPoint =
        dequantize(n.b, attach(n, zeroPoint, {one, {}}), b.getF32Type());
    if (!zeroPoint)
      return failure();
  }
  auto isZero = [&](Value z) {
    return b.isEqual(z, createZero(b, z.getType()));
  };
  n.assertAll(zeroPoint, isZero, rule);
  return success();
}

/// Whether `parameter` is a vector for `axis` of a tensor of `rank`, or
/// broadcasts as one.
static bool liesAlong(Tensor parameter, int64_t rank, int64_t axis) {
  int64_t own = parameter.rank() == 1 ? 0 : axis + parameter.rank() - rank;
  return own >= 0 && llvm::all_of(llvm::seq(parameter.rank()), [&](int64_t i) {
           return i == own || parameter.size(i) == 1;
         });
}

/// Returns the granularity, after giving the parameters the shape it expects.
static GranularityAttrInterface getGranularity(Node &n, ArrayRef<Index> shape,
                                               ParameterInputs &parameters) {
  auto &[scale, zeroPoint, axis, blockSize] = parameters;
  auto rank = static_cast<int64_t>(shape.size());
  // Files give a scalar the shape [1], and leave the axis out of range.
  if (scale.size() == 1 && (!zeroPoint || zeroPoint.size() == 1))
    return n.b.getAttr<PerTensorAttr>();
  std::optional<Shape> axes = n.normalizeAxes(axis, rank);
  if (!axes)
    return {};
  axis = axes->front();
  if (blockSize < 0 || blockSize > INT32_MAX) {
    n.error() << "block_size (" << blockSize
              << ") must be at least 0 and below 2^31";
    return {};
  }
  Sizes expected{shape[axis]};
  Shape blocks(shape.size(), 1);
  if (blockSize > 0) {
    expected.assign(shape);
    expected[axis] = shape[axis].ceilDiv(blockSize);
    blocks[axis] = blockSize;
  }
  for (Tensor *parameter : {&scale, &zeroPoint}) {
    if (!*parameter)
      continue;
    if (parameter->size() == 1) {
      *parameter = n.b.broadcast(n.b.reshape(*parameter, {}), expected);
    } else {
      Sizes given = n.b.sizes(*parameter);
      std::string rule = llvm::formatv(
          "the parameters of {0} along axis {1} must have shape {2}, not {3}",
          n.describeShape(shape), axis, n.describeShape(expected),
          n.describeShape(given));
      if (blockSize == 0 && liesAlong(*parameter, rank, axis))
        given = {getProduct(given)};
      if (failed(n.checkEqual(given, expected, rule)))
        return {};
      *parameter = n.b.reshape(*parameter, expected);
    }
    *parameter = n.fold(*parameter, maxEvaluated);
  }
  if (blockSize > 0)
    return n.b.getAttr<PerBlockAttr>(blocks);
  return n.b.getAttr<PerChannelAttr>(axis);
}

/// Returns the type that `parameters` give `parts.storage`, and sets their
/// values in `parts`. After reporting a fault it returns null.
static QuantizedTensorType convertParameters(Node &n, ElementType storage,
                                             ParameterInputs parameters,
                                             QuantizedParts &parts) {
  LayerBuilder &b = n.b;
  Tensor &scale = parameters.scale, &zeroPoint = parameters.zeroPoint;
  bool isFloat = isa<FloatType>(storage.type);
  if (!scale || !scale.isFloat() ||
      (zeroPoint && zeroPoint.element() != storage)) {
    n.error() << "a scale must be a float, and a zero point of its data's type";
    return {};
  }
  bool mustBeZero = isFloat || storage.type.isInteger(32);
  if (mustBeZero && zeroPoint && failed(checkIsZero(n, zeroPoint)))
    return {};
  if (zeroPoint && (mustBeZero || isKnownZero(zeroPoint)))
    zeroPoint = {};
  if (!zeroPoint && storage.isUnsigned)
    zeroPoint = {b.wrap(createZero(b, storage.type)), true};
  if (isa<Float8E8M0FNUType>(scale.scalarType()) && !isFloat)
    scale = b.cast(scale, {b.getF32Type()});
  GranularityAttrInterface granularity =
      getGranularity(n, b.sizes(parts.storage), parameters);
  if (!granularity)
    return {};
  if (isTensor(parts.storage))
    parts.storage = b.refine(parts.storage);

  Type storageType = storage.type;
  if (storage.isUnsigned)
    storageType = b.getIntegerType(storage.type.getIntOrFloatBitWidth(), false);
  auto type = QuantizedTensorType::getChecked(
      [&] { return n.error(); }, b.getContext(), getShapeOf(parts.storage),
      storageType, granularity, zeroPoint ? Type(b.getI32Type()) : Type(),
      cast<FloatType>(scale.scalarType()));
  parts.scale = scale;
  parts.zeroPoint = zeroPoint;
  if (!type || !type.isPerTensor())
    return type;
  if (zeroPoint && matchPattern(zeroPoint, m_Constant()))
    zeroPoint = n.fold(b.cast(zeroPoint, {b.getI32Type()}));
  parts.scale = b.scalar(scale);
  parts.zeroPoint = zeroPoint ? b.scalar(zeroPoint) : Value();
  return type;
}

Value onnx::attach(Node &n, Tensor codes, const ParameterInputs &parameters) {
  if (!codes)
    return {};
  QuantizedParts parts{codes, {}, {}};
  auto type = convertParameters(n, codes.element(), parameters, parts);
  return type ? attachParameters(n.b, type, parts) : Value();
}

Tensor onnx::quantize(Node &n, Value x, ElementType storage,
                      const ParameterInputs &parameters) {
  QuantizedParts parts{x, {}, {}};
  auto type = convertParameters(n, storage, parameters, parts);
  return type ? quantize(n.b, type, parts) : Tensor();
}

static ParameterInputs readParameters(Node &n) {
  return {n.input(1), n.input(2), n.getInt("axis", 1),
          n.getInt("block_size", 0)};
}

static LogicalResult quantizeLinear(Node &n) {
  Tensor x = n.input(0), zeroPoint = n.input(2);
  std::optional<ElementType> storage = n.getElementType(
      "output_dtype",
      zeroPoint ? zeroPoint.element() : ElementType{n.b.getI8Type(), true});
  if (!storage)
    return failure();
  // The division is always in f32.
  n.ignore("precision");
  if (!n.getInt("saturate", 1) && isa<FloatType>(storage->type))
    return n.error() << "saturate = 0 is not supported";
  if (!x.isFloat())
    x = n.b.cast(x, {n.b.getF32Type()});
  return n.addOutput(quantize(n, x, *storage, readParameters(n)));
}

static LogicalResult dequantizeLinear(Node &n) {
  std::optional<ElementType> real =
      n.getElementType("output_dtype", n.input(1).element());
  if (!real)
    return failure();
  Value quantized = attach(n, n.input(0), readParameters(n));
  return n.addOutput(dequantize(n.b, quantized, real->type));
}

Value onnx::quantizeDynamically(LayerBuilder &b, Tensor x) {
  auto type =
      QuantizedTensorType::get(x.shape(), b.getIntegerType(8, false),
                               b.getAttr<PerTensorAttr>(), /*symmetric=*/false);
  return b.op<QuantizeDynamicOp>(type, ValueRange{x});
}

static LogicalResult dynamicQuantizeLinear(Node &n) {
  LayerBuilder &b = n.b;
  QuantizedParts parts =
      getParts(b, b.getLoc(), quantizeDynamically(b, n.input(0)));
  n.outputs = {
      {parts.storage, true},
      b.wrap(parts.scale),
      {b.wrap(b.op<arith::TruncIOp>(b.getI8Type(), parts.zeroPoint)), true}};
  return success();
}

ArrayRef<OpImporter> onnx::getQuantizationOps() {
  static const OpImporter ops[] = {
      {"DequantizeLinear", "TA|T", dequantizeLinear},
      {"DynamicQuantizeLinear", "F", dynamicQuantizeLinear},
      {"QuantizeLinear", "NA|A", quantizeLinear},
      {"com.microsoft.DequantizeLinear", "TS|T", dequantizeLinear},
      {"com.microsoft.QuantizeLinear", "FS|A", quantizeLinear}};
  return ops;
}
