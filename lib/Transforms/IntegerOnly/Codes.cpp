//===- Codes.cpp - Between quantized tensors and fixed point --------------===//

#include "Transforms/IntegerOnly/FixedPoint.h"

#include "Analysis/Parameters.h"
#include "Builder/Generics.h"
#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Lowering/Operand.h"
#include "Numerics/Codes.h"
#include "Transforms/Fusion/Accumulation.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;

LogicalResult quant_ops::checkParameters(Sweep &sweep, Value quantized) {
  QuantizedTensorType type = getQuantizedType(quantized);
  if (type.hasOffset() || type.getTable())
    return sweep.refuse("the type must not have " + describeNonUniform(type));
  if (!type.isUniformInteger())
    return sweep.refuse("the storage and the zero point must be integers");
  if (!getConstantParameters(quantized))
    return sweep.refuse("the scale and the zero point must be constants");
  if (!hasPositiveScales(quantized))
    return sweep.refuse("the scale must be positive and finite");
  return success();
}

/// The least and the greatest scale of `quantized`.
static std::pair<double, double> getScaleRange(Value quantized) {
  SmallVector<float> scales = *getConstantScales(quantized);
  return {*llvm::min_element(scales), *llvm::max_element(scales)};
}

/// Builds `fn` of each element of `data`, which has the shape of `quantized`,
/// with that element's zero point and its scale to the given `power`.
static FailureOr<Value> mapWithConstants(
    const FixedPointQuantizer &quantizer, ImplicitLocOpBuilder &b, Value data,
    Value quantized, int power,
    function_ref<Value(Value code, Value zeroPoint, Fixed factor)> fn) {
  QuantizedTensorType type = getQuantizedType(quantized);
  if (!type.getIndexMap())
    return quantizer.sweep.refuse(
        "it needs 64 bits, and for those a granularity "
        "must have an index map");
  SmallVector<double> factors;
  SmallVector<int64_t> zeroPoints;
  SmallVector<Parameter> parameters = *getConstantParameters(quantized);
  for (Parameter parameter : parameters) {
    factors.push_back(std::pow(double(parameter.scale), power));
    zeroPoints.push_back(parameter.zeroPoint);
  }
  // The type may leave sizes open that the constants have.
  SmallVector<int64_t> shape(type.isPerTensor() ? 0 : 1,
                             llvm::size(parameters));
  if (auto op = quantized.getDefiningOp<ParameterizedOpInterface>())
    shape.assign(ConstantData::get(op.getScale())->getShape());
  Fixed scales = quantizer.arithmetic.createConstant(b, factors, shape);
  Value offsets = quantizer.arithmetic.createCodes(b, zeroPoints, shape);
  return mapWithParameters(b, data, type.getIndexMap(),
                           [&](Value code, ReadParameterFn read) {
                             Fixed factor = scales;
                             factor.codes = read(scales.codes);
                             return fn(code, read(offsets), factor);
                           });
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

/// Bounds `abs(code - zeroPoint)`. The type of an accumulator gives a useless
/// bound, so its operands give one instead.
static double getCodeBound(Sweep &sweep, Value quantized) {
  double bound = getMaxDistance(quantized);
  auto op = quantized.getDefiningOp<ProductOpInterface>();
  if (!op)
    return bound;
  FailureOr<Accumulation> sums = Accumulation::analyze(sweep, op);
  if (failed(sums))
    return bound;
  SmallVector<double> bias;
  if (op.getBias()) {
    std::optional<ConstantData> data = ConstantData::get(op.getBias());
    if (!data)
      return bound;
    for (int64_t i : llvm::seq(data->size()))
      bias.push_back(data->getInteger(i));
  }
  return std::min(bound, sums->getBound(bias));
}

/// Brings the channels or blocks of `quantized` to one scale, in i32. Fails if
/// f32 cannot hold that scale.
static FailureOr<Fixed> readNarrow(const FixedPointQuantizer &quantizer,
                                   ImplicitLocOpBuilder &b, Value quantized,
                                   double range) {
  float scale = quantizer.arithmetic.getFinestScale(range);
  if (!std::isnormal(scale))
    return failure();
  Value common = RequantizeOp::create(
      b,
      getPerTensorType(getShapeOf(quantized), b.getI32Type(),
                       /*symmetric=*/true),
      quantized, createFloat(b, b.getF32Type(), scale), Value(), IntegerAttr(),
      IntegerAttr(), quantizer.rounding);
  // The multiplier and the two roundings cost half a unit each, at most.
  return Fixed{IntReprOp::create(b, common), scale,
               quantizer.arithmetic.getLimit() + 256, 1.5 * scale};
}

/// The same in i64.
static FailureOr<Fixed> readWide(const FixedPointQuantizer &quantizer,
                                 ImplicitLocOpBuilder &b, Value quantized,
                                 double bound) {
  Fixed result;
  auto body = [&](Value code, Value zeroPoint, Fixed scale) {
    code = resizeInteger(b, code, zeroPoint.getType(),
                         getQuantizedType(quantized).isUnsigned());
    code = arith::SubIOp::create(b, code, zeroPoint);
    result = quantizer.arithmetic.multiply(b, {code, 1, bound}, scale);
    return result.codes;
  };
  FailureOr<Value> codes =
      mapWithConstants(quantizer, b, b.createOrFold<IntReprOp>(quantized),
                       quantized, /*power=*/1, body);
  if (failed(codes))
    return failure();
  result.codes = *codes;
  return result;
}

FailureOr<Fixed> FixedPointQuantizer::read(ImplicitLocOpBuilder &b,
                                           Value quantized) const {
  if (failed(checkParameters(sweep, quantized)))
    return failure();
  QuantizedTensorType type = getQuantizedType(quantized);
  auto [finest, coarsest] = getScaleRange(quantized);
  double bound = getCodeBound(sweep, quantized);
  FailureOr<Fixed> x;
  if (type.isPerTensor() && (bound <= 0x1p31 || arithmetic.isWide())) {
    x = Fixed{b.createOrFold<IntReprOp>(quantized), finest, bound};
    x->zeroPoint = getConstantParameters(quantized)->front().zeroPoint;
    x->isUnsigned = type.isUnsigned();
  } else {
    x = arithmetic.isWide() ? readWide(*this, b, quantized, bound)
                            : readNarrow(*this, b, quantized, bound * coarsest);
  }
  // An accumulator's own step is tiny, so it is taken to have 16 bits.
  if (succeeded(x))
    x->step = finest * std::max(1.0, bound * 0x1p-16);
  return x;
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

/// Refuses if an input `x` may put the result of `op` too far off.
static LogicalResult checkError(const FixedPointQuantizer &quantizer,
                                QuantizeOp op, Fixed x) {
  double step = getScaleRange(op).first;
  // Further from zero than this, the result saturates.
  double reach = std::min<double>(x.getRange() / step, getMaxDistance(op) + 1);
  double steps = x.error / step + x.relativeError * reach;
  if (steps <= kMaxStepsOff)
    return success();
  return quantizer.sweep.refuse(llvm::formatv(
      "in {0} bits its input may be off by {1:e2}, which is over {2:f1} of its "
      "step of {3:e2}; quantize the larger values that it comes from first",
      quantizer.arithmetic.getType().getWidth(), steps * step, kMaxStepsOff,
      step));
}

/// How far the first of two roundings moves an input with the given `scale`.
static double getRoundingError(const FixedPointQuantizer &quantizer,
                               QuantizeOp op, double scale) {
  return quantizer.rounding.getValue() == Rounding::Double
             ? std::min(scale, getScaleRange(op).first / 4)
             : 0;
}

static Value createRequantize(ImplicitLocOpBuilder &b, QuantizeOp op,
                              Value source, RoundingAttr rounding) {
  return RequantizeOp::create(b, op.getType(), source, op.getScale(),
                              op.getZeroPoint(), op.getQminAttr(),
                              op.getQmaxAttr(), rounding);
}

FailureOr<Value> FixedPointQuantizer::requantize(ImplicitLocOpBuilder &b,
                                                 QuantizeOp op, Value source,
                                                 double error) const {
  if (failed(checkParameters(sweep, source)))
    return failure();
  Fixed x;
  x.error = error + getRoundingError(*this, op, getScaleRange(source).second);
  if (failed(checkError(*this, op, x)))
    return failure();
  return createRequantize(b, op, source, rounding);
}

/// Builds `x`, which is i32, as a quantized tensor. Fails if f32 cannot hold
/// its scale.
static FailureOr<Value> attachScale(ImplicitLocOpBuilder &b, Fixed x) {
  auto scale = static_cast<float>(x.scale);
  if (!std::isnormal(scale) || x.bound > 0x1p31)
    return failure();
  Type type =
      getPerTensorType(getShapeOf(x.codes), b.getI32Type(), /*symmetric=*/true);
  return Value(MakePerTensorOp::create(
      b, type, x.codes, createFloat(b, b.getF32Type(), scale), Value()));
}

static FailureOr<Value> quantizeWide(const FixedPointQuantizer &quantizer,
                                     ImplicitLocOpBuilder &b, QuantizeOp op,
                                     Fixed x) {
  const FixedArithmetic &arithmetic = quantizer.arithmetic;
  auto [qmin, qmax] = op.getCodeRange();
  OutputCodes range{op.getType().getStorageTensorType().getElementType(), qmin,
                    qmax};
  double error = 0;
  auto body = [&](Value code, Value zeroPoint, Fixed reciprocal) {
    Fixed element = x;
    element.codes = code;
    element.relativeError = 0;
    Fixed steps =
        arithmetic.multiply(b, arithmetic.center(b, element), reciprocal);
    // At a scale that is a power of two, a shift rounds to whole steps. The
    // scale is above 1 only if the values are too large for 64 bits.
    double unit = std::max(0x1p-8, arithmetic.getFinestScale(steps.getRange()));
    steps = arithmetic.rescale(b, steps, unit);
    error = std::max(steps.error, unit - 1);
    Value whole = shiftAndRound(b, steps.codes, std::max(-std::ilogb(unit), 0));
    return clampToCode(b, whole, zeroPoint, range);
  };
  FailureOr<Value> codes =
      mapWithConstants(quantizer, b, x.codes, op, /*power=*/-1, body);
  x.error = error * getScaleRange(op).first;
  x.relativeError += kReciprocalError;
  if (failed(codes) || failed(checkError(quantizer, op, x)))
    return failure();
  return makeQuantized(
      b, op.getLoc(), op.getType(),
      {castTensor(b, *codes, op.getType().getStorageTensorType()),
       op.getScale(), op.getZeroPoint()});
}

FailureOr<Value> FixedPointQuantizer::quantize(ImplicitLocOpBuilder &b,
                                               QuantizeOp op, Fixed x) const {
  if (arithmetic.isWide())
    return quantizeWide(*this, b, op, x);
  FailureOr<Value> source = attachScale(b, x);
  // The scale is rounded to f32, and then the multiplier to 31 bits.
  x.relativeError += 0x1p-24 + 0x1p-31;
  x.error += getRoundingError(*this, op, x.scale);
  if (failed(source) || failed(checkError(*this, op, x)))
    return failure();
  return createRequantize(b, op, *source, rounding);
}

FailureOr<Value> FixedPointQuantizer::dequantize(ImplicitLocOpBuilder &b,
                                                 Fixed x, Type type) const {
  if (!arithmetic.isWide()) {
    FailureOr<Value> quantized = attachScale(b, x);
    if (failed(quantized))
      return failure();
    return Value(DequantizeOp::create(b, type, *quantized));
  }
  // No storage has 64 bits, and such a scale may be beyond f32.
  Type f64 = b.getF64Type(), element = getElementTypeOrSelf(type);
  return mapElements(b, x.codes, [&](ValueRange v) {
    Value code = arith::SIToFPOp::create(b, f64, v[0]);
    Value real = arith::MulFOp::create(b, code, createFloat(b, f64, x.scale));
    return convertScalarToDtype(b, b.getLoc(), real, element,
                                /*isUnsignedCast=*/false);
  });
}
