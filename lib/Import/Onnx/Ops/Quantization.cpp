//===- Quantization.cpp - ONNX's parameters as quant_ops types ------------===//

#include "Import/Onnx/Ops/Quantization.h"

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
  Emitter &b = n.b;
  zeroPoint = n.fold(zeroPoint, maxEvaluated);
  if (zeroPoint.size() == 0 || isKnownZero(zeroPoint))
    return success();
  std::string rule =
      llvm::formatv("the zero point of {0} must be 0", zeroPoint.scalarType());
  if (matchPattern(zeroPoint, m_Constant()))
    return n.error() << rule;
  if (zeroPoint.isFloat()) {
    Tensor one = b.wrap(b.number(b.getF32Type(), 1));
    zeroPoint = dequantize(n, attach(n, zeroPoint, {one, {}}), b.getF32Type());
    if (!zeroPoint)
      return failure();
  }
  n.assertAll(
      zeroPoint,
      [&](Value z) {
        Value zero = b.number(z.getType(), 0);
        return zeroPoint.isFloat()
                   ? b.op<arith::CmpFOp>(arith::CmpFPredicate::OEQ, z, zero)
                   : b.op<arith::CmpIOp>(arith::CmpIPredicate::eq, z, zero);
      },
      rule);
  return success();
}

/// Whether `parameter` is a vector for `axis` of `shape`, or broadcasts as one.
static bool liesAlong(Tensor parameter, ArrayRef<int64_t> shape, int64_t axis) {
  int64_t own = parameter.rank() == 1 ? 0
                                      : axis + parameter.rank() -
                                            static_cast<int64_t>(shape.size());
  return own >= 0 && parameter.size(own) == shape[axis] &&
         parameter.size() == shape[axis];
}

/// Returns the granularity, after giving the parameters the shape it expects.
static GranularityAttrInterface getGranularity(Node &n, ArrayRef<int64_t> shape,
                                               Parameters &parameters) {
  auto &[scale, zeroPoint, axis, blockSize] = parameters;
  Tensor widest =
      zeroPoint && zeroPoint.size() > scale.size() ? zeroPoint : scale;
  // Files give a scalar the shape [1], and leave the axis out of range.
  if (widest.size() == 1 && scale.size() == 1 &&
      (!zeroPoint || zeroPoint.size() == 1))
    return n.b.getAttr<PerTensorAttr>();
  std::optional<Shape> axes =
      n.normalizeAxes(axis, static_cast<int64_t>(shape.size()));
  if (!axes)
    return {};
  axis = axes->front();
  if (blockSize < 0 || blockSize > INT32_MAX) {
    n.error() << "block_size (" << blockSize
              << ") must be at least 0 and below 2^31";
    return {};
  }
  Shape expected{shape[axis]}, blocks(shape.size(), 1);
  if (blockSize > 0) {
    expected.assign(shape);
    expected[axis] = llvm::divideCeilSigned(shape[axis], blockSize);
    blocks[axis] = blockSize;
  }
  for (Tensor *parameter : {&scale, &zeroPoint}) {
    if (!*parameter)
      continue;
    if (parameter->size() == 1) {
      *parameter = n.b.broadcast(n.b.reshape(*parameter, {}), expected);
    } else if (blockSize > 0 ? parameter->shape() == ArrayRef(expected)
                             : liesAlong(*parameter, shape, axis)) {
      *parameter = n.b.reshape(*parameter, expected);
    } else {
      n.error() << "the parameters of " << describe(shape) << " along axis "
                << axis << " must have shape " << describe(expected) << ", not "
                << describe(parameter->shape());
      return {};
    }
    *parameter = n.fold(*parameter, maxEvaluated);
  }
  if (blockSize > 0)
    return n.b.getAttr<PerBlockAttr>(blocks);
  return n.b.getAttr<PerChannelAttr>(axis);
}

