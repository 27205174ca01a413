//===- Movement.cpp - Ops that move elements to fixed places --------------===//

#include "Import/Onnx/Node.h"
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
  for (Tensor part : n.inputs) {
    Sizes shape = n.b.sizes(part), wanted = n.b.sizes(first);
    if (part.rank() == first.rank())
      wanted[*axis] = shape[*axis];
    if (failed(n.checkEqual(shape, wanted,
                            "cannot join " + n.describeShape(first) + " and " +
                                n.describeShape(part) + " along axis " +
                                Twine(*axis))))
      return failure();
  }
  return n.addOutput(n.b.concat(n.inputs, *axis));
}

static LogicalResult split(Node &n) {
  Tensor x = n.input(0);
  std::optional<int64_t> axis = n.getAxis(0, x.rank());
  std::optional<Sizes> sizes = n.getSizes(1, "split");
  if (!axis || !sizes)
    return failure();
  Index total = n.b.size(x, *axis), start = 0;
  auto count = static_cast<int64_t>(n.getNumOutputs());
  int64_t parts =
      n.getInt("num_outputs",
               sizes->empty() ? count : static_cast<int64_t>(sizes->size()));
  if (parts != count)
    return n.error() << "needs an output for each of " << parts
                     << " parts, but has " << count;
  if (sizes->empty() && count != 0) {
    sizes->assign(count, total.ceilDiv(count));
    sizes->back() = total - sizes->front() * (count - 1);
  }
  std::string rule = "the sizes " + n.describeShape(*sizes) +
                     " must add up to " + n.describeSize(total);
  for (Index size : *sizes) {
    if (failed(n.check(CmpIPredicate::sge, size, 0, rule)) ||
        failed(n.check(CmpIPredicate::sle, size, total - start, rule)))
      return failure();
    n.outputs.push_back(
        n.b.slice(x, *axis, std::exchange(start, start + size), size));
  }
  return n.check(CmpIPredicate::eq, start, total, rule);
}

/// Clamps `start` as ONNX does, and returns how many steps fit before `end`.
static Index countSteps(LayerBuilder &b, Index &start, Index end, int64_t step,
                        Index size) {
  bool isBackward = step < 0;
  // Nothing changes past this, and arithmetic there could overflow.
  int64_t limit =
      size.getStatic() ? *size.getStatic() + 1 : importer::dynamicSizeLimit;
  auto clamp = [&](Index bound, int64_t least) {
    if (bound.getStatic())
      bound = bound.max(-limit).min(limit);
    bound =
        b.select(b.compare(CmpIPredicate::slt, bound, 0), bound + size, bound);
    return b.solver.simplify(bound.max(least).min(size - isBackward));
  };
  start = clamp(start, 0);
  end = clamp(end, isBackward ? -1 : 0);
  Index distance = (isBackward ? start - end : end - start).max(0);
  return b.solver.simplify(
      distance.ceilDiv(std::abs(std::clamp(step, -limit, limit))));
}

