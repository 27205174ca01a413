//===- Moves.cpp - Moving quantize and dequantize -------------------------===//

#include "Transforms/Support/Moves.h"

#include "Dialect/Constants.h"
#include "Dialect/Scalars.h"
#include "Dialect/Shapes.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
#include "Transforms/Support/Layouts.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

using Role = StorageInput::Role;

SmallVector<StorageInput> quant_ops::getStorageInputs(Operation *op) {
  auto storageOp = dyn_cast_if_present<StorageOpInterface>(op);
  if (!storageOp || op->getNumResults() != 1 ||
      !isFloatTensor(op->getResult(0)))
    return {};
  return storageOp.getStorageInputs();
}

FailureOr<SmallVector<StorageOpInterface>> quant_ops::traceMoves(Value value) {
  SmallVector<StorageOpInterface> moves;
  while (!getDequantizedSource(value)) {
    SmallVector<StorageInput> inputs = getStorageInputs(value.getDefiningOp());
    llvm::erase_if(inputs, [](const StorageInput &input) {
      return !isFloatTensor(input.value) || getSplatConstant(input.value);
    });
    if (inputs.size() != 1)
      return failure();
    moves.push_back(value.getDefiningOp<StorageOpInterface>());
    value = inputs.front().value;
  }
  return moves;
}

/// The code that `fn` gives for every parameter of `quantized`, if they agree.
static std::optional<int64_t>
getCommonCode(Value quantized,
              function_ref<std::optional<int64_t>(Parameter)> fn) {
  auto parameters = getConstantParameters(quantized);
  if (!parameters)
    return std::nullopt;
  auto codes = llvm::map_to_vector(*parameters, fn);
  return llvm::all_equal(codes) ? codes.front() : std::nullopt;
}

/// Builds a scalar or a tensor like `constant` that holds `code`.
static Value createCodes(ImplicitLocOpBuilder &b, Value constant, Type element,
                         int64_t code) {
  Value scalar = isa<FloatType>(element) ? createFloat(b, element, code)
                                         : createInteger(b, element, code);
  return isFloatTensor(constant) ? createFilledLike(b, constant, scalar)
                                 : scalar;
}

static LogicalResult checkOrder(Sweep &sweep, Value quantized) {
  if (!getQuantizedType(quantized).hasIntegerStorage())
    return sweep.refuse("it compares values, and the storage is not integer");
  if (!hasPositiveScales(quantized))
    return sweep.refuse(
        "it compares values, and the scale is not known to be positive");
  return success();
}

//===----------------------------------------------------------------------===//
// Sinking dequantize
//===----------------------------------------------------------------------===//

/// The code that can stand for the constant `input` beside `quantized`.
static std::optional<int64_t> getExactCode(const StorageInput &input,
                                           double real, Value quantized) {
  QuantizedTensorType type = getQuantizedType(quantized);
  // Zero times a negative scale would be the other zero, which compares equal.
  if (real == 0 && type.isSymmetric())
    return 0;
  if (!type.hasIntegerStorage() || !getElementTypeOrSelf(input.value).isF32())
    return std::nullopt;
  CodeBounds range(type.getStorageMin(), type.getStorageMax());
  return getCommonCode(quantized, [&](Parameter p) -> std::optional<int64_t> {
    int64_t code = p.quantize(real, range);
    float image = p.dequantize(code);
    if (image == real ||
        (input.role == Role::Floor && code == range.first && image > real) ||
        (input.role == Role::Ceiling && code == range.second && image < real))
      return p.scale > 0 || image == real ? std::optional(code) : std::nullopt;
    return std::nullopt;
  });
}

/// Whether `op` joins `sources` along the axis that they are all per channel
/// on.
static bool joinsChannels(Operation *op, ArrayRef<Value> sources) {
  auto concat = dyn_cast<tensor::ConcatOp>(op);
  if (!concat || sources.size() != concat.getInputs().size())
    return false;
  QuantizedTensorType first = getQuantizedType(sources.front());
  return first.getGranularity() ==
             PerChannelAttr::get(op->getContext(), concat.getDim()) &&
         llvm::all_of(sources, [&](Value source) {
           QuantizedTensorType type = getQuantizedType(source);
           return type.getRank() == first.getRank() &&
                  type == first.clone(type.getShape());
         });
}

