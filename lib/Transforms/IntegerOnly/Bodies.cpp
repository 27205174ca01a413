//===- Bodies.cpp - The bodies of linalg ops in integers ------------------===//

#include "Analysis/Elements.h"
#include "Builder/Generics.h"
#include "Dialect/Shapes.h"
#include "Transforms/IntegerOnly/FixedPoint.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// Rebuilds the body of a linalg op with each float scalar as a `Fixed`.
class BodyConverter {
public:
  BodyConverter(Sweep &sweep, ImplicitLocOpBuilder &b,
                FixedArithmetic arithmetic, Block *body)
      : sweep(sweep), b(b), arithmetic(arithmetic), body(body) {}

  FailureOr<Fixed> convert(Value value);

  /// The caller enters the block arguments. One that is only used as a divisor
  /// is entered as its reciprocal.
  DenseMap<Value, Fixed> converted;
  DenseSet<Value> reciprocals;

private:
  Value createCode(int64_t code) {
    return createInteger(b, arithmetic.getType(), code);
  }
  FailureOr<Fixed> convertOp(Operation *op);
  FailureOr<std::pair<Fixed, Fixed>> align(Value lhs, Value rhs);
  FailureOr<Fixed> multiply(Value lhs, Value rhs);
  FailureOr<Fixed> scaleBy(Value value, double factor);
  FailureOr<Fixed> divide(Value lhs, Value rhs);
  FailureOr<Fixed> pick(Operation *op, Extremum extremum);
  FailureOr<Fixed> compare(arith::CmpFOp op);
  FailureOr<Fixed> cloneInteger(Operation *op);
  template <typename Fn>
  FailureOr<Fixed> combine(Value lhs, Value rhs, bool adds, Fn fn);

  Sweep &sweep;
  ImplicitLocOpBuilder &b;
  FixedArithmetic arithmetic;
  Block *body;
};
} // namespace

