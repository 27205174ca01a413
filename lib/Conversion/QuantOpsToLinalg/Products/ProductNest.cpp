//===- ProductNest.cpp - The loops of convolutions and matmuls ------------===//

#include "Conversion/QuantOpsToLinalg/Products/ProductNest.h"

#include "Dialect/HostAttributes.h"
#include "Eval/Folding.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::quant_ops;

unsigned ProductNest::splitLoop(unsigned loop, int64_t size,
                                ArrayRef<View *> views) {
  unsigned inner = split(loop, size, views);
  for (Loops *list : {&order, &weight})
    list->insert(llvm::find(*list, loop) + 1, inner);
  AffineExpr run = b.getAffineDimExpr(loop);
  for (AffineExpr &index : llvm::concat<AffineExpr>(elements[0], elements[1]))
    index = index.replace(run, run * size);
  return inner;
}

std::optional<unsigned> ProductNest::splitBlocks(ArrayRef<View *> views) {
  int64_t size = product.blockSize;
  if (!depth || size == 1)
    return depth;
  if (size && size < getSize(*depth).getStatic().value_or(INT64_MAX))
    return splitLoop(*depth, size, views);
  for (AffineExpr &index : llvm::concat<AffineExpr>(elements[0], elements[1]))
    index =
        index.replace(b.getAffineDimExpr(*depth), b.getAffineConstantExpr(0));
  return depth;
}

View ProductNest::viewParameter(unsigned operand, Value parameter) const {
  if (!isTensor(parameter))
    return {parameter};
  // Zero points are widened now. Scales in two levels stay codes.
  if (!isFloat(parameter))
    parameter = foldTensor(b, parameter);
  View view{parameter};
  QuantizedTensorType type = (operand ? product.rhs : product.lhs).type;
  SmallVector<AffineExpr> element = elements[operand];
  for (auto [dim, index] : llvm::enumerate(element))
    if (!type.getRunLength(dim))
      index = b.getAffineConstantExpr(0);
  for (AffineExpr index : type.getIndexMap().getResults())
    view.indices.push_back(index.replaceDims(element));
  Loops loops = intersect(operand ? weight : order, view.getLoops());

  // The map is plain if each dimension has a loop of its own, or one entry.
  SmallVector<int64_t> units;
  View plain;
  for (auto [dim, index] : llvm::enumerate(view.indices))
    if (index == 0 && getShapeOf(parameter)[dim] == 1)
      units.push_back(static_cast<int64_t>(dim));
    else
      plain.indices.push_back(index);
  auto isWholeLoop = [&](AffineExpr index, int64_t size) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    return loop ? ShapedType::isDynamic(size) ||
                      getSize(loop.getPosition()).getStatic().value_or(size) ==
                          size
                : index == 0 && size == 1;
  };
  if (plain.indices.size() == loops.size() &&
      llvm::all_of_zip(view.indices, getShapeOf(parameter), isWholeLoop)) {
    plain.tensor = dropUnitDims(b, parameter, units);
    return isConstantExpression(parameter) ? transpose(plain, loops) : plain;
  }

  // Any other is applied before the sum, unless that would take an entry for
  // each code.
  view.isGathered = true;
  Loops same = subtract(
      operand ? weight : subtract(order, column ? Loops{*column} : Loops()),
      loops);
  if (same.empty())
    return view;
  view = compute(loops, [&](NestBody &body) { return body.read(view); });
  if (!isExpandedConstant(parameter))
    view.tensor = foldTensor(b, view.tensor);
  return view;
}

View ProductNest::viewChannels(Value vector) const {
  if (isMatmul())
    return getView(vector, result.back());
  Loops loops = intersect(result, weight);
  if (loops.size() == 2)
    vector = splitOuter(b, vector, 0, ConvGeometry(product.op).groups);
  return getView(vector, loops);
}

