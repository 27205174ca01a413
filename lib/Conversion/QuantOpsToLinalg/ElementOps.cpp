//===- ElementOps.cpp - Lowering of the element-wise ops ------------------===//

#include "Conversion/QuantOpsToLinalg/Lowering.h"
#include "Dialect/Constants.h"
#include "Dialect/Scalars.h"
#include "Utils/Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// Returns the codes that `op` may give, and drops a zero point that is 0.
template <typename OpTy>
static CodeRange getCodeRange(OpTy op, Value &zeroPoint) {
  QuantizedTensorType type = op.getType();
  auto [min, max] = op.getCodeRange();
  CodeRange range{type.getStorageTensorType().getElementType(), min, max};
  if (type.hasFloatZeroPoint())
    return range;
  auto [least, greatest] = getZeroPointBounds(op);
  range.hasSmallZeroPoint = llvm::isInt<25>(least) && llvm::isInt<25>(greatest);
  if (!least && !greatest)
    zeroPoint = {};
  return range;
}

//===----------------------------------------------------------------------===//
// quantize
//===----------------------------------------------------------------------===//

static Value buildReciprocal(ImplicitLocOpBuilder &b, Value scale,
                             bool zeroGivesOne) {
  return mapElements(b, scale, [&](ValueRange s) {
    Value one = createFloat(b, b.getF32Type(), 1), wide = widenToF32(b, s[0]);
    if (zeroGivesOne) {
      Value isZero = b.createOrFold<arith::CmpFOp>(
          arith::CmpFPredicate::OEQ, wide, createFloat(b, b.getF32Type(), 0));
      wide = b.createOrFold<arith::SelectOp>(isZero, one, wide);
    }
    return b.createOrFold<arith::DivFOp>(one, wide);
  });
}

template <typename OpTy>
static Value buildCodes(ImplicitLocOpBuilder &b, OpTy op, Value input,
                        Value scale, Value zeroPoint, bool reciprocal) {
  QuantizedTensorType type = op.getType();
  CodeRange range = getCodeRange(op, zeroPoint);
  bool hasFloatZeroPoint = type.hasFloatZeroPoint();
  reciprocal |= hasFloatZeroPoint;
  if (reciprocal)
    scale = buildReciprocal(b, scale, hasFloatZeroPoint);

  auto quantize = [&](Value x, ReadParameterFn read) {
    x = widenToF32(b, x);
    Value s = widenToF32(b, read(scale));
    Value steps = reciprocal ? Value(arith::MulFOp::create(b, x, s))
                             : arith::DivFOp::create(b, x, s);
    if (auto storage = dyn_cast<FloatType>(type.getStorageType()))
      return encodeSmallFloat(b, steps, storage);
    steps = replaceNaNWithZero(b, steps);
    if (!hasFloatZeroPoint)
      return roundToCode(b, steps, read(zeroPoint), range);
    steps = arith::AddFOp::create(b, steps, read(zeroPoint));
    return roundToCode(b, replaceNaNWithZero(b, steps), {}, range);
  };
  return mapWithParameters(b, input, type.getIndexMap(), quantize);
}

Value quant_ops::lowerQuantize(ImplicitLocOpBuilder &b, QuantizeOp op,
                               Value input, Value scale, Value zeroPoint) {
  return buildCodes(b, op, input, scale, zeroPoint, op.getReciprocal());
}

QuantizedParts quant_ops::lowerQuantizeDynamic(ImplicitLocOpBuilder &b,
                                               QuantizeDynamicOp op,
                                               Value input) {
  QuantizedParts parts = chooseParameters(b, op, input);
  parts.storage = buildCodes(b, op, input, parts.scale, parts.zeroPoint,
                             /*reciprocal=*/false);
  return parts;
}

//===----------------------------------------------------------------------===//
// requantize
//===----------------------------------------------------------------------===//

namespace {
/// Lowers one `requantize`. Constant scales are combined here rather than in
/// the output, so that fixed point leaves no float behind.
class Requantizer {
public:
  Requantizer(ImplicitLocOpBuilder &b, RequantizeOp op, const Operand &input,
              Value scale, Value zeroPoint)
      : b(b), input(input), scale(scale), zeroPoint(zeroPoint),
        range(getCodeRange(op, this->zeroPoint)),
        finer(op.getType().isPerTensor() ? input.type : op.getType()) {
    auto from = getConstantScales(op.getInput()), to = getConstantScales(op);
    SmallVector<int64_t> shape = finer.getParameterShape();
    if (!from || !to || from->empty() || to->empty() ||
        ShapedType::isDynamicShape(shape))
      return;
    for (int64_t i = 0; i < llvm::product_of(shape); ++i)
      scales.emplace_back((*from)[i % from->size()], (*to)[i % to->size()]);
  }

  Value lowerInFloat();
  Value lowerInFixedPoint(Rounding rounding);

private:
  template <typename T>
  Value createParameter(Type element, ArrayRef<T> values) {
    auto attr = DenseElementsAttr::get(
        RankedTensorType::get(finer.getParameterShape(), element), values);
    return arith::ConstantOp::create(
        b, attr.getType().getRank() ? TypedAttr(attr)
                                    : attr.template getSplatValue<TypedAttr>());
  }

