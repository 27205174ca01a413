//===- ReifyShapes.cpp - The sizes of results, as IR ----------------------===//

#include "Dialect/Constraints.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::quant_ops;

using Sizes = SmallVector<OpFoldResult>;

/// Builds the sizes of the result of `op` from those of its operands.
static Sizes buildResultSizes(OpBuilder &b, Operation *op) {
  SizeRules rules(op);
  Location loc = op->getLoc();
  Sizes symbols;
  for (auto [value, dim] : rules.getSymbols()) {
    if (getQuantizedType(value))
      value = b.createOrFold<IntReprOp>(loc, value);
    symbols.push_back(dim ? tensor::getMixedSize(b, loc, value, *dim)
                          : OpFoldResult(value));
  }
  return llvm::map_to_vector(rules.getResultSizes(), [&](AffineExpr size) {
    return affine::makeComposedFoldedAffineApply(
        b, loc, AffineMap::get(0, symbols.size(), size), symbols);
  });
}

/// Callers expect an attribute just where the result's type has a static size.
static void addResult(OpBuilder &b, Operation *op, Sizes sizes,
                      ReifiedRankedShapedTypeDims &results) {
  for (auto [size, declared] :
       llvm::zip_equal(sizes, getShapeOf(op->getResult(0))))
    size = ShapedType::isStatic(declared)
               ? OpFoldResult(b.getIndexAttr(declared))
               : getValueOrCreateConstantIndexOp(b, op->getLoc(), size);
  results.push_back(std::move(sizes));
}

static LogicalResult reifyFromOperands(OpBuilder &b, Operation *op,
                                       ReifiedRankedShapedTypeDims &results) {
  if (getQuantizedType(op->getResult(0)))
    return failure();
  addResult(b, op, buildResultSizes(b, op), results);
  return success();
}

/// A part has the sizes that the op which makes the quantized value gives it.
/// If that is an argument or a host's op, the part is the only way to ask.
static LogicalResult reifyPart(OpBuilder &b, Operation *op,
                               ReifiedRankedShapedTypeDims &results) {
  Operation *source = op->getOperand(0).getDefiningOp();
  if (!source || source->getDialect() != op->getDialect() ||
      !isa<RankedTensorType>(op->getResult(0).getType()))
    return failure();
  Sizes sizes = buildResultSizes(b, source);
  if (!isa<IntReprOp>(op))
    sizes = affine::makeComposedFoldedMultiResultAffineApply(
        b, op->getLoc(),
        getQuantizedType(op->getOperand(0))
            .getGranularity()
            .getShapeMap(sizes.size()),
        sizes);
  addResult(b, op, std::move(sizes), results);
  return success();
}

#define REIFIES_WITH(OpTy, reify)                                              \
  LogicalResult OpTy::reifyResultShapes(                                       \
      OpBuilder &b, ReifiedRankedShapedTypeDims &results) {                    \
    return reify(b, *this, results);                                           \
  }
REIFIES_WITH(IntReprOp, reifyPart)
REIFIES_WITH(ScaleOp, reifyPart)
REIFIES_WITH(ZeroPointOp, reifyPart)
REIFIES_WITH(DequantizeOp, reifyFromOperands)
REIFIES_WITH(PackOp, reifyFromOperands)
REIFIES_WITH(UnpackOp, reifyFromOperands)
REIFIES_WITH(ConvOp, reifyFromOperands)
REIFIES_WITH(ConvTransposeOp, reifyFromOperands)
REIFIES_WITH(MatmulOp, reifyFromOperands)
#undef REIFIES_WITH