static LogicalResult slice(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  int64_t count = n.input(1).size();
  std::optional<Sizes> starts, ends;
  std::optional<Shape> axes, steps;
  if (!(starts = n.getSizes(1)) || !(ends = n.getSizes(2)) ||
      !(axes = n.getInts(3, llvm::to_vector(llvm::seq(count)))) ||
      !(steps = n.getInts(4, Shape(count, 1))) ||
      !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  if (!llvm::all_equal(
          {starts->size(), ends->size(), axes->size(), steps->size()}) ||
      llvm::is_contained(*steps, 0))
    return n.error()
           << "each axis needs a start, an end and a step other than 0";

  Sizes offsets(x.rank()), strides(x.rank(), 1), sizes = b.sizes(x);
  bool isWhole = true;
  for (size_t i : llvm::seq(axes->size())) {
    int64_t axis = (*axes)[i], step = (*steps)[i];
    Index start = (*starts)[i], old = sizes[axis];
    Index size = sizes[axis] = countSteps(b, start, (*ends)[i], step, old);
    if (b.solver.decide(CmpIPredicate::sle, size, 1) == true)
      step = step > 0 ? 1 : -1;
    if (step > 0) {
      offsets[axis] = start;
      strides[axis] = step;
      isWhole &= b.solver.isEqual(size, old);
    } else if (!size.getStatic() || !start.getStatic()) {
      x = b.take(x, axis, size, [&](Index at) { return start + at * step; });
    } else {
      if (failed(n.checkTable(*size.getStatic())))
        return failure();
      Shape positions;
      for (int64_t at : llvm::seq(*size.getStatic()))
        positions.push_back(*start.getStatic() + at * step);
      x = b.take(x, axis, positions);
    }
  }
  return n.addOutput(
      isWhole ? x : x.with(sliceTensor(b, x, offsets, sizes, strides)));
}

/// Unlike other ops, this one exists to stretch. So it also stretches a dynamic
/// size that turns out to be 1.
static LogicalResult expand(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  std::optional<Sizes> shape = n.getSizes(1);
  if (!shape)
    return failure();
  Sizes old = b.sizes(x);
  std::string rule = "an input of shape " + n.describeShape(old) +
                     " does not broadcast to " + n.describeShape(*shape);
  if (old.size() > shape->size())
    shape->insert(shape->begin(), old.size() - shape->size(), 1);
  MutableArrayRef<Index> last = MutableArrayRef(*shape).take_back(old.size());
  for (auto [size, own] : llvm::zip_equal(last, old)) {
    if (own.is(1) || b.solver.isEqual(size, own))
      continue;
    Index wanted = b.select(b.compare(CmpIPredicate::eq, size, 1), own, size);
    size = b.select(b.compare(CmpIPredicate::eq, own, 1), size, own);
    if (failed(n.check(CmpIPredicate::eq, size, wanted, rule)))
      return failure();
  }
  if (failed(n.checkShape(*shape)))
    return failure();
  for (auto [axis, size, own] : llvm::enumerate(last, old)) {
    if (own.is(1) || b.solver.isEqual(size, own))
      continue;
    Index stride = b.select(b.compare(CmpIPredicate::eq, own, 1), 0, 1);
    x = b.take(x, axis, size, [&](Index at) { return at * stride; });
  }
  return n.addOutput(b.broadcast(x, *shape));
}

static LogicalResult tile(Node &n) {
  Tensor x = n.input(0);
  std::optional<Sizes> repeats = n.getSizes(1);
  if (!repeats)
    return failure();
  if (n.input(1).size() != x.rank())
    return n.error() << "needs " << x.rank() << " repeats, not "
                     << repeats->size();
  Sizes spaced, repeated, merged, sizes = n.b.sizes(x);
  for (auto [repeat, size] : llvm::zip_equal(*repeats, sizes)) {
    spaced.append({1, size});
    repeated.append({repeat, size});
  }
  if (failed(n.checkShape(repeated)))
    return failure();
  for (auto [repeat, size] : llvm::zip_equal(*repeats, sizes))
    merged.push_back(repeat * size);
  return n.addOutput(
      n.b.reshape(n.b.broadcast(n.b.reshape(x, spaced), repeated), merged));
}

/// The position that padding in `mode` shows at `position`.
static Index getPaddedPosition(StringRef mode, Index position, Index size) {
  Index last = size - 1;
  if (mode == "edge")
    return position.max(0).min(last);
  Index period = (mode == "wrap" ? size : last * 2).max(1);
  position = position - position.floorDiv(period) * period;
  return mode == "wrap" ? position : position.min(last * 2 - position);
}

/// Pads `axis` of `x` to `padded` entries with its own, of which `low` go
/// first.
static Tensor padWithEntries(Node &n, StringRef mode, Tensor x, int64_t axis,
                             Index low, Index padded) {
  Index size = n.b.size(x, axis);
  auto locate = [&](Index i) { return getPaddedPosition(mode, i - low, size); };
  if (n.b.solver.isEqual(size, padded))
    return x;
  if (!size.getStatic() || !low.getStatic() || !padded.getStatic())
    return n.b.take(x, axis, padded, locate);
  if (failed(n.checkTable(*padded.getStatic())))
    return {};
  Shape positions;
  for (int64_t i : llvm::seq(*padded.getStatic()))
    positions.push_back(*locate(i).getStatic());
  return n.b.take(x, axis, positions);
}

static LogicalResult pad(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0), value = n.input(2);
  std::optional<StringRef> mode =
      n.getChoice("mode", {"constant", "reflect", "edge", "wrap"});
  std::optional<Sizes> pads;
  std::optional<Shape> axes;
  if (!mode || !(pads = n.getSizes(1)) ||
      !(axes = n.getInts(3, llvm::to_vector(llvm::seq(x.rank())))) ||
      !(axes = n.normalizeAxes(*axes, x.rank())))
    return failure();
  if (pads->size() != 2 * axes->size() || (value && value.size() > 1))
    return n.error() << "needs two pads for each axis, and one value";

  std::string rule =
      "cannot pad " + n.describeShape(x) + " by " + n.describeShape(*pads);
  Sizes low(x.rank()), high = low, shape = b.sizes(x);
  for (auto [i, axis] : llvm::enumerate(*axes)) {
    Index before = (*pads)[i], after = (*pads)[i + axes->size()];
    if (!llvm::isInt<32>(before.getStatic().value_or(0)) ||
        !llvm::isInt<32>(after.getStatic().value_or(0)))
      return n.error() << rule;
    Index start = (Index(0) - before).max(0);
    Index kept = shape[axis] + before.min(0) + after.min(0);
    // One end may cut off more than the input, from what the other end adds.
    if (mode == "constant" && kept.getStatic().value_or(0) < 0 &&
        (shape[axis] + before + after).getStatic().value_or(-1) >= 0) {
      after = shape[axis] + before + after;
      before = start = kept = 0;
    }
    low[axis] = b.solver.simplify(before.max(0));
    high[axis] = b.solver.simplify(after.max(0));
    Index added = low[axis] + high[axis];
    if (failed(n.check(CmpIPredicate::sge, kept,
                       mode == "constant" ? 0 : added.min(1), rule)))
      return failure();
    x = b.slice(x, axis, start, kept);
    shape[axis] = b.solver.simplify(kept + added);
  }
  if (failed(n.checkShape(shape)))
    return failure();
  if (mode == "constant")
    return n.addOutput(b.pad(x, low, high,
                             value && value.size() == 1
                                 ? b.scalar(value)
                                 : createZero(b, x.scalarType())));
  for (int64_t axis : *axes)
    if (!(x = padWithEntries(n, *mode, x, axis, low[axis], shape[axis])))
      return failure();
  return n.addOutput(x);
}

