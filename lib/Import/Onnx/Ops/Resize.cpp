//===- Resize.cpp - Nearest, linear and cubic interpolation ---------------===//

#include "Import/Onnx/Node.h"
#include "Import/Onnx/Ops/ResizeFormulas.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

namespace {
/// Resizes one axis at a time, by tables of positions and weights.
class Resizer : ResizeFormulas {
public:
  explicit Resizer(Node &n) : n(n), b(n.b) {}
  LogicalResult run();

private:
  /// A size of the result. Its scale is 0 if that is a ratio of dynamic sizes.
  struct Target {
    Index size;
    double scale = 1;
  };

  LogicalResult readAttributes();
  LogicalResult readTargets(MutableArrayRef<Target> targets);
  LogicalResult scaleAxis(Target &target, double scale, bool rounds);
  Tensor resizeStatic(Tensor x, int64_t axis, Target target);
  Tensor takeNearest(Tensor x, int64_t axis, ArrayRef<double> sources);
  Tensor interpolate(Tensor x, int64_t axis, ArrayRef<double> sources,
                     double scale);
  Tensor resizeDynamic(Tensor x, int64_t axis, Target target);
  Tensor repeatEntries(Tensor x, int64_t axis, int64_t repeats);

  Node &n;
  LayerBuilder &b;
  StringRef policy;
  bool antialias = false, excludesOutside = false;
};
} // namespace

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

/// Multiplies the size of `target` by `scale`, and rounds down unless `rounds`.
LogicalResult Resizer::scaleAxis(Target &target, double scale, bool rounds) {
  std::optional<int64_t> known = target.size.getStatic();
  double size = roundToF32(scale * static_cast<double>(known.value_or(1)));
  // The tables have an entry for each position.
  if (!(scale > (antialias ? 0x1p-7 : 0) &&
        size <= (antialias ? 0x1p16 : 0x1p22)))
    return n.error() << "a scale must be positive and a size at most 2^22, or "
                        "with antialias over 2^-7 and at most 2^16";
  target.scale = scale;
  if (known) {
    target.size = static_cast<int64_t>(rounds ? std::round(size) : size);
  } else if (scale == std::floor(scale)) {
    target.size = target.size * static_cast<int64_t>(scale);
  } else {
    Real exact = Real{&b, b.toNumber(target.size, b.getF64Type())} * scale;
    target.size = b.solver.toIndex(
        b.op<arith::FPToSIOp>(b.getI64Type(), roundToF32(exact).value));
  }
  return success();
}

LogicalResult Resizer::readTargets(MutableArrayRef<Target> targets) {
  Tensor x = n.input(0);
  std::optional<Shape> axes = n.normalizeAxes(
      n.get<Shape>("axes").value_or(llvm::to_vector(llvm::seq(x.rank()))),
      x.rank());
  std::optional<Sizes> wanted;
  std::optional<SmallVector<double>> factors;
  if (!axes || !(factors = n.getFloats(2)) || !(wanted = n.getSizes(3)))
    return failure();
  if (!factors->empty() == !wanted->empty() ||
      factors->size() + wanted->size() != axes->size())
    return n.error() << "needs either a scale or a size for each of "
                     << axes->size() << " axes, but has " << factors->size()
                     << " and " << wanted->size();
  for (auto [axis, size] : llvm::zip(*axes, *wanted)) {
    Index from = targets[axis].size;
    if (failed(
            n.check(CmpIPredicate::sgt, x.size() == 0 ? 0 : from, 0,
                    "cannot give sizes to the empty " + n.describeShape(x))) ||
        (policy != "stretch" && failed(n.checkStatic({from, size}))))
      return failure();
    if (size.getStatic() && from.getStatic()) {
      factors->push_back(static_cast<double>(*size.getStatic()) /
                         static_cast<double>(*from.getStatic()));
      continue;
    }
    factors->push_back(1);
    targets[axis] = {size, b.solver.isEqual(size, from) ? 1.0 : 0.0};
  }
  if (!wanted->empty() && policy != "stretch")
    factors->assign(axes->size(), policy == "not_larger"
                                      ? *llvm::min_element(*factors)
                                      : *llvm::max_element(*factors));
  for (auto [axis, factor] : llvm::zip_equal(*axes, *factors))
    if (factor != 1 &&
        failed(scaleAxis(targets[axis], factor, /*rounds=*/!wanted->empty())))
      return failure();
  return success();
}

Tensor Resizer::repeatEntries(Tensor x, int64_t axis, int64_t repeats) {
  Sizes spaced = b.sizes(x), shape = spaced;
  spaced.insert(spaced.begin() + axis + 1, 1);
  x = b.reshape(x, spaced);
  spaced[axis + 1] = repeats;
  shape[axis] = shape[axis] * repeats;
  return b.reshape(b.broadcast(x, spaced), shape);
}

