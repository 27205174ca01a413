//===- Movement.cpp - The ops that move elements --------------------------===//

#include "Import/TFLite/Node.h"

#include "mlir/Dialect/Traits.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;
using schema::OpCode;
using schema::Options;

/// The output's own shape is the one that counts, unless it leaves a doubt.
static Tensor importReshape(Node &n) {
  Variable &output = *n.op.outputs[0];
  if (n.op.code != OpCode::RESHAPE || !n.has(1) || output.openAxes.size() < 2)
    return n.reshapeToOutput(n.input(0));
  FailureOr<Shape> sizes = n.getIntegers(1, output.shape.size());
  if (failed(sizes))
    return {};
  llvm::erase_if(output.openAxes, [&](int64_t axis) {
    int64_t size = (*sizes)[axis];
    bool isGiven =
        size > 0 && size * llvm::product_of(output.shape) <= maxElements;
    if (isGiven)
      output.shape[axis] = size;
    return isGiven;
  });
  return n.reshapeToOutput(n.input(0));
}

static Tensor importShape(Node &n) {
  return n.b.integers(n.input(0).rank(), n.b.getI32Type(), n.input(0).shape());
}

static Tensor importTranspose(Node &n) {
  FailureOr<Shape> order = n.getIntegers(1, n.input(0).rank());
  if (failed(order))
    return {};
  if (isPermutationVector(*order))
    return n.b.transpose(n.input(0), *order);
  n.error() << "the order ([" << *order << "]) must have each axis once";
  return {};
}

//===----------------------------------------------------------------------===//
// Joining and splitting
//===----------------------------------------------------------------------===//

/// A `PACK` joins along a new axis.
static Tensor importJoin(Node &n) {
  const auto &options = n.getOptions<schema::ConcatOptions>(Options::Concat);
  bool isPack = n.op.code == OpCode::PACK;
  Tensor first = n.input(0);
  FailureOr<int64_t> axis =
      n.getAxis(isPack ? n.getOptions<schema::PackOptions>(Options::Pack).axis()
                       : options.axis(),
                first.rank() + isPack);
  if (failed(axis))
    return {};
  if (options.activation() != schema::Activation::NONE) {
    n.error() << "it must have no fused activation";
    return {};
  }
  SmallVector<Tensor> parts;
  for (const Variable *input : n.op.inputs) {
    Shape shape(first.shape());
    if (input && !isPack && input->shape.size() == shape.size())
      shape[*axis] = input->shape[*axis];
    if (!input || input->shape != shape || input->element != first.element()) {
      n.error() << "input " << parts.size() << " must be of the type "
                << first.type().clone(shape);
      return {};
    }
    if (isPack)
      shape.insert(shape.begin() + *axis, 1);
    parts.push_back(n.b.reshape(input->value, toIndices(shape)));
  }
  return n.b.concat(parts, *axis);
}

/// The outputs' own shapes give the sizes of the parts.
static Tensor importSplit(Node &n) {
  bool isUnpack = n.op.code == OpCode::UNPACK;
  Tensor x = n.input(n.op.code == OpCode::SPLIT);
  FailureOr<Shape> listed =
      isUnpack
          ? Shape{n.getOptions<schema::PackOptions>(Options::Unpack).axis()}
          : n.getIntegers(n.op.code == OpCode::SPLIT ? 0 : 2, /*count=*/1);
  if (failed(listed))
    return {};
  FailureOr<int64_t> axis = n.getAxis(listed->front(), x.rank());
  if (failed(axis))
    return {};
  Shape sizes =
      llvm::map_to_vector(n.op.outputs, [&](const Variable *part) -> int64_t {
        return isUnpack || part->shape.size() != x.shape().size()
                   ? 1
                   : part->shape[*axis];
      });
  if (llvm::sum_of(sizes) != x.size(*axis)) {
    n.error() << "the sizes of the parts ([" << sizes << "]) must add up to "
              << x.size(*axis);
    return {};
  }
  Shape rest(x.shape());
  rest.erase(rest.begin() + *axis);
  SmallVector<Tensor> parts;
  int64_t start = 0;
  for (int64_t size : sizes) {
    Tensor part = n.b.slice(x, *axis, start, size);
    parts.push_back(isUnpack ? n.b.reshape(part, toIndices(rest)) : part);
    start += size;
  }
  n.moreOutputs.assign(parts.begin() + 1, parts.end());
  return parts[0];
}

