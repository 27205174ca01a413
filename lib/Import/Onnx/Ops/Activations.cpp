//===- Activations.cpp - Functions of one value ---------------------------===//

#include "Import/Common/Real.h"
#include "Import/Onnx/Node.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

static LogicalResult relu(Node &n) {
  return n.addOutput(n.b.map(n.input(0), [&](ValueRange x) {
    return createExtremum(n.b, /*isMax=*/true, n.input(0).isUnsigned, x[0],
                          createZero(n.b, x[0].getType()));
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
                       << n.describeShape(bound);
    x = n.b.map({x, n.b.reshape(bound, {})}, [&](ValueRange v) {
      return createExtremum(n.b, !isUpper, x.isUnsigned, v[0], v[1]);
    });
  }
  return n.addOutput(x);
}

static LogicalResult activate(Node &n, function_ref<Real(Real)> formula) {
  return n.addOutput(n.b.map(
      n.input(0), [&](ValueRange x) { return formula({&n.b, x[0]}).value; }));
}

template <Real (Real::*formula)() const>
static LogicalResult activate(Node &n) {
  return activate(n, std::mem_fn(formula));
}

static LogicalResult swish(Node &n) {
  // QuickGelu is the same function, with another default.
  float alpha = n.getFloat("alpha", n.isMicrosoft() ? 1.702F : 1);
  return activate(n, [&](Real x) { return x * (x * alpha).sigmoid(); });
}

static LogicalResult leakyRelu(Node &n) {
  float alpha = n.getFloat("alpha", 0.01F);
  return activate(n, [&](Real x) { return x.orIfNegative(x * alpha); });
}

static LogicalResult parametricRelu(Node &n) {
  // Before opset 7, a vector of slopes ran along the channels.
  if (n.opset < 7 && n.input(1).rank() == 1 && n.input(0).rank() > 2) {
    Sizes shape(n.input(0).rank() - 1, 1);
    shape.front() = n.b.size(n.input(1), 0);
    n.inputs[1] = n.b.reshape(n.input(1), shape);
  }
  if (failed(n.checkFits(n.input(1), n.b.sizes(n.input(0)))))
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

static LogicalResult softplus(Node &n) {
  return activate(n, [](Real x) {
    Real tail = (x.apply<math::AbsFOp>() * -1).exp().apply<math::Log1pOp>();
    return x.orIfNegative(x.constant(0)) + tail;
  });
}

/// Applies GELU to the first input, after adding the second if there is one.
static LogicalResult applyGelu(Node &n, bool usesTanh) {
  if (Tensor bias = n.input(1)) {
    if (failed(n.checkRank(n.input(0), 1)) ||
        failed(n.checkSizes(bias, "the bias", n.b.sizes(n.input(0)).back())))
      return failure();
    n.inputs[0] = n.b.map<arith::AddFOp>(n.inputs);
  }
  return activate(n, [&](Real x) {
    Real curve = usesTanh ? ((x * x * x * 0.044715 + x) *
                             (llvm::numbers::sqrt2 * llvm::numbers::inv_sqrtpi))
                                .apply<math::TanhOp>()
                          : (x * llvm::numbers::inv_sqrt2).apply<math::ErfOp>();
    return x * 0.5 * (curve + 1);
  });
}

static LogicalResult gelu(Node &n) {
  std::optional<StringRef> form = n.getChoice("approximate", {"none", "tanh"});
  return form ? applyGelu(n, form == "tanh") : failure();
}

ArrayRef<OpImporter> onnx::getActivationOps() {
  static const OpImporter ops[] = {
      {"Clip", "N|NN", clip},
      {"Elu", "F", elu},
      {"Gelu", "F", gelu},
      {"HardSigmoid", "F", hardSigmoid},
      {"HardSwish", "F", activate<&Real::hardSwish>},
      {"LeakyRelu", "F", leakyRelu},
      {"PRelu", "FF", parametricRelu},
      {"Reciprocal", "F", activate<&Real::reciprocal>},
      {"Relu", "N", relu},
      {"Sigmoid", "F", activate<&Real::sigmoid>},
      {"Softplus", "F", softplus},
      {"Swish", "F", swish},
      {"com.microsoft.BiasGelu", "FF",
       [](Node &n) { return applyGelu(n, /*usesTanh=*/false); }},
      {"com.microsoft.FastGelu", "F|F",
       [](Node &n) { return applyGelu(n, /*usesTanh=*/true); }},
      {"com.microsoft.Gelu", "F", gelu},
      {"com.microsoft.QuickGelu", "F", swish},
  };
  return ops;
}
