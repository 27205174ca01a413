//===- Reductions.cpp - Ops that fold axes away ---------------------------===//

#include "Import/Onnx/Node.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

template <Reduction kind>
static LogicalResult reduce(Node &n) {
  Tensor x = n.input(0);
  std::optional<Shape> axes = n.getInts(1, "axes");
  if (!axes || !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  if (!n.getInt("noop_with_empty_axes", 0) && axes->empty())
    axes = llvm::to_vector(llvm::seq(x.rank()));
  return n.addOutput(reduceAxes(n.b, kind, x, *axes, n.getInt("keepdims", 1)));
}

template <Reduction kind>
static LogicalResult globalPool(Node &n) {
  Tensor x = n.input(0);
  if (failed(n.checkRank(x, 3)))
    return failure();
  return n.addOutput(reduceAxes(
      n.b, kind, x, llvm::to_vector(llvm::seq<int64_t>(2, x.rank()))));
}

/// Finds the best value, and then the first or last position that holds it.
template <Reduction kind>
static LogicalResult findBest(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  std::optional<int64_t> axis = n.getAxis(0, x.rank());
  if (!axis)
    return failure();
  Index size = b.size(x, *axis);
  if (failed(n.check(CmpIPredicate::sgt, size, 0,
                     "axis " + Twine(*axis) + " of " + n.describeShape(x) +
                         " must not be empty")))
    return failure();
  bool wantsLast = n.getInt("select_last_index", 0);
  Type i64 = b.getI64Type();
  Value none = b.toNumber(wantsLast ? -1 : size, i64);
  Tensor best = reduceAxes(b, kind, x, *axis);
  Value positions = b.map({x, best}, b.sizes(x), [&](ValueRange v) {
    Value isBest = b.isEqual(v[0], v[1]);
    if (x.isFloat())
      isBest = b.op<arith::OrIOp>(
          isBest, b.op<arith::CmpFOp>(arith::CmpFPredicate::UNO, v[0], v[0]));
    Value position =
        b.op<arith::IndexCastOp>(i64, b.op<linalg::IndexOp>(*axis));
    return b.op<arith::SelectOp>(isBest, position, none);
  });
  return n.addOutput(reduceAxes(b, wantsLast ? Reduction::Max : Reduction::Min,
                                positions, *axis, n.getInt("keepdims", 1)));
}

/// Adds to each entry along `axis` the one before it, in turn.
static Tensor sumInOrder(LayerBuilder &b, Tensor x, int64_t axis,
                         bool isReversed) {
  Sizes sizes = b.sizes(x), starts(x.rank());
  starts[axis] = 1;
  auto addPrevious = [&](OpBuilder &, Location, ValueRange loops,
                         ValueRange sums) {
    Sizes at = getIndices(b, getAsOpFoldResult(loops));
    if (isReversed)
      at[axis] = sizes[axis] - 1 - at[axis];
    Sizes before = at;
    before[axis] = at[axis] + (isReversed ? 1 : -1);
    Value previous = extractElement(b, sums[0], before);
    Value sum = b.typed<arith::AddFOp, arith::AddIOp>(
        x.element(), previous, extractElement(b, sums[0], at));
    return scf::ValueVector{
        b.op<tensor::InsertOp>(sum, sums[0], getValues(b, at))};
  };
  SmallVector<Value> lows = getValues(b, starts), highs = getValues(b, sizes);
  SmallVector<Value> steps(x.rank(), Index(1).get(b));
  Value result =
      scf::buildLoopNest(b, b.getLoc(), lows, highs, steps, x, addPrevious)
          .results.front();
  b.solver.declare(result, sizes);
  return x.with(result);
}

static LogicalResult cumulativeSum(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  std::optional<Shape> axes = n.getInts(1);
  if (!axes || !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  if (axes->size() != 1)
    return n.error() << "takes one axis, not " << axes->size();
  int64_t axis = axes->front();
  Index size = b.size(x, axis);
  bool isReversed = n.getInt("reverse", 0);
  Value zero = createZero(b, x.scalarType());
  auto shift = [&](int64_t distance) {
    Sizes low(x.rank()), high = low;
    (isReversed ? high : low)[axis] = distance;
    return b.slice(b.pad(x, low, high, zero), axis, high[axis], size);
  };
  if (n.getInt("exclusive", 0))
    x = shift(1);
  if (!size.getStatic())
    return n.addOutput(sumInOrder(b, x, axis, isReversed));
  // Each entry gets the one that is 1, 2, 4... places before it.
  for (int64_t distance = 1; distance < size.getStatic(); distance *= 2)
    x = b.map({x, shift(distance)}, [&](ValueRange v) {
      return b.typed<arith::AddFOp, arith::AddIOp>(x.element(), v[0], v[1]);
    });
  return n.addOutput(x);
}

template <Tensor (*build)(LayerBuilder &, Tensor, int64_t)>
static LogicalResult softmax(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  std::optional<int64_t> axis =
      n.getAxis(n.opset < 13 && !n.isMicrosoft() ? 1 : -1, x.rank());
  if (!axis)
    return failure();
  // Converters of old models flatten the other axes, which would hide
  // attention.
  if (auto flat = x.getDefiningOp<tensor::CollapseShapeOp>();
      flat && *axis + 1 == x.rank() &&
      flat.getReassociationIndices().back().size() == 1) {
    x = flat.getSrc();
    axis = x.rank() - 1;
  }
  Tensor wide = widenFloats(b, x);
  // Before opset 13, softmax ran over all axes from the given one on.
  if (n.opset < 13) {
    Sizes shape = b.sizes(x);
    shape[*axis] = getProduct(ArrayRef(shape).drop_front(*axis));
    shape.truncate(*axis + 1);
    wide = b.reshape(wide, shape);
  }
  return n.addOutput(b.reshape(b.cast(build(b, wide, *axis), x.element()),
                               b.sizes(n.input(0))));
}

ArrayRef<OpImporter> onnx::getReductionOps() {
  static const OpImporter ops[] = {
      {"ArgMax", "N", findBest<Reduction::Max>},
      {"ArgMin", "N", findBest<Reduction::Min>},
      {"CumSum", "NI", cumulativeSum},
      {"GlobalAveragePool", "F", globalPool<Reduction::Mean>},
      {"GlobalMaxPool", "N", globalPool<Reduction::Max>},
      {"LogSoftmax", "F", softmax<buildLogSoftmax>},
      {"ReduceL2", "F|I", reduce<Reduction::L2>},
      {"ReduceMax", "T|I", reduce<Reduction::Max>},
      {"ReduceMean", "N|I", reduce<Reduction::Mean>},
      {"ReduceMin", "T|I", reduce<Reduction::Min>},
      {"ReduceProd", "N|I", reduce<Reduction::Product>},
      {"ReduceSum", "N|I", reduce<Reduction::Sum>},
      {"Softmax", "F", softmax<buildSoftmax>}};
  return ops;
}
