//===- FixedPoint.cpp - Real numbers as scaled i32 ------------------------===//

#include "Transforms/IntegerOnly/FixedPoint.h"

#include "Dialect/Scalars.h"
#include "Dialect/Shapes.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

double quant_ops::getFinestScale(double range) {
  return range > 0 ? range / Fixed::kLimit : 1;
}

static Value createI32(ImplicitLocOpBuilder &b, int64_t value) {
  return createInteger(b, b.getI32Type(), value);
}

Fixed quant_ops::center(ImplicitLocOpBuilder &b, Fixed x) {
  Value code = x.codes;
  if (!code.getType().isInteger(32))
    code = x.isUnsigned
               ? arith::ExtUIOp::create(b, b.getI32Type(), code).getResult()
               : arith::ExtSIOp::create(b, b.getI32Type(), code);
  if (x.zeroPoint)
    code = arith::SubIOp::create(b, code, createI32(b, x.zeroPoint));
  return {code, x.scale, x.bound};
}

Value quant_ops::shiftAndRound(ImplicitLocOpBuilder &b, Value value,
                               unsigned amount) {
  if (!amount)
    return value;
  Value half = createInteger(b, value.getType(), int64_t(1) << (amount - 1));
  return arith::ShRSIOp::create(b, arith::AddIOp::create(b, value, half),
                                createInteger(b, value.getType(), amount));
}

/// Builds `lhs * rhs / 2^shift` of two i32, rounded.
static Value multiplyWide(ImplicitLocOpBuilder &b, Value lhs, Value rhs,
                          unsigned shift) {
  if (!shift)
    return b.createOrFold<arith::MulIOp>(lhs, rhs);
  lhs = b.createOrFold<arith::ExtSIOp>(b.getI64Type(), lhs);
  rhs = b.createOrFold<arith::ExtSIOp>(b.getI64Type(), rhs);
  Value product = arith::MulIOp::create(b, lhs, rhs);
  return arith::TruncIOp::create(b, b.getI32Type(),
                                 shiftAndRound(b, product, shift));
}

Fixed quant_ops::rescale(ImplicitLocOpBuilder &b, Fixed x, double scale) {
  x = center(b, x);
  double ratio = x.scale / scale, bound = x.bound * ratio;
  if (bound < 0.5)
    return {createI32(b, 0), scale, 0};
  // A whole multiplier avoids 64 bits, and is as good for 8-bit values.
  double error = std::abs(ratio - std::round(ratio)) * x.bound;
  int shift =
      error <= bound * 0x1p-21 ? 0 : std::max(29 - std::ilogb(ratio), 0);
  Value multiplier = createI32(b, std::llround(std::ldexp(ratio, shift)));
  return {multiplyWide(b, x.codes, multiplier, shift), scale,
          ratio == 1 ? bound : std::ceil(bound * (1 + 0x1p-21)) + 1};
}

Fixed quant_ops::createFixedConstant(ImplicitLocOpBuilder &b,
                                     ArrayRef<double> reals,
                                     ArrayRef<int64_t> shape) {
  double range = 0;
  for (double real : reals)
    range = std::max(range, std::abs(real));
  double scale = getFinestScale(range);
  auto codes = llvm::map_to_vector(reals, [&](double real) {
    return static_cast<int32_t>(std::llrint(real / scale));
  });
  auto type = RankedTensorType::get(shape, b.getI32Type());
  return {arith::ConstantOp::create(
              b, DenseElementsAttr::get(type, ArrayRef(codes))),
          scale, range > 0 ? Fixed::kLimit : 0};
}

Value quant_ops::lookUp(ImplicitLocOpBuilder &b, Value table, Value position) {
  if (!position.getType().isIndex())
    position = arith::IndexCastUIOp::create(b, b.getIndexType(), position);
  return tensor::ExtractOp::create(b, table, position);
}

namespace {
/// Rebuilds the body of a linalg op with each float scalar as a `Fixed`.
class BodyBuilder {
public:
  BodyBuilder(Sweep &sweep, ImplicitLocOpBuilder &b, Block *body)
      : sweep(sweep), b(b), body(body) {}

  FailureOr<Fixed> convert(Value value);

