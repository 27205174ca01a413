//===- Canonicalize.cpp - Canonicalization patterns -----------------------===//

#include "Dialect/Constants.h"
#include "Dialect/Constraints.h"
#include "Dialect/HostAttributes.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::quant_ops;

//===----------------------------------------------------------------------===//
// Static shapes
//===----------------------------------------------------------------------===//

/// Returns `value` as `type`, which differs only in which sizes are static.
static Value castShape(OpBuilder &b, Location loc, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (auto quantized = dyn_cast<QuantizedTensorType>(type))
    return makeQuantized(b, loc, quantized, getParts(b, loc, value));
  return tensor::CastOp::create(b, loc, type, value);
}

/// Returns the value that `value` is a less static view of, or else `value`.
static Value skipShapeCast(Value value) {
  auto cast = value.getDefiningOp<tensor::CastOp>();
  if (cast && tensor::canFoldIntoConsumerOp(cast))
    return cast.getSource();
  return value;
}

/// Clones `op` onto `operands`, with the most static result that they give.
/// Returns null if that changes nothing, or shows sizes that disagree: those
/// are for the run-time checks to report, as the op may never run.
static OwningOpRef<Operation *> cloneMoreStatic(Operation *op,
                                                ValueRange operands) {
  OwningOpRef<Operation *> trial = op->clone();
  (*trial)->setOperands(operands);
  SizeRules rules(*trial);
  SmallVector<int64_t> shape = rules.getResultShape();
  Value result = op->getResult(0);
  if (rules.findViolation() || (getShapeOf(result).equals(shape) &&
                                llvm::equal(operands, op->getOperands())))
    return {};

  Type type;
  if (QuantizedTensorType quantized = getQuantizedType(result)) {
    type = QuantizedTensorType::getChecked(
        [] { return InFlightDiagnostic(); }, op->getContext(), ArrayRef(shape),
        quantized.getStorageType(), quantized.getGranularity(),
        quantized.getZeroPointType(), quantized.getScaleType(),
        quantized.getWithOffset(), quantized.getTable());
  } else {
    type = cast<RankedTensorType>(result.getType()).clone(shape);
  }
  if (!type)
    return {};
  (*trial)->getResult(0).setType(type);
  return trial;
}

static bool isPartOp(Operation *op) {
  return isa<IntReprOp, ScaleOp, ZeroPointOp>(op);
}

/// Whether the owner of `use` can take the more static quantized `value`.
static bool accepts(OpOperand &use, Value value) {
  Operation *user = use.getOwner();
  if (!isa_and_present<QuantOpsDialect>(user->getDialect()))
    return false;
  if (isPartOp(user))
    return true;
  OwningOpRef<Operation *> trial = user->clone();
  (*trial)->setOperand(use.getOperandNumber(), value);
  return !SizeRules(*trial).findViolation();
}

/// Gives the users of the quantized result of `op` the more static `refined`
/// where they can take it, and a cast of it otherwise.
static void replaceQuantized(PatternRewriter &rewriter, Operation *op,
                             Value refined) {
  Value result = op->getResult(0);
  for (OpOperand &use : llvm::make_early_inc_range(result.getUses())) {
    Operation *user = use.getOwner();
    if (!accepts(use, refined))
      continue;
    if (!isPartOp(user)) {
      rewriter.modifyOpInPlace(user, [&] { use.set(refined); });
      continue;
    }
    QuantizedParts parts = getParts(rewriter, user->getLoc(), refined);
    Value part = isa<IntReprOp>(user) ? parts.storage
                 : isa<ScaleOp>(user) ? parts.scale
                                      : parts.zeroPoint;
    rewriter.replaceOp(user, castShape(rewriter, user->getLoc(), part,
                                       user->getResult(0).getType()));
  }
  rewriter.replaceOp(
      op, castShape(rewriter, op->getLoc(), refined, result.getType()));
}

/// Absorbs casts that hide static sizes, and passes those on to the result.
static LogicalResult refineShapes(Operation *op, PatternRewriter &rewriter) {
  Value result = op->getResult(0);
  auto operands = llvm::map_to_vector(op->getOperands(), skipShapeCast);
  if (ShapedType::isStaticShape(getShapeOf(result)) &&
      llvm::equal(operands, op->getOperands()))
    return failure();
  OwningOpRef<Operation *> clone = cloneMoreStatic(op, operands);
  if (!clone)
    return failure();
  Value refined = (*clone)->getResult(0);
  if (refined.getType() == result.getType() || !getQuantizedType(result)) {
    rewriter.insert(clone.release());
    rewriter.replaceOp(
        op, castShape(rewriter, op->getLoc(), refined, result.getType()));
    return success();
  }
  // Otherwise the cast that is left for other users would be refined for ever.
  if (llvm::none_of(result.getUses(),
                    [&](OpOperand &use) { return accepts(use, refined); }))
    return failure();
  rewriter.insert(clone.release());
  replaceQuantized(rewriter, op, refined);
  return success();
}

