//===- ChannelsLast.cpp - Keeping a network channels-last -----------------===//

#include "Analysis/Elements.h"
#include "Builder/Generics.h"
#include "Dialect/ConvGeometry.h"
#include "Dialect/HostAttributes.h"
#include "Dialect/Shapes.h"
#include "Eval/Folding.h"
#include "Transforms/CleanUp/CleanUp.h"
#include "Transforms/Layout/SinkTransposes.h"
#include "Transforms/Rewrites.h"
#include "Transforms/Sweep.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "quant-ops/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::quant_ops {
#define GEN_PASS_DEF_CHANNELSLASTPASS
#include "quant-ops/Transforms/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

/// Whether the parameters of `value`, if it has any, suit it in any layout.
static bool hasMovableParameters(Value value) {
  QuantizedTensorType type = getQuantizedType(value);
  return !type || isa<PerTensorAttr, PerChannelAttr>(type.getGranularity());
}

/// Dimension `i` of the result is dimension `order[i]` of `type`.
static Type permuteType(Type type, ArrayRef<int64_t> order) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return tensor.clone(applyPermutation(tensor.getShape(), order));
  auto quantized = cast<QuantizedTensorType>(type);
  GranularityAttrInterface granularity = quantized.getGranularity();
  if (auto perChannel = dyn_cast<PerChannelAttr>(granularity))
    granularity = PerChannelAttr::get(
        type.getContext(),
        invertPermutationVector(order)[perChannel.getAxis()]);
  return quantized.clone(applyPermutation(quantized.getShape(), order),
                         granularity);
}

static bool isQuantizedConvolution(Operation *op) {
  return isa<ConvOp, ConvTransposeOp>(op) &&
         llvm::any_of(op->getOperands(), getQuantizedType);
}

/// Whether `op` is one of ours that gives an element for each of its first
/// operand.
static bool isElementOp(Operation *op) {
  return isa<ParameterizedOpInterface, QuantizeDynamicOp, DequantizeOp,
             IntReprOp>(op) &&
         hasMovableParameters(op->getOperand(0)) &&
         hasMovableParameters(op->getResult(0));
}

/// Whether `op` is a host's op that works as well in any layout. Its own
/// contractions and convolutions have the layout that it chose for them.
static bool isLayoutAgnostic(Operation *op) {
  auto hasEncoding = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return isa<ShapedType>(type) && (!tensor || tensor.getEncoding());
  };
  if (op->getNumResults() != 1 || !isTensor(op->getResult(0)) ||
      llvm::any_of(op->getOperandTypes(), hasEncoding) ||
      hasEncoding(op->getResultTypes()[0]))
    return false;
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  if (!linalgOp)
    return canSinkTransposesThrough(op) ||
           OpTrait::hasElementwiseMappableTraits(op);
  auto isRead = [&](OpOperand *input) {
    return linalgOp.payloadUsesValueFromOperand(input);
  };
  // The order of a generic's iterations shows if its body has effects.
  return isMemoryEffectFree(op) &&
         (linalgOp.getNumReductionLoops() == 0 ||
          llvm::count_if(linalgOp.getDpsInputOperands(), isRead) == 1);
}

static linalg::GenericOp generalize(ImplicitLocOpBuilder &b,
                                    linalg::LinalgOp op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(*op))
    return generic;
  auto generic = linalg::GenericOp::create(
      b, op->getResultTypes(), op.getDpsInputs(), op.getDpsInits(),
      op.getIndexingMapsArray(), op.getIteratorTypesArray());
  IRMapping mapping;
  op->getRegion(0).cloneInto(&generic.getRegion(), mapping);
  for (NamedAttribute attr : op->getDiscardableAttrs())
    if (attr.getName() != linalg::LinalgDialect::kMemoizedIndexingMapsAttrName)
      generic->setAttr(attr.getName(), attr.getValue());
  op->replaceAllUsesWith(generic);
  return generic;
}

