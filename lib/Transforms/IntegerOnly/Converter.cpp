//===- Converter.cpp - The integer form of each float op ------------------===//

#include "Transforms/IntegerOnly/Converter.h"

#include "Dialect/Scalars.h"
#include "Dialect/Shapes.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
#include "Transforms/Support/Moves.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

double Converter::getBiasError(Value value) const {
  return biases ? biases->getError(value) : 0;
}

const Table *Converter::getTable(Value value) {
  auto op = value.getDefiningOp<DequantizeOp>();
  if (op && !tables.contains(value))
    if (std::optional<Table> table = Table::of(op))
      tables[value] = std::make_unique<Table>(std::move(*table));
  auto found = tables.find(value);
  return found == tables.end() ? nullptr : found->second.get();
}

FailureOr<Fixed> Converter::buildFixed(ImplicitLocOpBuilder &b, Value value) {
  if (Value source = getDequantizedSource(value)) {
    FailureOr<Fixed> x = coder.read(b, source);
    if (succeeded(x))
      x->error += getBiasError(value);
    return x;
  }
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
    return coder.arithmetic.createConstant(b, *reals, getShapeOf(value));
  Fixed x = coder.arithmetic.createConstant(b, *reals, reals->size());
  x.codes = table->buildLookup(b, x.codes);
  if (x.bound > 0)
    x.step = std::ldexp(x.getRange(), -8);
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

  const FixedArithmetic &arithmetic = coder.arithmetic;
  Type type = arithmetic.getType();
  Fixed result{{}, arithmetic.getFinestScale(range)};
  // Rescaling may round a code up by a little, and no code lies beyond this.
  result.bound = std::ceil(range / result.scale * (1 + 0x1p-19));
  IRMapping storage;
  for (auto [value, x] : data) {
    auto body = [&, x = x](ImplicitLocOpBuilder &inner, ValueRange v) mutable {
      x.codes = v[0];
      x = arithmetic.rescale(inner, x, result.scale);
      result.error = std::max(result.error, x.error);
      result.step = std::min(result.step, x.step);
      return x.codes;
    };
    storage.map(value, createMap(b, x.codes, type, body));
  }
  for (auto [value, real] : constants) {
    Value code =
        createInteger(b, type,
                      std::llrint(std::clamp(real / result.scale, -result.bound,
                                             result.bound)));
    storage.map(value,
                isFloatTensor(value) ? createFilledLike(b, value, code) : code);
    if (range > 0)
      result.error = std::max(result.error, result.scale / 2);
  }
  result.codes = op.buildOnStorage(b, storage, type, /*isUnsigned=*/false);
  return result;
}

FailureOr<Fixed> Converter::build(ImplicitLocOpBuilder &b, Operation *op) {
  if (!getStorageInputs(op).empty())
    return buildOnStorage(b, cast<StorageOpInterface>(op));
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return buildInIntegers(sweep, b, coder.arithmetic, linalgOp,
                           [&](Value value) { return getFixed(value); });
  auto softmax = dyn_cast<linalg::SoftmaxOp>(op);
  if (!softmax || op->getNumResults() != 1)
    return sweep.refuse("it has no integer form; quantize its operands and its "
                        "results, so that only quantized values pass it");
  FailureOr<Fixed> x = getFixed(softmax.getInput());
  if (failed(x))
    return failure();
  return buildSoftmax(b, coder.arithmetic, *x, softmax.getDimension());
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
    replacements[op] = makeQuantized(
        b, op.getLoc(), type,
        {table->buildLookup(b, values), op.getScale(), op.getZeroPoint()});
    return success();
  }

  FailureOr<Value> result = failure();
  if (source && (getQuantizedType(source).isPerTensor() || type.isPerTensor()))
    result = coder.requantize(b, op, source, getBiasError(op.getInput()));
  else if (FailureOr<Fixed> x = getFixed(op.getInput()); succeeded(x))
    result = coder.quantize(b, op, *x);
  if (succeeded(result))
    replacements[op] = *result;
  return result;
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
  FailureOr<Value> reals = coder.dequantize(b, *x, result.getType());
  if (succeeded(reals))
    replacements[op] = *reals;
  return reals;
}

Value Converter::getReplacement(Operation *op) const {
  Value replacement = replacements.lookup(op);
  if (!replacement || !isFloatTensor(replacement))
    return replacement;
  // What was close enough for a coarse quantize may not be for a float user.
  Value result = op->getResult(0);
  const Fixed &x = fixed.at(result);
  bool isCoarse = x.getGreatestError() > kMaxStepsOff * x.step;
  return isCoarse && !getElementUsers(result).empty() ? Value() : replacement;
}
