//===- PhaseEpilogues.cpp - An epilogue for each phase --------------------===//
//
// A transposed convolution is several ordinary ones, whose results strided
// insertions interleave. A host cannot fuse through those. So the element-wise
// ops that follow move before them, and no tensor holds all the wide sums.
//
//===----------------------------------------------------------------------===//

#include "Builder/Generics.h"
#include "Conversion/QuantOpsToLinalg/Conversion.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// Returns the strided insertions that build `value` from nothing, the last one
/// first, if no other op uses them.
static SmallVector<tensor::InsertSliceOp> matchInterleaving(Value value) {
  SmallVector<tensor::InsertSliceOp> insertions;
  while (auto insertion = value.getDefiningOp<tensor::InsertSliceOp>()) {
    if (!value.hasOneUse() || insertion.hasUnitStride() ||
        insertion.getDroppedDims().any())
      return {};
    insertions.push_back(insertion);
    value = insertion.getDest();
  }
  if (!value.getDefiningOp<tensor::EmptyOp>())
    return {};
  return insertions;
}

/// Whether each of `insertions` spans the dimensions that `map` reads, in
/// order.
static bool span(ArrayRef<tensor::InsertSliceOp> insertions, AffineMap map) {
  for (tensor::InsertSliceOp insertion : insertions)
    for (auto [dim, size] : llvm::enumerate(insertion.getStaticSizes()))
      if (map.isFunctionOfDim(dim) &&
          (ShapedType::isDynamic(size) ||
           insertion.getStaticStrides()[dim] != 1 ||
           size != insertion.getType().getDimSize(dim)))
        return false;
  return true;
}

namespace {
struct MoveBeforeInterleaving : OpRewritePattern<linalg::GenericOp> {
  using Base::Base;

  LogicalResult matchAndRewrite(linalg::GenericOp op,
                                PatternRewriter &rewriter) const override {
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    if (op.getNumResults() != 1 || op.getInputs().empty() ||
        !maps.front().isIdentity() || !maps.back().isIdentity() ||
        op.hasIndexSemantics() || op.isInitTensor(op.getDpsInitOperand(0)) ||
        !isMemoryEffectFree(op))
      return rewriter.notifyMatchFailure(op, "it is not element-wise");
    SmallVector<Value> inputs(op.getInputs());
    SmallVector<tensor::InsertSliceOp> insertions =
        matchInterleaving(inputs.front());
    if (insertions.empty())
      return rewriter.notifyMatchFailure(op, "its input is not interleaved");
    for (AffineMap map : ArrayRef(maps).drop_front().drop_back())
      if (!span(insertions, map))
        return rewriter.notifyMatchFailure(op, "an operand varies by phase");

    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value result = op.getOutputs().front();
    for (tensor::InsertSliceOp insertion : llvm::reverse(insertions)) {
      inputs.front() = insertion.getSource();
      Value init = createEmpty(b, getSizes(b, inputs.front()),
                               getElementTypeOrSelf(result));
      Operation *part = clone(b, op, init.getType(),
                              llvm::to_vector(llvm::concat<Value>(
                                  ValueRange(inputs), ValueRange(init))));
      result = tensor::InsertSliceOp::create(
          b, part->getResult(0), result, insertion.getMixedOffsets(),
          insertion.getMixedSizes(), insertion.getMixedStrides());
    }
    rewriter.replaceOp(op, result);
    return success();
  }
};
} // namespace

void quant_ops::populatePhaseEpiloguePatterns(RewritePatternSet &patterns) {
  patterns.add<MoveBeforeInterleaving>(patterns.getContext());
}