  ImplicitLocOpBuilder &b;
  const Operand &input;
  Value scale, zeroPoint;
  CodeRange range;
  /// The type whose granularity the ratio of the scales has.
  QuantizedTensorType finer;
  /// The input's and the result's scales, if they are constant.
  SmallVector<std::pair<float, float>> scales;
};
} // namespace

Value Requantizer::lowerInFloat() {
  auto ratios = llvm::map_to_vector(
      scales, [](std::pair<float, float> s) { return s.first / s.second; });
  bool mayBeNaN = ratios.empty() || !llvm::all_of(ratios, [](float r) {
                    return std::isfinite(r);
                  });
  Value ratio =
      !ratios.empty()
          ? createParameter<float>(b.getF32Type(), ratios)
          : mapElements(b, {input.scale, scale}, [&](ValueRange s) {
              Value from = widenToF32(b, s[0]);
              return b.createOrFold<arith::DivFOp>(from, widenToF32(b, s[1]));
            });

  Type wide =
      b.getIntegerType(std::max(32u, input.getCentredType().getWidth()));
  auto requantize = [&](Value code, ReadParameterFn read) {
    Value steps = arith::SIToFPOp::create(
        b, b.getF32Type(), input.centre(b, code, read(input.zeroPoint), wide));
    steps = arith::MulFOp::create(b, steps, read(ratio));
    if (mayBeNaN)
      steps = replaceNaNWithZero(b, steps);
    return roundToCode(b, steps, read(zeroPoint), range);
  };
  return mapWithParameters(b, input.storage, finer.getIndexMap(), requantize);
}

Value Requantizer::lowerInFixedPoint(Rounding rounding) {
  Value multiplier, shift;
  bool shiftIsInRange = !scales.empty();
  if (scales.empty()) {
    auto derive = [&](auto create) {
      return mapElements(b, {input.scale, scale}, [&](ValueRange s) {
        return create(b, createScaleRatioF64(b, s[0], s[1]));
      });
    };
    multiplier = derive(createMultiplier);
    shift = derive(createShift);
  } else {
    SmallVector<int32_t> multipliers, shifts;
    for (auto [from, to] : scales) {
      FixedPoint ratio(double(from) / double(to));
      multipliers.push_back(static_cast<int32_t>(ratio.multiplier));
      shifts.push_back(static_cast<int32_t>(ratio.shift));
      shiftIsInRange &= ratio.shift >= FixedPoint::kMinShift &&
                        ratio.shift <= FixedPoint::kMaxShift;
    }
    multiplier = createParameter<int32_t>(b.getI32Type(), multipliers);
    shift = createParameter<int32_t>(b.getI32Type(), shifts);
  }

  auto requantize = [&](Value code, ReadParameterFn read) {
    Value difference =
        input.centre(b, code, read(input.zeroPoint), b.getI64Type());
    Value m = read(multiplier), n = read(shift);
    Value steps =
        multiplyByFixedPoint(b, difference, m, n, rounding, shiftIsInRange);
    return clampToCode(b, steps, read(zeroPoint), range);
  };
  return mapWithParameters(b, input.storage, finer.getIndexMap(), requantize);
}

Value quant_ops::lowerRequantize(ImplicitLocOpBuilder &b, RequantizeOp op,
                                 const Operand &input, Value scale,
                                 Value zeroPoint) {
  Requantizer requantizer(b, op, input, scale, zeroPoint);
  if (std::optional<Rounding> rounding = op.getRounding())
    return requantizer.lowerInFixedPoint(*rounding);
  return requantizer.lowerInFloat();
}

//===----------------------------------------------------------------------===//
// pack, unpack
//===----------------------------------------------------------------------===//

Value quant_ops::lowerPack(ImplicitLocOpBuilder &b, Value input) {
  auto type = cast<RankedTensorType>(input.getType());
  int64_t width = type.getElementTypeBitWidth(), perByte = 8 / width;
  Value flat =
      type.getRank()
          ? mergeDims(b, input, 0, type.getRank())
          : tensor::ExpandShapeOp::create(b, type.clone({1}), input,
                                          ArrayRef<ReassociationIndices>());
  flat = padToMultiple(b, flat, 0, perByte);

  Index count = getSize(b, flat, 0) / perByte;
  return buildElementwise(b, count, [&](GenericBody &body) {
    Value byte = createInteger(b, b.getI8Type(), 0);
    for (int64_t i = 0; i < perByte; ++i) {
      Value element = body.read(flat, b.getAffineDimExpr(0) * perByte + i);
      Value bits = resizeInteger(
          b, b.createOrFold<arith::BitcastOp>(b.getIntegerType(width), element),
          b.getI8Type(), /*isUnsigned=*/true);
      bits = b.createOrFold<arith::ShLIOp>(
          bits, createInteger(b, b.getI8Type(), i * width));
      byte = b.createOrFold<arith::OrIOp>(bits, byte);
    }
    return byte;
  });
}

Value quant_ops::lowerUnpack(ImplicitLocOpBuilder &b, RankedTensorType type,
                             Value bytes, ValueRange dynamicSizes) {
  SmallVector<Index> sizes = getIndices(b, type.getShape(), dynamicSizes);
  return buildElementwise(b, sizes, [&](GenericBody &body) {
    return extractPacked(b, bytes, linearize(body.getIndices(), sizes),
                         type.getElementType());
  });
}