//===----------------------------------------------------------------------===//
// Selecting
//===----------------------------------------------------------------------===//

static Tensor importSlice(Node &n) {
  Tensor x = n.input(0);
  FailureOr<Shape> starts = n.getIntegers(1, x.rank());
  FailureOr<Shape> sizes = failed(starts) ? starts : n.getIntegers(2, x.rank());
  if (failed(sizes))
    return {};
  for (auto [axis, start, size] : llvm::enumerate(*starts, *sizes)) {
    int64_t left = x.shape()[axis] - start, count = size == -1 ? left : size;
    if (start < 0 || count < 1 || count > left) {
      n.error() << "the slice of [" << *sizes << "] from [" << *starts
                << "] must lie in the input ([" << n.input(0).shape() << "])";
      return {};
    }
    x = n.b.slice(x, int64_t(axis), start, count);
  }
  return x;
}

static Tensor importStridedSlice(Node &n) {
  const auto &options =
      n.getOptions<schema::StridedSliceOptions>(Options::StridedSlice);
  Tensor x = n.input(0);
  FailureOr<Shape> starts = n.getIntegers(1, x.rank());
  FailureOr<Shape> ends = failed(starts) ? starts : n.getIntegers(2, x.rank());
  FailureOr<Shape> steps = failed(ends) ? ends : n.getIntegers(3, x.rank());
  if (failed(steps))
    return {};
  if (options.ellipsis_mask() || options.new_axis_mask() ||
      llvm::is_contained(*steps, 0)) {
    n.error() << "it must have no ellipsis, no new axis, and no 0 among its "
                 "strides (["
              << *steps << "])";
    return {};
  }
  for (int64_t axis : llvm::seq(x.rank())) {
    int64_t size = x.size(axis), step = (*steps)[axis], back = step < 0;
    auto isSet = [&](int32_t mask) { return mask >> axis & 1; };
    auto locate = [&](int64_t i) {
      return std::clamp(i < 0 ? i + size : i, -back, size - back);
    };
    int64_t start = isSet(options.begin_mask()) ? back * (size - 1)
                                                : locate((*starts)[axis]);
    int64_t end =
        locate((*ends)[axis] + (options.ends_are_offsets() ? start : 0));
    if (isSet(options.end_mask()))
      end = back ? -1 : size;
    if (isSet(options.shrink_mask()))
      end = locate(start) == start && start < size ? start + step : start;
    Shape positions;
    for (int64_t i = start; back ? i > end : i < end; i += step)
      positions.push_back(i);
    if (positions.empty()) {
      n.error() << "it takes nothing from axis " << axis;
      return {};
    }
    x = step == 1 ? n.b.slice(x, axis, start, end - start)
                  : n.b.take(x, axis, positions);
  }
  return n.reshapeToOutput(x);
}

static Tensor importGather(Node &n) {
  const auto &options = n.getOptions<schema::GatherOptions>(Options::Gather);
  Tensor x = n.input(0);
  FailureOr<int64_t> axis = n.getAxis(options.axis(), x.rank());
  if (failed(axis))
    return {};
  FailureOr<Shape> positions = n.getIntegers(1);
  if (failed(positions))
    return {};
  if (options.batch_rank() || positions->empty() ||
      *llvm::min_element(*positions) < 0 ||
      *llvm::max_element(*positions) >= x.size(*axis)) {
    n.error() << "it must have no batch axes, and its indices ([" << *positions
              << "]) must be below " << x.size(*axis);
    return {};
  }
  return n.reshapeToOutput(n.b.take(x, *axis, *positions));
}

