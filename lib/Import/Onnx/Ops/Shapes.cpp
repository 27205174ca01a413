//===- Shapes.cpp - Constants, and ops on shapes --------------------------===//

#include "Import/Common/Scalarize.h"
#include "Import/Onnx/Node.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

static LogicalResult constant(Node &n) {
  LayerBuilder &b = n.b;
  if (auto value = n.get<TensorLiteral>("value"))
    return n.addOutput(b.constant(*value));
  if (auto value = n.get<int64_t>("value_int"))
    return n.addOutput(b.constant({}, b.getI64Type(), *value));
  if (auto value = n.get<float>("value_float"))
    return n.addOutput(b.constant({}, b.getF32Type(), *value));
  if (auto values = n.get<Shape>("value_ints"))
    return n.addOutput(
        b.constant(llvm::size(*values), b.getI64Type(), *values));
  if (auto values = n.get<SmallVector<float>>("value_floats"))
    return n.addOutput(
        b.constant(llvm::size(*values), b.getF32Type(), *values));
  return n.error() << "only dense tensors of numbers are supported";
}

static LogicalResult constantOfShape(Node &n) {
  std::optional<Sizes> shape = n.getSizes(0);
  if (!shape || failed(n.checkShape(*shape)))
    return failure();
  std::optional<TensorLiteral> value = n.get<TensorLiteral>("value");
  if (!value)
    return n.addOutput(n.b.fill(*shape, createZero(n.b, n.b.getF32Type())));
  Tensor element = n.b.constant(*value);
  if (element.size() != 1)
    return n.error() << "the value must have one element, not "
                     << element.size();
  return n.addOutput(element.with(n.b.fill(*shape, n.b.scalar(element))));
}

static Tensor toTensor(LayerBuilder &b, ArrayRef<int64_t> shape,
                       ArrayRef<Index> sizes) {
  if (Shape known = getStaticShape(sizes); ShapedType::isStaticShape(known))
    return b.constant(shape, b.getI64Type(), known);
  return b.fromSizes(shape, llvm::map_to_vector(sizes, [&](Index size) {
                       return b.solver.simplifyScalar(
                           b.toNumber(size, b.getI64Type()));
                     }));
}

static LogicalResult shape(Node &n) {
  int64_t rank = n.input(0).rank();
  auto getBound = [&](StringRef name, int64_t fallback) {
    int64_t bound = n.getInt(name, fallback);
    return std::clamp<int64_t>(bound < 0 ? bound + rank : bound, 0, rank);
  };
  int64_t start = getBound("start", 0), end = getBound("end", rank);
  int64_t count = std::max(start, end) - start;
  Sizes sizes = n.b.sizes(n.input(0));
  return n.addOutput(toTensor(n.b, count, ArrayRef(sizes).slice(start, count)));
}

static LogicalResult size(Node &n) {
  return n.addOutput(toTensor(n.b, {}, getProduct(n.b.sizes(n.input(0)))));
}

static constexpr StringLiteral rangeRule =
    "the step must not be 0, and the bounds must be finite";

/// The length of a `Range` of known scalars. It is not finite if there is none.
static double countKnownRange(Node &n) {
  if (n.input(0).isFloat()) {
    auto get = [&](size_t i) { return n.getFloats(i)->front(); };
    return std::ceil((get(1) - get(0)) / get(2));
  }
  // A double does not hold every int64, nor an int64 every difference of two.
  auto get = [&](size_t i) {
    return APInt(128, n.getInts(i)->front(), /*isSigned=*/true);
  };
  if (get(2).isZero())
    return INFINITY;
  return llvm::APIntOps::RoundingSDiv(get(1) - get(0), get(2),
                                      APInt::Rounding::UP)
      .signedRoundToDouble();
}

