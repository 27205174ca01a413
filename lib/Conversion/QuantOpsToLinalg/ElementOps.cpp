//===- ElementOps.cpp - Lowering of the element-wise ops ------------------===//

#include "Conversion/QuantOpsToLinalg/Lookups.h"
#include "Conversion/QuantOpsToLinalg/PartsPattern.h"
#include "Dialect/Constants.h"
#include "Numerics/Codes.h"
#include "Numerics/Formats.h"
#include "Numerics/Scalars.h"
#include "Numerics/Tables.h"
#include "Transforms/Rewrites.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// Returns the codes that `op` may give, and drops a zero point that is 0.
template <typename OpTy>
static OutputCodes getOutputCodes(OpTy op, Value &zeroPoint) {
  QuantizedTensorType type = op.getType();
  auto [min, max] = op.getCodeRange();
  OutputCodes range{type.getStorageTensorType().getElementType(), min, max};
  if (type.hasFloatZeroPoint() || type.hasOffset())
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
                        Value scale, Value zeroPoint, QuantizeMode mode) {
  QuantizedTensorType type = op.getType();
  OutputCodes range = getOutputCodes(op, zeroPoint);
  bool hasFloatZeroPoint = type.hasFloatZeroPoint();
  bool reciprocal = mode.reciprocal || hasFloatZeroPoint;
  if (reciprocal)
    scale = buildReciprocal(b, scale, hasFloatZeroPoint);

  auto quantize = [&](Value x, ReadParameterFn read) {
    x = widenToF32(b, x);
    if (type.hasOffset())
      x = arith::SubFOp::create(b, x, widenToF32(b, read(zeroPoint)));
    Value s = widenToF32(b, read(scale));
    Value steps = reciprocal ? Value(arith::MulFOp::create(b, x, s))
                             : arith::DivFOp::create(b, x, s);
    if (auto storage = dyn_cast<FloatType>(type.getStorageType()))
      return encodeSmallFloat(b, steps, storage);
    steps = replaceNaNWithZero(b, steps);
    if (DenseElementsAttr table = type.getTable())
      return findNearestCode(b, table, steps, range.storageType);
    Value z = type.hasOffset() ? Value() : read(zeroPoint);
    if (hasFloatZeroPoint) {
      steps = arith::AddFOp::create(b, steps, z);
      return roundToCode(b, replaceNaNWithZero(b, steps), {}, range);
    }
    if (!z || !mode.zeroPointFirst)
      return roundToCode(b, steps, z, range);
    z = b.createOrFold<arith::SIToFPOp>(b.getF32Type(), z);
    return roundToCode(b, arith::AddFOp::create(b, steps, z), {}, range);
  };
  return withHostAttributes(
      op, mapWithParameters(b, input, type.getIndexMap(), quantize));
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
        range(getOutputCodes(op, this->zeroPoint)),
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
  Value lowerInFixedPoint(RequantizeOp op);

private:
  Value buildParameter(ArrayRef<int32_t> values);
  bool fitsWords(ArrayRef<int32_t> shifts) const;
  Value lowerInWords(ArrayRef<int32_t> multipliers, ArrayRef<int32_t> shifts,
                     bool roundsTwice);

  ImplicitLocOpBuilder &b;
  const Operand &input;
  Value scale, zeroPoint;
  OutputCodes range;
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
          ? createParameter(b, finer.getParameterShape(), b.getF32Type(),
                            ratios)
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

Value Requantizer::buildParameter(ArrayRef<int32_t> values) {
  SmallVector<int64_t> shape;
  if (values.size() != 1)
    shape = finer.getParameterShape();
  return createParameter(b, shape, b.getI32Type(), values);
}

/// Whether nothing but the product needs more than 32 bits. A shift that is
/// under 32 moves the input to the left first, which needs room.
bool Requantizer::fitsWords(ArrayRef<int32_t> shifts) const {
  int32_t least = *llvm::min_element(shifts);
  auto width = static_cast<int32_t>(input.getCentredType().getWidth());
  return range.hasSmallZeroPoint && llvm::isInt<32>(range.max) && width <= 32 &&
         (least >= 32 || (llvm::all_equal(shifts) && least >= width));
}

Value Requantizer::lowerInWords(ArrayRef<int32_t> multipliers,
                                ArrayRef<int32_t> shifts, bool roundsTwice) {
  bool shiftsRight = shifts[0] >= 32;
  Value multiplier = buildParameter(multipliers);
  Value count = buildParameter(llvm::map_to_vector(shifts, [&](int32_t shift) {
    return shiftsRight ? shift - 32 : 31 - shift;
  }));
  // After a ReLU it does not matter how negative steps are rounded.
  std::optional<int64_t> z = zeroPoint ? getConstantIntValue(zeroPoint) : 0;
  bool tiesAway = roundsTwice && (!z || range.min < *z);
  auto requantize = [&](Value code, ReadParameterFn read) {
    Value steps = input.centre(b, code, read(input.zeroPoint), b.getI32Type());
    if (!shiftsRight)
      steps = b.createOrFold<arith::ShLIOp>(steps, read(count));
    steps =
        multiplyHigh(b, steps, read(multiplier), roundsTwice || !shiftsRight);
    if (shiftsRight)
      steps = roundingShift(b, steps, read(count), tiesAway);
    return clampToCode(b, steps, read(zeroPoint), range);
  };
  return mapWithParameters(b, input.storage, finer.getIndexMap(), requantize);
}

Value Requantizer::lowerInFixedPoint(RequantizeOp op) {
  bool roundsTwice = op.getRounding() == Rounding::Double;
  SmallVector<int32_t> multipliers, shifts;
  if (op.getMultiplier()) {
    multipliers.assign(*op.getMultiplier());
    shifts.assign(*op.getShift());
  } else {
    for (auto [from, to] : scales) {
      Multiplier ratio = Multiplier(double(from) / double(to)).flushed();
      multipliers.push_back(static_cast<int32_t>(ratio.multiplier));
      shifts.push_back(static_cast<int32_t>(ratio.shift));
    }
  }
  bool isKnown = !shifts.empty();
  if (isKnown && fitsWords(shifts))
    return lowerInWords(multipliers, shifts, roundsTwice);

  auto derive = [&](auto create) {
    return mapElements(b, {input.scale, scale}, [&](ValueRange s) {
      return create(b, createScaleRatioF64(b, s[0], s[1]));
    });
  };
  Value multiplier =
      isKnown ? buildParameter(multipliers) : derive(createMultiplier);
  Value shift = isKnown ? buildParameter(shifts) : derive(createShift);
  bool shiftIsInRange =
      isKnown && *llvm::min_element(shifts) >= Multiplier::kMinShift;
  auto requantize = [&](Value code, ReadParameterFn read) {
    Value difference =
        input.centre(b, code, read(input.zeroPoint), b.getI64Type());
    Value m = read(multiplier), n = read(shift);
    Value steps =
        applyMultiplier(b, difference, m, n, roundsTwice, shiftIsInRange);
    return clampToCode(b, steps, read(zeroPoint), range);
  };
  return mapWithParameters(b, input.storage, finer.getIndexMap(), requantize);
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

namespace {
/// A `make_*` op only puts its operands together.
template <typename OpTy>
struct LowerMake : PartsPattern<OpTy> {
  using PartsPattern<OpTy>::PartsPattern;
  Parts lower(ImplicitLocOpBuilder &b, OpTy op,
              typename LowerMake::Adaptor adaptor) const override {
    return {adaptor.getInput().front(), adaptor.getScale().front(),
            widenZeroPoint(b, op, getOptional(adaptor.getZeroPoint()))};
  }
};

/// Replaces the op with one of the parts of its operand.
template <typename OpTy, Value QuantizedParts::*Part>
struct LowerPart : PartsPattern<OpTy> {
  using PartsPattern<OpTy>::PartsPattern;
  Parts lower(ImplicitLocOpBuilder &, OpTy,
              typename LowerPart::Adaptor adaptor) const override {
    ValueRange input = adaptor.getInput();
    return {
        QuantizedParts{input[0], input[1], getOptional(input.drop_front(2))}.*
        Part};
  }
};

struct LowerQuantize : PartsPattern<QuantizeOp> {
  using PartsPattern::PartsPattern;
  Parts lower(ImplicitLocOpBuilder &b, QuantizeOp op,
              Adaptor adaptor) const override {
    Value scale = adaptor.getScale().front();
    Value zeroPoint =
        widenZeroPoint(b, op, getOptional(adaptor.getZeroPoint()));
    return {buildCodes(b, op, adaptor.getInput().front(), scale, zeroPoint,
                       getMode(op)),
            scale, zeroPoint};
  }
};

struct LowerQuantizeDynamic : PartsPattern<QuantizeDynamicOp> {
  using PartsPattern::PartsPattern;
  Parts lower(ImplicitLocOpBuilder &b, QuantizeDynamicOp op,
              Adaptor adaptor) const override {
    Value input = adaptor.getInput().front();
    QuantizedParts chosen = chooseParameters(b, op, input);
    return {buildCodes(b, op, input, chosen.scale, chosen.zeroPoint,
                       QuantizeMode()),
            chosen.scale, chosen.zeroPoint};
  }
};

struct LowerDequantize : PartsPattern<DequantizeOp> {
  using PartsPattern::PartsPattern;
  Parts lower(ImplicitLocOpBuilder &b, DequantizeOp op,
              Adaptor adaptor) const override {
    Operand input(op.getInput(), adaptor.getInput());
    return {withHostAttributes(
        op, decodeTensor(b, input, op.getType().getElementType()))};
  }
};

struct LowerRequantize : PartsPattern<RequantizeOp> {
  using PartsPattern::PartsPattern;
  Parts lower(ImplicitLocOpBuilder &b, RequantizeOp op,
              Adaptor adaptor) const override {
    Value scale = adaptor.getScale().front();
    Value zeroPoint =
        widenZeroPoint(b, op, getOptional(adaptor.getZeroPoint()));
    Operand input(op.getInput(), adaptor.getInput());
    Requantizer requantizer(b, op, input, scale, zeroPoint);
    Value codes = op.getRounding() ? requantizer.lowerInFixedPoint(op)
                                   : requantizer.lowerInFloat();
    return {withHostAttributes(op, codes), scale, zeroPoint};
  }
};
} // namespace

void quant_ops::populateQuantOpsElementPatterns(const TypeConverter &converter,
                                                RewritePatternSet &patterns) {
  loadPatternDependencies(patterns.getContext());
  patterns
      .add<LowerMake<MakePerTensorOp>, LowerMake<MakePerChannelOp>,
           LowerMake<MakePerBlockOp>, LowerMake<MakeCustomOp>,
           LowerPart<IntReprOp, &QuantizedParts::storage>,
           LowerPart<ScaleOp, &QuantizedParts::scale>,
           LowerPart<ZeroPointOp, &QuantizedParts::zeroPoint>, LowerQuantize,
           LowerQuantizeDynamic, LowerDequantize, LowerRequantize>(
          converter, patterns.getContext());
  patterns.add<LookUpDequantized>(converter, patterns.getContext(),
                                  /*benefit=*/2);
}
