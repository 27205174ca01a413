//===- Elementwise.cpp - Arithmetic, logic and activations ----------------===//

#include "Import/Onnx/Node.h"
#include "mlir/IR/Matchers.h"
#include "quant-ops/Dialect/QuantOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

using arith::CmpFPredicate;
using arith::CmpIPredicate;

/// Applies `body` to the broadcast inputs. The result is like input `like`.
static LogicalResult apply(Node &n, Emitter::Body body, size_t like = 0) {
  std::optional<Shape> shape = n.broadcast(n.inputs);
  if (!shape)
    return failure();
  Tensor model = n.input(like);
  return n.addOutput(
      model.with(n.b.map(n.inputs, *shape, model.scalarType(), body)));
}

static LogicalResult test(Node &n, Emitter::Body body) {
  std::optional<Shape> shape = n.broadcast(n.inputs);
  if (!shape)
    return failure();
  return n.addOutput({n.b.map(n.inputs, *shape, n.b.getI1Type(), body), true});
}

template <typename Op>
static LogicalResult unary(Node &n) {
  return apply(n, [&](ValueRange x) { return n.b.op<Op>(x[0]); });
}

/// Combines one or more inputs, from left to right.
template <typename FloatOp, typename SignedOp, typename UnsignedOp = SignedOp>
static LogicalResult combine(Node &n) {
  return apply(n, [&](ValueRange x) {
    Value result = x[0];
    for (Value next : x.drop_front())
      result = n.b.typed<FloatOp, SignedOp, UnsignedOp>(n.input(0).element(),
                                                        result, next);
    return result;
  });
}

static Value isLess(Emitter &b, ElementType element, Value lhs, Value rhs) {
  if (isa<FloatType>(element.type))
    return b.op<arith::CmpFOp>(CmpFPredicate::OLT, lhs, rhs);
  return b.op<arith::CmpIOp>(
      element.isUnsigned ? CmpIPredicate::ult : CmpIPredicate::slt, lhs, rhs);
}

static Value isEqual(Emitter &b, Value lhs, Value rhs) {
  if (isa<FloatType>(lhs.getType()))
    return b.op<arith::CmpFOp>(CmpFPredicate::OEQ, lhs, rhs);
  return b.op<arith::CmpIOp>(CmpIPredicate::eq, lhs, rhs);
}

template <bool greater, bool orEqual>
static LogicalResult compare(Node &n) {
  return test(n, [&](ValueRange x) {
    Value less = isLess(n.b, n.input(0).element(), x[greater], x[!greater]);
    return orEqual ? n.b.op<arith::OrIOp>(less, isEqual(n.b, x[0], x[1]))
                   : less;
  });
}

static LogicalResult equal(Node &n) {
  return test(n, [&](ValueRange x) { return isEqual(n.b, x[0], x[1]); });
}

static LogicalResult isNaN(Node &n) {
  return test(n, [&](ValueRange x) {
    return n.b.op<arith::CmpFOp>(CmpFPredicate::UNO, x[0], x[0]);
  });
}

static LogicalResult logicalNot(Node &n) {
  return test(n, [&](ValueRange x) {
    return isEqual(n.b, x[0], n.b.number(x[0].getType(), 0));
  });
}

static LogicalResult where(Node &n) {
  return apply(
      n,
      [&](ValueRange x) { return n.b.op<arith::SelectOp>(x[0], x[1], x[2]); },
      /*like=*/1);
}

/// An integer division by 0, or of the least value by -1, would trap. Both are
/// undefined in ONNX, and divide by 1 here.
static Value makeSafeDivisor(Emitter &b, ElementType element, Value dividend,
                             Value divisor) {
  if (isa<FloatType>(element.type))
    return divisor;
  Value traps = isEqual(b, divisor, b.number(element.type, 0));
  if (!element.isUnsigned)
    traps = b.op<arith::OrIOp>(
        traps,
        b.op<arith::AndIOp>(isEqual(b, divisor, b.number(element.type, -1)),
                            isEqual(b, dividend, b.extreme(element, false))));
  return b.op<arith::SelectOp>(traps, b.number(element.type, 1), divisor);
}

