//===- Converter.cpp - The integer form of each float op ------------------===//

#include "Transforms/IntegerOnly/Converter.h"

#include "Dialect/Constants.h"
#include "Dialect/Scalars.h"
#include "Dialect/Shapes.h"
#include "Transforms/Rewrites.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
#include "Transforms/Support/Moves.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

LogicalResult quant_ops::checkParameters(Sweep &sweep, Value quantized) {
  QuantizedTensorType type = getQuantizedType(quantized);
  if (!type.hasIntegerStorage() || type.hasFloatZeroPoint())
    return sweep.refuse("the storage and the zero point must be integers");
  if (!getConstantParameters(quantized))
    return sweep.refuse("the scale and the zero point must be constants");
  if (!hasPositiveScales(quantized))
    return sweep.refuse("the scale must be positive and finite");
  return success();
}

const Table *Converter::getTable(Value value) {
  auto op = value.getDefiningOp<DequantizeOp>();
  if (op && !tables.contains(value))
    if (std::optional<Table> table = Table::of(op))
      tables[value] = std::make_unique<Table>(std::move(*table));
  auto found = tables.find(value);
  return found == tables.end() ? nullptr : found->second.get();
}

/// A bound on `abs(code - zeroPoint)`, which for i32 the type makes useless.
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

FailureOr<Fixed> Converter::readQuantized(ImplicitLocOpBuilder &b,
                                          Value quantized) {
  if (failed(checkParameters(sweep, quantized)))
    return failure();
  QuantizedTensorType type = getQuantizedType(quantized);
  SmallVector<Parameter> parameters = *getConstantParameters(quantized);
  double bound = getCodeBound(sweep, quantized), range = 0;
  if (type.isPerTensor() && bound <= 0x1p31)
    return Fixed{b.createOrFold<IntReprOp>(quantized), parameters[0].scale,
                 bound, parameters[0].zeroPoint, type.isUnsigned()};
  for (Parameter parameter : parameters)
    range = std::max(range, bound * parameter.scale);
  float scale = getFinestScale(range);
  if (!std::isnormal(scale))
    return sweep.refuse(
        "its values are too large or too small for an f32 scale");
  Value common = RequantizeOp::create(
      b, getPerTensorType(type.getShape(), b.getI32Type(), /*symmetric=*/true),
      quantized, createFloat(b, b.getF32Type(), scale), Value(), IntegerAttr(),
      IntegerAttr(), rounding);
  return Fixed{IntReprOp::create(b, common), scale, Fixed::kLimit + 256};
}

FailureOr<Fixed> Converter::buildFixed(ImplicitLocOpBuilder &b, Value value) {
  if (Value source = getDequantizedSource(value))
    return readQuantized(b, source);
  const Table *table = getTable(value);
  if (!table && isFloatTensor(value))
    if (Element source = Element::of(value).skipCopies();
        source.value != value) {
      FailureOr<Fixed> x = getFixed(source.value);
      if (succeeded(x))
        x->codes = createCopy(b, {x->codes, source.map}, value);
      return x;
    }
  std::optional<SmallVector<double>> reals = evaluateFloats(value);
  if (table)
    reals = llvm::map_to_vector(table->entries, [](Attribute entry) {
      return cast<FloatAttr>(entry).getValueAsDouble();
    });
  if (!reals || !isFloatTensor(value))
    return sweep.refuse("an operand is float, and neither dequantized nor a "
                        "small constant");
  if (!llvm::all_of(*reals, [](double real) { return std::isfinite(real); }))
    return sweep.refuse("an operand is not always finite");
  if (!table)
    return createFixedConstant(b, *reals, getShapeOf(value));
  Fixed x = createFixedConstant(b, *reals, reals->size());
  x.codes = table->buildLookup(b, x.codes);
  return x;
}

FailureOr<Fixed> Converter::getFixed(Value value) {
  if (auto found = fixed.find(value); found != fixed.end())
    return found->second;
  ImplicitLocOpBuilder b(value.getLoc(), value.getContext());
  b.setInsertionPointAfterValue(value);
  FailureOr<Fixed> x = buildFixed(b, value);
  if (succeeded(x))
    fixed[value] = *x;
  return x;
}

/// Brings the inputs of `op` to one scale, and runs it on the codes.
FailureOr<Fixed> Converter::buildOnStorage(ImplicitLocOpBuilder &b,
                                           StorageOpInterface op) {
  SmallVector<std::pair<Value, Fixed>> data;
  SmallVector<std::pair<Value, double>> constants;
  double range = 0;
  for (const StorageInput &input : getStorageInputs(op)) {
    using Role = StorageInput::Role;
    if (input.value.getDefiningOp<tensor::EmptyOp>()) {
      constants.emplace_back(input.value, 0);
    } else if (std::optional<double> real = getSplatFloat(input.value)) {
      constants.emplace_back(input.value, *real);
      if (input.role != (*real < 0 ? Role::Floor : Role::Ceiling))
        range = std::isnan(*real) ? INFINITY : std::max(range, std::abs(*real));
    } else if (FailureOr<Fixed> x = getFixed(input.value); succeeded(x)) {
      data.emplace_back(input.value, *x);
      range = std::max(range, x->getRange());
    } else {
      return failure();
    }
  }
  if (!std::isfinite(range))
    return sweep.refuse("its result may hold a constant that is not finite");

  Type i32 = b.getI32Type();
  Fixed result{{}, getFinestScale(range), 0x1p30};
  IRMapping storage;
  for (auto &[value, x] : data)
    storage.map(value, createMap(b, x.codes, i32,
                                 [&, x = x](ImplicitLocOpBuilder &inner,
                                            ValueRange v) mutable {
                                   x.codes = v[0];
                                   return rescale(inner, x, result.scale).codes;
                                 }));
  for (auto [value, real] : constants) {
    Value code = createInteger(
        b, i32, std::llrint(std::clamp(real / result.scale, -0x1p30, 0x1p30)));
    storage.map(value,
                isFloatTensor(value) ? createFilledLike(b, value, code) : code);
  }
  result.codes = op.buildOnStorage(b, storage, i32, /*isUnsigned=*/false);
  return result;
}

