//===- Movement.cpp - Ops that move elements to fixed places --------------===//

#include "Import/Onnx/Node.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

static LogicalResult transpose(Node &n) {
  Tensor x = n.input(0);
  Shape permutation = n.get<Shape>("perm").value_or(
      llvm::to_vector(llvm::reverse(llvm::seq(x.rank()))));
  if (!llvm::equal(llvm::seq(x.rank()),
                   llvm::seq<int64_t>(permutation.size())) ||
      !isPermutationVector(permutation))
    return n.error() << describe(permutation) << " is not a permutation of "
                     << x.rank() << " axes";
  return n.addOutput(n.b.transpose(x, permutation));
}

static LogicalResult concat(Node &n) {
  Tensor first = n.input(0);
  if (failed(n.require("axis")))
    return failure();
  std::optional<int64_t> axis = n.getAxis(0, first.rank());
  if (!axis)
    return failure();
  SmallVector<Value> parts;
  Shape joined(first.shape());
  joined[*axis] = 0;
  for (Tensor part : n.inputs) {
    Shape shape(part.shape());
    if (part.rank() == first.rank())
      shape[*axis] = first.size(*axis);
    if (first.shape() != ArrayRef(shape))
      return n.error() << "cannot join " << describe(first.shape()) << " and "
                       << describe(part.shape()) << " along axis " << *axis;
    joined[*axis] += part.size(*axis);
    if (part.size() != 0)
      parts.push_back(part);
  }
  if (parts.size() < 2)
    return n.addOutput(first.with(
        parts.empty() ? createEmpty(n.b, toIndices(joined), first.scalarType())
                      : parts.front()));
  return n.addOutput(first.with(n.b.op<tensor::ConcatOp>(*axis, parts)));
}

static LogicalResult split(Node &n) {
  Tensor x = n.input(0);
  std::optional<int64_t> axis = n.getAxis(0, x.rank());
  std::optional<Shape> sizes = n.getInts(1, "split");
  if (!axis || !sizes)
    return failure();
  int64_t total = x.size(*axis), start = 0;
  auto count = static_cast<int64_t>(n.getNumOutputs());
  int64_t parts =
      n.getInt("num_outputs",
               sizes->empty() ? count : static_cast<int64_t>(sizes->size()));
  if (parts != count)
    return n.error() << "needs an output for each of " << parts
                     << " parts, but has " << count;
  if (sizes->empty() && count != 0) {
    sizes->assign(count, llvm::divideCeilSigned(total, count));
    sizes->back() = total - sizes->front() * (count - 1);
  }
  if (llvm::any_of(*sizes,
                   [&](int64_t size) { return size < 0 || size > total; }) ||
      llvm::sum_of(*sizes) != total)
    return n.error() << "the sizes " << describe(*sizes) << " must add up to "
                     << total;
  for (int64_t size : *sizes)
    n.outputs.push_back(
        n.b.slice(x, *axis, std::exchange(start, start + size), size));
  return success();
}

/// Clamps `start` as ONNX does, and returns how many steps fit before `end`.
static int64_t countSteps(int64_t &start, int64_t end, int64_t step,
                          int64_t size) {
  bool isBackward = step < 0;
  auto clamp = [&](int64_t bound, int64_t least) {
    return std::min(std::max(bound < 0 ? bound + size : bound, least),
                    size - isBackward);
  };
  start = clamp(start, 0);
  end = clamp(end, isBackward ? -1 : 0);
  return std::max<int64_t>(llvm::divideCeilSigned(end - start, step), 0);
}

