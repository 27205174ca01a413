//===- Activations.cpp - Functions of one value ---------------------------===//

#include "Import/Onnx/Node.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

static LogicalResult relu(Node &n) {
  return n.addOutput(n.b.map(n.input(0), [&](ValueRange x) {
    return n.b.maximum(n.input(0).element(), x[0],
                       n.b.number(x[0].getType(), 0));
  }));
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
    Value isNegative = b->op<arith::CmpFOp>(arith::CmpFPredicate::OLT, value,
                                            constant(0).value);
    return {b, b->op<arith::SelectOp>(isNegative, other.value, value)};
  }

  Emitter *b;
  Value value;
};
} // namespace

static LogicalResult activate(Node &n, function_ref<Real(Real)> formula) {
  return n.addOutput(n.b.map(
      n.input(0), [&](ValueRange x) { return formula({&n.b, x[0]}).value; }));
}

static LogicalResult reciprocal(Node &n) {
  return activate(n, [](Real x) { return x.reciprocal(); });
}

static LogicalResult sigmoid(Node &n) {
  return activate(n, [](Real x) { return x.sigmoid(); });
}

static LogicalResult swish(Node &n) {
  float alpha = n.getFloat("alpha", 1);
  return activate(n, [&](Real x) { return x * (x * alpha).sigmoid(); });
}

static LogicalResult leakyRelu(Node &n) {
  float alpha = n.getFloat("alpha", 0.01F);
  return activate(n, [&](Real x) { return x.orIfNegative(x * alpha); });
}

static LogicalResult parametricRelu(Node &n) {
  // Before opset 7, a vector of slopes ran along the channels.
  if (n.opset < 7 && n.input(1).rank() == 1 && n.input(0).rank() > 2) {
    Shape shape(n.input(0).rank() - 1, 1);
    shape.front() = n.input(1).size();
    n.inputs[1] = n.b.reshape(n.input(1), shape);
  }
  if (failed(n.checkFits(n.input(1), n.input(0).shape())))
    return failure();
  return n.addOutput(n.b.map(n.inputs, [&](ValueRange inputs) {
    Real x{&n.b, inputs[0]}, slope{&n.b, inputs[1]};
    return x.orIfNegative(x * slope).value;
  }));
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

ArrayRef<Converter> onnx::getActivationConverters() {
  static const Converter converters[] = {
      {"Clip", "N|NN", clip},
      {"Elu", "F", elu},
      {"Gelu", "F", gelu},
      {"HardSigmoid", "F", hardSigmoid},
      {"HardSwish", "F", hardSwish},
      {"LeakyRelu", "F", leakyRelu},
      {"PRelu", "FF", parametricRelu},
      {"Reciprocal", "F", reciprocal},
      {"Relu", "N", relu},
      {"Sigmoid", "F", sigmoid},
      {"Softplus", "F", softplus},
      {"Swish", "F", swish},
      {"com.microsoft.Gelu", "F", gelu},
  };
  return converters;
}
