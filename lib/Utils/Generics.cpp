//===- Generics.cpp - Building linalg generics and tensor views -----------===//

#include "Utils/Generics.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::quant_ops;

static bool isTensor(Value value) {
  return value && isa<RankedTensorType>(value.getType());
}

static unsigned getRank(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getRank();
}

bool quant_ops::isLinear(AffineMap map) {
  bool linear = true;
  map.walkExprs([&](AffineExpr e) {
    linear &= isa<AffineDimExpr, AffineConstantExpr>(e) ||
              e.getKind() == AffineExprKind::Add ||
              e.getKind() == AffineExprKind::Mul;
  });
  return linear;
}

bool quant_ops::writesEveryElement(OpOperand &init) {
  auto op = cast<linalg::LinalgOp>(init.getOwner());
  AffineMap map = op.getMatchingIndexingMap(&init);
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return false;
  for (auto [index, size] : llvm::zip(map.getResults(), op.getShape(&init)))
    if (!isa<AffineDimExpr>(index) && size != 1)
      return false;
  // Nothing is written if another loop has no iterations.
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (!map.isFunctionOfDim(loop) && size <= 0)
      return false;
  return true;
}

GenericBody::GenericBody(ImplicitLocOpBuilder &b, unsigned numLoops)
    : b(b), block(std::make_unique<Block>()), loopIndices(numLoops) {}

Value GenericBody::read(Value value, AffineMap map, ArrayRef<Index> symbols) {
  if (!isTensor(value))
    return value;
  if (!isLinear(map))
    return extractElement(b, value, getIndices(map, symbols));
  inputs.push_back(value);
  maps.push_back(
      AffineMap::get(map.getNumDims(), 0, map.getResults(), b.getContext()));
  return block->insertArgument(inputs.size() - 1, getElementTypeOrSelf(value),
                               b.getLoc());
}

Value GenericBody::read(Value value) {
  return read(value, b.getMultiDimIdentityMap(loopIndices.size()));
}

Value GenericBody::read(Value value, ArrayRef<AffineExpr> indices) {
  return read(value,
              AffineMap::get(loopIndices.size(), 0, indices, b.getContext()));
}

Index GenericBody::getIndex(unsigned loop) {
  if (!loopIndices[loop])
    loopIndices[loop] = linalg::IndexOp::create(b, loop);
  return {b, loopIndices[loop]};
}

SmallVector<Index> GenericBody::getIndices() {
  return getIndices(b.getMultiDimIdentityMap(loopIndices.size()));
}

SmallVector<Index> GenericBody::getIndices(AffineMap map,
                                           ArrayRef<Index> symbols) {
  SmallVector<Index> loops;
  for (unsigned loop = 0; loop < map.getNumDims(); ++loop)
    loops.push_back(map.isFunctionOfDim(loop) ? getIndex(loop) : Index());
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
    return Index::evaluate(expr, loops, symbols);
  });
}

