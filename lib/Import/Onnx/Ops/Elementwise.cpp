//===- Elementwise.cpp - Arithmetic, logic and casts ----------------------===//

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

static LogicalResult isInfinite(Node &n) {
  Emitter &b = n.b;
  bool positive = n.getInt("detect_positive", 1),
       negative = n.getInt("detect_negative", 1);
  return test(n, [&](ValueRange x) {
    // Nothing equals NaN.
    Type type = x[0].getType();
    return b.op<arith::OrIOp>(
        isEqual(b, x[0], b.number(type, positive ? INFINITY : NAN)),
        isEqual(b, x[0], b.number(type, negative ? -INFINITY : NAN)));
  });
}

static LogicalResult sign(Node &n) {
  Emitter &b = n.b;
  ElementType element = n.input(0).element();
  return apply(n, [&](ValueRange x) {
    Value zero = b.number(element.type, 0);
    Value rest = b.op<arith::SelectOp>(isLess(b, element, x[0], zero),
                                       b.number(element.type, -1), x[0]);
    return b.op<arith::SelectOp>(isLess(b, element, zero, x[0]),
                                 b.number(element.type, 1), rest);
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
  // Rounding the exponent to 16 bits would change the power, even its sign.
  ElementType real{isFloat && !base.type.isF64() ? b.getF32Type()
                                                 : b.getF64Type()};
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
      {"Cos", "F", unary<math::CosOp>},
      {"Div", "NN", divide},
      {"Dropout", "F|SB", dropout},
      {"Equal", "TT", equal},
      {"Erf", "F", unary<math::ErfOp>},
      {"Exp", "F", unary<math::ExpOp>},
      {"Floor", "F", unary<math::FloorOp>},
      {"Greater", "NN", compare<true, false>},
      {"GreaterOrEqual", "NN", compare<true, true>},
      {"Identity", "A", identity},
      {"IsInf", "F", isInfinite},
      {"IsNaN", "F", isNaN},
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
      {"Pow", "NA", power},
      {"Round", "F", unary<math::RoundEvenOp>},
      {"Sign", "N", sign},
      {"Sin", "F", unary<math::SinOp>},
      {"Sqrt", "F", unary<math::SqrtOp>},
      {"Sub", "NN", combine<SubFOp, SubIOp>},
      {"Sum", "N*", combine<AddFOp, AddIOp>},
      {"Tanh", "F", unary<math::TanhOp>},
      {"Where", "BTT", where},
      {"Xor", "BB", combine<XOrIOp, XOrIOp>},
  };
  return converters;
}