  /// The block arguments, to begin with. Those that are only divided by are
  /// here as their reciprocals.
  DenseMap<Value, Fixed> converted;
  DenseSet<Value> reciprocals;

private:
  FailureOr<Fixed> convertOp(Operation *op);
  FailureOr<std::pair<Fixed, Fixed>> align(Value lhs, Value rhs);
  FailureOr<Fixed> multiply(Value lhs, Value rhs);
  FailureOr<Fixed> scaleBy(Value value, double factor);
  FailureOr<Fixed> divide(Value lhs, Value rhs);
  FailureOr<Fixed> compare(arith::CmpFOp op);
  FailureOr<Fixed> cloneInteger(Operation *op);
  template <typename Fn>
  FailureOr<Fixed> combine(Value lhs, Value rhs, bool adds, Fn fn);

  Sweep &sweep;
  ImplicitLocOpBuilder &b;
  Block *body;
};
} // namespace

FailureOr<Fixed> BodyBuilder::convert(Value value) {
  if (auto found = converted.find(value); found != converted.end())
    return found->second;
  if (std::optional<double> real = getSplatFloat(value)) {
    if (!std::isfinite(*real))
      return sweep.refuse("it uses a constant that is not finite");
    int64_t sign = (*real > 0) - (*real < 0);
    return Fixed{createI32(b, sign), sign ? std::abs(*real) : 1, sign ? 1. : 0};
  }
  if (value.getParentBlock() != body) {
    if (isa<FloatType>(getElementTypeOrSelf(value)))
      return sweep.refuse("it uses a float that is not known at compile time");
    return Fixed{value};
  }
  FailureOr<Fixed> result = convertOp(value.getDefiningOp());
  if (succeeded(result))
    converted[value] = *result;
  return result;
}

/// Brings two values to one scale, at which their sum fits.
FailureOr<std::pair<Fixed, Fixed>> BodyBuilder::align(Value lhs, Value rhs) {
  FailureOr<Fixed> x = convert(lhs), y = failed(x) ? x : convert(rhs);
  if (failed(y))
    return failure();
  double scale = getFinestScale(x->getRange() + y->getRange());
  if (x->scale == y->scale || !y->bound)
    scale = std::max(scale, x->scale);
  return std::pair(rescale(b, *x, scale), rescale(b, *y, scale));
}

template <typename Fn>
FailureOr<Fixed> BodyBuilder::combine(Value lhs, Value rhs, bool adds, Fn fn) {
  auto operands = align(lhs, rhs);
  if (failed(operands))
    return failure();
  auto [x, y] = *operands;
  return Fixed{fn(x.codes, y.codes), x.scale,
               adds ? x.bound + y.bound : std::max(x.bound, y.bound)};
}

FailureOr<Fixed> BodyBuilder::scaleBy(Value value, double factor) {
  FailureOr<Fixed> x = convert(value);
  if (failed(x))
    return failure();
  if (!std::isfinite(factor))
    return sweep.refuse("it multiplies by a constant that is not finite");
  if (factor == 0)
    return Fixed{createI32(b, 0)};
  if (factor < 0) {
    x = rescale(b, *x, std::max(x->scale, getFinestScale(x->getRange())));
    x->codes = arith::SubIOp::create(b, createI32(b, 0), x->codes);
  }
  x->scale *= std::abs(factor);
  return x;
}

FailureOr<Fixed> BodyBuilder::multiply(Value lhs, Value rhs) {
  for (auto [value, other] : {std::pair(lhs, rhs), std::pair(rhs, lhs)})
    if (std::optional<double> factor = getSplatFloat(other))
      return scaleBy(value, *factor);
  FailureOr<Fixed> x = convert(lhs), y = failed(x) ? x : convert(rhs);
  if (failed(y))
    return failure();
  double bound = x->bound * y->bound;
  int shift = bound > Fixed::kLimit ? std::ilogb(bound / Fixed::kLimit) + 1 : 0;
  return Fixed{multiplyWide(b, x->codes, y->codes, shift),
               std::ldexp(x->scale * y->scale, shift),
               std::ceil(std::ldexp(bound, -shift))};
}

FailureOr<Fixed> BodyBuilder::divide(Value lhs, Value rhs) {
  if (std::optional<double> divisor = getSplatFloat(rhs))
    return scaleBy(lhs, 1 / *divisor);
  if (!reciprocals.contains(rhs))
    return sweep.refuse("it divides by a value that is not constant");
  return multiply(lhs, rhs);
}