static Tensor importReverse(Node &n) {
  Tensor x = n.input(0);
  FailureOr<Shape> axes = n.getIntegers(1);
  if (failed(axes))
    return {};
  for (int64_t entry : *axes) {
    FailureOr<int64_t> axis = n.getAxis(entry, x.rank());
    if (failed(axis))
      return {};
    Index size = x.size(*axis);
    x = n.b.take(x, *axis, size, [&](Index i) { return size - 1 - i; });
  }
  return x;
}

static Tensor importBroadcast(Node &n) {
  Tensor x = n.input(0);
  const Shape &shape = n.output().shape;
  Shape common;
  if (OpTrait::util::getBroadcastedShape(x.shape(), shape, common) &&
      common == shape)
    return n.b.broadcast(x, toIndices(shape));
  n.error() << "the shape [" << x.shape() << "] must broadcast to [" << shape
            << "]";
  return {};
}

/// Keras repeats pixels with this.
static Tensor importTile(Node &n) {
  Tensor x = n.input(0);
  FailureOr<Shape> counts = n.getIntegers(1, x.rank());
  if (failed(counts))
    return {};
  for (int64_t axis : llvm::seq(x.rank())) {
    int64_t size = x.size(axis), count = (*counts)[axis];
    if (count < 1 || count * x.size() > maxElements) {
      n.error() << "the counts ([" << *counts
                << "]) must be positive, and give at most " << maxElements
                << " elements";
      return {};
    }
    if (count > 1)
      x = n.b.take(x, axis, size * count, [&](Index i) { return i % size; });
  }
  return x;
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

static Tensor importPad(Node &n) {
  Tensor x = n.input(0);
  Shape low, high;
  if (failed(n.getPadding(1, x.rank(), low, high)))
    return {};
  if (!n.has(2))
    return n.padWithZero(x, low, high);
  if (n.input(2).size() == 1 && n.input(2).element() == x.element())
    return n.b.pad(x, toIndices(low), toIndices(high), n.b.scalar(n.input(2)));
  n.error() << "the value to pad with (" << n.input(2).type()
            << ") must be one " << x.scalarType();
  return {};
}

static Tensor importMirrorPad(Node &n) {
  int64_t repeats =
      n.getOptions<schema::MirrorOptions>(Options::Mirror).repeats_edge();
  Tensor x = n.input(0);
  Shape low, high;
  if (failed(n.getPadding(1, x.rank(), low, high)))
    return {};
  for (int64_t axis : llvm::seq(x.rank())) {
    int64_t last = x.size(axis) - 1;
    if (std::max(low[axis], high[axis]) > last + repeats) {
      n.error() << "the padding of axis " << axis << " (" << low[axis]
                << " and " << high[axis] << ") must be at most "
                << last + repeats;
      return {};
    }
    Shape positions;
    for (int64_t i = -low[axis]; i <= last + high[axis]; ++i)
      positions.push_back(i < 0      ? -i - repeats
                          : i > last ? 2 * last - i + repeats
                                     : i);
    x = n.b.take(x, axis, positions);
  }
  return x;
}

ArrayRef<OpImporter> tflite::getMovementImporters() {
  static constexpr OpImporter importers[] = {
      {OpCode::BROADCAST_TO, 1, importBroadcast},
      {OpCode::CONCATENATION, 1, importJoin},
      {OpCode::EXPAND_DIMS, 1, importReshape},
      {OpCode::GATHER, 2, importGather},
      {OpCode::MIRROR_PAD, 2, importMirrorPad},
      {OpCode::PACK, 1, importJoin},
      {OpCode::PAD, 2, importPad},
      {OpCode::PADV2, 2, importPad},
      {OpCode::RESHAPE, 1, importReshape},
      {OpCode::REVERSE_V2, 2, importReverse},
      {OpCode::SHAPE, 1, importShape},
      {OpCode::SLICE, 3, importSlice},
      {OpCode::SPLIT, 2, importSplit},
      {OpCode::SPLIT_V, 3, importSplit},
      {OpCode::SQUEEZE, 1, importReshape},
      {OpCode::STRIDED_SLICE, 4, importStridedSlice},
      {OpCode::TILE, 2, importTile},
      {OpCode::TRANSPOSE, 2, importTranspose},
      {OpCode::UNPACK, 1, importSplit}};
  return importers;
}
