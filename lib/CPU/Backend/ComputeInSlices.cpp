//===- ComputeInSlices.cpp - Computing a tensor where it is inserted ------===//
//
// This is upstream's empty tensor elimination, without the one-shot analysis
// that makes its time grow with the fourth power of the insertions.
//
//===----------------------------------------------------------------------===//

#include "CPU/Backend/Buffers.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// Bounds the ops that are looked at for each insertion.
static constexpr unsigned kMaxSteps = 64;

/// The `tensor.empty` in whose memory the source of `insertion` is computed.
static tensor::EmptyOp findEmpty(tensor::InsertSliceOp insertion) {
  Value value = insertion.getSource();
  for (unsigned step = 0; step < kMaxSteps; ++step)
    if (auto op = value.getDefiningOp<DestinationStyleOpInterface>())
      value = op.getTiedOpOperand(cast<OpResult>(value))->get();
  return value.getDefiningOp<tensor::EmptyOp>();
}

/// Whether `op` only prepares a destination, or computes a position in it.
static bool isPreparation(Operation *op) {
  return isMemoryEffectFree(op) &&
         (isa<linalg::FillOp, tensor::EmptyOp, tensor::ExtractSliceOp,
              tensor::InsertSliceOp>(op) ||
          (isPure(op) && op->getNumRegions() == 0 &&
           llvm::none_of(op->getResultTypes(), llvm::IsaPred<ShapedType>)));
}

namespace {
/// Moves ops up in their block. It keeps their order itself, since a block
/// numbers all its ops again after each move.
class Hoister {
public:
  explicit Hoister(ModuleOp module) {
    module.walk([&](Operation *op) {
      if (isa<cf::AssertOp>(op))
        assertions.push_back(positions.size());
      positions.try_emplace(op, positions.size());
    });
  }

  bool hasAssertionBetween(Operation *first, Operation *last) const {
    return llvm::lower_bound(assertions, positions.lookup(first)) !=
           llvm::lower_bound(assertions, positions.lookup(last));
  }

  /// Moves what computes `values` before `anchor`, or fails and moves nothing.
  LogicalResult hoist(ValueRange values, Operation *anchor) {
    SetVector<Operation *> moves;
    unsigned steps = 0;
    if (!collect(values, anchor, moves, steps))
      return failure();
    for (Operation *op : moves)
      moveBefore(op, anchor);
    return success();
  }

  void moveBefore(Operation *op, Operation *anchor) {
    op->moveBefore(anchor);
    positions[op] = positions.lookup(anchor);
  }

private:
  bool collect(ValueRange values, Operation *anchor,
               SetVector<Operation *> &moves, unsigned &steps) {
    unsigned limit = positions.lookup(anchor);
    return llvm::all_of(values, [&](Value value) {
      Operation *op = value.getDefiningOp();
      if (!op || op->getBlock() != anchor->getBlock() ||
          positions.lookup(op) < limit || moves.contains(op))
        return true;
      return positions.lookup(op) > limit && isPreparation(op) &&
             ++steps <= kMaxSteps &&
             collect(op->getOperands(), anchor, moves, steps) &&
             moves.insert(op);
    });
  }

  /// Ops that have the same position may be in any order.
  DenseMap<Operation *, unsigned> positions;
  SmallVector<unsigned> assertions;
};
} // namespace

void cpu::computeInSlices(ModuleOp module) {
  SmallVector<tensor::InsertSliceOp> insertions;
  module.walk([&](tensor::InsertSliceOp op) { insertions.push_back(op); });
  Hoister hoister(module);
  for (tensor::InsertSliceOp op : insertions) {
    tensor::EmptyOp empty = findEmpty(op);
    if (!empty || empty->getBlock() != op->getBlock())
      continue;
    // Nothing may be written before the check that the slice is in bounds.
    bool isVerified =
        op->getNumOperands() == 2 && op.getType().hasStaticShape();
    if ((!isVerified && hoister.hasAssertionBetween(empty, op)) ||
        failed(hoister.hoist(op->getOperands().drop_front(), empty)))
      continue;
    OpBuilder b(op);
    auto slice = tensor::ExtractSliceOp::create(
        b, op.getLoc(), op.getSourceType(), op.getDest(), op.getMixedOffsets(),
        op.getMixedSizes(), op.getMixedStrides());
    hoister.moveBefore(slice, empty);
    empty.replaceAllUsesWith(slice.getResult());
    empty.erase();
  }
}