Tensor Resizer::takeNearest(Tensor x, int64_t axis, ArrayRef<double> sources) {
  int64_t size = x.size(axis);
  Shape positions = llvm::map_to_vector(sources, [&](double source) {
    return std::clamp<int64_t>(static_cast<int64_t>(round(source)), 0,
                               size - 1);
  });
  // Repeating each entry is a broadcast, which needs no table.
  auto count = static_cast<int64_t>(positions.size());
  int64_t repeats = count / size;
  if (repeats == 0 || count % size != 0 ||
      llvm::any_of(llvm::seq(count),
                   [&](int64_t i) { return positions[i] != i / repeats; }))
    return b.take(x, axis, positions);
  return repeatEntries(x, axis, repeats);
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

Tensor Resizer::resizeStatic(Tensor x, int64_t axis, Target target) {
  int64_t size = *target.size.getStatic();
  auto sources = llvm::map_to_vector(llvm::seq(size), [&](int64_t i) {
    return getSource(static_cast<double>(i), static_cast<double>(x.size(axis)),
                     static_cast<double>(size), target.scale);
  });
  return mode == "nearest" ? takeNearest(x, axis, sources)
                           : interpolate(x, axis, sources, target.scale);
}

/// The same, with tables that are computed when the model runs.
Tensor Resizer::resizeDynamic(Tensor x, int64_t axis, Target target) {
  if (mode == "nearest" && transform == "asymmetric" && rounding == "floor" &&
      target.scale >= 1 && target.scale == std::floor(target.scale))
    return repeatEntries(x, axis, static_cast<int64_t>(target.scale));
  Sizes shape = b.sizes(x), alongAxis(x.rank() - axis, 1);
  Index size = std::exchange(shape[axis], target.size);
  alongAxis.front() = target.size;
  auto toReal = [&](Index i) {
    return Real{&b, b.toNumber(i, b.getF64Type())};
  };
  auto tabulate = [&](function_ref<Value(Real source)> fn) {
    return b.generate(target.size, [&](GenericBody &body) {
      Real from = toReal(size), to = toReal(target.size);
      Real scale = target.scale == 0 ? to / from : to.constant(target.scale);
      return fn(getSource(toReal(body.getIndex(0)), from, to, scale));
    });
  };
  auto take = [&](function_ref<Real(Real source)> locate) {
    Tensor positions = tabulate([&](Real source) {
      return b.op<arith::FPToSIOp>(b.getI64Type(), locate(source).value);
    });
    return x.with(b.generate(shape, [&](GenericBody &body) {
      Sizes at = body.getIndices();
      at[axis] = b.toIndex(body.read(positions, b.getAffineDimExpr(axis)))
                     .min(size - 1)
                     .max(0);
      return extractElement(b, x, at);
    }));
  };
  if (mode == "nearest")
    return take([&](Real source) { return round(source); });

  int reach = mode == "linear" ? 1 : 2;
  auto weigh = [&](Real source, int tap) {
    Real at = floor(source) + tap, zero = at.constant(0);
    Real weight = getWeight(at - source);
    if (!excludesOutside)
      return weight;
    return choose(at, -1, zero, choose(at - toReal(size), -1, weight, zero));
  };
  Tensor sum;
  for (int tap : llvm::seq_inclusive(1 - reach, reach)) {
    Tensor weights = tabulate([&](Real source) {
      Real total = source.constant(0);
      for (int other : llvm::seq_inclusive(1 - reach, reach))
        total = total + weigh(source, other);
      return b.convert((weigh(source, tap) / total).value, {b.getF64Type()},
                       x.element());
    });
    Tensor entries = take([&](Real source) { return floor(source) + tap; });
    Tensor term =
        b.map<arith::MulFOp>({entries, b.reshape(weights, alongAxis)});
    sum = sum ? b.map<arith::AddFOp>({sum, term}) : term;
  }
  return sum;
}

LogicalResult Resizer::run() {
  Tensor input = n.input(0), x = input;
  if (n.opset < 11)
    return n.error() << "needs opset 11 or later, not " << n.opset;
  auto targets =
      llvm::map_to_vector(b.sizes(x), [](Index size) { return Target{size}; });
  if (failed(readAttributes()) || failed(readTargets(targets)))
    return failure();
  Sizes sizes = b.solver.simplify(
      llvm::map_to_vector(targets, [](Target target) { return target.size; }));
  if (failed(n.checkShape(sizes)))
    return failure();
  if (getProduct(sizes).is(0))
    return n.addOutput(x.with(createEmpty(b, sizes, x.scalarType())));
  if (mode != "nearest" && !x.isFloat())
    x = b.cast(x, {x.type().getElementTypeBitWidth() < 32 ? b.getF32Type()
                                                          : b.getF64Type()});
  for (auto [axis, target] : llvm::enumerate(targets)) {
    if (target.scale == 1)
      continue;
    Sizes both{b.size(x, axis), target.size};
    // Antialiasing needs more taps, the smaller the scale.
    if (antialias && target.scale < 1 && failed(n.checkStatic(both)))
      return failure();
    bool isStatic = target.scale != 0 && both[0].getStatic();
    x = isStatic ? resizeStatic(b.refine(x), axis, target)
                 : resizeDynamic(x, axis, target);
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
      {"Resize", "N|SSI", [](Node &n) { return Resizer(n).run(); }}};
  return ops;
}