/// Reads `blocksize`, and checks that its `power` divides each of `sizes`.
static std::optional<int64_t> readBlock(Node &n, ArrayRef<Index> sizes,
                                        int power, const Twine &rule) {
  int64_t block = n.getInt("blocksize", 0);
  if (block < 1 || !llvm::isInt<16>(block)) {
    n.error() << rule;
    return std::nullopt;
  }
  for (Index size : sizes)
    if (failed(n.check(CmpIPredicate::eq,
                       size % (power == 2 ? block * block : block), 0, rule)))
      return std::nullopt;
  return block;
}

static LogicalResult depthToSpace(Node &n) {
  Tensor x = n.input(0);
  std::optional<StringRef> mode = n.getChoice("mode", {"DCR", "CRD"});
  if (!mode || failed(n.checkRank(x, 4, 4)))
    return failure();
  Sizes sizes = n.b.sizes(x);
  std::optional<int64_t> side = readBlock(
      n, sizes[1], /*power=*/2,
      "the square of blocksize (" + Twine(n.getInt("blocksize", 0)) +
          ") must divide the channels (" + n.describeSize(sizes[1]) + ")");
  if (!side)
    return failure();
  Index block = *side, batch = sizes[0], depth = sizes[1] / (block * block);
  Index height = sizes[2], width = sizes[3];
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

static LogicalResult spaceToDepth(Node &n) {
  Tensor x = n.input(0);
  std::optional<StringRef> mode = n.getChoice("mode", {"DCR", "CRD"});
  if (!mode || failed(n.checkRank(x, 4, 4)))
    return failure();
  Sizes sizes = n.b.sizes(x), plane{sizes[2], sizes[3]};
  std::optional<int64_t> side = readBlock(
      n, plane, /*power=*/1,
      "blocksize (" + Twine(n.getInt("blocksize", 0)) +
          ") must divide the height and the width, " + n.describeShape(plane));
  if (!side)
    return failure();
  Index block = *side, batch = sizes[0], depth = sizes[1];
  Index height = sizes[2] / block, width = sizes[3] / block;
  x = n.b.transpose(n.b.reshape(x, {batch, depth, height, block, width, block}),
                    mode == "DCR" ? Shape{0, 3, 5, 1, 2, 4}
                                  : Shape{0, 1, 3, 5, 2, 4});
  return n.addOutput(
      n.b.reshape(x, {batch, depth * block * block, height, width}));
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
      {"Concat", "T*", concat},      {"DepthToSpace", "A", depthToSpace},
      {"Expand", "AI", expand},      {"Pad", "TI|tI", pad},
      {"Slice", "AII|II", slice},    {"SpaceToDepth", "A", spaceToDepth},
      {"Split", "A|I", split},       {"Tile", "AI", tile},
      {"Transpose", "A", transpose}, {"Trilu", "A|i", triangle},
  };
  return ops;
}
