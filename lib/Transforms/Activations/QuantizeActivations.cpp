//===- QuantizeActivations.cpp - Integer inputs at run time ---------------===//

#include "Transforms/Activations/QuantizeActivations.h"

#include "Analysis/Parameters.h"
#include "Lowering/Products.h"
#include "Transforms/Report/Reasons.h"
#include "Transforms/Rewrites.h"
#include "quant-ops/Transforms/Passes.h"

namespace mlir::quant_ops {
#define GEN_PASS_DEF_QUANTIZEACTIVATIONSPASS
#include "quant-ops/Transforms/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

/// The tensor of at most 16 bits that `value` is, or is dequantized from. Wider
/// codes are the sums of another product.
static Value getNarrowCodes(Value value) {
  if (Value source = getDequantizedSource(value))
    value = source;
  QuantizedTensorType type = getQuantizedType(value);
  return type && type.getStorageWidth() <= 16 ? value : Value();
}

static GranularityAttrInterface chooseGranularity(ProductOpInterface op,
                                                  QuantizedTensorType weight,
                                                  ActivationBlocks blocks) {
  Builder b(op->getContext());
  ArrayRef<int64_t> shape = getShapeOf(op.getLhs());
  auto matmul = dyn_cast<MatmulOp>(*op);
  // Windows overlap, so an image is the least that can have its own scale.
  if (!matmul && shape.front() == 1)
    return b.getAttr<PerTensorAttr>();
  if (!matmul)
    return b.getAttr<PerChannelAttr>(0);

  unsigned depthDim = weight.getRank() - (matmul.getTransposeB() ? 1 : 2);
  int64_t size =
      blocks.size ? blocks.size : weight.getRunLength(depthDim).value_or(0);
  bool isWholeRow =
      blocks.perRow || size == 0 ||
      (ShapedType::isStatic(shape.back()) && shape.back() <= size);
  SmallVector<int64_t> sizes(shape.size(), 1);
  sizes.back() = isWholeRow ? PerBlockAttr::kWhole : size;
  return b.getAttr<PerBlockAttr>(sizes);
}

/// Why `op` would still multiply floats if it had an input of `type` and
/// `weight`, or nothing. This asks the lowering about a copy outside the IR.
static StringRef explainFloats(ProductOpInterface op, QuantizedTensorType type,
                               Value weight) {
  OpBuilder detached(op->getContext());
  OwningOpRef<QuantizeDynamicOp> input = QuantizeDynamicOp::create(
      detached, op->getLoc(), type, ValueRange(op.getLhs()));
  OwningOpRef<Operation *> copy = op->clone();
  copy->setOperands(0, 2, {input->getResult(), weight});
  return Product::analyze(cast<ProductOpInterface>(*copy)).reason;
}

/// Quantizes `input` where it is defined, so that all its users can share that
/// in whichever order they are rewritten.
static Value getOrCreateQuantized(RewriterBase &rewriter, Operation *user,
                                  Value input, QuantizedTensorType type) {
  Block *block = input.getParentBlock();
  Operation *ancestor = block->findAncestorOpInBlock(*user);
  for (Operation *other : input.getUsers())
    if (auto known = dyn_cast<QuantizeDynamicOp>(other);
        known && known.getType() == type && !known.getQminAttr() &&
        !known.getQmaxAttr() && known->getBlock() == block &&
        (!ancestor || known->isBeforeInBlock(ancestor)))
      return known;
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointAfterValue(input);
  return QuantizeDynamicOp::create(rewriter, user->getLoc(), type,
                                   ValueRange(input));
}

LogicalResult quant_ops::quantizeActivations(RewriterBase &rewriter,
                                             ProductOpInterface op,
                                             ActivationBlocks blocks) {
  assert(llvm::isUInt<31>(blocks.size) && "the block size is out of range");
  Value input = op.getLhs(), weight = getNarrowCodes(op.getRhs());
  if (!isFloatTensor(input) || getNarrowCodes(input))
    return rewriter.notifyMatchFailure(op, "the input is already quantized");
  if (!weight)
    return rewriter.notifyMatchFailure(
        op, "the weight is not quantized to 16 bits or fewer");
  auto type = QuantizedTensorType::get(
      getShapeOf(input), rewriter.getI8Type(),
      chooseGranularity(op, getQuantizedType(weight), blocks),
      /*symmetric=*/true);
  if (StringRef reason = explainFloats(op, type, weight); !reason.empty())
    return rewriter.notifyMatchFailure(
        op, "quantizing the input would gain nothing: " + reason);
  input = getOrCreateQuantized(rewriter, op, input, type);
  rewriter.modifyOpInPlace(op, [&] { op->setOperands(0, 2, {input, weight}); });
  return success();
}

namespace {
struct QuantizeInput : OpInterfaceRewritePattern<ProductOpInterface> {
  // Fusion goes first, since it may find that the input has codes already.
  QuantizeInput(MLIRContext *context, ActivationBlocks blocks)
      : OpInterfaceRewritePattern(context, /*benefit=*/0), blocks(blocks) {}

  LogicalResult matchAndRewrite(ProductOpInterface op,
                                PatternRewriter &rewriter) const override {
    return quantizeActivations(rewriter, op, blocks);
  }

  ActivationBlocks blocks;
};

struct QuantizeActivations
    : RewritePass<
          quant_ops::impl::QuantizeActivationsPassBase<QuantizeActivations>> {
  using Base::Base;

  LogicalResult checkOptions() {
    auto fail = [&] {
      return emitError(getOperation()->getLoc())
             << getArgument() << ": block-size (" << blockSize.getValue()
             << ") ";
    };
    if (blockSize == 1 || !llvm::isUInt<31>(blockSize))
      return fail() << "must be 0, or at least 2 and below 2^31";
    if (blockSize && perRow)
      return fail() << "and per-row exclude each other";
    return success();
  }

  void runOnOperation() override {
    if (failed(checkOptions()))
      return signalPassFailure();
    Sweep sweep(getOperation());
    fuseQDQ(sweep, /*explain=*/false);
    sweep.forEach<ProductOpInterface>([&](ProductOpInterface op) {
      Operation *weight = op.getRhs().getDefiningOp();
      if (failed(quantizeActivations(sweep, op, {blockSize, perRow}))) {
        if (isFloatTensor(op.getLhs()) && readsQuantizedData(op))
          remarkLeftInFloat(op, "quantize-activations", sweep.getReason());
      } else if (weight) {
        sweep.eraseIfUnused(weight);
      }
    });
  }
};
} // namespace

void quant_ops::populateQuantizeActivationsPatterns(RewritePatternSet &patterns,
                                                    ActivationBlocks blocks) {
  loadPatternDependencies(patterns.getContext());
  patterns.add<QuantizeInput>(patterns.getContext(), blocks);
}
