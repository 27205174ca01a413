//===- Resize.cpp - Nearest, linear and cubic interpolation ---------------===//

#include "Import/Onnx/Node.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

namespace {
/// Resizes one axis at a time, by tables of positions and weights.
class Resizer {
public:
  explicit Resizer(Node &n) : n(n), b(n.b) {}
  LogicalResult run();

private:
  LogicalResult readAttributes();
  LogicalResult readSizes(Shape &sizes, SmallVectorImpl<double> &scales);
  double getSource(int64_t position, int64_t from, int64_t to,
                   double scale) const;
  int64_t round(double source) const;
  double getWeight(double distance) const;
  Tensor takeNearest(Tensor x, int64_t axis, ArrayRef<double> sources);
  Tensor interpolate(Tensor x, int64_t axis, ArrayRef<double> sources,
                     double scale);

  Node &n;
  LayerBuilder &b;
  StringRef mode, transform, rounding, policy;
  double cubicCoefficient = 0;
  bool antialias = false, excludesOutside = false;
};
} // namespace

/// A scale such as 1/3 is inexact. Rounding to f32 what is computed from it, as
/// ONNX Runtime does, keeps a whole number from falling just short of itself.
static double roundToF32(double value) { return static_cast<float>(value); }

LogicalResult Resizer::readAttributes() {
  auto read = [&](StringRef &value, StringRef name,
                  ArrayRef<StringRef> choices) {
    value = n.getChoice(name, choices).value_or("");
    return !value.empty();
  };
  cubicCoefficient = n.getFloat("cubic_coeff_a", -0.75F);
  antialias = n.getInt("antialias", 0);
  excludesOutside = n.getInt("exclude_outside", 0);
  n.ignore("extrapolation_value");
  return success(
      read(mode, "mode", {"nearest", "linear", "cubic"}) &&
      read(transform, "coordinate_transformation_mode",
           {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
            "align_corners", "asymmetric"}) &&
      read(rounding, "nearest_mode",
           {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}) &&
      read(policy, "keep_aspect_ratio_policy",
           {"stretch", "not_larger", "not_smaller"}));
}

LogicalResult Resizer::readSizes(Shape &sizes,
                                 SmallVectorImpl<double> &scales) {
  Tensor x = n.input(0);
  std::optional<Shape> wanted,
      axes = n.normalizeAxes(
          n.get<Shape>("axes").value_or(llvm::to_vector(llvm::seq(x.rank()))),
          x.rank());
  std::optional<SmallVector<double>> factors;
  if (!axes || !(factors = n.getFloats(2)) || !(wanted = n.getInts(3)))
    return failure();
  if (!factors->empty() == !wanted->empty() ||
      factors->size() + wanted->size() != axes->size())
    return n.error() << "needs either a scale or a size for each of "
                     << axes->size() << " axes, but has " << factors->size()
                     << " and " << wanted->size();
  if (!wanted->empty() && x.size() == 0)
    return n.error() << "cannot give sizes to the empty "
                     << describe(x.shape());
  for (auto [axis, size] : llvm::zip(*axes, *wanted))
    factors->push_back(static_cast<double>(size) /
                       static_cast<double>(x.size(axis)));
  if (!wanted->empty() && policy != "stretch")
    factors->assign(axes->size(), policy == "not_larger"
                                      ? *llvm::min_element(*factors)
                                      : *llvm::max_element(*factors));
  for (auto [axis, factor] : llvm::zip_equal(*axes, *factors)) {
    double size = roundToF32(factor * static_cast<double>(x.size(axis)));
    // The tables have an entry for each position.
    if (!(factor > (antialias ? 0x1p-7 : 0) && size <= 0x1p16))
      return n.error() << "a scale must be positive (with antialias, over "
                          "2^-7), and a size at most 2^16";
    scales[axis] = factor;
    sizes[axis] =
        static_cast<int64_t>(wanted->empty() ? size : std::round(size));
  }
  return n.checkShape(toIndices(sizes));
}

double Resizer::getSource(int64_t position, int64_t from, int64_t to,
                          double scale) const {
  auto index = static_cast<double>(position), size = static_cast<double>(from);
  double exactSize = roundToF32(scale * size);
  if (transform == "asymmetric")
    return roundToF32(index / scale);
  if (transform == "align_corners")
    return to == 1 ? 0 : index * (size - 1) / (exactSize - 1);
  if (transform == "pytorch_half_pixel" && to == 1)
    return 0;
  double source = roundToF32((index + 0.5) / scale) - 0.5;
  if (transform == "half_pixel_symmetric")
    source += size / 2 * (1 - static_cast<double>(to) / exactSize);
  return source;
}

int64_t Resizer::round(double source) const {
  return static_cast<int64_t>(rounding == "floor"  ? std::floor(source)
                              : rounding == "ceil" ? std::ceil(source)
                              : rounding == "round_prefer_ceil"
                                  ? std::floor(source + 0.5)
                                  : std::ceil(source - 0.5));
}