/// Puts the parallel loops of `op` in the order of its result's dimensions, as
/// the named op for that layout has them.
static void sortLoops(linalg::GenericOp op) {
  AffineMap result = op.getIndexingMapsArray().back();
  if (!result.isProjectedPermutation())
    return;
  auto position = llvm::to_vector(llvm::seq(op.getNumLoops()));
  auto places = llvm::filter_to_vector(
      position, [&](unsigned loop) { return result.isFunctionOfDim(loop); });
  for (auto [dim, place] : llvm::enumerate(places))
    position[result.getDimPosition(dim)] = place;
  AffineMap toOld = AffineMap::getPermutationMap(position, op.getContext());
  op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(
      llvm::map_to_vector(op.getIndexingMapsArray(),
                          [&](AffineMap map) { return map.compose(toOld); })));
  op.walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() == op)
      index.setDim(position[index.getDim()]);
  });
}

namespace {
/// Rewrites the ops of one function or module, in program order.
class LayoutRewriter {
public:
  explicit LayoutRewriter(ArrayRef<Operation *> ops);
  void visit(Operation *op);

private:
  Value permute(ImplicitLocOpBuilder &b, Value value, ArrayRef<int64_t> order);
  /// Rebuilds `op` on operands and a result that are in `order`.
  Operation *rebuild(Operation *op, ArrayRef<int64_t> order,
                     unsigned operands = 1);
  void convertConvolution(Operation *op);
  void sinkThroughHostOp(Operation *op);

  /// The host's ops from which others like them lead to one of ours.
  DenseSet<Operation *> feedQuantization;
  /// The values that put a result back in the layout that it had.
  DenseMap<Value, Transposed> restored;
  /// The users of a value in one block share its transpose.
  DenseMap<std::tuple<Block *, Value, AffineMap>, Value> permuted;
};
} // namespace

LayoutRewriter::LayoutRewriter(ArrayRef<Operation *> ops) {
  for (Operation *op : llvm::reverse(ops))
    if (isLayoutAgnostic(op) &&
        llvm::any_of(op->getUsers(), [&](Operation *user) {
          // A generic may also read a tensor in its body.
          return isa_and_present<QuantOpsDialect>(user->getDialect()) ||
                 feedQuantization.contains(user) ||
                 (isa<tensor::ExtractOp>(user) &&
                  feedQuantization.contains(user->getParentOp()));
        }))
      feedQuantization.insert(op);
}

Value LayoutRewriter::permute(ImplicitLocOpBuilder &b, Value value,
                              ArrayRef<int64_t> order) {
  if (auto known = restored.find(value);
      known != restored.end() && llvm::equal(known->second.order, order))
    return known->second.source;
  if (!getQuantizedType(value) && !isTensor(value))
    return value;
  Value &result =
      permuted[{b.getBlock(), value,
                AffineMap::getPermutationMap(order, b.getContext())}];
  if (result)
    return result;
  if (isTensor(value))
    return result = reorder(b, value, order);
  QuantizedParts parts = getParts(b, b.getLoc(), value);
  parts.storage = reorder(b, parts.storage, order);
  return result = makeQuantized(
             b, b.getLoc(),
             cast<QuantizedTensorType>(permuteType(value.getType(), order)),
             parts);
}

Operation *LayoutRewriter::rebuild(Operation *op, ArrayRef<int64_t> order,
                                   unsigned operands) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Operation *copy = op->clone();
  for (OpOperand &operand : copy->getOpOperands().take_front(operands))
    operand.set(permute(b, operand.get(), order));
  Value result = b.insert(copy)->getResult(0);
  result.setType(permuteType(result.getType(), order));
  Value back = permute(b, result, invertPermutationVector(order));
  op->getResult(0).replaceAllUsesWith(back);
  restored[back] = {result, llvm::to_vector(order)};
  return copy;
}

