//===- Activations.cpp - Functions of one element -------------------------===//

#include "Import/TFLite/Node.h"

#include "Eval/Folding.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;
using schema::ElementType;
using schema::OpCode;

static auto getAllBytes() { return llvm::seq<int64_t>(INT8_MIN, INT8_MAX + 1); }

/// Builds the output from a `table` with an entry for each INT8, in order.
static Tensor lookUp(Node &n, Value table) {
  return n.map(n.input(0), [&](ArrayRef<Word> x) {
    return (x[0] - INT8_MIN).lookUp(table).to(8);
  });
}

/// Applies `fn` to the distance of each INT8 from its zero point, at once.
static Tensor tabulate(Node &n, Codes x, function_ref<Value(Word)> fn) {
  Tensor all =
      n.b.integers(256, n.b.getI8Type(), llvm::to_vector(getAllBytes()));
  return lookUp(n, foldTensor(n.b, n.map(all, [&](ArrayRef<Word> v) {
                  return fn(v[0] - x.zeroPoint);
                })));
}

static FailureOr<Codes> getBytes(Node &n) {
  const Variable &input = *n.op.inputs[0];
  if (!input.is(ElementType::INT8))
    return n.error() << "the input (" << input.getTypeName()
                     << ") must be INT8";
  return n.getCodes(0);
}

//===----------------------------------------------------------------------===//
// Rectifiers
//===----------------------------------------------------------------------===//

static Tensor importRelu(Node &n) {
  FailureOr<Codes> x = n.getCodes(0);
  if (failed(x) || failed(n.activate(schema::Activation::RELU)))
    return {};
  return n.requantize(n.attach(*x, *x),
                      toMultiplier(double(x->scale) / n.target.scale));
}

/// This clamps the codes, whatever the output's parameter is.
static Tensor importRelu6(Node &n) {
  FailureOr<Codes> x = n.getCodes(0);
  if (failed(x))
    return {};
  n.target = *x;
  if (failed(n.activate(schema::Activation::RELU6)))
    return {};
  return n.map(*x,
               [&](ArrayRef<Word> v) { return n.toCode(v[0] - x->zeroPoint); });
}

static Tensor importLeakyRelu(Node &n) {
  float slope =
      n.getOptions<schema::FactorOptions>(schema::Options::LeakyRelu).factor();
  FailureOr<Codes> x = n.getCodes(0);
  if (failed(x))
    return {};
  if (!std::isfinite(slope)) {
    n.error() << "the slope (" << slope << ") must be finite";
    return {};
  }
  return n.map(*x, [&](ArrayRef<Word> v) {
    Word steps = v[0] - x->zeroPoint;
    Word below =
        rescale(steps, toMultiplier(double(x->scale) * slope / n.target.scale));
    Word above =
        rescale(steps, toMultiplier(double(x->scale) / n.target.scale));
    return n.toCode(steps.ifBelow(0, below, above));
  });
}

static Tensor importPrelu(Node &n) {
  FailureOr<Codes> x = n.getCodes(0);
  if (failed(x))
    return {};
  FailureOr<Parameter> slope = n.getParameter(*n.op.inputs[1]);
  if (failed(slope))
    return {};
  return n.map({*x, n.input(1)}, [&](ArrayRef<Word> v) {
    Word steps = v[0] - x->zeroPoint;
    Word below =
        rescale(steps * (v[1] - slope->zeroPoint),
                toMultiplier(double(x->scale) * slope->scale / n.target.scale));
    Word above =
        rescale(steps, toMultiplier(double(x->scale) / n.target.scale));
    return n.toCode(steps.ifBelow(0, below, above));
  });
}

static Tensor importElu(Node &n) {
  FailureOr<Codes> x = getBytes(n);
  if (failed(x))
    return {};
  auto table = llvm::map_to_vector(getAllBytes(), [&](int64_t code) {
    float real = x->dequantize(code);
    float steps = (real < 0 ? std::exp(real) - 1 : real) * (1 / n.target.scale);
    return n.clampToRange(std::round(steps));
  });
  return lookUp(n, n.b.integers(256, n.b.getI8Type(), table));
}

/// This works in 16 bits, on the input shifted to the top of them.
static Tensor importHardSwish(Node &n) {
  FailureOr<Codes> x = getBytes(n);
  if (failed(x))
    return {};
  float fine = x->scale / 128;
  Multiplier toOutput = toMultiplier(double(fine) / n.target.scale);
  Multiplier toGate = toMultiplier(fine / (3.0 / 32768));
  if (toOutput.shift < 31) {
    n.error() << "the input's scale (" << x->scale
              << ") must be under 128 times the output's (" << n.target.scale
              << ")";
    return {};
  }
  auto multiply = [](Word value, Multiplier factor) {
    return (value * getUpperHalf(factor) + (1 << 14)) >> 15;
  };
  auto saturate = [](Word value, int64_t count) {
    return (value << std::min<int64_t>(count, 16)).clamp(INT16_MIN, INT16_MAX);
  };
  return tabulate(n, *x, [&](Word steps) {
    Word wide = steps << 7;
    int64_t left = 31 - toGate.shift;
    Word gate = left > 0
                    ? saturate(multiply(saturate(wide, left - 1), toGate), 1)
                    : shiftRounding(multiply(wide, toGate), -left);
    Word product = ((gate + (1 << 15)) >> 1) * multiply(wide, toOutput);
    return n.toCode(shiftRounding(product / (1 << 15), toOutput.shift - 31));
  });
}