FailureOr<Fixed> Converter::build(ImplicitLocOpBuilder &b, Operation *op) {
  if (!getStorageInputs(op).empty())
    return buildOnStorage(b, cast<StorageOpInterface>(op));
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return buildInIntegers(sweep, b, linalgOp,
                           [&](Value value) { return getFixed(value); });
  auto softmax = dyn_cast<linalg::SoftmaxOp>(op);
  if (!softmax || op->getNumResults() != 1)
    return sweep.refuse("it has no integer form; quantize its operands and its "
                        "results, so that only quantized values pass it");
  FailureOr<Fixed> x = getFixed(softmax.getInput());
  if (failed(x))
    return failure();
  return buildSoftmax(b, *x, softmax.getDimension());
}

FailureOr<Value> Converter::makeQuantized(ImplicitLocOpBuilder &b, Fixed x) {
  auto scale = static_cast<float>(x.scale);
  if (!std::isnormal(scale) || x.bound > 0x1p31)
    return sweep.refuse("its values are too large or too small for i32 with an "
                        "f32 scale");
  Type type =
      getPerTensorType(getShapeOf(x.codes), b.getI32Type(), /*symmetric=*/true);
  return Value(MakePerTensorOp::create(
      b, type, x.codes, createFloat(b, b.getF32Type(), scale), Value()));
}

LogicalResult Converter::convertQuantize(ImplicitLocOpBuilder &b,
                                         QuantizeOp op) {
  if (failed(checkParameters(sweep, op)))
    return failure();
  QuantizedTensorType type = op.getType();
  Value source = getDequantizedSource(op.getInput());
  const Table *table = source ? nullptr : getTable(op.getInput());
  if (table && type.isPerTensor()) {
    Parameter parameter = getConstantParameters(op)->front();
    auto codes = llvm::map_to_vector(table->entries, [&](Attribute entry) {
      int64_t code =
          parameter.quantize(cast<FloatAttr>(entry).getValueAsDouble(),
                             op.getCodeRange(), op.getReciprocal());
      return APInt(64, code, /*isSigned=*/true).trunc(type.getStorageWidth());
    });
    Value values = arith::ConstantOp::create(
        b, DenseElementsAttr::get(
               type.getStorageTensorType().clone(codes.size()), codes));
    replacements[op] = quant_ops::makeQuantized(
        b, op.getLoc(), type,
        {table->buildLookup(b, values), op.getScale(), op.getZeroPoint()});
    return success();
  }

  if (source && failed(checkParameters(sweep, source)))
    return failure();
  if (!source ||
      (!getQuantizedType(source).isPerTensor() && !type.isPerTensor())) {
    FailureOr<Fixed> x = getFixed(op.getInput());
    FailureOr<Value> wide =
        failed(x) ? FailureOr<Value>() : makeQuantized(b, *x);
    if (failed(wide))
      return failure();
    source = *wide;
  }
  replacements[op] =
      RequantizeOp::create(b, type, source, op.getScale(), op.getZeroPoint(),
                           op.getQminAttr(), op.getQmaxAttr(), rounding);
  return success();
}

/// A float table is built only once something other than a table needs it.
bool Converter::tabulate(ImplicitLocOpBuilder &b, Operation *op) {
  std::optional<Table> table =
      Table::of(dyn_cast<linalg::LinalgOp>(op),
                [&](Value value) { return getTable(value); });
  if (!table)
    return false;
  Value result = op->getResult(0);
  if (!isFloatTensor(result)) {
    auto type = cast<ShapedType>(result.getType()).clone(table->entries.size());
    replacements[op] = table->buildLookup(
        b, arith::ConstantOp::create(
               b, DenseElementsAttr::get(type, table->entries)));
  }
  tables[result] = std::make_unique<Table>(std::move(*table));
  return true;
}

LogicalResult Converter::convert(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  if (auto quantize = dyn_cast<QuantizeOp>(op))
    return convertQuantize(b, quantize);
  if (isa<QuantizeDynamicOp>(op))
    return sweep.refuse("the scale and the zero point must be constants");
  if (tabulate(b, op))
    return success();
  FailureOr<Fixed> x = build(b, op);
  if (failed(x))
    return failure();
  Value result = op->getResult(0);
  if (!isFloatTensor(result)) {
    replacements[op] = x->codes;
    return success();
  }
  fixed[result] = *x;
  FailureOr<Value> quantized = makeQuantized(b, *x);
  if (succeeded(quantized))
    replacements[op] = DequantizeOp::create(b, result.getType(), *quantized);
  return quantized;
}

void Converter::commit() {
  sweep.forEach(
      [&](Operation *op) {
        if (op->use_empty())
          sweep.eraseUnused({op});
        else if (Value value = replacements.lookup(op))
          sweep.replace(op, value);
      },
      Sweep::Order::Backward);
}
