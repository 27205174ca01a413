//===- LoopNest.cpp - Several generics over one set of loops --------------===//

#include "Conversion/QuantOpsToLinalg/Products/LoopNest.h"

#include "Builder/Tensors.h"
#include "Dialect/Shapes.h"
#include "Eval/Folding.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::quant_ops;

Loops quant_ops::intersect(ArrayRef<unsigned> loops,
                           ArrayRef<unsigned> others) {
  return llvm::filter_to_vector(
      loops, [&](unsigned loop) { return llvm::is_contained(others, loop); });
}

Loops quant_ops::subtract(ArrayRef<unsigned> loops, ArrayRef<unsigned> others) {
  return llvm::filter_to_vector(
      loops, [&](unsigned loop) { return !llvm::is_contained(others, loop); });
}

static Loops getLoopsIn(ArrayRef<AffineExpr> exprs) {
  Loops loops;
  for (AffineExpr expr : exprs)
    expr.walk([&](AffineExpr part) {
      auto dim = dyn_cast<AffineDimExpr>(part);
      if (dim && !llvm::is_contained(loops, dim.getPosition()))
        loops.push_back(dim.getPosition());
    });
  return loops;
}

Loops View::getLoops() const { return getLoopsIn(indices); }

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

unsigned LoopNest::addLoop(Index size) {
  ranges.push_back({size});
  return ranges.size() - 1;
}

SmallVector<Index> LoopNest::getSizes(ArrayRef<unsigned> loops) const {
  return llvm::map_to_vector(loops,
                             [&](unsigned loop) { return getSize(loop); });
}

AffineExpr LoopNest::getExpr(Index value) {
  if (std::optional<int64_t> constant = value.getStatic())
    return b.getAffineConstantExpr(*constant);
  symbols.push_back(value);
  return b.getAffineSymbolExpr(symbols.size() - 1);
}

unsigned LoopNest::split(unsigned loop, int64_t size, ArrayRef<View *> views) {
  Index whole = getSize(loop);
  ranges[loop].size = whole.ceilDiv(size);
  unsigned inner = addLoop(size);
  AffineExpr run = b.getAffineDimExpr(loop), within = b.getAffineDimExpr(inner);
  for (auto &bound : bounds)
    bound.first = bound.first.replace(run, run * size + within);
  if (whole.getStatic().value_or(1) % size != 0)
    addBound(run * size + within, whole);
  for (View *view : views) {
    unsigned dim = llvm::find(view->indices, run) - view->indices.begin();
    view->tensor =
        splitInner(b, padToMultiple(b, view->tensor, dim, size), dim, size);
    view->indices.insert(view->indices.begin() + dim + 1, within);
  }
  return inner;
}

void LoopNest::narrow(unsigned loop, Index offset, Index size) {
  ranges[loop] = {size, offset, /*isNarrowed=*/true};
}

bool LoopNest::isNarrowed() const {
  return llvm::any_of(ranges, std::mem_fn(&Range::isNarrowed));
}

void LoopNest::fix(unsigned loop, Index index) {
  narrow(loop, index, 1);
  ranges[loop].isFixed = true;
}

Loops LoopNest::getFree(ArrayRef<unsigned> loops) const {
  return llvm::filter_to_vector(
      loops, [&](unsigned loop) { return !ranges[loop].isFixed; });
}

