//===- Selection.cpp - Ops that search for elements -----------------------===//

#include "Import/Onnx/Node.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

using Values = SmallVector<Value>;

/// Builds a loop over scalars, from `start` to `end`.
static Values buildLoop(LayerBuilder &b, Index start, Index end,
                        ValueRange initial,
                        function_ref<Values(Index, ValueRange)> fn) {
  Values bounds = getValues(b, {start, end, 1});
  auto body = [&](OpBuilder &, Location, Value i, ValueRange carried) {
    scf::YieldOp::create(b, fn({b, i}, carried));
  };
  return scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], initial, body)
      .getResults();
}

static LogicalResult nonZero(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = b.cast(n.input(0), {b.getI1Type(), /*isUnsigned=*/true});
  Type i64 = b.getI64Type();
  Sizes sizes = b.sizes(x);
  Tensor flags = b.cast(b.flatten(x), {i64});
  Tensor sum = reduceAxes(b, Reduction::Sum, flags, 0, /*keepsAxes=*/false);
  Index count = b.solver.toIndex(b.scalar(n.fold(sum)));
  if (failed(n.checkShape(count)))
    return failure();
  // Each element writes its offset to the next free place, and keeps that place
  // if it is not zero. So there is a spare one at the end.
  Value offsets = b.fill(count + 1, createZero(b, i64));
  offsets =
      buildLoop(b, 0, b.size(flags, 0), {offsets, Index(0).get(b)},
                [&](Index i, ValueRange state) {
                  Index next = Index(b, state[1]) +
                               b.toIndex(extractElement(b, flags, i));
                  return Values{b.op<tensor::InsertOp>(b.toNumber(i, i64),
                                                       state[0], state[1]),
                                next.get(b)};
                })
          .front();
  b.solver.declare(offsets, count + 1);
  Tensor found = b.slice(offsets, 0, 0, count);
  return n.addOutput(b.generate({x.rank(), count}, [&](GenericBody &body) {
    Index offset = b.toIndex(body.read(found, b.getAffineDimExpr(1))), result;
    for (auto [axis, index] : llvm::enumerate(delinearize(offset, sizes)))
      result = b.select(b.compare(CmpIPredicate::eq, body.getIndex(0), axis),
                        index, result);
    return b.toNumber(result, i64);
  }));
}

namespace {
/// Finds the best positions of each row with a binary heap, which has the worst
/// of those so far on top. That takes time in proportion to `n log k`.
class HeapSelection {
public:
  HeapSelection(LayerBuilder &b, Tensor rows, Index count, bool wantsLargest)
      : b(b), rows(rows), count(count), wantsLargest(wantsLargest) {}
  /// Returns the positions for each row, with the best first.
  Tensor build();

private:
  Value selectRow(Value heap);
  /// A NaN is the largest value, and of equal ones the first is better.
  Value isWorse(Value lhs, Value rhs);
  Value get(Value heap, Index place) {
    return extractElement(b, heap, {row, place});
  }
  Value put(Value heap, Index place, Value position) {
    return b.op<tensor::InsertOp>(position, heap, getValues(b, {row, place}));
  }
  /// Puts `position` at `place` of a heap of `size`, or as far below as it
  /// belongs.
  Value sink(Value heap, Index place, Value position, Index size);

  LayerBuilder &b;
  Tensor rows;
  Index count, row;
  bool wantsLargest;
};
} // namespace

Value HeapSelection::isWorse(Value lhs, Value rhs) {
  auto isLess = [&](Value x, Value y) {
    if (!rows.isFloat())
      return b.op<arith::CmpIOp>(
          rows.isUnsigned ? CmpIPredicate::ult : CmpIPredicate::slt, x, y);
    Value isNumber = b.isEqual(x, x);
    return b.op<arith::AndIOp>(
        isNumber, b.op<arith::CmpFOp>(arith::CmpFPredicate::ULT, x, y));
  };
  Value left = extractElement(b, rows, {row, b.toIndex(lhs)});
  Value right = extractElement(b, rows, {row, b.toIndex(rhs)});
  if (!wantsLargest)
    std::swap(left, right);
  Value isLater = b.op<arith::CmpIOp>(CmpIPredicate::sgt, lhs, rhs);
  Value isBelow = isLess(left, right), isAbove = isLess(right, left);
  return b.op<arith::SelectOp>(b.op<arith::OrIOp>(isBelow, isAbove), isBelow,
                               isLater);
}