/// Moves constant size operands of an `unpack` into its type.
static LogicalResult foldUnpackSizes(UnpackOp op, PatternRewriter &rewriter) {
  SmallVector<Value> sizes;
  SmallVector<int64_t> shape(op.getType().getShape());
  auto operand = op.getDynamicSizes().begin();
  for (int64_t &size : shape) {
    if (ShapedType::isStatic(size))
      continue;
    Value value = *operand++;
    if (int64_t known = getConstantIntValue(value).value_or(-1); known >= 0)
      size = known;
    else
      sizes.push_back(value);
  }
  if (sizes.size() == op.getDynamicSizes().size())
    return failure();
  OpBuilder detached(op.getContext());
  OwningOpRef<UnpackOp> trial = UnpackOp::create(
      detached, op.getLoc(), op.getType().clone(shape), op.getInput(), sizes);
  if (SizeRules(*trial).findViolation())
    return failure();
  forwardHostAttributes(op, *trial);
  Value unpacked = rewriter.insert(trial.release())->getResult(0);
  rewriter.replaceOpWithNewOp<tensor::CastOp>(op, op.getType(), unpacked);
  return success();
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

/// Quantizes a constant to integer codes, which is how most weights arrive.
static LogicalResult foldQuantize(QuantizeOp op, PatternRewriter &rewriter) {
  QuantizedTensorType type = op.getType();
  auto *dialect = cast<QuantOpsDialect>(op->getDialect());
  std::optional<ConstantData> x = ConstantData::get(op.getInput());
  AffineMap map = type.getIndexMap();
  if (!x || x->getShape() != type.getShape() || !map ||
      !type.hasIntegerStorage() ||
      (x->isSplat() && x->size() > kMaxExpandedSplat) ||
      dialect->getHandler(type.getGranularity()))
    return failure();
  auto parameters = getConstantParameters(op);
  SmallVector<int64_t> shape = type.getParameterShape();
  if (!parameters || llvm::size(*parameters) != llvm::product_of(shape))
    return failure();

  CodeRange range = op.getCodeRange();
  QuantizeMode mode = getMode(op);
  uint64_t mask = llvm::maskTrailingOnes<uint64_t>(type.getStorageWidth());
  unsigned stride = llvm::divideCeil(type.getStorageWidth(), 8);
  SmallVector<char> bytes;
  SmallVector<int64_t> index(type.getRank());
  for (int64_t i = 0; i < x->size(); ++i) {
    int64_t which = 0;
    for (auto [expr, size] : llvm::zip(map.getResults(), shape))
      which = which * size + evaluate(expr, index);
    int64_t code = (*parameters)[which].quantize(x->getFloat(i), range, mode);
    for (unsigned byte = 0; byte < stride; ++byte)
      bytes.push_back(static_cast<char>((code & mask) >> (8 * byte)));
    for (size_t d = index.size(); d-- && ++index[d] == x->getShape()[d];)
      index[d] = 0;
  }
  // A raw buffer would have eight elements of i1 in a byte.
  RankedTensorType codes = type.getStorageTensorType();
  Value storage = arith::ConstantOp::create(
      rewriter, op.getLoc(),
      type.getStorageWidth() == 1
          ? DenseElementsAttr::get(
                codes, SmallVector<bool>(bytes.begin(), bytes.end()))
          : DenseElementsAttr::getFromRawBuffer(codes, bytes));
  Value result = makeQuantized(rewriter, op.getLoc(), type,
                               {storage, op.getScale(), op.getZeroPoint()});
  forwardHostAttributes(op, result.getDefiningOp());
  rewriter.replaceOp(op, result);
  return success();
}

//===----------------------------------------------------------------------===//
// Registration
//===----------------------------------------------------------------------===//

template <typename OpTy>
static void addRefinement(RewritePatternSet &patterns) {
  patterns.add(+[](OpTy op, PatternRewriter &rewriter) {
    return refineShapes(op, rewriter);
  });
}

void QuantizeOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                             MLIRContext *) {
  addRefinement<QuantizeOp>(patterns);
  patterns.add(foldQuantize);
}

void UnpackOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                           MLIRContext *) {
  addRefinement<UnpackOp>(patterns);
  patterns.add(foldUnpackSizes);
}

#define REFINES_SHAPES(OpTy)                                                   \
  void OpTy::getCanonicalizationPatterns(RewritePatternSet &patterns,          \
                                         MLIRContext *) {                      \
    addRefinement<OpTy>(patterns);                                             \
  }
REFINES_SHAPES(MakePerTensorOp)
REFINES_SHAPES(MakePerChannelOp)
REFINES_SHAPES(MakePerBlockOp)
REFINES_SHAPES(MakeCustomOp)
REFINES_SHAPES(QuantizeDynamicOp)
REFINES_SHAPES(DequantizeOp)
REFINES_SHAPES(RequantizeOp)
REFINES_SHAPES(PackOp)
REFINES_SHAPES(ConvOp)
REFINES_SHAPES(ConvTransposeOp)
REFINES_SHAPES(MatmulOp)
#undef REFINES_SHAPES