/// Builds the length of a `Range`, which is negative if there is none.
static Index buildRangeCount(Node &n) {
  LayerBuilder &b = n.b;
  auto x = llvm::map_to_vector(
      n.inputs, [&](Tensor input) { return scalarize(b, input).front(); });
  Type i64 = b.getI64Type(), f64 = b.getF64Type();
  if (!n.input(0).isFloat() && getConstantIntValue(x[2]) == 1)
    return b.solver.toIndex(b.op<arith::SubIOp>(x[1], x[0])).max(0);
  auto widen = [&](Value scalar) {
    return b.convert(scalar, {scalar.getType()}, {f64});
  };
  Value distance = n.input(0).isFloat()
                       ? b.op<arith::SubFOp>(widen(x[1]), widen(x[0]))
                       : widen(b.op<arith::SubIOp>(x[1], x[0]));
  Value count = b.op<math::CeilOp>(b.op<arith::DivFOp>(distance, widen(x[2])));
  Value isFinite =
      b.op<arith::CmpFOp>(arith::CmpFPredicate::OLT, b.op<math::AbsFOp>(count),
                          createFloat(b, f64, INFINITY));
  count = b.op<arith::MaximumFOp>(count, createZero(b, f64));
  count = b.op<arith::MinimumFOp>(
      count, createFloat(b, f64, importer::dynamicSizeLimit));
  count = b.op<arith::SelectOp>(isFinite, count, createFloat(b, f64, -1));
  return b.solver.toIndex(b.op<arith::FPToSIOp>(i64, count));
}

static LogicalResult range(Node &n) {
  LayerBuilder &b = n.b;
  ElementType element = n.input(0).element();
  for (Tensor &input : n.inputs) {
    if (input.size() != 1)
      return n.error() << "takes scalars, not " << n.describeShape(input);
    input = b.reshape(input, {});
  }
  Tensor start = n.input(0), step = n.input(2);
  if (!start.isFloat())
    for (Tensor &input : n.inputs)
      input = b.cast(input, {b.getI64Type()});
  Index count;
  if (n.isKnown(0) && n.isKnown(1) && n.isKnown(2)) {
    double exact = countKnownRange(n);
    count = std::isfinite(exact)
                ? static_cast<int64_t>(std::clamp(exact, 0.0, 0x1p62))
                : -1;
  } else {
    count = buildRangeCount(n);
  }
  if (failed(n.check(CmpIPredicate::sge, count, 0, rangeRule)) ||
      failed(n.checkShape(count)))
    return failure();
  return n.addOutput(start.with(b.map({start, step}, count, [&](ValueRange x) {
    Value position = b.toNumber({b, b.op<linalg::IndexOp>(0)}, element.type);
    Value distance =
        b.typed<arith::MulFOp, arith::MulIOp>(element, position, x[1]);
    return b.typed<arith::AddFOp, arith::AddIOp>(element, x[0], distance);
  })));
}

/// Replaces each 0 in `shape` by the size that `old` has there.
static LogicalResult copyZeroSizes(Node &n, MutableArrayRef<Index> shape,
                                   ArrayRef<Index> old, const Twine &rule) {
  LayerBuilder &b = n.b;
  for (auto [size, copied] : llvm::zip(shape, old)) {
    if (b.solver.isEqual(size, copied) ||
        b.solver.decide(CmpIPredicate::eq, size, 0) == false)
      continue;
    Value isZero = b.compare(CmpIPredicate::eq, size, 0);
    // What comes from the shape of a tensor is 0 only if that tensor is empty.
    // Ruling out a copy then keeps the formula of the size.
    if (size.getStatic() ||
        b.solver.decide(CmpIPredicate::sge, size, 0) != true)
      size = b.solver.simplify(b.select(isZero, copied, size));
    else if (failed(n.check(CmpIPredicate::eq, b.select(isZero, copied, 0), 0,
                            rule + " if a dynamic size there is 0")))
      return failure();
  }
  return success();
}

/// Replaces a -1 in `shape` by what is left of `total`.
static LogicalResult fillOpenSize(Node &n, MutableArrayRef<Index> shape,
                                  Index total) {
  LayerBuilder &b = n.b;
  Sizes given(shape);
  // Only the first -1 is open, so a second one is a negative size.
  SmallVector<Value> isOpen;
  Index earlier = 0;
  for (Index &size : given) {
    Value isFirst = b.compare(
        CmpIPredicate::eq,
        b.select(b.compare(CmpIPredicate::eq, earlier, 0), size, 0), -1);
    isOpen.push_back(b.solver.simplifyScalar(isFirst));
    earlier = b.select(isOpen.back(), 1, earlier);
    size = b.select(isOpen.back(), 1, size);
  }
  if (failed(n.checkShape(given)))
    return failure();
  Index product = getProduct(given);
  std::optional<Index> rest = b.solver.divideExactly(total, product);
  for (auto [size, open] : llvm::zip_equal(shape, isOpen))
    size = b.solver.simplify(
        b.select(open, rest ? *rest : total / product.max(1), size));
  return success();
}

