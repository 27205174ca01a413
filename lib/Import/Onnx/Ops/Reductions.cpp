//===- Reductions.cpp - Ops that fold axes away ---------------------------===//

#include "Import/Onnx/Node.h"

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
  if (x.size(*axis) == 0)
    return n.error() << "axis " << *axis << " of " << describe(x.shape())
                     << " must not be empty";
  bool wantsLast = n.getInt("select_last_index", 0);
  Type i64 = b.getI64Type();
  Value none =
      createNumber(b, i64, wantsLast ? -1 : static_cast<double>(x.size(*axis)));
  Tensor best = reduceAxes(b, kind, x, *axis);
  Value positions = b.map({x, best}, x.shape(), [&](ValueRange v) {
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

/// Adds to each entry the one that is 1, 2, 4... places before it.
static LogicalResult cumulativeSum(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  std::optional<Shape> axes = n.getInts(1);
  if (!axes || !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  if (axes->size() != 1)
    return n.error() << "takes one axis, not " << axes->size();
  int64_t axis = axes->front(), size = x.size(axis);
  bool isReversed = n.getInt("reverse", 0);
  Value zero = createZero(b, x.scalarType());
  auto shift = [&](int64_t distance) {
    Shape low(x.rank(), 0), high = low;
    (isReversed ? high : low)[axis] = distance;
    return b.slice(b.pad(x, low, high, zero), axis, high[axis], size);
  };
  if (n.getInt("exclusive", 0))
    x = shift(1);
  for (int64_t distance = 1; distance < size; distance *= 2)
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
  Tensor wide = widenFloats(b, x);
  // Before opset 13, softmax ran over all axes from the given one on.
  if (n.opset < 13) {
    Shape shape(x.shape().take_front(*axis));
    shape.push_back(ShapedType::getNumElements(x.shape().drop_front(*axis)));
    wide = b.reshape(wide, shape);
  }
  return n.addOutput(
      b.cast(b.reshape(build(b, wide, *axis), x.shape()), x.element()));
}

/// Divides by the root of the mean square over the axes from `firstAxis` on,
/// after subtracting the mean if `centres`. Adds the statistics as outputs.
static Tensor normalize(Node &n, Tensor x, int64_t firstAxis, bool centres) {
  LayerBuilder &b = n.b;
  auto axes = llvm::to_vector(llvm::seq(firstAxis, x.rank()));
  float epsilon = n.getFloat("epsilon", 1e-5F);
  n.ignore("stash_type");
  ElementType element = x.element();
  x = widenFloats(b, x);
  if (centres) {
    n.outputs.push_back(reduceAxes(b, Reduction::Mean, x, axes));
    x = b.map<arith::SubFOp>({x, n.outputs.back()});
  }
  Tensor squares =
      b.map(x, [&](ValueRange v) { return b.op<arith::MulFOp>(v[0], v[0]); });
  Tensor variance = reduceAxes(b, Reduction::Mean, squares, axes);
  n.outputs.push_back(b.map(variance, [&](ValueRange v) {
    return b.op<math::RsqrtOp>(
        b.op<arith::AddFOp>(v[0], createNumber(b, x.scalarType(), epsilon)));
  }));
  return b.cast(b.map<arith::MulFOp>({x, n.outputs.back()}), element);
}

/// Makes `x * scale + bias` the first output.
static LogicalResult applyAffine(Node &n, Tensor x, Tensor scale, Tensor bias) {
  LayerBuilder &b = n.b;
  if (failed(n.checkFits(scale, x.shape())) ||
      (bias && failed(n.checkFits(bias, x.shape()))))
    return failure();
  x = b.map<arith::MulFOp>({x, scale});
  if (bias)
    x = b.map<arith::AddFOp>({x, bias});
  n.outputs.insert(n.outputs.begin(), x);
  return success();
}

template <bool centres>
static LogicalResult layerNorm(Node &n) {
  std::optional<int64_t> axis = n.getAxis(-1, n.input(0).rank());
  std::optional<ElementType> stash =
      n.getElementType("stash_type", {n.b.getF32Type()});
  if (!axis || !stash)
    return failure();
  if (!isa<FloatType>(stash->type) || stash->type.getIntOrFloatBitWidth() < 16)
    return n.error() << "stash_type must be a float of 16 bits or more, not "
                     << stash->type;
  Tensor y = normalize(n, n.input(0), *axis, centres);
  for (Tensor &statistic : n.outputs)
    statistic = n.b.cast(statistic, *stash);
  return applyAffine(n, y, n.input(1), n.input(2));
}

/// Shapes the inputs after the first to broadcast along its channels.
static LogicalResult alignWithChannels(Node &n) {
  Tensor x = n.input(0);
  if (failed(n.checkRank(x, 2)))
    return failure();
  Shape shape(x.rank() - 1, 1);
  shape.front() = x.size(1);
  for (Tensor &input : llvm::drop_begin(n.inputs)) {
    if (input.size() != x.size(1))
      return n.error() << "a parameter of shape " << describe(input.shape())
                       << " must have one entry for each of " << x.size(1)
                       << " channels";
    input = n.b.reshape(n.b.cast(input, x.element()), shape);
  }
  return success();
}

static LogicalResult instanceNorm(Node &n) {
  if (failed(alignWithChannels(n)))
    return failure();
  return applyAffine(n, normalize(n, n.input(0), 2, true), n.input(1),
                     n.input(2));
}

static LogicalResult groupNorm(Node &n) {
  Tensor x = n.input(0);
  if (failed(n.checkRank(x, 2)))
    return failure();
  int64_t groups = n.getInt("num_groups", 0);
  if (groups < 1 || x.size(1) % groups != 0)
    return n.error() << "num_groups (" << groups
                     << ") must divide the channels (" << x.size(1) << ")";
  // Before opset 21, the parameters had an entry for each group.
  for (Tensor &input : llvm::drop_begin(n.inputs))
    if (n.opset < 21 && input.size() == groups)
      input = n.b.broadcast(n.b.reshape(input, {groups, 1}),
                            {groups, x.size(1) / groups});
  if (failed(alignWithChannels(n)))
    return failure();
  Tensor grouped = n.b.reshape(
      x, {x.size(0), groups,
          ShapedType::getNumElements(x.shape().drop_front()) / groups});
  return applyAffine(n, n.b.reshape(normalize(n, grouped, 2, true), x.shape()),
                     n.input(1), n.input(2));
}

static LogicalResult batchNorm(Node &n) {
  LayerBuilder &b = n.b;
  n.ignore("momentum");
  if (n.getInt("training_mode", 0))
    return n.error() << "training mode is not supported";
  if (!n.getInt("spatial", 1))
    return n.error() << "spatial = 0 is not supported";
  // The statistics may have a wider type than the input, and need it. A vector
  // is a batch with one channel.
  Tensor x = n.input(0);
  n.inputs[0] = widenFloats(b, x.rank() == 1 ? b.reshape(x, {x.size(), 1}) : x);
  if (failed(alignWithChannels(n)))
    return failure();
  float epsilon = n.getFloat("epsilon", 1e-5F);
  Tensor scale = b.map({n.input(1), n.input(4)}, [&](ValueRange v) {
    Value variance =
        b.op<arith::AddFOp>(v[1], createNumber(b, v[1].getType(), epsilon));
    return b.op<arith::DivFOp>(v[0], b.op<math::SqrtOp>(variance));
  });
  Tensor centred = b.map<arith::SubFOp>({n.input(0), n.input(3)});
  if (failed(applyAffine(n, centred, scale, n.input(2))))
    return failure();
  n.outputs[0] = b.cast(b.reshape(n.outputs[0], x.shape()), x.element());
  return success();
}

ArrayRef<OpImporter> onnx::getReductionOps() {
  static const OpImporter ops[] = {
      {"ArgMax", "N", findBest<Reduction::Max>},
      {"ArgMin", "N", findBest<Reduction::Min>},
      {"BatchNormalization", "FSSSS", batchNorm},
      {"CumSum", "NI", cumulativeSum},
      {"GlobalAveragePool", "F", globalPool<Reduction::Mean>},
      {"GlobalMaxPool", "N", globalPool<Reduction::Max>},
      {"GroupNormalization", "FFF", groupNorm},
      {"InstanceNormalization", "FFF", instanceNorm},
      {"LayerNormalization", "FF|F", layerNorm<true>},
      {"LogSoftmax", "F", softmax<buildLogSoftmax>},
      {"RMSNormalization", "FF", layerNorm<false>},
      {"ReduceL2", "F|I", reduce<Reduction::L2>},
      {"ReduceMax", "T|I", reduce<Reduction::Max>},
      {"ReduceMean", "N|I", reduce<Reduction::Mean>},
      {"ReduceMin", "T|I", reduce<Reduction::Min>},
      {"ReduceProd", "N|I", reduce<Reduction::Product>},
      {"ReduceSum", "N|I", reduce<Reduction::Sum>},
      {"Softmax", "F", softmax<buildSoftmax>}};
  return ops;
}
