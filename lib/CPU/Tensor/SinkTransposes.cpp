//===- SinkTransposes.cpp - Staying channels-last -------------------------===//
//
// Each convolution's kernel comes between two transposes. An op that reads a
// transposed tensor is rewritten to read its source and to leave its own result
// in that order, with a transpose after it. So a transpose travels down until
// it meets the next kernel's, and they cancel.
//
//===----------------------------------------------------------------------===//

#include "CPU/Passes.h"
#include "Utils/Generics.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_SINKTRANSPOSESPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// A tensor that is `source` with its dimensions reordered: dimension `i` of
/// the source is dimension `order[i]` of the tensor.
struct Transposed {
  Value source;
  SmallVector<int64_t> order;
};
} // namespace

static std::optional<Transposed> matchTranspose(Value value) {
  auto op = value.getDefiningOp<linalg::GenericOp>();
  if (!op || op.getNumDpsInputs() != 1 || op.getNumResults() != 1 ||
      op.getBody()->getTerminator()->getOperand(0) !=
          op.getBody()->getArgument(0))
    return std::nullopt;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (!maps[0].isPermutation() || !maps[1].isPermutation() ||
      !isa<RankedTensorType>(op.getInputs()[0].getType()))
    return std::nullopt;
  AffineMap map = maps[0].compose(inversePermutation(maps[1]));
  Transposed match{op.getInputs()[0], {}};
  for (unsigned i = 0; i < map.getNumResults(); ++i)
    match.order.push_back(map.getDimPosition(i));
  return match;
}

/// Returns `value` with its dimensions in `order`, moving no data if possible.
static Value reorder(ImplicitLocOpBuilder &b, Value value,
                     ArrayRef<int64_t> order) {
  std::optional<Transposed> transposed = matchTranspose(value);
  if (transposed && llvm::equal(transposed->order, order))
    return transposed->source;
  auto fill = value.getDefiningOp<linalg::FillOp>();
  if (!fill && !value.getDefiningOp<tensor::EmptyOp>())
    return permuteDims(b, value, order);
  Value empty = createEmpty(b, applyPermutation(getSizes(b, value), order),
                            getElementTypeOrSelf(value));
  return fill ? linalg::FillOp::create(b, fill.value(), empty).getResult(0)
              : empty;
}

/// Makes the users of `old` read `reordered`, which has its dimensions in
/// `order`, through a transpose.
static void replaceByTranspose(ImplicitLocOpBuilder &b, Value old,
                               Value reordered, ArrayRef<int64_t> order,
                               Type type) {
  auto uses = llvm::to_vector(llvm::make_pointer_range(old.getUses()));
  Value restored = castTensor(
      b, permuteDims(b, reordered, invertPermutationVector(order)), type);
  for (OpOperand *use : uses)
    use->set(restored);
}

static AffineMap reorder(AffineMap map, ArrayRef<int64_t> order) {
  return AffineMap::get(map.getNumDims(), 0,
                        applyPermutation(map.getResults(), order),
                        map.getContext());
}

static void sinkThrough(ImplicitLocOpBuilder &b, linalg::GenericOp op) {
  if (op.getNumResults() != 1)
    return;
  Value result = op.getResult(0);
  auto type = cast<RankedTensorType>(result.getType());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> order;
  auto adopt = [&](const Transposed &transposed) {
    if (order.empty() &&
        llvm::size(type.getShape()) == ptrdiff_t(transposed.order.size()))
      order = transposed.order;
  };
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (std::optional<Transposed> transposed = matchTranspose(input->get())) {
      AffineMap &map = maps[input->getOperandNumber()];
      map = reorder(map, transposed->order);
      input->set(transposed->source);
      adopt(*transposed);
    }
  }
  for (auto extract : op.getBody()->getOps<tensor::ExtractOp>()) {
    if (std::optional<Transposed> source =
            matchTranspose(extract.getTensor())) {
      extract.getTensorMutable().set(source->source);
      extract.getIndicesMutable().assign(applyPermutation(
          llvm::to_vector(extract.getIndices()), source->order));
      adopt(*source);
    }
  }
  op.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));

  // Two transposes have become one, or none.
  if (std::optional<Transposed> merged = matchTranspose(result)) {
    if (isIdentityPermutation(merged->order))
      result.replaceAllUsesWith(castTensor(b, merged->source, type));
    return;
  }
  if (order.empty())
    return;
  Value init = reorder(b, op.getOutputs()[0], order);
  op.getDpsInitOperand(0)->set(init);
  maps.back() = reorder(maps.back(), order);
  op.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  result.setType(init.getType());
  b.setInsertionPointAfter(op);
  replaceByTranspose(b, result, result, order, type);
}

