//===- Layouts.cpp - Parameters that follow their data --------------------===//

#include "Transforms/Storage/Moves.h"

#include "Builder/Generics.h"
#include "Dialect/Shapes.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// A block size for each dimension. The built-in granularities are all such.
using Blocks = SmallVector<int64_t>;
static constexpr int64_t kWhole = PerBlockAttr::kWhole;

static std::optional<Blocks> getBlocks(QuantizedTensorType type) {
  if (auto perBlock = dyn_cast<PerBlockAttr>(type.getGranularity()))
    return Blocks(perBlock.getBlockSizes());
  auto perChannel = dyn_cast<PerChannelAttr>(type.getGranularity());
  if (!perChannel)
    return std::nullopt;
  Blocks blocks(type.getRank(), kWhole);
  blocks[perChannel.getAxis()] = 1;
  return blocks;
}

static int64_t getAxis(const StorageInput &input, int64_t dim) {
  return input.axes.empty() ? -1 : input.axes[dim];
}

/// Moves the dimensions of a grid of parameters to `axes`. The others are 1.
static Value moveAxes(ImplicitLocOpBuilder &b, Value grid,
                      ArrayRef<int64_t> axes, int64_t rank) {
  SmallVector<Index> sizes(rank, 1);
  SmallVector<AffineExpr> indices;
  for (auto [dim, axis] : llvm::enumerate(axes)) {
    indices.push_back(axis < 0 ? b.getAffineConstantExpr(0)
                               : b.getAffineDimExpr(axis));
    if (axis >= 0)
      sizes[axis] = getSize(b, grid, dim);
  }
  return buildElementwise(
      b, sizes, [&](GenericBody &body) { return body.read(grid, indices); });
}

/// For an op that keeps each index along which the parameters vary.
static std::optional<ParameterLayout> followAxes(const StorageInput &input,
                                                 QuantizedTensorType type,
                                                 const Blocks &blocks,
                                                 int64_t rank) {
  Blocks result(rank, kWhole);
  SmallVector<int64_t> axes(blocks.size(), -1);
  bool moves = rank != type.getRank();
  for (auto [dim, block] : llvm::enumerate(blocks)) {
    int64_t axis = getAxis(input, dim);
    if (block == kWhole || (axis < 0 && type.getShape()[dim] == 1 &&
                            isa<PerBlockAttr>(type.getGranularity())))
      continue;
    if (axis < 0 || result[axis] != kWhole)
      return std::nullopt;
    if (isa<PerChannelAttr>(type.getGranularity()))
      return ParameterLayout{PerChannelAttr::get(type.getContext(), axis)};
    result[axis] = block;
    axes[dim] = axis;
    moves |= axis != static_cast<int64_t>(dim);
  }
  if (rank == 0)
    return std::nullopt;
  ParameterLayout layout{PerBlockAttr::get(type.getContext(), result)};
  if (moves)
    layout.rearrange = [=](ImplicitLocOpBuilder &b, Value grid, Value) {
      return moveAxes(b, grid, axes, rank);
    };
  return layout;
}

/// For a slice that cuts a dimension along which the parameters vary.
static std::optional<ParameterLayout> followSlice(tensor::ExtractSliceOp op,
                                                  QuantizedTensorType type,
                                                  const Blocks &blocks) {
  Builder b(op.getContext());
  auto perChannel = dyn_cast<PerChannelAttr>(type.getGranularity());
  llvm::SmallBitVector dropped = op.getDroppedDims();
  if (perChannel ? dropped[perChannel.getAxis()] : dropped.any())
    return std::nullopt;
  SmallVector<OpFoldResult> offsets, sizes, strides;
  for (auto [dim, block] : llvm::enumerate(blocks)) {
    int64_t offset = op.getStaticOffsets()[dim],
            size = op.getStaticSizes()[dim];
    if (block == 1) {
      offsets.push_back(op.getMixedOffsets()[dim]);
      sizes.push_back(op.getMixedSizes()[dim]);
      strides.push_back(op.getMixedStrides()[dim]);
    } else if (!perChannel) {
      bool whole = block == kWhole;
      if (!whole && (offset < 0 || offset % block || size < 0 ||
                     op.getStaticStrides()[dim] != 1))
        return std::nullopt;
      offsets.push_back(b.getIndexAttr(whole ? 0 : offset / block));
      sizes.push_back(
          b.getIndexAttr(whole ? 1 : llvm::divideCeilSigned(size, block)));
      strides.push_back(b.getIndexAttr(1));
    }
  }
  ParameterLayout layout{type.getGranularity()};
  if (perChannel) {
    int64_t axis = perChannel.getAxis();
    dropped.resize(axis);
    layout.granularity =
        PerChannelAttr::get(op.getContext(), axis - dropped.count());
  }
  layout.rearrange = [=](ImplicitLocOpBuilder &b, Value grid, Value) -> Value {
    return tensor::ExtractSliceOp::create(b, grid, offsets, sizes, strides);
  };
  return layout;
}