Value GenericBody::build(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                         Value init, AffineMap resultMap,
                         function_ref<Value(GenericBody &, Value)> fn) {
  GenericBody body(b, resultMap.getNumDims());
  Value current, result;
  if (init)
    current = body.block->addArgument(getElementTypeOrSelf(init), b.getLoc());
  {
    // A rewriter must not hear of ops in a block that has no parent yet.
    OpBuilder::InsertionGuard guard(b);
    OpBuilder::Listener *listener = b.getListener();
    b.setListener(nullptr);
    b.setInsertionPointToStart(body.block.get());
    result = fn(body, current);
    linalg::YieldOp::create(b, result);
    b.setListener(listener);
  }
  if (!init) {
    init = createEmpty(b, sizes, result.getType());
    body.block->addArgument(result.getType(), b.getLoc());
  }

  SmallVector<utils::IteratorType> iterators;
  for (unsigned loop = 0; loop < resultMap.getNumDims(); ++loop)
    iterators.push_back(resultMap.isFunctionOfDim(loop)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
  body.maps.push_back(resultMap);
  auto generic = linalg::GenericOp::create(b, init.getType(), body.inputs, init,
                                           body.maps, iterators);
  generic.getRegion().push_back(body.block.release());
  return generic.getResult(0);
}

Value quant_ops::buildElementwise(ImplicitLocOpBuilder &b,
                                  ArrayRef<Index> sizes,
                                  function_ref<Value(GenericBody &)> fn) {
  return GenericBody::build(b, sizes, {},
                            b.getMultiDimIdentityMap(sizes.size()),
                            [&](GenericBody &body, Value) { return fn(body); });
}

Value quant_ops::buildReduction(ImplicitLocOpBuilder &b, Value init,
                                AffineMap resultMap,
                                function_ref<Value(GenericBody &, Value)> fn) {
  return GenericBody::build(b, {}, init, resultMap, fn);
}

Value quant_ops::mapElements(ImplicitLocOpBuilder &b, ValueRange operands,
                             function_ref<Value(ValueRange)> fn) {
  auto tensor = llvm::find_if(operands, isTensor);
  if (tensor == operands.end())
    return fn(operands);
  return buildElementwise(b, getSizes(b, *tensor), [&](auto &body) {
    return fn(
        llvm::map_to_vector(operands, [&](Value v) { return body.read(v); }));
  });
}

Value quant_ops::extractElement(ImplicitLocOpBuilder &b, Value value,
                                ArrayRef<Index> indices) {
  if (!isTensor(value))
    return value;
  return tensor::ExtractOp::create(b, value, getValues(b, indices));
}

Value quant_ops::createEmpty(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                             Type element) {
  return tensor::EmptyOp::create(b, getFoldResults(b, sizes), element);
}

Value quant_ops::createFilled(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                              Value fill) {
  return linalg::FillOp::create(b, fill, createEmpty(b, sizes, fill.getType()))
      .getResult(0);
}

Value quant_ops::createZero(ImplicitLocOpBuilder &b, Type type) {
  // e8m0 has no zero; its all-zero bits are its least value.
  if (auto real = dyn_cast<Float8E8M0FNUType>(type))
    return arith::ConstantOp::create(
        b,
        b.getFloatAttr(type, APFloat(real.getFloatSemantics(), APInt(8, 0))));
  return arith::ConstantOp::create(b, b.getZeroAttr(type));
}

Value quant_ops::padTensor(ImplicitLocOpBuilder &b, Value tensor,
                           ArrayRef<Index> low, ArrayRef<Index> high,
                           Value fill) {
  auto isZero = [](Index amount) { return amount.is(0); };
  if (llvm::all_of(low, isZero) && llvm::all_of(high, isZero))
    return tensor;
  if (!fill)
    fill = createZero(b, getElementTypeOrSelf(tensor));
  // Upstream cannot bufferize the padding of a statically empty tensor.
  if (llvm::is_contained(cast<ShapedType>(tensor.getType()).getShape(), 0)) {
    SmallVector<Index> sizes = getSizes(b, tensor);
    for (auto [size, before, after] : llvm::zip(sizes, low, high))
      size = size + before + after;
    return createFilled(b, sizes, fill);
  }
  return tensor::PadOp::create(b, Type(), tensor, getFoldResults(b, low),
                               getFoldResults(b, high), fill);
}

Value quant_ops::padToMultiple(ImplicitLocOpBuilder &b, Value tensor,
                               unsigned dim, int64_t multiple, Value fill) {
  if (multiple == 1)
    return tensor;
  SmallVector<Index> low(getRank(tensor)), high = low;
  Index size = getSize(b, tensor, dim);
  high[dim] = size.roundUp(multiple) - size;
  return padTensor(b, tensor, low, high, fill);
}

/// Groups `count` of `rank` dimensions, starting at `dim`.
static SmallVector<ReassociationIndices>
getReassociation(unsigned rank, unsigned dim, unsigned count) {
  SmallVector<ReassociationIndices> groups;
  for (unsigned i = 0; i < rank; ++i) {
    if (i <= dim || i >= dim + count)
      groups.emplace_back();
    groups.back().push_back(i);
  }
  return groups;
}

static Value splitDim(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                      int64_t given, bool isOuter) {
  SmallVector<Index> sizes = getSizes(b, tensor);
  sizes[dim] = sizes[dim] / given;
  sizes.insert(sizes.begin() + dim + !isOuter, given);
  auto type = RankedTensorType::get(getStaticShape(sizes),
                                    getElementTypeOrSelf(tensor));
  return tensor::ExpandShapeOp::create(b, type, tensor,
                                       getReassociation(sizes.size(), dim, 2),
                                       getFoldResults(b, sizes));
}

Value quant_ops::splitOuter(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                            int64_t outer) {
  return splitDim(b, tensor, dim, outer, /*isOuter=*/true);
}

Value quant_ops::splitInner(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                            int64_t inner) {
  return splitDim(b, tensor, dim, inner, /*isOuter=*/false);
}

Value quant_ops::mergeDims(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                           unsigned count) {
  if (count == 1)
    return tensor;
  return tensor::CollapseShapeOp::create(
      b, tensor, getReassociation(getRank(tensor), dim, count));
}

Value quant_ops::permuteDims(ImplicitLocOpBuilder &b, Value tensor,
                             ArrayRef<int64_t> order) {
  if (isIdentityPermutation(order))
    return tensor;
  AffineMap map =
      inversePermutation(AffineMap::getPermutationMap(order, b.getContext()));
  return buildElementwise(
      b, applyPermutation(getSizes(b, tensor), order),
      [&](GenericBody &body) { return body.read(tensor, map); });
}

Value quant_ops::castTensor(ImplicitLocOpBuilder &b, Value value, Type type) {
  if (!value || value.getType() == type)
    return value;
  return tensor::CastOp::create(b, type, value);
}