double Resizer::getWeight(double distance) const {
  double d = std::abs(distance), a = cubicCoefficient;
  if (mode == "linear")
    return std::max(1 - d, 0.0);
  if (d <= 1)
    return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? ((a * d - 5 * a) * d + 8 * a) * d - 4 * a : 0;
}

Tensor Resizer::takeNearest(Tensor x, int64_t axis, ArrayRef<double> sources) {
  int64_t size = x.size(axis);
  Shape positions = llvm::map_to_vector(sources, [&](double source) {
    return std::clamp<int64_t>(round(source), 0, size - 1);
  });
  // Repeating each entry is a broadcast, which needs no table.
  auto count = static_cast<int64_t>(positions.size());
  int64_t repeats = count / size;
  if (repeats == 0 || count % size != 0 ||
      llvm::any_of(llvm::seq(count),
                   [&](int64_t i) { return positions[i] != i / repeats; }))
    return b.take(x, axis, positions);
  Shape spaced(x.shape()), shape(x.shape());
  spaced.insert(spaced.begin() + axis + 1, 1);
  x = b.reshape(x, toIndices(spaced));
  spaced[axis + 1] = repeats;
  shape[axis] = count;
  return b.reshape(b.broadcast(x, toIndices(spaced)), toIndices(shape));
}

Tensor Resizer::interpolate(Tensor x, int64_t axis, ArrayRef<double> sources,
                            double scale) {
  double narrowing = antialias ? std::min(scale, 1.0) : 1;
  auto reach =
      static_cast<int64_t>(std::ceil((mode == "linear" ? 1 : 2) / narrowing));
  int64_t size = x.size(axis);
  SmallVector<Shape> positions(2 * reach);
  SmallVector<SmallVector<double>> weights(2 * reach);
  for (double source : sources) {
    double total = 0;
    for (int64_t tap : llvm::seq(2 * reach)) {
      int64_t at = static_cast<int64_t>(std::floor(source)) + 1 - reach + tap;
      positions[tap].push_back(std::clamp<int64_t>(at, 0, size - 1));
      bool isExcluded = excludesOutside && at != positions[tap].back();
      total += weights[tap].emplace_back(
          isExcluded
              ? 0
              : getWeight((static_cast<double>(at) - source) * narrowing));
    }
    for (SmallVector<double> &tap : weights)
      tap.back() /= total;
  }

  Shape alongAxis(x.rank() - axis, 1);
  alongAxis.front() = static_cast<int64_t>(sources.size());
  Tensor sum;
  for (auto [at, tap] : llvm::zip_equal(positions, weights)) {
    auto factors = llvm::map_to_vector(tap, [&](double weight) -> Attribute {
      return b.getFloatAttr(x.scalarType(), weight);
    });
    Tensor weight = b.constant(alongAxis, x.scalarType(), factors);
    Tensor term = b.map<arith::MulFOp>({b.take(x, axis, at), weight});
    sum = sum ? b.map<arith::AddFOp>({sum, term}) : term;
  }
  return sum;
}

LogicalResult Resizer::run() {
  Tensor input = n.input(0), x = input;
  Shape sizes(x.shape());
  SmallVector<double> scales(x.rank(), 1);
  if (n.opset < 11)
    return n.error() << "needs opset 11 or later, not " << n.opset;
  if (failed(readAttributes()) || failed(readSizes(sizes, scales)))
    return failure();
  if (llvm::is_contained(sizes, 0))
    return n.addOutput(
        x.with(createEmpty(b, toIndices(sizes), x.scalarType())));
  if (mode != "nearest" && !x.isFloat())
    x = b.cast(x, {x.type().getElementTypeBitWidth() < 32 ? b.getF32Type()
                                                          : b.getF64Type()});
  for (int64_t axis : llvm::seq(x.rank())) {
    if (scales[axis] == 1)
      continue;
    auto sources = llvm::map_to_vector(llvm::seq(sizes[axis]), [&](int64_t i) {
      return getSource(i, x.size(axis), sizes[axis], scales[axis]);
    });
    x = mode == "nearest" ? takeNearest(x, axis, sources)
                          : interpolate(x, axis, sources, scales[axis]);
  }
  if (x.element() == input.element())
    return n.addOutput(x);
  // The codes of a quantized model are rounded and saturated.
  ElementType wide = x.element(), narrow = input.element();
  return n.addOutput(input.with(b.map(x, [&](ValueRange v) {
    Value y = b.op<math::RoundEvenOp>(v[0]);
    for (bool isUpper : {false, true}) {
      Value limit = createTypeLimit(b, isUpper, narrow.isUnsigned, narrow.type);
      y = createExtremum(b, !isUpper, /*isUnsigned=*/false, y,
                         b.convert(limit, narrow, wide));
    }
    return b.convert(y, wide, narrow);
  })));
}

ArrayRef<OpImporter> onnx::getResizeOps() {
  static const OpImporter ops[] = {
      {"Resize", "n|SSI", [](Node &n) { return Resizer(n).run(); }}};
  return ops;
}
