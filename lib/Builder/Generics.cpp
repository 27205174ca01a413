//===- Generics.cpp - Building linalg generics ----------------------------===//

#include "Builder/Generics.h"

#include "Dialect/Shapes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::quant_ops;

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

static void notifyInserted(OpBuilder::Listener &listener, Region &region) {
  for (Block &block : region) {
    listener.notifyBlockInserted(&block, /*previous=*/nullptr, {});
    for (Operation &op : block) {
      listener.notifyOperationInserted(&op, /*previous=*/{});
      for (Region &inner : op.getRegions())
        notifyInserted(listener, inner);
    }
  }
}

Value GenericBody::build(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                         Value init, AffineMap resultMap,
                         function_ref<Value(GenericBody &, Value)> fn) {
  GenericBody body(b, resultMap.getNumDims());
  Value current, result;
  if (init)
    current = body.block->addArgument(getElementTypeOrSelf(init), b.getLoc());
  {
    // A rewriter hears of these ops only once their block has a parent.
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
  if (OpBuilder::Listener *listener = b.getListener())
    notifyInserted(*listener, generic.getRegion());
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
  return buildElementwise(b, getDestinationSizes(b, *tensor), [&](auto &body) {
    return fn(
        llvm::map_to_vector(operands, [&](Value v) { return body.read(v); }));
  });
}

Value quant_ops::mapBroadcast(ImplicitLocOpBuilder &b, ValueRange operands,
                              ArrayRef<Index> sizes,
                              function_ref<Value(ValueRange)> fn) {
  // Stretched dimensions are dropped, so that each map is a projection.
  SmallVector<std::pair<Value, SmallVector<AffineExpr>>> reads;
  for (Value operand : operands) {
    auto &[input, loops] =
        reads.emplace_back(operand, SmallVector<AffineExpr>());
    ArrayRef<int64_t> shape = getShapeOf(operand);
    SmallVector<int64_t> kept, stretched;
    for (auto [dim, size] : llvm::enumerate(shape)) {
      size_t loop = sizes.size() - shape.size() + dim;
      if (size == 1 && !sizes[loop].is(1)) {
        stretched.push_back(static_cast<int64_t>(dim));
        continue;
      }
      kept.push_back(size);
      loops.push_back(b.getAffineDimExpr(loop));
    }
    if (ShapedType::isDynamicShape(kept))
      input = dropUnitDims(b, operand, stretched);
    else if (!stretched.empty())
      input = reshapeTensor(b, operand, toIndices(kept));
  }
  return buildElementwise(b, sizes, [&](GenericBody &body) {
    return fn(llvm::map_to_vector(reads, [&](const auto &read) {
      return body.read(read.first, read.second);
    }));
  });
}

Value quant_ops::reduceDims(ImplicitLocOpBuilder &b, Value tensor,
                            ArrayRef<int64_t> dims, Value start,
                            function_ref<Value(Value, Value)> fn) {
  SmallVector<Index> sizes = getSizes(b, tensor);
  AffineMap kept = b.getMultiDimIdentityMap(sizes.size()).dropResults(dims);
  Value init = createFilled(b, applyPermutationMap<Index>(kept, sizes), start);
  return buildReduction(b, init, kept, [&](GenericBody &body, Value result) {
    return fn(body.read(tensor), result);
  });
}

Value quant_ops::permuteDims(ImplicitLocOpBuilder &b, Value tensor,
                             ArrayRef<int64_t> order, bool isNamed) {
  if (isIdentityPermutation(order))
    return tensor;
  SmallVector<Index> sizes = applyPermutation(getSizes(b, tensor), order);
  if (isNamed) {
    Value init = createEmpty(b, sizes, getElementTypeOrSelf(tensor));
    return linalg::TransposeOp::create(b, tensor, init, order)->getResult(0);
  }
  AffineMap map =
      inversePermutation(AffineMap::getPermutationMap(order, b.getContext()));
  return buildElementwise(
      b, sizes, [&](GenericBody &body) { return body.read(tensor, map); });
}

SmallVector<int64_t> quant_ops::getChannelsLastOrder(size_t rank) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(rank));
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Value quant_ops::buildGenericLike(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                                  ValueRange inputs, Value init,
                                  function_ref<Value(ValueRange)> fn) {
  auto body = [&](OpBuilder &, Location, ValueRange elements) {
    linalg::YieldOp::create(b, fn(elements));
  };
  return linalg::GenericOp::create(b, init.getType(), inputs, init,
                                   op.getIndexingMapsArray(),
                                   op.getIteratorTypesArray(), body)
      .getResult(0);
}
