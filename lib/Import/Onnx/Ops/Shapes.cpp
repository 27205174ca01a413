//===- Shapes.cpp - Constants, and ops on shapes --------------------------===//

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
  std::optional<Shape> shape = n.getInts(0);
  if (!shape || failed(n.checkShape(*shape)))
    return failure();
  std::optional<TensorLiteral> value = n.get<TensorLiteral>("value");
  if (!value)
    return n.addOutput(createFilled(n.b, toIndices(*shape),
                                    createZero(n.b, n.b.getF32Type())));
  Tensor element = n.b.constant(*value);
  if (element.size() != 1)
    return n.error() << "the value must have one element, not "
                     << element.size();
  return n.addOutput(
      element.with(createFilled(n.b, toIndices(*shape), n.b.scalar(element))));
}

static LogicalResult shape(Node &n) {
  int64_t rank = n.input(0).rank();
  auto getBound = [&](StringRef name, int64_t fallback) {
    int64_t bound = n.getInt(name, fallback);
    return std::clamp<int64_t>(bound < 0 ? bound + rank : bound, 0, rank);
  };
  int64_t start = getBound("start", 0), end = getBound("end", rank);
  int64_t count = std::max(start, end) - start;
  return n.addOutput(n.b.constant(count, n.b.getI64Type(),
                                  n.input(0).shape().slice(start, count)));
}

static LogicalResult size(Node &n) {
  return n.addOutput(n.b.constant({}, n.b.getI64Type(), n.input(0).size()));
}

/// The length of a `Range`, which is not finite if there is none.
static std::optional<double> countRange(Node &n) {
  bool isFloat = n.input(0).isFloat();
  SmallVector<double> reals;
  // A double does not hold every int64, nor an int64 every difference of two.
  SmallVector<APInt> integers;
  for (auto [i, input] : llvm::enumerate(n.inputs)) {
    if (isFloat) {
      std::optional<SmallVector<double>> value = n.getFloats(i);
      if (!value)
        return std::nullopt;
      reals.push_back(value->front());
      continue;
    }
    input = n.b.cast(input, {n.b.getI64Type()});
    std::optional<Shape> value = n.getInts(i);
    if (!value)
      return std::nullopt;
    integers.emplace_back(128, value->front(), /*isSigned=*/true);
  }
  if (isFloat)
    return std::ceil((reals[1] - reals[0]) / reals[2]);
  if (integers[2].isZero())
    return INFINITY;
  return llvm::APIntOps::RoundingSDiv(integers[1] - integers[0], integers[2],
                                      APInt::Rounding::UP)
      .signedRoundToDouble();
}

static LogicalResult range(Node &n) {
  LayerBuilder &b = n.b;
  ElementType element = n.input(0).element();
  for (Tensor &input : n.inputs) {
    if (input.size() != 1)
      return n.error() << "takes scalars, not " << describe(input.shape());
    input = b.reshape(input, {});
  }
  Tensor start = n.input(0), step = n.input(2);
  std::optional<double> count = countRange(n);
  if (!count)
    return failure();
  if (!std::isfinite(*count))
    return n.error() << "the step must not be 0, and the bounds must be finite";
  Shape shape{static_cast<int64_t>(std::clamp(*count, 0.0, 0x1p62))};
  if (failed(n.checkShape(shape)))
    return failure();
  return n.addOutput(start.with(b.map({start, step}, shape, [&](ValueRange x) {
    Value position =
        b.op<arith::IndexCastOp>(b.getI64Type(), b.op<linalg::IndexOp>(0));
    Value distance = b.typed<arith::MulFOp, arith::MulIOp>(
        element, b.convert(position, {b.getI64Type()}, element), x[1]);
    return b.typed<arith::AddFOp, arith::AddIOp>(element, x[0], distance);
  })));
}

static LogicalResult reshape(Node &n) {
  Tensor x = n.input(0);
  std::optional<Shape> wanted = n.getInts(1);
  if (!wanted)
    return failure();
  Shape shape = *wanted;
  if (!n.getInt("allowzero", 0))
    for (auto [size, old] : llvm::zip(shape, x.shape()))
      size = size == 0 ? old : size;
  int64_t *open = llvm::find(shape, -1);
  if (open != shape.end())
    *open = 1;
  if (failed(n.checkShape(shape)))
    return failure();
  if (open != shape.end())
    *open = x.size() / std::max<int64_t>(ShapedType::getNumElements(shape), 1);
  if (ShapedType::getNumElements(shape) != x.size())
    return n.error() << "cannot reshape " << describe(x.shape()) << " to "
                     << describe(*wanted);
  return n.addOutput(n.b.reshape(x, shape));
}

static LogicalResult flatten(Node &n) {
  Tensor x = n.input(0);
  std::optional<int64_t> axis =
      n.getInt("axis", 1) == x.rank() ? x.rank() : n.getAxis(1, x.rank());
  if (!axis)
    return failure();
  return n.addOutput(n.b.reshape(
      x, {ShapedType::getNumElements(x.shape().take_front(*axis)),
          ShapedType::getNumElements(x.shape().drop_front(*axis))}));
}

static LogicalResult squeeze(Node &n) {
  Tensor x = n.input(0);
  std::optional<Shape> axes = n.getInts(1, "axes");
  if (!axes || !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  Shape shape;
  for (auto [axis, size] : llvm::enumerate(x.shape())) {
    if (axes->empty() ? size != 1 : !llvm::is_contained(*axes, int64_t(axis)))
      shape.push_back(size);
    else if (size != 1)
      return n.error() << "axis " << axis << " has size " << size << ", not 1";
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
  Shape shape(x.rank() + axes->size(), 1);
  if (failed(n.checkShape(shape)) ||
      !(axes = n.normalizeAxes(*axes, static_cast<int64_t>(shape.size()))))
    return failure();
  const int64_t *next = x.shape().begin();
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