static LogicalResult divide(Node &n) {
  ElementType element = n.input(0).element();
  return apply(n, [&](ValueRange x) {
    return n.b.typed<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(
        element, x[0], makeSafeDivisor(n.b, element, x[0], x[1]));
  });
}

static LogicalResult modulo(Node &n) {
  Emitter &b = n.b;
  ElementType element = n.input(0).element();
  bool followsDividend = n.getInt("fmod", 0) || element.isUnsigned;
  return apply(n, [&](ValueRange x) {
    Value rest = b.typed<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(
        element, x[0], makeSafeDivisor(b, element, x[0], x[1]));
    if (followsDividend)
      return rest;
    Value zero = b.number(element.type, 0);
    Value signsDiffer = b.op<arith::SelectOp>(isLess(b, element, x[1], zero),
                                              isLess(b, element, zero, rest),
                                              isLess(b, element, rest, zero));
    return b.op<arith::SelectOp>(
        signsDiffer, b.typed<arith::AddFOp, arith::AddIOp>(element, rest, x[1]),
        rest);
  });
}

static LogicalResult power(Node &n) {
  Emitter &b = n.b;
  ElementType base = n.input(0).element(), exponent = n.input(1).element();
  bool isFloat = n.input(0).isFloat();
  ElementType real = isFloat ? base : ElementType{b.getF64Type()};
  return apply(n, [&](ValueRange x) {
    Value y = b.convert(x[1], exponent, real);
    // Layer norm and GELU are written with these, and `pow` does not vectorize.
    if (APFloat known(0.0);
        isFloat && matchPattern(x[1], m_ConstantFloat(&known))) {
      Value square = b.op<arith::MulFOp>(x[0], x[0]);
      if (known.isExactlyValue(2))
        return square;
      if (known.isExactlyValue(3))
        return b.op<arith::MulFOp>(square, x[0]);
    }
    return b.convert(b.op<math::PowFOp>(b.convert(x[0], base, real), y), real,
                     base);
  });
}

static LogicalResult negate(Node &n) {
  return apply(n, [&](ValueRange x) {
    return n.input(0).isFloat()
               ? n.b.op<arith::NegFOp>(x[0])
               : n.b.op<arith::SubIOp>(n.b.number(x[0].getType(), 0), x[0]);
  });
}

static LogicalResult absolute(Node &n) {
  if (n.input(0).isUnsigned)
    return n.addOutput(n.input(0));
  return n.input(0).isFloat() ? unary<math::AbsFOp>(n) : unary<math::AbsIOp>(n);
}

static LogicalResult relu(Node &n) {
  return apply(n, [&](ValueRange x) {
    return n.b.maximum(n.input(0).element(), x[0],
                       n.b.number(x[0].getType(), 0));
  });
}

static LogicalResult clip(Node &n) {
  Tensor x = n.input(0);
  for (bool isUpper : {false, true}) {
    Tensor bound = n.input(1 + isUpper);
    if (!bound)
      continue;
    if (bound.size() != 1)
      return n.error() << "a bound must be a scalar, not "
                       << describe(bound.shape());
    x = n.b.map({x, n.b.reshape(bound, {})}, [&](ValueRange v) {
      return isUpper ? n.b.minimum(x.element(), v[0], v[1])
                     : n.b.maximum(x.element(), v[0], v[1]);
    });
  }
  return n.addOutput(x);
}