void LayoutRewriter::convertConvolution(Operation *op) {
  ConvGeometry conv(op);
  if (conv.channelsLast || !hasMovableParameters(op->getOperand(0)))
    return;
  SmallVector<int64_t> order = getChannelsLastOrder(conv.spatialRank + 2);
  // A model that is channels-last outside transposes its input, and quantizes
  // that.
  if (Operation *input = op->getOperand(0).getDefiningOp();
      input && isElementOp(input) && !restored.contains(op->getOperand(0)))
    if (std::optional<Transposed> outside =
            matchTranspose(input->getOperand(0));
        outside && outside->order == order)
      rebuild(input, order);
  TypeSwitch<Operation *>(rebuild(op, order))
      .Case<ConvOp, ConvTransposeOp>(
          [](auto copy) { copy.setChannelsLast(true); });
}

void LayoutRewriter::sinkThroughHostOp(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    op = generalize(b, linalgOp);
  auto uses = llvm::to_vector(llvm::make_pointer_range(op->getUses()));
  sinkTransposesThrough(op);
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    sortLoops(generic);
  if (uses.empty() || uses.front()->get() == op->getResult(0))
    return;
  if (std::optional<Transposed> after = matchTranspose(uses.front()->get()))
    restored[uses.front()->get()] = *after;
}

void LayoutRewriter::visit(Operation *op) {
  if (isQuantizedConvolution(op))
    return convertConvolution(op);
  const Transposed *input = nullptr;
  auto findInput = [&](Operation *user) {
    for (Value operand : user->getOperands())
      if (auto known = restored.find(operand);
          !input && known != restored.end())
        input = &known->second;
  };
  findInput(op);
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    for (auto extract : generic.getBody()->getOps<tensor::ExtractOp>())
      findInput(extract);
  if (!input)
    return;
  SmallVector<int64_t> order = input->order;
  if (isa<ScaleOp, ZeroPointOp>(op)) {
    op->setOperand(0, input->source);
  } else if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    auto *position = llvm::find(order, dim.getConstantIndex().value_or(-1));
    ImplicitLocOpBuilder b(op->getLoc(), op);
    if (position != order.end())
      op->setOperands({input->source, Index(position - order.begin()).get(b)});
  } else if (isElementOp(op)) {
    if (restored.contains(op->getOperand(0)))
      rebuild(op, order);
  } else if (feedQuantization.contains(op) ||
             (isLayoutAgnostic(op) && matchTranspose(op->getResult(0)))) {
    if (OpTrait::hasElementwiseMappableTraits(op))
      rebuild(op, order, op->getNumOperands());
    else
      sinkThroughHostOp(op);
  }
}

/// Folds the new transposes of constants, and makes each of the others a
/// named op. Upstream would fuse a generic into a product's indexing map, and
/// then specialize that to a matmul without the transposition.
static void finishTransposes(Operation *root,
                             const DenseSet<Operation *> &old) {
  root->walk([&](linalg::GenericOp op) {
    if (op.getNumResults() != 1 || op->use_empty() || old.contains(op))
      return;
    Value result = op.getResult(0);
    std::optional<Transposed> match = matchTranspose(result);
    if (!match)
      return;
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Value named = foldTensor(
        b, permuteDims(b, match->source, invertPermutationVector(match->order),
                       /*isNamed=*/true));
    result.replaceAllUsesWith(castTensor(b, named, result.getType()));
  });
}

namespace {
struct ChannelsLast
    : RewritePass<quant_ops::impl::ChannelsLastPassBase<ChannelsLast>> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    Sweep(getOperation()).forEach([&](Operation *op) { ops.push_back(op); });
    if (llvm::none_of(ops, isQuantizedConvolution))
      return markAllAnalysesPreserved();
    DenseSet<Operation *> alreadyUnused = findUnusedOps(getOperation());
    LayoutRewriter rewriter(ops);
    for (Operation *op : ops)
      if (!alreadyUnused.contains(op))
        rewriter.visit(op);
    finishTransposes(getOperation(), {ops.begin(), ops.end()});
    eraseDeadOps(getOperation(), alreadyUnused);
  }
};
} // namespace