/// Builds the parameters of the result of `op`, whose dequantized `inputs` come
/// from `sources`, and returns their granularity.
static FailureOr<GranularityAttrInterface>
buildResultParameters(Sweep &sweep, Operation *op,
                      ArrayRef<StorageInput> inputs, ArrayRef<Value> sources,
                      QuantizedParts &result) {
  ImplicitLocOpBuilder b = sweep.at(op->getLoc());
  result = getParts(b, op->getLoc(), sources.front());
  if (joinsChannels(op, sources)) {
    for (auto part : {&QuantizedParts::scale, &QuantizedParts::zeroPoint}) {
      auto parts = llvm::map_to_vector(sources, [&](Value source) {
        return getParts(b, op->getLoc(), source).*part;
      });
      if (result.*part)
        result.*part = foldToConstant(b, tensor::ConcatOp::create(b, 0, parts));
    }
    return getQuantizedType(sources.front()).getGranularity();
  }

  std::optional<ParameterLayout> common;
  for (auto [input, source] : llvm::zip(inputs, sources)) {
    auto layout = followParameters(op, input, getQuantizedType(source));
    if (!layout)
      return sweep.refuse("it mixes elements that have different parameters");
    if (common && (common->rearrange || layout->rearrange ||
                   common->granularity != layout->granularity ||
                   !haveSameParameters(source, sources.front())))
      return sweep.refuse("its inputs have different parameters");
    common = layout;
  }
  for (Value *part : {&result.scale, &result.zeroPoint})
    if (*part && common->rearrange)
      *part = foldToConstant(b, common->rearrange(b, *part));
  return common->granularity;
}

LogicalResult quant_ops::sinkDequantize(Sweep &sweep, StorageOpInterface op) {
  SmallVector<StorageInput> data, others;
  SmallVector<Value> sources;
  for (const StorageInput &input : getStorageInputs(op)) {
    Value source = getDequantizedSource(input.value);
    (source ? data : others).push_back(input);
    if (source)
      sources.push_back(source);
  }
  if (sources.empty())
    return sweep.refuse("no input is quantized");
  if (op.comparesElements() && failed(checkOrder(sweep, sources.front())))
    return failure();

  sweep.setInsertionPoint(op);
  ImplicitLocOpBuilder b = sweep.at(op.getLoc());
  QuantizedTensorType type = getQuantizedType(sources.front());
  Type element = type.getStorageTensorType().getElementType();
  IRMapping storage;
  for (const StorageInput &input : others) {
    if (input.value.getDefiningOp<tensor::EmptyOp>()) {
      storage.map(input.value, createEmptyLike(b, input.value, element));
      continue;
    }
    std::optional<double> real = getSplatFloat(input.value);
    if (!real)
      return sweep.refuse("an input is not quantized");
    std::optional<int64_t> code = getExactCode(input, *real, sources.front());
    if (!code)
      return sweep.refuse("no one code stands for a constant in it");
    storage.map(input.value, createCodes(b, input.value, element, *code));
  }
  QuantizedParts parts;
  auto granularity = buildResultParameters(sweep, op, data, sources, parts);
  if (failed(granularity))
    return failure();

  for (auto [input, source] : llvm::zip(data, sources))
    storage.map(input.value, b.createOrFold<IntReprOp>(source));
  parts.storage = op.buildOnStorage(b, storage, element, type.isUnsigned());
  Value result = op->getResult(0);
  Value quantized = makeQuantized(
      b, op.getLoc(), type.clone(getShapeOf(result), *granularity), parts);
  sweep.replace(op, DequantizeOp::create(b, result.getType(), quantized));
  return success();
}

//===----------------------------------------------------------------------===//
// Hoisting quantize
//===----------------------------------------------------------------------===//

static LogicalResult checkMovable(Sweep &sweep, QuantizeOp op) {
  if (!getElementTypeOrSelf(op.getInput()).isF32())
    return sweep.refuse("the values are not f32");
  if (!op.getType().hasIntegerStorage() || op.getType().hasFloatZeroPoint())
    return sweep.refuse("the result's storage or zero point is float");
  if (op.getType().getStorageWidth() > 16)
    return sweep.refuse("the result has more than 16 bits");
  return success();
}

static std::optional<int64_t> getCode(QuantizeOp op, double real) {
  return getCommonCode(op, [&](Parameter parameter) {
    return parameter.quantize(real, op.getCodeRange(), op.getReciprocal());
  });
}

