//===- Moves.cpp - Moving quantize and dequantize past ops ----------------===//

#include "Transforms/Storage/Moves.h"

#include "Analysis/Elements.h"
#include "Builder/Generics.h"
#include "Dialect/Constants.h"
#include "Dialect/HostAttributes.h"
#include "Dialect/Shapes.h"
#include "Numerics/Scalars.h"
#include "Numerics/Tables.h"
#include "Transforms/Storage/FoldIntoQuantize.h"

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

SmallVector<Operation *> quant_ops::getElementUsers(Value value) {
  SmallVector<Operation *> users;
  for (OpOperand &use : value.getUses()) {
    auto linalgOp = dyn_cast<linalg::LinalgOp>(use.getOwner());
    bool isOverwritten = linalgOp && linalgOp.isDpsInit(&use) &&
                         !linalgOp.payloadUsesValueFromOperand(&use) &&
                         writesEveryElement(use);
    if (!isOverwritten && !isa<tensor::DimOp>(use.getOwner()))
      users.push_back(use.getOwner());
  }
  return users;
}

/// Builds a scalar or a tensor like `constant` that holds `code`.
static Value createCodes(ImplicitLocOpBuilder &b, Value constant, Type element,
                         int64_t code) {
  Value scalar = isa<FloatType>(element) ? createFloat(b, element, code)
                                         : createInteger(b, element, code);
  return isFloatTensor(constant) ? createFilledLike(b, constant, scalar)
                                 : scalar;
}

/// Builds `op` on the codes in `storage`, which are those of `type`.
static Value buildOnStorage(OpBuilder &b, StorageOpInterface op,
                            IRMapping &storage, QuantizedTensorType type) {
  Value codes = op.buildOnStorage(b, storage,
                                  type.getStorageTensorType().getElementType(),
                                  type.isUnsigned());
  Operation *built = codes.getDefiningOp();
  if (!built)
    return codes;
  forwardHostAttributes(op, built);
  // The lowerings read packed codes in place only straight from an `unpack`.
  auto tensor = cast<ShapedType>(codes.getType());
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(built) &&
      tensor.hasStaticShape())
    if (auto unpack = built->getOperand(0).getDefiningOp<UnpackOp>())
      return UnpackOp::create(b, op.getLoc(), tensor, unpack.getInput(),
                              ValueRange());
  return codes;
}

//===----------------------------------------------------------------------===//
// Sinking dequantize
//===----------------------------------------------------------------------===//

/// The code that can stand for the constant `input` beside `quantized`.
static std::optional<int64_t> getExactCode(const StorageInput &input,
                                           double real, Value quantized) {
  QuantizedTensorType type = getQuantizedType(quantized);
  // Zero times a negative scale would be the other zero, which compares equal.
  if (real == 0 && type.getTable()) {
    SmallVector<float> entries = getEntries(type.getTable());
    const float *zero = llvm::find(entries, 0);
    if (zero == entries.end())
      return std::nullopt;
    return zero - entries.begin();
  }
  if (real == 0 && type.isSymmetric())
    return 0;
  if (!type.hasIntegerStorage() || !getElementTypeOrSelf(input.value).isF32())
    return std::nullopt;
  CodeRange range(type.getStorageMin(), type.getStorageMax());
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
/// from `sources`, and returns their granularity. `result` has its storage.
static FailureOr<GranularityAttrInterface>
buildResultParameters(TentativeBuilder &b, Operation *op,
                      ArrayRef<StorageInput> inputs, ArrayRef<Value> sources,
                      QuantizedParts &result) {
  Value codes = result.storage;
  result = getParts(b, op->getLoc(), sources.front());
  result.storage = codes;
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
      return b.refuse("it mixes elements that have different parameters");
    if (common && (common->rearrange || layout->rearrange ||
                   common->granularity != layout->granularity ||
                   !haveSameParameters(source, sources.front())))
      return b.refuse("its inputs have different parameters");
    common = layout;
  }
  // A narrow operand shows the range of the zero points, and `zero_point` would
  // widen it.
  auto source = sources.front().getDefiningOp<ParameterizedOpInterface>();
  if (Value given = source ? source.getZeroPoint() : Value();
      given && getElementTypeOrSelf(given).getIntOrFloatBitWidth() >= 8)
    result.zeroPoint = given;
  for (Value *part : {&result.scale, &result.zeroPoint})
    if (*part && common->rearrange)
      *part = foldToConstant(b, common->rearrange(b, *part, codes));
  return common->granularity;
}