//===----------------------------------------------------------------------===//
// Sigmoids
//===----------------------------------------------------------------------===//

static Tensor buildShortSigmoid(Node &n, Codes x, bool isTanh) {
  constexpr int64_t integerBits = 4;
  Multiplier toFixed = toMultiplier(std::ldexp(x.scale, 31 - integerBits));
  int64_t radius = getInputRadius(toFixed, integerBits);
  return tabulate(n, x, [&](Word steps) {
    Word fixed = rescale(steps, toFixed), negated = fixed.min(-fixed);
    // One more integer bit doubles the number.
    Word above =
        isTanh ? getOneMinusOverOnePlus(exponentiate(negated, integerBits + 1))
               : getOneOverOnePlus(exponentiate(negated, integerBits));
    Word below = isTanh ? -above : fixed.like(INT32_MAX) - above;
    Word middle = fixed.like(isTanh ? 0 : 1 << 30);
    Word real = fixed.ifBelow(0, below, fixed.ifBelow(1, middle, above));
    Word code =
        isTanh ? shiftRounding(real, 24) : shiftRounding(real, 23) + INT8_MIN;
    code = steps.ifBelow(radius, code, code.like(INT8_MAX));
    return steps.ifBelow(1 - radius, code.like(INT8_MIN), code)
        .clamp(INT8_MIN, INT8_MAX)
        .to(8);
  });
}

/// The logistic function in steps of 1/24. Each entry is moved by half of what
/// interpolation would miss in the middle of the next step.
static Value buildLogisticTable(LayerBuilder &b) {
  auto exact = [](double i) { return 65536 / (1 + std::exp(-i / 24)); };
  SmallVector<int64_t> entries;
  for (int i = 0; i < 255; ++i)
    entries.push_back(std::llround(
        exact(i) + (exact(i + 0.5) - (exact(i) + exact(i + 1)) / 2) / 2));
  entries.push_back(UINT16_MAX);
  return b.integers(256, b.getI16Type(), entries);
}

static Tensor buildLongSigmoid(Node &n, Codes x, bool isTanh) {
  // The table's input has the scale 1 / (3 * 2^12).
  double factor = double(x.scale) * 3 * 4096;
  int64_t shift = 0;
  float power = std::log2(x.scale) + 12;
  if (std::fabs(power) < 1e-3F || (isTanh && std::fabs(power - 1) < 1e-3F))
    factor = 3 << std::lround(power);
  else
    for (; factor <= INT16_MAX / 2.0 && shift <= 30; ++shift)
      factor *= 2;
  Value table = buildLogisticTable(n.b);
  int64_t bits = isTanh ? 8 : 9;
  return n.map(x, [&](ArrayRef<Word> v) {
    Word fixed = v[0] * static_cast<int64_t>(std::min<double>(factor, 1 << 16));
    fixed = (fixed + (int64_t(1) << shift >> 1)) >> shift;
    Word size = fixed.max(-fixed), entry = (size >> bits).min(254);
    Word low = entry.lookUp(table, /*isUnsigned=*/true);
    Word high = (entry + 1).lookUp(table, /*isUnsigned=*/true);
    Word real = size.ifBelow(
        255 << bits, (low << bits) + (size & ((1 << bits) - 1)) * (high - low),
        size.like(isTanh ? 0xFFFF << 8 : 0x7FFF << 10));
    if (isTanh)
      real = real - (1 << 23);
    Word mirrored = real.like(isTanh ? -1 : (1 << 25) - 1) - real;
    int64_t dropped = isTanh ? 8 : 10;
    real = fixed.ifBelow(0, mirrored, real) + (1 << (dropped - 1));
    return (real >> dropped).to(16);
  });
}

/// The output's parameter is implied.
static Tensor importSigmoid(Node &n) {
  FailureOr<Codes> x = n.getCodes(0);
  bool isTanh = n.op.code == OpCode::TANH;
  if (failed(x))
    return {};
  return x->getWidth() == 8 ? buildShortSigmoid(n, *x, isTanh)
                            : buildLongSigmoid(n, *x, isTanh);
}

ArrayRef<OpImporter> tflite::getActivationImporters() {
  static constexpr OpImporter importers[] = {
      {OpCode::ELU, 1, importElu},
      {OpCode::HARD_SWISH, 1, importHardSwish},
      {OpCode::LEAKY_RELU, 1, importLeakyRelu},
      {OpCode::LOGISTIC, 1, importSigmoid},
      {OpCode::PRELU, 2, importPrelu},
      {OpCode::RELU, 1, importRelu},
      {OpCode::RELU6, 1, importRelu6},
      {OpCode::SOFTMAX, 1, importSoftmax},
      {OpCode::TANH, 1, importSigmoid}};
  return importers;
}