/// The quantize ops that use `value`, if they are alike and nothing else does.
static FailureOr<SmallVector<QuantizeOp>> getQuantizers(Sweep &sweep,
                                                        Value value) {
  SmallVector<QuantizeOp> users;
  for (Operation *user : getElementUsers(value))
    if (!users.emplace_back(dyn_cast<QuantizeOp>(user)) ||
        users.back().getInput() != value)
      return sweep.refuse("its result is used as float");
  if (users.empty())
    return sweep.refuse("its result is not quantized");
  QuantizeOp first = users.front();
  if (failed(checkMovable(sweep, first)))
    return failure();
  for (QuantizeOp user : ArrayRef(users).drop_front())
    if (user.getType() != first.getType() || !haveSameParameters(user, first) ||
        user.getProperties() != first.getProperties())
      return sweep.refuse("its result is quantized in several ways");
  return users;
}

/// Whether quantizing `input` would be much more work than quantizing `result`.
static bool isMuchLarger(Value input, Value result) {
  auto from = dyn_cast<RankedTensorType>(input.getType());
  auto to = cast<RankedTensorType>(result.getType());
  return from && from.hasStaticShape() &&
         (!to.hasStaticShape() ||
          from.getNumElements() > 4 * to.getNumElements());
}

static LogicalResult checkHoist(Sweep &sweep, StorageOpInterface op,
                                QuantizeOp quantize, const Origins &origins) {
  bool compares = op.comparesElements();
  if (compares && failed(checkOrder(sweep, quantize)))
    return failure();
  SmallVector<StorageInput> inputs = getStorageInputs(op);
  DenseMap<Value, GranularityAttrInterface> granularities;
  for (const StorageInput &input : inputs) {
    if (compares && origins.mayBeNaN(input.value))
      return sweep.refuse("it compares values that may be NaN");
    std::optional<double> real = getSplatFloat(input.value);
    if ((real && getCode(quantize, *real)) ||
        input.value.getDefiningOp<tensor::EmptyOp>())
      continue;
    if (!isFloatTensor(input.value))
      return sweep.refuse("no one code stands for a constant in it");
    // An input that is read in several ways is still quantized once.
    auto granularity = getInputGranularity(input, quantize.getType());
    if (!granularity ||
        granularities.try_emplace(input.value, granularity).first->second !=
            granularity)
      return sweep.refuse("the result's parameters cannot follow its axes");
    if (!compares && isMuchLarger(input.value, op->getResult(0)))
      return sweep.refuse("it reads a small part of its input");
  }
  return success();
}

LogicalResult quant_ops::hoistQuantize(Sweep &sweep, StorageOpInterface op,
                                       const Origins &origins) {
  auto users = getQuantizers(sweep, op->getResult(0));
  if (failed(users) || failed(checkHoist(sweep, op, users->front(), origins)))
    return failure();
  QuantizeOp quantize = users->front();
  QuantizedTensorType type = quantize.getType();
  Value scale = sweep.makeAvailable(quantize.getScale(), op), zeroPoint;
  if (!type.isSymmetric())
    zeroPoint = sweep.makeAvailable(quantize.getZeroPoint(), op);
  if (!scale || (!zeroPoint && !type.isSymmetric()))
    return sweep.refuse("the result's parameters are computed after it");

  sweep.setInsertionPoint(op);
  ImplicitLocOpBuilder b = sweep.at(op.getLoc());
  Type element = type.getStorageTensorType().getElementType();
  SmallVector<QuantizeOp> hoisted;
  IRMapping storage;
  for (const StorageInput &input : getStorageInputs(op)) {
    Value value = input.value;
    std::optional<double> real = getSplatFloat(value);
    if (std::optional<int64_t> code =
            real ? getCode(quantize, *real) : std::nullopt) {
      storage.map(value, createCodes(b, value, element, *code));
    } else if (value.getDefiningOp<tensor::EmptyOp>()) {
      storage.map(value, createEmptyLike(b, value, element));
    } else if (!storage.contains(value)) {
      Type inputType =
          type.clone(getShapeOf(value), getInputGranularity(input, type));
      hoisted.push_back(QuantizeOp::create(
          b, inputType, value, scale, zeroPoint, quantize.getQminAttr(),
          quantize.getQmaxAttr(), quantize.getReciprocalAttr()));
      storage.map(value, IntReprOp::create(b, hoisted.back()));
    }
  }
  Value codes = op.buildOnStorage(b, storage, element, type.isUnsigned());
  Value result = makeQuantized(b, op.getLoc(), type, {codes, scale, zeroPoint});
  sweep.replaceUsesWithIf(op->getResult(0), codes, [](OpOperand &use) {
    return isa<tensor::DimOp>(use.getOwner());
  });
  for (QuantizeOp each : hoisted)
    (void)foldClamp(sweep, each, origins);
  for (QuantizeOp user : *users)
    sweep.replace(user, result);
  return success();
}