std::optional<Scheme> Scheme::get(Node &n, ArrayRef<int64_t> shape,
                                  ElementType storage, Parameters parameters) {
  Emitter &b = n.b;
  Tensor &scale = parameters.scale, &zeroPoint = parameters.zeroPoint;
  bool isFloat = isa<FloatType>(storage.type);
  if (!scale || !scale.isFloat() ||
      (zeroPoint && zeroPoint.element() != storage)) {
    n.error() << "a scale must be a float, and a zero point of its data's type";
    return std::nullopt;
  }
  bool mustBeZero = isFloat || storage.type.isInteger(32);
  if (mustBeZero && zeroPoint && failed(checkIsZero(n, zeroPoint)))
    return std::nullopt;
  if (zeroPoint && (mustBeZero || isKnownZero(zeroPoint)))
    zeroPoint = {};
  if (!zeroPoint && storage.isUnsigned)
    zeroPoint = {b.wrap(b.number(storage.type, 0)), true};
  if (isa<Float8E8M0FNUType>(scale.scalarType()) && !isFloat)
    scale = b.cast(scale, {b.getF32Type()});
  GranularityAttrInterface granularity = getGranularity(n, shape, parameters);
  if (!granularity)
    return std::nullopt;

  Type storageType = storage.type;
  if (storage.isUnsigned)
    storageType = b.getIntegerType(storage.type.getIntOrFloatBitWidth(), false);
  auto type = QuantizedTensorType::getChecked(
      [&] { return n.error(); }, b.getContext(), shape, storageType,
      granularity, zeroPoint ? Type(b.getI32Type()) : Type(),
      cast<FloatType>(scale.scalarType()));
  if (!type)
    return std::nullopt;
  if (!type.isPerTensor())
    return Scheme{type, scale, zeroPoint};
  if (zeroPoint && matchPattern(zeroPoint, m_Constant()))
    zeroPoint = n.fold(b.cast(zeroPoint, {b.getI32Type()}));
  return Scheme{type, b.scalar(scale),
                zeroPoint ? b.scalar(zeroPoint) : Value()};
}

Value onnx::attach(Node &n, Tensor codes, const Parameters &parameters) {
  std::optional<Scheme> scheme;
  if (!codes ||
      !(scheme = Scheme::get(n, codes.shape(), codes.element(), parameters)))
    return {};
  // A dequantize mostly has the parameters of the quantize before it.
  if (auto bits = codes.getDefiningOp<IntReprOp>()) {
    Value source = bits->getOperand(0);
    auto producer = source.getDefiningOp<ParameterizedOpInterface>();
    if (producer && source.getType() == scheme->type &&
        producer.getScale() == scheme->scale &&
        producer.getZeroPoint() == scheme->zeroPoint)
      return source;
  }
  return makeQuantized(n.b, n.b.getLoc(), scheme->type,
                       {codes, scheme->scale, scheme->zeroPoint});
}

Tensor onnx::dequantize(Node &n, Value quantized, Type realType) {
  if (!quantized)
    return {};
  auto type = cast<QuantizedTensorType>(quantized.getType());
  return n.b.op<DequantizeOp>(RankedTensorType::get(type.getShape(), realType),
                              quantized);
}

Tensor onnx::getCodes(Node &n, Value quantized) {
  if (!quantized)
    return {};
  auto type = cast<QuantizedTensorType>(quantized.getType());
  return {n.b.op<IntReprOp>(type.getStorageTensorType(), quantized),
          type.isUnsigned()};
}

Tensor onnx::quantize(Node &n, Value x, ElementType storage,
                      const Parameters &parameters) {
  if (!x)
    return {};
  auto source = dyn_cast<QuantizedTensorType>(x.getType());
  std::optional<Scheme> scheme = Scheme::get(
      n, source ? source.getShape() : Tensor(x).shape(), storage, parameters);
  if (!scheme)
    return {};
  SmallVector<Value> operands{x, scheme->scale};
  if (scheme->zeroPoint)
    operands.push_back(scheme->zeroPoint);
  return getCodes(n, source ? n.b.op<RequantizeOp>(scheme->type, operands)
                            : n.b.op<QuantizeOp>(scheme->type, operands));
}

static Parameters readParameters(Node &n) {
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
  Tensor codes = quantize(n, x, *storage, readParameters(n));
  return codes ? n.addOutput(codes) : failure();
}

static LogicalResult dequantizeLinear(Node &n) {
  std::optional<ElementType> real =
      n.getElementType("output_dtype", n.input(1).element());
  if (!real)
    return failure();
  Tensor y =
      dequantize(n, attach(n, n.input(0), readParameters(n)), real->type);
  return y ? n.addOutput(y) : failure();
}

static LogicalResult dynamicQuantizeLinear(Node &n) {
  Emitter &b = n.b;
  auto type =
      QuantizedTensorType::get(n.input(0).shape(), b.getIntegerType(8, false),
                               b.getAttr<PerTensorAttr>(), /*symmetric=*/false);
  Value quantized = b.op<QuantizeDynamicOp>(type, ValueRange{n.input(0)});
  QuantizedParts parts = getParts(b, b.getLoc(), quantized);
  n.outputs = {
      {parts.storage, true},
      b.wrap(parts.scale),
      {b.wrap(b.op<arith::TruncIOp>(b.getI8Type(), parts.zeroPoint)), true}};
  return success();
}

ArrayRef<Converter> onnx::getQuantizationConverters() {
  static const Converter converters[] = {
      {"DequantizeLinear", "TA|T", dequantizeLinear},
      {"DynamicQuantizeLinear", "F", dynamicQuantizeLinear},
      {"QuantizeLinear", "NA|A", quantizeLinear},
      {"com.microsoft.DequantizeLinear", "TS|T", dequantizeLinear},
      {"com.microsoft.QuantizeLinear", "FS|A", quantizeLinear}};
  return converters;
}