namespace {
/// A float scalar, so that formulas read as formulas.
struct Real {
  Real constant(double number) const {
    return {b, b->number(value.getType(), number)};
  }
  template <typename Op, typename... Others>
  Real apply(Others... others) const {
    return {b, b->op<Op>(value, others.value...)};
  }
  Real operator+(Real other) const { return apply<arith::AddFOp>(other); }
  Real operator*(Real other) const { return apply<arith::MulFOp>(other); }
  Real operator+(double other) const { return *this + constant(other); }
  Real operator*(double other) const { return *this * constant(other); }
  Real exp() const { return apply<math::ExpOp>(); }
  Real reciprocal() const { return constant(1).apply<arith::DivFOp>(*this); }
  Real sigmoid() const {
    return (apply<arith::NegFOp>().exp() + 1).reciprocal();
  }
  Real clampToUnit() const {
    return apply<arith::MaximumFOp>(constant(0))
        .apply<arith::MinimumFOp>(constant(1));
  }
  /// This value if it is not negative, else `other`.
  Real orIfNegative(Real other) const {
    Value isNegative = isLess(*b, {value.getType()}, value, constant(0).value);
    return {b, b->op<arith::SelectOp>(isNegative, other.value, value)};
  }

  Emitter *b;
  Value value;
};
} // namespace

static LogicalResult activate(Node &n, function_ref<Real(Real)> formula) {
  return apply(n, [&](ValueRange x) { return formula({&n.b, x[0]}).value; });
}

static LogicalResult reciprocal(Node &n) {
  return activate(n, [](Real x) { return x.reciprocal(); });
}

static LogicalResult sigmoid(Node &n) {
  return activate(n, [](Real x) { return x.sigmoid(); });
}

static LogicalResult leakyRelu(Node &n) {
  float alpha = n.getFloat("alpha", 0.01F);
  return activate(n, [&](Real x) { return x.orIfNegative(x * alpha); });
}

static LogicalResult parametricRelu(Node &n) {
  return apply(n, [&](ValueRange inputs) {
    Real x{&n.b, inputs[0]}, slope{&n.b, inputs[1]};
    return x.orIfNegative(x * slope).value;
  });
}

static LogicalResult elu(Node &n) {
  float alpha = n.getFloat("alpha", 1);
  return activate(
      n, [&](Real x) { return x.orIfNegative((x.exp() + -1) * alpha); });
}

static LogicalResult hardSigmoid(Node &n) {
  float alpha = n.getFloat("alpha", 0.2F), beta = n.getFloat("beta", 0.5F);
  return activate(n, [&](Real x) { return (x * alpha + beta).clampToUnit(); });
}

static LogicalResult hardSwish(Node &n) {
  return activate(
      n, [](Real x) { return x * (x * (1.0 / 6) + 0.5).clampToUnit(); });
}

static LogicalResult softplus(Node &n) {
  return activate(n, [](Real x) {
    Real tail = (x.apply<math::AbsFOp>() * -1).exp().apply<math::Log1pOp>();
    return x.orIfNegative(x.constant(0)) + tail;
  });
}

static LogicalResult gelu(Node &n) {
  std::optional<StringRef> form = n.getChoice("approximate", {"none", "tanh"});
  if (!form)
    return failure();
  return activate(n, [&](Real x) {
    Real curve = form == "none"
                     ? (x * llvm::numbers::inv_sqrt2).apply<math::ErfOp>()
                     : ((x * x * x * 0.044715 + x) *
                        (llvm::numbers::sqrt2 * llvm::numbers::inv_sqrtpi))
                           .apply<math::TanhOp>();
    return x * 0.5 * (curve + 1);
  });
}

static bool isTinyFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() <= 8;
}

/// A float of 8 bits or fewer is a quantized value whose scale is 1.
static LogicalResult castTo(Node &n, ElementType to) {
  Emitter &b = n.b;
  Tensor x = n.input(0);
  bool saturates = n.getInt("saturate", 1);
  n.ignore("round_mode");
  if (x.element() == to)
    return n.addOutput(x);
  if (isa<Float8E8M0FNUType>(x.scalarType()) ||
      isa<Float8E8M0FNUType>(to.type) || (isTinyFloat(to.type) && !saturates))
    return n.error() << "e8m0 and saturate = 0 are not supported";
  ElementType single{b.getF32Type()};
  Value one = b.number(single.type, 1);
  auto getQuantizedType = [&](Type storage) {
    return QuantizedTensorType::get(x.shape(), storage,
                                    b.getAttr<PerTensorAttr>(),
                                    /*symmetric=*/true);
  };
  if (isTinyFloat(x.scalarType()))
    x = b.op<DequantizeOp>(x.type().clone(single.type),
                           makeQuantized(b, b.getLoc(),
                                         getQuantizedType(x.scalarType()),
                                         {x, one, {}}));
  if (!isTinyFloat(to.type))
    return n.addOutput(b.cast(x, to));
  Value codes = b.op<QuantizeOp>(getQuantizedType(to.type),
                                 ValueRange{b.cast(x, single), one});
  return n.addOutput(b.op<IntReprOp>(x.type().clone(to.type), codes));
}