FailureOr<Fixed> BodyBuilder::compare(arith::CmpFOp op) {
  // No integer is NaN, so the ordered and unordered predicates agree.
  StringRef name = stringifyEnum(op.getPredicate()).drop_front();
  auto predicate = arith::symbolizeCmpIPredicate(
      name == "eq" || name == "ne" ? name.str() : "s" + name.str());
  if (!predicate)
    return sweep.refuse("it tests for NaN");
  return combine(op.getLhs(), op.getRhs(), false, [&](Value x, Value y) {
    return arith::CmpIOp::create(b, *predicate, x, y);
  });
}

FailureOr<Fixed> BodyBuilder::cloneInteger(Operation *op) {
  auto isFloat = [](Type type) {
    return isa<FloatType>(getElementTypeOrSelf(type));
  };
  if (op->getNumResults() != 1 || op->getNumRegions() ||
      isFloat(op->getResult(0).getType()) ||
      llvm::any_of(op->getOperandTypes(), isFloat))
    return sweep.refuse(op->getName().getStringRef() +
                        " has an integer form only as a table, which needs the "
                        "op to be a function of one value of at most 8 bits");
  IRMapping operands;
  for (Value operand : op->getOperands()) {
    FailureOr<Fixed> x = convert(operand);
    if (failed(x))
      return failure();
    operands.map(operand, x->codes);
  }
  return Fixed{b.clone(*op, operands)->getResult(0)};
}

FailureOr<Fixed> BodyBuilder::convertOp(Operation *op) {
  auto x = [&](unsigned index) { return op->getOperand(index); };
  if (std::optional<Extremum> extremum = Extremum::match(op))
    return combine(x(extremum->operands[0]), x(extremum->operands[1]), false,
                   [&](Value lhs, Value rhs) {
                     return createExtremum(b, extremum->isMax,
                                           /*isUnsigned=*/false, lhs, rhs);
                   });
  return TypeSwitch<Operation *, FailureOr<Fixed>>(op)
      .Case([&](arith::AddFOp) {
        return combine(x(0), x(1), true, [&](Value lhs, Value rhs) {
          return arith::AddIOp::create(b, lhs, rhs);
        });
      })
      .Case([&](arith::SubFOp) {
        return combine(x(0), x(1), true, [&](Value lhs, Value rhs) {
          return arith::SubIOp::create(b, lhs, rhs);
        });
      })
      .Case([&](arith::MulFOp) { return multiply(x(0), x(1)); })
      .Case([&](arith::DivFOp) { return divide(x(0), x(1)); })
      .Case([&](arith::NegFOp) { return scaleBy(x(0), -1); })
      .Case<arith::ExtFOp, arith::TruncFOp>([&](auto) { return convert(x(0)); })
      .Case([&](arith::CmpFOp cmp) { return compare(cmp); })
      .Case([&](arith::SelectOp select) -> FailureOr<Fixed> {
        FailureOr<Fixed> condition = convert(x(0));
        if (failed(condition) || !isa<FloatType>(select.getType()))
          return cloneInteger(op);
        return combine(x(1), x(2), false, [&](Value lhs, Value rhs) {
          return arith::SelectOp::create(b, condition->codes, lhs, rhs);
        });
      })
      .Default([&](Operation *) { return cloneInteger(op); });
}

/// The value that `op` gives each element, or adds to it if it is a sum; and
/// how many of them there are to an element.
static FailureOr<std::pair<Value, double>> getTerms(Sweep &sweep,
                                                    linalg::LinalgOp op) {
  Value yielded = op.getBlock()->getTerminator()->getOperand(0);
  OpOperand *init = op.getDpsInitOperand(0);
  if (!writesEveryElement(init))
    return sweep.refuse("it writes only some of the elements of its result");
  if (!op.payloadUsesValueFromOperand(init))
    return std::pair(yielded, 1.0);
  Value sum = op.getBlock()->getArguments().back();
  auto add = yielded.getDefiningOp<arith::AddFOp>();
  if (!add || !sum.hasOneUse() ||
      !llvm::is_contained(add->getOperands(), sum) ||
      getSplatFloat(init->get()) != 0.0)
    return sweep.refuse("it is a reduction other than a sum from zero, a "
                        "maximum or a minimum");
  double count = 1;
  for (auto [size, kind] :
       llvm::zip(op.getStaticLoopRanges(), op.getIteratorTypesArray()))
    if (kind == utils::IteratorType::reduction) {
      if (ShapedType::isDynamic(size))
        return sweep.refuse("the number of terms in its sum is not static");
      count *= size;
    }
  return std::pair(add.getLhs() == sum ? add.getRhs() : add.getLhs(), count);
}

