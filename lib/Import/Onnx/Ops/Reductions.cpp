//===- Reductions.cpp - Ops that fold axes away ---------------------------===//

#include "Import/Onnx/Node.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

namespace {
enum class Kind : uint8_t { Sum, Mean, Product, Max, Min, L2 };
} // namespace

static Value getIdentity(Emitter &b, Kind kind, ElementType element) {
  if (kind == Kind::Max || kind == Kind::Min)
    return b.extreme(element, /*greatest=*/kind == Kind::Min);
  return b.number(element.type, kind == Kind::Product);
}

static Value combine(Emitter &b, Kind kind, ElementType element, Value x,
                     Value result) {
  if (kind == Kind::Max)
    return b.maximum(element, x, result);
  if (kind == Kind::Min)
    return b.minimum(element, x, result);
  if (kind == Kind::Product)
    return b.typed<arith::MulFOp, arith::MulIOp>(element, x, result);
  if (kind == Kind::L2)
    x = b.op<arith::MulFOp>(x, x);
  return b.typed<arith::AddFOp, arith::AddIOp>(element, x, result);
}

/// A long sum in 16 bits would lose most of its terms.
static Tensor widen(Emitter &b, Tensor x) {
  bool isNarrow = x.isFloat() && x.type().getElementTypeBitWidth() < 32;
  return isNarrow ? b.cast(x, {b.getF32Type()}) : x;
}

static Tensor reduceAxes(Emitter &b, Kind kind, Tensor input,
                         ArrayRef<int64_t> axes, bool keepsAxes) {
  Tensor x = widen(b, input);
  // The count, too, must fit.
  if (kind == Kind::Mean && x.type().getElementTypeBitWidth() < 32)
    x = b.cast(x, {b.getI64Type()});
  ElementType element = x.element();
  Shape kept(x.shape());
  double count = 1;
  for (int64_t axis : axes)
    count *= static_cast<double>(std::exchange(kept[axis], 1));
  x = x.with(
      b.reduce(x, axes, getIdentity(b, kind, element), [&](ValueRange v) {
        return combine(b, kind, element, v[0], v[1]);
      }));
  if (kind == Kind::L2)
    x = b.map(x, [&](ValueRange v) { return b.op<math::SqrtOp>(v[0]); });
  if (kind == Kind::Mean && (count != 0 || x.isFloat()))
    x = b.map(x, [&](ValueRange v) {
      return b.typed<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(
          element, v[0], b.number(element.type, count));
    });
  x = b.cast(x, input.element());
  return keepsAxes ? b.reshape(x, kept) : x;
}

