//===- Softmax.cpp - The softmax in fixed point ---------------------------===//

#include "Import/TFLite/Node.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;
using importer::Reduction;
using schema::ElementType;

/// Applies `fn` to how far each element is below the greatest of its row.
static Tensor mapDistances(Node &n, Tensor x, function_ref<Word(Word)> fn) {
  return n.map({x, reduceAxes(n.b, Reduction::Max, x, x.rank() - 1)},
               [&](ArrayRef<Word> v) { return fn(v[0] - v[1]); });
}

/// Sums each row of numbers up to `greatest`, and saturates.
static Tensor sumRows(Node &n, Tensor x, int64_t greatest) {
  bool fits = x.shape().back() <= INT32_MAX / greatest;
  Tensor sums = reduceAxes(n.b, Reduction::Sum,
                           n.b.cast(x, {n.b.getIntegerType(fits ? 32 : 64)}),
                           x.rank() - 1);
  return fits ? sums : n.map(sums, [](ArrayRef<Word> v) {
    return v[0].min(INT32_MAX).to(32);
  });
}

static Tensor buildShortSoftmax(Node &n, Tensor x, double factor) {
  constexpr int64_t integerBits = 5, sumBits = 12;
  Multiplier toFixed = toMultiplier(
      std::min<double>(std::ldexp(factor, 31 - integerBits), INT32_MAX));
  // Only a factor just under 2^31 needs a shift of 0.
  if (std::ldexp(factor, 1 - integerBits) >= 1)
    toFixed.shift = 0;
  int64_t radius = getInputRadius(toFixed, integerBits);
  Tensor powers = mapDistances(n, x, [&](Word distance) {
    return distance.ifBelow(
        -radius, distance.like(0),
        exponentiate(rescale(distance, toFixed), integerBits));
  });
  Tensor terms = n.map(
      powers, [](ArrayRef<Word> v) { return shiftRounding(v[0], sumBits); });
  Tensor sums = sumRows(n, terms, 1 << (31 - sumBits));
  Tensor inverses = n.map(sums, [](ArrayRef<Word> v) {
    return getOneOverOnePlus((v[0] << v[0].countLeadingZeros()) & INT32_MAX);
  });
  int64_t width = n.output().element.type.getIntOrFloatBitWidth();
  return n.map({powers, inverses, sums}, [&](ArrayRef<Word> v) {
    Word count = v[2].like(sumBits + 31 - width) - v[2].countLeadingZeros();
    return n.toCode(shiftRounding(multiplyHigh(v[0], v[1]), count.min(32)));
  });
}

/// Samples `fn` in 512 steps from `first` to `last`, with the scale 2^-15. Each
/// entry is moved by half of what interpolation would miss in the next step.
static Value buildTable(LayerBuilder &b, float first, float last,
                        float (*fn)(float)) {
  constexpr int count = 512;
  float step = (last - first) / count;
  auto sample = [&](float x) { return fn(x) * 32768; };
  SmallVector<int64_t> entries;
  for (int i = 0; i <= count; ++i) {
    float x = first + float(i) * step, own = std::round(sample(x));
    float next = sample(first + float(i + 1) * step);
    float error =
        std::round((own + next) / 2) - std::round(sample(x + step / 2));
    if (i < count)
      own -= std::round(error / 2);
    entries.push_back(std::min<int64_t>(std::lround(own), INT16_MAX));
  }
  return b.integers(count + 1, b.getI16Type(), entries);
}

static Word interpolate(Value table, Word x) {
  x = x.clamp(INT16_MIN, INT16_MAX);
  Word entry = (x >> 7) + 256, low = entry.lookUp(table);
  return low + ((((entry + 1).lookUp(table) - low) * (x & 127) + 64) >> 7);
}

static Tensor buildLongSoftmax(Node &n, Tensor x, double factor) {
  Value exponentials =
      buildTable(n.b, -10, 0, [](float v) { return std::exp(v); });
  Value reciprocals =
      buildTable(n.b, 0, 1, [](float v) { return 1 / (1 + v); });
  Multiplier toTable = toMultiplier(factor / (10.0 / UINT16_MAX));
  Tensor powers = mapDistances(n, x, [&](Word distance) {
    return interpolate(exponentials, rescale(distance, toTable) + INT16_MAX);
  });
  Tensor sums = sumRows(n, powers, INT16_MAX);
  Tensor inverses = n.map(sums, [&](ArrayRef<Word> v) {
    Word top = v[0] << (v[0].countLeadingZeros() - 1);
    return interpolate(reciprocals, shiftRounding(top, 14) - (3 << 15));
  });
  return n.map({powers, inverses, sums}, [&](ArrayRef<Word> v) {
    Word count = v[2].like(31) - v[2].countLeadingZeros();
    return n.toCode(shiftRounding(v[0] * v[1], count.max(1)));
  });
}

/// The output's parameter is implied.
Tensor tflite::importSoftmax(Node &n) {
  const Variable &input = *n.op.inputs[0];
  float beta =
      n.getOptions<schema::FactorOptions>(schema::Options::Softmax).factor();
  FailureOr<Parameter> source = n.getParameter(input);
  if (failed(source))
    return {};
  bool isShort = input.is(ElementType::INT8);
  if (!(n.output().is(ElementType::INT16) && input.is(ElementType::INT16)) &&
      !(isShort && (n.output().is(ElementType::INT8) ||
                    n.output().is(ElementType::INT16)))) {
    n.error() << "the input (" << input.getTypeName() << ") and the output ("
              << n.output().getTypeName()
              << ") must be INT8 or INT16, and the output no narrower";
    return {};
  }
  if (input.shape.empty() || !std::isnormal(beta) || beta < 0) {
    n.error() << "the input ([" << input.shape
              << "]) must have an axis, and beta (" << beta
              << ") must be positive";
    return {};
  }
  n.range = getRange(n.output().element);
  n.target.zeroPoint = isShort ? n.range.first : 0;
  double factor = double(beta) * source->scale;
  return isShort ? buildShortSoftmax(n, input.value, factor)
                 : buildLongSoftmax(n, input.value, factor);
}
