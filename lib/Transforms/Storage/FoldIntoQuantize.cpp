//===- FoldIntoQuantize.cpp - What a quantize can absorb ------------------===//

#include "Transforms/Storage/FoldIntoQuantize.h"

#include "Analysis/Elements.h"
#include "Builder/Generics.h"
#include "Dialect/HostAttributes.h"
#include "Dialect/Shapes.h"
#include "Numerics/Scalars.h"
#include "Numerics/Tables.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

std::optional<int64_t>
quant_ops::getCommonCode(Value quantized,
                         function_ref<std::optional<int64_t>(Parameter)> fn) {
  auto parameters = getConstantParameters(quantized);
  if (!parameters)
    return std::nullopt;
  auto codes = llvm::map_to_vector(*parameters, fn);
  return llvm::all_equal(codes) ? codes.front() : std::nullopt;
}

LogicalResult quant_ops::checkOrder(TentativeBuilder &b, Value quantized) {
  QuantizedTensorType type = getQuantizedType(quantized);
  if (!type.hasIntegerStorage())
    return b.refuse("it compares values, and the storage is not integer");
  if (type.getTable() && !llvm::is_sorted(getEntries(type.getTable())))
    return b.refuse("it compares values, and the table is not in order");
  if (!hasPositiveScales(quantized))
    return b.refuse(
        "it compares values, and the scale is not known to be positive");
  return success();
}

LogicalResult quant_ops::checkMovable(TentativeBuilder &b, QuantizeOp op) {
  if (!getElementTypeOrSelf(op.getInput()).isF32())
    return b.refuse("the values are not f32");
  if (!op.getType().isUniformInteger())
    return b.refuse("the result has " + describeNonUniform(op.getType()));
  if (op.getType().getStorageWidth() > 16)
    return b.refuse("the result has more than 16 bits");
  return success();
}

std::optional<int64_t> quant_ops::getCode(QuantizeOp op, double real) {
  return getCommonCode(op, [&](Parameter parameter) {
    return parameter.quantize(real, op.getCodeRange(), getMode(op));
  });
}

LogicalResult quant_ops::foldClamp(PatternRewriter &rewriter, QuantizeOp op,
                                   Origins &origins) {
  TentativeBuilder b(rewriter, op);
  Clamp clamp = Clamp::match(Element::of(op.getInput()));
  Value input = clamp.input.value;
  if (input == op.getInput() || !clamp.input.isInOrder() ||
      input.getType() != op.getInput().getType())
    return b.refuse("its input is not a clamp of a whole tensor");
  if (failed(checkMovable(b, op)) || failed(checkOrder(b, op)))
    return failure();
  std::optional<int64_t> low = getCode(op, clamp.low);
  std::optional<int64_t> high = getCode(op, clamp.high);
  if (!low || !high)
    return b.refuse("no one code stands for a bound of the clamp");
  // A NaN that is no longer clamped counts as zero.
  std::optional<int64_t> zero = getCode(op, 0);
  if ((!zero || getCode(op, clamp.nan) != std::clamp(*zero, *low, *high)) &&
      origins.mayBeNaN(input))
    return b.refuse("a NaN may reach the clamp, and would get another code");
  rewriter.modifyOpInPlace(op, [&] {
    setCodeRange(op, {*low, *high});
    op.getInputMutable().set(input);
  });
  return success();
}

/// Whether constant parameters keep every float step far from f32's limits.
static bool areOrdinary(Value quantized) {
  auto parameters = getConstantParameters(quantized);
  return !parameters || llvm::all_of(*parameters, [&](Parameter p) {
    return std::isnormal(p.scale) && std::abs(p.zeroPoint) < (1 << 20) &&
           std::isfinite(p.scale * p.getMaxDistance(getCodeRange(quantized)));
  });
}

/// Adding an even number before rounding leaves the even neighbour the same.
static bool roundsTiesLikeRequantize(QuantizeOp op) {
  if (!op.getZeroPointFirst())
    return true;
  auto zeroPoints = getConstantZeroPoints(op);
  return zeroPoints &&
         llvm::all_of(*zeroPoints, [](int64_t z) { return z % 2 == 0; });
}

/// Builds the result of `op` from `source`, which has the same parameters.
static Value clampStorage(ImplicitLocOpBuilder &b, QuantizeOp op,
                          Value source) {
  CodeRange range = op.getCodeRange(), present = getCodeRange(source);
  bool raises = range.first > present.first;
  bool lowers = range.second < present.second;
  if (!raises && !lowers && source.getType() == op.getType())
    return source;
  Value codes = b.createOrFold<IntReprOp>(source);
  Type element = getElementTypeOrSelf(codes);
  auto clamp = [&](ValueRange elements) {
    Value code = elements[0];
    bool isUnsigned = op.getType().isUnsigned();
    if (raises)
      code = createExtremum(b, /*isMax=*/true, isUnsigned, code,
                            createInteger(b, element, range.first));
    if (lowers)
      code = createExtremum(b, /*isMax=*/false, isUnsigned, code,
                            createInteger(b, element, range.second));
    return code;
  };
  if (raises || lowers) {
    codes = mapElements(b, codes, clamp);
    forwardHostAttributes(op, codes.getDefiningOp());
  }
  return makeQuantized(b, op.getLoc(), op.getType(),
                       {codes, op.getScale(), op.getZeroPoint()});
}

LogicalResult FoldToRequantize::rewrite(QuantizeOp op,
                                        PatternRewriter &rewriter,
                                        MatchCache &) const {
  TentativeBuilder b(rewriter, op);
  Value source = getDequantizedSource(op.getInput());
  if (!source)
    return b.refuse("its input is not dequantized");
  if (failed(checkMovable(b, op)))
    return failure();
  QuantizedTensorType from = getQuantizedType(source), to = op.getType();
  bool isAlike = from.getGranularity() == to.getGranularity();
  if (!from.isUniformInteger())
    return b.refuse("the input has " + describeNonUniform(from));
  if ((!isAlike && !from.isPerTensor() && !to.isPerTensor()) ||
      !from.getIndexMap() || !to.getIndexMap())
    return b.refuse("requantize cannot join the two granularities");
  if (!areOrdinary(source) || !areOrdinary(op))
    return b.refuse("a parameter is so extreme that f32 would round it "
                    "differently");

  if (isAlike && getConstantParameters(op) && haveSameParameters(source, op)) {
    b.replace(op, clampStorage(b, op, source));
    return success();
  }
  if (!roundsTiesLikeRequantize(op))
    return b.refuse("a zero point that may be odd is added before rounding, "
                    "which requantize does not do");
  auto requantize =
      RequantizeOp::create(b, to, source, op.getScale(), op.getZeroPoint(),
                           op.getQminAttr(), op.getQmaxAttr(), RoundingAttr());
  forwardHostAttributes(op, requantize);
  b.replace(op, requantize);
  return success();
}