static LogicalResult reshape(Node &n) {
  Tensor x = n.input(0);
  std::optional<Sizes> shape = n.getSizes(1);
  if (!shape)
    return failure();
  Sizes old = n.b.sizes(x);
  std::string rule = "cannot reshape " + n.describeShape(old) + " to " +
                     n.describeShape(*shape);
  if ((!n.getInt("allowzero", 0) &&
       failed(copyZeroSizes(n, *shape, old, rule))) ||
      failed(fillOpenSize(n, *shape, getProduct(old))) ||
      failed(n.check(CmpIPredicate::eq, getProduct(old), getProduct(*shape),
                     rule)))
    return failure();
  if (!getProduct(old).is(0) && !getProduct(*shape).is(0))
    for (auto [before, after] : n.b.matchDimensions(old, *shape))
      if (failed(n.check(CmpIPredicate::eq, before, after, rule)))
        return failure();
  return n.addOutput(n.b.reshape(x, *shape));
}

static LogicalResult flatten(Node &n) {
  Tensor x = n.input(0);
  std::optional<int64_t> axis =
      n.getInt("axis", 1) == x.rank() ? x.rank() : n.getAxis(1, x.rank());
  if (!axis)
    return failure();
  Sizes sizes = n.b.sizes(x);
  return n.addOutput(
      n.b.reshape(x, {getProduct(ArrayRef(sizes).take_front(*axis)),
                      getProduct(ArrayRef(sizes).drop_front(*axis))}));
}

static LogicalResult squeeze(Node &n) {
  Tensor x = n.input(0);
  std::optional<Shape> axes = n.getInts(1, "axes");
  if (!axes || !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  Sizes shape;
  for (auto [axis, size] : llvm::enumerate(n.b.sizes(x))) {
    bool isDropped =
        axes->empty() ? size.is(1) : llvm::is_contained(*axes, int64_t(axis));
    if (!isDropped)
      shape.push_back(size);
    std::string subject =
        "axis " + std::to_string(axis) + " has size " + n.describeSize(size);
    if (isDropped &&
        failed(n.check(CmpIPredicate::eq, size, 1, subject + ", not 1")))
      return failure();
    // The rank of the result cannot wait until the model runs.
    if (!isDropped && axes->empty() &&
        failed(n.check(CmpIPredicate::ne, size, 1,
                       subject + ", which is dynamic and so must not be 1")))
      return failure();
  }
  return n.addOutput(n.b.reshape(x, shape));
}

static LogicalResult unsqueeze(Node &n) {
  Tensor x = n.input(0);
  if (!n.input(1) && !n.get<Shape>("axes"))
    return n.error() << "the axes are missing";
  std::optional<Shape> axes = n.getInts(1, "axes");
  if (!axes)
    return failure();
  Sizes shape(x.rank() + axes->size(), 1), old = n.b.sizes(x);
  if (failed(n.checkShape(shape)) ||
      !(axes = n.normalizeAxes(*axes, static_cast<int64_t>(shape.size()))))
    return failure();
  const Index *next = old.begin();
  for (auto [axis, size] : llvm::enumerate(shape))
    if (!llvm::is_contained(*axes, int64_t(axis)))
      size = *next++;
  return n.addOutput(n.b.reshape(x, shape));
}

ArrayRef<OpImporter> onnx::getShapeOps() {
  static const OpImporter ops[] = {
      {"Constant", "", constant},
      {"ConstantOfShape", "I", constantOfShape},
      {"Flatten", "A", flatten},
      {"Range", "NNN", range},
      {"Reshape", "AI", reshape},
      {"Shape", "A", shape},
      {"Size", "A", size},
      {"Squeeze", "A|I", squeeze},
      {"Unsqueeze", "A|I", unsqueeze},
  };
  return ops;
}