Value ProductNest::buildInChunks(
    int64_t limit, Type type,
    function_ref<View(const ProductNest &)> sum) const {
  unsigned loop = column.value_or(0);
  int64_t columns = getSize(loop).getStatic().value_or(0);
  limit = std::max<int64_t>(limit / kColumnMultiple, 1) * kColumnMultiple;
  if (columns <= limit)
    return sum(*this).tensor;
  // Equal chunks need only one copy of the code.
  int64_t size = limit;
  while (2 * size > limit && columns % size != 0)
    size -= kColumnMultiple;
  if (2 * size <= limit)
    size = limit;

  auto insertChunk = [&](Index first, int64_t count, Value whole) -> Value {
    ProductNest chunk = *this;
    chunk.narrow(loop, first, count);
    SmallVector<Index> offsets(result.size()), strides(offsets.size(), 1);
    offsets[llvm::find(result, loop) - result.begin()] = first;
    Value sums = sum(chunk).tensor;
    return tensor::InsertSliceOp::create(
        b, sums, whole, getFoldResults(b, offsets),
        getFoldResults(b, chunk.getSizes(result)), getFoldResults(b, strides));
  };
  Value whole = buildLoop(b, columns / size, /*unroll=*/1,
                          createEmpty(b, getSizes(result), type),
                          [&](Index i, Value carried) {
                            return insertChunk(i * size, size, carried);
                          });
  int64_t rest = columns % size;
  return rest ? insertChunk(columns - rest, rest, whole) : whole;
}

/// Groups the loops of a matmul's result, so that all its batches become one
/// loop, and all its rows another. Upstream cannot lower the reshape of a group
/// with two dynamic sizes.
static SmallVector<Loops> groupLoops(const LoopNest &nest,
                                     ArrayRef<unsigned> loops,
                                     ArrayRef<unsigned> lhs,
                                     ArrayRef<unsigned> rhs) {
  SmallVector<Loops> groups;
  int groupUsers = 0;
  bool hasDynamicSize = false;
  for (unsigned loop : loops) {
    int users =
        llvm::is_contained(lhs, loop) + 2 * llvm::is_contained(rhs, loop);
    bool isDynamic = !nest.getSize(loop).getStatic();
    if (groups.empty() || loop == loops.back() ||
        (isDynamic && hasDynamicSize) ||
        (users && groupUsers && users != groupUsers)) {
      groups.emplace_back();
      groupUsers = 0;
      hasDynamicSize = false;
    }
    groups.back().push_back(loop);
    groupUsers |= users;
    hasDynamicSize |= isDynamic;
  }
  return groups;
}

View ProductNest::contract(View lhs, View rhs, ArrayRef<unsigned> kept,
                           Type type) const {
  // An f32 sum of integers converts each product.
  bool isInteger = getElementTypeOrSelf(lhs.tensor).isInteger();
  Type wide = isInteger && !type.isInteger() ? b.getI64Type() : type;
  auto multiply = [&](NestBody &body) -> Value {
    Value x = body.read(lhs), w = body.read(rhs);
    x = isInteger ? resizeInteger(b, x, wide) : widenToF32(b, x);
    if (!isInteger)
      return arith::MulFOp::create(b, x, widenToF32(b, w));
    Value term = arith::MulIOp::create(b, x, resizeInteger(b, w, wide));
    return wide == type ? term : arith::SIToFPOp::create(b, type, term);
  };
  rhs = transpose(rhs, weight);
  if (!isMatmul()) {
    View sums = sum(order, kept, type, multiply);
    withHostAttributes(product.op, sums.tensor);
    return sums;
  }

  lhs = transpose(lhs, order);
  Loops free = getFree(kept), merged;
  LoopNest flat = *this;
  SmallVector<ReassociationIndices> reassociation;
  int64_t next = 0;
  for (const Loops &group :
       groupLoops(*this, free, lhs.getLoops(), rhs.getLoops())) {
    merged.push_back(flat.addLoop(getProduct(getSizes(group))));
    for (View *view : {&lhs, &rhs}) {
      Loops own = view->getLoops(), members = intersect(own, group);
      if (members.empty())
        continue;
      unsigned dim = llvm::find(own, members.front()) - own.begin();
      view->tensor = mergeDims(b, view->tensor, dim, members.size());
      auto *first = view->indices.begin() + dim;
      *first = b.getAffineDimExpr(merged.back());
      view->indices.erase(first + 1, first + members.size());
    }
    reassociation.emplace_back(
        llvm::to_vector(llvm::seq(next, next + llvm::size(group))));
    next += llvm::size(group);
  }
  Value sums =
      flat.sum(join(merged, subtract(order, kept)), merged, type, multiply)
          .tensor;
  withHostAttributes(product.op, sums);
  SmallVector<Index> sizes = getSizes(free);
  if (merged.size() != free.size())
    sums = tensor::ExpandShapeOp::create(
        b, RankedTensorType::get(getStaticShape(sizes), type), sums,
        reassociation, getFoldResults(b, sizes));
  return getView(sums, free);
}