/// The reciprocals of `operand`, if it is a constant that is only divided by.
static std::optional<SmallVector<double>> getReciprocals(Value operand,
                                                         Value argument) {
  if (!llvm::all_of(argument.getUses(), [](OpOperand &use) {
        return isa<arith::DivFOp>(use.getOwner()) && use.getOperandNumber();
      }))
    return std::nullopt;
  std::optional<SmallVector<double>> reals = evaluateFloats(operand);
  if (!reals)
    return std::nullopt;
  for (double &real : *reals)
    if (real = 1 / real; !std::isfinite(real))
      return std::nullopt;
  return reals;
}

static FailureOr<Fixed>
convertInput(ImplicitLocOpBuilder &b, Value input, Value argument,
             DenseSet<Value> &reciprocals,
             function_ref<FailureOr<Fixed>(Value)> getFixed) {
  // The body does not read these, but they may give the loops their sizes.
  if (argument.use_empty() || getSplatConstant(input))
    return Fixed{isFloatTensor(input)
                     ? createEmptyLike(b, input, b.getI32Type())
                     : createI32(b, 0)};
  std::optional<SmallVector<double>> reals = getReciprocals(input, argument);
  if (!reals)
    return getFixed(input);
  reciprocals.insert(argument);
  return createFixedConstant(b, *reals, getShapeOf(input));
}

FailureOr<Fixed>
quant_ops::buildInIntegers(Sweep &sweep, ImplicitLocOpBuilder &b,
                           linalg::LinalgOp op,
                           function_ref<FailureOr<Fixed>(Value)> getFixed) {
  if (op->getNumResults() != 1)
    return sweep.refuse("it has several results");
  auto terms = getTerms(sweep, op);
  if (failed(terms))
    return failure();
  auto [term, count] = *terms;
  bool isSum = term != op.getBlock()->getTerminator()->getOperand(0);

  SmallVector<Fixed> inputs;
  DenseSet<Value> reciprocals;
  for (auto [input, argument] :
       llvm::zip(op.getDpsInputs(), op.getBlock()->getArguments())) {
    FailureOr<Fixed> x = Fixed{input};
    if (isa<FloatType>(argument.getType()))
      x = convertInput(b, input, argument, reciprocals, getFixed);
    if (failed(x))
      return failure();
    inputs.push_back(*x);
  }

  Type element =
      isFloatTensor(op->getResult(0)) ? b.getI32Type() : term.getType();
  Value init = op.getDpsInits()[0];
  init = isSum ? createFilledLike(b, init, createI32(b, 0))
               : createEmptyLike(b, init, element);
  FailureOr<Fixed> result;
  auto body = [&, term = term, count = count](ImplicitLocOpBuilder &inner,
                                              ValueRange arguments) -> Value {
    BodyBuilder builder(sweep, inner, op.getBlock());
    builder.reciprocals = reciprocals;
    for (auto [old, x, argument] :
         llvm::zip(op.getBlock()->getArguments(), inputs, arguments)) {
      x.codes = argument;
      if (!isa<FloatType>(old.getType()))
        builder.converted[old] = x;
      else if (!old.use_empty() && !getSplatConstant(old))
        builder.converted[old] = center(inner, x);
    }
    result = builder.convert(term);
    if (failed(result) || !isSum)
      return failed(result) ? arguments.back() : result->codes;
    double scale = getFinestScale(result->getRange() * count);
    result = rescale(inner, *result, std::max(scale, result->scale));
    result->bound *= count;
    return arith::AddIOp::create(inner, arguments.back(), result->codes);
  };
  Value codes = createGeneric(
      b, llvm::map_to_vector(inputs, [](const Fixed &x) { return x.codes; }),
      init, op.getIndexingMapsArray(), op.getIteratorTypesArray(), body);
  if (succeeded(result))
    result->codes = codes;
  return result;
}
