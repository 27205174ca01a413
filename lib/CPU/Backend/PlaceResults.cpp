//===- PlaceResults.cpp - Results in the caller's arrays ------------------===//
//
// A decoder returns its cache with one more token in it:
//
//   %present = memref.alloc(%length)
//   linalg.fill ins(%zero) outs(%present)
//   memref.copy %past, (the start of %present)
//   memref.copy %new, (a part of %present)
//
// If %present is the same array as %past, then the first copy covers the fill
// and moves each element onto itself, so both can be skipped. Nothing else
// reads %past, so nothing can tell that the later writes change it.
//
//===----------------------------------------------------------------------===//

#include "Builder/Index.h"
#include "CPU/Backend/Buffers.h"
#include "CPU/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_PLACERESULTSPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

/// The ops that may touch the elements of `buffer`, through any view of it.
static SmallVector<Operation *> getAccesses(Value buffer) {
  SmallVector<Operation *> accesses;
  SmallVector<Value> views = {buffer};
  while (!views.empty()) {
    Value view = views.pop_back_val();
    for (Operation *user : view.getUsers()) {
      if (auto next = dyn_cast<ViewLikeOpInterface>(user);
          next && next.getViewSource() == view)
        views.push_back(next.getViewDest());
      else if (!isa<memref::DimOp>(user))
        accesses.push_back(user);
    }
  }
  return accesses;
}

static Value skipCasts(Value view) {
  while (auto cast = view.getDefiningOp<memref::CastOp>())
    view = cast.getSource();
  return view;
}

/// The buffer in which each element of `view` has the indices that it has in
/// `view`.
static Value skipCorner(Value view) {
  auto slice = skipCasts(view).getDefiningOp<memref::SubViewOp>();
  bool isCorner = slice && slice.hasZeroOffset() && slice.hasUnitStride() &&
                  slice.getDroppedDims().none();
  return skipCasts(isCorner ? slice.getSource() : view);
}

/// The buffer that `op` copies `argument` into, if that is all that it does.
static Value getCopyTarget(Operation *op, Value argument) {
  if (!isa<linalg::CopyOp, memref::CopyOp>(op) ||
      skipCasts(op->getOperand(0)) != argument)
    return {};
  Value target = skipCorner(op->getOperand(1));
  return succeeded(
             verifyCompatibleShape(target.getType(), argument.getType())) &&
                 getElementTypeOrSelf(target) == getElementTypeOrSelf(argument)
             ? target
             : Value();
}

/// The ops that run before `copy` on `buffer`, in order, if all are fills.
static FailureOr<SmallVector<Operation *>> getEarlierFills(Value buffer,
                                                           Operation *copy) {
  SmallVector<Operation *> fills;
  for (Operation *access : getAccesses(buffer)) {
    Operation *ancestor = copy->getBlock()->findAncestorOpInBlock(*access);
    if (!ancestor->isBeforeInBlock(copy))
      continue;
    if (!isa<linalg::FillOp>(ancestor))
      return failure();
    fills.push_back(access);
  }
  llvm::sort(fills, std::mem_fn(&Operation::isBeforeInBlock));
  return fills;
}

/// Makes `ops` run, where the last of them is, only if `a` and `b` are
/// different arrays.
static void skipIfSame(ArrayRef<Operation *> ops, Value a, Value b) {
  ImplicitLocOpBuilder builder(ops.back()->getLoc(), ops.back());
  Value first = memref::ExtractAlignedPointerAsIndexOp::create(builder, a);
  Value second = memref::ExtractAlignedPointerAsIndexOp::create(builder, b);
  Value differ =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, first, second);
  // An empty array may start where another does.
  for (auto [size, other] :
       llvm::zip_equal(getSizes(builder, a), getSizes(builder, b))) {
    SmallVector<Value> sizes = getValues(builder, {size, other});
    differ = builder.createOrFold<arith::OrIOp>(
        differ, builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ne,
                                                    sizes[0], sizes[1]));
  }
  auto guard = scf::IfOp::create(builder, differ);
  for (Operation *op : ops)
    op->moveBefore(guard.thenYield());
}

/// `results` gives the number of each buffer that may be a caller's array.
static void allowUpdate(func::FuncOp entry, BlockArgument argument,
                        const DenseMap<Value, Attribute> &results) {
  SmallVector<Operation *> reads = getAccesses(argument);
  if (reads.size() != 1 || reads.front()->getBlock() != &entry.front())
    return;
  Operation *copy = reads.front();
  Value buffer = getCopyTarget(copy, argument);
  if (!results.contains(buffer))
    return;
  FailureOr<SmallVector<Operation *>> ops = getEarlierFills(buffer, copy);
  if (failed(ops))
    return;
  ops->push_back(copy);
  skipIfSame(*ops, argument, buffer);
  entry.setArgAttr(argument.getArgNumber(), cpu::updatedByAttrName,
                   results.lookup(buffer));
}

static void placeResults(func::FuncOp entry) {
  DenseMap<Value, Attribute> results;
  DenseSet<int64_t> staticNumbers;
  for (BlockArgument argument : entry.getArguments()) {
    if (auto number = entry.getArgAttrOfType<IntegerAttr>(
            argument.getArgNumber(), cpu::resultAttrName)) {
      results[argument] = number;
      staticNumbers.insert(number.getInt());
    }
  }

  int64_t next = 0;
  for (Value returned : entry.front().getTerminator()->getOperands()) {
    while (staticNumbers.contains(next))
      ++next;
    Attribute number = Builder(entry).getI64IntegerAttr(next++);
    auto alloc = cpu::skipReshapes(returned).getDefiningOp<memref::AllocOp>();
    if (alloc && alloc.getType().getLayout().isIdentity() &&
        results.try_emplace(alloc, number).second)
      alloc->setAttr(cpu::resultAttrName, number);
  }

  for (BlockArgument argument : entry.getArguments())
    if (!results.contains(argument))
      allowUpdate(entry, argument, results);
}

namespace {
struct PlaceResultsPass : cpu::impl::PlaceResultsPassBase<PlaceResultsPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function->hasAttr(cpu::entryAttrName) &&
          function.getBody().hasOneBlock())
        placeResults(function);
  }
};
} // namespace