static LogicalResult slice(Node &n) {
  Tensor x = n.input(0);
  int64_t count = n.input(1).size();
  std::optional<Shape> starts, ends, axes, steps;
  if (!(starts = n.getInts(1)) || !(ends = n.getInts(2)) ||
      !(axes = n.getInts(3, llvm::to_vector(llvm::seq(count)))) ||
      !(steps = n.getInts(4, Shape(count, 1))) ||
      !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  if (!llvm::all_equal(
          {starts->size(), ends->size(), axes->size(), steps->size()}) ||
      llvm::is_contained(*steps, 0))
    return n.error()
           << "each axis needs a start, an end and a step other than 0";

  SmallVector<Index> offsets(x.rank()), strides(x.rank(), 1);
  Shape sizes(x.shape());
  for (auto [start, end, axis, step] :
       llvm::zip_equal(*starts, *ends, *axes, *steps)) {
    sizes[axis] = countSteps(start, end, step, x.size(axis));
    if (step > 0) {
      offsets[axis] = start;
      strides[axis] = sizes[axis] > 1 ? step : 1;
      continue;
    }
    if (failed(n.checkTable(sizes[axis])))
      return failure();
    Shape positions;
    for (int64_t i : llvm::seq(sizes[axis]))
      positions.push_back(start + i * step);
    x = n.b.take(x, axis, positions);
  }
  return n.addOutput(
      x.with(sliceTensor(n.b, x, offsets, toIndices(sizes), strides)));
}

static LogicalResult expand(Node &n) {
  Tensor x = n.input(0);
  std::optional<Shape> wanted = n.getInts(1);
  if (!wanted)
    return failure();
  Shape shape;
  if (!OpTrait::util::getBroadcastedShape(x.shape(), *wanted, shape))
    return n.checkFits(x, *wanted);
  if (failed(n.checkShape(shape)))
    return failure();
  return n.addOutput(n.b.broadcast(x, shape));
}

static LogicalResult tile(Node &n) {
  Tensor x = n.input(0);
  std::optional<Shape> repeats = n.getInts(1);
  if (!repeats)
    return failure();
  if (n.input(1).size() != x.rank())
    return n.error() << "needs " << x.rank() << " repeats, not "
                     << repeats->size();
  Shape spaced, repeated, merged;
  for (auto [repeat, size] : llvm::zip_equal(*repeats, x.shape())) {
    spaced.append({1, size});
    repeated.append({repeat, size});
  }
  if (failed(n.checkShape(repeated)))
    return failure();
  for (auto [repeat, size] : llvm::zip_equal(*repeats, x.shape()))
    merged.push_back(repeat * size);
  return n.addOutput(
      n.b.reshape(n.b.broadcast(n.b.reshape(x, spaced), repeated), merged));
}

/// The position that padding in `mode` shows at `position`.
static int64_t getPaddedPosition(StringRef mode, int64_t position,
                                 int64_t size) {
  if (mode == "edge" || size == 1)
    return std::clamp<int64_t>(position, 0, size - 1);
  if (mode == "wrap")
    return llvm::mod(position, size);
  return size - 1 - std::abs(llvm::mod(position, 2 * size - 2) - (size - 1));
}

static LogicalResult pad(Node &n) {
  Tensor x = n.input(0), value = n.input(2);
  std::optional<StringRef> mode =
      n.getChoice("mode", {"constant", "reflect", "edge", "wrap"});
  std::optional<Shape> pads, axes;
  if (!mode || !(pads = n.getInts(1)) ||
      !(axes = n.getInts(3, llvm::to_vector(llvm::seq(x.rank())))) ||
      !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  if (pads->size() != 2 * axes->size() || (value && value.size() > 1))
    return n.error() << "needs two pads for each axis, and one value";

  Shape low(x.rank(), 0), high = low, shape(x.shape());
  for (auto [i, axis] : llvm::enumerate(*axes)) {
    int64_t before = (*pads)[i], after = (*pads)[i + axes->size()];
    int64_t size = x.size(axis);
    if (!llvm::isInt<32>(before) || !llvm::isInt<32>(after) ||
        (size += std::min<int64_t>(before, 0) + std::min<int64_t>(after, 0)) <
            (mode != "constant" && (before > 0 || after > 0)))
      return n.error() << "cannot pad " << describe(x.shape()) << " by "
                       << describe(*pads);
    x = n.b.slice(x, axis, std::max<int64_t>(-before, 0), size);
    low[axis] = std::max<int64_t>(before, 0);
    high[axis] = std::max<int64_t>(after, 0);
    shape[axis] += before + after;
  }
  if (failed(n.checkShape(shape)))
    return failure();
  if (mode == "constant")
    return n.addOutput(n.b.pad(x, low, high,
                               value && value.size() == 1
                                   ? n.b.scalar(value)
                                   : createZero(n.b, x.scalarType())));
  for (int64_t axis : *axes) {
    if (failed(n.checkTable(shape[axis])))
      return failure();
    Shape positions;
    for (int64_t i : llvm::seq(shape[axis]))
      positions.push_back(
          getPaddedPosition(*mode, i - low[axis], x.size(axis)));
    x = n.b.take(x, axis, positions);
  }
  return n.addOutput(x);
}

static LogicalResult depthToSpace(Node &n) {
  Tensor x = n.input(0);
  int64_t block = n.getInt("blocksize", 0);
  std::optional<StringRef> mode = n.getChoice("mode", {"DCR", "CRD"});
  if (!mode || failed(n.checkRank(x, 4, 4)))
    return failure();
  if (block < 1 || !llvm::isInt<16>(block) || x.size(1) % (block * block) != 0)
    return n.error() << "the square of blocksize (" << block
                     << ") must divide the channels (" << x.size(1) << ")";
  int64_t batch = x.size(0), depth = x.size(1) / (block * block);
  int64_t height = x.size(2), width = x.size(3);
  x = mode == "DCR"
          ? n.b.transpose(
                n.b.reshape(x, {batch, block, block, depth, height, width}),
                {0, 3, 4, 1, 5, 2})
          : n.b.transpose(
                n.b.reshape(x, {batch, depth, block, block, height, width}),
                {0, 1, 4, 2, 5, 3});
  return n.addOutput(
      n.b.reshape(x, {batch, depth, height * block, width * block}));
}

static LogicalResult triangle(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  if (failed(n.checkRank(x, 2)))
    return failure();
  if (n.input(1) && n.input(1).size() != 1)
    return n.error() << "k must be a scalar";
  Value diagonal = n.input(1) ? b.op<arith::IndexCastOp>(b.getIndexType(),
                                                         b.scalar(n.input(1)))
                              : Index(0).get(b);
  auto keeps = n.getInt("upper", 1) ? arith::CmpIPredicate::sge
                                    : arith::CmpIPredicate::sle;
  return n.addOutput(b.map(x, [&](ValueRange element) {
    Value row = b.op<linalg::IndexOp>(x.rank() - 2);
    Value distance =
        b.op<arith::SubIOp>(b.op<linalg::IndexOp>(x.rank() - 1), row);
    return b.op<arith::SelectOp>(b.op<arith::CmpIOp>(keeps, distance, diagonal),
                                 element[0], createZero(b, x.scalarType()));
  }));
}

ArrayRef<OpImporter> onnx::getMovementOps() {
  static const OpImporter ops[] = {
      {"Concat", "T*", concat},   {"DepthToSpace", "A", depthToSpace},
      {"Expand", "AI", expand},   {"Pad", "TI|TI", pad},
      {"Slice", "AII|II", slice}, {"Split", "A|I", split},
      {"Tile", "AI", tile},       {"Transpose", "A", transpose},
      {"Trilu", "A|I", triangle},
  };
  return ops;
}