static LogicalResult convertCast(Node &n) {
  std::optional<ElementType> to = n.getElementType("to", {});
  return to ? castTo(n, *to) : failure();
}

static LogicalResult identity(Node &n) { return n.addOutput(n.input(0)); }

static LogicalResult dropout(Node &n) {
  n.ignore("ratio");
  n.ignore("seed");
  std::optional<Shape> isTraining = n.getInts(2);
  if (!isTraining)
    return failure();
  if (!isTraining->empty() && isTraining->front())
    return n.error() << "training mode is not supported";
  Value mask = n.b.fill(n.input(0).shape(), n.b.number(n.b.getI1Type(), 1));
  n.outputs = {n.input(0), {mask, true}};
  return success();
}

ArrayRef<Converter> onnx::getElementwiseConverters() {
  using namespace arith;
  static const Converter converters[] = {
      {"Abs", "N", absolute},
      {"Add", "NN", combine<AddFOp, AddIOp>},
      {"And", "BB", combine<AndIOp, AndIOp>},
      {"Cast", "A", convertCast},
      {"CastLike", "AA",
       [](Node &n) { return castTo(n, n.input(1).element()); }},
      {"Ceil", "F", unary<math::CeilOp>},
      {"Clip", "N|NN", clip},
      {"Cos", "F", unary<math::CosOp>},
      {"Div", "NN", divide},
      {"Dropout", "F|SB", dropout},
      {"Elu", "F", elu},
      {"Equal", "TT", equal},
      {"Erf", "F", unary<math::ErfOp>},
      {"Exp", "F", unary<math::ExpOp>},
      {"Floor", "F", unary<math::FloorOp>},
      {"Gelu", "F", gelu},
      {"Greater", "NN", compare<true, false>},
      {"GreaterOrEqual", "NN", compare<true, true>},
      {"HardSigmoid", "F", hardSigmoid},
      {"HardSwish", "F", hardSwish},
      {"Identity", "A", identity},
      {"IsNaN", "F", isNaN},
      {"LeakyRelu", "F", leakyRelu},
      {"Less", "NN", compare<false, false>},
      {"LessOrEqual", "NN", compare<false, true>},
      {"Log", "F", unary<math::LogOp>},
      {"Max", "N*", combine<MaximumFOp, MaxSIOp, MaxUIOp>},
      {"Min", "N*", combine<MinimumFOp, MinSIOp, MinUIOp>},
      {"Mod", "NN", modulo},
      {"Mul", "NN", combine<MulFOp, MulIOp>},
      {"Neg", "N", negate},
      {"Not", "B", logicalNot},
      {"Or", "BB", combine<OrIOp, OrIOp>},
      {"PRelu", "FF", parametricRelu},
      {"Pow", "NA", power},
      {"Reciprocal", "F", reciprocal},
      {"Relu", "N", relu},
      {"Round", "F", unary<math::RoundEvenOp>},
      {"Sigmoid", "F", sigmoid},
      {"Sin", "F", unary<math::SinOp>},
      {"Softplus", "F", softplus},
      {"Sqrt", "F", unary<math::SqrtOp>},
      {"Sub", "NN", combine<SubFOp, SubIOp>},
      {"Sum", "N*", combine<AddFOp, AddIOp>},
      {"Tanh", "F", unary<math::TanhOp>},
      {"Where", "BTT", where},
      {"Xor", "BB", combine<XOrIOp, XOrIOp>},
      {"com.microsoft.Gelu", "F", gelu}};
  return converters;
}