//===----------------------------------------------------------------------===//
// Folding into a quantize
//===----------------------------------------------------------------------===//

LogicalResult quant_ops::foldClamp(Sweep &sweep, QuantizeOp op,
                                   const Origins &origins) {
  Clamp clamp = Clamp::match(Element::of(op.getInput()));
  Value input = clamp.input.value;
  if (input == op.getInput() || !clamp.input.isInOrder() ||
      input.getType() != op.getInput().getType() ||
      failed(checkMovable(sweep, op)) || failed(checkOrder(sweep, op)))
    return failure();
  std::optional<int64_t> low = getCode(op, clamp.low);
  std::optional<int64_t> high = getCode(op, clamp.high);
  if (!low || !high)
    return failure();
  // A NaN that is no longer clamped counts as zero.
  if (origins.mayBeNaN(input)) {
    std::optional<int64_t> zero = getCode(op, 0);
    if (!zero || getCode(op, clamp.nan) != std::clamp(*zero, *low, *high))
      return failure();
  }
  sweep.modifyOpInPlace(op, [&] { setCodeRange(op, {*low, *high}); });
  sweep.setOperand(op.getInputMutable(), input);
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

/// Builds the result of `op` from `source`, which has the same parameters.
static Value clampStorage(ImplicitLocOpBuilder &b, QuantizeOp op,
                          Value source) {
  CodeBounds range = op.getCodeRange(), present = getCodeRange(source);
  bool raises = range.first > present.first;
  bool lowers = range.second < present.second;
  if (!raises && !lowers && source.getType() == op.getType())
    return source;
  Value codes = b.createOrFold<IntReprOp>(source);
  Type element = getElementTypeOrSelf(codes);
  auto clamp = [&](ImplicitLocOpBuilder &inner, ValueRange elements) {
    Value code = elements[0];
    bool isUnsigned = op.getType().isUnsigned();
    if (raises)
      code = createExtremum(inner, /*isMax=*/true, isUnsigned, code,
                            createInteger(inner, element, range.first));
    if (lowers)
      code = createExtremum(inner, /*isMax=*/false, isUnsigned, code,
                            createInteger(inner, element, range.second));
    return code;
  };
  if (raises || lowers)
    codes = createMap(b, codes, element, clamp);
  return makeQuantized(b, op.getLoc(), op.getType(),
                       {codes, op.getScale(), op.getZeroPoint()});
}

LogicalResult quant_ops::foldToRequantize(Sweep &sweep, QuantizeOp op) {
  Value source = getDequantizedSource(op.getInput());
  if (!source)
    return sweep.refuse("its input is not dequantized");
  if (failed(checkMovable(sweep, op)))
    return failure();
  QuantizedTensorType from = getQuantizedType(source), to = op.getType();
  bool isAlike = from.getGranularity() == to.getGranularity();
  if (!from.hasIntegerStorage() || from.hasFloatZeroPoint())
    return sweep.refuse("the input's storage or zero point is float");
  if ((!isAlike && !from.isPerTensor() && !to.isPerTensor()) ||
      !from.getIndexMap() || !to.getIndexMap())
    return sweep.refuse("requantize cannot join the two granularities");
  if (!areOrdinary(source) || !areOrdinary(op))
    return sweep.refuse("a parameter is so extreme that f32 would round it "
                        "differently");

  sweep.setInsertionPoint(op);
  ImplicitLocOpBuilder b = sweep.at(op.getLoc());
  if (isAlike && getConstantParameters(op) && haveSameParameters(source, op))
    sweep.replace(op, clampStorage(b, op, source));
  else
    sweep.replace(op, RequantizeOp::create(b, to, source, op.getScale(),
                                           op.getZeroPoint(), op.getQminAttr(),
                                           op.getQmaxAttr(), RoundingAttr()));
  return success();
}