/// The one block size that `blocks` amount to when dimensions of `sizes` merge.
static std::optional<int64_t> mergeBlocks(ArrayRef<int64_t> blocks,
                                          ArrayRef<int64_t> sizes) {
  if (blocks.size() == 1)
    return blocks[0];
  int64_t merged = 1;
  bool varies = false;
  for (auto [block, size] : llvm::reverse(llvm::zip(blocks, sizes))) {
    // A dynamic dimension can only be one whose every index has parameters.
    if (ShapedType::isDynamic(size) && block == 1) {
      varies = true;
      continue;
    }
    int64_t run = block == kWhole ? size : std::min(block, size);
    // Each index of an outer dimension needs its own parameters, once these
    // vary along an inner one.
    if (size <= 0 || size % run || (varies && run != 1))
      return std::nullopt;
    merged *= run;
    varies |= run != size;
  }
  return varies ? merged : kWhole;
}

/// The inverse of `mergeBlocks`.
static std::optional<Blocks> splitBlock(int64_t block,
                                        ArrayRef<int64_t> sizes) {
  Blocks blocks(sizes.size(), sizes.size() == 1 ? block : kWhole);
  if (block == kWhole || sizes.size() == 1)
    return blocks;
  for (auto [part, size] : llvm::reverse(llvm::zip(blocks, sizes))) {
    if (ShapedType::isDynamic(size) && block == 1) {
      part = 1;
      continue;
    }
    if (size <= 0 || (block % size && size % block))
      return std::nullopt;
    part = block >= size ? kWhole : block;
    block = std::max<int64_t>(block / size, 1);
  }
  return blocks;
}

/// The layout of `blocks` over the result, for parameters that keep their
/// order.
static std::optional<ParameterLayout> keepOrder(QuantizedTensorType type,
                                                const Blocks &blocks) {
  MLIRContext *context = type.getContext();
  if (blocks.empty())
    return std::nullopt;
  GranularityAttrInterface granularity = PerBlockAttr::get(context, blocks);
  if (llvm::count(blocks, kWhole) + 1 == llvm::size(blocks) &&
      llvm::is_contained(blocks, 1) && !type.getScaleType().isFloat(8))
    granularity =
        PerChannelAttr::get(context, llvm::find(blocks, 1) - blocks.begin());
  auto reshape = [=](ImplicitLocOpBuilder &b, Value from, Value codes) {
    SmallVector<Index> sizes;
    for (auto [dim, block] : llvm::enumerate(blocks))
      if (block != kWhole)
        sizes.push_back(getSize(b, codes, dim).ceilDiv(block));
      else if (isa<PerBlockAttr>(granularity))
        sizes.push_back(1);
    return reshapeTensor(b, from, sizes);
  };
  return ParameterLayout{granularity, reshape};
}

/// For a channel axis that merges with others: its parameters are repeated.
static std::optional<ParameterLayout> repeatChannels(tensor::CollapseShapeOp op,
                                                     int64_t axis) {
  constexpr int64_t kMostRepeated = 1 << 16;
  for (auto [merged, group] : llvm::enumerate(op.getReassociationIndices())) {
    int64_t size = getShapeOf(op)[merged];
    if (!llvm::is_contained(group, axis) || size <= 0 || size > kMostRepeated)
      continue;
    SmallVector<int64_t> sizes(
        getShapeOf(op.getSrc()).slice(group[0], group.size()));
    auto added = llvm::to_vector(llvm::seq<int64_t>(group.size()));
    llvm::erase(added, axis - group[0]);
    return ParameterLayout{
        PerChannelAttr::get(op.getContext(), merged),
        [=](ImplicitLocOpBuilder &b, Value from, Value) {
          Value init =
              createEmpty(b, toIndices(sizes), getElementTypeOrSelf(from));
          auto repeated = linalg::BroadcastOp::create(b, from, init, added);
          return flattenTensor(b, repeated->getResult(0));
        }};
  }
  return std::nullopt;
}