Value HeapSelection::sink(Value heap, Index place, Value position, Index size) {
  auto findWorseChild = [&](OpBuilder &, Location, ValueRange state) {
    Index first = Index(b, state[1]) * 2 + 1;
    // A child that is not there reads as the last entry.
    Index left = first.min(size - 1), right = (first + 1).min(size - 1);
    Value leftPosition = get(state[0], left);
    Index child =
        b.select(isWorse(get(state[0], right), leftPosition), right, left);
    Value exists = b.compare(CmpIPredicate::slt, first, size);
    Value rises =
        b.op<arith::AndIOp>(exists, isWorse(get(state[0], child), position));
    scf::ConditionOp::create(b, rises,
                             Values{state[0], state[1], child.get(b)});
  };
  auto raiseChild = [&](OpBuilder &, Location, ValueRange state) {
    Value next = put(state[0], {b, state[1]}, get(state[0], {b, state[2]}));
    scf::YieldOp::create(b, Values{next, state[2]});
  };
  Type index = b.getIndexType();
  auto loop = scf::WhileOp::create(b, TypeRange{heap.getType(), index, index},
                                   Values{heap, place.get(b)}, findWorseChild,
                                   raiseChild);
  return put(loop.getResult(0), {b, loop.getResult(1)}, position);
}

Value HeapSelection::selectRow(Value heap) {
  Type i64 = b.getI64Type();
  auto repeat = [&](Index start, Index end,
                    function_ref<Value(Index, Value)> fn) {
    heap = buildLoop(b, start, end, heap, [&](Index i, ValueRange state) {
             return Values{fn(i, state[0])};
           }).front();
  };
  // The first positions become a heap, from its leaves up.
  repeat(0, count, [&](Index i, Value old) {
    Index place = count - 1 - i;
    return sink(old, place, b.toNumber(place, i64), count);
  });
  // Each later one replaces the top if it is better. With no heap there is
  // none.
  Index length = getSize(b, rows, 1) * count.min(1);
  repeat(count, length, [&](Index i, Value old) {
    Value top = get(old, 0), next = b.toNumber(i, i64);
    return sink(old, 0, b.op<arith::SelectOp>(isWorse(top, next), next, top),
                count);
  });
  // The top moves behind the heap, until that has just the best.
  repeat(1, count, [&](Index i, Value old) {
    Index size = count - i;
    Value last = get(old, size), top = get(old, 0);
    return sink(put(old, size, top), 0, last, size);
  });
  return heap;
}

Tensor HeapSelection::build() {
  Sizes shape{b.size(rows, 0), count};
  Value heaps = b.fill(shape, createZero(b, b.getI64Type()));
  if (getProduct(shape).is(0))
    return heaps;
  heaps = buildLoop(b, 0, shape[0], heaps, [&](Index i, ValueRange state) {
            row = i;
            return Values{selectRow(state[0])};
          }).front();
  b.solver.declare(heaps, shape);
  return heaps;
}

static LogicalResult topK(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0);
  // The order may be any if it is not sorted.
  n.ignore("sorted");
  std::optional<int64_t> axis = n.getAxis(-1, x.rank());
  std::optional<Sizes> given = axis ? n.getSizes(1) : std::nullopt;
  if (!given)
    return failure();
  if (given->size() != 1)
    return n.error() << "K must have one entry, not " << given->size();
  Index count = given->front(), length = b.size(x, *axis);
  std::string rule = "K (" + n.describeSize(count) +
                     ") must be from 0 to the size of the axis (" +
                     n.describeSize(length) + ")";
  if (failed(n.check(CmpIPredicate::sge, count, 0, rule)) ||
      failed(n.check(CmpIPredicate::sle, count, length, rule)))
    return failure();

  auto order = llvm::to_vector(llvm::seq(x.rank()));
  std::swap(order[*axis], order.back());
  x = b.transpose(x, order);
  Sizes shape = b.sizes(x);
  Tensor rows = b.reshape(x, {getProduct(ArrayRef(shape).drop_back()), length});
  Tensor positions =
      HeapSelection(b, rows, count, n.getInt("largest", 1)).build();
  Tensor values = x.with(b.generate(b.sizes(positions), [&](GenericBody &body) {
    return extractElement(b, rows,
                          {body.getIndex(0), b.toIndex(body.read(positions))});
  }));
  shape.back() = count;
  for (Tensor output : {values, positions})
    n.outputs.push_back(b.transpose(b.reshape(output, shape), order));
  return success();
}

ArrayRef<OpImporter> onnx::getSelectionOps() {
  static const OpImporter ops[] = {{"NonZero", "A", nonZero},
                                   {"TopK", "NI", topK}};
  return ops;
}