static void sinkThrough(ImplicitLocOpBuilder &b, tensor::PadOp op) {
  std::optional<Transposed> source = matchTranspose(op.getSource());
  Value fill = op.getConstantPaddingValue();
  if (!source || !fill || op->isAncestor(fill.getParentBlock()->getParentOp()))
    return;
  Value padded = padTensor(
      b, source->source,
      applyPermutation(getIndices(b, op.getStaticLow(), op.getLow()),
                       source->order),
      applyPermutation(getIndices(b, op.getStaticHigh(), op.getHigh()),
                       source->order),
      fill);
  replaceByTranspose(b, op, padded, source->order, op.getType());
}

static void sinkThrough(ImplicitLocOpBuilder &b, tensor::ConcatOp op) {
  std::optional<Transposed> first;
  for (Value input : op.getInputs())
    if (!first)
      first = matchTranspose(input);
  if (!first)
    return;
  auto inputs = llvm::map_to_vector(op.getInputs(), [&](Value input) {
    return reorder(b, input, first->order);
  });
  int64_t dim = invertPermutationVector(first->order)[op.getDim()];
  replaceByTranspose(b, op, tensor::ConcatOp::create(b, dim, inputs),
                     first->order, op.getType());
}

static void sinkThrough(ImplicitLocOpBuilder &b, tensor::ExtractSliceOp op) {
  std::optional<Transposed> source = matchTranspose(op.getSource());
  if (!source || op.getType().getRank() != op.getSourceType().getRank())
    return;
  ArrayRef<int64_t> order = source->order;
  Value slice = tensor::ExtractSliceOp::create(
      b, source->source, applyPermutation(op.getMixedOffsets(), order),
      applyPermutation(op.getMixedSizes(), order),
      applyPermutation(op.getMixedStrides(), order));
  replaceByTranspose(b, op, slice, order, op.getType());
}

/// A split dimension stays together, which keeps a channel shuffle in place.
static void sinkThrough(ImplicitLocOpBuilder &b, tensor::ExpandShapeOp op) {
  std::optional<Transposed> source = matchTranspose(op.getSrc());
  if (!source || source->order.empty())
    return;
  SmallVector<ReassociationIndices> groups =
      applyPermutation(op.getReassociationIndices(), source->order);
  SmallVector<int64_t> order;
  for (ReassociationIndices &group : groups) {
    for (int64_t &dim : group) {
      order.push_back(dim);
      dim = llvm::size(order) - 1;
    }
  }
  RankedTensorType type = op.getResultType();
  Value expanded = tensor::ExpandShapeOp::create(
      b, type.clone(applyPermutation(type.getShape(), order)), source->source,
      groups, applyPermutation(op.getMixedOutputShape(), order));
  replaceByTranspose(b, op, expanded, order, type);
}

static void sinkThrough(ImplicitLocOpBuilder &b, tensor::CollapseShapeOp op) {
  std::optional<Transposed> source = matchTranspose(op.getSrc());
  if (!source || op.getResultType().getRank() == 0)
    return;
  // The dimensions of each group must be neighbours in the source too.
  SmallVector<ReassociationIndices> old = op.getReassociationIndices(), groups;
  SmallVector<int64_t> order;
  for (ArrayRef<int64_t> rest = source->order; !rest.empty();) {
    auto *group = llvm::find_if(old, [&](ArrayRef<int64_t> dims) {
      return rest.take_front(dims.size()) == dims;
    });
    if (group == old.end())
      return;
    int64_t first = llvm::size(source->order) - llvm::size(rest);
    groups.emplace_back(
        llvm::to_vector(llvm::seq(first, first + llvm::size(*group))));
    order.push_back(group - old.begin());
    rest = rest.drop_front(group->size());
  }
  replaceByTranspose(b, op,
                     tensor::CollapseShapeOp::create(b, source->source, groups),
                     order, op.getType());
}

namespace {
struct SinkTransposes : cpu::impl::SinkTransposesPassBase<SinkTransposes> {
  void runOnOperation() override {
    // In program order, so that each op is visited once. New ops are not.
    SmallVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder>(
        [&](Operation *op) { ops.push_back(op); });
    for (Operation *op : ArrayRef(ops).drop_front()) {
      ImplicitLocOpBuilder b(op->getLoc(), op);
      TypeSwitch<Operation *>(op)
          .Case<linalg::GenericOp, tensor::PadOp, tensor::ConcatOp,
                tensor::ExtractSliceOp, tensor::ExpandShapeOp,
                tensor::CollapseShapeOp>(
              [&](auto user) { sinkThrough(b, user); });
    }
  }
};
} // namespace