template <Kind kind>
static LogicalResult reduce(Node &n) {
  Tensor x = n.input(0);
  std::optional<Shape> axes = n.getInts(1, "axes");
  if (!axes || !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  if (!n.getInt("noop_with_empty_axes", 0) && axes->empty())
    axes = llvm::to_vector(llvm::seq(x.rank()));
  return n.addOutput(reduceAxes(n.b, kind, x, *axes, n.getInt("keepdims", 1)));
}

template <Kind kind>
static LogicalResult globalPool(Node &n) {
  Tensor x = n.input(0);
  if (failed(n.checkRank(x, 3)))
    return failure();
  return n.addOutput(reduceAxes(
      n.b, kind, x, llvm::to_vector(llvm::seq<int64_t>(2, x.rank())), true));
}

/// Finds the best value, and then the first or last position that holds it.
template <Kind kind>
static LogicalResult findBest(Node &n) {
  Emitter &b = n.b;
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
      b.number(i64, wantsLast ? -1 : static_cast<double>(x.size(*axis)));
  Tensor best = reduceAxes(b, kind, x, *axis, true);
  Value positions = b.map({x, best}, x.shape(), i64, [&](ValueRange v) {
    Value isBest =
        x.isFloat()
            ? b.op<arith::OrIOp>(
                  b.op<arith::CmpFOp>(arith::CmpFPredicate::OEQ, v[0], v[1]),
                  b.op<arith::CmpFOp>(arith::CmpFPredicate::UNO, v[0], v[0]))
            : b.op<arith::CmpIOp>(arith::CmpIPredicate::eq, v[0], v[1]);
    Value position =
        b.op<arith::IndexCastOp>(i64, b.op<linalg::IndexOp>(*axis));
    return b.op<arith::SelectOp>(isBest, position, none);
  });
  return n.addOutput(reduceAxes(b, wantsLast ? Kind::Max : Kind::Min, positions,
                                *axis, n.getInt("keepdims", 1)));
}

/// Adds to each entry the one that is 1, 2, 4... places before it.
static LogicalResult cumulativeSum(Node &n) {
  Emitter &b = n.b;
  Tensor x = n.input(0);
  std::optional<Shape> axes = n.getInts(1);
  if (!axes || !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  if (axes->size() != 1)
    return n.error() << "takes one axis, not " << axes->size();
  int64_t axis = axes->front(), size = x.size(axis);
  bool isReversed = n.getInt("reverse", 0);
  Value zero = b.number(x.scalarType(), 0);
  auto shift = [&](int64_t distance) {
    Shape low(x.rank(), 0), high = low;
    (isReversed ? high : low)[axis] = distance;
    return b.slice(b.pad(x, low, high, zero), axis, high[axis], size);
  };
  if (n.getInt("exclusive", 0))
    x = shift(1);
  for (int64_t distance = 1; distance < size; distance *= 2)
    x = b.map({x, shift(distance)}, [&](ValueRange v) {
      return combine(b, Kind::Sum, x.element(), v[0], v[1]);
    });
  return n.addOutput(x);
}

/// Before opset 13, softmax ran over all axes from the given one on.
static std::optional<int64_t> prepareSoftmax(Node &n, Tensor &x) {
  std::optional<int64_t> axis =
      n.getAxis(n.opset < 13 && !n.isMicrosoft() ? 1 : -1, x.rank());
  x = widen(n.b, x);
  if (axis && n.opset < 13) {
    Shape shape(x.shape().take_front(*axis));
    shape.push_back(ShapedType::getNumElements(x.shape().drop_front(*axis)));
    x = n.b.reshape(x, shape);
  }
  return axis;
}

static LogicalResult finishSoftmax(Node &n, Tensor y) {
  Tensor x = n.input(0);
  return n.addOutput(n.b.cast(n.b.reshape(y, x.shape()), x.element()));
}

static LogicalResult softmax(Node &n) {
  Tensor x = n.input(0);
  std::optional<int64_t> axis = prepareSoftmax(n, x);
  if (!axis)
    return failure();
  Value init = n.b.empty(x.shape(), x.scalarType());
  return finishSoftmax(
      n,
      linalg::SoftmaxOp::create(n.b, x.type(), x, init, *axis)->getResult(0));
}

static LogicalResult logSoftmax(Node &n) {
  Emitter &b = n.b;
  Tensor x = n.input(0);
  std::optional<int64_t> axis = prepareSoftmax(n, x);
  if (!axis)
    return failure();
  auto subtract = [&](ValueRange v) { return b.op<arith::SubFOp>(v[0], v[1]); };
  x = b.map({x, reduceAxes(b, Kind::Max, x, *axis, true)}, subtract);
  Tensor powers =
      b.map(x, [&](ValueRange v) { return b.op<math::ExpOp>(v[0]); });
  Tensor total = b.map(reduceAxes(b, Kind::Sum, powers, *axis, true),
                       [&](ValueRange v) { return b.op<math::LogOp>(v[0]); });
  return finishSoftmax(n, b.map({x, total}, subtract));
}

/// Divides by the root of the mean square over the axes from `firstAxis` on,
/// after subtracting the mean if `centres`. Adds the statistics as outputs.
static Tensor normalize(Node &n, Tensor x, int64_t firstAxis, bool centres) {
  Emitter &b = n.b;
  auto axes = llvm::to_vector(llvm::seq(firstAxis, x.rank()));
  auto multiply = [&](ValueRange v) {
    return b.op<arith::MulFOp>(v.front(), v.back());
  };
  float epsilon = n.getFloat("epsilon", 1e-5F);
  n.ignore("stash_type");
  ElementType element = x.element();
  x = widen(b, x);
  if (centres) {
    n.outputs.push_back(reduceAxes(b, Kind::Mean, x, axes, true));
    x = b.map({x, n.outputs.back()},
              [&](ValueRange v) { return b.op<arith::SubFOp>(v[0], v[1]); });
  }
  n.outputs.push_back(
      b.map(reduceAxes(b, Kind::Mean, b.map(x, multiply), axes, true),
            [&](ValueRange v) {
              return b.op<math::RsqrtOp>(
                  b.op<arith::AddFOp>(v[0], b.number(x.scalarType(), epsilon)));
            }));
  return b.cast(b.map({x, n.outputs.back()}, multiply), element);
}

/// Makes `x * scale + bias` the first output.
static LogicalResult applyAffine(Node &n, Tensor x, Tensor scale, Tensor bias) {
  Emitter &b = n.b;
  if (failed(n.checkFits(scale, x.shape())) ||
      (bias && failed(n.checkFits(bias, x.shape()))))
    return failure();
  x = b.map({x, scale},
            [&](ValueRange v) { return b.op<arith::MulFOp>(v[0], v[1]); });
  if (bias)
    x = b.map({x, bias},
              [&](ValueRange v) { return b.op<arith::AddFOp>(v[0], v[1]); });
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
  Emitter &b = n.b;
  n.ignore("momentum");
  if (n.getInt("training_mode", 0))
    return n.error() << "training mode is not supported";
  if (!n.getInt("spatial", 1))
    return n.error() << "spatial = 0 is not supported";
  // The statistics may have a wider type than the input, and need it. A vector
  // is a batch with one channel.
  Tensor x = n.input(0);
  n.inputs[0] = widen(b, x.rank() == 1 ? b.reshape(x, {x.size(), 1}) : x);
  if (failed(alignWithChannels(n)))
    return failure();
  float epsilon = n.getFloat("epsilon", 1e-5F);
  Tensor scale = b.map({n.input(1), n.input(4)}, [&](ValueRange v) {
    Value variance =
        b.op<arith::AddFOp>(v[1], b.number(v[1].getType(), epsilon));
    return b.op<arith::DivFOp>(v[0], b.op<math::SqrtOp>(variance));
  });
  Tensor centred = b.map({n.input(0), n.input(3)}, [&](ValueRange v) {
    return b.op<arith::SubFOp>(v[0], v[1]);
  });
  if (failed(applyAffine(n, centred, scale, n.input(2))))
    return failure();
  n.outputs[0] = b.cast(b.reshape(n.outputs[0], x.shape()), x.element());
  return success();
}

ArrayRef<Converter> onnx::getReductionConverters() {
  static const Converter converters[] = {
      {"ArgMax", "N", findBest<Kind::Max>},
      {"ArgMin", "N", findBest<Kind::Min>},
      {"BatchNormalization", "FSSSS", batchNorm},
      {"CumSum", "NI", cumulativeSum},
      {"GlobalAveragePool", "F", globalPool<Kind::Mean>},
      {"GlobalMaxPool", "N", globalPool<Kind::Max>},
      {"GroupNormalization", "FFF", groupNorm},
      {"InstanceNormalization", "FFF", instanceNorm},
      {"LayerNormalization", "FF|F", layerNorm<true>},
      {"LogSoftmax", "F", logSoftmax},
      {"RMSNormalization", "FF", layerNorm<false>},
      {"ReduceL2", "F|I", reduce<Kind::L2>},
      {"ReduceMax", "T|I", reduce<Kind::Max>},
      {"ReduceMean", "N|I", reduce<Kind::Mean>},
      {"ReduceMin", "T|I", reduce<Kind::Min>},
      {"ReduceProd", "N|I", reduce<Kind::Product>},
      {"ReduceSum", "N|I", reduce<Kind::Sum>},
      {"Softmax", "F", softmax}};
  return converters;
}