/// Whether `value`, perhaps reshaped, is the scale or the offset of a tensor.
static bool isParameter(Value value) {
  return llvm::any_of(value.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<tensor::ExpandShapeOp>(user))
      return isParameter(user->getResult(0));
    return isa<ParameterizedOpInterface>(user) && use.getOperandNumber() > 0;
  });
}

static std::optional<ParameterLayout> followCollapse(tensor::CollapseShapeOp op,
                                                     QuantizedTensorType type,
                                                     ArrayRef<int64_t> blocks) {
  auto perChannel = dyn_cast<PerChannelAttr>(type.getGranularity());
  // Scales in two levels would lose their point with an outer scale for each.
  if (perChannel && ShapedType::isStaticShape(type.getParameterShape()) &&
      !isParameter(op))
    if (auto layout = repeatChannels(op, perChannel.getAxis()))
      return layout;
  Blocks result;
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    ArrayRef<int64_t> parts = blocks.slice(group[0], group.size());
    std::optional<int64_t> block =
        llvm::count(parts, kWhole) == llvm::size(parts)
            ? kWhole
            : mergeBlocks(parts, type.getShape().slice(group[0], group.size()));
    if (!block)
      return std::nullopt;
    result.push_back(*block);
  }
  return keepOrder(type, result);
}

static std::optional<ParameterLayout> followExpand(tensor::ExpandShapeOp op,
                                                   QuantizedTensorType type,
                                                   ArrayRef<int64_t> blocks) {
  Blocks result;
  for (auto [block, group] : llvm::zip(blocks, op.getReassociationIndices())) {
    auto parts =
        splitBlock(block, getShapeOf(op).slice(group[0], group.size()));
    if (!parts)
      return std::nullopt;
    result.append(*parts);
  }
  return keepOrder(type, result);
}

/// For a `tensor.reshape`. Its types show only what becomes of the static
/// dimensions at the end, so each index before them must have parameters of its
/// own, as a token has, or none may.
static std::optional<ParameterLayout> followReshape(tensor::ReshapeOp op,
                                                    QuantizedTensorType type,
                                                    ArrayRef<int64_t> blocks) {
  ArrayRef<int64_t> from = type.getShape(), to = getShapeOf(op);
  size_t kept = 0;
  while (kept < std::min(from.size(), to.size()) && from.rbegin()[kept] > 0 &&
         from.rbegin()[kept] == to.rbegin()[kept])
    ++kept;
  std::optional<int64_t> common;
  for (auto [size, block] : llvm::zip(from.drop_back(kept), blocks)) {
    if (size == 1)
      continue;
    if ((block != 1 && block != kWhole) || common.value_or(block) != block)
      return std::nullopt;
    common = block;
  }
  Blocks result(to.size() - kept, common.value_or(kWhole));
  llvm::append_range(result, blocks.take_back(kept));
  return keepOrder(type, result);
}

std::optional<ParameterLayout>
quant_ops::followParameters(Operation *op, const StorageInput &input,
                            QuantizedTensorType type) {
  if (type.isPerTensor())
    return ParameterLayout{type.getGranularity()};
  std::optional<Blocks> blocks = getBlocks(type);
  if (!blocks)
    return std::nullopt;
  int64_t rank = getShapeOf(op->getResult(0)).size();
  if (auto layout = followAxes(input, type, *blocks, rank))
    return layout;
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op))
    return followSlice(slice, type, *blocks);
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
    return followCollapse(collapse, type, *blocks);
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    return followExpand(expand, type, *blocks);
  if (auto reshape = dyn_cast<tensor::ReshapeOp>(op))
    return followReshape(reshape, type, *blocks);
  return std::nullopt;
}

GranularityAttrInterface
quant_ops::getInputGranularity(const StorageInput &input,
                               QuantizedTensorType type) {
  if (type.isPerTensor())
    return type.getGranularity();
  auto perChannel = dyn_cast<PerChannelAttr>(type.getGranularity());
  if (!perChannel || llvm::count(input.axes, perChannel.getAxis()) != 1)
    return {};
  int64_t dim =
      llvm::find(input.axes, perChannel.getAxis()) - input.axes.begin();
  return PerChannelAttr::get(type.getContext(), dim);
}