Value quant_ops::buildLoop(ImplicitLocOpBuilder &b, Index count, int64_t unroll,
                           Value init, function_ref<Value(Index, Value)> step) {
  auto runSteps = [&](Index first, int64_t steps, Value value) {
    for (int64_t i = 0; i < steps; ++i)
      value = step(first + i, value);
    return value;
  };
  std::optional<int64_t> known = count.getStatic();
  if (known && *known < 2 * unroll)
    return runSteps(0, *known, init);
  if (!known)
    unroll = 1;
  Index end = count / unroll * unroll;
  SmallVector<Value> range = getValues(b, {0, end, unroll});
  auto loop = scf::ForOp::create(b, range[0], range[1], range[2], init);
  b.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(b, runSteps(Index(b, loop.getInductionVar()), unroll,
                                   loop.getRegionIterArg(0)));
  b.setInsertionPointAfter(loop);
  return runSteps(end, known.value_or(0) % unroll, loop.getResult(0));
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

View LoopNest::getView(Value tensor, ArrayRef<unsigned> loops) const {
  return {tensor,
          llvm::map_to_vector(
              loops, [&](unsigned loop) { return b.getAffineDimExpr(loop); }),
          /*isGathered=*/false, /*isSliced=*/isNarrowed()};
}

View LoopNest::slice(const View &view) const {
  if (!isNarrowed() || !isTensor(view.tensor) || view.isSliced ||
      view.isGathered)
    return view;
  auto corner = llvm::map_to_vector(
      ranges, [](const Range &range) { return range.offset; });
  SmallVector<Index> sizes = quant_ops::getSizes(b, view.tensor);
  SmallVector<Index> offsets(sizes.size()), strides(sizes.size(), 1);
  View result{{}, {}, /*isGathered=*/false, /*isSliced=*/true};
  SmallVector<int64_t> dropped;
  for (auto [dim, index] : llvm::enumerate(view.indices)) {
    Loops loops = getLoopsIn(index), free = getFree(loops);
    if (llvm::none_of(loops,
                      [&](unsigned loop) { return ranges[loop].isNarrowed; })) {
      result.indices.push_back(index);
      continue;
    }
    offsets[dim] = Index::evaluate(index, corner);
    sizes[dim] = getProduct(getSizes(free));
    if (free.empty()) {
      dropped.push_back(static_cast<int64_t>(dim));
      continue;
    }
    // With its tap fixed, a window is a strided slice.
    SmallVector<Index> unit(ranges.size());
    unit[llvm::getSingleElement(free)] = 1;
    strides[dim] = Index::evaluate(index, unit);
    result.indices.push_back(b.getAffineDimExpr(free.front()));
  }
  result.tensor = dropUnitDims(
      b, sliceTensor(b, view.tensor, offsets, sizes, strides), dropped);
  return result;
}

View LoopNest::transpose(const View &view, ArrayRef<unsigned> order) const {
  View result = slice(view);
  Loops loops = result.getLoops();
  auto permutation = llvm::map_to_vector(
      intersect(order, loops), [&](unsigned loop) -> int64_t {
        return llvm::find(loops, loop) - loops.begin();
      });
  // Upstream would fuse a generic into the product's indexing maps, and then
  // specialize that to a matmul without the transposition.
  result.tensor = permuteDims(b, result.tensor, permutation, /*isNamed=*/true);
  if (!isExpandedConstant(result.tensor))
    result.tensor = foldTensor(b, result.tensor);
  applyPermutationToVector(result.indices, permutation);
  return result;
}

//===----------------------------------------------------------------------===//
// Generics
//===----------------------------------------------------------------------===//

View LoopNest::compute(ArrayRef<unsigned> loops,
                       function_ref<Value(NestBody &)> fn) const {
  NestBody body(*this, loops);
  Value result =
      buildElementwise(b, getSizes(body.loops), [&](GenericBody &generic) {
        body.body = &generic;
        return fn(body);
      });
  return getView(result, body.loops);
}

View LoopNest::sum(ArrayRef<unsigned> loops, ArrayRef<unsigned> kept, Type type,
                   function_ref<Value(NestBody &)> fn) const {
  Loops dims = getFree(kept);
  Value zeros = createFilled(b, getSizes(dims), createZero(b, type));
  return accumulate(loops, getView(zeros, dims), fn);
}

Value quant_ops::createSum(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  if (lhs.getType().isInteger())
    return arith::AddIOp::create(b, lhs, rhs);
  return arith::AddFOp::create(b, lhs, rhs);
}

View LoopNest::accumulate(ArrayRef<unsigned> loops, View totals,
                          function_ref<Value(NestBody &)> fn) const {
  // Upstream's tiling crashes on a loop that is known to be empty.
  if (llvm::any_of(getSizes(loops), [](Index size) { return size.is(0); }))
    return totals;
  NestBody body(*this, loops);
  body.covered = totals.getLoops();
  auto add = [&](GenericBody &generic, Value total) -> Value {
    body.body = &generic;
    Value term = fn(body);
    body.coverLoops();
    return createSum(b, total, term);
  };
  totals.tensor =
      buildReduction(b, totals.tensor, body.getMap(totals.indices), add);
  return totals;
}

NestBody::NestBody(const LoopNest &nest, ArrayRef<unsigned> loops)
    : nest(nest), loops(nest.getFree(loops)),
      outside(nest.b.saveInsertionPoint()), listener(nest.b.getListener()) {}

AffineMap NestBody::getMap(ArrayRef<AffineExpr> indices) const {
  SmallVector<AffineExpr> dims(nest.ranges.size(),
                               nest.b.getAffineConstantExpr(0));
  for (auto [position, loop] : llvm::enumerate(loops))
    dims[loop] = nest.b.getAffineDimExpr(position);
  return AffineMap::get(dims.size(), 0, indices, nest.b.getContext())
      .replaceDimsAndSymbols(dims, {}, loops.size(), 0);
}

View NestBody::buildOutside(function_ref<View()> fn) {
  OpBuilder::InsertionGuard guard(nest.b);
  nest.b.restoreInsertionPoint(outside);
  nest.b.setListener(listener);
  View view = fn();
  nest.b.setListener(nullptr);
  return view;
}

Value NestBody::read(const View &view) {
  if (!isTensor(view.tensor))
    return view.tensor;
  if (view.isGathered)
    return extractElement(
        nest.b, view.tensor,
        llvm::map_to_vector(view.indices,
                            [&](AffineExpr index) { return evaluate(index); }));
  View part = buildOutside([&] { return nest.slice(view); });
  for (AffineExpr index : part.indices)
    if (auto dim = dyn_cast<AffineDimExpr>(index))
      covered.push_back(dim.getPosition());
  return body->read(part.tensor, getMap(part.indices));
}

void NestBody::coverLoops() {
  Loops missing = subtract(loops, covered);
  if (!missing.empty())
    read(buildOutside([&] {
      return nest.getView(
          createEmpty(nest.b, nest.getSizes(missing), nest.b.getI8Type()),
          missing);
    }));
}

Index NestBody::evaluate(AffineExpr expr) {
  SmallVector<Index> position(nest.ranges.size());
  for (unsigned loop : getLoopsIn(expr)) {
    position[loop] = nest.ranges[loop].offset;
    if (auto *found = llvm::find(loops, loop); found != loops.end())
      position[loop] = position[loop] + body->getIndex(found - loops.begin());
  }
  return Index::evaluate(expr, position, nest.symbols);
}

Value NestBody::zeroOutOfBounds(Value value, ArrayRef<unsigned> bounded) {
  ImplicitLocOpBuilder &b = nest.b;
  for (auto [index, size] : nest.bounds) {
    if (intersect(getLoopsIn(index), bounded).empty())
      continue;
    SmallVector<Value> pair = getValues(b, {evaluate(index), size});
    Value isInside =
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, pair[0], pair[1]);
    value = arith::SelectOp::create(b, isInside, value,
                                    createZero(b, value.getType()));
  }
  return value;
}