LogicalResult quant_ops::sinkDequantize(TentativeBuilder &b,
                                        StorageOpInterface op) {
  b.moveBefore(op);
  SmallVector<StorageInput> data, others;
  SmallVector<Value> sources;
  for (const StorageInput &input : getStorageInputs(op)) {
    Value source = getDequantizedSource(input.value);
    (source ? data : others).push_back(input);
    if (source)
      sources.push_back(source);
  }
  if (sources.empty())
    return b.refuse("no input is quantized");
  if (op.comparesElements() && failed(checkOrder(b, sources.front())))
    return failure();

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
      return b.refuse("an input is not quantized");
    std::optional<int64_t> code = getExactCode(input, *real, sources.front());
    if (!code)
      return b.refuse("no one code stands for a constant in it");
    storage.map(input.value, createCodes(b, input.value, element, *code));
  }
  for (auto [input, source] : llvm::zip(data, sources))
    storage.map(input.value, b.createOrFold<IntReprOp>(source));
  QuantizedParts parts;
  parts.storage = buildOnStorage(b, op, storage, type);
  auto granularity = buildResultParameters(b, op, data, sources, parts);
  if (failed(granularity))
    return failure();
  Value result = op->getResult(0);
  Value quantized = makeQuantized(
      b, op.getLoc(), type.clone(getShapeOf(result), *granularity), parts);
  b.replace(op, DequantizeOp::create(b, result.getType(), quantized));
  return success();
}

//===----------------------------------------------------------------------===//
// Hoisting quantize
//===----------------------------------------------------------------------===//

/// The quantize ops that use `value`, if they are alike and nothing else does.
static FailureOr<SmallVector<QuantizeOp>> getQuantizers(TentativeBuilder &b,
                                                        Value value) {
  SmallVector<QuantizeOp> users;
  for (Operation *user : getElementUsers(value))
    if (!users.emplace_back(dyn_cast<QuantizeOp>(user)) ||
        users.back().getInput() != value)
      return b.refuse("its result is used as float");
  if (users.empty())
    return b.refuse("its result is not quantized");
  QuantizeOp first = users.front();
  if (failed(checkMovable(b, first)))
    return failure();
  for (QuantizeOp user : ArrayRef(users).drop_front())
    if (user.getType() != first.getType() || !haveSameParameters(user, first) ||
        user.getProperties() != first.getProperties())
      return b.refuse("its result is quantized in several ways");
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

static LogicalResult checkHoist(TentativeBuilder &b, StorageOpInterface op,
                                QuantizeOp quantize, Origins &origins) {
  bool compares = op.comparesElements();
  if (compares && failed(checkOrder(b, quantize)))
    return failure();
  SmallVector<StorageInput> inputs = getStorageInputs(op);
  DenseMap<Value, GranularityAttrInterface> granularities;
  for (const StorageInput &input : inputs) {
    if (compares && origins.mayBeNaN(input.value))
      return b.refuse("it compares values that may be NaN");
    std::optional<double> real = getSplatFloat(input.value);
    if ((real && getCode(quantize, *real)) ||
        input.value.getDefiningOp<tensor::EmptyOp>())
      continue;
    if (!isFloatTensor(input.value))
      return b.refuse("no one code stands for a constant in it");
    // An input that is read in several ways is still quantized once.
    auto granularity = getInputGranularity(input, quantize.getType());
    if (!granularity ||
        granularities.try_emplace(input.value, granularity).first->second !=
            granularity)
      return b.refuse("the result's parameters cannot follow its axes");
    if (!compares && isMuchLarger(input.value, op->getResult(0)))
      return b.refuse("it reads a small part of its input");
  }
  return success();
}

LogicalResult quant_ops::hoistQuantize(PatternRewriter &rewriter,
                                       StorageOpInterface op,
                                       Origins &origins) {
  TentativeBuilder b(rewriter, op);
  auto users = getQuantizers(b, op->getResult(0));
  if (failed(users) || failed(checkHoist(b, op, users->front(), origins)))
    return failure();
  QuantizeOp quantize = users->front();
  QuantizedTensorType type = quantize.getType();
  Value scale = b.makeAvailable(quantize.getScale()), zeroPoint;
  if (!type.isSymmetric())
    zeroPoint = b.makeAvailable(quantize.getZeroPoint());
  if (!scale || (!zeroPoint && !type.isSymmetric()))
    return b.refuse("the result's parameters are computed after it");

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
          quantize.getQmaxAttr(), quantize.getReciprocalAttr(),
          quantize.getZeroPointFirstAttr()));
      forwardHostAttributes(quantize, hoisted.back());
      storage.map(value, IntReprOp::create(b, hoisted.back()));
    }
  }
  Value codes = buildOnStorage(b, op, storage, type);
  Value result = makeQuantized(b, op.getLoc(), type, {codes, scale, zeroPoint});
  for (QuantizeOp user : *users)
    b.replace(user, result);
  rewriter.replaceUsesWithIf(op->getResult(0), codes, [](OpOperand &use) {
    return isa<tensor::DimOp>(use.getOwner());
  });
  for (QuantizeOp each : hoisted)
    (void)foldClamp(rewriter, each, origins);
  return success();
}
