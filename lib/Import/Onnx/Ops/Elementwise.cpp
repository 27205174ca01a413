//===- Elementwise.cpp - Arithmetic, logic and casts ----------------------===//

#include "Import/Onnx/Node.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

using arith::CmpFPredicate;

/// Applies `fn` to the broadcast inputs.
static LogicalResult apply(Node &n, bool isUnsigned,
                           LayerBuilder::ScalarFn fn) {
  std::optional<Sizes> shape = n.broadcast(n.inputs);
  return shape ? n.addOutput({n.b.map(n.inputs, *shape, fn), isUnsigned})
               : failure();
}
static LogicalResult apply(Node &n, LayerBuilder::ScalarFn fn) {
  return apply(n, n.input(0).isUnsigned, fn);
}
/// The same, for a result of bools.
static LogicalResult test(Node &n, LayerBuilder::ScalarFn fn) {
  return apply(n, /*isUnsigned=*/true, fn);
}

template <typename Op>
static LogicalResult unary(Node &n) {
  return n.addOutput(n.b.map<Op>(n.inputs));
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

static Value isLess(LayerBuilder &b, ElementType element, Value lhs,
                    Value rhs) {
  if (isa<FloatType>(element.type))
    return b.op<arith::CmpFOp>(CmpFPredicate::OLT, lhs, rhs);
  return b.op<arith::CmpIOp>(
      element.isUnsigned ? CmpIPredicate::ult : CmpIPredicate::slt, lhs, rhs);
}

template <bool greater, bool orEqual>
static LogicalResult compare(Node &n) {
  return test(n, [&](ValueRange x) {
    Value less = isLess(n.b, n.input(0).element(), x[greater], x[!greater]);
    return orEqual ? n.b.op<arith::OrIOp>(less, n.b.isEqual(x[0], x[1])) : less;
  });
}

static LogicalResult equal(Node &n) {
  return test(n, [&](ValueRange x) { return n.b.isEqual(x[0], x[1]); });
}

static LogicalResult isNaN(Node &n) {
  return test(n, [&](ValueRange x) {
    return n.b.op<arith::CmpFOp>(CmpFPredicate::UNO, x[0], x[0]);
  });
}

static LogicalResult isInfinite(Node &n) {
  LayerBuilder &b = n.b;
  bool positive = n.getInt("detect_positive", 1),
       negative = n.getInt("detect_negative", 1);
  return test(n, [&](ValueRange x) {
    // Nothing equals NaN.
    Type type = x[0].getType();
    return b.op<arith::OrIOp>(
        b.isEqual(x[0], createNumber(b, type, positive ? INFINITY : NAN)),
        b.isEqual(x[0], createNumber(b, type, negative ? -INFINITY : NAN)));
  });
}

static LogicalResult sign(Node &n) {
  LayerBuilder &b = n.b;
  ElementType element = n.input(0).element();
  return apply(n, [&](ValueRange x) {
    Value zero = createZero(b, element.type);
    Value rest = b.op<arith::SelectOp>(isLess(b, element, x[0], zero),
                                       createNumber(b, element.type, -1), x[0]);
    return b.op<arith::SelectOp>(isLess(b, element, zero, x[0]),
                                 createNumber(b, element.type, 1), rest);
  });
}

static LogicalResult logicalNot(Node &n) {
  return test(n, [&](ValueRange x) {
    return n.b.isEqual(x[0], createZero(n.b, x[0].getType()));
  });
}

static LogicalResult where(Node &n) {
  return apply(n, n.input(1).isUnsigned,
               [&](ValueRange x) { return n.b.op<arith::SelectOp>(x); });
}

/// An integer division by 0, or of the least value by -1, would trap. Both are
/// undefined in ONNX, and divide by 1 here.
static Value makeSafeDivisor(LayerBuilder &b, ElementType element,
                             Value dividend, Value divisor) {
  if (isa<FloatType>(element.type))
    return divisor;
  Value traps = b.isEqual(divisor, createZero(b, element.type));
  if (!element.isUnsigned)
    traps = b.op<arith::OrIOp>(
        traps, b.op<arith::AndIOp>(
                   b.isEqual(divisor, createNumber(b, element.type, -1)),
                   b.isEqual(dividend, createTypeLimit(b, /*isMax=*/false,
                                                       /*isUnsigned=*/false,
                                                       element.type))));
  return b.op<arith::SelectOp>(traps, createNumber(b, element.type, 1),
                               divisor);
}

static LogicalResult divide(Node &n) {
  ElementType element = n.input(0).element();
  return apply(n, [&](ValueRange x) {
    return n.b.typed<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(
        element, x[0], makeSafeDivisor(n.b, element, x[0], x[1]));
  });
}

static LogicalResult modulo(Node &n) {
  LayerBuilder &b = n.b;
  ElementType element = n.input(0).element();
  bool followsDividend = n.getInt("fmod", 0) || element.isUnsigned;
  return apply(n, [&](ValueRange x) {
    Value rest = b.typed<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(
        element, x[0], makeSafeDivisor(b, element, x[0], x[1]));
    if (followsDividend)
      return rest;
    Value zero = createZero(b, element.type);
    Value signsDiffer = b.op<arith::SelectOp>(isLess(b, element, x[1], zero),
                                              isLess(b, element, zero, rest),
                                              isLess(b, element, rest, zero));
    return b.op<arith::SelectOp>(
        signsDiffer, b.typed<arith::AddFOp, arith::AddIOp>(element, rest, x[1]),
        rest);
  });
}

static LogicalResult power(Node &n) {
  LayerBuilder &b = n.b;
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
               : n.b.op<arith::SubIOp>(createZero(n.b, x[0].getType()), x[0]);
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
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  bool saturates = n.getInt("saturate", 1);
  n.ignore("round_mode");
  if (x.element() == to)
    return n.addOutput(x);
  if (isa<Float8E8M0FNUType>(x.scalarType()) ||
      isa<Float8E8M0FNUType>(to.type) || (isTinyFloat(to.type) && !saturates))
    return n.error() << "e8m0 and saturate = 0 are not supported";
  ElementType single{b.getF32Type()};
  Value one = createNumber(b, single.type, 1);
  auto getType = [&](Type storage) {
    return QuantizedTensorType::get(x.shape(), storage,
                                    b.getAttr<PerTensorAttr>(),
                                    /*symmetric=*/true);
  };
  if (isTinyFloat(x.scalarType()))
    x = dequantize(
        b, makeQuantized(b, b.getLoc(), getType(x.scalarType()), {x, one, {}}),
        single.type);
  if (!isTinyFloat(to.type))
    return n.addOutput(b.cast(x, to));
  return n.addOutput(
      quantize(b, getType(to.type), {b.cast(x, single), one, {}}));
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
  Value mask =
      createFilledLike(n.b, n.input(0), createNumber(n.b, n.b.getI1Type(), 1));
  n.outputs = {n.input(0), {mask, true}};
  return success();
}

ArrayRef<OpImporter> onnx::getElementwiseOps() {
  using namespace arith;
  static const OpImporter ops[] = {
      {"Abs", "N", absolute},
      {"Add", "NN", combine<AddFOp, AddIOp>},
      {"And", "BB", combine<AndIOp, AndIOp>},
      {"Atan", "F", unary<math::AtanOp>},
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
  return ops;
}
