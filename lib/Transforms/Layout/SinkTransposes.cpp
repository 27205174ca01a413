//===- SinkTransposes.cpp - Moving transposes past their users ------------===//

#include "Transforms/Layout/SinkTransposes.h"

#include "Builder/Generics.h"
#include "Dialect/HostAttributes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops;

std::optional<Transposed> quant_ops::matchTranspose(Value value) {
  if (auto named = value.getDefiningOp<linalg::TransposeOp>())
    return Transposed{named.getInput(),
                      invertPermutationVector(named.getPermutation())};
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

Value quant_ops::reorder(ImplicitLocOpBuilder &b, Value value,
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

void quant_ops::replaceByTranspose(ImplicitLocOpBuilder &b, Value old,
                                   Value reordered, ArrayRef<int64_t> order,
                                   Type type) {
  if (Operation *producer = reordered.getDefiningOp();
      producer && old != reordered)
    forwardHostAttributes(old.getDefiningOp(), producer);
  auto uses = llvm::to_vector(llvm::make_pointer_range(old.getUses()));
  Value restored = castTensor(
      b, permuteDims(b, reordered, invertPermutationVector(order)), type);
  for (OpOperand *use : uses)
    use->set(restored);
}

static AffineMap reorderResults(AffineMap map, ArrayRef<int64_t> order) {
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
      map = reorderResults(map, transposed->order);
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
  maps.back() = reorderResults(maps.back(), order);
  op.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  result.setType(init.getType());
  b.setInsertionPointAfter(op);
  replaceByTranspose(b, result, result, order, type);
}

static void sinkThrough(ImplicitLocOpBuilder &b, tensor::PadOp op) {
  std::optional<Transposed> source = matchTranspose(op.getSource());
  Value fill = op.getConstantPaddingValue();
  if (!source || !fill)
    return;
  if (op->isAncestor(fill.getParentBlock()->getParentOp())) {
    auto constant = fill.getDefiningOp<arith::ConstantOp>();
    if (!constant)
      return;
    fill = b.clone(*constant)->getResult(0);
  }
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

static void sinkThrough(ImplicitLocOpBuilder &b, tensor::CastOp op) {
  std::optional<Transposed> source = matchTranspose(op.getSource());
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (!source || !type)
    return;
  Value cast =
      castTensor(b, source->source,
                 type.clone(applyPermutation(type.getShape(), source->order)));
  replaceByTranspose(b, op, cast, source->order, type);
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

bool quant_ops::canSinkTransposesThrough(Operation *op) {
  return isa<linalg::GenericOp, tensor::CastOp, tensor::PadOp, tensor::ConcatOp,
             tensor::ExtractSliceOp, tensor::ExpandShapeOp,
             tensor::CollapseShapeOp>(op);
}

void quant_ops::sinkTransposesThrough(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<linalg::GenericOp, tensor::CastOp, tensor::PadOp, tensor::ConcatOp,
            tensor::ExtractSliceOp, tensor::ExpandShapeOp,
            tensor::CollapseShapeOp>([](auto user) {
        ImplicitLocOpBuilder b(user.getLoc(), user);
        sinkThrough(b, user);
      });
}