FailureOr<Fixed> BodyConverter::convert(Value value) {
  if (auto found = converted.find(value); found != converted.end())
    return found->second;
  if (std::optional<double> real = getSplatFloat(value)) {
    if (!std::isfinite(*real))
      return sweep.refuse("it uses a constant that is not finite");
    int64_t sign = (*real > 0) - (*real < 0);
    return Fixed{createCode(sign), sign ? std::abs(*real) : 1, sign ? 1. : 0};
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
FailureOr<std::pair<Fixed, Fixed>> BodyConverter::align(Value lhs, Value rhs) {
  FailureOr<Fixed> x = convert(lhs), y = failed(x) ? x : convert(rhs);
  if (failed(y))
    return failure();
  double scale = arithmetic.getFinestScale(x->getRange() + y->getRange());
  if (x->scale == y->scale || !y->bound)
    scale = std::max(scale, x->scale);
  return std::pair(arithmetic.rescale(b, *x, scale),
                   arithmetic.rescale(b, *y, scale));
}

template <typename Fn>
FailureOr<Fixed> BodyConverter::combine(Value lhs, Value rhs, bool adds,
                                        Fn fn) {
  auto operands = align(lhs, rhs);
  if (failed(operands))
    return failure();
  auto [x, y] = *operands;
  Fixed result{fn(x.codes, y.codes), x.scale};
  result.bound = adds ? x.bound + y.bound : std::max(x.bound, y.bound);
  result.error = adds ? x.error + y.error : std::max(x.error, y.error);
  result.step = std::min(x.step, y.step);
  return result;
}

FailureOr<Fixed> BodyConverter::scaleBy(Value value, double factor) {
  FailureOr<Fixed> x = convert(value);
  if (failed(x))
    return failure();
  if (!std::isfinite(factor))
    return sweep.refuse("it multiplies by a constant that is not finite");
  if (factor == 0)
    return Fixed{createCode(0)};
  if (factor < 0) {
    x = arithmetic.rescale(
        b, *x, std::max(x->scale, arithmetic.getFinestScale(x->getRange())));
    x->codes = arith::SubIOp::create(b, createCode(0), x->codes);
  }
  x->scaleBy(std::abs(factor));
  return x;
}

FailureOr<Fixed> BodyConverter::multiply(Value lhs, Value rhs) {
  for (auto [value, other] : {std::pair(lhs, rhs), std::pair(rhs, lhs)})
    if (std::optional<double> factor = getSplatFloat(other))
      return scaleBy(value, *factor);
  FailureOr<Fixed> x = convert(lhs), y = failed(x) ? x : convert(rhs);
  if (failed(y))
    return failure();
  return arithmetic.multiply(b, *x, *y);
}

FailureOr<Fixed> BodyConverter::divide(Value lhs, Value rhs) {
  if (std::optional<double> divisor = getSplatFloat(rhs)) {
    FailureOr<Fixed> x = scaleBy(lhs, 1 / *divisor);
    if (succeeded(x))
      x->error += x->getRange() * kReciprocalError;
    return x;
  }
  if (!reciprocals.contains(rhs))
    return sweep.refuse("it divides by a value that is not constant");
  return multiply(lhs, rhs);
}

FailureOr<Fixed> BodyConverter::pick(Operation *op, Extremum extremum) {
  Value lhs = op->getOperand(extremum.operands[0]);
  Value rhs = op->getOperand(extremum.operands[1]);
  // A bound that is out of reach would only make the scale coarse.
  for (auto [value, other] : {std::pair(lhs, rhs), std::pair(rhs, lhs)})
    if (std::optional<double> bound = getSplatFloat(other)) {
      FailureOr<Fixed> x = convert(value);
      if (failed(x) ||
          (extremum.isMax ? -*bound : *bound) > x->getRange() + x->error)
        return x;
    }
  return combine(lhs, rhs, false, [&](Value x, Value y) {
    return createExtremum(b, extremum.isMax, /*isUnsigned=*/false, x, y);
  });
}

FailureOr<Fixed> BodyConverter::compare(arith::CmpFOp op) {
  // No integer is NaN, so the ordered and unordered predicates agree.
  StringRef name = stringifyEnum(op.getPredicate()).drop_front();
  auto predicate = arith::symbolizeCmpIPredicate(
      name == "eq" || name == "ne" ? name.str() : "s" + name.str());
  if (!predicate)
    return sweep.refuse("it tests for NaN");
  auto operands = align(op.getLhs(), op.getRhs());
  if (failed(operands))
    return failure();
  auto [x, y] = *operands;
  double error = x.error + y.error, step = std::min(x.step, y.step);
  if (error > kMaxStepsOff * step)
    return sweep.refuse(llvm::formatv(
        "it compares values as large as {0:e2} with steps as small as {1:e2}, "
        "which {2} bits cannot tell apart",
        std::max(x.getRange(), y.getRange()), step,
        arithmetic.getType().getWidth()));
  return Fixed{arith::CmpIOp::create(b, *predicate, x.codes, y.codes)};
}

FailureOr<Fixed> BodyConverter::cloneInteger(Operation *op) {

  if (op->getNumResults() != 1 || op->getNumRegions() ||
      isFloat(op->getResult(0)) ||
      llvm::any_of(op->getOperandTypes(), hasFloats))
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

FailureOr<Fixed> BodyConverter::convertOp(Operation *op) {
  auto x = [&](unsigned index) { return op->getOperand(index); };
  if (std::optional<Extremum> extremum = Extremum::match(op))
    return pick(op, *extremum);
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
  bool isSum = op.payloadUsesValueFromOperand(init);
  // What a sum does not write stays zero, but it must not write twice.
  if (isSum ? !op.getMatchingIndexingMap(init).isProjectedPermutation(
                  /*allowZeroInResults=*/true)
            : !writesEveryElement(*init))
    return sweep.refuse("it writes only some of the elements of its result");
  if (!isSum)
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
convertInput(ImplicitLocOpBuilder &b, FixedArithmetic arithmetic, Value input,
             Value argument, DenseSet<Value> &reciprocals,
             function_ref<FailureOr<Fixed>(Value)> getFixed) {
  // The body does not read these, but they may give the loops their sizes.
  if (argument.use_empty() || getSplatConstant(input))
    return Fixed{isFloatTensor(input)
                     ? createEmptyLike(b, input, arithmetic.getType())
                     : createInteger(b, arithmetic.getType(), 0)};
  std::optional<SmallVector<double>> reals = getReciprocals(input, argument);
  if (!reals)
    return getFixed(input);
  reciprocals.insert(argument);
  Fixed x = arithmetic.createConstant(b, *reals, getShapeOf(input));
  x.relativeError = kReciprocalError;
  return x;
}

FailureOr<Fixed>
quant_ops::buildInIntegers(Sweep &sweep, ImplicitLocOpBuilder &b,
                           FixedArithmetic arithmetic, linalg::LinalgOp op,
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
      x = convertInput(b, arithmetic, input, argument, reciprocals, getFixed);
    if (failed(x))
      return failure();
    inputs.push_back(*x);
  }

  Type element =
      isFloatTensor(op->getResult(0)) ? arithmetic.getType() : term.getType();
  Value init = op.getDpsInits()[0];
  init = isSum ? createFilledLike(b, init,
                                  createInteger(b, arithmetic.getType(), 0))
               : createEmptyLike(b, init, element);
  FailureOr<Fixed> result;
  auto body = [&, term = term, count = count](ValueRange arguments) -> Value {
    BodyConverter builder(sweep, b, arithmetic, op.getBlock());
    builder.reciprocals = reciprocals;
    for (auto [old, x, argument] :
         llvm::zip(op.getBlock()->getArguments(), inputs, arguments)) {
      x.codes = argument;
      if (!isa<FloatType>(old.getType()))
        builder.converted[old] = x;
      else if (!old.use_empty() && !getSplatConstant(old))
        builder.converted[old] = arithmetic.center(b, x);
    }
    result = builder.convert(term);
    if (failed(result) || !isSum)
      return failed(result) ? arguments.back() : result->codes;
    double scale = arithmetic.getFinestScale(result->getRange() * count);
    result = arithmetic.rescale(b, *result, std::max(scale, result->scale));
    result->bound *= count;
    result->error *= count;
    return arith::AddIOp::create(b, arguments.back(), result->codes);
  };
  Value codes = buildGenericLike(
      b, op,
      llvm::map_to_vector(inputs, [](const Fixed &x) { return x.codes; }), init,
      body);
  if (succeeded(result))
    result->codes = codes;
  return result;
}
